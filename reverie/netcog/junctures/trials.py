"""Forking before a candidate, and living on with and without it under new random streams."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from copy import deepcopy
from dataclasses import dataclass, replace

from netcog.core.clock import STEPS_PER_HOUR
from netcog.engine import acts
from netcog.engine.journal import ACTS, EventKind, Journal
from netcog.engine.loop import Loop
from netcog.engine.world import World
from netcog.junctures.candidates import Candidate
from netcog.minds.factory import MindFactory
from netcog.minds.replies import FaultWatch
from netcog.store import eventlog
from netcog.store.config_changes import changed_config, check_loaded
from netcog.store.forks import world_at
from netcog.store.runfile import RunFile
from netcog_analysis.base.errors import NetcogError

OCCASION = "(junctures)"
"""Marks the trials' calls in the run's ledger. No wave can have this name."""
_FALLBACK_SHARE = 0.25


@dataclass(frozen=True)
class Reach:
    knowers: int
    """At the end."""
    hours: float
    """The hours for which people knew, summed over them, from the fork to the end."""


@dataclass(frozen=True)
class Pair:
    candidate: Candidate
    stream: int
    free: Reach
    blocked: Reach


@dataclass
class Trials:
    """The forks live in memory. A model's replies go to the run's file, so none is paid twice."""

    file: RunFile
    label: str
    until: int
    factory: MindFactory

    def pairs(
        self,
        candidates: Sequence[Candidate],
        n_streams: int,
        on_progress: Callable[[int, int], None],
    ) -> Iterator[Pair]:
        self.file.book.wave = OCCASION
        for place, candidate in enumerate(candidates):
            start = self._world_before(candidate)
            for stream in range(1, n_streams + 1):
                on_progress(place * n_streams + stream - 1, len(candidates) * n_streams)
                free, blocked = (self._lived(start, stream, one) for one in (None, candidate))
                yield Pair(candidate, stream, free, blocked)

    def _world_before(self, candidate: Candidate) -> World:
        """Its words are already decided by then, so they come in every stream unless blocked."""
        world, _ = world_at(self.file, candidate.step - 1, after_shocks=True)
        world.config = changed_config(world.config, self.factory)
        check_loaded(self.file, world.config.extensions_needed())
        world.vectors.embedder = self.factory.embedder(world.config.embedder, self.file.book)
        world.journal = Journal()
        return world

    def _lived(self, start: World, stream: int, blocked: Candidate | None) -> Reach:
        shared = (start.town, start.vectors, *start.town.residents)
        world = deepcopy(start, {id(one): one for one in shared})
        world.config = replace(world.config, stream=f"{world.config.stream}/juncture-{stream}")
        world.hushed = (blocked.teller, self.label) if blocked else None
        state, steps = world.state, 0
        later = eventlog.events(self.file, *ACTS, since=state.step + 1, until=self.until - 1)
        n_knowers = sum(self.label in one.heard for one in state.agents.values())
        share = self.factory.choices.max_fallback_share
        watch = FaultWatch(_FALLBACK_SHARE if share is None else share, 3, fewest_of_a_kind=8)
        with closing(self.factory.mind(world.config.mind, self.file.book)) as mind:
            loop = Loop(world, mind, watch)
            while state.step < self.until and n_knowers < len(state.agents):
                steps += n_knowers
                loop.advance()
                while later and later[0].step == state.step:
                    _do_again(world, later.pop(0))
                if blocked and _is_over(world, blocked):
                    world.hushed = None
                n_knowers += sum(
                    self._is_a_hearing(one.kind, one.data) for one in world.journal.events
                )
                world.journal = Journal()
        return Reach(n_knowers, (steps + n_knowers * (self.until - state.step)) / STEPS_PER_HOUR)

    def _is_a_hearing(self, kind: str, data: str) -> bool:
        return kind == EventKind.HEARD and json.loads(data)["story"] == self.label


def _is_over(world: World, blocked: Candidate) -> bool:
    """A post is blocked for its step, and a telling for the rest of its conversation."""
    is_talking = world.state.agents[blocked.teller].talk is not None
    return blocked.kind == "post" or (blocked.kind == "telling" and not is_talking)


def _do_again(world: World, event: eventlog.Event) -> None:
    """An act that no longer fits, such as one on a post that was never written, is left out."""
    act = acts.act_of(event.kind, event.agent, event.data)
    with suppress(NetcogError):
        acts.check(world, act)
        acts.perform(world, act)
