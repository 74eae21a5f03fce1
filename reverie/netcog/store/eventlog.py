"""What really happened, read from the event log as of any step."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from netcog.core.codec import decode
from netcog.engine.journal import PLANTINGS, EventKind
from netcog.memory.records import Tie
from netcog.store.runfile import RunFile
from netcog.town.agenda import Block, overlay, refine
from netcog.town.map.routes import after_moves
from netcog.town.map.tiles import Tile
from netcog.town.town import Declaration, Statement
from netcog_analysis.base.errors import NetcogError

Measured = tuple[int, str, str, float | None]
"""A step at which a measure changed, its system, its name and its new value."""


@dataclass(frozen=True)
class Event:
    id: int
    step: int
    kind: EventKind
    agent: str
    data: dict[str, Any]


@dataclass
class Talk:
    """A conversation as the log has it."""

    id: int
    event: int
    """The event of its start, which memories of it point to."""
    step: int
    speakers: tuple[str, ...]
    """The initiator first."""
    address: str
    utterances: list[Event] = field(default_factory=list)
    sightings: list[Event] = field(default_factory=list)

    @property
    def witnesses(self) -> list[str]:
        return [sighting.agent for sighting in self.sightings]

    @property
    def overhearers(self) -> dict[str, Event]:
        """Each with the first line that they overheard."""
        first: dict[str, Event] = {}
        for line in self.utterances:
            for name in line.data.get("overheard_by", ()):
                first.setdefault(name, line)
        return first

    def others_than(self, name: str) -> tuple[str, ...]:
        return tuple(one for one in self.speakers if one != name)

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return pairs_among(self.speakers)


def pairs_among(speakers: Iterable[str]) -> list[tuple[str, str]]:
    """A group's talk counts as one conversation of each two of its members."""
    return list(combinations(sorted(speakers), 2))


def speakers_in(start: Event) -> tuple[str, ...]:
    return (start.agent, start.data["partner"], *start.data.get("others", ()))


def check_reached(file: RunFile, step: int) -> None:
    last = file.checkpoint().step
    if not 0 <= step <= last:
        raise NetcogError(
            f"The run '{file.path.parent.name}' has no step {step}. Choose one from 0 to {last}."
        )


def events(
    file: RunFile, *kinds: EventKind, until: int, since: int = 0, agent: str | None = None
) -> list[Event]:
    """Events of the given kinds from one step to another, both included, oldest first."""
    rows = file.query(
        f"SELECT * FROM events WHERE kind IN ({','.join('?' * len(kinds))})"
        f" AND step BETWEEN ? AND ? {'AND agent = ?' if agent else ''} ORDER BY id",
        *kinds,
        since,
        until,
        *([agent] if agent else []),
    )
    return [_event(*row) for row in rows]


def latest(file: RunFile, kind: EventKind, agent: str, until: int) -> Event | None:
    rows = file.query(
        "SELECT * FROM events WHERE agent = ? AND kind = ? AND step <= ? "
        "ORDER BY step DESC, id DESC LIMIT 1",
        agent,
        kind,
        until,
    )
    return _event(*rows[0]) if rows else None


def event_numbered(file: RunFile, number: int) -> Event:
    return _event(*file.query("SELECT * FROM events WHERE id = ?", number)[0])


def _event(id_: int, step: int, kind: str, agent: str, data: str) -> Event:
    return Event(id_, step, EventKind(kind), agent, json.loads(data))


def conversations(file: RunFile, until: int) -> list[Talk]:
    """Each conversation once. One still under way has the lines spoken so far."""
    talks: dict[int, Talk] = {}
    kinds = (EventKind.TALK_START, EventKind.UTTERANCE, EventKind.WITNESS)
    for event in events(file, *kinds, until=until):
        number = event.data["conversation"]
        if event.kind == EventKind.TALK_START:
            speakers = speakers_in(event)
            talks[number] = Talk(number, event.id, event.step, speakers, event.data["address"])
        elif event.kind == EventKind.UTTERANCE:
            talks[number].utterances.append(event)
        else:
            talks[number].sightings.append(event)
    return list(talks.values())


def count_by_pair(talks: Iterable[Talk]) -> Counter[tuple[str, str]]:
    return Counter(pair for talk in talks for pair in talk.pairs)


def statements(file: RunFile, until: int, last_event: int) -> list[Statement]:
    return [
        statement_of(event)
        for event in events(file, EventKind.HISTORY, until=until)
        if event.id <= last_event
    ]


def statement_of(event: Event) -> Statement:
    declared = Declaration(**event.data["declared"]) if "declared" in event.data else None
    return Statement(event.agent, event.data["text"], event.data["source"], declared)


def released_by(file: RunFile, isolation: Event) -> str | None:
    """Who was released by this isolation. Isolating another person releases with no event."""
    shocks = events(file, EventKind.ISOLATE, EventKind.RELEASE, until=isolation.step)
    last = next((one for one in reversed(shocks) if one.id < isolation.id), None)
    is_replaced = last and last.kind == EventKind.ISOLATE and last.agent != isolation.agent
    return last.agent if last and is_replaced else None


def tile_at(file: RunFile, name: str, step: int) -> Tile:
    walk = latest(file, EventKind.WALK, name, step)
    if walk is None:
        return file.town.residents[file.town.roster.index(name)].start_tile
    x, y = walk.data["start"]
    return after_moves((x, y), walk.data["moves"][: step - walk.step])


def plan_at(file: RunFile, name: str, step: int, *, detailed: bool = True) -> list[Block]:
    """All that the agent had planned by a step, from the start of the run."""
    kinds = [EventKind.PLAN, EventKind.REPLAN, *([EventKind.BREAK_DOWN] if detailed else [])]
    agenda: list[Block] = []
    for event in events(file, *kinds, until=step, agent=name):
        blocks = [decode(Block, json.dumps(block)) for block in event.data["blocks"]]
        if event.kind == EventKind.BREAK_DOWN:
            agenda = refine(agenda, decode(Block, json.dumps(event.data["whole"])), blocks)
        else:
            agenda = overlay(agenda, blocks)
    return agenda


def system_measures(file: RunFile, until: int) -> list[Measured]:
    changes = events(file, EventKind.MEASURE, until=until)
    return [one for event in changes for one in measures_in(file, event)]


def measures_in(file: RunFile, event: Event) -> list[Measured]:
    system = "" if event.data["system"] == file.town.model else event.data["system"]
    return [(event.step, system, name, value) for name, value in event.data["values"].items()]


def drawings_at(file: RunFile, step: int) -> list[dict[str, Any]]:
    """The latest drawing of each system that is running at the step."""
    sql = (
        "SELECT data FROM events WHERE kind = ? AND step <= ? AND json_extract(data, '$.system') "
        "= ? ORDER BY step DESC, id DESC LIMIT 1"
    )
    systems = file.checkpoint(step).config.settings.systems
    found = (row for name in systems for row in file.query(sql, EventKind.DRAWING, step, name))
    return [json.loads(data) for (data,) in found]


def ties_in(logged: Iterable[Event]) -> list[Tie]:
    """The ties of systems that these events begin, end or show, in order."""
    return [Tie(*tie) for event in logged for tie in event.data.get("ties", ())]


def last_planted(file: RunFile, until: int) -> int:
    """The id of the last event by which a statement was put into memory from outside."""
    sql = "SELECT coalesce(max(id), 0) FROM events WHERE kind IN ({}) AND step <= ?"
    kinds = (EventKind.HISTORY, EventKind.NEWS, *PLANTINGS)
    return int(file.query(sql.format(",".join("?" * len(kinds))), *kinds, until)[0][0])
