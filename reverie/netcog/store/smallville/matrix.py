"""Writing a map as Smallville's `matrix` folder."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from netcog.town.map.tiles import BLOCKED_GROUND, TownMap
from netcog.town.sources.map_matrix import META_FILE
from netcog_analysis.base.output import write_json, write_text

_BLOCKED_ID = 32125
_WORLD_ID = 1
_TILE_PIXELS = 32
_FIRST_IDS = {"sector": 100_000, "arena": 2_000_000, "game_object": 4_000_000}


def maze_name_of(town_map: TownMap) -> str:
    return "_".join(re.findall(r"\w+", town_map.world.casefold())) or "town"


def write_matrix(matrix: Path, town_map: TownMap) -> None:
    write_json(
        matrix / META_FILE,
        {
            "world_name": town_map.world,
            "maze_width": town_map.width,
            "maze_height": town_map.height,
            "sq_tile_size": _TILE_PIXELS,
            "special_constraint": "",
            "ground": town_map.ground,
        },
    )
    _write_layer(
        matrix, "collision", (_BLOCKED_ID * (g in BLOCKED_GROUND) for g in town_map.ground)
    )
    _write_layer(matrix, "spawning_location", (0 for _ in town_map.ground))
    _write_blocks(matrix, "spawning_location", [])
    _write_blocks(matrix, "world", [(_WORLD_ID, town_map.world)])
    for depth, (layer, first_id) in enumerate(_FIRST_IDS.items(), start=1):
        ids: dict[tuple[str, ...], int] = {}
        by_address = []
        for parts in (address.split(":") for address in town_map.addresses):
            row = (parts[0], "<all>", *parts[3:]) if layer == "game_object" else parts[: depth + 1]
            is_in_layer = len(parts) > depth
            by_address.append(ids.setdefault(tuple(row), first_id + len(ids)) if is_in_layer else 0)
        _write_layer(matrix, layer, (by_address[index] for index in town_map.address_ids))
        _write_blocks(matrix, layer, [(id_, *row) for row, id_ in ids.items()])


def _write_layer(matrix: Path, layer: str, ids: Iterable[int]) -> None:
    write_text(matrix / "maze" / f"{layer}_maze.csv", ", ".join(map(str, ids)))


def _write_blocks(matrix: Path, layer: str, rows: Sequence[Sequence[object]]) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    write_text(matrix / "special_blocks" / f"{layer}_blocks.csv", text.getvalue())
