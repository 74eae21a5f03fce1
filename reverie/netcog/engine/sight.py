"""Who can see whom: those in the same room, or both outdoors, within the viewer's radius."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from netcog.engine.state import Agent
from netcog.world.town import Resident
from netcog.world.townmap import OUTDOORS, Tile

_Cell = str | tuple[int, int]


class Sightlines:
    """Agents filed by room, or outdoors by a coarse grid, so that a look never scans the town."""

    def __init__(self, residents: Sequence[Resident], agents: Iterable[Agent]) -> None:
        self._radius = {r.persona.name: r.faculties.vision_radius for r in residents}
        self._grid = max(1, *self._radius.values())
        self._cells: dict[_Cell, dict[str, Agent]] = defaultdict(dict)
        for agent in agents:
            self._cells[self._cell_of(agent)][agent.name] = agent

    def move(self, agent: Agent, tile: Tile, room: str) -> None:
        del self._cells[self._cell_of(agent)][agent.name]
        agent.tile, agent.room = tile, room
        self._cells[self._cell_of(agent)][agent.name] = agent

    def sees(self, viewer: Agent, other: Agent) -> bool:
        radius = self._radius[viewer.name]
        return (
            viewer.room == other.room
            and abs(viewer.tile[0] - other.tile[0]) <= radius
            and abs(viewer.tile[1] - other.tile[1]) <= radius
        )

    def seen_by(self, viewer: Agent) -> list[Agent]:
        """Nearest first, then by name."""
        x, y = viewer.tile
        return sorted(
            (other for other in self._around(viewer) if self.sees(viewer, other)),
            key=lambda other: ((other.tile[0] - x) ** 2 + (other.tile[1] - y) ** 2, other.name),
        )

    def viewers_of(self, agent: Agent) -> set[str]:
        return {other.name for other in self._around(agent) if self.sees(other, agent)}

    def _cell_of(self, agent: Agent) -> _Cell:
        if agent.room != OUTDOORS:
            return agent.room
        return agent.tile[0] // self._grid, agent.tile[1] // self._grid

    def _around(self, agent: Agent) -> Iterator[Agent]:
        cell = self._cell_of(agent)
        cells: list[_Cell] = (
            [cell]
            if isinstance(cell, str)
            else [(cell[0] + dx, cell[1] + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
        )
        for near in cells:
            if near in self._cells:
                yield from (other for other in self._cells[near].values() if other is not agent)
