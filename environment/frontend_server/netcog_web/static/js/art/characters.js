// The townspeople. A look depends only on a name's place in the list, never on what it suggests.

import { HATS, HEADWEAR } from "./hair.js";
import {
  BLUE,
  darker,
  INK,
  IRON,
  lighter,
  mix,
  PINK,
  RED,
  SHADOW,
  WHITE,
  YELLOW,
} from "./palette.js";
import { drawn } from "./picture.js";
import { cached, hashOf, pick } from "./pixels.js";

const WIDTH = 16;
const HEIGHT = 24;

// The lists' lengths share no factor, so looks do not repeat even in the largest town.
const SHIRTS = [
  "#d9463e",
  "#3a76c9",
  "#f0b830",
  "#2f9e6b",
  "#9256bd",
  "#f0803a",
  "#27aebb",
  "#ec7fab",
  "#f2ece0",
  "#39466e",
  "#a6c93f",
  "#8e3550",
  "#8fc1ee",
  "#5c6b3c",
  "#b9a0e6",
  "#a5683c",
  "#50505c",
];
const HAIR = [
  "#5a3826",
  "#ecc45e",
  "#2f2a38",
  "#c4562c",
  "#d8d6d8",
  "#8a5a32",
  "#3a2a2a",
  "#7a4a9a",
  "#a83a3a",
  "#b98c52",
  "#35486e",
];
const SKIN = ["#f7d3b0", "#b0734a", "#e8b486", "#8a5638", "#cf9668"];
const OUTFITS = ["plain", "stripes", "jacket", "tunic", "dungarees", "scarf", "tie"];
const STYLES = Object.keys(HEADWEAR);
const TROUSERS = ["#3d4a75", "#5a4436", "#45444f", "#4d6a8f", "#7a6a4c"];

function lookOf(place) {
  const from = (choices) => choices[place % choices.length];
  return {
    shirt: from(SHIRTS),
    hair: from(HAIR),
    skin: from(SKIN),
    outfit: from(OUTFITS),
    style: from(STYLES),
    trousers: pick(TROUSERS, place),
    accent: pick([RED, YELLOW, BLUE, WHITE], place, 1),
    hasGlasses: place % 4 === 2,
  };
}

/** `view` is "front", "back" or "side", which looks left. */
function paintHead(pen, look, view, isAsleep = false) {
  const { skin, hair, shirt } = look;
  pen.round(skin, 3, 5, 10, 9).rect(darker(skin, 0.14), 4, 13, 8);
  const eyes = { front: [5, 10], side: [5], back: [] }[view];
  for (const x of eyes) {
    if (isAsleep) pen.rect(INK, x - (x > 8), 11, 2);
    else if (look.hasGlasses) pen.rect("#e2f2f6", x - 1, 10, 3, 2).rect(INK, x, 10, 1, 2);
    else pen.rect(INK, x, 10, 1, 2);
    pen.rect(mix(skin, PINK, 0.5), x < 8 && view === "front" ? x - 1 : x + 1, 12);
  }
  if (look.hasGlasses && !isAsleep && eyes.length) {
    pen.rect(IRON, 3, 9, view === "front" ? 10 : 6);
    if (view === "front") pen.rect(IRON, 7, 10, 2);
  }
  const inks = {
    h: hair,
    H: darker(hair),
    l: lighter(hair),
    c: shirt,
    C: darker(shirt),
    a: look.accent,
    t: "#e8c878",
    T: "#bf9850",
  };
  pen.sprite(HEADWEAR[look.style][view], 1, 1, inks);
}

