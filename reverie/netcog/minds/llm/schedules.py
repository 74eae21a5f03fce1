"""From the times and places that a model writes to blocks that fit the world."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from netcog.core.clock import minutes, planned_date
from netcog.minds.llm.parsing import BadReplyError, pick
from netcog.minds.llm.town_replies import Detour, Outing
from netcog.minds.town_questions import PlanDay
from netcog.town.agenda import SLEEPING, Block, clip
from netcog.town.map.tiles import Place, building_of, room_of
from netcog.town.text.relations import fold

HOME = "home"
_SLEEP_WORDS = re.compile(r"(sleep(s|ing)?|asleep|go(es|ing)? to (bed|sleep)|bedtime)\b", re.I)
_WHEREABOUTS = re.compile(r"(at|in|on|out|with) ", re.I)
_SUBJECT = re.compile(r"^(?:i am|i'm|i will be|is|you are) ", re.I)
_GERUND = re.compile(
    r"(?:\w+ly )?(?!(?:morning|evening|bring|sing|ring|spring)\b)[\w-]+ing\b", re.I
)
_ENTRY = re.compile(r"([01]?\d|2[0-4]):([0-5]\d)(?: ?- ?\d\d?:\d\d)?,? (\S.*?) ?@ ?(\S.*)")
_SMALL_HOURS_END = 6
_SHORTEST_STEP = minutes(10)
_LONGEST_STEP_TEXT = 60

Menu = dict[str, str]
"""Addresses by the label that the model is shown."""


class _Entry(NamedTuple):
    start: datetime
    activity: str
    room: str


def place_menu(places: Sequence[Place], home: str, *, with_homes: bool, most: int) -> Menu:
    """Build a menu: own room, then public rooms, and homes' shared rooms if `with_homes`."""
    is_shared = {p.address: p.residential and "bed" not in p.objects for p in places}
    own_house = [room for room, shared in is_shared.items() if shared and _same_house(room, home)]
    public = [place.address for place in places if not place.residential]
    others = [room for room, shared in is_shared.items() if shared and room not in own_house]
    rooms = ([*own_house, *public, *others] if with_homes else public)[:most]
    short = {room: _short_label(room, is_own=room in own_house) for room in rooms}
    uses = Counter([HOME, *short.values()])
    return {HOME: home} | {
        label if uses[label] == 1 else _full_label(room): room for room, label in short.items()
    }


def _full_label(room: str) -> str:
    return room.split(":", 1)[1].replace(":", ": ")


def _short_label(room: str, *, is_own: bool) -> str:
    """Label a room briefly, as "home: kitchen" or "Hobbs Cafe", since plans name many."""
    _, building, name = room.split(":")
    if is_own:
        return f"{HOME}: {name}"
    return building if name.casefold() in building.casefold() else _full_label(room)


def _same_house(room: str, other: str) -> bool:
    return building_of(room) == building_of(other)


def usual_day(question: PlanDay, menu: Menu) -> list[str]:
    """A day that the persona's routine could give, written as a plan's entries are.

    Chances and places are drawn here, since a small model copies "the park or the cafe" as it is.
    """
    date, key = planned_date(question.start), question.key
    labels = {room: label for label, room in menu.items()}
    entries = []
    for number, habit in enumerate(question.persona.routine):
        start = date + minutes(habit.start)
        is_ahead = start + minutes(habit.minutes) > question.start
        if is_ahead and habit.is_kept_on(date) and key.happens(habit.chance, f"habit {number}"):
            place = labels.get(room_of(key.choose(habit.places, f"habit {number} place")), HOME)
            entries.append(f"{max(start, question.start):%H:%M} {habit.activity} @ {place}")
    return entries


def day_from(lines: Sequence[str], question: PlanDay, menu: Menu) -> tuple[Block, ...]:
    """Turn a plan's lines into blocks, each lasting until the next begins."""
    entries: list[_Entry] = []
    for line in lines:
        entry, earliest = _entry_in(line, question, menu), entries[-1].start if entries else None
        if earliest and entry.start < earliest and entry.start.hour < _SMALL_HOURS_END:
            entry = entry._replace(start=entry.start + timedelta(days=1))
        if earliest and entry.start < earliest:
            raise BadReplyError(
                f"{entry.start:%H:%M} comes after {earliest:%H:%M}, so put the times in order"
            )
        entries.append(entry)
    home = question.persona.home
    before = "getting ready for the day" if question.already_up else SLEEPING
    entries = [_Entry(datetime.min, before, home), *entries, *_bedtime_after(entries[-1], question)]
    ends = [*(entry.start for entry in entries[1:]), datetime.max]
    day = (
        _block(entry.start, end, entry.activity, entry.room, question)
        for entry, end in zip(entries, ends, strict=True)
    )
    return tuple(clip(day, question.start, question.end))


