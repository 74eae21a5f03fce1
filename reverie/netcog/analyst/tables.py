"""The tables that the analyst can read. Each is found by its name here, and never by a path."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pandas as pd

from netcog.core.clock import Clock
from netcog.engine.journal import ACTS, EventKind
from netcog.store import eventlog, spread
from netcog.store.runfile import RunFile
from netcog_analysis.base.errors import NetcogError

_MOST_MEGABYTES = 50
FROM_THE_LOG = {
    "run": "agents conversations posts stories acts steps mind",
    "agents": "name age job group conversations partners lines posts mood stance",
    "conversations": "first second time place lines",
    "stories": "story knowers sources most_hops text",
    "hearings": "name story told_by time hops channel",
    "acts": "act time about",
    "measures": "measure system value",
}
"""Each with its columns. They need no analysis."""
USUAL_COLUMNS = {
    "contrasts": "contrast outcome is_primary estimate ci_low ci_high p_holm n_replicates",
    "arms": "arm outcome steps_after mean ci_low ci_high",
}
"""Of an experiment's wide tables, the columns that are shown unless others are asked for."""
ROWS = {
    "run": "one row of totals",
    "agents": "a row for each person",
    "conversations": "a row for each",
    "stories": "a row for each piece of news",
    "hearings": "a row for each person who heard a story",
    "acts": "what the researcher did, such as isolating someone",
    "measures": "the latest value of each",
    "contrasts": "a row for each test between arms",
    "arms": "each arm's mean",
}

Loader = Callable[[], pd.DataFrame]
_Rows = Iterator[tuple[Any, ...]]


def files_in(folder: Path) -> dict[str, Loader]:
    """A link that leads out of the folder is not followed."""
    paths = (path for part in ("", "logged") for path in sorted((folder / part).glob("[!.]*.csv")))
    home = folder.parent.resolve() / folder.name
    inside = (path for path in paths if path.resolve().is_relative_to(home) and path.is_file())
    return {path.stem: partial(_read, path) for path in inside}


def _read(path: Path) -> pd.DataFrame:
    if path.stat().st_size > _MOST_MEGABYTES * 1e6:
        raise NetcogError(f"That table has over {_MOST_MEGABYTES} MB, which is too much to read.")
    try:
        return pd.read_csv(path)
    except ValueError:
        raise NetcogError("That table cannot be read.") from None


class Log:
    """A run as it was last saved."""

    def __init__(self, file: RunFile) -> None:
        self.file, self.step = file, file.checkpoint().step

    def time_at(self, step: int) -> str:
        return f"{Clock(self.file.town.start).time_at(step):%a %H:%M}"

    @cached_property
    def talks(self) -> list[eventlog.Talk]:
        return eventlog.conversations(self.file, self.step)

    @cached_property
    def stories(self) -> dict[str, spread.Spread]:
        return spread.stories(self.file, self.step)

    def loaders(self) -> dict[str, Loader]:
        def load(name: str) -> pd.DataFrame:
            return pd.DataFrame(getattr(self, f"_{name}")(), columns=FROM_THE_LOG[name].split())

        return {name: partial(load, name) for name in FROM_THE_LOG}

    def _by_agent(self, kind: EventKind) -> Counter[str]:
        sql = "SELECT agent, count(*) FROM events WHERE kind = ? GROUP BY agent"
        return Counter(dict(self.file.query(sql, kind)))

    def _run(self) -> _Rows:
        posts, acts = self._by_agent(EventKind.DELIVERY).total(), len([*self._acts()])
        counts = (len(self.file.town.roster), len(self.talks), posts, len(self.stories), acts)
        yield *counts, self.step, self.file.checkpoint().config.mind.name

    def _agents(self) -> _Rows:
        talks = Counter(name for talk in self.talks for name in talk.speakers)
        partners = Counter(name for pair in eventlog.count_by_pair(self.talks) for name in pair)
        counters = (
            talks,
            partners,
            *map(self._by_agent, (EventKind.UTTERANCE, EventKind.DELIVERY)),
        )
        opinions = spread.opinions_at(self.file, self.step)
        for one in (resident.persona for resident in self.file.town.residents):
            held = opinions.get(one.name)
            views = (held.mood, held.stance) if held else (None, None)
            yield one.name, one.age, one.job, one.group, *(n[one.name] for n in counters), *views

    def _conversations(self) -> _Rows:
        for talk in self.talks:
            place = ", ".join(talk.address.split(":")[1:3]) or "outdoors"
            yield *talk.speakers[:2], self.time_at(talk.step), place, len(talk.utterances)

    def _stories(self) -> _Rows:
        for one in self.stories.values():
            hops = max((hearing.hops for hearing in one.hearings.values()), default=0)
            yield one.label, len(one.hearings), ", ".join(one.sources[:5]), hops, one.text

    def _hearings(self) -> _Rows:
        each = ((one, x.label) for x in self.stories.values() for one in x.hearings.values())
        for one, label in sorted(each, key=lambda pair: pair[0].event):
            yield one.name, label, one.source, self.time_at(one.step), one.hops, one.channel

    def _acts(self) -> _Rows:
        for one in eventlog.events(self.file, *ACTS, until=self.step):
            data = one.data
            about = (
                data.get("says")
                or data.get("label")
                or one.agent
                or ", ".join(data.get("rooms", ()))
            )
            yield data.get("act", one.kind.value), self.time_at(one.step), about

    def _measures(self) -> _Rows:
        each = eventlog.system_measures(self.file, self.step)
        latest = {(measure, system): value for _, system, measure, value in each}
        yield from ((*key, value) for key, value in latest.items())
