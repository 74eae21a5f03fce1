// What lies flat out of doors: grass, paths, paving, water and bridges.

import {
  BLOSSOMS,
  darker,
  GRASS,
  mix,
  OAK,
  PATH,
  PINE,
  SHADOW,
  WALNUT,
  WATER,
  WOODS,
  YELLOW,
} from "./palette.js";
import { drawn, plotted } from "./picture.js";
import { cached, noise, pick, TILE } from "./pixels.js";
import { Bit, joins, Kind } from "./scenery.js";

const MEADOW_SIDE = 256;
const LONGEST_BRIDGE_WIDTH = 4;
export const PAVING = "#d3c6b0";

/** A square of grass that repeats without a seam. */
export const meadow = cached(() =>
  drawn(MEADOW_SIDE, MEADOW_SIDE, (pen) => {
    pen.rect(GRASS.base, 0, 0, MEADOW_SIDE, MEADOW_SIDE);
    for (let patch = 0; patch < 16; patch++) {
      const colour = patch % 2 ? GRASS.light : GRASS.shade;
      for (let dab = 0; dab < 110; dab++) {
        const spread = (salt) => (noise(patch, dab, salt) + noise(patch, dab, salt + 1) - 1) * 34;
        const x =
          Math.floor(noise(patch, 0, 7) * MEADOW_SIDE + spread(1) * 1.3) & (MEADOW_SIDE - 1);
        const y = Math.floor(noise(patch, 0, 8) * MEADOW_SIDE + spread(3)) & (MEADOW_SIDE - 1);
        pen.round(colour, x, y, 7, 3).round(colour, x - MEADOW_SIDE, y, 7, 3);
      }
    }
  }),
);

const tuft = cached((variant) =>
  drawn(TILE, TILE, (pen) => {
    for (let clump = 0; clump <= variant % 2; clump++) {
      const [x, y] = [1, 2].map((salt) => 1 + Math.floor(noise(variant, clump, salt) * 10));
      pen.rect(GRASS.blade, x, y + 1, 1, 2).rect(GRASS.blade, x + 2, y, 1, 3);
      pen
        .rect(GRASS.blade, x + 4, y + 1)
        .rect(GRASS.blade, x + 3, y + 2)
        .rect("#a9d477", x + 2, y - 1);
    }
  }),
);

export function flower(pen, colour, x, y) {
  pen
    .rect(GRASS.blade, x, y + 2, 2)
    .rect(colour, x - 1, y, 3)
    .rect(colour, x, y - 1, 1, 3);
  pen.rect(colour === YELLOW ? OAK : YELLOW, x, y);
}

const wildflowers = cached((colour, variant) =>
  drawn(TILE, TILE, (pen) => {
    const spots = [
      [3, 4],
      [11, 7],
      [6, 12],
      [12, 13],
    ];
    for (const [x, y] of spots.slice(variant % 2, 2 + variant)) flower(pen, colour, x, y);
  }),
);

/** How far a pixel lies inside a shape that joins these neighbours, with its corners rounded. */
function depthIn(mask, x, y, radius) {
  const [west, north] = [x < TILE / 2, y < TILE / 2];
  const across = west ? x + 0.5 : TILE - x - 0.5;
  const down = north ? y + 0.5 : TILE - y - 0.5;
  const beside = mask & (west ? Bit.W : Bit.E);
  const over = mask & (north ? Bit.N : Bit.S);
  const corner = north ? (west ? Bit.NW : Bit.NE) : west ? Bit.SW : Bit.SE;
  if (beside && over) return mask & corner ? TILE : Math.hypot(across, down);
  if (beside) return down;
  if (over) return across;
  return radius - Math.hypot(Math.max(radius - across, 0), Math.max(radius - down, 0));
}

const path = cached((mask, variant) =>
  plotted(TILE, TILE, (x, y) => {
    const depth = depthIn(mask, x, y, 7) - noise(x >> 1, y >> 1, variant) * 1.7;
    if (depth < 0) return depth > -0.7 && GRASS.blade;
    if (depth < 1.1) return PATH.edge;
    const grain = noise(x >> 1, y, variant + 9);
    return grain < 0.025 ? PATH.pebble : grain > 0.96 ? PATH.light : PATH.base;
  }),
);

const paving = cached((mask, variant) =>
  plotted(TILE, TILE, (x, y) => {
    const depth = depthIn(mask, x, y, 4);
    if (depth < 0) return undefined;
    if (depth < 2) return depth < 1 ? "#a2957f" : "#e6dcc8";
    const along = (x + (y & 4)) % TILE;
    if (y % 4 === 3 || along % 8 === 7) return "#bdaf98";
    return pick([PAVING, PAVING, "#dbd0bb", "#cbbda6"], along >> 3, y >> 2, variant);
  }),
);

/** The corners of a broad water sweep across their whole tile, so that a river bends. */
function depthInWater(mask, x, y) {
  const sweep = SWEEPS[mask];
  if (!sweep) return depthIn(mask, x, y, 8);
  return TILE - Math.hypot(x + 0.5 - sweep[0], y + 0.5 - sweep[1]);
}

