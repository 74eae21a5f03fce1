"""Finding base towns, the user's before the bundled ones, and loading them.

A town is a folder. Its bases.toml names its bases; without one, the folder is the one base.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path, PureWindowsPath
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, RootModel

from netcog.town.sources.folder import TownFolder, files_for
from netcog.town.sources.problems import Findings, SourceError
from netcog.town.sources.start_positions import settle
from netcog.town.sources.toml_files import Name, TomlTable, read_toml, refuse_repeats
from netcog.town.text.name_index import name_index
from netcog.town.town import Statement, Town
from netcog_analysis.base.errors import NetcogError, did_you_mean

BUNDLED_TOWNS = Path(__file__).parent / "bundled"
BASES_FILE = "bases.toml"
_SMALLVILLE_HISTORIES = ("agent_history_init_n3.csv", "agent_history_init_n25.csv")


def checked_base_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w-]{0,79}", name):
        raise SourceError("name a base with up to 80 letters, digits, '_' and '-'")
    return name


def _checked_file_name(name: object) -> object:
    is_bare = (
        isinstance(name, str) and name not in ("", "..") and PureWindowsPath(name).name == name
    )
    if not (is_bare or name is False):
        raise SourceError("give the bare name of a file in the town's folder, or false for none")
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


_FileName = Annotated[str | Literal[False], BeforeValidator(_checked_file_name)]


class Base(TomlTable):
    start: Annotated[datetime, BeforeValidator(_checked_start)] = datetime(2023, 2, 13, 8)
    people: Annotated[list[Name], Field(min_length=1), AfterValidator(_checked_people)] | None = (
        None
    )
    history: _FileName | None = None
    ties: _FileName | None = None


class _Bases(RootModel[dict[Annotated[str, AfterValidator(checked_base_name)], Base]]):
    pass


def base_names(assets: Sequence[Path] = ()) -> list[str]:
    return sorted({name for folder in town_folders(assets) for name in bases_in(folder, assets)})


def load_base(name: str, assets: Sequence[Path] = ()) -> Town:
    folder, base = find_base(name, assets)
    findings = Findings()
    town = assemble(name, base, folder, open_town(folder.name, assets, findings), assets, findings)
    findings.raise_any(f"'netcog town check {name}' lists them all.")
    assert town is not None
    return replace(town, notes=findings.noted())


def open_town(folder_name: str, assets: Sequence[Path], findings: Findings) -> TownFolder:
    return TownFolder([root / folder_name for root in (*assets, BUNDLED_TOWNS)], findings)


def assemble(
    name: str,
    base: Base,
    folder: Path,
    source: TownFolder,
    assets: Sequence[Path],
    findings: Findings,
) -> Town | None:
    """Build a base town. After mistakes it may lack people or statements, or be None."""
    if (cast := source.cast) is None:
        return None
    roster, index = set(), name_index(cast.names)
    for typed in base.people or cast.names:
        if person := index.spelt(typed):
            roster.add(person)
        else:
            hint = findings.hint(typed, cast.names)
            problem = f"'{typed}' is not in {source.cast_path}.{hint} Correct or add the name"
            findings.add(folder / BASES_FILE, f"{name}, people", problem)

    def read(
        part: Callable[[Path | None], list[Statement]], file: str | bool | None
    ) -> list[Statement]:
        with findings.at(folder / BASES_FILE, name):
            if file is not False:
                return part(_named_file(folder.name, str(file), assets) if file else None)
        return []

    # Declarations go first, so that a history which repeats their words adds no second memory.
    history = tuple(
        one
        for one in read(source.ties, base.ties) + read(source.history, base.history)
        if one.owner in roster and (one.declared is None or one.declared.other in roster)
    )
    if source.map is None:
        return None
    members = (cast.members[person] for person in sorted(roster & cast.members.keys()))
    residents = settle(members, source.map, base.start)
    return Town(name, source.map, residents, base.start, history, graph=source.graph())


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


def town_folders(assets: Sequence[Path]) -> list[Path]:
    """List the town folders, the user's first, so that their bases override bundled ones."""
    roots = (*assets, BUNDLED_TOWNS)
    return [folder for root in roots for folder in sorted(root.glob("[!.]*")) if folder.is_dir()]


def bases_in(folder: Path, assets: Sequence[Path]) -> dict[str, Base]:
    if (folder / BASES_FILE).is_file():
        return read_toml(folder / BASES_FILE, _Bases).root
    # A folder that only replaces some files of another town is no base of its own.
    if any((root / folder.name / BASES_FILE).is_file() for root in (*assets, BUNDLED_TOWNS)):
        return {}
    with suppress(SourceError):
        if files_for("cast", folder) or files_for("map", folder):
            return {checked_base_name(folder.name): Base()}
    return {}


def find_base(name: str, assets: Sequence[Path]) -> tuple[Path, Base]:
    """The base, and the folder that defines it."""
    found, unreadable = [], {}
    for folder in town_folders(assets):
        try:
            if base := bases_in(folder, assets).get(name):
                found.append((folder, base))
        except NetcogError as error:
            unreadable[folder.name] = error
    if not found:
        names = base_names(assets)
        raise NetcogError(
            f"There is no base town '{name}'.{did_you_mean(name, names)} "
            f"The bases are {', '.join(names)}."
        )
    first = found[0][0]
    if first.name in unreadable:
        raise unreadable[first.name]
    for other, _ in found[1:]:
        if other.parent == first.parent:
            raise NetcogError(f"Both {first} and {other} have a base '{name}'. Rename one of them.")
    return found[0]


def _named_file(folder: str, file_name: str, assets: Sequence[Path]) -> Path:
    if file_name in _SMALLVILLE_HISTORIES:
        # Skip Stanford's history files: they have the same names as ours, but another cast.
        assets = [root for root in assets if not _is_smallville_map(root / folder)]
    return find_asset(f"{folder}/{file_name}", assets)


def _is_smallville_map(folder: Path) -> bool:
    return (folder / "matrix").is_dir() and not (folder / BASES_FILE).is_file()
