"""Reading Smallville's `matrix` folder: layers of tile ids, and tables that name the ids."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from pydantic import BaseModel, Field

from netcog.town.map.flood_fill import cut_off, open_tiles, regions
from netcog.town.map.tiles import Ground, Tile, TownMap, room_of
from netcog.town.sources.map_toml import assemble_map, report_unreachable
from netcog.town.sources.problems import Findings, SourceError
from netcog.town.sources.toml_files import MAX_MAP_SIDE, checked_name, read_json
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.raw_tables import TextTable, read_raw
from netcog_analysis.base.text_files import read_text

MAX_MEGABYTES = 20
META_FILE = "maze_meta_info.json"
_ADDRESS_LAYERS = ("sector", "arena", "game_object")
_CELL_BREAK = re.compile(r"[,;\t]")


class _MazeMeta(BaseModel):
    maze_width: int = Field(ge=1, le=MAX_MAP_SIDE)
    maze_height: int = Field(ge=1, le=MAX_MAP_SIDE)


def read_matrix(matrix: Path) -> TownMap:
    """Read the map as drawn, including any pockets that nobody can walk to."""
    meta = read_json(matrix / META_FILE, _MazeMeta, max_megabytes=MAX_MEGABYTES)
    world_path = matrix / "special_blocks" / "world_blocks.csv"
    world = next(iter(_block_names(world_path).values()), None)
    if world is None:
        raise NetcogError(f"{world_path} names no world. Give it a line such as '1, the Ville'.")
    layers = [_named_layer(matrix, layer, meta) for layer in _ADDRESS_LAYERS]
    addresses = [_address(world, names) for names in zip(*layers, strict=True)]
    ground = "".join(
        Ground.WALL if blocked else Ground.FLOOR if room_of(address) else Ground.GRASS
        for blocked, address in zip(_tile_ids(matrix, "collision", meta), addresses, strict=True)
    )
    return assemble_map(world, meta.maze_width, ground, addresses)


def without_pockets(town_map: TownMap, start_tiles: Sequence[Tile]) -> TownMap:
    """Return the map with every tile blocked that is cut off from where most people start."""
    parts = regions(open_tiles(town_map.ground, town_map.width))
    town = max(parts, key=lambda part: len(part.intersection(start_tiles)), default=set())
    ground = list(town_map.ground)
    for x, y in chain.from_iterable(part for part in parts if part is not town):
        index = y * town_map.width + x
        # Over half of Stanford's map is fenced-off countryside, which should not be drawn as wall.
        ground[index] = Ground.TREE if ground[index] == Ground.GRASS else Ground.WALL
    return replace(town_map, ground="".join(ground))


def walkable_map(
    town_map: TownMap, path: Path, findings: Findings, origin: Tile = (0, 0)
) -> TownMap:
    """Fill in a map's unreachable pockets. A wholly unreachable room is reported as a mistake.

    Furniture often shuts off a corner. `origin` is the map's first tile as its editor counts.
    """
    lost, is_sound = cut_off(town_map), True
    whole = {address for address in lost if len(lost[address]) == len(town_map.tiles_of[address])}
    for address in sorted(whole):
        x, y = min(lost[address])
        tile = x + origin[0], y + origin[1]
        if address in town_map.places:
            report_unreachable(path, address, tile, findings)
            is_sound = False
        elif room_of(address) not in whole:
            problem = f"nobody can walk to '{address.split(':', 1)[1]}', so it is left out"
            findings.note(path, f"tile {list(tile)}", problem)
    if not (lost and is_sound):
        return town_map
    room = next(iter(town_map.places))
    return without_pockets(town_map, list(set(town_map.tiles_of[room]) - lost.get(room, set())))


def _address(world: str, names: tuple[str | None, ...]) -> str:
    """Join names into an address, up to the first missing one: an object needs a room."""
    parts = [world]
    for name in names:
        if name is None:
            break
        parts.append(name)
    return ":".join(parts)


def _named_layer(matrix: Path, layer: str, meta: _MazeMeta) -> list[str | None]:
    """Each tile's name in one layer. As in Smallville, a stray id stands for nothing."""
    path = matrix / "special_blocks" / f"{layer}_blocks.csv"
    names, tile_ids = _block_names(path), _tile_ids(matrix, layer, meta)
    if any(tile_ids) and names.keys().isdisjoint(tile_ids):
        raise NetcogError(
            f"{path} names none of the ids in {layer}_maze.csv. Restore it from the same map."
        )
    return [names.get(tile_id) for tile_id in tile_ids]


def _tile_id(cell: str) -> int | None:
    """Parse a tile id, or return None. NumPy saves 7 as 7.0e+00, and Tiled "no tile" as -1."""
    try:
        number = float(cell)
    except ValueError:
        return None
    return max(int(number), 0) if number.is_integer() and number >= -1 else None


def _tile_ids(matrix: Path, layer: str, meta: _MazeMeta) -> list[int]:
    path = matrix / "maze" / f"{layer}_maze.csv"
    cells = re.findall(r'[^\s,;"]+', read_text(path, max_megabytes=MAX_MEGABYTES))
    if len(cells) != meta.maze_width * meta.maze_height:
        raise NetcogError(
            f"{path} has {len(cells)} tiles, but {META_FILE} gives {meta.maze_width} by "
            f"{meta.maze_height}. Export the layer again, or correct the size."
        )
    ids = {}
    for cell in dict.fromkeys(cells):
        if (tile_id := _tile_id(cell)) is None:
            raise NetcogError(
                f"{path}: cell {cells.index(cell) + 1} is {cell[:40]!r}, not a tile id. "
                "Correct it, or restore the file."
            )
        ids[cell] = tile_id
    return [ids[cell] for cell in cells]


def _block_names(path: Path) -> dict[int, str]:
    """Map tile ids to names. As in Smallville, only a row's first and last cells count."""

    def fit(table: TextTable) -> int:
        return sum(bool(row[1:] and _tile_id(row[0])) for _, row in table.head())

    names = {}
    for number, row in read_raw(path, fit, max_megabytes=MAX_MEGABYTES)[0].records():
        # A spreadsheet may have taken the whole line for one cell, and added empty ones.
        marks = _CELL_BREAK if sum(map(bool, row)) == 1 else re.compile("[;\t]")
        cells = [text for cell in row for part in marks.split(cell) if (text := part.strip())]
        if not cells:
            continue
        try:
            if len(cells) < 2 or not (tile_id := _tile_id(cells[0])):
                raise SourceError("start the line with a tile id, and end it with a name")
            names[tile_id] = checked_name(cells[-1])
        except SourceError as error:
            raise NetcogError(f"{path}, line {number}: {error}.") from error
    return names
