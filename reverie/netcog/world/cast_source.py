"""Reading cast.toml: who lives in a town, where, and how they spend their days."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, StringConstraints

from netcog.world.agenda import SLEEPING
from netcog.world.relations import fold
from netcog.world.source_files import (
    MAX_PEOPLE,
    Name,
    SourceError,
    Table,
    mistakes_in,
    read_toml,
    refuse_repeats,
)
from netcog.world.town import Habit, Persona
from netcog.world.townmap import TownMap, building_of, room_of
from netcog_analysis.errors import did_you_mean

_DAY_MINUTES = 24 * 60
_DAY_BEGINS = 4 * 60
"""A routine's day runs from 04:00 to 04:00, so 01:00 is late at night and is stored as 25:00."""
_CLOCK = r"([01]?\d|2[0-8])[:.]([0-5]\d)"
_SPAN = re.compile(rf"{_CLOCK}\s*(?:[-\u2013\u2014]|to)\s*{_CLOCK}")


def minute_of_routine(hour: int, minute: int) -> int:
    return (hour * 60 + minute - _DAY_BEGINS) % _DAY_MINUTES + _DAY_BEGINS


def _read_span(text: object) -> tuple[int, int]:
    """The start and the length, in minutes."""
    match = _SPAN.fullmatch(text.strip()) if isinstance(text, str) else None
    if match is None:
        raise SourceError(f"'{text}' is not a span of time. Write it as \"09:00-17:30\"")
    hour, minute, end_hour, end_minute = map(int, match.groups())
    start = minute_of_routine(hour, minute)
    minutes = (end_hour * 60 + end_minute - start) % _DAY_MINUTES
    if not 0 < minutes <= 16 * 60:
        raise SourceError(
            f"'{text}' must last from a minute to 16 hours. Use the 24-hour clock, start first"
        )
    return start, minutes


_Span = Annotated[tuple[int, int], BeforeValidator(_read_span)]
_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
_Places = Annotated[list[_Text], BeforeValidator(lambda at: [at] if isinstance(at, str) else at)]


class _HabitSource(Table):
    time: _Span
    doing: _Text
    at: _Places = Field(min_length=1, max_length=50)
    chance: float = Field(default=1.0, gt=0, le=1)
    fixed: bool = False


class _PersonSource(Table):
    name: Name
    age: int = Field(ge=0, le=150)
    innate: _Text
    learned: _Text
    currently: _Text
    lifestyle: _Text
    daily_plan_req: _Text
    home: _Text
    sociability: float | None = Field(default=None, ge=0, le=1)
    group: str = ""
    knows: list[str] | None = None
    sleep: _Span | None = None
    every_day: list[_HabitSource] = Field(default_factory=list, max_length=100)
    weekdays: list[_HabitSource] = Field(default_factory=list, max_length=100)
    weekends: list[_HabitSource] = Field(default_factory=list, max_length=100)


class _CastSource(Table):
    person: list[_PersonSource] = Field(min_length=1, max_length=MAX_PEOPLE)


class _Directory:
    """Finds the address meant by a short form, such as "Hobbs Cafe:cafe table" or "home:desk"."""

    def __init__(self, town_map: TownMap) -> None:
        self._addresses: dict[str, list[str]] = defaultdict(list)
        self._spellings: list[str] = []
        for address in sorted(town_map.tiles_of):
            _, building, room, *thing = address.split(":")
            forms = [address, ":".join([building, room, *thing])]
            # An object with a room's name, as a garden in a garden, is found by its full form.
            short = ":".join([building, *thing])
            if f"{town_map.world}:{short}" not in town_map.places:
                forms.append(short)
            self._spellings += forms[1:]
            for form in forms:
                self._addresses[fold(form)].append(address)

    def find(self, typed: str, home: str = "") -> str:
        parts = [part.strip() for part in typed.split(":")]
        forms = [parts]
        if home and fold(parts[0]) == "home":
            # One's own desk comes before the other desks in the house.
            forms = [[home, *parts[1:]], [building_of(home), *parts[1:]]]
        for form in forms:
            found = self._addresses.get(fold(":".join(form)), [])
            if len(found) == 1:
                return found[0]
            if found:
                choices = ", ".join(f"'{address.split(':', 1)[1]}'" for address in found)
                raise SourceError(f"'{typed}' could be several places. Write one of {choices}")
        hint = did_you_mean(":".join(forms[-1]), self._spellings)
        raise SourceError(
            f"there is no place '{typed}' on the map.{hint} "
            "Write building:room, building:object or building:room:object"
        )


def read_cast(path: Path, town_map: TownMap) -> dict[str, Persona]:
    """Everyone in the file, by name."""
    people = read_toml(path, _CastSource).person
    directory = _Directory(town_map)
    cast, problems = {}, []
    try:
        refuse_repeats((person.name for person in people), "person")
    except SourceError as error:
        problems.append(str(error))
    for person in people:
        try:
            cast[person.name] = _persona(person, town_map, directory)
        except SourceError as error:
            problems.append(f"person '{person.name}': {error}")
    if problems:
        raise mistakes_in(path, problems)
    return cast


def _persona(person: _PersonSource, town_map: TownMap, directory: _Directory) -> Persona:
    home = room_of(directory.find(person.home))
    if "bed" not in town_map.places[home].objects:
        raise SourceError(
            f"the home '{person.home}' has no object named 'bed'. Name the room they sleep in"
        )
    return Persona(
        name=person.name,
        age=person.age,
        innate=person.innate,
        learned=person.learned,
        currently=person.currently,
        lifestyle=person.lifestyle,
        daily_plan_req=person.daily_plan_req,
        home=home,
        routine=_routine(person, home, directory),
        sociability=person.sociability,
        group=person.group,
    )


def _routine(person: _PersonSource, home: str, directory: _Directory) -> tuple[Habit, ...]:
    lists: dict[Literal["every day", "weekdays", "weekends"], list[_HabitSource]] = {
        "every day": person.every_day,
        "weekdays": person.weekdays,
        "weekends": person.weekends,
    }
    habits = [
        Habit(
            *habit.time,
            activity=habit.doing,
            places=tuple(directory.find(place, home) for place in habit.at),
            chance=habit.chance,
            fixed=habit.fixed,
            days=days,
        )
        for days, listed in lists.items()
        for habit in listed
    ]
    if any(fold(habit.activity) == SLEEPING for habit in habits):
        raise SourceError("the night's sleep goes in the key 'sleep'. Call a daytime one 'napping'")
    if bool(habits) != (person.sleep is not None):
        raise SourceError(
            'a routine needs both sleep, as in sleep = "23:00-07:00", and habits under '
            "every_day, weekdays or weekends. Give both, or neither"
        )
    if person.sleep is not None:
        habits.append(Habit(*person.sleep, activity=SLEEPING, places=(f"{home}:bed",)))
    return tuple(sorted(habits, key=lambda habit: habit.start))
