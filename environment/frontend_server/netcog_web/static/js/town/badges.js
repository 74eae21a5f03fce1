// The symbols of the chosen lens on the map.

import { stampOf } from "../symbols.js";
import { clamp } from "./geometry.js";

// From afar, more people than this are too small and too many to wear their symbols.
const MOST_WEARING = 40;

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