/** `stride` is 1 or -1 with a foot forward, and otherwise 0. */
function paintLegs(pen, { trousers }, view, stride) {
  const shoe = "#4a3030";
  if (view === "side") {
    const spread = Math.abs(stride) * 2;
    const [near, far] = [7 - stride * 2, 7 + stride * 2];
    pen.rect(darker(trousers), far, 19, 2, 3).rect(shoe, far - 1, 22, 3);
    pen
      .rect(trousers, 6 - spread / 2, 18, 4 + spread, 2)
      .rect(trousers, near, 19, 3, 3)
      .rect(shoe, near - 1, 22, 4);
    return;
  }
  pen.rect(trousers, 5, 18, 6, 3);
  for (const [x, lift] of [
    [5, stride > 0 ? 2 : 0],
    [9, stride < 0 ? 2 : 0],
  ]) {
    pen.rect(trousers, x, 19, 2, 3 - lift).rect(shoe, x < 8 ? x - 1 : x, 22 - lift, 3);
  }
}

function paintBody(pen, { shirt, skin, outfit, trousers, accent }, view, stride) {
  const [left, width] = view === "side" ? [5, 6] : [4, 8];
  const isFront = view === "front";
  const contrast = shirt === "#f2ece0" ? BLUE : WHITE;
  pen.rect(shirt, left, 14, width, 5).rect(darker(shirt, 0.2), left, 18, width);
  if (outfit === "stripes") pen.rect(contrast, left, 15, width).rect(contrast, left, 17, width);
  if (outfit === "jacket" && view !== "back")
    pen.rect(contrast, isFront ? 7 : 5, 14, isFront ? 2 : 1, 5);
  if (outfit === "tunic")
    pen.block(shirt, left - 1, 18, width + 2, 3, 1).rect(accent, left, 17, width);
  if (outfit === "dungarees")
    pen.rect(trousers, 5, 16, 6, 3).rect(trousers, 5, 14, 1, 2).rect(trousers, 10, 14, 1, 2);
  if (outfit === "scarf") pen.rect(accent, left, 14, width).rect(accent, 9, 15, 2, 2);
  if (outfit === "tie" && isFront) pen.rect(contrast, 6, 14, 4).rect(INK, 7, 15, 2, 3);
  const arms =
    view === "side"
      ? [[7 + stride * 2, 0]]
      : [
          [2, stride],
          [12, -stride],
        ];
  for (const [x, swing] of arms) {
    pen.rect(darker(shirt, 0.2), x, 15, 2, 2 + swing).rect(skin, x, 17 + swing, 2, 2);
  }
}

function paintPerson(pen, look, facing, phase) {
  const view = { down: "front", up: "back" }[facing] ?? "side";
  const stride = [0, 1, 0, -1, 0][phase];
  pen.through(facing === "right" ? [-1, 0, 0, 1, WIDTH, 0] : [1, 0, 0, 1, 0, 0], () => {
    paintLegs(pen, look, view, stride);
    // The body dips at each footfall.
    pen.at(0, Math.abs(stride), () => {
      paintBody(pen, look, view, stride);
      paintHead(pen, look, view);
    });
  });
  pen.outline();
}

function paintSleeper(pen, look) {
  const style = HATS.has(look.style) ? "short" : look.style;
  paintHead(pen, { ...look, style }, "front", true);
  pen.rect(WHITE, 2, 14, 12, 2).outline();
  // The turned-down sheet has no line below it, so that it runs on into the bed's own quilt.
  pen.rect(darker(WHITE, 0.15), 2, 16, 12);
}

export function makeCast(names) {
  const places = new Map(names.map((name, place) => [name, place]));
  const look = cached((name) => lookOf(places.get(name) ?? hashOf(name)));
  return {
    /** `phase` is 0 for standing, or 1 to 4 through the walk. */
    frame: cached((name, facing, phase) => {
      const person = drawn(WIDTH, HEIGHT, (pen) => paintPerson(pen, look(name), facing, phase));
      return drawn(WIDTH, HEIGHT, (pen) =>
        pen.oval(SHADOW, 1, 20, 14, 4).stamp(person, 0, 0),
      ).toCanvas();
    }),
    asleep: cached((name) =>
      drawn(WIDTH, HEIGHT, (pen) => paintSleeper(pen, look(name))).toCanvas(),
    ),
    colour: (name) => look(name).shirt,
  };
}
