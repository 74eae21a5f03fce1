// The canvas: its size in device pixels, the order of what is painted, and who is under a point.

import { makeTerrain } from "../art/terrain.js";
import { badgesFor, drawBadge, isOverview } from "./badges.js";
import { Captions } from "./captions.js";
import { drawFigures, drawRings, inView } from "./figures.js";
import { overlap } from "./geometry.js";
import { drawGround, needsSmoothing } from "./ground.js";
import { drawArea, drawLabel, Places } from "./places.js";
import { drawSign, signsOf } from "./signs.js";
import { slideOf } from "./slide.js";

const SAVED_WIDTH = 3600;
const FINGER = 8;
const VEIL = "#ffffff99";

const snapper = (ratio) => (value) => Math.round(value * ratio) / ratio;

export class Stage {
  #ground = document.createElement("canvas").getContext("2d", { alpha: false });
  #groundShows = "";
  #figures = [];
  #scene = null;

  constructor(canvas, camera, cast, names) {
    Object.assign(this, { canvas, camera, cast, terrain: makeTerrain(camera.map) });
    this.pen = canvas.getContext("2d", { alpha: false });
    const beds = camera.map.addresses.filter((address) => address.endsWith(":bed"));
    this.homes = new Set(beds.map((address) => address.split(":")[1]));
    this.captions = new Captions(names);
    this.places = new Places(camera);
    this.#measure();
    new ResizeObserver(() => this.#measure()).observe(canvas);
    this.#watchRatio();
  }

  #measure() {
    const { width, height } = this.canvas.getBoundingClientRect();
    this.camera.resize(width, height);
  }

  /** A window that moves to another screen keeps its size but not its pixels. */
  #watchRatio() {
    const changed = () => {
      this.#measure();
      this.#watchRatio();
    };
    const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
    query.addEventListener("change", changed, { once: true });
  }

  /**
   * `scene` has the `people`, who is `followed`, the walkers' `stride`, the `lens`, the rooms that
   * are `closed`, the gatherings being `held`, and the `mind` in words.
   */
  draw(scene) {
    const { camera, pen } = this;
    const view = [camera.x, camera.y, camera.zoom, camera.width, camera.height, devicePixelRatio];
    if (String(view) !== this.#groundShows) {
      this.#groundShows = String(view);
      this.#size(pen.canvas, devicePixelRatio);
      this.#size(this.#ground.canvas, devicePixelRatio);
      drawGround(this.#ground, this.terrain, camera, devicePixelRatio);
    }
    pen.resetTransform();
    pen.drawImage(this.#ground.canvas, 0, 0);
    this.#scene = scene;
    this.#figures = inView(scene.people, camera);
    this.#drawOver(pen, devicePixelRatio, this.#controls());
  }

  /** The same view at print resolution. */
  toBlob(title) {
    const ratio = Math.max(2, Math.ceil(SAVED_WIDTH / this.camera.width));
    const pen = document.createElement("canvas").getContext("2d");
    this.#size(pen.canvas, ratio);
    drawGround(pen, this.terrain, this.camera, ratio);
    if (this.#scene) this.#drawOver(pen, ratio, []);
    const slide = slideOf(pen.canvas, ratio, this.#scene ?? { mind: "" }, title);
    return new Promise((resolve) => slide.toBlob(resolve, "image/png"));
  }

  nameAt(x, y) {
    const touch = { x: x - FINGER, y: y - FINGER, width: 2 * FINGER, height: 2 * FINGER };
    const touched = this.#figures.filter(({ box }) => overlap(box, touch));
    touched.sort((one, other) => overlap(one.box, touch) - overlap(other.box, touch));
    return touched.at(-1)?.name;
  }

  #size(canvas, ratio) {
    for (const side of ["width", "height"]) {
      const pixels = Math.max(1, Math.round(this.camera[side] * ratio));
      if (canvas[side] !== pixels) canvas[side] = pixels;
    }
  }

  #drawOver(pen, ratio, controls) {
    const { camera, cast } = this;
    const snap = snapper(ratio);
    const marks = this.places.marksFor(this.#scene);
    const isPlain = isOverview(this.#figures, this.#scene.lens, camera);
    const badges = badgesFor(this.#figures, this.#scene.lens, !isPlain);
    const clear = [...controls, ...[...marks, ...badges].map(({ box }) => box)];
    const signs = signsOf(this.terrain.labels, camera, this.#figures, this.homes);
    const setting = { ...this.#scene, camera, cast, clear, signs, snap };
    pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    Object.assign(pen, { textBaseline: "middle", lineJoin: "round" });
    pen.fillStyle = VEIL;
    if (isPlain) pen.fillRect(0, 0, camera.width, camera.height);
    for (const sign of signs) drawSign(pen, sign, isPlain);
    for (const mark of marks) drawArea(pen, mark);
    drawRings(pen, this.#figures, setting);
    pen.imageSmoothingEnabled = needsSmoothing((this.#figures[0]?.scale ?? 1) * ratio);
    if (!isPlain) drawFigures(pen, this.#figures, setting);
    for (const badge of badges) drawBadge(pen, badge, ratio, snap);
    pen.imageSmoothingEnabled = needsSmoothing(ratio);
    this.captions.draw(pen, this.#figures, setting);
    for (const mark of marks) drawLabel(pen, mark);
  }

  #controls() {
    return [...this.canvas.parentElement.querySelectorAll(".over:not([hidden])")].map((node) => ({
      x: node.offsetLeft,
      y: node.offsetTop,
      width: node.offsetWidth,
      height: node.offsetHeight,
    }));
  }
}
