// Which pieces of furniture stand where: tiles of one object are joined into rectangles.

import { pieceFor } from "./furniture.js";
import { FABRICS } from "./palette.js";
import { firstMatch, hashOf, noise, pick } from "./pixels.js";
import { findNear, Kind, SIDES } from "./scenery.js";

/**
 * On an imported map, an object often marks where one stands, beside the blocked thing itself.
 * By the object's piece: what the blocked tiles show, and what its own tiles show instead.
 */
const BESIDE_BLOCKED = {
  table: ["tabletop", "chair"],
  studyTable: ["tabletop", "chair"],
  chair: ["tabletop", "chair"],
  pupilDesk: ["desk", "chair"],
  stool: ["bar", "stool"],
  poolTable: ["poolTable", "nothing"],
  piano: ["piano", "stool"],
  counter: ["counter", "nothing"],
  mat: ["counter", "mat"],
  groceries: ["groceries", "nothing"],
  medicines: ["medicines", "nothing"],
  tools: ["tools", "nothing"],
  bookshelf: ["bookshelf", "nothing"],
  desk: ["desk", "chair"],
  computer: ["computer", "chair"],
  sofa: ["sofa", "sofa"],
  sink: ["worktop", "sink"],
  stove: ["worktop", "stove"],
};
const SPREADS = /^(tabletop|bar|poolTable|piano|counter|groceries|medicines|tools|bookshelf)$/;
const UNNAMED_BY_ROOM = [
  [/park$/i, "flowerBed"],
  [/garden$|yard$/i, "vegetableBed"],
  [/store|shop|market/i, "groceries"],
  [/bath|kitchen/i, "worktop"],
  [/library/i, "bookshelf"],
];
const HAS_RUG = /living|common|main room|bedroom|'s room|lounge|parlou?r|office/i;
const HAS_PLANTS = /living|common|hall|cafe|library|class|lobby|studio|lounge|parlou?r|^store/i;

/** The piece on each furnished tile, by the tile's index. */
function piecesByTile(scenery) {
  const named = new Map();
  const blocked = [];
  scenery.eachTile((x, y) => {
    const { object, openAir } = scenery.place(x, y);
    if (scenery.kind(x, y) === Kind.FIXTURE && (openAir || !object)) blocked.push([x, y]);
    else if (object && !scenery.isWall(x, y)) named.set(scenery.indexOf(x, y), pieceFor(object));
  });
  const shown = new Map(named);
  const around = (x, y) => SIDES.map(([dx, dy]) => scenery.indexOf(x + dx, y + dy));
  const spreading = [];
  for (const [x, y] of blocked.filter((tile) => !scenery.place(...tile).openAir)) {
    const users = around(x, y).filter((at) => BESIDE_BLOCKED[named.get(at)]);
    if (!users.length) continue;
    const [thing] = BESIDE_BLOCKED[named.get(users[0])];
    shown.set(scenery.indexOf(x, y), thing);
    if (SPREADS.test(thing)) spreading.push([x, y, thing]);
    for (const at of users) {
      const [itsThing, spot] = BESIDE_BLOCKED[named.get(at)];
      if (itsThing === thing) shown.set(at, spot);
    }
  }
  for (const [x, y, thing] of spreading) {
    for (const [dx, dy] of SIDES) {
      const at = scenery.indexOf(x + dx, y + dy);
      if (scenery.kinds[at] !== Kind.FIXTURE || shown.has(at)) continue;
      shown.set(at, thing);
      spreading.push([x + dx, y + dy, thing]);
    }
  }
  for (const [x, y] of blocked.filter((tile) => !shown.has(scenery.indexOf(...tile)))) {
    const byRoom = firstMatch(UNNAMED_BY_ROOM, scenery.place(x, y).room);
    shown.set(scenery.indexOf(x, y), byRoom ?? pick(["cabinet", "cabinet", "plant"], x, y));
  }
  return shown;
}

