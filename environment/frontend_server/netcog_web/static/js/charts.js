// Lines over the time of a run, drawn at the size that they are shown, with their values in a key.

import { el, refill, svg } from "./dom.js";

// Okabe and Ito's, each with dashes of its own.
export const PENS = [
  ["#0072b2", "none"],
  ["#d55e00", "7 3"],
  ["#009e73", "2 3"],
  ["#cc79a7", "10 3 2 3"],
  ["#e69f00", "4 2"],
  ["#56b4e9", "13 3"],
  ["#6b4c9a", "1 5"],
  ["#7a5c00", "6 2 2 2 2 2"],
].map(([colour, dashes]) => ({ colour, dashes }));
export const INK = { colour: "#1d2329", dashes: "none" };
export const FAINT = { colour: "#b4bcc4", dashes: "none" };

const MARGIN = { left: 42, right: 12, top: 8, bottom: 32 };
const HOURS_BETWEEN_TICKS = [0.25, 0.5, 1, 2, 3, 6, 12, 24, 48, 168, 720];
const ROOM_FOR_A_TICK = 52;

export const signed = (value) => value.toFixed(2).replace(/^-(0\.00)?/, (_, zero) => zero ?? "−");
export const percent = (value) => `${Math.round(100 * value)}%`;

/** The steps from `first` to `last` across a plot, with ticks at round hours and the days named. */
export function timeAxis(words, [first, last], width, height) {
  const span = Math.max(last - first, 1);
  const scale = (width - MARGIN.left - MARGIN.right) / span;
  const x = (step) => Number((MARGIN.left + (step - first) * scale).toFixed(1));
  const bottom = height - MARGIN.bottom;
  const gaps = HOURS_BETWEEN_TICKS.map((hours) => hours * words.stepsAnHour);
  const gap = gaps.find((steps) => steps * scale >= ROOM_FOR_A_TICK) ?? span;
  const ticks = [];
  let step = words.midnight + Math.ceil((first - words.midnight) / gap) * gap;
  for (; step <= last; step += gap) {
    const day = words.day(step).slice(0, 6).trim();
    const isNewDay = !ticks.length || words.day(step - gap) !== words.day(step);
    const middle = Math.min(x(step), width - 16);
    ticks.push(
      svg("path", { class: "axis", d: `M${x(step)} ${bottom}v4` }),
      svg("text", { x: middle, y: bottom + 15 }, words.time(step)),
      isNewDay && svg("text", { x: middle, y: bottom + 28 }, day),
    );
  }
  const line = svg("path", { class: "axis", d: `M${MARGIN.left} ${bottom}H${x(first + span)}` });
  const stepAt = (left) => Math.round(first + (left - MARGIN.left) / scale);
  return { x, stepAt, top: MARGIN.top, bottom, drawn: svg("g", { class: "times" }, line, ticks) };
}

/**
 * Each of `series` has a `name`, a `pen`, `points` of [step, value or null], and its value `now`.
 * One that `isDots` is not joined up, one that `isHeld` keeps each value until the next, and one
 * with no name is not in the key. A click on the plot gives its step to `onPick`.
 */
export function drawChart(holder, series, options) {
  const { words, last, step, levels, say = signed, height = 150, onPick } = options;
  const width = holder.clientWidth;
  const { x, stepAt, top, bottom, drawn } = timeAxis(words, [0, last], width, height);
  const [low, high] = [levels[0], levels.at(-1)];
  const y = (value) => (bottom - ((value - low) / (high - low)) * (bottom - top)).toFixed(1);
  const level = (value) => [
    svg("path", { class: value ? "level" : "axis", d: `M${x(0)} ${y(value)}H${x(last || 1)}` }),
    svg(
      "text",
      { class: "value", x: x(0) - 6, y: y(value) },
      say(value).replace(/\.0+$|(?<=\.\d*)0+$/, ""),
    ),
  ];
  const plot = svg(
    "svg",
    { class: onPick ? "chart pickable" : "chart", width, height, "aria-hidden": "true" },
    levels.flatMap(level),
    drawn,
    step < last && svg("path", { class: "cursor", d: `M${x(step)} ${top}V${bottom}` }),
    series.flatMap((one) => marksOf(one, x, y)),
  );
  const entry = (one) =>
    el(
      "li",
      {},
      svg(
        "svg",
        { class: "chart", width: 24, height: 12, "aria-hidden": "true" },
        marksOf({ ...one, points: one.isDots ? [[12, 6]] : SWATCH }, Number, Number),
      ),
      one.name,
      el("b", {}, (one.now ?? null) === null ? "–" : say(one.now)),
    );
  refill(holder, plot, el("ul", { class: "key" }, series.filter((one) => one.name).map(entry)));
  if (!onPick) return;
  holder.firstChild.onclick = (event) => {
    onPick(stepAt(event.clientX - holder.getBoundingClientRect().left));
  };
}

const SWATCH = [
  [0, 6],
  [24, 6],
];

function marksOf({ points, pen, isDots, isHeld }, x, y) {
  const known = points.filter(([, value]) => (value ?? null) !== null);
  if (isDots || known.length === 1) {
    const diamond = ([step, value]) => `M${x(step)} ${y(value)}m0 -5l5 5l-5 5l-5 -5z`;
    return svg("path", { d: known.map(diamond).join(""), fill: pen.colour });
  }
  const move = ([step, value], index) =>
    index && isHeld ? `H${x(step)}V${y(value)}` : `${index ? "L" : "M"}${x(step)} ${y(value)}`;
  const d = known.map(move).join("");
  return svg("path", {
    class: pen === FAINT ? "series faint" : "series",
    d,
    stroke: pen.colour,
    "stroke-dasharray": pen.dashes,
  });
}
