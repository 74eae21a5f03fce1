"""The map: districts in a grid, each a block of lots with its public buildings in the middle."""

from collections.abc import Sequence
from itertools import product
from math import ceil, isqrt
from typing import Any

from netcog.town.map.tiles import Tile
from netcog.town.sources.generated.districts import Building, District

_PLAN_WIDTH, _PLAN_HEIGHT = 11, 7
# A lot has a gap at each side, and below it a front path, the street and a verge.
_LOT_WIDTH, _LOT_HEIGHT = _PLAN_WIDTH + 1, _PLAN_HEIGHT + 3
_BELT = 4
"""The width of the trees between districts."""


def grid_place(number: int, total: int) -> Tile:
    """The column and row of one of several things that are set in a square."""
    row, column = divmod(number, isqrt(total - 1) + 1)
    return column, row


def map_document(world: str, districts: Sequence[District]) -> dict[str, Any]:
    """The contents of map.toml."""
    most = max(len(one.households) + len(one.public_buildings) for one in districts)
    columns = isqrt(most - 1) + 1
    rows = ceil(most / columns)
    width, height = columns * _LOT_WIDTH + 3, rows * _LOT_HEIGHT
    corners = [
        (_BELT + column * (width + _BELT), _BELT + row * (height + _BELT))
        for column, row in (grid_place(number, len(districts)) for number in range(len(districts)))
    ]
    map_width = max(x for x, _ in corners) + width + _BELT
    map_height = max(y for _, y in corners) + height + _BELT

    # Avenues run the length of the town beside each district, and streets cross them.
    paths = [
        [x + side, 0, 1, map_height] for x, y in corners if y == _BELT for side in (0, width - 1)
    ]
    paths += [[0, y + height - 2, map_width, 1] for x, y in corners if x == _BELT]
    buildings = []
    for (left, top), district in zip(corners, districts, strict=True):
        paths += [[left, top + row * _LOT_HEIGHT - 2, width, 1] for row in range(1, rows)]
        for building, (column, row) in _lots(district, columns, rows):
            x, y = left + 2 + column * _LOT_WIDTH, top + row * _LOT_HEIGHT
            paths.append([x + _PLAN_WIDTH // 2, y + _PLAN_HEIGHT])
            drawing = building.design.model_dump(include={"rooms", "objects", "plan"})
            buildings.append({"name": building.name, "at": [x, y], **drawing})
    return {
        "world": world,
        "width": map_width,
        "height": map_height,
        "ground": [
            {"kind": "tree", "every": 2, "areas": [[0, 0, map_width, map_height]]},
            {"kind": "grass", "areas": [[x, y - 1, width, height + 1] for x, y in corners]},
            {"kind": "path", "areas": paths},
        ],
        "building": buildings,
    }


def _lots(district: District, columns: int, rows: int) -> list[tuple[Building, Tile]]:
    def from_the_middle(lot: Tile) -> int:
        return (2 * lot[0] + 1 - columns) ** 2 + (2 * lot[1] + 1 - rows) ** 2

    lots = sorted(product(range(columns), range(rows)), key=from_the_middle)
    houses = (household.house for household in district.households)
    return list(zip([*district.public_buildings, *houses], lots, strict=False))
