// The catalogue: which piece an object's name calls for, and the stamp of each piece.

import * as home from "./furniture/home.js";
import * as leisure from "./furniture/leisure.js";
import * as outdoors from "./furniture/outdoors.js";
import * as trade from "./furniture/trade.js";
import { OUTLINE, SHADOW } from "./palette.js";
import { drawn } from "./picture.js";
import { cached, firstMatch, TILE } from "./pixels.js";

const PIECES = { ...home, ...leisure, ...outdoors, ...trade };
const FLAT = new Set(["rug", "mat", "lawn", "wildGarden"]);
/** Room around a piece's tiles for its height, outline and shadow. */
const MARGIN = 10;

export const GENERIC_PIECE = "cabinet";

/** The first match wins, so "flower bed" comes before "bed" and "counter stool" before "counter". */
const KEYWORDS = Object.entries({
  mat: "behind|mat",
  gardenSupplies: "garden suppl.*|seeds?",
  flowerBed: "flowers?|flowerbed|roses?",
  vegetableBed: "vegetable (bed|patch|plot)|allotment|crops?",
  stool: "stool|bar .*seat(ing)?",
  pupilDesk: "(classroom|student|school) (seat(ing)?|desk)",
  poolTable: "(pool|billiards?|snooker) table|billiards",
  chessTable: "chess|chessboard|board game",
  picnicTable: "picnic",
  labBench: "lab|laboratory|microscope",
  workbench: "workbench|work ?table|anvil|lathe|loom",
  studyTable: "(library|study|reading|meeting) table",
  cafeTable: "(cafe|coffee|tea) table",
  pubTable: "(pub|bar) table",
  table: "table",
  armchair: "armchair|(fireside|window) seat|recliner",
  sofa: "sofa|couch|settee|booth",
  bench: "bench(es)?|pew",
  chair: "chair|seat(ing)?",
  bed: "bed|bunk|cot|crib|mattress|hammock",
  computer: "computer|laptop|terminal",
  counter: "checkout|till|(lending|front|reception) desk|(store|shop|grocery|pharmacy) counter",
  desk: "desk",
  coffeeMachine: "coffee|espresso|kettle|vending",
  cafeCounter: "counter",
  bar: "taps|bar",
  closet: "closet|wardrobe|cupboard|locker|dresser",
  fridge: "fridge|refrigerator|freezer",
  stove: "stove|cooker|cooking|hob|grill",
  oven: "oven|fireplace|hearth|kiln|furnace",
  toaster: "toaster|microwave",
  sink: "sink|basin|washbasin",
  toilet: "toilet|lavatory",
  shower: "shower|bath|bathtub|tub",
  medicines: "pharmacy|medicine",
  produce: "vegetable|fruit|produce|stall",
  newspapers: "newspaper|magazine",
  artSupplies: "art|paints?",
  tools: "tool|supply|supplies|hardware",
  groceries: "grocery|groceries|pantry|(store|shop) shel(f|ves)",
  bookshelf: "book|bookcase|(book)?shel(f|ves)|rack",
  barrels: "barrel|keg|cask",
  crates: "crate|box(es)?|chest",
  blackboard: "(black|white|chalk)board",
  noticeboard: "notice|noticeboard|bulletin|sign",
  dartboard: "dart|dartboard",
  lectern: "lectern|podium|pulpit|altar",
  piano: "piano|organ|keyboard",
  guitar: "guitar|violin|cello|banjo",
  harp: "harp",
  microphone: "microphone|mic",
  stage: "stage|dance floor",
  easel: "easel|canvas",
  television: "console|tv|television|screen|arcade",
  weights: "weight|dumbbell|barbell|gym",
  fountain: "fountain|well|pool|pond",
  lawn: "lawn|grass|pitch",
  wildGarden: "garden|meadow",
  plant: "plant|fern|tree",
  rug: "rug|carpet",
}).map(([piece, words]) => [new RegExp(`\\b(${words})s?\\b`, "i"), piece]);

export const pieceFor = cached((objectName) => firstMatch(KEYWORDS, objectName) ?? GENERIC_PIECE);

const stampOf = cached((name, columns, rows, tint, back) => {
  const [width, height] = [columns * TILE, rows * TILE];
  return drawn(width + 2 * MARGIN, height + 2 * MARGIN, (pen) => {
    pen.at(MARGIN, MARGIN, () => PIECES[name](pen, { width, height, tint, back }));
    if (!FLAT.has(name)) pen.outline(OUTLINE).castShadow(SHADOW);
  });
});

export function paintPiece(pen, { name, x, y, columns, rows, tint, back }) {
  pen.stamp(stampOf(name, columns, rows, tint, back), x * TILE - MARGIN, y * TILE - MARGIN);
}
