"""Routes over the map, and their compact form in the event log."""

import heapq
from collections.abc import Sequence
from itertools import pairwise

from netcog.world.townmap import Ground, Tile, TownMap

# Grass is dearer, so people keep to the streets unless the short cut is a real one.
_COST = {Ground.PATH.value: 1, Ground.FLOOR.value: 1, Ground.GRASS.value: 2}
_MOVES = {"N": (0, -1), "S": (0, 1), "W": (-1, 0), "E": (1, 0)}
_LETTERS = {move: letter for letter, move in _MOVES.items()}


def find_route(town_map: TownMap, start: Tile, goal: Tile) -> list[Tile] | None:
    """The tiles after `start` on a cheapest four-way route (A*), or None if there is none.

    Equal routes are told apart by tile order alone, so a library upgrade cannot change a run.
    """
    width, height, ground = town_map.width, town_map.height, town_map.ground
    goal_x, goal_y = goal
    best = {start: 0}
    came_from: dict[Tile, Tile] = {}
    # Among equal estimates, the tile furthest along goes first.
    frontier = [(0, 0, start)]
    while frontier:
        _, negative_cost, tile = heapq.heappop(frontier)
        if tile == goal:
            return _trace_back(came_from, goal)
        if -negative_cost > best[tile]:
            continue
        for step_x, step_y in _LETTERS:
            x, y = onward = (tile[0] + step_x, tile[1] + step_y)
            if not (0 <= x < width and 0 <= y < height and ground[y * width + x] in _COST):
                continue
            cost = _COST[ground[y * width + x]] - negative_cost
            if onward not in best or cost < best[onward]:
                best[onward] = cost
                came_from[onward] = tile
                heapq.heappush(frontier, (cost + abs(goal_x - x) + abs(goal_y - y), -cost, onward))
    return None


def _trace_back(came_from: dict[Tile, Tile], tile: Tile) -> list[Tile]:
    route = []
    while tile in came_from:
        route.append(tile)
        tile = came_from[tile]
    return route[::-1]


def to_moves(start: Tile, route: Sequence[Tile]) -> str:
    """A route as compass letters, one for each step."""
    return "".join(_LETTERS[b[0] - a[0], b[1] - a[1]] for a, b in pairwise([start, *route]))


def after_moves(start: Tile, moves: str) -> Tile:
    x, y = start
    for letter in moves:
        step_x, step_y = _MOVES[letter]
        x, y = x + step_x, y + step_y
    return x, y
