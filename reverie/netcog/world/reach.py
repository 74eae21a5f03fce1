"""Flood fill over tiles, for finding rooms in a plan and places that nobody can walk to."""

from collections.abc import Set

from netcog.world.townmap import BLOCKED_GROUND, Tile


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
