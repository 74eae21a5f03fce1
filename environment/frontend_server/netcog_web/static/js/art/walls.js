// Cut-away walls: a top in the building's colour, and a face wherever the south side shows.

import {
  BLUE,
  DEEP_GREEN,
  darker,
  GREEN,
  INK,
  lighter,
  OAK,
  PINK,
  RED,
  SHADOW,
  SKY,
  WALNUT,
  WHITE,
  YELLOW,
} from "./palette.js";
import { drawn } from "./picture.js";
import { cached, noise, TILE } from "./pixels.js";
import { Bit, findNear, joins, Kind } from "./scenery.js";

const STYLES = [
  { top: "#b8563f", outside: "#f0e0bc", inside: "#f3e3c3", finish: "timber" },
  { top: "#52709a", outside: "#dfe3df", inside: "#dfe6e2", finish: "siding" },
  { top: "#6e4d48", outside: "#bd6b50", inside: "#eed6b4", finish: "brick" },
  { top: "#41807a", outside: "#ecd9a8", inside: "#e8e6c8", finish: "siding" },
  { top: "#85587c", outside: "#e9d7c6", inside: "#efdcd6", finish: "timber" },
  { top: "#c08a3e", outside: "#c9bfae", inside: "#f4e8cc", finish: "brick" },
  { top: "#66687e", outside: "#c47d5c", inside: "#e6e0d4", finish: "brick" },
];

/** A wall from north to south is thinner than its tile by this much on each side. */
export const INSET = 4;
const FACE_TOP = 5;
const FACE_HEIGHT = TILE - FACE_TOP;

function paintFace(pen, style, isInside, x, width) {
  const colour = isInside ? style.inside : style.outside;
  const line = darker(colour, 0.14);
  pen.rect(colour, x, FACE_TOP, width, FACE_HEIGHT);
  if (isInside) {
    for (let at = x + 1; at < x + width; at += 4)
      pen.rect(darker(colour, 0.06), at, FACE_TOP, 2, 8);
    pen.block(OAK, x, 13, width, 3, 1);
  } else {
    if (style.finish === "timber") {
      if (x === 0) pen.rect(WALNUT, 0, FACE_TOP, 2, FACE_HEIGHT);
      pen.rect(WALNUT, x, 13, width);
    } else {
      for (const y of [7, 10, 13]) {
        pen.rect(line, x, y, width);
        if (style.finish !== "brick") continue;
        for (let at = x + (y % 2 ? 1 : 3); at < x + width; at += 4) pen.rect(line, at, y - 2, 1, 2);
      }
    }
    pen.rect("#8f8586", x, 14, width).rect("#5f535c", x, 15, width);
  }
  pen.rect(SHADOW, x, FACE_TOP, width, 2);
}

/** Rows of tiles, so that a thick wall is not a blank slab. */
function paintCoping(pen, { top }, x, width) {
  for (let y = 3; y < TILE; y += 4) pen.rect(darker(top, 0.14), x, y, width);
}

function paintWindow(pen) {
  pen.rect(WALNUT, 4, 6, 9, 7).rect("#7db9d8", 5, 7, 7, 5).rect(SKY, 5, 7, 7, 2);
  pen.rect(WHITE, 8, 7, 1, 5).rect(WHITE, 5, 7);
}

const ORNAMENTS = {
  shutters(pen, { top }) {
    paintWindow(pen);
    pen
      .rect(top, 2, 6, 2, 7)
      .rect(top, 13, 6, 2, 7)
      .rect(WALNUT, 4, 13, 9, 2)
      .rect(GREEN, 4, 12, 9);
    pen.rect(RED, 5, 12).rect(YELLOW, 8, 12).rect(PINK, 11, 12);
  },
  curtains(pen, { top }) {
    paintWindow(pen);
    pen.rect(lighter(top), 3, 6, 2, 7).rect(lighter(top), 12, 6, 2, 7);
  },
  picture(pen) {
    pen.rect(WALNUT, 4, 7, 8, 5).rect(SKY, 5, 8, 6, 3).rect(DEEP_GREEN, 5, 10, 6);
    pen.rect(GREEN, 6, 9, 2).rect(YELLOW, 9, 8);
  },
  clock(pen) {
    pen.round(BLUE, 5, 7, 5, 5).rect(WHITE, 6, 8, 3, 3).rect(INK, 7, 8, 1, 2).rect(INK, 8, 9);
  },
};

