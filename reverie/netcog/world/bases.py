"""Finding base towns, the user's before the bundled ones, and loading them.

A town is a folder with map.toml, cast.toml, bases.toml and history files.
"""

import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path, PureWindowsPath
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, RootModel

from netcog.world.agenda import SLEEPING
from netcog.world.cast_source import minute_of_routine, read_cast
from netcog.world.history import read_history
from netcog.world.map_source import read_map
from netcog.world.relations import fold
from netcog.world.source_files import (
    Name,
    SourceError,
    Table,
    mistakes_in,
    read_toml,
    refuse_repeats,
)
from netcog.world.town import Persona, Resident, Statement, Town
from netcog.world.townmap import Tile, TownMap, building_of, room_of
from netcog_analysis.errors import NetcogError, did_you_mean

BUNDLED_TOWNS = Path(__file__).parent / "towns"
_BASES_FILE = "bases.toml"
_SMALLVILLE_HISTORIES = ("agent_history_init_n3.csv", "agent_history_init_n25.csv")


def checked_base_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w-]{0,79}", name):
        raise SourceError("name a base with up to 80 letters, digits, '_' and '-'")
    return name


def _checked_file_name(name: str) -> str:
    if name in ("", "..") or PureWindowsPath(name).name != name:
        raise SourceError("give the bare name of a file in the town's folder")
    return name


def _checked_people(names: list[str]) -> list[str]:
    refuse_repeats(names, "person")
    return names


def _checked_start(start: object) -> datetime:
    if not isinstance(start, datetime) or start.tzinfo or start.second or start.microsecond:
        raise SourceError("write a date and a whole minute, without quotes: 2023-02-13 08:00:00")
    if not 1000 <= start.year < 3000:
        raise SourceError("choose a year from 1000 to 2999")
    return start


class _Base(Table):
    start: Annotated[datetime, BeforeValidator(_checked_start)]
    people: Annotated[list[Name], Field(min_length=1), AfterValidator(_checked_people)] | None = (
        None
    )
    history: Annotated[str, AfterValidator(_checked_file_name)] | None = None


class _Bases(RootModel[dict[Annotated[str, AfterValidator(checked_base_name)], _Base]]):
    pass


def base_names(assets: Sequence[Path] = ()) -> list[str]:
    return sorted({name for path in _bases_files(assets) for name in read_toml(path, _Bases).root})


def load_base(name: str, assets: Sequence[Path] = ()) -> Town:
    path, base = _find_base(name, assets)
    folder = path.parent.name
    town_map = read_map(find_asset(f"{folder}/map.toml", assets))
    cast_path = find_asset(f"{folder}/cast.toml", assets)
    cast = read_cast(cast_path, town_map)
    by_folded = {fold(person): person for person in cast}
    people = base.people or list(cast)
    if problems := [
        f"{name}, people: '{person}' is not in {cast_path}.{did_you_mean(person, cast)} "
        "Correct the name, or add the person"
        for person in people
        if fold(person) not in by_folded
    ]:
        raise mistakes_in(path, problems)
    roster = sorted(by_folded[fold(person)] for person in people)
    return Town(
        name=name,
        map=town_map,
        residents=_settle([cast[person] for person in roster], town_map, base.start),
        start=base.start,
        history=_history(folder, base.history, roster, assets),
    )


def find_asset(relative: str, assets: Sequence[Path] = ()) -> Path:
    """A file such as "the_ville/map.toml", from the first folder that has it."""
    typed = PureWindowsPath(relative)  # reads both kinds of slash
    if typed.anchor or ".." in typed.parts:
        raise NetcogError(
            f"'{relative}' leads outside the assets folders. "
            "Give a town's folder and a file in it, as in the_ville/agent_history_init_n15.csv."
        )
    roots = [*assets, BUNDLED_TOWNS]
    for root in roots:
        path = root.joinpath(*typed.parts)
        try:
            if path.is_file():
                return path
        except OSError as error:
            raise NetcogError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    known = [path.relative_to(root).as_posix() for root in roots for path in root.glob("*/*.*")]
    raise NetcogError(
        f"There is no file '{relative}' in {' or '.join(map(str, roots))}."
        f"{did_you_mean(relative, known)} Correct the name, or put the file there."
    )


def _bases_files(assets: Sequence[Path]) -> list[Path]:
    """The user's first. Their file adds to a bundled one, and replaces bases of the same name."""
    return [
        path
        for root in (*assets, BUNDLED_TOWNS)
        for path in sorted(root.glob(f"[!.]*/{_BASES_FILE}"))
    ]


def _find_base(name: str, assets: Sequence[Path]) -> tuple[Path, _Base]:
    found = [
        (path, bases[name])
        for path in _bases_files(assets)
        if name in (bases := read_toml(path, _Bases).root)
    ]
    if not found:
        names = base_names(assets)
        raise NetcogError(
            f"There is no base town '{name}'.{did_you_mean(name, names)} "
            f"The bases are {', '.join(names)}."
        )
    first = found[0][0]
    for other, _ in found[1:]:
        if other.parent.parent == first.parent.parent:
            raise NetcogError(f"Both {first} and {other} have a base '{name}'. Rename one of them.")
    return found[0]


def _history(
    folder: str, file_name: str | None, roster: list[str], assets: Sequence[Path]
) -> tuple[Statement, ...]:
    if file_name is None:
        return ()
    if file_name in _SMALLVILLE_HISTORIES:
        # Stanford's files have the names of ours, but tell the past of Stanford's cast.
        assets = [root for root in assets if not _is_smallville_map(root / folder)]
    return tuple(read_history(find_asset(f"{folder}/{file_name}", assets), roster))


def _is_smallville_map(folder: Path) -> bool:
    return (folder / "matrix").is_dir() and not (folder / _BASES_FILE).is_file()


def _settle(personas: list[Persona], town_map: TownMap, start: datetime) -> tuple[Resident, ...]:
    public_rooms = {room for room, place in town_map.places.items() if not place.residential}
    taken: set[Tile] = set()
    residents = []
    for persona in personas:
        tiles = town_map.tiles_of[_place_at(persona, start)]
        middle = len(tiles) // 2
        tile = next((tile for tile in tiles[middle:] + tiles if tile not in taken), tiles[0])
        taken.add(tile)
        house = building_of(persona.home)
        known = (
            public_rooms
            | {room for room in town_map.places if building_of(room) == house}
            | {room_of(place) for habit in persona.routine for place in habit.places}
        )
        residents.append(Resident(persona, tile, tuple(sorted(known))))
    return tuple(residents)


def _place_at(persona: Persona, time: datetime) -> str:
    """Where the routine is sure to have someone at that time; otherwise their own room."""
    minute = minute_of_routine(time.hour, time.minute)
    days = ("every day", "weekdays" if time.weekday() < 5 else "weekends")
    for habit in sorted(persona.routine, key=lambda habit: not habit.fixed):
        is_sure = habit.chance == 1 and len(habit.places) == 1 and habit.activity != SLEEPING
        if is_sure and habit.days in days and 0 <= minute - habit.start < habit.minutes:
            return habit.places[0]
    return persona.home
