"""Reading map.toml: ground painted in rectangles, and buildings drawn as floor plans."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from netcog.town.map.flood_fill import cut_off
from netcog.town.map.tiles import Ground, Tile, TownMap, building_of
from netcog.town.sources.floor_plan import RESERVED_MARKS, PlanTile, read_plan
from netcog.town.sources.problems import Findings, SourceError
from netcog.town.sources.toml_files import MAX_MAP_SIDE, Name, TomlTable, read_toml, refuse_repeats
from netcog.town.text.relations import fold

MAX_COATS = 10
"""The rectangles' total area may be this many times the largest map's, to bound the time."""


def _checked_mark(mark: str) -> str:
    if len(mark) != 1 or mark.isspace() or mark in RESERVED_MARKS:
        raise SourceError(f"use one character, and none of {' '.join(RESERVED_MARKS)}")
    return mark


def _checked_area(area: list[int]) -> list[int]:
    if len(area) not in (2, 4) or min(area) < 0 or 0 in area[2:]:
        raise SourceError(f"{area} is not an area. Write [x, y] or [x, y, width, height]")
    return area if len(area) == 4 else [*area, 1, 1]


_Legend = dict[Annotated[str, AfterValidator(_checked_mark)], Name]


class _GroundSource(TomlTable):
    kind: Literal["grass", "path", "tree", "water", "wall"]
    areas: list[Annotated[list[int], AfterValidator(_checked_area)]]
    every: int = Field(default=1, ge=1)


class _BuildingSource(TomlTable):
    name: Name
    at: Tile
    plan: str = Field(max_length=MAX_MAP_SIDE**2)
    rooms: _Legend = Field(min_length=1)
    objects: _Legend = Field(default_factory=dict)


class _MapSource(TomlTable):
    world: Name
    width: int = Field(ge=1, le=MAX_MAP_SIDE)
    height: int = Field(ge=1, le=MAX_MAP_SIDE)
    objects: _Legend = Field(default_factory=dict)
    ground: list[_GroundSource] = Field(default_factory=list)
    building: list[_BuildingSource] = Field(min_length=1)


def read_map(path: Path, findings: Findings) -> TownMap:
    """The map, without any building that has a mistake."""
    source = read_toml(path, _MapSource)
    ground = _paint(source, path, findings)
    addresses = [source.world] * len(ground)
    names = set()
    for building in source.building:
        placed = {}
        with findings.at(path, f"building '{building.name}'"):
            if fold(building.name) in names:
                raise SourceError(f"the building '{building.name}' is there twice. Rename one")
            placed = _place(building, source, addresses)
        names.add(fold(building.name))
        if not placed:
            findings.unbuilt.add(fold(building.name))
        for index, tile in placed.items():
            ground[index] = tile.ground
            addresses[index] = ":".join((source.world, building.name, *tile.address))
    town_map = assemble_map(source.world, source.width, "".join(ground), addresses)
    for address, tiles in cut_off(town_map).items():
        if address in town_map.places:
            report_unreachable(path, address, min(tiles), findings)
    return town_map


def report_unreachable(path: Path, room: str, tile: Tile, findings: Findings) -> None:
    _, building, name = room.split(":")
    findings.add(
        path,
        f"building '{building}'",
        f"nobody can walk to the room '{name}' at tile {list(tile)}. "
        "Add a door, or clear what blocks it",
    )


def assemble_map(world: str, width: int, ground: str, addresses: list[str]) -> TownMap:
    """A map from the ground and the address of each tile, row by row."""
    ids = {address: index for index, address in enumerate(dict.fromkeys([world, *addresses]))}
    return TownMap(
        world=world,
        width=width,
        height=len(ground) // width,
        ground=ground,
        addresses=tuple(ids),
        address_ids=tuple(ids[address] for address in addresses),
    )


def _paint(source: _MapSource, path: Path, findings: Findings) -> list[Ground]:
    ground = [Ground.GRASS] * (source.width * source.height)
    painted = 0
    for number, layer in enumerate(source.ground, start=1):
        for x, y, width, height in layer.areas:
            if x + width > source.width or y + height > source.height:
                findings.add(
                    path, f"ground {number}", f"{[x, y, width, height]} {_off_map(source)}"
                )
                continue
            painted += width * height
            if painted > MAX_COATS * MAX_MAP_SIDE**2:
                raise SourceError(
                    f"the ground's areas add up to over {MAX_COATS * MAX_MAP_SIDE**2:,} tiles. "
                    "Remove those that are painted over"
                )
            coat = [Ground[layer.kind.upper()]] * len(range(0, width, layer.every))
            for row in range(y, y + height, layer.every):
                left = row * source.width + x
                ground[left : left + width : layer.every] = coat
    return ground


def _place(
    building: _BuildingSource, source: _MapSource, addresses: list[str]
) -> dict[int, PlanTile]:
    """The building's tiles, by their index in the map."""
    refuse_repeats(building.rooms.values(), "room")
    if shared := sorted(building.rooms.keys() & building.objects.keys()):
        raise SourceError(f"'{shared[0]}' marks both a room and an object. Change one of them")
    plan = read_plan(building.plan, building.rooms, source.objects | building.objects)
    placed = {}
    for (column, row), tile in sorted(plan.items()):
        x, y = building.at[0] + column, building.at[1] + row
        if not (0 <= x < source.width and 0 <= y < source.height):
            raise SourceError(f"its tile at {[x, y]} {_off_map(source)}")
        index = y * source.width + x
        if addresses[index] != source.world:
            other = building_of(addresses[index])
            raise SourceError(f"it overlaps '{other}' at {[x, y]}. Move one of them with 'at'")
        placed[index] = tile
    return placed


def _off_map(source: _MapSource) -> str:
    return f"runs off the map of {source.width} by {source.height}. Move it, or enlarge the map"
