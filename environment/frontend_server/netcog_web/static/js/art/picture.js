// A picture in memory, and the ways to draw on it. Everything lands on whole pixels.
//
// A town takes about a thousand small stamps. As canvases they cost more to make than to paint
// with, so only finished pictures become canvases.

import { channels, darker, INK, lighter, SPRITE_INKS } from "./palette.js";

const OPAQUE = 255;
const packedColours = new Map();

/** A colour as one pixel of image data, with its alpha in the top byte. */
function packed(colour) {
  let pixel = packedColours.get(colour);
  if (pixel === undefined) {
    [pixel] = new Int32Array(channels(colour).buffer);
    packedColours.set(colour, pixel);
  }
  return pixel;
}

/** Only shadows are translucent, so a blend keeps the alpha of what lies under it. */
function blend(over, under) {
  const alpha = over >>> 24;
  if (alpha === OPAQUE || under === 0) return over;
  const redBlue = ((over & 0xff00ff) * alpha + (under & 0xff00ff) * (256 - alpha)) >>> 8;
  const green = ((over & 0xff00) * alpha + (under & 0xff00) * (256 - alpha)) >>> 8;
  return (under & 0xff000000) | (redBlue & 0xff00ff) | (green & 0xff00);
}

class Picture {
  /** As a canvas's transform, but only for shifts, flips and quarter turns. */
  #matrix = [1, 0, 0, 1, 0, 0];

  constructor(width, height) {
    this.width = width;
    this.height = height;
    this.pixels = new Int32Array(width * height);
  }

  rect(colour, x, y, width = 1, height = 1) {
    if (width <= 0 || height <= 0) return this;
    const m = this.#matrix;
    const startX = Math.round(m[0] * x + m[2] * y + m[4]);
    const startY = Math.round(m[1] * x + m[3] * y + m[5]);
    const endX = startX + Math.round(m[0] * width + m[2] * height);
    const endY = startY + Math.round(m[1] * width + m[3] * height);
    const left = Math.max(Math.min(startX, endX), 0);
    const right = Math.min(Math.max(startX, endX), this.width);
    const bottom = Math.min(Math.max(startY, endY), this.height);
    const pixel = packed(colour);
    const { pixels } = this;
    for (let row = Math.max(Math.min(startY, endY), 0); row < bottom; row++) {
      const end = row * this.width + right;
      for (let at = row * this.width + left; at < end; at++) pixels[at] = blend(pixel, pixels[at]);
    }
    return this;
  }

  /** A rectangle without its four corner pixels. */
  round(colour, x, y, width, height) {
    this.rect(colour, x + 1, y, width - 2).rect(colour, x + 1, y + height - 1, width - 2);
    return this.rect(colour, x, y + 1, width, height - 2);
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

  /** Copies another picture, or a range of its columns. It is shifted, but never turned. */
  stamp(source, x, y, firstColumn = 0, endColumn = source.width) {
    const left = x + this.#matrix[4];
    const top = y + this.#matrix[5];
    const first = Math.max(firstColumn, -left);
    const end = Math.min(endColumn, this.width - left);
    const endRow = Math.min(source.height, this.height - top);
    const from = source.pixels;
    const to = this.pixels;
    for (let row = Math.max(0, -top); row < endRow; row++) {
      let read = row * source.width + first;
      let write = (top + row) * this.width + left + first;
      for (let column = first; column < end; column++, read++, write++) {
        const pixel = from[read];
        if (pixel >>> 24 === OPAQUE) to[write] = pixel;
        else if (pixel !== 0) to[write] = blend(pixel, to[write]);
      }
    }
    return this;
  }

  /** Repeats a picture over all of this one, whose width must be a multiple of its own. */
  cover({ pixels, width, height }) {
    for (let y = 0; y < this.height; y++) {
      const row = pixels.subarray((y % height) * width, ((y % height) + 1) * width);
      for (let x = 0; x < this.width; x += width) this.pixels.set(row, y * this.width + x);
    }
  }

  through([a, b, c, d, e, f], draw) {
    const m = this.#matrix;
    this.#matrix = [
      m[0] * a + m[2] * b,
      m[1] * a + m[3] * b,
      m[0] * c + m[2] * d,
      m[1] * c + m[3] * d,
      m[0] * e + m[2] * f + m[4],
      m[1] * e + m[3] * f + m[5],
    ];
    draw();
    this.#matrix = m;
  }

  at(x, y, draw) {
    this.through([1, 0, 0, 1, x, y], draw);
  }

  /** Puts a line around what has been drawn, in pixels that were clear. */
  outline(colour = INK) {
    const { pixels, width } = this;
    const before = pixels.slice();
    const line = packed(colour);
    for (let at = 0; at < pixels.length; at++) {
      if (before[at]) continue;
      const x = at % width;
      const beside = (x > 0 && before[at - 1]) || (x < width - 1 && before[at + 1]);
      const above = at >= width && before[at - width];
      if (beside || above || (at + width < pixels.length && before[at + width])) pixels[at] = line;
    }
    return this;
  }

  /** Repeats the shape of what has been drawn, behind it and towards the south-east. */
  castShadow(colour) {
    const { pixels } = this;
    const offset = 2 * this.width + 1;
    const shade = packed(colour);
    for (let at = pixels.length - 1; at >= offset; at--) {
      if (!pixels[at] && pixels[at - offset]) pixels[at] = shade;
    }
    return this;
  }

  toCanvas() {
    const { width, height } = this;
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    const image = new ImageData(new Uint8ClampedArray(this.pixels.buffer), width, height);
    canvas.getContext("2d").putImageData(image, 0, 0);
    return canvas;
  }
}

/** The picture that `draw` makes when it is given a clear one as its pen. */
export function drawn(width, height, draw) {
  const picture = new Picture(width, height);
  draw(picture);
  return picture;
}

/** A picture from a function that gives each pixel's colour, or nothing. */
export function plotted(width, height, colourAt) {
  return drawn(width, height, ({ pixels }) => {
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        const colour = colourAt(x, y);
        if (colour) pixels[y * width + x] = packed(colour);
      }
    }
  });
}
