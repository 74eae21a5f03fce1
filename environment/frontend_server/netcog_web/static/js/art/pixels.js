// The tools that all the art is drawn with. Everything lands on whole pixels, so nothing blurs.

import { channels, darker, INK, lighter, SPRITE_INKS } from "./palette.js";

export const TILE = 16;

export function blank(width, height) {
  return Object.assign(document.createElement("canvas"), { width, height });
}

/** Small canvases are quicker to make and to stamp when they stay off the graphics card. */
const contextOf = (canvas) => canvas.getContext("2d", { willReadFrequently: true });

/** Remembers results by the arguments, which must be strings, numbers or booleans. */
export function cached(make) {
  const made = new Map();
  return (...parts) => {
    const key = parts.join("|");
    if (!made.has(key)) made.set(key, make(...parts));
    return made.get(key);
  };
}

/** A number from 0 up to 1 that looks random but depends only on these integers. */
export function noise(x, y = 0, salt = 0) {
  let bits =
    Math.imul(x + 1, 374761393) ^ Math.imul(y + 1, 668265263) ^ Math.imul(salt, 1103515245);
  bits = Math.imul(bits ^ (bits >>> 13), 1274126177);
  bits = Math.imul(bits ^ (bits >>> 16), 2246822519);
  return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
}

export const pick = (choices, ...seeds) => choices[Math.floor(noise(...seeds) * choices.length)];

export const hashOf = (text) =>
  [...text].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) % 1000003, 7);

/** The value of the first `[pattern, value]` that the text matches. */
export const firstMatch = (rules, text) => rules.find(([pattern]) => pattern.test(text))?.[1];

/** Sprites written side by side under a row of their names, as rows of characters by name. */
export function sheet(text) {
  const [names, ...lines] = text
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/ +/));
  return Object.fromEntries(names.map((name, at) => [name, lines.map((line) => line[at])]));
}

class Pen {
  constructor(context) {
    this.context = context;
  }

  rect(colour, x, y, width = 1, height = 1) {
    this.context.fillStyle = colour;
    this.context.fillRect(x, y, width, height);
    return this;
  }

  /** A rectangle without its four corner pixels. */
  round(colour, x, y, width, height) {
    return this.rect(colour, x + 1, y, width - 2, height).rect(colour, x, y + 1, width, height - 2);
  }

  oval(colour, x, y, width, height) {
    for (let row = 0; row < height; row++) {
      const fromMiddle = (2 * row + 1) / height - 1;
      const inset = Math.round((width / 2) * (1 - Math.sqrt(1 - fromMiddle ** 2)));
      this.rect(colour, x + inset, y + row, width - 2 * inset);
    }
    return this;
  }

  /** A solid seen from above and in front: a lit top, and `depth` rows of shaded front. */
  block(colour, x, y, width, height, depth = 2) {
    this.rect(colour, x, y, width, height).rect(lighter(colour), x, y, width);
    return this.rect(darker(colour), x, y + height - depth, width, depth);
  }

  sprite(rows, x, y, inks = SPRITE_INKS) {
    rows.forEach((row, down) => {
      [...row].forEach((ink, across) => {
        if (inks[ink]) this.rect(inks[ink], x + across, y + down);
      });
    });
    return this;
  }

  /** Draws through a canvas transform, then puts the pen back. */
  through(matrix, draw) {
    this.context.save();
    this.context.transform(...matrix);
    draw();
    this.context.restore();
  }

  at(x, y, draw) {
    this.through([1, 0, 0, 1, x, y], draw);
  }
}

export function drawn(width, height, draw) {
  const canvas = blank(width, height);
  draw(new Pen(contextOf(canvas)));
  return canvas;
}

/** A canvas from a function that gives each pixel's colour, or nothing. */
export function plotted(width, height, colourAt) {
  const image = new ImageData(width, height);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const colour = colourAt(x, y);
      if (colour) image.data.set(channels(colour), (y * width + x) * 4);
    }
  }
  return drawn(width, height, (pen) => pen.context.putImageData(image, 0, 0));
}

/** Puts a dark line around what a pen has drawn, in pixels that were empty. */
export function outline({ context }, colour = INK) {
  const { width, height } = context.canvas;
  const image = context.getImageData(0, 0, width, height);
  const pixels = new Uint32Array(image.data.buffer);
  const before = pixels.slice();
  const [line] = new Uint32Array(channels(colour).buffer);
  for (let at = 0; at < pixels.length; at++) {
    if (before[at]) continue;
    const x = at % width;
    const beside = (x > 0 && before[at - 1]) || (x < width - 1 && before[at + 1]);
    if (beside || before[at - width] || before[at + width]) pixels[at] = line;
  }
  context.putImageData(image, 0, 0);
}

/** Draws under what is there already, as for a shadow after the outline. */
export function beneath(pen, draw) {
  pen.context.globalCompositeOperation = "destination-over";
  draw();
  pen.context.globalCompositeOperation = "source-over";
}
