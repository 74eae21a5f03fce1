// The town without its people, painted from the map's own layers in chunks that are kept.

import { floorAt, floorColour } from "./floors.js";
import { furnish } from "./furnishing.js";
import { paintPiece } from "./furniture.js";
import { groundAt, meadow, PAVING } from "./ground.js";
import { boundsOf, labelsOf } from "./labels.js";
import { DEEP_GREEN, GRASS, OAK, PATH, WATER, WOODS } from "./palette.js";
import { drawn, plotted } from "./picture.js";
import { cached, TILE } from "./pixels.js";
import { Kind, Scenery } from "./scenery.js";
import { isDeepWoods, paintGrowth } from "./trees.js";
import { doorway, INSET, makeWalls, wallShadow } from "./walls.js";

export { TILE };
export const CHUNK = 32;

/** How many tiles a tree may reach beyond its own. */
const OVERHANG = 3;

const OVERVIEW_COLOURS = {
  [Kind.GRASS]: GRASS.base,
  [Kind.PATH]: PATH.base,
  [Kind.PAVING]: PAVING,
  [Kind.WATER]: WATER.deep,
  [Kind.TREE]: DEEP_GREEN,
  [Kind.HEDGE]: GRASS.blade,
  [Kind.FIXTURE]: OAK,
};

/** `map` is the layout's: a size, a ground character for each tile, and their addresses. */
export function makeTerrain(map) {
  const scenery = new Scenery(map);
  const bounds = boundsOf(scenery);
  const walls = makeWalls(scenery);
  const pieces = furnish(scenery, bounds.rooms);

  function eachTileIn({ left, top, right, bottom }, margin, visit) {
    for (let y = Math.max(top - margin, 0); y < Math.min(bottom + margin, map.height); y++) {
      for (let x = Math.max(left - margin, 0); x < Math.min(right + margin, map.width); x++) {
        visit(x, y);
      }
    }
  }

  function paintWall(pen, x, y) {
    // The floors on either side run up to a thin wall.
    for (const [beside, from] of [
      [x - 1, 0],
      [x + 1, TILE - INSET],
    ]) {
      if (!scenery.isIndoors(beside, y)) continue;
      pen.stamp(floorAt(scenery, beside, y), x * TILE, y * TILE, from, from + INSET);
    }
    pen.stamp(walls.stampAt(x, y), x * TILE, y * TILE);
  }

  function paintTile(pen, x, y) {
    const stamp = (image) => image && pen.stamp(image, x * TILE, y * TILE);
    if (scenery.isWall(x, y)) return paintWall(pen, x, y);
    if (isDeepWoods(scenery, x, y)) return pen.rect(WOODS, x * TILE, y * TILE, TILE, TILE);
    stamp(scenery.isIndoors(x, y) ? floorAt(scenery, x, y) : groundAt(scenery, x, y));
    if (scenery.isDoor(x, y)) stamp(doorway());
    if (!scenery.isWall(x, y - 1)) return;
    const inset = (beside) =>
      scenery.isWall(beside, y - 1) || scenery.isDoor(beside, y - 1) ? 0 : INSET;
    stamp(wallShadow(inset(x - 1), TILE - inset(x + 1)));
  }

  function paintArea(pen, area) {
    eachTileIn(area, 0, (x, y) => paintTile(pen, x, y));
    for (const piece of pieces) {
      const isBeside = piece.x + piece.columns < area.left || piece.x > area.right;
      const isOverOrUnder = piece.y + piece.rows < area.top || piece.y > area.bottom;
      if (!isBeside && !isOverOrUnder) paintPiece(pen, piece);
    }
    eachTileIn(area, OVERHANG, (x, y) => paintGrowth(pen, scenery, x, y));
  }

  function paintChunk(pen, cx, cy) {
    const [left, top, side] = [cx * CHUNK, cy * CHUNK, CHUNK * TILE];
    if (!scenery.contains(left, top)) return;
    pen.cover(meadow());
    pen.at(-left * TILE, -top * TILE, () => {
      paintArea(pen, { left, top, right: left + CHUNK, bottom: top + CHUNK });
      pen.rect(WOODS, map.width * TILE, top * TILE, side, side);
      pen.rect(WOODS, left * TILE, map.height * TILE, side, side);
    });
  }

  function overviewColour(x, y) {
    if (scenery.isWall(x, y)) return walls.colourAt(x, y);
    const place = scenery.place(x, y);
    return OVERVIEW_COLOURS[scenery.kind(x, y)] ?? (place.object ? OAK : floorColour(place));
  }

  return {
    chunk: cached((cx, cy) =>
      drawn(CHUNK * TILE, CHUNK * TILE, (pen) => paintChunk(pen, cx, cy)).toCanvas(),
    ),
    background: WOODS,
    labels: labelsOf(bounds),
    overview: cached(() => plotted(map.width, map.height, overviewColour).toCanvas()),
  };
}
