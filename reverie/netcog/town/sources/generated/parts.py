"""The words and buildings of parts.toml."""

from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator

from netcog.town.sources.toml_files import TomlTable, read_toml

_Words = Annotated[list[str], BeforeValidator(str.split)]


class BuildingDesign(TomlTable):
    """A kind of building."""

    rooms: dict[str, str]
    objects: dict[str, str]
    plan: str
    title: str = ""
    doing: str = ""
    """What one does there."""
    at: str = ""
    """The object or the room where one does it."""
    trades: tuple[str, ...] = ()


class Parts(TomlTable):
    first_names: _Words
    surnames: _Words
    place_openings: _Words
    place_endings: _Words
    backgrounds: list[str]
    hobbies: list[str]
    projects: list[str]
    traits: dict[str, tuple[_Words, _Words]]
    homes: list[BuildingDesign]
    venues: dict[str, BuildingDesign]
    workplaces: list[BuildingDesign]


@cache
def parts() -> Parts:
    return read_toml(Path(__file__).with_name("parts.toml"), Parts)
