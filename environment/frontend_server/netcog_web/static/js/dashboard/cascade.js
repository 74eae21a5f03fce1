// Who told whom: a row for each person, who is marked at the time when they heard.

import { FAINT, PENS, timeAxis } from "../charts.js";
import { el, refill, svg } from "../dom.js";
import { linkTo } from "../town/address.js";
import { clamp } from "../town/geometry.js";
import { say } from "../town/words.js";

const NAMED_ROW = 13;
const ROOM_FOR_NAMES = 100;
const AXIS = 40;
const SHAPES = [
  "M0 -4a4 4 0 1 0 .01 0z",
  "M-3.6 -3.6h7.2v7.2h-7.2z",
  "M0 -5L4.6 3.6H-4.6z",
  "M0 -5L5 0L0 5L-5 0z",
  "M0 5L4.6 -3.6H-4.6z",
  "M-1.6 -4.6h3.2v3h3v3.2h-3v3h-3.2v-3h-3v-3.2h3z",
  "M5 0L-3.6 4.6V-4.6z",
  "M-5 0L3.6 4.6V-4.6z",
];

const part = (id) => document.getElementById(id);

export function drawCascade(label, { stories, groups }, words, logUrl) {
  const hearings = stories.find((story) => story.label === label)?.hearings ?? [];
  const told = hearings.filter((one) => one.source);
  const lineOf = (one) => linkTo(logUrl, { event: one.line });
  const sentence = (one) => `${words.clock(one.step)}: ${one.source} told ${one.name}`;
  const rows = inTreeOrder(hearings);
  const [markOf, key] = groupMarks(groups, rows);
  const linked = (one, ...shapes) =>
    one.source
      ? svg("a", { href: lineOf(one), tabindex: -1 }, svg("title", {}, sentence(one)), shapes)
      : svg("g", {}, svg("title", {}, `${one.name}, a source`), shapes);
  refill(part("cascade"), told.length > 0 && [tree(rows, words, markOf, linked), key]);

  const item = (one) =>
    el("li", {}, el("a", { href: lineOf(one), "data-key": one.name }, sentence(one)));
  part("listed").hidden = !told.length;
  refill(part("hearings"), part("listed").open && told.map(item));
  say(part("cascade-note"), summary(hearings, told, rows));
}

function summary(hearings, told, rows) {
  if (!hearings.length) return "Nobody knows of it yet at this step.";
  const sources = hearings.length - told.length;
  const began = `${sources} knew it at first hand`;
  if (!told.length) return `${began}, and nobody has been told.`;
  const silent = hearings.length - rows.length;
  return (
    `${began}${silent ? ` (${silent} who told nobody ${silent > 1 ? "are" : "is"} left out)` : ""}, ` +
    `and ${told.length} heard it from others. Click someone for the line that told them.`
  );
}

/** Depth first, the latest told nearest to the teller, so that no two lines cross. */
function inTreeOrder(hearings) {
  const bySource = Map.groupBy(hearings, (one) => one.source);
  const branch = (one) => [one, ...(bySource.get(one.name) ?? []).toReversed().flatMap(branch)];
  return (bySource.get(null) ?? []).filter((one) => bySource.has(one.name)).flatMap(branch);
}

/** A shape and a colour for each group, if there are few enough, and the key to them. */
function groupMarks(groups, rows) {
  const names = [...new Set(Object.values(groups))].filter(Boolean).sort();
  const marked = names.length <= PENS.length ? names : [];
  const markOf = (group, transform) => {
    const index = marked.indexOf(group);
    const fill = (PENS[index] ?? (marked.length ? FAINT : PENS[0])).colour;
    return svg("path", { class: "mark", d: SHAPES[index] ?? SHAPES[0], fill, transform });
  };
  const entry = (...shapes) =>
    svg("svg", { class: "symbol", viewBox: "-8 -8 16 16", "aria-hidden": "true" }, shapes);
  const key = el(
    "ul",
    { class: "key" },
    el("li", {}, entry(svg("circle", { class: "source", r: 7 })), "Source"),
    marked
      .filter((group) => rows.some(({ name }) => groups[name] === group))
      .map((group) => el("li", {}, entry(markOf(group)), group)),
  );
  return [(name, transform) => markOf(groups[name], transform), key];
}

function tree(rows, words, markOf, linked) {
  const width = part("cascade").clientWidth;
  const pitch = clamp(330 / rows.length, 0.6, 22);
  const isNamed = pitch >= NAMED_ROW;
  const height = Math.round(pitch * rows.length + AXIS + 10);
  const steps = rows.map((one) => one.step);
  const span = [Math.min(...steps), Math.max(...steps)];
  const { x, top, drawn } = timeAxis(words, span, width - isNamed * ROOM_FOR_NAMES, height);
  const rowOf = new Map(rows.map((one, index) => [one.name, index]));
  const y = (name) => (top + 2 + (rowOf.get(name) + 0.5) * pitch).toFixed(1);
  const scale = clamp(0.45 + pitch / 9, 0.5, 1.1).toFixed(2);
  // Along the teller's row until they speak, then down to the listener's.
  const branch = ({ name, source, step }) =>
    `M${x(rows[rowOf.get(source)].step)} ${y(source)}H${x(step)}V${y(name)}`;
  const person = (one) => {
    const [cx, cy] = [x(one.step), y(one.name)];
    return linked(
      one,
      svg("circle", { class: one.source ? "reach" : "source", cx, cy, r: 7 * scale }),
      markOf(one.name, `translate(${cx} ${cy}) scale(${scale})`),
      isNamed && svg("text", { x: cx + 10, y: cy }, one.name),
    );
  };
  const d = rows
    .filter((one) => one.source)
    .map(branch)
    .join("");
  const about = { role: "img", "aria-label": "The cascade. The list below says the same." };
  const branches = svg("path", { class: "branches", d });
  return svg("svg", { class: "chart", width, height, ...about }, drawn, branches, rows.map(person));
}
