// The names of buildings and, close up, of rooms.

import { overlap } from "./geometry.js";
import { font, plate, widthOf, wrapped } from "./lettering.js";

const NARROWEST = 40;
const ROOMS_FROM_ZOOM = 1.4;
const MOST_SIGNS = 40;

/**
 * Those in view that have room to be read. A room's gives way to whoever stands on it, and in a
 * crowd of signs the `homes` go without.
 */
export function signsOf(labels, camera, figures, homes) {
  const isClose = camera.zoom >= ROOMS_FROM_ZOOM;
  const screen = { x: 0, y: 0, width: camera.width, height: camera.height };
  const signs = labels
    .filter((label) => label.kind === "building" || isClose)
    .filter((label) => label.width * camera.tileSize >= NARROWEST)
    .sort((one, other) => rank(other) - rank(one))
    .map((label) => signFor(label, camera, isClose))
    .filter((sign) => overlap(sign.box, screen))
    .filter((sign) => sign.isBuilding || !figures.some(({ box }) => overlap(box, sign.box)));
  const placed = [];
  const isCrowded = !isClose && signs.length > MOST_SIGNS;
  for (const sign of signs.filter(({ text }) => !(isCrowded && homes.has(text))))
    if (!placed.some(({ box }) => overlap(box, sign.box))) placed.push(sign);
  return placed;
}

// Where signs would cover each other, the building's stays, and of two the larger's.
const rank = (label) => (label.kind === "building" ? 1000 : 0) + label.width;

function signFor(label, camera, isClose) {
  const isBuilding = label.kind === "building";
  const [x, y] = camera.toScreen(label.x, label.y);
  const size = isBuilding && isClose ? 14 : 10;
  const face = font(size, isBuilding ? 600 : 400);
  // Rounded, so that zooming does not wrap every sign anew in every frame.
  const space = Math.floor((label.width * camera.tileSize) / 8) * 8 + (isBuilding ? 16 : 0);
  const lines = wrapped(label.text, face, Math.max(space, 90), 3);
  const width = Math.max(...lines.map((line) => widthOf(line, face))) + 10;
  const height = lines.length * (size + 2) + 4;
  // From afar a building's sign is larger than its place, so it grows away from the rooms.
  const rise = isBuilding ? Math.max(height / 2, height - 0.6 * camera.tileSize) : height / 2;
  const box = { x: x - width / 2, y: y - rise, width, height };
  return { box, lines, face, leading: size + 2, isBuilding, text: label.text };
}

export function drawSign(pen, { box, lines, face, leading, isBuilding }, isPale) {
  const dark = isBuilding ? "#22303ce0" : "#22303c90";
  plate(pen, box, 3, isPale ? "#ffffffb0" : dark);
  Object.assign(pen, { font: face, fillStyle: isPale ? "#57616b" : "#fff", textAlign: "center" });
  lines.forEach((line, index) => {
    pen.fillText(line, box.x + box.width / 2, box.y + 2.5 + leading * (index + 0.5));
  });
}
