// The signs for a mood, a stance and knowing a story. Shape says what colour does.

import { svg } from "./dom.js";

/** Paths are drawn about the origin, within this far of it. */
const REACH = 9;

const INK = "#1d2329";
const [DARK_NO, LIGHT_NO, NEITHER, LIGHT_YES, DARK_YES] =
  "#b83c00 #f6b27a #e3e6e9 #92c9ec #0062a3".split(" ");

const disc = (radius) => `M0 ${-radius}a${radius} ${radius} 0 1 0 .01 0z`;
const SQUARE = "M-7 -7h14v14h-14z";
const triangle = (tip) => `M${-tip} ${-0.75 * tip}H${tip}L0 ${tip}z`;
const EYES = "M-2.8 -2.8v1M2.8 -2.8v1";
const SCOWL = "M-4.5 -4l3 2M4.5 -4l-3 2M-3.5 4.5q3.5 -5 7 0";

/** Each has an outline with a fill, and may have strokes of `ink` on it. */
const MOODS = {
  angry: { outline: SQUARE, fill: DARK_NO, strokes: SCOWL, ink: "#fff" },
  uneasy: { outline: SQUARE, fill: LIGHT_NO, strokes: `${EYES}M-3 3.8q3 -2.5 6 0` },
  calm: { outline: disc(7), fill: NEITHER, strokes: `${EYES}M-2.5 2.8h5` },
  hopeful: { outline: disc(7.8), fill: LIGHT_YES, strokes: `${EYES}M-3 2.3q3 2.8 6 0` },
  delighted: {
    outline: disc(7.8),
    fill: DARK_YES,
    strokes: `${EYES}M-4 1.5q4 6.5 8 0z`,
    ink: "#fff",
  },
};
const STANCES = {
  "firmly against": { outline: triangle(8), fill: DARK_NO },
  against: { outline: triangle(6.8), fill: LIGHT_NO },
  "undecided about": { outline: "M-5 -5h10v10h-10z", fill: NEITHER, word: "undecided" },
  for: { outline: triangle(-6.8), fill: LIGHT_YES },
  "firmly for": { outline: triangle(-8), fill: DARK_YES },
};
export const BLANK = { outline: disc(3.4), fill: "#fff" };
const KNOWS = { outline: "M0 -8L8 0L0 8L-8 0z", fill: "#ffd11a", strokes: "M0 -3.5v4M0 3.2v.3" };

const worded = (symbols) =>
  new Map(Object.entries(symbols).map(([key, symbol]) => [key, { word: key, ...symbol }]));

function lens(key, title, symbols, classOf) {
  return { key, title, symbols: [...symbols.values()], of: (one) => symbols.get(classOf(one)) };
}

/**
 * The ways to look at a run with this status, the usual one first. A lens gives the symbol `of`
 * someone who has a `mood` and a `stance` in words, and the labels that they `know`.
 */
export function lensesFor({ has_opinions, stories }) {
  const hasPolicy = stories.some((story) => story.type === "policy");
  const stances = worded({ ...STANCES, "no stance": BLANK });
  const knowing = worded({ knows: KNOWS, "has not heard": BLANK });
  return [
    has_opinions && lens("mood", "Mood", worded(MOODS), (one) => one.mood),
    hasPolicy && lens("stance", "Stance", stances, (one) => one.stance ?? "no stance"),
    ...stories.map(({ label }) =>
      lens(`knows-${label}`, `Who knows: ${label}`, knowing, (one) =>
        one.know.includes(label) ? "knows" : "has not heard",
      ),
    ),
  ].filter(Boolean);
}

/** Each of a lens's symbols, with how many of these people have it. */
export function tally(lens, people) {
  const theirs = people.map(lens.of);
  return lens.symbols.map((symbol) => [symbol, theirs.filter((one) => one === symbol).length]);
}

export function shapesOf({ outline, fill, strokes, ink = INK }) {
  const line = { "stroke-linejoin": "round", "stroke-linecap": "round" };
  return [
    svg("path", { d: outline, fill, stroke: INK, "stroke-width": 1, ...line }),
    strokes && svg("path", { d: strokes, fill: "none", stroke: ink, "stroke-width": 1.5, ...line }),
  ];
}

export function iconOf(symbol) {
  const viewBox = `${-REACH} ${-REACH} ${2 * REACH} ${2 * REACH}`;
  return svg("svg", { class: "symbol", viewBox, "aria-hidden": "true" }, shapesOf(symbol));
}

const stamps = new Map();

/** On a canvas of its own, since a thousand paths a frame would be slow. */
export function stampOf({ outline, fill, strokes = "", ink = INK }, pixels) {
  const key = String([outline, fill, pixels]);
  if (!stamps.has(key)) {
    const pen = new OffscreenCanvas(pixels, pixels).getContext("2d");
    const scale = pixels / (2 * REACH);
    pen.setTransform(scale, 0, 0, scale, pixels / 2, pixels / 2);
    Object.assign(pen, { fillStyle: fill, strokeStyle: INK, lineJoin: "round", lineCap: "round" });
    pen.fill(new Path2D(outline));
    pen.stroke(new Path2D(outline));
    Object.assign(pen, { strokeStyle: ink, lineWidth: 1.5 });
    pen.stroke(new Path2D(strokes));
    stamps.set(key, pen.canvas);
  }
  return stamps.get(key);
}
