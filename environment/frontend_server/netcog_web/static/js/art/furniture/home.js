// Bedrooms, kitchens, bathrooms and living rooms.

import {
  BLUE,
  BRIGHTS,
  DEEP_GREEN,
  darker,
  GREEN,
  INK,
  IRON,
  lighter,
  mix,
  OAK,
  ORANGE,
  PINE,
  RED,
  SKY,
  STEEL,
  STONE,
  WALNUT,
  WHITE,
  YELLOW,
} from "../palette.js";
import { noise, pick, TILE } from "../pixels.js";
import {
  layOut,
  onEachTile,
  PROPS,
  shelving,
  smallChair,
  tableTop,
  turning,
  unit,
} from "./parts.js";

/** Always with its head to the north, which is how sleepers are drawn. */
export function bed(pen, { width, height, tint, back }) {
  // A bed one tile long borrows some length from whichever side has no wall.
  if (height > TILE) paintBed(pen, width, height - 1, tint);
  else pen.at(0, back === "south" ? -4 : 0, () => paintBed(pen, width, height + 5, tint));
}

function paintBed(pen, width, foot, tint) {
  pen.block(WALNUT, 1, -5, width - 2, foot + 5).rect(OAK, 2, -3, width - 4, 2);
  pen.rect("#e4dfd6", 2, 0, width - 4, 8);
  for (let x = 3; x < width; x += TILE) pen.round(STEEL, x, 1, 10, 5).round(WHITE, x, 0, 10, 5);
  pen.block(tint, 1, 7, width - 2, foot - 9).rect(WHITE, 1, 7, width - 2, 2);
  for (let y = 10; y < foot - 6; y += 3) {
    for (let x = 2 + (y % 2) * 3; x < width - 4; x += 6) pen.rect(lighter(tint, 0.2), x, y, 3, 3);
  }
}

export const closet = onEachTile((pen) => {
  pen.block(OAK, 1, -6, 14, 21).rect(PINE, 1, -6, 14, 3).rect(WALNUT, 1, -3, 14);
  for (const x of [2, 9]) pen.rect(darker(OAK, 0.14), x, -1, 5, 12).rect(OAK, x + 1, 0, 3, 10);
  pen.rect(WALNUT, 7, -2, 2, 15).rect(YELLOW, 6, 5, 1, 2).rect(YELLOW, 9, 5, 1, 2);
});

export function cabinet(pen, piece) {
  unit(pen, piece, mix(OAK, PINE, 0.5));
  layOut(pen, piece, piece.width > TILE ? ["vase", "", "book"] : ["lamp", "book", "vase"], 0);
}

export function desk(pen, piece) {
  tableTop(pen, OAK, 1, 0, piece.width - 2, piece.height - 4);
  layOut(pen, piece, ["papers", "book"], 3);
  pen.sprite(PROPS.lamp, piece.width - 6, -3);
}

export function computer(pen, piece) {
  tableTop(pen, PINE, 1, 1, piece.width - 2, piece.height - 4);
  layOut(pen, piece, ["monitor", "papers"], -1);
  pen.rect(WHITE, 4, 7, 8, 2).rect(STONE, 4, 9, 8);
}

export function bookshelf(pen, piece) {
  shelving(pen, piece, OAK, (x, y, count) => {
    for (const offset of [0, 2]) {
      const gap = Math.floor(noise(count, offset) * 3);
      const colour = darker(pick(BRIGHTS, count, offset, 1), 0.1);
      pen
        .rect(colour, x + offset, y + gap, 2, 6 - gap)
        .rect(lighter(colour, 0.5), x + offset, y + 3, 2);
    }
  });
}

function cushions(pen, tint, x, width, height) {
  pen.round(darker(tint, 0.2), x, 1, width, height - 2).rect(tint, x + 1, 1, width - 2, 3);
  const seats = Math.round(width / TILE);
  const seatWidth = Math.floor((width - 5) / seats);
  for (let seat = 0; seat < seats; seat++) {
    pen.block(lighter(tint, 0.16), x + 3 + seat * seatWidth, 6, seatWidth - 1, height - 8, 1);
  }
  for (const arm of [x, x + width - 2]) pen.block(tint, arm, 4, 2, height - 5);
}

export const sofa = turning((pen, { width, height, tint }) => {
  cushions(pen, tint, 1, width - 2, height);
  if (width > TILE) pen.round(WHITE, 5, 4, 5, 5).rect(YELLOW, 7, 6);
});

export const armchair = turning(onEachTile((pen, { tint }) => cushions(pen, tint, 2, 12, TILE)));

export const chair = onEachTile((pen, { tint, back }) =>
  turning(() => smallChair(pen, tint, 4, 5, "north"))(pen, { width: TILE, height: TILE, back }),
);

/** A table with chairs along it, all within its own tiles. */
const laidWith =
  (props, wood) =>
  (pen, { width, height, tint }) => {
    const isDeep = height > TILE;
    const [top, depth] = isDeep ? [7, height - 14] : [2, 10];
    for (let x = 4; x < width; x += TILE) smallChair(pen, tint, x, top - 6, "north");
    tableTop(pen, wood, 1, top, width - 2, depth);
    layOut(pen, { width, height: TILE }, props, top + (depth >> 1) - 4);
    for (let x = 4; isDeep && x < width; x += TILE) smallChair(pen, tint, x, height - 8, "south");
  };