const SWEEPS = {
  [Bit.S | Bit.E | Bit.SE]: [TILE, TILE],
  [Bit.S | Bit.W | Bit.SW]: [0, TILE],
  [Bit.N | Bit.E | Bit.NE]: [TILE, 0],
  [Bit.N | Bit.W | Bit.NW]: [0, 0],
};

const water = cached((mask, variant) =>
  plotted(TILE, TILE, (x, y) => {
    const fromLand = depthInWater(mask, x, y);
    const depth = fromLand - noise(x >> 2, y >> 2, variant) * 0.7;
    // Only the far bank shows its earth.
    const bank = depthInWater(mask, x, y - 1) < fromLand - 0.5 ? 3.4 : 1.6;
    if (depth < -0.4) return undefined;
    if (depth < 0.6) return GRASS.blade;
    if (depth < bank) return WATER.bank;
    if (depth < bank + 1) return WATER.foam;
    if (depth < bank + 3.4) return WATER.shallow;
    const [rippleX, rippleY] = [3 + ((variant * 5) % 7), 3 + ((variant * 7) % 10)];
    const offset = Math.abs(x - rippleX - 2);
    if (variant < 3 && offset < 3 && y === rippleY + (offset > 1)) return "#a5dbe8";
    return noise(x >> 2, y, variant) < 0.06 ? WATER.shallow : WATER.deep;
  }),
);

/** Planks for a way that runs from west to east, or `turned` from north to south. */
const bridge = cached((turned, firstRail, lastRail) =>
  drawn(TILE, TILE, (pen) =>
    pen.through(turned ? [0, 1, 1, 0, 0, 0] : [1, 0, 0, 1, 0, 0], () => {
      for (let x = 0; x < TILE; x += 4) {
        pen.rect(mix(OAK, PINE, x % 8 ? 0.3 : 0.5), x, 0, 3, TILE).rect(OAK, x + 3, 0, 1, TILE);
      }
      for (const y of [firstRail && 0, lastRail && 11].filter((rail) => rail !== false)) {
        pen.rect(SHADOW, 0, y + 3, TILE, 3).block(OAK, 0, y, TILE, 3, 1);
        pen.rect(darker(WALNUT), 6, y, 4, 5).rect(PINE, 7, y, 2, 2);
      }
    }),
  ),
);

const forestFloor = cached((mask) =>
  plotted(TILE, TILE, (x, y) => depthIn(mask, x, y, 8) > 4 + noise(x, y) * 2 && WOODS),
);

function crossesWater(scenery, x, y, dx, dy) {
  return [-1, 1].every((sign) => {
    for (let step = 1; step <= LONGEST_BRIDGE_WIDTH; step++) {
      const kind = scenery.kind(x + dx * step * sign, y + dy * step * sign);
      if (kind !== Kind.PATH) return kind === Kind.WATER;
    }
    return false;
  });
}

function bridgeAt(scenery, x, y) {
  const isWater = (column, row) => scenery.kind(column, row) === Kind.WATER;
  if (crossesWater(scenery, x, y, 0, 1)) return bridge(false, isWater(x, y - 1), isWater(x, y + 1));
  return crossesWater(scenery, x, y, 1, 0) && bridge(true, isWater(x - 1, y), isWater(x + 1, y));
}

const WAYS = new Set([Kind.PATH, Kind.PAVING, Kind.FLOOR, Kind.WATER]);

/** The stamp that goes over the meadow on an outdoor tile, if any does. */
export function groundAt(scenery, x, y) {
  const variant = Math.floor(noise(x, y) * 4);
  const joining = (test) =>
    joins(x, y, (column, row) => test(scenery.kind(column, row), column, row));
  switch (scenery.kind(x, y)) {
    case Kind.PATH:
      return (
        bridgeAt(scenery, x, y) ||
        path(
          joining((kind) => WAYS.has(kind)),
          variant % 3,
        )
      );
    case Kind.PAVING:
      return paving(
        joining((kind) => kind === Kind.PAVING || kind === Kind.WATER),
        variant,
      );
    case Kind.WATER: {
      const isWet = (kind, column, row) =>
        kind === Kind.WATER || (kind === Kind.PATH && bridgeAt(scenery, column, row));
      return water(joining(isWet), variant);
    }
    case Kind.TREE:
      return forestFloor(joining((kind) => kind === Kind.TREE));
    default:
      return growthAt(x, y, variant);
  }
}

function growthAt(x, y, variant) {
  // Flowers come in drifts of one colour.
  const inDrift = noise(x >> 2, y >> 2, 1) < 0.13;
  const chance = noise(x, y, 2);
  if (chance < (inDrift ? 0.36 : 0.008)) {
    return wildflowers(pick(BLOSSOMS, x >> 2, y >> 2, 3), variant % 3);
  }
  return chance > 0.72 && tuft(Math.floor(noise(x, y, 4) * 10));
}
