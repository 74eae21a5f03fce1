"""Routes over the map, and their compact form in the event log."""

from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import pairwise
from math import inf

from netcog.town.map.tiles import Tile, TownMap

_MOVES = {"N": (0, -1), "S": (0, 1), "W": (-1, 0), "E": (1, 0)}
_LETTERS = {move: letter for letter, move in _MOVES.items()}


def find_route(town_map: TownMap, start: Tile, goal: Tile) -> list[Tile] | None:
    """The tiles after `start` on a cheapest four-way route (A*), or None if there is none.

    Equal routes are told apart by tile order alone, so a library upgrade cannot change a run.
    """
    costs, stride = town_map.walking_costs, town_map.height + 2
    first, last = ((x + 1) * stride + y + 1 for x, y in (start, goal))
    goal_x, goal_y = divmod(last, stride)
    best = {first: 0}
    came_from: dict[int, int] = {}
    # Among equal estimates, the tile furthest along goes first.
    frontier = [(0, 0, first)]
    while frontier:
        _, negative_cost, here = heappop(frontier)
        if here == last:
            return [(at // stride - 1, at % stride - 1) for at in _trace_back(came_from, last)]
        if -negative_cost > best[here]:
            continue
        for onward in (here - 1, here + 1, here - stride, here + stride):
            if costs[onward] and (cost := costs[onward] - negative_cost) < best.get(onward, inf):
                best[onward] = cost
                came_from[onward] = here
                to_go = abs(goal_x - onward // stride) + abs(goal_y - onward % stride)
                heappush(frontier, (cost + to_go, -cost, onward))
    return None


def _trace_back(came_from: dict[int, int], place: int) -> list[int]:
    route = []
    while place in came_from:
        route.append(place)
        place = came_from[place]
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
