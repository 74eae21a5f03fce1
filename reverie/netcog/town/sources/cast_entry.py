"""One person's entry in a cast: its keys, and how a spreadsheet's row fills them."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from netcog.town.sources.history import HISTORY_COLUMNS
from netcog.town.sources.problems import SourceError
from netcog.town.sources.toml_files import TomlTable, checked_name
from netcog.town.text.relations import fold

DAY_MINUTES = 24 * 60
_DAY_BEGINS = 4 * 60
"""A routine's day runs from 04:00 to 04:00, so 01:00 is late at night and is stored as 25:00."""
_CLOCK = r"([01]?\d|2[0-8])(?:[:.h]([0-5]\d))? ?(?:([ap])\.?m\.?)?"
_SPAN = re.compile(rf"{_CLOCK} ?(?:[-\u2013\u2014]|to) ?{_CLOCK}")
_LIST_BREAK = re.compile("[;\uff1b]")

Days = Literal["every day", "weekdays", "weekends"]


def minute_of_routine(hour: int, minute: int) -> int:
    return (hour * 60 + minute - _DAY_BEGINS) % DAY_MINUTES + _DAY_BEGINS


def _read_span(text: object) -> tuple[int, int]:
    """The start and the length, in minutes."""
    match = _SPAN.fullmatch(fold(text)) if isinstance(text, str) else None
    # In "1-5pm", the start could be either half of the day.
    if match is None or bool(match[3]) != bool(match[6]):
        raise SourceError(f"'{text}' is not a span of time. Write it as \"09:00-17:30\"")
    start, end = _minute(*match.groups("")[:3]), _minute(*match.groups("")[3:])
    minutes = (end - start) % DAY_MINUTES
    if not 0 < minutes <= 16 * 60:
        raise SourceError(
            f"'{text}' must last from a minute to 16 hours. Use the 24-hour clock, start first"
        )
    return start, minutes


def _minute(hour: str, minute: str, half: str) -> int:
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    return minute_of_routine(hours, int(minute or 0))


def checked_person(name: str) -> str:
    name = checked_name(name)
    if not any(map(str.isalnum, name)):
        raise SourceError(
            f"'{name}' has no letter. If a spreadsheet lost them, save it as 'CSV UTF-8' or .xlsx"
        )
    return name


_Span = Annotated[tuple[int, int], BeforeValidator(_read_span)]
_Prose = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)]
_Text = Annotated[_Prose, StringConstraints(min_length=1)]
_Places = Annotated[list[_Text], BeforeValidator(lambda at: [at] if isinstance(at, str) else at)]


class HabitEntry(TomlTable):
    time: _Span
    doing: _Text
    at: _Places = Field(min_length=1, max_length=50)
    chance: float = Field(default=1.0, gt=0, le=1)
    fixed: bool = False


class CastEntry(TomlTable):
    name: Annotated[str, AfterValidator(checked_person)]
    home: _Text
    age: int | None = Field(default=None, ge=0, le=150)
    innate: _Prose = ""
    learned: _Prose = ""
    currently: _Prose = ""
    lifestyle: _Prose = ""
    daily_plan_req: _Prose = ""
    sociability: float | None = Field(default=None, ge=0, le=1)
    group: _Prose = ""
    job: _Prose = ""
    leaning: float | None = Field(default=None, ge=-1, le=1)
    knows: _Places | None = None
    work: _Text | None = None
    hours: _Span = (9 * 60, 8 * 60)
    days: Days = "weekdays"
    doing: _Text = "working"
    sleep: _Span | None = None
    every_day: list[HabitEntry] = Field(default_factory=list, max_length=100)
    weekdays: list[HabitEntry] = Field(default_factory=list, max_length=100)
    weekends: list[HabitEntry] = Field(default_factory=list, max_length=100)


_OTHER_NAMES = {
    "traits": "innate",
    "biography": "learned",
    "news": "currently",
    "workplace": "work",
}
_KEYS = [key for key in CastEntry.model_fields if key not in ("every_day", "weekdays", "weekends")]
CAST_COLUMNS = (*_KEYS, *_OTHER_NAMES, *HISTORY_COLUMNS)


def entry_of_row(cells: Mapping[str, str]) -> dict[str, object]:
    """Convert a spreadsheet row to the entry that cast.toml would have."""
    texts = {_OTHER_NAMES.get(column, column): text for column, text in cells.items()}
    entry: dict[str, object] = {key: text for key, text in texts.items() if key in _KEYS}
    for key in texts.keys() & {"age", "sociability", "leaning"}:
        entry[key] = _number(texts[key])
    if "knows" in texts:
        entry["knows"] = [name for name in _LIST_BREAK.split(texts["knows"]) if name.strip()]
    if "days" in texts:
        entry["days"] = fold(texts["days"])
    return entry


def _number(text: str) -> object:
    """Parse a number, allowing a decimal comma or a per cent sign. Return other text as is."""
    try:
        number = float(text.strip("'% ").replace(",", "."))
    except ValueError:
        return text
    return number / 100 if text.endswith("%") else number
