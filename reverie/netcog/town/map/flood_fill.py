"""Flood fill over tiles, for finding rooms in a plan and places that nobody can walk to."""

from collections.abc import Set

from netcog.town.map.tiles import BLOCKED_GROUND, Tile, TownMap, building_of


def neighbours(tile: Tile) -> tuple[Tile, ...]:
    x, y = tile
    return (x, y - 1), (x - 1, y), (x + 1, y), (x, y + 1)


def open_tiles(ground: str, width: int) -> set[Tile]:
    return {
        (index % width, index // width)
        for index, kind in enumerate(ground)
        if kind not in BLOCKED_GROUND
    }


def regions(tiles: Set[Tile]) -> list[set[Tile]]:
    """The groups of tiles that are joined side to side, largest first, then from the left."""
    unvisited = set(tiles)
    found = []
    while unvisited:
        region = [unvisited.pop()]
        for tile in region:
            for neighbour in neighbours(tile):
                if neighbour in unvisited:
                    unvisited.remove(neighbour)
                    region.append(neighbour)
        found.append(set(region))
    return sorted(found, key=lambda region: (-len(region), min(region)))


def cut_off(town_map: TownMap) -> dict[str, set[Tile]]:
    """The tiles that cannot be walked to from the town, by the address of their room or object."""
    parts = regions(open_tiles(town_map.ground, town_map.width))
    if len(parts) < 2:
        return {}
    part_of = {tile: number for number, part in enumerate(parts) for tile in part}
    # The town is the part with the most buildings: a lawn beyond the river may be larger, and a
    # house with no door may have more rooms.
    buildings: list[set[str]] = [set() for _ in parts]
    for room in town_map.places:
        for tile in town_map.tiles_of[room]:
            buildings[part_of[tile]].add(building_of(room))
    town = parts[buildings.index(most := max(buildings, key=len))]
    if len(most) == 1 < len(set().union(*buildings)):
        town = parts[0]  # no buildings connect, so probably none has a door yet
    lost = {address: set(tiles) - town for address, tiles in sorted(town_map.tiles_of.items())}
    return {address: tiles for address, tiles in lost.items() if tiles}
