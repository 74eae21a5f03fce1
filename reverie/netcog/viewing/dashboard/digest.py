"""What a run's log says of talk, stories and opinions, kept between requests.

The log only grows, so a poll of a live run reads and measures only what is new.
"""

import threading
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path
from typing import Any

from netcog.engine.journal import EventKind
from netcog.store import eventlog, spread
from netcog.store.runfile import RunFile
from netcog.town.policy import Opinion
from netcog.viewing import catalog
from netcog_analysis.base.measure_names import outcome_of

_RUNS_KEPT = 4
_READ = (EventKind.TALK_START, EventKind.OPINION, EventKind.MEASURE)

_lock = threading.Lock()
_kept: dict[Path, "Digest"] = {}


class Digest:
    def __init__(self, file: RunFile) -> None:
        self.town = file.town
        self.groups = {one.persona.name: one.persona.group for one in self.town.residents}
        self.step = self._last_event = 0
        self.stories: dict[str, spread.Spread] = {}
        self.first_talks: dict[tuple[str, str], int] = {}
        """The step of each pair's first conversation, earliest first."""
        self.removals: dict[str, int] = {}
        self.arrivals: dict[str, int | None] = {}
        self.measures: dict[str, list[tuple[int, float | None]]] = defaultdict(list)
        """By outcome, each step at which it changed, and its new value."""
        self.points: dict[int, dict[str, Any]] = {}
        """The measures of steps that the run has passed, which are final."""
        self.places: dict[str, tuple[float, float]] = {}
        self.ties_placed = -1
        self._opinions: dict[str, list[eventlog.Event]] = defaultdict(list)
        self._seal = self._seal_in(file)

    def is_of(self, file: RunFile) -> bool:
        """Whether this digest is of that file. Another run may have taken its name."""
        return self._seal == self._seal_in(file) and self.step <= file.checkpoint().step

    def _seal_in(self, file: RunFile) -> object:
        last = file.query("SELECT * FROM events WHERE id = ?", self._last_event)
        return file.family, file.lineage, last

    def catch_up(self, file: RunFile) -> None:
        checkpoint = file.checkpoint()
        file.town = self.town  # Decoding it again would be most of a poll's cost.
        if (checkpoint.step, checkpoint.last_event) == (self.step, self._last_event):
            return
        self.stories = spread.stories(file, checkpoint.step)
        self.removals = spread.removed(file, checkpoint.step)
        self.arrivals = spread.arrivals(file, checkpoint.step)
        for event in eventlog.events(file, *_READ, since=self.step, until=checkpoint.step):
            if event.id <= self._last_event:
                continue
            if event.kind == EventKind.OPINION:
                self._opinions[event.agent].append(event)
            elif event.kind == EventKind.MEASURE:
                for step, system, name, value in eventlog.measures_in(file, event):
                    course = self.measures[outcome_of(system, name)]
                    if course and course[-1][0] == step:  # Only a step's last value counts.
                        course.pop()
                    course.append((step, value))
            else:
                for pair in eventlog.pairs_among(eventlog.speakers_in(event)):
                    self.first_talks.setdefault(pair, event.step)
        self.step, self._last_event = checkpoint.step, checkpoint.last_event
        self._seal = self._seal_in(file)

    def present_at(self, step: int) -> list[str]:
        """Who is in town at a step. Someone removed at that step counts, as in its wave."""
        to_come = {name for name, at in self.arrivals.items() if at is None or at >= step}
        there = (name for name in self.groups if name not in to_come)
        return [name for name in there if self.removals.get(name, step) >= step]

    def opinions_at(self, step: int) -> dict[str, Opinion]:
        found = {}
        for name in self.present_at(step):
            held = self._opinions[name]
            if count := bisect_right(held, step, key=attrgetter("step")):
                found[name] = spread.opinion_in(held[count - 1])
        return found

    def ties_at(self, step: int) -> list[tuple[str, str]]:
        here = set(self.present_at(step))
        talked = (pair for pair, first in self.first_talks.items() if first <= step)
        return list(filter(here.issuperset, talked))


@contextmanager
def digested(run: str) -> Iterator[tuple[RunFile, Digest]]:
    """Open a run with its digest. The lock comes first, so the file is never older than it."""
    with _lock, catalog.opened(run) as file:
        digest = _kept.pop(file.path, None)
        if digest is None or not digest.is_of(file):
            digest = Digest(file)
        digest.catch_up(file)
        _kept[file.path] = digest
        if len(_kept) > _RUNS_KEPT:
            del _kept[next(iter(_kept))]
        yield file, digest
