// The symbols of the chosen lens on the map, and their key in a saved picture.

import { stampOf, tally } from "../symbols.js";
import { clamp } from "./geometry.js";
import { font, plate, widthOf } from "./lettering.js";

// From afar, more people than this are too small and too many to wear their symbols.
const MOST_WEARING = 40;
const ROW = 20;

/** Whether the symbols stand in for the people, on a paler town. */
export const isOverview = (figures, lens, camera) =>
  camera.zoom < 1 && figures.length > MOST_WEARING && figures.some((one) => lens?.of(one));

/** Those who have a symbol, each with its box: over their head if it `isWorn`, or in their place. */
export function badgesFor(figures, lens, isWorn) {
  return figures.flatMap((figure) => {
    const symbol = lens?.of(figure);
    if (!symbol) return [];
    const { x, y, width, height } = figure.box;
    const size = Math.round(clamp(9 + 10 * figure.scale, 12, 26));
    const top = isWorn ? y - size + 3 * figure.scale : y + (height - size) / 2;
    return { symbol, box: { x: x + (width - size) / 2, y: top, width: size, height: size } };
  });
}

export function drawBadge(pen, { symbol, box }, ratio, snap) {
  const pixels = Math.round(box.width * ratio);
  pen.drawImage(stampOf(symbol, pixels), snap(box.x), snap(box.y), pixels / ratio, pixels / ratio);
}

/** The page's own key is not part of the canvas. */
export function drawKey(pen, { lens, people, mind }, ratio, snap) {
  const rows = tally(lens, people).map(([symbol, count]) => [symbol, `${symbol.word}: ${count}`]);
  const lines = [lens.title, ...rows.map(([, text]) => text), mind];
  const width = Math.max(...lines.map((line) => widthOf(line, font(12, 600)))) + 36;
  plate(pen, { x: 10, y: 10, width, height: lines.length * ROW + 10 }, 6, "#fff", "#1d232966");
  Object.assign(pen, { fillStyle: "#1d2329", textAlign: "left" });
  lines.forEach((line, index) => {
    const [symbol, y] = [rows[index - 1]?.[0], 15 + index * ROW];
    pen.font = font(12, index ? 400 : 600);
    pen.fillText(line, symbol ? 40 : 18, y + ROW / 2);
    if (symbol) drawBadge(pen, { symbol, box: { x: 17, y: y + 1, width: 18 } }, ratio, snap);
  });
}
