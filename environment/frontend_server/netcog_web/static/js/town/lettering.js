// Measuring and wrapping text for the canvas, and finding it a free place.

import { clamp, overlap } from "./geometry.js";

const MOST_REMEMBERED = 4000;
const MARGIN = 3;
const ruler = document.createElement("canvas").getContext("2d");
const measured = new Map();

export const font = (size, weight = 400) =>
  `${weight} ${size}px system-ui, "Segoe UI", Roboto, sans-serif`;

function remembered(key, make) {
  if (measured.size > MOST_REMEMBERED) measured.clear();
  if (!measured.has(key)) measured.set(key, make());
  return measured.get(key);
}

export function widthOf(text, face) {
  return remembered(`${face}|${text}`, () => {
    ruler.font = face;
    return Math.ceil(ruler.measureText(text).width);
  });
}

/** Lines no wider than `width`. A word that is wider, as Chinese is, breaks between letters. */
export function wrapped(text, face, width, mostLines) {
  return remembered(`${face}|${width}|${mostLines}|${text}`, () => {
    const fits = (line) => widthOf(line.trimEnd(), face) <= width;
    const words = text.match(/\S+/g) ?? [];
    const lines = [""];
    for (const piece of words.flatMap((word) => (fits(word) ? `${word} ` : [...word, " "]))) {
      if (fits(lines.at(-1) + piece)) lines[lines.length - 1] += piece;
      else if (lines.length < mostLines) lines.push(piece);
      else return [...lines.slice(0, -1), `${lines.at(-1).trimEnd()}…`].map((line) => line.trim());
    }
    return lines.map((line) => line.trim());
  });
}

/** Hands out room on the screen, first come first served. */
export class Room {
  #taken = [];
  #choices = new Map();

  /** With the last frame's room, things stay where they were instead of flickering about. */
  constructor(screen, before) {
    this.screen = screen;
    this.before = before?.#choices;
  }

  take(box, worth = 1) {
    this.#taken.push({ ...box, worth });
  }

  #covered(box) {
    return this.#taken.reduce((area, other) => area + other.worth * overlap(box, other), 0);
  }

  /** The first free corner, or else the least covered; null if over `tolerance` of it is. */
  claim(key, { width, height }, corners, tolerance) {
    const order = [...corners.keys()];
    if (this.before?.has(key)) order.splice(1, 0, this.before.get(key) % corners.length);
    let best = { area: Infinity };
    for (const index of order) {
      const x = clamp(corners[index][0], MARGIN, this.screen.width - width - MARGIN);
      const y = clamp(corners[index][1], MARGIN, this.screen.height - height - MARGIN);
      const box = { x, y, width, height };
      const area = this.#covered(box);
      if (area < best.area) best = { box, area, index };
      if (!area) break;
    }
    if (best.area > tolerance * width * height) return null;
    this.#choices.set(key, best.index);
    this.take(best.box);
    return best.box;
  }
}

/** A rounded box to write on. */
export function plate(pen, { x, y, width, height }, radius, fill, border) {
  pen.beginPath();
  pen.roundRect(x, y, width, height, radius);
  pen.fillStyle = fill;
  pen.fill();
  if (!border) return;
  Object.assign(pen, { strokeStyle: border, lineWidth: 1 });
  pen.stroke();
}
