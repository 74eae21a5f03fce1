"""Reading a cast, from cast.toml or a table: who lives where, and how they spend their days."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from netcog.town.agenda import SLEEPING
from netcog.town.map.addresses import Directory, UncheckableError
from netcog.town.map.tiles import TownMap, building_of
from netcog.town.sources.cast_entry import (
    CAST_COLUMNS,
    DAY_MINUTES,
    CastEntry,
    Days,
    HabitEntry,
    checked_person,
    entry_of_row,
)
from netcog.town.sources.problems import Findings, SourceError
from netcog.town.sources.sheets import Grid
from netcog.town.sources.toml_files import MAX_PEOPLE, TomlTable, problems_in, read_toml
from netcog.town.text.relations import fold
from netcog.town.town import Habit, Persona

MAX_TOML_MEGABYTES = 20

Entries = list[tuple[str, dict[str, Any]]]
"""Each person's place in the file, and their keys."""
Found = TypeVar("Found")


@dataclass(frozen=True)
class Member:
    persona: Persona
    knows: tuple[str, ...] | None
    """The rooms of the buildings that the person knows. None means all public rooms."""


@dataclass
class Cast:
    names: list[str] = field(default_factory=list)
    """Everyone's name, even if their entry has a mistake, so other files can be checked."""
    members: dict[str, Member] = field(default_factory=dict)


class _CastFile(TomlTable):
    person: list[dict[str, Any]]


def entries_in_toml(path: Path) -> Entries:
    people = read_toml(path, _CastFile, max_megabytes=MAX_TOML_MEGABYTES).person
    return [
        (f"person '{person['name']!s:.80}'" if person.get("name") else f"person {number}", person)
        for number, person in enumerate(people, start=1)
    ]


def entries_in_grid(grid: Grid, findings: Findings) -> Entries:
    if not {"name", "home"} <= set(grid.columns):
        raise SourceError("the header needs the columns Name and Home")
    grid.check_columns(CAST_COLUMNS, findings)
    return [(row.place, entry_of_row(row.cells)) for row in grid.rows]


def read_cast(path: Path, entries: Entries, town_map: TownMap | None, findings: Findings) -> Cast:
    """Read a cast. Without a map, check everything except places, and create no members."""
    if not 0 < len(entries) <= MAX_PEOPLE:
        raise SourceError(f"a cast needs 1 to {MAX_PEOPLE:,} people, and this has {len(entries):,}")
    directory = Directory(town_map, findings) if town_map else None
    cast = Cast()
    places: dict[str, str] = {}
    for place, keys in entries:
        with suppress(SourceError):  # reported with the rest of the entry
            name = checked_person(str(keys.get("name", "")))
            if fold(name) in places:
                problem = f"the person '{name}' is there twice, first as {places[fold(name)]}"
                findings.add(path, place, f"{problem}. Rename or remove one")
            else:
                places[fold(name)] = place
                cast.names.append(name)
        entry = _checked_entry(path, place, keys, findings)
        if directory and (member := _Casting(path, place, directory, findings).member(entry)):
            cast.members[entry.name] = member
    return cast


def _checked_entry(path: Path, place: str, keys: dict[str, Any], findings: Findings) -> CastEntry:
    """Validate an entry, dropping each faulty key so that the rest can still be checked."""
    known = CastEntry.model_fields
    for key in keys:
        if key not in known:
            hint = findings.hint(key, known)
            problem = f"unknown key '{key}'.{hint} The keys here are {', '.join(known)}"
            findings.add(path, place, problem)
    keys = {key: value for key, value in keys.items() if key in known}
    try:
        entry = CastEntry.model_validate(keys)
    except ValidationError as error:
        for within, problem in problems_in(error, keys):
            findings.add(path, f"{place}, {within}", problem)
        faulty = {problem["loc"][0] for problem in error.errors()}
        sound = {key: value for key, value in keys.items() if key not in faulty}
        entry = CastEntry.model_validate({"name": "Nobody", "home": "nowhere"} | sound)
        return entry.model_copy(update=dict.fromkeys(map(str, faulty & {"name", "home"}), ""))
    with findings.at(path, place):
        _check_routine(entry)
    return entry


