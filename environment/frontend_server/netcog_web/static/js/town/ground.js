// The terrain under the camera, in device pixels.

import { CHUNK, TILE } from "../art/terrain.js";

// Further out than this, painting every chunk would be slow and its detail lost.
const MOST_CHUNKS = 64;

export function drawGround(pen, terrain, camera, ratio) {
  const { map } = camera;
  // Neighbours share an edge that is rounded once, so no seam can open between them.
  const corner = (x, y) => camera.toScreen(x, y).map((value) => Math.round(value * ratio));
  const place = (image, tilePixels, x, y, columns, rows) => {
    const [left, top] = corner(x, y);
    const [right, bottom] = corner(x + columns, y + rows);
    const source = [0, 0, columns * tilePixels, rows * tilePixels];
    pen.drawImage(image, ...source, left, top, right - left, bottom - top);
  };
  pen.resetTransform();
  pen.fillStyle = terrain.background;
  pen.fillRect(0, 0, pen.canvas.width, pen.canvas.height);

  const [west, north] = camera.toTown(0, 0);
  const [east, south] = camera.toTown(camera.width, camera.height);
  const [columns, rows] = [chunksIn(west, east, map.width), chunksIn(north, south, map.height)];
  if (columns.length * rows.length > MOST_CHUNKS) {
    pen.imageSmoothingEnabled = false;
    place(terrain.overview(), 1, 0, 0, map.width, map.height);
    return;
  }
  pen.imageSmoothingEnabled = needsSmoothing(camera.zoom * ratio);
  pen.imageSmoothingQuality = camera.zoom * ratio < 0.5 ? "medium" : "low";
  for (const row of rows) {
    for (const column of columns) {
      const [x, y] = [column * CHUNK, row * CHUNK];
      const size = [Math.min(CHUNK, map.width - x), Math.min(CHUNK, map.height - y)];
      place(terrain.chunk(column, row), TILE, x, y, ...size);
    }
  }
}

/** At a small, uneven scale, hard pixels would drop or double whole lines of the art. */
export const needsSmoothing = (scale) => scale < 2 && !Number.isInteger(scale);

function chunksIn(from, to, size) {
  const first = Math.floor(Math.max(from, 0) / CHUNK);
  const last = Math.ceil(Math.min(to, size) / CHUNK);
  return Array.from({ length: last - first }, (_, index) => first + index);
}