def _entry_in(line: str, question: PlanDay, menu: Menu) -> _Entry:
    if (found := _ENTRY.fullmatch(line)) is None:
        raise BadReplyError(f"{line[:60]!r} is not written as HH:MM activity @ place")
    start = planned_date(question.start) + timedelta(hours=int(found[1]), minutes=int(found[2]))
    # The routine's words are the user's own, in whatever language.
    is_usual = any(found[3] == habit.activity for habit in question.persona.routine)
    return _Entry(start, found[3] if is_usual else _phrase(found[3]), _room_named(found[4], menu))


def _room_named(said: str, menu: Menu) -> str:
    """Find a room by its menu label, its full label, or a building with one known room."""
    rooms_in = Counter(map(building_of, menu.values()))
    other_names = {_full_label(room): room for room in menu.values()} | {
        building_of(room): room for room in menu.values() if rooms_in[building_of(room)] == 1
    }
    names = other_names | menu
    return names[pick(said, names)]


def _bedtime_after(last: _Entry, question: PlanDay) -> list[_Entry]:
    """A plan that runs out of entries before bed ends at the persona's usual bedtime."""
    if last.activity == SLEEPING:
        return []
    sleeps = (habit.start for habit in question.persona.routine if habit.activity == SLEEPING)
    usual = planned_date(question.start) + minutes(next(sleeps, 23 * 60))
    return [_Entry(max(usual, last.start + minutes(60)), SLEEPING, question.persona.home)]


def _block(start: datetime, end: datetime, activity: str, room: str, question: PlanDay) -> Block:
    if activity != SLEEPING:
        return Block(start, end, activity, room)
    has_bed = any(place.address == room and "bed" in place.objects for place in question.places)
    return Block(start, end, SLEEPING, f"{room}:bed" if has_bed else room)


def _phrase(activity: str) -> str:
    """Reword an activity to complete both "<name> is ..." and "<name> decided on ...".

    Words that would not, such as "exercise" or "drinks tea", are quoted instead.
    """
    text = _SUBJECT.sub("", activity).rstrip(".") or activity
    if _SLEEP_WORDS.match(text):
        return SLEEPING
    first, space, rest = text.partition(" ")
    if _WHEREABOUTS.match(text):
        return f"spending time {first.lower()} {rest}"
    return first.lower() + space + rest if _GERUND.match(text) else f'seeing to "{text}"'


def actions_from(steps: Sequence[str], whole: Block, room: Place) -> tuple[Block, ...]:
    """Split a block equally among steps. A step that names an object is done at that object."""
    length = whole.end - whole.start
    # A small model's last step can ramble on, and every onlooker would remember all of it.
    steps = [step for step in steps if len(step) <= _LONGEST_STEP_TEXT][: length // _SHORTEST_STEP]
    if not steps:
        raise BadReplyError("the steps are too long, so write each in a few words")
    each = minutes(length / minutes(1) // len(steps))
    starts = [whole.start + number * each for number in range(len(steps))]
    blocks = []
    for step, (start, end) in zip(steps, pairwise([*starts, whole.end]), strict=True):
        named = (
            one for one in room.objects if re.search(rf"\b{re.escape(fold(one))}\b", fold(step))
        )
        used = max(named, key=len, default=None)
        place = f"{room.address}:{used}" if used else whole.place
        blocks.append(replace(whole, start=start, end=end, place=place, detail=_phrase(step)))
    return tuple(blocks)


def block_from(change: Detour | Outing | None, now: datetime, menu: Menu) -> Block | None:
    """Return a change's block. A detour starts now; an outing today, or tomorrow if over."""
    if change is None:
        return None
    start = now.replace(second=0)
    if isinstance(change, Outing):
        start = start.replace(hour=change.hour, minute=change.minute)
        start += timedelta(days=start + minutes(change.minutes) <= now)
    place = menu[pick(change.place, menu)]
    return Block(start, start + minutes(change.minutes), _phrase(change.activity), place)