/** The side that a piece turns its back to: away from a table, or else against a wall. */
function backOf(scenery, shown, { name, x, y, columns, rows }) {
  const beside = {
    north: [x, y - 1],
    south: [x, y + rows],
    west: [x - 1, y],
    east: [x + columns, y],
  };
  if (name === "chair") {
    const opposite = { north: "south", south: "north", west: "east", east: "west" };
    const isTable = (side) =>
      /tabletop|desk|computer/.test(shown.get(scenery.indexOf(...beside[side])));
    return opposite[Object.keys(beside).findLast(isTable)] ?? "north";
  }
  const [usual, other] = rows > columns ? ["west", "east"] : ["north", "south"];
  return scenery.isWall(...beside[other]) && !scenery.isWall(...beside[usual]) ? other : usual;
}

function rectangles(scenery, shown) {
  const left = new Map(shown);
  const found = [];
  for (const at of [...shown.keys()].sort((one, other) => one - other)) {
    if (!left.has(at)) continue;
    const [x, y, name] = [at % scenery.width, Math.floor(at / scenery.width), left.get(at)];
    const { roomKey } = scenery.place(x, y);
    const belongs = (column, row) =>
      scenery.contains(column, row) &&
      left.get(scenery.indexOf(column, row)) === name &&
      scenery.place(column, row).roomKey === roomKey;
    let [columns, rows] = [1, 0];
    while (belongs(x + columns, y)) columns++;
    const span = Array.from({ length: columns }, (_, offset) => x + offset);
    for (; span.every((column) => belongs(column, y + rows)); rows++) {
      for (const column of span) left.delete(scenery.indexOf(column, y + rows));
    }
    const piece = { name, x, y, columns, rows, tint: pick(FABRICS, hashOf(roomKey)) };
    found.push({ ...piece, back: backOf(scenery, shown, piece) });
  }
  return found;
}

/** Rugs and pot plants, which the map does not name, make rooms look lived in. */
function comforts(scenery, shown, { place, left, top, right, bottom }) {
  const isFree = (x, y) =>
    scenery.kind(x, y) === Kind.FLOOR &&
    scenery.place(x, y).roomKey === place.roomKey &&
    !shown.has(scenery.indexOf(x, y));
  const found = [];
  if (HAS_PLANTS.test(place.room)) {
    for (const [x, dx] of [
      [left, -1],
      [right - 1, 1],
    ]) {
      for (const [y, dy] of [
        [top, -1],
        [bottom - 1, 1],
      ]) {
        const isCorner = scenery.isWall(x + dx, y) && scenery.isWall(x, y + dy);
        if (isCorner && isFree(x, y) && noise(x, y) < 0.7)
          found.push({ name: "plant", x, y, columns: 1, rows: 1 });
      }
    }
  }
  if (!HAS_RUG.test(place.room)) return found;
  const spots = [];
  for (let y = top; y < bottom - 1; y++) {
    for (let x = left; x < right - 1; x++) {
      if (isFree(x, y) && isFree(x + 1, y) && isFree(x, y + 1) && isFree(x + 1, y + 1))
        spots.push({ x, y });
    }
  }
  const offCentre = ({ x, y }) =>
    Math.hypot(x + 1 - (left + right) / 2, y + 1 - (top + bottom) / 2);
  const [spot] = spots.sort((one, other) => offCentre(one) - offCentre(other));
  const tint = pick(FABRICS, hashOf(place.roomKey), 1);
  return spot ? [{ name: "rug", ...spot, columns: 2, rows: 2, tint }, ...found] : found;
}

/** Water that a paved square surrounds is its fountain. */
function fountainTiles(scenery) {
  const tiles = new Map();
  const isBank = (x, y) => ![Kind.WATER, Kind.PAVING].includes(scenery.kind(x, y));
  const isPaved = (x, y) => scenery.kind(x, y) === Kind.PAVING;
  scenery.eachTile((x, y) => {
    if (scenery.kind(x, y) !== Kind.WATER || !findNear(x, y, 1, isPaved)) return;
    if (!findNear(x, y, 1, isBank)) tiles.set(scenery.indexOf(x, y), "fountain");
  });
  return tiles;
}

/** Every piece, in the order of painting, as `{name, x, y, columns, rows, tint, back}`. */
export function furnish(scenery, rooms) {
  const shown = new Map([...piecesByTile(scenery), ...fountainTiles(scenery)]);
  const standing = rectangles(scenery, shown).filter(({ name }) => name !== "nothing");
  return [...rooms.flatMap((room) => comforts(scenery, shown, room)), ...standing];
}
