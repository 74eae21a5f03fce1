"""What a protocol's `[[event]]` may say. docs/what-if.md describes each key."""

from datetime import date, time
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, PlainValidator, model_validator

from netcog.experiment.protocols.fields import MOST_STEPS, Texts, Whole, as_list
from netcog.world.source_files import SourceError, Table

_MOST_EVENTS = 100
_NEEDED = {"tell": ("to",), "gather": ("host", "place", "time")}
_OPTIONAL = {
    "tell": ("label",),
    "gather": ("minutes", "label"),
    "announce": ("to",),
    "isolate": ("initiate_only",),
    **dict.fromkeys(("release", "remove", "close", "reopen"), ()),
}


def _as_typed(value: object) -> object:
    """TOML has dates and times of its own, which people write without quotes."""
    return str(value) if isinstance(value, date | time) else value


def _step_or_time(value: object) -> int | str:
    value = _as_typed(value)
    if isinstance(value, str):
        return int(value) if value.strip().isdecimal() and len(value) < 8 else value
    if type(value) is not int or not 0 <= value <= MOST_STEPS:
        raise SourceError(f'give a step from 0 to {MOST_STEPS:,}, or a time such as "day 3 09:00"')
    return value


class Event(Table):
    at: Annotated[int | str, PlainValidator(_step_or_time)] | None = None
    """None is when the arms part."""
    tell: str | None = None
    gather: str | None = None
    announce: str | None = None
    isolate: str | None = None
    release: Literal[True] | None = None
    remove: str | None = None
    close: str | None = None
    reopen: str | None = None

    to: Texts | None = None
    label: str | None = None
    host: str | None = None
    place: str | None = None
    time: Annotated[str, BeforeValidator(_as_typed)] | None = None
    minutes: Whole | None = None
    initiate_only: bool | None = None

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        given = [key for key, value in self if value is not None and key != "at"]
        kinds = [key for key in given if key in _OPTIONAL]
        if len(kinds) != 1:
            raise SourceError(
                f"an event has exactly one of {', '.join(_OPTIONAL)}. Give each its own table"
            )
        kind, needed = kinds[0], _NEEDED.get(kinds[0], ())
        if lacking := [key for key in needed if key not in given]:
            raise SourceError(f"{kind} needs {' and '.join(lacking)}. Add that")
        if stray := [key for key in given if key not in (kind, *needed, *_OPTIONAL[kind])]:
            raise SourceError(f"{stray[0]} does not go with {kind}. Remove it")
        return self


Events = Annotated[list[Event], BeforeValidator(as_list), Field(max_length=_MOST_EVENTS)]
