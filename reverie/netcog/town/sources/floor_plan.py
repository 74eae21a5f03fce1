"""Turning a building's ASCII floor plan into tiles with rooms and objects."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from netcog.town.map.flood_fill import neighbours, regions
from netcog.town.map.tiles import BLOCKED_GROUND, Ground, Tile
from netcog.town.sources.problems import SourceError

DOOR = "+"
NOT_BUILT = "-"
_GROUND = {
    ".": Ground.FLOOR,
    ",": Ground.GRASS,
    "=": Ground.PATH,
    "#": Ground.WALL,
    "^": Ground.TREE,
    "~": Ground.WATER,
}
RESERVED_MARKS = "".join(_GROUND) + DOOR + NOT_BUILT


@dataclass(frozen=True)
class PlanTile:
    ground: Ground
    address: tuple[str, ...] = ()
    """The address within the building: empty, a room, or a room and an object."""


def read_plan(
    plan: str, rooms: Mapping[str, str], objects: Mapping[str, str]
) -> dict[Tile, PlanTile]:
    """The building's tiles, from (0, 0). A room spreads from its mark up to walls and doors."""
    marks = _marks(plan, {*RESERVED_MARKS, *rooms, *objects})
    tiles = {
        tile: PlanTile(_GROUND[mark])
        for tile, mark in marks.items()
        if _GROUND.get(mark) in BLOCKED_GROUND
    }
    doors = {tile for tile, mark in marks.items() if mark == DOOR}
    room_at: dict[Tile, str] = {}
    for region in regions(marks.keys() - tiles.keys() - doors):
        room = _room_marked_in(region, marks, rooms)
        # A bench stands on the park's grass, and a bed on the bedroom's floor.
        counts = Counter(marks[tile] for tile in region)
        usual = Ground.GRASS if counts[","] > counts["."] else Ground.FLOOR
        for tile in region:
            mark = marks[tile]
            address = (room, objects[mark]) if mark in objects and mark not in rooms else (room,)
            tiles[tile] = PlanTile(_GROUND.get(mark, usual), address)
            room_at[tile] = room
    for mark, room in rooms.items():
        if room not in room_at.values():
            raise SourceError(f"the room '{room}' is not in the plan. Put a '{mark}' on its floor")
    for door in sorted(doors):
        beside = {room_at.get(tile) for tile in neighbours(door)}
        owner = next((room for room in rooms.values() if room in beside), None)
        if owner is None:
            raise SourceError(f"the door at {_position(door)} touches no room. Move or remove it")
        tiles[door] = PlanTile(Ground.FLOOR, (owner,))
    return tiles


def _marks(plan: str, known: set[str]) -> dict[Tile, str]:
    rows = [row.strip() for row in plan.splitlines() if row.strip()]
    if not rows:
        raise SourceError("the plan is empty. Draw the building, one line for each row of tiles")
    width = Counter(map(len, rows)).most_common(1)[0][0]
    marks = {}
    for y, row in enumerate(rows):
        if len(row) != width:
            raise SourceError(
                f"row {y + 1} of the plan has {len(row)} characters, and others have {width}. "
                f"Make them equal, with '{NOT_BUILT}' for tiles outside the building"
            )
        for x, mark in enumerate(row):
            if mark not in known:
                raise SourceError(
                    f"{mark!r} at {_position((x, y))} is in no legend. "
                    f"Add it to 'rooms' or 'objects', or use one of {' '.join(RESERVED_MARKS)}"
                )
            if mark != NOT_BUILT:
                marks[x, y] = mark
    return marks


def _room_marked_in(region: set[Tile], marks: Mapping[Tile, str], rooms: Mapping[str, str]) -> str:
    names = sorted({rooms[marks[tile]] for tile in region if marks[tile] in rooms})
    if not names:
        raise SourceError(
            f"the space at {_position(min(region))} belongs to no room. "
            "Put a mark from 'rooms' on its floor"
        )
    if len(names) > 1:
        raise SourceError(
            f"the rooms '{names[0]}' and '{names[1]}' run into each other. "
            f"Divide them with walls (#) and doors ({DOOR})"
        )
    return names[0]


def _position(tile: Tile) -> str:
    return f"row {tile[1] + 1}, column {tile[0] + 1} of the plan"
