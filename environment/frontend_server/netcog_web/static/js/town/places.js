// Marks on the map's rooms: those that are closed, and those where people are gathering.

import { font, plate, widthOf, wrapped } from "./lettering.js";

const HELD = "#8a2f9e";
const CLOSED = "#22303c";
const STRIPE = 9;
const LABEL_HEIGHT = 19;

export class Places {
  #bounds = new Map();

  constructor(camera) {
    this.camera = camera;
  }

  /** Each with its box on the screen. A building's closed rooms are one mark. */
  marksFor({ closed, held }) {
    const buildings = Map.groupBy(closed.keys(), (room) => room.split(":")[1]);
    const venues = Map.groupBy(held, (venue) => venue.room);
    return [
      ...[...buildings.values()].map((rooms) => this.#mark(rooms, closed.get(rooms[0]), true)),
      ...[...venues].map(([room, all]) => {
        return this.#mark([room], all.map((venue) => venue.label).join(" and "), false);
      }),
    ];
  }

  /** In tiles. Null if the map has no such room. */
  middleOf(room) {
    const [left, top, right, bottom] = this.#boundsOf([room]);
    return left <= right ? [(left + right) / 2, (top + bottom) / 2] : null;
  }

  #mark(rooms, words, isClosed) {
    const [left, top, right, bottom] = this.#boundsOf(rooms);
    const [[x, y], [farX, farY]] = [
      this.camera.toScreen(left, top),
      this.camera.toScreen(right, bottom),
    ];
    const area = { x, y, width: farX - x, height: farY - y };
    const [text] = wrapped(isClosed ? words : `Now: ${words}`, font(12, 700), 220, 1);
    const width = widthOf(text, font(12, 700)) + 14;
    // A gathering's label keeps clear of its crowd.
    const labelY = isClosed ? (y + farY - LABEL_HEIGHT) / 2 : farY + 2;
    const box = { x: (x + farX - width) / 2, y: labelY, width, height: LABEL_HEIGHT };
    return { area, box, text, isClosed };
  }

  #boundsOf(rooms) {
    const key = String(rooms);
    if (!this.#bounds.has(key)) {
      const { addresses, address_ids, width } = this.camera.map;
      const isInside = addresses.map((one) => rooms.includes(one.split(":", 3).join(":")));
      const bounds = [Infinity, Infinity, 0, 0];
      address_ids.forEach((id, index) => {
        if (!isInside[id]) return;
        [index % width, Math.floor(index / width)].forEach((at, axis) => {
          bounds[axis] = Math.min(bounds[axis], at);
          bounds[axis + 2] = Math.max(bounds[axis + 2], at + 1);
        });
      });
      this.#bounds.set(key, bounds);
    }
    return this.#bounds.get(key);
  }
}

/** Under the people. */
export function drawArea(pen, { area: { x, y, width, height }, isClosed }) {
  const outline = new Path2D();
  outline.roundRect(x, y, width, height, 3);
  pen.save();
  pen.fillStyle = isClosed ? `${CLOSED}80` : `${HELD}26`;
  pen.fill(outline);
  for (const [strokeStyle, lineWidth] of [
    ["#fff", 5],
    [isClosed ? CLOSED : HELD, 3],
  ]) {
    Object.assign(pen, { strokeStyle, lineWidth });
    pen.stroke(outline);
  }
  if (isClosed) {
    pen.clip(outline);
    pen.beginPath();
    for (let along = 0; along < width + height; along += STRIPE) {
      pen.moveTo(x + along, y);
      pen.lineTo(x + along - height, y + height);
    }
    pen.lineWidth = 1.5;
    pen.stroke();
  }
  pen.restore();
}

export function drawLabel(pen, { box, text, isClosed }) {
  plate(pen, box, 4, isClosed ? CLOSED : HELD, "#fff");
  Object.assign(pen, { font: font(12, 700), fillStyle: "#fff", textAlign: "center" });
  pen.fillText(text, box.x + box.width / 2, box.y + box.height / 2 + 0.5);
}
