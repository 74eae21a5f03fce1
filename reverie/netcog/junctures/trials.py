"""Forking before a candidate, and living on with and without it under new random streams."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace

from netcog.core.clock import STEPS_PER_HOUR
from netcog.engine import acts
from netcog.engine.journal import ACTS, EventKind, EventRow, Journal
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
    hours_hung: float
    """The part of them that came by way of the candidate."""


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
                free, blocked = (
                    self._lived(start, stream, candidate, blocks=one) for one in (False, True)
                )
                yield Pair(candidate, stream, free, blocked)

    def _world_before(self, candidate: Candidate) -> World:
        """Its words are already decided by then, so they come in every stream unless blocked."""
        world, _ = world_at(self.file, candidate.step - 1, after_shocks=True)
        world.config = changed_config(world.config, self.factory)
        check_loaded(self.file, world.config.extensions_needed())
        world.vectors.embedder = self.factory.embedder(world.config.embedder, self.file.book)
        world.journal = Journal()
        return world

    def _lived(self, start: World, stream: int, candidate: Candidate, *, blocks: bool) -> Reach:
        shared = (start.town, start.vectors, *start.town.residents)
        world = deepcopy(start, {id(one): one for one in shared})
        world.config = replace(world.config, stream=f"{world.config.stream}/juncture-{stream}")
        world.hushed = (candidate.teller, self.label) if blocks else None
        state = world.state
        later = eventlog.events(self.file, *ACTS, since=state.step + 1, until=self.until - 1)
        knowers = (name for name, one in state.agents.items() if self.label in one.heard)
        cascade = _Cascade(self.label, candidate, dict.fromkeys(knowers, state.step))
        share = self.factory.choices.max_fallback_share
        watch = FaultWatch(_FALLBACK_SHARE if share is None else share, 3, fewest_of_a_kind=8)
        with closing(self.factory.mind(world.config.mind, self.file.book)) as mind:
            loop = Loop(world, mind, watch)
            while state.step < self.until and len(cascade.since) < len(state.agents):
                loop.advance()
                while later and later[0].step == state.step:
                    _do_again(world, later.pop(0))
                if _is_over(world, candidate):
                    world.hushed = None
                cascade.follow(world.journal.events)
                world.journal = Journal()
        return cascade.reach_at(self.until)


@dataclass
class _Cascade:
    label: str
    candidate: Candidate
    since: dict[str, int]
    """The step from which each knower counts."""
    hung: set[str] = field(default_factory=set)
    _words: set[int] = field(default_factory=set)
    """The candidate's own event, whose id differs from fork to fork."""

    def follow(self, events: Iterable[EventRow]) -> None:
        candidate = self.candidate
        for event in events:
            if (
                event.kind == EventKind.HEARD
                and (data := json.loads(event.data))["story"] == self.label
            ):
                self.since[event.agent] = event.step
                is_by_teller = candidate.kind == "teller" and data["source"] == candidate.teller
                if (
                    is_by_teller
                    or data["source"] in self.hung
                    or data.get("utterance") in self._words
                ):
                    self.hung.add(event.agent)
            elif (event.agent, event.step) == (candidate.teller, candidate.step):
                self._words.add(event.id)

    def reach_at(self, until: int) -> Reach:
        def hours(names: Iterable[str]) -> float:
            return sum(until - self.since[name] for name in names) / STEPS_PER_HOUR

        return Reach(len(self.since), hours(self.since), hours(self.hung))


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