/** A wall's tile is three upright strips; the outer two are there only where it joins on. */
const wall = cached((styleAt, mask, isInside, ornament) =>
  drawn(TILE, TILE, (pen) => {
    const style = STYLES[styleAt];
    const edge = darker(style.top, 0.62);
    const strips = [
      { x: 0, width: INSET, there: mask & Bit.W, up: mask & Bit.NW, down: mask & Bit.SW },
      { x: INSET, width: TILE - 2 * INSET, there: true, up: mask & Bit.N, down: mask & Bit.S },
      {
        x: TILE - INSET,
        width: INSET,
        there: mask & Bit.E,
        up: mask & Bit.NE,
        down: mask & Bit.SE,
      },
    ];
    for (const { x, width, up, down } of strips.filter((strip) => strip.there)) {
      pen.rect(style.top, x, 0, width, TILE);
      if (!up) pen.rect(edge, x, 0, width).rect(lighter(style.top), x, 1, width);
      if (down) {
        paintCoping(pen, style, x, width);
        continue;
      }
      paintFace(pen, style, isInside, x, width);
      pen.rect(edge, x, FACE_TOP - 1, width);
    }
    const [west, middle, east] = strips;
    for (const [side, x] of [
      [west, INSET],
      [east, TILE - INSET - 1],
    ]) {
      if (side.there && (side.down || !middle.down)) continue;
      const top = side.there ? FACE_TOP - 1 : 0;
      pen.rect(edge, x, top, 1, TILE - top);
      const from = middle.up ? top : top + 1;
      if (side === west && middle.down) pen.rect(lighter(style.top), x + 1, from, 1, TILE - from);
    }
    if (!east.there) pen.rect(SHADOW, east.x, 0, 3, TILE);
    ORNAMENTS[ornament]?.(pen, style);
  }),
);

export const wallShadow = cached((left, right) =>
  drawn(TILE, TILE, (pen) => pen.rect(SHADOW, left, 0, right - left, 3)),
);

export const doorway = cached(() =>
  drawn(TILE, TILE, (pen) => {
    pen.block(OAK, 0, 12, TILE, 4, 1).rect(SHADOW, 2, 0, 2, TILE);
    for (const x of [0, 14])
      pen.rect(WALNUT, x, 0, 2, TILE).rect(darker(WALNUT), x, 0, 2, FACE_TOP);
  }),
);

function ornamentAt(scenery, x, y) {
  if (scenery.place(x, y + 1).object || scenery.kind(x, y + 1) === Kind.FIXTURE) return false;
  if (!scenery.isIndoors(x, y + 1))
    return x % 3 === 0 && (scenery.imported || scenery.place(x, y).building) && "shutters";
  if (!scenery.isIndoors(x, y - 1) && !scenery.isWall(x, y - 1)) return x % 3 === 0 && "curtains";
  const chance = noise(x, y, 1);
  return x % 2 === 0 && chance < 0.4 && (chance < 0.1 ? "clock" : "picture");
}

export function makeWalls(scenery) {
  // Styles go round in the map's order, so that neighbours seldom share one.
  const buildings = [...new Set(scenery.places.map((place) => place.building))];
  const styles = new Map(buildings.map((name, at) => [name, at % STYLES.length]));
  const buildingAt = (x, y) => scenery.place(x, y).building;
  const styleAt = (x, y) => styles.get(buildingAt(x, y) || findNear(x, y, 1, buildingAt) || "");

  function stampAt(x, y) {
    let mask = joins(x, y, scenery.isWall);
    if (scenery.isDoor(x - 1, y)) mask |= Bit.W;
    if (scenery.isDoor(x + 1, y)) mask |= Bit.E;
    const hasWholeFace = (mask & (Bit.W | Bit.E | Bit.S)) === (Bit.W | Bit.E);
    const isInside =
      mask & Bit.S
        ? [-1, 1].every(
            (dx) =>
              scenery.isIndoors(x + dx, y + 1) ||
              !scenery.isWall(x + dx, y) ||
              scenery.isWall(x + dx, y + 1),
          )
        : scenery.isIndoors(x, y + 1);
    return wall(styleAt(x, y), mask, isInside, hasWholeFace && ornamentAt(scenery, x, y));
  }

  return { stampAt, colourAt: (x, y) => STYLES[styleAt(x, y)].top };
}
