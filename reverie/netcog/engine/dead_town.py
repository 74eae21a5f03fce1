"""Noticing early that a town has gone dead, though every reply was valid."""

import logging

from netcog.core.clock import STEPS_PER_HOUR, STEPS_PER_MINUTE, end_of_day
from netcog.engine.world import World
from netcog.town.agenda import SLEEPING
from netcog.town.map.tiles import building_of

_CHECK_EVERY = 10 * STEPS_PER_MINUTE
_DAYTIME = range(8, 20)
_LONGEST_SILENCE_HOURS = 2
_log = logging.getLogger(__name__)


class DeadTownWatch:
    """Warns once about each sign that the town has gone dead. It changes nothing."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._warned: set[str] = set()
        self._n_conversations = world.state.n_conversations
        self._silent_steps = 0

    def check(self) -> None:
        world, state = self._world, self._world.state
        if state.step % _CHECK_EVERY or world.now.hour not in _DAYTIME:
            return
        is_silent = state.n_conversations == self._n_conversations
        self._silent_steps = self._silent_steps + _CHECK_EVERY if is_silent else 0
        self._n_conversations = state.n_conversations
        if self._silent_steps >= _LONGEST_SILENCE_HOURS * STEPS_PER_HOUR and len(state.agents) > 1:
            self._warn(f"nobody has talked for {_LONGEST_SILENCE_HOURS} daytime hours")
        if world.now.hour >= 12:
            asleep = sum(agent.agenda[0].activity == SLEEPING for agent in state.agents.values())
            if 2 * asleep > len(state.agents):
                self._warn("most agents are asleep in the afternoon")
        elif not any(map(self._goes_out, state.agents)):
            self._warn("nobody plans to leave home today")

    def _goes_out(self, name: str) -> bool:
        world = self._world
        house, tonight = building_of(world.residents[name].persona.home), end_of_day(world.now)
        agenda = world.state.agents[name].agenda
        return any(building_of(block.place) != house for block in agenda if block.start < tonight)

    def _warn(self, sign: str) -> None:
        if sign not in self._warned:
            self._warned.add(sign)
            _log.warning(
                "The town may have gone dead at step %d: %s. Ctrl-C stops it, saved; "
                "'print all persona schedule' at the prompt shows the plans.",
                self._world.state.step,
                sign,
            )
