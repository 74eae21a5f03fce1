// Shops, cafes, pubs, workshops and schools.

import {
  BLUE,
  BRIGHTS,
  DEEP_GREEN,
  darker,
  GREEN,
  INK,
  IRON,
  lighter,
  OAK,
  ORANGE,
  PINE,
  PINK,
  PURPLE,
  RED,
  SKY,
  STEEL,
  STONE,
  WALNUT,
  WHITE,
  YELLOW,
} from "../palette.js";
import { pick, TILE } from "../pixels.js";
import { layOut, onEachTile, PROPS, shelving, smallChair, tableTop, unit } from "./parts.js";

const counterWith = (props, top, front) => (pen, piece) => {
  unit(pen, piece, top, front);
  layOut(pen, piece, props, 0);
};

export const counter = counterWith(["till", "papers", "", "jars"], PINE, OAK);
export const cafeCounter = counterWith(["cake", "cup", "till", "cake"], WHITE, "#4f9088");
export const bar = counterWith(["tap", "mug", "tap", "bottle"], OAK, WALNUT);
export const labBench = counterWith(["flask", "microscope"], "#7c8794", "#dfe3df");

export function workbench(pen, piece) {
  tableTop(pen, OAK, 1, 1, piece.width - 2, piece.height - 4);
  layOut(pen, piece, ["hammer", "jars", "papers"], 3);
}

export function mat(pen, { width, height }) {
  pen.round(WALNUT, 2, 4, width - 4, height - 8).rect(OAK, 4, 6, width - 8, height - 12);
}

export const stool = onEachTile((pen) => {
  pen.rect(WALNUT, 5, 9, 2, 4).rect(WALNUT, 9, 9, 2, 4).oval(darker(RED), 4, 4, 8, 7);
  pen.oval(RED, 4, 3, 8, 6).rect(lighter(RED), 6, 4, 3);
});

export const coffeeMachine = onEachTile((pen, _, count) => {
  unit(pen, { width: TILE, height: TILE }, PINE);
  if (count % 2) return pen.sprite(PROPS.cup, 2, 0).sprite(PROPS.cup, 8, 2);
  pen
    .block(RED, 3, -5, 10, 12, 1)
    .rect(INK, 5, 0, 6, 5)
    .rect(STEEL, 4, -3, 8, 2)
    .rect(WHITE, 7, 3, 3, 2);
});

export function groceries(pen, piece) {
  shelving(pen, piece, PINE, (x, y, count) => {
    const colour = pick(BRIGHTS, count >> 1, 3);
    const gap = 1 + ((count >> 1) % 2);
    pen.block(colour, x, y + gap, 3, 6 - gap, 1).rect(WHITE, x + 1, y + 3);
  });
}

export function medicines(pen, piece) {
  shelving(pen, piece, "#e6edee", (x, y, count) => {
    pen.rect(pick([ORANGE, SKY, GREEN, PINK], count), x, y + 2, 3, 4).rect(WHITE, x, y + 1, 3);
  });
}

export function tools(pen, piece) {
  shelving(pen, piece, STONE, (x, y, count) => {
    if (count % 3)
      pen.rect(pick([RED, PINE, YELLOW], count), x + 1, y, 1, 6).rect(STEEL, x, y, 3, 2);
    else pen.block(pick([BLUE, RED, ORANGE], count), x, y + 2, 4, 4, 1);
  });
}

export function artSupplies(pen, piece) {
  shelving(pen, piece, OAK, (x, y, count) => {
    const colour = BRIGHTS[count % BRIGHTS.length];
    pen
      .rect(STEEL, x, y + 2, 3, 4)
      .rect(colour, x, y + 2, 3, 3)
      .rect(PINE, x + 1, y, 1, 2);
  });
}

export function newspapers(pen, piece) {
  shelving(pen, piece, OAK, (x, y, count) => {
    pen
      .rect(WHITE, x, y, 3, 6)
      .rect(pick([IRON, RED, BLUE], count), x, y + 1, 3)
      .rect(STONE, x, y + 3, 2);
  });
}

export const produce = onEachTile((pen, _, count) => {
  const colour = [RED, GREEN, ORANGE, PURPLE, YELLOW][count % 5];
  pen.block(OAK, 1, 1, 14, 14, 3).rect(darker(WALNUT), 2, 2, 12, 9);
  for (const y of [1, 4, 7]) {
    for (const x of [2, 6, 10])
      pen.round(colour, x, y, 4, 4).rect(lighter(colour, 0.5), x + 1, y + 1);
  }
});

export const gardenSupplies = onEachTile((pen, _, count) => {
  tableTop(pen, PINE, 0, 3, TILE, 10);
  for (const x of [2, 9]) {
    pen
      .block("#c9704a", x, 5, 5, 4, 1)
      .round(DEEP_GREEN, x, 0, 5, 5)
      .rect(GREEN, x + 1, 1, 2, 2);
    pen.rect(pick([PINK, YELLOW, WHITE], count, x), x + 2, 0, 2, 2);
  }
});

export const barrels = onEachTile((pen) => {
  pen.oval(OAK, 2, 3, 12, 12).rect(OAK, 2, 3, 12, 8).rect(darker(OAK), 11, 4, 3, 8);
  pen.rect(IRON, 2, 7, 12).rect(IRON, 3, 12, 10).oval(WALNUT, 2, -1, 12, 7).oval(PINE, 3, 0, 10, 5);
  pen.rect(OAK, 4, 2, 8);
});

export const crates = onEachTile((pen) => {
  pen
    .block(PINE, 1, 0, 14, 15, 1)
    .rect(OAK, 1, 5, 14, 9)
    .rect(darker(OAK), 3, 7, 10, 5)
    .rect(OAK, 2, 2, 12);
  for (let step = 0; step < 5; step++) pen.rect(PINE, 3 + step * 2, 11 - step, 2);
});

export const pupilDesk = onEachTile((pen, { tint }, count) => {
  tableTop(pen, PINE, 2, 0, 12, 8);
  pen.sprite(count % 3 ? PROPS.papers : PROPS.book, 4, 1);
  smallChair(pen, tint, 4, 8, "south");
});

function board(pen, width, colour) {
  pen.rect(WALNUT, 3, 9, 2, 4).rect(WALNUT, width - 5, 9, 2, 4);
  pen.block(OAK, 1, -5, width - 2, 15).rect(colour, 2, -4, width - 4, 11);
}

export function blackboard(pen, { width }) {
  board(pen, width, "#35594c");
  for (const y of [-2, 1, 4]) {
    for (let x = 4; x < width - 8; x += 6) pen.rect("#d7e6d8", x, y, pick([0, 2, 4, 5], x, y));
  }
}

export function noticeboard(pen, { width }) {
  board(pen, width, "#d4a86e");
  for (let x = 4; x < width - 6; x += 6) {
    const y = pick([-3, -1, 1], x);
    pen.rect(pick([WHITE, YELLOW, SKY, PINK], x, 1), x, y, 4, 5).rect(RED, x + 1, y);
  }
}

export const lectern = onEachTile((pen) => {
  pen.block(WALNUT, 4, 12, 8, 2, 1).rect(WALNUT, 6, 6, 4, 6).block(OAK, 2, -1, 12, 9);
  pen.sprite(PROPS.book, 5, 0);
});
