// Floors, chosen by the room's name.

import { darker, lighter, mix } from "./palette.js";
import { drawn } from "./picture.js";
import { cached, firstMatch, hashOf, noise, pick, TILE } from "./pixels.js";

function boards(pen, colour, variant) {
  for (let y = 0; y < TILE; y += 4) {
    const seam = darker(colour, 0.11);
    pen.rect(y % 8 ? colour : lighter(colour, 0.09), 0, y, TILE, 3).rect(seam, 0, y + 3, TILE);
    if ((y / 4 + variant) % 2) pen.rect(seam, Math.floor(noise(y, variant) * TILE), y, 1, 3);
  }
}

function checks(pen, colour) {
  const pale = mix(colour, "#f7efdc", 0.6);
  pen.rect(pale, 0, 0, TILE, TILE).rect(colour, 0, 0, 8, 8).rect(colour, 8, 8, 8, 8);
}

function tiles(pen, colour) {
  pen.rect(darker(colour, 0.1), 0, 0, TILE, TILE);
  for (const x of [0, 8]) {
    for (const y of [0, 8]) pen.rect(colour, x, y, 7, 7).rect(lighter(colour, 0.4), x, y, 3);
  }
}

function flagstones(pen, colour, variant) {
  pen.rect(darker(colour, 0.15), 0, 0, TILE, TILE).round(colour, 0, 0, 15, 7);
  pen.round(lighter(colour, 0.1), -8, 8, 15, 7).round(lighter(colour, 0.1), 8, 8, 15, 7);
  pen.rect(darker(colour, 0.08), 3 + variant * 3, 3, 2);
}

function carpet(pen, colour) {
  pen.rect(colour, 0, 0, TILE, TILE);
  for (let y = 1; y < TILE; y += 4) {
    for (let x = y % 8; x < TILE; x += 8) pen.rect(lighter(colour, 0.2), x, y, 2);
  }
}

const FLOORS = [
  [/bath|toilet|restroom|washroom|laundry/i, [tiles, "#c4e0e0"]],
  [/kitchen|canteen|bakery/i, [checks, "#e0bf9a"]],
  [/\blab|clinic|pharmacy|ward/i, [tiles, "#d9e0d8"]],
  [/cellar|stock|storage|workshop|garage|shed|barn/i, [flagstones, "#b5aba2"]],
  [/library|office|study/i, [carpet, "#8fae94"]],
  [/bedroom|'s room/i, [carpet, "#b2c0d4", "#d9b9b0", "#bcc9a2", "#c9b8d0", "#e0cc9e"]],
  [/store|shop|market/i, [checks, "#c8d2b4"]],
  [/\b(pub|bar|tavern|inn)\b/i, [boards, "#b08462"]],
  [/hall|corridor|lobby/i, [boards, "#cfa376"]],
];
const PLAIN = [boards, "#e2bd8a", "#dcb380"];

/** The room's floor: its main colour, and a few stamps to vary. */
const floorOf = cached((room, building) => {
  const [pattern, ...colours] = firstMatch(FLOORS, room || "hall") ?? PLAIN;
  const colour = pick(colours, hashOf(building + room));
  return { colour, stamps: stampsOf(pattern.name, colour) };
});

const PATTERNS = { boards, checks, tiles, flagstones, carpet };
const stampsOf = cached((pattern, colour) =>
  [0, 1].map((variant) => drawn(TILE, TILE, (pen) => PATTERNS[pattern](pen, colour, variant))),
);

export function floorAt(scenery, x, y) {
  const { room, building } = scenery.place(x, y);
  return floorOf(room, building).stamps[x % 2];
}

export const floorColour = ({ room, building }) => floorOf(room, building).colour;
