// A saved picture: the map under a title, with the key beside it so that it hides nothing.

import { stampOf, tally } from "../symbols.js";
import { font, widthOf, wrapped } from "./lettering.js";

const [MARGIN, TITLE, ROW, SYMBOL] = [14, 44, 26, 20];
const INK = "#1d2329";

/** `map` is a canvas with `ratio` pixels to each of the page's. */
export function slideOf(map, ratio, { lens, people, mind }, title) {
  const rows = lens ? tally(lens, people).map(([one, n]) => [one, `${one.word}: ${n}`]) : [];
  const lines = lens ? [lens.title, ...rows.map(([, text]) => text)] : [];
  const widest = Math.max(...lines.map((line) => widthOf(line, font(15, 600))));
  const keyWidth = lens ? widest + SYMBOL + 3 * MARGIN : 0;
  const [left, width] = [map.width / ratio + MARGIN, map.width / ratio + keyWidth];
  const pen = document.createElement("canvas").getContext("2d");
  Object.assign(pen.canvas, { width: width * ratio, height: map.height + TITLE * ratio });
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, pen.canvas.width, pen.canvas.height);
  pen.drawImage(map, 0, TITLE * ratio);
  pen.scale(ratio, ratio);
  Object.assign(pen, { fillStyle: INK, textBaseline: "middle", font: font(13) });
  const mindAt = width - MARGIN - widthOf(mind, font(13));
  pen.fillText(mind, mindAt, TITLE / 2);
  pen.font = font(18, 600);
  pen.fillText(wrapped(title, pen.font, mindAt - 2 * MARGIN, 1)[0], MARGIN, TITLE / 2);
  lines.forEach((line, index) => {
    const [symbol, y] = [rows[index - 1]?.[0], TITLE + (index + 0.5) * ROW];
    pen.font = font(15, index ? 400 : 600);
    pen.fillText(line, symbol ? left + SYMBOL + 6 : left, y);
    if (symbol)
      pen.drawImage(stampOf(symbol, SYMBOL * ratio), left, y - SYMBOL / 2, SYMBOL, SYMBOL);
  });
  return pen.canvas;
}
