// One warm palette. Shade leans to plum and light to cream, which holds the picture together.

export const INK = "#33242e";
export const OUTLINE = "#4d3236";
export const SHADOW = "#2c1a3830";

export const WHITE = "#fbf5e6";
export const STEEL = "#c3cbd0";
export const STONE = "#9a9aa2";
export const IRON = "#555566";
export const PINE = "#e6bc7e";
export const OAK = "#b97c48";
export const WALNUT = "#80503a";
export const RED = "#d1504a";
export const ORANGE = "#ec9145";
export const YELLOW = "#f5d060";
export const GREEN = "#62ab52";
export const DEEP_GREEN = "#37774c";
export const BLUE = "#4c7fc0";
export const SKY = "#a5dcec";
export const PURPLE = "#8d66b0";
export const PINK = "#f09db0";
export const SOIL = "#7d5740";

export const GRASS = { shade: "#7db258", base: "#86ba5c", light: "#90c262", blade: "#669f4e" };
export const PATH = { edge: "#c4a673", base: "#e2c993", light: "#eddaab", pebble: "#cfb27f" };
export const WATER = { bank: "#8a6b48", foam: "#c4ebea", shallow: "#6fc0d6", deep: "#54a5cf" };
export const WOODS = "#2a5540";

export const BRIGHTS = [RED, BLUE, YELLOW, GREEN, PURPLE, ORANGE, WHITE];
export const BLOSSOMS = [WHITE, YELLOW, "#f9b4c4", "#cdb8f7"];
export const FABRICS = ["#c8574f", "#4f86b8", "#5b9a6b", "#dda344", "#9270b0", "#3f9a9a"];

/** What the characters in a sprite's rows stand for. Any other is left clear. */
export const SPRITE_INKS = {
  k: INK,
  w: WHITE,
  e: STEEL,
  s: STONE,
  i: IRON,
  t: PINE,
  b: OAK,
  B: WALNUT,
  r: RED,
  o: ORANGE,
  y: YELLOW,
  g: GREEN,
  G: DEEP_GREEN,
  u: BLUE,
  c: SKY,
  p: PURPLE,
  n: PINK,
};

const parsed = new Map();

/** Red, green, blue and alpha of `#rrggbb` or `#rrggbbaa`. */
export function channels(colour) {
  if (!parsed.has(colour)) {
    const pairs = colour.padEnd(9, "f").match(/\w\w/g);
    parsed.set(
      colour,
      Uint8Array.from(pairs, (pair) => Number.parseInt(pair, 16)),
    );
  }
  return parsed.get(colour);
}

export function mix(from, to, share) {
  const [start, end] = [channels(from), channels(to)];
  const part = (at) => Math.round(start[at] + (end[at] - start[at]) * share);
  return `#${((1 << 24) | (part(0) << 16) | (part(1) << 8) | part(2)).toString(16).slice(1)}`;
}

export const darker = (colour, share = 0.28) => mix(colour, "#3a1f3d", share);
export const lighter = (colour, share = 0.28) => mix(colour, "#fff8dc", share);