export const table = laidWith(["plate", "vase"], OAK);
export const studyTable = laidWith(["book", "lamp", "papers"], OAK);
export const pubTable = laidWith(["mug", "bottle"], mix(WALNUT, OAK, 0.3));
export const cafeTable = laidWith(["cup", "cake"], "#f3e6cf");

export function tabletop(pen, piece) {
  tableTop(pen, OAK, 1, 1, piece.width - 2, piece.height - 4);
  layOut(pen, piece, ["cup", "", "vase", "book"], 3);
}

export function worktop(pen, piece) {
  unit(pen, piece, "#ece6da");
}

export const fridge = onEachTile((pen) => {
  pen.block("#e6edee", 2, -3, 12, 18).rect(WHITE, 2, -3, 12, 2).rect(STEEL, 2, -1, 12);
  pen.rect(STONE, 2, 4, 12).rect(IRON, 4, 1, 1, 2).rect(IRON, 4, 6, 1, 4);
  pen.rect(RED, 10, 6, 2, 2).rect(YELLOW, 8, 8, 2, 2);
});

export const stove = onEachTile((pen, _, count) => {
  pen.block(STEEL, 1, -1, 14, 16, 1).rect(IRON, 2, 0, 12, 7).rect(INK, 3, 10, 10, 3);
  pen.round(INK, 3, 1, 4, 4).round(INK, 9, 1, 4, 4).rect(ORANGE, 4, 2, 2, 2).rect(ORANGE, 5, 11, 6);
  for (const x of [3, 6, 9, 12]) pen.rect(IRON, x, 8);
  if (count % 2 === 0) pen.block(RED, 8, 0, 6, 5, 1).rect(WHITE, 10, -1, 2);
});

export const oven = onEachTile((pen) => {
  pen.block("#b8664e", 0, -4, TILE, 19);
  for (const y of [-1, 2]) pen.rect("#d4a084", 0, y, TILE).rect("#d4a084", 6 + y * 2, y - 2, 1, 2);
  pen
    .round(INK, 3, 5, 10, 8)
    .round(RED, 4, 8, 8, 5)
    .rect(ORANGE, 5, 9, 6, 3)
    .rect(YELLOW, 7, 10, 2, 2);
});

export const toaster = onEachTile((pen) => {
  worktop(pen, { width: TILE, height: TILE });
  pen.block(STONE, 4, 1, 8, 5, 1).rect(OAK, 5, -1, 6, 3).rect(PINE, 6, 0, 4, 2);
});

export const sink = onEachTile((pen) => {
  unit(pen, { width: TILE, height: TILE }, WHITE, "#9db8c0");
  pen
    .round(STONE, 3, 1, 10, 6)
    .round(SKY, 4, 2, 8, 4)
    .rect(IRON, 7, -2, 2, 5)
    .rect(STEEL, 7, -2, 1, 4);
});

export const toilet = onEachTile((pen) => {
  pen.block(WHITE, 3, -2, 10, 6).rect(STEEL, 6, 11, 4, 3).oval(WHITE, 3, 3, 10, 10);
  pen.oval(STEEL, 5, 5, 6, 6).rect(SKY, 6, 7, 4, 3).rect(STONE, 10, 0, 2);
});

export function shower(pen, { width, height }) {
  pen.block(WHITE, 1, 0, width - 2, height - 1).round(SKY, 3, 2, width - 6, height - 7);
  pen.rect(mix(SKY, BLUE, 0.3), 4, 2, width - 8, 2).rect(STONE, width / 2 - 1, height - 8, 2, 2);
  pen.rect(STONE, 7, -6, 2, 4).block(STEEL, 5, -3, 6, 3, 1);
  for (const [x, y] of [
    [5, 2],
    [8, 3],
    [10, 2],
    [6, 5],
    [10, 6],
  ])
    pen.rect(WHITE, x, y, 1, 2);
}

export const plant = onEachTile((pen) => {
  pen.block("#c9704a", 5, 9, 6, 5, 1).rect("#e08f62", 4, 8, 8, 2).oval(DEEP_GREEN, 3, 0, 10, 8);
  pen.oval(GREEN, 2, 1, 5, 4).oval(GREEN, 6, -3, 4, 7).oval(GREEN, 9, 2, 5, 4);
  pen
    .rect(lighter(GREEN), 7, -2, 1, 3)
    .rect(lighter(GREEN), 3, 2, 2)
    .rect(lighter(GREEN), 10, 3, 2);
});

export function rug(pen, { width, height, tint }) {
  const [wool, pale] = [mix(tint, "#c9a888", 0.35), lighter(tint, 0.65)];
  for (let y = 6; y < height - 6; y += 2) pen.rect(pale, 2, y, width - 4);
  pen.rect(wool, 4, 5, width - 8, height - 10).rect(pale, 6, 7, width - 12, height - 14);
  pen.rect(wool, 7, 8, width - 14, height - 16);
  for (let step = 0; step < 4; step++) {
    pen.rect(pale, width / 2 - 1 - step, height / 2 - 4 + step, 2 + 2 * step, 8 - 2 * step);
  }
  pen.rect(wool, width / 2 - 1, height / 2 - 1, 2, 2);
}