def _check_routine(entry: CastEntry) -> None:
    habits = [*entry.every_day, *entry.weekdays, *entry.weekends]
    if any(fold(doing) == SLEEPING for doing in (entry.doing, *(one.doing for one in habits))):
        raise SourceError("the night's sleep goes in the key 'sleep'. Call a daytime one 'napping'")
    if habits and entry.sleep is None:
        raise SourceError('a routine needs both sleep and habits. Add sleep = "23:00-07:00"')
    if entry.work is None and (given := entry.model_fields_set & {"hours", "days", "doing"}):
        raise SourceError(f"'{min(given)}' is given, but no 'work'. Name the place, or write home")


@dataclass
class _Casting:
    """Builds one cast member, and reports each of their places that is not on the map."""

    path: Path
    place: str
    directory: Directory
    findings: Findings

    def member(self, entry: CastEntry) -> Member | None:
        home = next(self._found(self.directory.lodge, filter(None, [entry.home])), "")
        routine = self._routine(entry, home)
        known = self._found(self.directory.rooms_in, entry.knows or ())
        rooms = tuple(room for building in known for room in building)
        if not (home and entry.name):
            return None
        persona = Persona(
            name=entry.name,
            age=entry.age,
            innate=entry.innate,
            learned=entry.learned,
            currently=entry.currently,
            lifestyle=_lifestyle(entry),
            daily_plan_req=entry.daily_plan_req or _working_day(entry, routine),
            home=home,
            routine=tuple(sorted(routine, key=lambda habit: habit.start)),
            sociability=entry.sociability,
            group=entry.group,
            leaning=entry.leaning,
            job=entry.job,
        )
        return Member(persona, None if entry.knows is None else rooms)

    def _routine(self, entry: CastEntry, home: str) -> list[Habit]:
        """Build a person's routine, with their work first if they have any."""

        def addresses(places: list[str]) -> tuple[str, ...]:
            checkable = (at for at in places if home or fold(at.split(":")[0]) != "home")
            return tuple(self._found(lambda at: self.directory.find(at, home), checkable))

        lists: dict[Days, list[HabitEntry]] = {
            "every day": entry.every_day,
            "weekdays": entry.weekdays,
            "weekends": entry.weekends,
        }
        habits = [
            Habit(*habit.time, habit.doing, addresses(habit.at), habit.chance, habit.fixed, days)
            for days, listed in lists.items()
            for habit in listed
        ]
        if habits and entry.sleep:
            habits.append(Habit(*entry.sleep, SLEEPING, (f"{home}:bed",)))
        if entry.work:
            work = addresses([entry.work])
            habits.insert(0, Habit(*entry.hours, entry.doing, work, fixed=True, days=entry.days))
        return [habit for habit in habits if habit.places]

    def _found(self, find: Callable[[str], Found], places: Iterable[str]) -> Iterator[Found]:
        for typed in places:
            try:
                yield find(typed)
            except SourceError as error:
                self.findings.add(self.path, self.place, str(error))
            except UncheckableError:
                pass


def _lifestyle(entry: CastEntry) -> str:
    """Return the lifestyle text, with the hours of sleep unless it comes with habits."""
    if entry.sleep is None or (
        entry.lifestyle and (entry.every_day + entry.weekdays + entry.weekends)
    ):
        return entry.lifestyle
    bed, wake = _clock_times(*entry.sleep)
    return f"{entry.name} goes to bed at {bed} and wakes up at {wake}. {entry.lifestyle}".strip()


def _working_day(entry: CastEntry, routine: list[Habit]) -> str:
    """Describe a person's job, workplace and hours in a sentence for their persona."""
    if not (entry.work and routine):
        return ""
    start, end = _clock_times(*entry.hours)
    days = entry.days if entry.days == "every day" else f"on {entry.days}"
    building = building_of(routine[0].places[0])
    return f"{entry.name} is {entry.doing} at {building} from {start} to {end} {days}."


def _clock_times(start: int, minutes: int) -> list[str]:
    return [f"{at % DAY_MINUTES // 60:02}:{at % 60:02}" for at in (start, start + minutes)]
