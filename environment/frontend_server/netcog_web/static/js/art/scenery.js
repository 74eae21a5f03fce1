// What each tile looks like, worked out from the map's ground and addresses.
//
// A map from Smallville says only that a tile is blocked, so its walls, hedges and furniture are
// told apart here by what lies around them. Nothing that blocks the way is ever shown as open.

export const Kind = Object.freeze({
  GRASS: 0,
  PATH: 1,
  PAVING: 2,
  FLOOR: 3,
  WATER: 4,
  TREE: 5,
  WALL: 6,
  HEDGE: 7,
  /** Blocked by furniture that the map does not name. */
  FIXTURE: 8,
});

const KIND_OF_GROUND = {
  "=": Kind.PATH,
  _: Kind.FLOOR,
  "~": Kind.WATER,
  "^": Kind.TREE,
  "#": Kind.WALL,
};
const OPEN_AIR = /\b(park|garden|yard|backyard|lawn|meadow|field|orchard|playground|green)$/i;
const SQUARE_REACH = 2;

export const SIDES = [
  [0, -1],
  [0, 1],
  [-1, 0],
  [1, 0],
];
export const Bit = Object.freeze({ N: 1, S: 2, W: 4, E: 8, NW: 16, NE: 32, SW: 64, SE: 128 });

/** Which neighbours pass a test, as `Bit`s. A corner counts only if both of its sides do. */
export function joins(x, y, test) {
  const [n, s, w, e] = [test(x, y - 1), test(x, y + 1), test(x - 1, y), test(x + 1, y)];
  return (
    (n ? Bit.N : 0) |
    (s ? Bit.S : 0) |
    (w ? Bit.W : 0) |
    (e ? Bit.E : 0) |
    (n && w && test(x - 1, y - 1) ? Bit.NW : 0) |
    (n && e && test(x + 1, y - 1) ? Bit.NE : 0) |
    (s && w && test(x - 1, y + 1) ? Bit.SW : 0) |
    (s && e && test(x + 1, y + 1) ? Bit.SE : 0)
  );
}

/** The first truthy answer from the square around a tile. */
export function findNear(x, y, reach, ask) {
  for (let row = y - reach; row <= y + reach; row++) {
    for (let column = x - reach; column <= x + reach; column++) {
      const answer = ask(column, row);
      if (answer) return answer;
    }
  }
  return undefined;
}

function placeOf(address) {
  const [, building = "", room = "", object = ""] = address.split(":");
  const roomKey = room && `${building}:${room}`;
  return { building, room, object, roomKey, openAir: OPEN_AIR.test(room) };
}

export class Scenery {
  constructor(map) {
    this.width = map.width;
    this.height = map.height;
    this.places = map.addresses.map(placeOf);
    this.placeIds = map.address_ids;
    this.kinds = new Uint8Array(map.width * map.height);
    for (let at = 0; at < this.kinds.length; at++) {
      this.kinds[at] = KIND_OF_GROUND[map.ground[at]] ?? Kind.GRASS;
    }
    /** Our own plans never put a wall inside a room. */
    this.imported = this.kinds.some(
      (kind, at) => kind === Kind.WALL && this.places[this.placeIds[at]].room,
    );
    if (this.imported) {
      this.#revise(this.#importedGround);
      this.#revise(this.#importedObstacle);
    }
    this.#paveSquares();
  }

  /** Beyond the edge, the nearest tile goes on, so that roads and woods run off the map. */
  indexOf(x, y) {
    const column = x < 0 ? 0 : Math.min(x, this.width - 1);
    return (y < 0 ? 0 : Math.min(y, this.height - 1)) * this.width + column;
  }

  kind = (x, y) => this.kinds[this.indexOf(x, y)];
  place = (x, y) => this.places[this.placeIds[this.indexOf(x, y)]];
  contains = (x, y) => x >= 0 && y >= 0 && x < this.width && y < this.height;
  isWall = (x, y) => this.kind(x, y) === Kind.WALL && this.contains(x, y);

  isIndoors = (x, y) => {
    const kind = this.kind(x, y);
    return kind === Kind.FLOOR || (kind === Kind.FIXTURE && !this.place(x, y).openAir);
  };

  /** A gap of one tile in a wall that runs from west to east. */
  isDoor = (x, y) =>
    this.kind(x, y) === Kind.FLOOR && this.isWall(x - 1, y) && this.isWall(x + 1, y);

  eachTile(visit) {
    for (let y = 0; y < this.height; y++) for (let x = 0; x < this.width; x++) visit(x, y);
  }

  #revise(kindAt) {
    const revised = this.kinds.slice();
    this.eachTile((x, y) => {
      revised[y * this.width + x] = kindAt.call(this, x, y);
    });
    this.kinds = revised;
  }

  /** Gardens arrive as floor, corridors as grass, and the corners of buildings as trees. */
  #importedGround(x, y) {
    const kind = this.kind(x, y);
    const { building, room, openAir } = this.place(x, y);
    if (!building && kind === Kind.GRASS && this.#adjoinsRoom(x, y)) return Kind.PATH;
    if (!building) return kind === Kind.TREE && this.#adjoinsRoom(x, y) ? Kind.WALL : kind;
    if (kind === Kind.TREE) return Kind.WALL;
    if (kind === Kind.FLOOR && openAir) return Kind.GRASS;
    if (kind !== Kind.GRASS || room) return kind;
    const isOutside = ([dx, dy]) =>
      this.place(x + dx, y + dy).openAir ||
      (this.kind(x + dx, y + dy) === Kind.GRASS && !this.place(x + dx, y + dy).building);
    return SIDES.some(isOutside) ? Kind.PATH : Kind.FLOOR;
  }

  /** Whether a tile is next to a room under a roof, as a doorstep or an outer wall is. */
  #adjoinsRoom(x, y) {
    return findNear(x, y, 1, (column, row) => {
      const { room, roomKey, openAir } = this.place(column, row);
      const isNorthWall =
        this.isWall(column, row) && this.place(column, row - 1).roomKey !== roomKey;
      return room && !openAir && !isNorthWall;
    });
  }

  #importedObstacle(x, y) {
    if (!this.isWall(x, y)) return this.kind(x, y);
    const { building, roomKey, openAir } = this.place(x, y);
    if (openAir) return Kind.FIXTURE;
    if (!roomKey) {
      const isInside = (column, row) =>
        this.kind(column, row) === Kind.FLOOR ||
        (this.place(column, row).room && !this.place(column, row).openAir);
      return findNear(x, y, building ? 2 : 1, isInside) ? Kind.WALL : Kind.HEDGE;
    }
    // A room's first row is the face of its north wall.
    return this.place(x, y - 1).roomKey === roomKey ? Kind.FIXTURE : Kind.WALL;
  }

  /** Where a path is as wide as a square, it is paved. */
  #paveSquares() {
    const isWay = (x, y) => this.kind(x, y) === Kind.PATH || this.kind(x, y) === Kind.PAVING;
    const isVerge = (x, y) => !isWay(x, y) && this.kind(x, y) !== Kind.WATER;
    this.eachTile((x, y) => {
      if (!isWay(x, y) || findNear(x, y, SQUARE_REACH, isVerge)) return;
      findNear(x, y, SQUARE_REACH, (column, row) => {
        if (isWay(column, row)) this.kinds[this.indexOf(column, row)] = Kind.PAVING;
      });
    });
  }
}
