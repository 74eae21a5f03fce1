// Trees and hedges. They spill over their own tile, so they are stamped from north to south.

import { darker, PINK, RED, WALNUT, WHITE } from "./palette.js";
import { drawn, plotted } from "./picture.js";
import { cached, noise, pick, TILE } from "./pixels.js";
import { findNear, Kind } from "./scenery.js";

/** From the outline to the brightest leaf. */
const FOLIAGE = {
  oak: ["#24483a", "#336f47", "#458c4c", "#62a854", "#8ac466"],
  beech: ["#2b4d36", "#457b42", "#5e9a48", "#80b552", "#abd06c"],
  fir: ["#1e3f3a", "#285a48", "#34724f", "#488b58", "#69a768"],
  maple: ["#5a3530", "#a8562f", "#cf7c36", "#e6a244", "#f5cb68"],
  cherry: ["#6b3a52", "#c06c8c", "#e293ab", "#f3b7c4", "#fde0e0"],
};
const TREE_SHADOW = "#1c383048";

/** Overlapping balls of leaves, each lit from the upper left. */
function crown(size, tones, seed) {
  const ring = [0, 1, 2, 3, 4, 5, 6].map((at) => {
    const angle = (at + noise(seed, at) * 0.6) * 0.9;
    return [0.5 + Math.cos(angle) * 0.26, 0.5 + Math.sin(angle) * 0.24, 0.215];
  });
  const balls = [[0.47, 0.42, 0.25], ...ring.sort((one, other) => one[1] - other[1])];
  return plotted(size, size, (x, y) => {
    const [u, v] = [(x + 0.5) / size, (y + 0.5) / size];
    const ball = balls.find((one) => (u - one[0]) ** 2 + (v - one[1]) ** 2 < one[2] ** 2);
    if (!ball) return undefined;
    const local = ((ball[0] - u) * 0.5 + (ball[1] - v)) / ball[2];
    const light = 2.55 + local * 0.85 + (0.5 - v) * 2.2 + (0.5 - u) * 0.9;
    const level = Math.round(light + (noise(x >> 1, y, seed) - 0.5) * 0.9 - 0.2);
    return tones[Math.max(1, Math.min(4, level))];
  });
}

function cone(size, tones, seed) {
  return plotted(size, size, (x, y) => {
    const tier = Math.floor(((y - 1) / (size - 2)) * 3);
    const drop = (((y - 1) / (size - 2)) * 3) % 1;
    const reach = size * (0.03 + tier * 0.1 + drop * 0.2);
    const across = (x + 0.5 - size / 2) / reach;
    if (tier < 0 || tier > 2 || Math.abs(across) > 1 || (drop > 0.85 && x % 4 === 0))
      return undefined;
    const light =
      1.5 - across * 1.1 + (tier ? drop * 1.4 : 1.3) + noise(x, y >> 1, seed) * 0.6 - 0.3;
    return tones[Math.max(1, Math.min(4, Math.round(light)))];
  });
}

function overShadow(growth, ...oval) {
  return drawn(growth.width, growth.height, (pen) =>
    pen.oval(TREE_SHADOW, ...oval).stamp(growth, 0, 0),
  );
}

const APPLES = [
  [7, 9],
  [15, 6],
  [18, 13],
  [11, 15],
  [5, 15],
];
const BUDS = [
  [6, 7],
  [13, 5],
  [15, 12],
  [9, 12],
];

const tree = cached((species, size, variant) => {
  const middle = size / 2;
  const tones = FOLIAGE[species] ?? FOLIAGE.beech;
  const growth = drawn(size, size + 7, (pen) => {
    pen.rect(WALNUT, middle - 2, size - 6, 4, 9).rect(WALNUT, middle - 3, size + 2, 6);
    pen.rect(darker(WALNUT), middle, size - 6, 2, 9);
    pen.stamp((species === "fir" ? cone : crown)(size, tones, variant), 0, 0);
    if (species === "apple")
      for (const [x, y] of APPLES) pen.rect(RED, x, y, 2, 2).rect(PINK, x, y);
  });
  return overShadow(growth.outline(tones[0]), 4, size - 2, size - 6, 9);
});

const bush = cached((variant) => {
  const growth = drawn(22, 23, (pen) => {
    pen.stamp(crown(22, FOLIAGE.beech, variant), 0, 0);
    if (variant < 2) for (const [x, y] of BUDS) pen.rect(variant ? PINK : WHITE, x, y, 2, 2);
  });
  return overShadow(growth.outline(FOLIAGE.beech[0]), 2, 14, 20, 9);
});

const LONE_SPECIES = ["oak", "oak", "beech", "beech", "apple", "apple", "cherry", "maple", "fir"];

function woodlandSpecies(x, y) {
  if (noise(x, y, 5) < 0.012) return "maple";
  const [standX, standY] = [x + noise(x, y, 6) * 5, y + noise(x, y, 7) * 5];
  return pick(["oak", "oak", "fir", "fir", "beech"], standX >> 3, standY >> 3, 8);
}

export const isDeepWoods = (scenery, x, y) =>
  !findNear(x, y, 1, (column, row) => scenery.kind(column, row) !== Kind.TREE);

/** Stamps whatever grows on a tile. */
export function paintGrowth(pen, scenery, x, y) {
  const kind = scenery.kind(x, y);
  if (kind !== Kind.TREE && kind !== Kind.HEDGE) return;
  // A crown would hide a wall behind it.
  const isDeep = isDeepWoods(scenery, x, y);
  if (kind === Kind.HEDGE || scenery.isWall(x, y - 1) || (isDeep && scenery.isWall(x, y - 2))) {
    pen.stamp(bush(Math.floor(noise(x, y) * 8)), x * TILE - 3, y * TILE - 4);
    return;
  }
  // Deep in a wood, fewer and larger crowns look better and are quicker to paint.
  if (isDeep && (x + y) % 2) return;
  const isLone = !findNear(
    x,
    y,
    1,
    (column, row) => (column !== x || row !== y) && scenery.kind(column, row) === Kind.TREE,
  );
  const species = isLone ? pick(LONE_SPECIES, x, y, 9) : woodlandSpecies(x, y);
  const size = isDeep ? 34 : isLone ? 28 : 26;
  const sway = (salt) => (isLone ? 0 : Math.round((noise(x, y, salt) - 0.5) * (isDeep ? 11 : 5)));
  const sprite = tree(species, size, Math.floor(noise(x, y, 10) * 2));
  pen.stamp(sprite, x * TILE + 8 - size / 2 + sway(11), y * TILE + 10 - size + sway(12));
}
