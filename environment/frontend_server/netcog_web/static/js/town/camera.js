// Which part of the town is in view. Places are in tiles, and the screen is in CSS pixels.

import { TILE } from "../art/terrain.js";
import { clamp } from "./geometry.js";

const CLOSEST = 8;
const STOPS = [0.125, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, CLOSEST];

export class Camera {
  x = 0;
  y = 0;
  /** Screen pixels to one pixel of the art. */
  zoom = 1;
  width = 1;
  height = 1;
  /** Until it is moved, the view keeps the whole town in the window. */
  isFitted = true;

  constructor(map, onChange) {
    Object.assign(this, { map, onChange });
  }

  get tileSize() {
    return this.zoom * TILE;
  }

  get #fittingZoom() {
    return Math.min(this.width / this.map.width, this.height / this.map.height) / TILE;
  }

  toScreen(x, y) {
    return [
      (x - this.x) * this.tileSize + this.width / 2,
      (y - this.y) * this.tileSize + this.height / 2,
    ];
  }

  toTown(left, top) {
    return [
      this.x + (left - this.width / 2) / this.tileSize,
      this.y + (top - this.height / 2) / this.tileSize,
    ];
  }

  resize(width, height) {
    Object.assign(this, { width: Math.max(width, 1), height: Math.max(height, 1) });
    if (this.isFitted) this.fit();
    else this.onChange();
  }

  fit() {
    this.show(this.map.width / 2, this.map.height / 2, this.#fittingZoom);
    this.isFitted = true;
  }

  show(x, y, zoom = this.zoom) {
    this.x = clamp(x, 0, this.map.width);
    this.y = clamp(y, 0, this.map.height);
    this.zoom = this.#allowed(zoom);
    this.isFitted = false;
    this.onChange();
  }

  pan(across, down) {
    this.show(this.x + across / this.tileSize, this.y + down / this.tileSize);
  }

  /** Whatever is under the given point of the screen stays there. */
  zoomBy(factor, left, top) {
    const zoom = this.#allowed(this.zoom * factor);
    const [x, y] = this.toTown(left, top);
    const kept = this.zoom / zoom;
    this.show(x + (this.x - x) * kept, y + (this.y - y) * kept, zoom);
  }

  /** To the next stop in or out. Close up, these make every pixel of the art the same size. */
  zoomStep(direction) {
    const stops = STOPS.map((stop) =>
      stop < 2 ? stop : Math.round(stop * devicePixelRatio) / devicePixelRatio,
    );
    const next =
      direction > 0
        ? (stops.find((stop) => stop > this.zoom * 1.1) ?? CLOSEST)
        : (stops.findLast((stop) => stop < this.zoom / 1.1) ?? 0);
    if (next <= this.#fittingZoom && direction < 0) this.fit();
    else this.show(this.x, this.y, next);
  }

  #allowed(zoom) {
    return clamp(zoom, Math.min(this.#fittingZoom, 1), CLOSEST);
  }
}
