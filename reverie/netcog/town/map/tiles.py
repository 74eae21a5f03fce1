"""A town's tiles, and the address of each.

An address is Smallville's `world:sector:arena:object`, or a prefix of it. We call a sector a
building and an arena a room; a park is a building with one room.
"""

from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache

Tile = tuple[int, int]
"""Column and row, from 0 at the top left."""

OUTDOORS = ""
"""The room address of a tile that is in no room."""


class Ground(StrEnum):
    GRASS = "."
    PATH = "="
    FLOOR = "_"
    WALL = "#"
    TREE = "^"
    WATER = "~"


BLOCKED_GROUND = frozenset({Ground.WALL, Ground.TREE, Ground.WATER})
# Grass costs more, so people keep to the streets unless the short cut saves enough.
_WALKING_COST: dict[str, int] = {Ground.PATH: 1, Ground.FLOOR: 1, Ground.GRASS: 2}


@dataclass(frozen=True)
class Place:
    """A room, as someone who knows it could describe it."""

    address: str
    objects: tuple[str, ...]
    residential: bool


@dataclass(frozen=True)
class TownMap:
    world: str
    width: int
    height: int
    ground: str
    """One `Ground` character for each tile, row by row."""
    addresses: tuple[str, ...]
    """Every distinct tile address. The first is the bare world name."""
    address_ids: tuple[int, ...]
    """For each tile, row by row, an index into `addresses`."""

    def contains(self, tile: Tile) -> bool:
        return 0 <= tile[0] < self.width and 0 <= tile[1] < self.height

    def is_walkable(self, tile: Tile) -> bool:
        return (
            self.contains(tile)
            and self.ground[tile[1] * self.width + tile[0]] not in BLOCKED_GROUND
        )

    def address_at(self, tile: Tile) -> str:
        return self.addresses[self.address_ids[tile[1] * self.width + tile[0]]]

    def room_at(self, tile: Tile) -> str:
        """The room's address, or `OUTDOORS`."""
        return self._rooms[self.address_ids[tile[1] * self.width + tile[0]]]

    def rooms_near(self, tile: Tile, radius: int) -> tuple[str, ...]:
        """The rooms that reach into the square around a tile, sorted. Walls hide nothing."""
        if (found := self._rooms_near.get((tile, radius))) is not None:
            return found
        x, y = tile
        left, right = max(x - radius, 0), min(x + radius + 1, self.width)
        ids: set[int] = set()
        for row in range(max(y - radius, 0), min(y + radius + 1, self.height)):
            ids.update(self.address_ids[row * self.width + left : row * self.width + right])
        found = tuple(sorted({self._rooms[index] for index in ids} & self.places.keys()))
        self._rooms_near[tile, radius] = found
        return found

    @cached_property
    def _rooms_near(self) -> dict[tuple[Tile, int], tuple[str, ...]]:
        return {}

    @cached_property
    def walking_costs(self) -> bytes:
        """Each tile's walking cost, column by column, with a one-tile border. 0 is blocked."""
        by_row = bytes(_WALKING_COST.get(kind, 0) for kind in self.ground)
        border = bytes(self.height)
        columns = [border, *(by_row[x :: self.width] for x in range(self.width)), border]
        return b"".join(b"\0" + column + b"\0" for column in columns)

    @cached_property
    def tiles_of(self) -> dict[str, list[Tile]]:
        """The walkable tiles of every room and of every object, by address."""
        tiles: dict[str, list[Tile]] = defaultdict(list)
        for index, address_id in enumerate(self.address_ids):
            room = self._rooms[address_id]
            if room != OUTDOORS and self.ground[index] not in BLOCKED_GROUND:
                tile = (index % self.width, index // self.width)
                tiles[room].append(tile)
                if self.addresses[address_id] != room:
                    tiles[self.addresses[address_id]].append(tile)
        return dict(tiles)

    @cached_property
    def places(self) -> dict[str, Place]:
        """Every room that can be stood in, by address. A building with a bed is residential."""
        objects: dict[str, list[str]] = defaultdict(list)
        for address in sorted(self.tiles_of):
            objects[room_of(address)].extend(address.split(":")[3:])
        homes = {building_of(room) for room, names in objects.items() if "bed" in names}
        return {
            room: Place(room, tuple(names), building_of(room) in homes)
            for room, names in objects.items()
        }

    @cached_property
    def _rooms(self) -> tuple[str, ...]:
        return tuple(room_of(address) for address in self.addresses)


@lru_cache(maxsize=2**16)
def room_of(address: str) -> str:
    parts = address.split(":")
    return ":".join(parts[:3]) if len(parts) >= 3 else OUTDOORS


def building_of(address: str) -> str:
    """The building's name, or nothing for an address outside every building."""
    parts = address.split(":")
    return parts[1] if len(parts) >= 2 else ""


@lru_cache(maxsize=2**16)
def where(address: str) -> str:
    """An address as it is said: "at Oak Hill College (library, bookshelf)", or "outside"."""
    if room_of(address) == OUTDOORS:
        return "outside"
    _, building, *inside = address.split(":")
    # "Hobbs Cafe (cafe)" would say the same thing twice.
    inside = [part for part in inside if part.casefold() not in building.casefold()]
    return f"at {building} ({', '.join(inside)})" if inside else f"at {building}"
