"""A routine and a sociability for personas who come with prose alone, as Smallville's do."""

import re
from collections.abc import Iterator, Sequence

from netcog.town.agenda import SLEEPING
from netcog.town.map.tiles import Place, building_of, room_of
from netcog.town.town import Habit, Persona

_HOUR = 60
_DAY = 24 * _HOUR
_TIME = r"(midnight|noon|\d{1,2}(?::\d\d)? ?[ap]m|\d{1,2}:\d\d)"
_OUTGOING = ("friendly", "outgoing", "hospitable", "energetic", "enthusiastic", "warm", "loud")
_RESERVED = ("analytical", "logical", "independent", "reflective", "shy", "quiet", "rude")


def sociability_of(persona: Persona) -> float:
    if persona.sociability is not None:
        return persona.sociability
    traits = _words(persona.innate)
    lean = len(traits.intersection(_OUTGOING)) - len(traits.intersection(_RESERVED))
    return min(max(0.5 + 0.15 * lean, 0.1), 0.9)


def routine_of(persona: Persona, places: Sequence[Place]) -> tuple[Habit, ...]:
    """The declared routine. One without sleep is filled in from stated hours and known places."""
    if any(habit.activity == SLEEPING for habit in persona.routine):
        return persona.routine
    return (*(habit for habit in _inferred(persona, places) if habit.places), *persona.routine)


def _inferred(persona: Persona, places: Sequence[Place]) -> Iterator[Habit]:
    bed = _time_after("bed", persona.lifestyle, 23 * _HOUR)
    wake = _time_after("wake", persona.lifestyle, 7 * _HOUR)
    dinner = _time_after("dinner", persona.lifestyle, 18 * _HOUR)
    public = [place for place in places if not place.residential]
    house = [place for place in places if building_of(place.address) == building_of(persona.home)]
    own_room = [place for place in house if place.address == persona.home]

    table = (
        _spots(house, "room table", "dining table") or _spots(house, "cooking") or (persona.home,)
    )
    desk = _spots(own_room, "desk", "easel") or (persona.home,)
    anywhere = tuple(place.address for place in public)
    cafe, park = _spots(public, "cafe") or anywhere, _spots(public, "park", "garden") or anywhere
    yield Habit(bed, (wake - bed) % _DAY, SLEEPING, _spots(own_room, "bed") or (persona.home,))
    yield Habit(9 * _HOUR, 3 * _HOUR, "working", desk)
    yield Habit(14 * _HOUR, 2 * _HOUR, "working", desk + _spots(public, "library table"))
    yield Habit(wake + 40, 40, "having breakfast", table)
    yield Habit(9 * _HOUR + 30, 40, "having a coffee", cafe, chance=0.35)
    yield Habit(11 * _HOUR, 40, "shopping", _spots(public, "store shelf", "product"), chance=0.35)
    yield Habit(12 * _HOUR + 15, 50, "having lunch", cafe[:1] + table[:1])
    yield Habit(16 * _HOUR, 45, "taking a walk", park, chance=0.5)
    yield Habit(dinner, 50, "having dinner", table)
    evening = _spots(public, "bar", "pub") + _spots(house, "sofa")
    yield Habit(20 * _HOUR, 80, "unwinding", evening, chance=0.6)
    if not persona.routine:
        yield from _occupation(persona, public)


def _occupation(persona: Persona, public: Sequence[Place]) -> Iterator[Habit]:
    """Yield a day's work, at the first public place that the persona's text mentions."""
    for text in (persona.daily_plan_req, persona.learned):
        if workplace := _first_place_in(text, public):
            break
    else:
        return
    times = [_minutes_of(time) for time in re.findall(_TIME, text.casefold())]
    start = times[0] if times else 9 * _HOUR
    end = times[1] if len(times) > 1 and times[1] > start else start + 6 * _HOUR
    said = _words(text)
    counters = [name for name in workplace.objects if name.startswith("behind")]
    if counters and said & {"open", "counter", "owner", "keeper"}:
        counter = max(counters, key=lambda name: len(_words(name) & said))
        address = f"{workplace.address}:{counter}"
        yield Habit(start, end - start, "serving customers", (address,), fixed=True)
    elif said & {"teach", "classe", "student"}:
        activity = "teaching" if "teach" in said else "studying"
        yield Habit(start, min(end - start, 3 * _HOUR), activity, (workplace.address,), fixed=True)
    else:
        yield Habit(start, 150, "spending the morning out", (workplace.address,))


def _first_place_in(text: str, places: Sequence[Place]) -> Place | None:
    """Find the first place mentioned. Two adjacent words of a building's name are enough."""
    said = " ".join(_stems(text))
    mentions = []
    for place in places:
        name = _stems(building_of(place.address))
        phrases = [" ".join(name[i : i + 2]) for i in range(max(len(name) - 1, 1))]
        if place.objects and (found := [said.index(p) for p in phrases if p in said]):
            room_is_named = place.address.split(":")[2].casefold() in said
            mentions.append((-len(found), min(found), not room_is_named, place.address, place))
    return min(mentions, key=lambda mention: mention[:4])[4] if mentions else None


def _spots(places: Sequence[Place], *wanted: str) -> tuple[str, ...]:
    """Objects with any of the wanted phrases in their name, except the staff's counters."""
    return tuple(
        f"{room_of(place.address)}:{name}"
        for place in places
        for name in place.objects
        if not name.startswith("behind") and any(_words(w) <= _words(name) for w in wanted)
    )


def _stems(text: str) -> list[str]:
    words = re.findall(r"\w+", text.casefold())
    return [word.removesuffix("s") for word in words if word not in ("the", "and", "of", "s")]


def _words(text: str) -> set[str]:
    return set(_stems(text))


def _time_after(word: str, text: str, default: int) -> int:
    found = re.search(rf"{word}[^,.;]*?{_TIME}", text.casefold())
    return _minutes_of(found[1]) if found else default


def _minutes_of(time: str) -> int:
    if time in ("midnight", "noon"):
        return 0 if time == "midnight" else 12 * _HOUR
    hour, minute, *_ = (*map(int, re.findall(r"\d+", time)), 0)
    if time.endswith("m"):
        hour = hour % 12 + (12 if time.endswith("pm") else 0)
    return (hour * _HOUR + minute) % _DAY
