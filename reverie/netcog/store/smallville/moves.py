"""A run's event log as Smallville's steps: where everyone is, and what they do and say."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from netcog.engine.journal import EventKind
from netcog.store import eventlog
from netcog.store.eventlog import Event, Talk
from netcog.store.imported import import_of
from netcog.store.runfile import RunFile
from netcog.town.agenda import SLEEPING
from netcog.town.map.routes import after_moves
from netcog.town.map.tiles import Tile

Said = list[tuple[str, str]]
Moves = dict[str, dict[str, Any]]
"""By name, the four fields of a movement file."""


class _Stance(NamedTuple):
    tile: Tile
    description: str
    chat: Said | None


def transcript_of(talk: Talk) -> Said:
    return [(line.agent, line.data["text"]) for line in talk.utterances]


def emoji_for(description: str, *, is_talking: bool) -> str:
    """Choose an emoji for talking, sleeping or anything else. netcog stores none."""
    return "💬" if is_talking else "😴" if description.startswith(SLEEPING) else "🙂"


def first_placed_step(file: RunFile) -> int:
    return imported.positions_from if (imported := import_of(file)) else 0


def moves_of(file: RunFile, talks: Sequence[Talk], last: int) -> Iterator[tuple[int, Moves]]:
    """Each step before `last` at which positions are known. A move names the next step's tile."""
    stances = enumerate(pairwise(_stances(file, talks, last)), start=first_placed_step(file))
    for step, (now, following) in stances:
        yield step, {name: _move(now[name], following[name].tile) for name in now}


def _move(stance: _Stance, to: Tile) -> dict[str, object]:
    return {
        "movement": to,
        "pronunciatio": emoji_for(stance.description, is_talking=bool(stance.chat)),
        "description": stance.description,
        "chat": stance.chat,
    }


def _stances(file: RunFile, talks: Sequence[Talk], last: int) -> Iterator[dict[str, _Stance]]:
    kinds = (EventKind.WALK, EventKind.ACTION, EventKind.TALK_START, EventKind.TALK_END)
    due: dict[int, list[Event]] = defaultdict(list)
    for event in eventlog.events(file, *kinds, until=last):
        # A conversation still shows at the step of its last line.
        due[event.step + (event.kind == EventKind.TALK_END)].append(event)
    by_id, first = {talk.id: talk for talk in talks}, first_placed_step(file)
    stances = {
        one.persona.name: _Stance(one.start_tile, f"idle @ {one.persona.home}", None)
        for one in file.town.residents
    }
    ahead: dict[str, Iterator[str]] = {}
    for step in range(last + 1):
        for name, letters in list(ahead.items()):
            if letter := next(letters, ""):
                stances[name] = stances[name]._replace(tile=after_moves(stances[name].tile, letter))
            else:
                del ahead[name]
        for event in due.pop(step, ()):
            name, data = event.agent, event.data
            if event.kind == EventKind.WALK:
                stances[name] = stances[name]._replace(tile=tuple(data["start"]))
                ahead[name] = iter(data["moves"])
            elif event.kind == EventKind.ACTION:
                description = f"{data['text']} @ {data['address']}"
                stances[name] = stances[name]._replace(description=description)
            else:
                talk = by_id[data["conversation"]]
                said = transcript_of(talk) if event.kind == EventKind.TALK_START else None
                for speaker in talk.speakers:
                    stances[speaker] = stances[speaker]._replace(chat=said or None)
        if step >= first:
            yield dict(stances)
