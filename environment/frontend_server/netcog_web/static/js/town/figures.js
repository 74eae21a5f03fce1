// Where each person stands between two steps, and their sprite.

import { mix, overlap } from "./geometry.js";

export const ISOLATED = "#c62828";
export const FOLLOWED = "#ffc933";

const SPRITE = { width: 16, height: 24 };
const FEET = 0.9;
const SHOULDER_TO_SHOULDER = 0.75;
const WIDEST_CROWD = 3;
const SMALLEST_SCALE = 1;

/** From afar people are drawn larger than life, or they would be specks. */
const scaleAt = (zoom) => Math.max(zoom, Math.min(SMALLEST_SCALE, zoom * 2.5));

/** People with the place of their feet, in tiles, `share` of the way to the next step. */
export function placed(people, share, zoom) {
  const everyone = [...people.values()];
  const [now, next] = ["tile", "nextTile"].map((key) =>
    spread(everyone, key, scaleAt(zoom) / zoom),
  );
  return everyone.map((person) => ({
    ...person,
    x: mix(now.get(person), next.get(person), share),
    y: mix(person.tile[1], person.nextTile[1], share) + FEET,
  }));
}

/** People on one tile stand side by side. */
function spread(people, key, enlargement) {
  const columns = new Map();
  const crowds = new Map();
  for (const person of people) {
    const tile = String(person[key]);
    crowds.set(tile, [...(crowds.get(tile) ?? []), person]);
  }
  for (const crowd of crowds.values()) {
    const gap = enlargement * Math.min(SHOULDER_TO_SHOULDER, WIDEST_CROWD / crowd.length);
    crowd.sort((one, other) => (one.name < other.name ? -1 : 1));
    crowd.forEach((person, index) => {
      columns.set(person, person[key][0] + 0.5 + gap * (index - (crowd.length - 1) / 2));
    });
  }
  return columns;
}

/** Those in view, from back to front, each with their box on the screen. */
export function inView(people, camera) {
  const scale = scaleAt(camera.zoom);
  const [width, height] = [SPRITE.width * scale, SPRITE.height * scale];
  const screen = { x: 0, y: 0, width: camera.width, height: camera.height };
  return people
    .map((person) => {
      const [x, y] = camera.toScreen(person.x, person.y);
      return { ...person, scale, box: { x: x - width / 2, y: y - height, width, height } };
    })
    .filter((figure) => overlap(figure.box, screen))
    .sort((one, other) => one.y - other.y);
}

export function drawRings(pen, figures, { followed }) {
  for (const figure of figures) {
    if (figure.name === followed) ring(pen, figure, FOLLOWED, figure.isIsolated ? 1.35 : 1);
    if (figure.isIsolated) ring(pen, figure, ISOLATED, 1);
  }
}

export function drawFigures(pen, figures, { cast, stride, snap }) {
  for (const { name, box, scale, facing, isAsleep, isWalking } of figures) {
    const sprite = isAsleep ? cast.asleep(name) : cast.frame(name, facing, isWalking ? stride : 0);
    const [width, height] = [sprite.width * scale, sprite.height * scale];
    const [x, y] = [box.x + (box.width - width) / 2, box.y + box.height - height];
    pen.drawImage(sprite, snap(x), snap(y), snap(width), snap(height));
  }
}

function ring(pen, { box, scale }, colour, size) {
  const [x, y] = [box.x + box.width / 2, box.y + box.height - scale];
  pen.beginPath();
  pen.ellipse(x, y, 11 * scale * size, 5.5 * scale * size, 0, 0, 2 * Math.PI);
  pen.fillStyle = `${colour}55`;
  pen.fill();
  for (const [style, width] of [
    ["#fff", scale + 3],
    [colour, scale + 1],
  ]) {
    Object.assign(pen, { strokeStyle: style, lineWidth: width });
    pen.stroke();
  }
}
