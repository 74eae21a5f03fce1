// What each system last drew of its own space: a symbol for each kind of mark, and squares that fill.

import { PENS } from "../charts.js";
import { el, refill, svg } from "../dom.js";

const SIDE = 440;
const EDGE = 12;
const HALF = 6;
const SHAPES = [
  "M-7 0a7 7 0 1 0 14 0a7 7 0 1 0-14 0",
  "M0-8.5l8 14h-16z",
  "M0-8.5l8.5 8.5l-8.5 8.5l-8.5-8.5z",
  "M0 8.5l8-14h-16z",
];
/** A kind keeps its look when others come and go. */
const kindsSeen = [];

export function drawSpaces(holder, drawings) {
  holder.hidden = !drawings.length;
  refill(holder, drawings.map(figureOf));
}

function figureOf({ system, size, marks }) {
  const at = (value) => (EDGE + (value / size) * (SIDE - 2 * EDGE)).toFixed(1);
  const drawn = marks.map(([kind, x, y, label, level]) =>
    svg(
      "g",
      { transform: `translate(${at(x)} ${at(size - y)})` },
      svg("title", {}, [label, kind, level].filter((part) => part || part === 0).join(", ")),
      symbolOf(kind, level),
    ),
  );
  const entries = [...Map.groupBy(marks, ([kind]) => kind)].map(([kind, all]) =>
    el(
      "li",
      {},
      svg(
        "svg",
        { viewBox: "-10 -10 20 20", width: 18, height: 18, "aria-hidden": "true" },
        symbolOf(kind, all[0][4] === null ? null : 0.5),
      ),
      kind,
      el("b", {}, String(all.length)),
    ),
  );
  const hasLevels = marks.some((mark) => mark[4] !== null);
  const note = `${size} by ${size}${hasLevels ? ". A square fills as its level goes from 0 to 1" : ""}`;
  return el(
    "figure",
    {},
    el("figcaption", {}, el("h2", {}, `The space of ${system}`), el("p", {}, note)),
    svg(
      "svg",
      { class: "space", viewBox: `0 0 ${SIDE} ${SIDE}`, role: "img", "aria-label": note },
      drawn,
    ),
    el("ul", { class: "key" }, entries),
  );
}

function symbolOf(kind, level) {
  if (!kindsSeen.includes(kind)) kindsSeen.push(kind);
  const place = kindsSeen.indexOf(kind);
  const { colour } = PENS[place % PENS.length];
  if (level === null) {
    return svg("path", { d: SHAPES[place % SHAPES.length], fill: colour, stroke: "#fff" });
  }
  const [side, full] = [2 * HALF, 2 * HALF * Math.min(Math.max(level, 0), 1)];
  return [
    svg("rect", { x: -HALF, y: -HALF, width: side, height: side, fill: "#fff", stroke: colour }),
    svg("rect", { x: -HALF, y: HALF - full, width: side, height: full, fill: colour }),
  ];
}
