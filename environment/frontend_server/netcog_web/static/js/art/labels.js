// Where each building and room lies, and so where its name goes.

import { Kind } from "./scenery.js";

/** The box around each building and each room, with its place. Right and bottom lie outside it. */
export function boundsOf(scenery) {
  const [buildings, floors, rooms] = [new Map(), new Map(), new Map()];
  function stretch(boxes, key, place, x, y) {
    if (!boxes.has(key)) boxes.set(key, { place, left: x, top: y, right: x, bottom: y });
    const box = boxes.get(key);
    box.left = Math.min(box.left, x);
    box.right = Math.max(box.right, x + 1);
    box.bottom = y + 1;
  }
  scenery.eachTile((x, y) => {
    const place = scenery.place(x, y);
    if (place.building) stretch(buildings, place.building, place, x, y);
    const isIndoors = place.building && scenery.kind(x, y) === Kind.FLOOR;
    if (isIndoors) stretch(floors, place.building, place, x, y);
    const isGap = scenery.isDoor(x, y) || (scenery.isWall(x, y - 1) && scenery.isWall(x, y + 1));
    if (place.room && scenery.kind(x, y) !== Kind.WALL && !isGap) {
      stretch(rooms, place.roomKey, place, x, y);
    }
  });
  return { buildings: [...buildings.values()], floors, rooms: [...rooms.values()] };
}

export function labelsOf({ buildings, floors, rooms }) {
  const label = (kind, { place, left, right }, y) => ({
    text: place[kind],
    x: (left + right) / 2,
    y,
    kind,
    width: right - left,
  });
  // A building's grounds may reach far beyond its walls, and its name belongs on the walls.
  const roofline = (box) => Math.max(box.top, (floors.get(box.place.building)?.top ?? 0) - 2);
  return [
    ...buildings.map((box) => label("building", box, Math.max(roofline(box) - 0.6, 0.5))),
    ...rooms.map((box) => label("room", box, (box.top + box.bottom) / 2)),
  ];
}
