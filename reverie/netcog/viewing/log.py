"""One event of the log, in its conversation if it has one. Reports link their quotes here."""

import json
from typing import Any

from netcog.core.clock import Clock
from netcog.core.codec import decode
from netcog.engine.journal import EventKind
from netcog.store import eventlog, spread
from netcog.store.eventlog import Event
from netcog.store.runfile import RunFile
from netcog.town.agenda import Block
from netcog.town.map.tiles import where
from netcog.viewing import catalog, readable
from netcog.viewing.query import Json, NotFoundError, Query

_OF_A_TALK = (EventKind.TALK_START, EventKind.UTTERANCE, EventKind.WITNESS)
_TITLES = {
    EventKind.BREAK_DOWN: "Plan in detail",
    EventKind.REPLAN: "Change of plan",
    EventKind.RSVP: "Reply to an invitation",
    EventKind.ISOLATE: "Isolation",
    EventKind.REMOVE: "Removal",
    EventKind.DORMANT: "Not yet in town",
    EventKind.ARRIVE: "Arrival in town",
    EventKind.CLOSE: "Closure",
    EventKind.SHUT: "Closure by a system",
    EventKind.PERSONA: "A new routine",
    EventKind.REOPEN: "Reopening",
    EventKind.TELL: "News is told",
    EventKind.GATHER: "A gathering is planned",
    EventKind.ANNOUNCE: "A policy is announced",
    EventKind.DELIVERY: "Said outside a conversation",
    EventKind.READ: "Read on a channel",
    EventKind.NOTICE: "Noticed on a channel",
    EventKind.TIE: "Ties begin or end",
    EventKind.ATTEND: "Arrival at a gathering",
}


def log_page(run: str, query: Query) -> Json:
    with catalog.opened(run) as file:
        event = _event_of(file, query.get("event") or "")
        clock, number = Clock(file.town.start), event.data.get("conversation")
        context: dict[str, Any] = {
            "entry": catalog.find(run, "run"),
            "event": event,
            "step": event.step,
            "now": clock.time_at(event.step),
            "mind": file.checkpoint(event.step).config.mind,
        }
        if number is None:
            data = dict(event.data)
            blocks = data.pop("blocks", None)
            if whole := data.get("whole"):
                data["whole"] = _block_in_words(whole)
            if event.kind == EventKind.ISOLATE and (released := eventlog.released_by(file, event)):
                data["also releases"] = released
            context["title"] = _TITLES.get(event.kind) or readable.label(event.kind)
            context["fields"] = {readable.label(k): readable.lines(v) for k, v in data.items()}
            if blocks:
                context["fields"]["Plan"] = list(map(_block_in_words, blocks))
        else:
            context |= _conversation(file, number, event.data.get("utterance", event.id), clock)
    return context


def _block_in_words(stored: object) -> str:
    block = decode(Block, json.dumps(stored))
    return f"{block.start:%H:%M} to {block.end:%H:%M}: {block.description} {where(block.place)}"


def _event_of(file: RunFile, typed: str) -> Event:
    found = catalog.is_number(typed) and file.query(
        "SELECT kind, step FROM events WHERE id = ?", int(typed)
    )
    if not found:
        missing = f"has no event {typed}" if typed else "has a page for each event"
        raise NotFoundError(
            f"The log of '{file.path.parent.name}' {missing}. "
            f"Choose one from 1 to {file.checkpoint().last_event}, as in ?event=1."
        )
    kind, step = found[0]
    at_the_step = eventlog.events(file, EventKind(kind), since=step, until=step)
    return next(event for event in at_the_step if event.id == int(typed))


def _conversation(file: RunFile, number: int, marked: int, clock: Clock) -> dict[str, Any]:
    ((first, last),) = file.query(
        "SELECT min(step), max(step) FROM events WHERE kind IN (?, ?, ?) "
        "AND json_extract(data, '$.conversation') = ?",
        *_OF_A_TALK,
        number,
    )
    around = eventlog.events(file, *_OF_A_TALK, since=first, until=last)
    start, *later = (event for event in around if event.data["conversation"] == number)
    stories = spread.stories(file, last).values()
    lines = [
        {
            "line": line,
            "time": clock.time_at(line.step),
            "is_marked": line.id == marked,
            "told": [
                {"story": story, "hearing": hearing, "before": story.hearings[line.agent]}
                for story in stories
                for hearing in story.hearings.values()
                if hearing.utterance == line.id
            ],
        }
        for line in later
        if line.kind == EventKind.UTTERANCE
    ]
    personas = {one.persona.name: one.persona for one in file.town.residents}
    return {
        "speakers": [personas[name] for name in eventlog.speakers_in(start)],
        "place": where(start.data["address"]),
        "lines": lines,
        "witnesses": [event.agent for event in later if event.kind == EventKind.WITNESS],
    }
