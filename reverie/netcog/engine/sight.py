"""Who can see whom: those in the same room, or both outdoors, within the viewer's radius."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

from netcog.engine.state import Agent
from netcog.town.map.tiles import OUTDOORS, Tile
from netcog.town.town import Resident

_Cell = str | tuple[int, int]
_NEIGHBOURHOOD = tuple(product((-1, 0, 1), repeat=2))


class Sightlines:
    """Agents filed by room, or outdoors by a coarse grid, so that a look never scans the town."""

    def __init__(self, residents: Sequence[Resident], agents: Iterable[Agent]) -> None:
        self._radius = {r.persona.name: r.faculties.vision_radius for r in residents}
        self._grid = max(1, *self._radius.values())
        self._cells: dict[_Cell, dict[str, Agent]] = defaultdict(dict)
        for agent in agents:
            self.add(agent)

    def move(self, agent: Agent, tile: Tile, room: str) -> None:
        del self._cells[self._cell_of(agent)][agent.name]
        agent.tile, agent.room = tile, room
        self._cells[self._cell_of(agent)][agent.name] = agent

    def add(self, agent: Agent) -> None:
        self._cells[self._cell_of(agent)][agent.name] = agent

    def remove(self, agent: Agent) -> None:
        del self._cells[self._cell_of(agent)][agent.name]

    def in_room(self, room: str) -> list[Agent]:
        return sorted(self._cells[room].values(), key=lambda agent: agent.name)

    def sees(self, viewer: Agent, other: Agent) -> bool:
        radius = self._radius[viewer.name]
        return (
            viewer.room == other.room
            and abs(viewer.tile[0] - other.tile[0]) <= radius
            and abs(viewer.tile[1] - other.tile[1]) <= radius
        )

    def seen_by(self, viewer: Agent) -> list[Agent]:
        """Nearest first, then by name."""
        (x, y), radius = viewer.tile, self._radius[viewer.name]
        found = []
        # As `sees`, but this is the engine's innermost loop. A cell holds one room only.
        for other in self._around(viewer):
            across, down = other.tile[0] - x, other.tile[1] - y
            if -radius <= across <= radius and -radius <= down <= radius:
                found.append((across * across + down * down, other.name, other))
        return [other for _, _, other in sorted(found)]

    def near(self, agent: Agent, tiles: int) -> list[Agent]:
        """Those whom the agent sees within so many tiles, nearest first."""
        x, y = agent.tile
        seen = self.seen_by(agent)
        return [one for one in seen if max(abs(one.tile[0] - x), abs(one.tile[1] - y)) <= tiles]

    def viewers_of(self, agent: Agent) -> set[str]:
        return {other.name for other in self._around(agent) if self.sees(other, agent)}

    def _cell_of(self, agent: Agent) -> _Cell:
        if agent.room != OUTDOORS:
            return agent.room
        return agent.tile[0] // self._grid, agent.tile[1] // self._grid

    def _around(self, agent: Agent) -> list[Agent]:
        cell = self._cell_of(agent)
        if isinstance(cell, str):
            return [other for other in self._cells[cell].values() if other is not agent]
        x, y = cell
        return [
            other
            for across, down in _NEIGHBOURHOOD
            if (near := self._cells.get((x + across, y + down)))
            for other in near.values()
            if other is not agent
        ]
