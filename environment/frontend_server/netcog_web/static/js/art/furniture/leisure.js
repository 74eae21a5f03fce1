// Music, art and games.

import {
  BLUE,
  DEEP_GREEN,
  darker,
  GREEN,
  INK,
  IRON,
  lighter,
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
import { TILE } from "../pixels.js";
import { onEachTile, tableTop, turning, unit } from "./parts.js";

export const piano = turning((pen, { width, height }) => {
  const keys = height - 7;
  pen.block("#453a4a", 1, -1, width - 2, height).rect("#6d6078", 2, 1, width - 4);
  pen.rect(WHITE, 3, keys, width - 6, 4).rect(WHITE, width / 2 - 3, keys - 6, 6, 4);
  for (let x = 4; x < width - 4; x += 2) if ((x % 14) % 8) pen.rect(INK, x, keys, 1, 2);
  pen.rect(STONE, width / 2 - 2, keys - 5, 4);
});

export const guitar = onEachTile((pen) => {
  pen.oval(ORANGE, 3, 7, 10, 8).oval(ORANGE, 4, 3, 8, 6).rect(WALNUT, 7, -4, 2, 10);
  pen.rect(PINE, 6, -6, 4, 3).round(INK, 6, 7, 4, 3).rect(WALNUT, 6, 12, 4);
});

export const harp = onEachTile((pen) => {
  for (let step = 0; step < 5; step++) {
    const [x, top] = [4 + step * 2, -5 + Math.min(step, 3)];
    pen
      .rect(WHITE, x, top, 1, 15 - step * 3)
      .rect(YELLOW, x, top, 2, 2)
      .rect(OAK, x, 9 - step * 3, 2, 4);
  }
  pen.rect(YELLOW, 2, -6, 2, 19).block(OAK, 1, 12, 8, 3, 1);
});

export const microphone = onEachTile((pen) => {
  pen
    .oval(IRON, 4, 11, 8, 3)
    .rect(STEEL, 7, 3, 1, 9)
    .round(STONE, 5, -2, 5, 6)
    .rect(WHITE, 6, -1, 2, 2);
});

export function stage(pen, { width, height }) {
  pen.block(PINE, 0, 0, width, height - 1, 4);
  for (let y = 3; y < height - 5; y += 4) pen.rect(darker(PINE, 0.12), 0, y, width);
  for (let x = 0; x < width; x += 4)
    pen.rect(RED, x, -7, 2, 11).rect(darker(RED), x + 2, -7, 2, 10);
  pen
    .rect(YELLOW, 0, -7, width)
    .rect(IRON, width / 2, 11, 1, 10)
    .rect(IRON, width / 2 - 2, 21, 5);
  pen.round(IRON, width / 2 - 1, 8, 3, 4);
}

export const easel = onEachTile((pen) => {
  pen
    .rect(OAK, 7, -6, 2, 3)
    .rect(OAK, 3, 7, 2, 7)
    .rect(OAK, 11, 7, 2, 7)
    .rect(WHITE, 2, -4, 12, 11);
  pen.rect(SKY, 3, -3, 10, 6).rect(GREEN, 3, 3, 10, 3).oval(DEEP_GREEN, 3, 1, 6, 4);
  pen.rect(YELLOW, 10, -2, 2, 2).rect(WALNUT, 1, 7, 14, 2);
});

export const television = onEachTile((pen, _, count) => {
  unit(pen, { width: TILE, height: TILE }, OAK, WALNUT);
  if (count % 2) return pen.block(STEEL, 3, 1, 10, 5, 1).rect(RED, 10, 3).rect(IRON, 5, 3, 3);
  pen.rect(INK, 2, -4, 12, 10).rect(BLUE, 3, -3, 10, 7).rect(GREEN, 3, 2, 10, 2);
  pen.rect(RED, 5, 0, 2, 2).rect(YELLOW, 9, -2, 3);
});

export const dartboard = onEachTile((pen, _, count) => {
  if (count)
    return pen
      .block(OAK, 3, 0, 10, 11, 1)
      .rect(IRON, 4, 1, 8, 8)
      .rect(WHITE, 5, 3, 2)
      .rect(WHITE, 9, 3, 2)
      .rect(WHITE, 5, 6, 2);
  pen.oval(INK, 1, 0, 14, 14).oval(RED, 2, 1, 12, 12).oval(WHITE, 3, 2, 10, 10);
  pen.oval(DEEP_GREEN, 5, 4, 6, 6).rect(RED, 7, 6, 2, 2);
});

export const weights = onEachTile((pen) => {
  pen.rect(STEEL, 2, 7, 12, 2).block(IRON, 2, 3, 3, 10).block(IRON, 11, 3, 3, 10);
});

export function poolTable(pen, { width, height }) {
  pen.block(WALNUT, 1, 1, width - 2, height - 2, 3).rect("#3f9468", 4, 4, width - 8, height - 10);
  for (const x of [3, width / 2 - 1, width - 5])
    pen.rect(INK, x, 3, 2, 2).rect(INK, x, height - 7, 2, 2);
  [WHITE, RED, YELLOW, BLUE].forEach((colour, at) => {
    pen.rect(colour, Math.round(width * (0.3 + at * 0.12)), height / 2 - 3 + (at % 2) * 3, 2, 2);
  });
}

export function chessTable(pen, { width, height }) {
  const [left, top] = [width / 2 - 8, height / 2 - 9];
  if (width > TILE) for (const x of [1, width - 6]) pen.block(OAK, x, top + 4, 5, 9);
  tableTop(pen, lighter(STONE), left, top, 16, 16);
  for (let square = 0; square < 36; square++) {
    const [x, y] = [square % 6, Math.floor(square / 6)];
    pen.rect((x + y) % 2 ? IRON : WHITE, left + 2 + x * 2, top + 1 + y * 2, 2, 2);
  }
}
