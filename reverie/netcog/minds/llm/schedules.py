"""From the times and places that a model writes to blocks that fit the world."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import accumulate

from netcog.minds.llm.parsing import pick
from netcog.minds.llm.town_replies import Action, Detour, Entry, Outing
from netcog.minds.town_questions import PlanDay
from netcog.world.agenda import SLEEPING, Block, clip
from netcog.world.clock import DAY_TURNS_AT, minutes, planned_date
from netcog.world.townmap import Place, building_of

HOME = "home"
NO_OBJECT = "none"
_MEANS_ASLEEP = re.compile(r"(sleep(s|ing)?|asleep|go(es|ing)? to (bed|sleep)|bedtime)\b", re.I)
_SUBJECT = re.compile(r"^(?:i am|i'm|is) ", re.I)

Menu = dict[str, str]
"""Addresses by the label that the model is shown."""


def place_menu(places: Sequence[Place], home: str, *, with_homes: bool, most: int) -> Menu:
    """Own room first, then public rooms, then, if wanted, the shared rooms of homes."""
    is_shared = {p.address: p.residential and "bed" not in p.objects for p in places}
    own_house = [room for room, shared in is_shared.items() if shared and _same_house(room, home)]
    public = [place.address for place in places if not place.residential]
    others = [room for room, shared in is_shared.items() if shared and room not in own_house]
    rooms = [*own_house, *public, *others] if with_homes else public
    return {HOME: home} | {room.split(":", 1)[1].replace(":", ": "): room for room in rooms[:most]}


def _same_house(room: str, other: str) -> bool:
    return building_of(room) == building_of(other)


def day_from(entries: Sequence[Entry], question: PlanDay, menu: Menu) -> tuple[Block, ...]:
    """Each entry lasts until the next. Before the first, the agent is asleep or already at it."""
    date = planned_date(question.start)
    by_start = {_time_on(date, entry): entry for entry in entries}
    starts = sorted(by_start)
    day = [
        _block(
            start, end, by_start[start].activity, menu[pick(by_start[start].place, menu)], question
        )
        for start, end in zip(starts, [*starts[1:], datetime.max], strict=True)
    ]
    before = "getting ready for the day" if question.already_up else SLEEPING
    day.insert(0, _block(datetime.min, starts[0], before, question.persona.home, question))
    return tuple(clip(day, question.start, question.end))


def _time_on(date: datetime, entry: Entry) -> datetime:
    offset = timedelta(hours=entry.hour, minutes=entry.minute)
    return date + offset + timedelta(days=offset < DAY_TURNS_AT)


def _block(start: datetime, end: datetime, activity: str, room: str, question: PlanDay) -> Block:
    if not _MEANS_ASLEEP.match(_phrase(activity)):
        return Block(start, end, _phrase(activity), room)
    has_bed = any(place.address == room and "bed" in place.objects for place in question.places)
    return Block(start, end, SLEEPING, f"{room}:bed" if has_bed else room)


def _phrase(activity: str) -> str:
    """So that it completes "<name> is ..."."""
    text = _SUBJECT.sub("", activity).rstrip(".") or activity
    return text[0].lower() + text[1:] if text.split()[0].endswith("ing") else text


def actions_from(actions: Sequence[Action], whole: Block, room: Place) -> tuple[Block, ...]:
    """Stretched or squeezed in proportion, so that they fill the block exactly."""
    length, total = whole.end - whole.start, sum(action.minutes for action in actions)
    ends = [
        min(whole.start + minutes(round(length / minutes(1) * elapsed / total)), whole.end)
        for elapsed in accumulate(action.minutes for action in actions)
    ]
    ends[-1] = whole.end
    blocks = []
    for action, start, end in zip(actions, [whole.start, *ends], ends, strict=False):
        used = pick(action.object or NO_OBJECT, dict.fromkeys([*room.objects, NO_OBJECT]))
        place = f"{room.address}:{used}" if used in room.objects else whole.place
        if start < end:
            blocks.append(
                replace(whole, start=start, end=end, place=place, detail=_phrase(action.doing))
            )
    return tuple(blocks)


def block_from(change: Detour | Outing | None, now: datetime, menu: Menu) -> Block | None:
    """A detour starts now. An outing starts at that hour's next coming, or has just begun."""
    if change is None:
        return None
    start = now.replace(second=0)
    if isinstance(change, Outing):
        start = start.replace(hour=change.hour, minute=change.minute)
        start += timedelta(days=start + minutes(change.minutes) <= now)
    place = menu[pick(change.place, menu)]
    return Block(start, start + minutes(change.minutes), _phrase(change.activity), place)
