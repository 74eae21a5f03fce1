// How each state of a pair is named and drawn. None is told from another by colour alone.

import { svg } from "../dom.js";

const RING = "M-3.2 0a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0";
const CROSS = "M-2.8-2.8l5.6 5.6m0-5.6l-5.6 5.6";
const SLASH = "M-4 4l8-8M-4 0l4-4M0 4l4-4";

export const MARKS = {
  hit: { name: "hit", plural: "hits", glyph: "M-3 0.2l2.1 2.3l3.9-4.8" },
  miss: { name: "miss", plural: "misses", glyph: RING },
  false_alarm: { name: "false alarm", plural: "false alarms", glyph: CROSS },
  missing: { name: "no answer", plural: "unanswered", glyph: SLASH },
  unasked: { name: "not asked", plural: "not asked", glyph: "M-1.5 0h3" },
  correct_no: { name: "correct no", plural: "correct noes" },
  tied: { name: "true tie", plural: "true ties" },
  untied: { name: "no tie" },
  gained: { name: "gained", plural: "gained", glyph: "M-3.3 0h6.6M0-3.3v6.6" },
  lost: { name: "lost", plural: "lost", glyph: "M-3.3 0h6.6" },
  kept: { name: "kept", plural: "kept" },
};

/** States that a graph leaves undrawn. */
export const isBlank = (state) => ["correct_no", "untied", "unasked"].includes(state);

/** A matrix's cell, 14 wide around the origin. */
export const cellShapes = (state) => [
  svg("rect", { x: -6.5, y: -6.5, width: 13, height: 13, rx: 2 }),
  MARKS[state].glyph && svg("path", { d: MARKS[state].glyph }),
];

/** The state as a cell, and as a line if asked. */
export function swatch(state, { withLine = false } = {}) {
  const width = withLine ? 40 : 14;
  return svg(
    "svg",
    { class: "swatch", viewBox: `-7 -7 ${width} 14`, width, height: 14, "aria-hidden": "true" },
    svg("g", { class: `cell ${state}` }, cellShapes(state)),
    withLine && svg("g", { class: `edge ${state}` }, svg("path", { class: "ink", d: "M11 0h21" })),
  );
}

export const describe = ({ names, state, detail }) =>
  `${names.join(" and ")}: ${MARKS[state].name}${detail ? `. ${detail}` : ""}`;
