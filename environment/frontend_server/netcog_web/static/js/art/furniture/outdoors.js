// Parks, gardens and squares.

import { flower } from "../ground.js";
import {
  BLOSSOMS,
  DEEP_GREEN,
  darker,
  GRASS,
  GREEN,
  IRON,
  lighter,
  mix,
  OAK,
  ORANGE,
  PINE,
  RED,
  SOIL,
  STONE,
  WATER,
  WHITE,
  YELLOW,
} from "../palette.js";
import { noise, pick, TILE } from "../pixels.js";
import { onEachTile, PROPS, tableTop, turning } from "./parts.js";

export const bench = turning((pen, { width }) => {
  const wood = mix(OAK, PINE, 0.35);
  for (const x of [2, width - 4]) pen.rect(IRON, x, 2, 2, 12);
  pen
    .block(OAK, 1, 1, width - 2, 4, 1)
    .block(wood, 1, 6, width - 2, 3, 1)
    .block(wood, 1, 9, width - 2, 3, 1);
});

export function picnicTable(pen, { width, height }) {
  const inset = height > TILE ? 7 : 3;
  pen.block(OAK, 2, inset - 5, width - 4, 4, 1).block(OAK, 2, height - inset + 1, width - 4, 4, 1);
  tableTop(pen, WHITE, 1, inset, width - 2, height - 2 * inset);
  for (let y = inset; y < height - inset - 3; y += 3) {
    for (let x = 1 + (y % 2) * 3; x < width - 3; x += 6) pen.rect(lighter(RED, 0.15), x, y, 3, 3);
  }
  pen.sprite(PROPS.plate, width / 2 - 3, height / 2 - 4);
}

function soil(pen, width, height, edging) {
  pen.block(edging, 1, 1, width - 2, height - 2).rect(SOIL, 3, 3, width - 6, height - 7);
}

export function flowerBed(pen, { width, height }) {
  soil(pen, width, height, lighter(STONE, 0.45));
  for (let y = 5; y < height - 5; y += 6) {
    for (let x = 6; x < width - 5; x += 6) {
      const colour = pick([RED, ...BLOSSOMS], x >> 4, y, width);
      pen.round(DEEP_GREEN, x - 3, y - 1, 7, 6).round(colour, x - 2, y - 2, 5, 4);
      pen.rect(colour === YELLOW ? ORANGE : YELLOW, x, y - 1);
    }
  }
}

export function vegetableBed(pen, { width, height }) {
  soil(pen, width, height, OAK);
  for (let y = 4; y < height - 8; y += 8) {
    pen.rect(darker(SOIL), 3, y + 5, width - 6);
    for (let x = 5; x < width - 8; x += 8) {
      pen.round(GREEN, x, y, 6, 5).rect(lighter(GREEN), x + 1, y + 1, 2);
      pen.rect(pick([RED, ORANGE, DEEP_GREEN], y, width), x + 3, y + 2, 2, 2);
    }
  }
}

export function lawn(pen, { width, height }) {
  for (let x = 0; x < width; x += 8) {
    pen.rect(lighter(GRASS.base, x % TILE ? 0.08 : 0.2), x, 0, 8, height);
  }
}

export const wildGarden = onEachTile((pen, { width }, count) => {
  if (noise(count, width) < 0.45) return;
  flower(pen, pick(BLOSSOMS, count, width, 1), pick([3, 6], count, 2), pick([4, 11], count, 3));
  flower(pen, pick(BLOSSOMS, count, width, 1), 12, pick([5, 8, 12], count, 4));
});

export function fountain(pen, { width, height }) {
  const [marble, middle, level] = ["#e4dfd6", width / 2, height / 2];
  pen
    .oval(darker(marble), -7, -3, width + 14, height + 10)
    .oval(marble, -7, -6, width + 14, height + 10);
  pen
    .oval(darker(WATER.deep, 0.2), -3, -3, width + 6, height + 4)
    .oval(WATER.deep, -3, -1, width + 6, height + 2);
  pen
    .oval(WATER.foam, middle - 10, level - 4, 20, 12)
    .oval(WATER.shallow, middle - 9, level - 4, 18, 11);
  pen
    .block(marble, middle - 2, level - 6, 4, 10)
    .oval(darker(marble), middle - 6, level - 8, 12, 6);
  pen.oval(marble, middle - 6, level - 9, 12, 5).rect(WHITE, middle - 1, level - 16, 2, 9);
  for (const x of [-8, -5, 4, 7])
    pen.rect(WHITE, middle + x, level - 20 + Math.abs(x + 0.5) * 2 - 1, 1, 4);
}
