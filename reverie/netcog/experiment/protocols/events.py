"""What a protocol's `[[event]]` may say: when, one act, and that act's other arguments."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, model_validator

from netcog.acts.arguments import as_typed, syntax_of
from netcog.acts.value_types import MOST_STEPS, as_list
from netcog.core import registry
from netcog.town.sources.problems import SourceError
from netcog_analysis.base.errors import did_you_mean

_MOST_EVENTS = 100


def _step_or_time(value: object) -> int | str:
    value = as_typed(value)
    if isinstance(value, str):
        return int(value) if value.strip().isdecimal() and len(value) < 8 else value
    if type(value) is not int or not 0 <= value <= MOST_STEPS:
        raise SourceError(f'give a step from 0 to {MOST_STEPS:,}, or a time such as "day 3 09:00"')
    return value


class Event(BaseModel):
    """One key names the act and holds its first argument, as in `remove = "hub"`.

    An act with no argument takes `true`.
    """

    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True)

    at: Annotated[int | str, PlainValidator(_step_or_time)] | None = None
    """None is when the arms part."""

    @property
    def kind(self) -> str:
        return _kind_among(self.model_extra or {})

    @property
    def arguments(self) -> dict[str, Any]:
        return _arguments_of(self.kind, self.model_extra or {})

    @model_validator(mode="before")
    @classmethod
    def _is_one_act(cls, table: object) -> object:
        if not isinstance(table, dict):
            return table
        given = {key: value for key, value in table.items() if key != "at" and value is not None}
        syntax = syntax_of(kind := _kind_among(given))
        keys = {name: kind if name == syntax.subject else name for name in syntax.parameters}
        needed = (keys[one.name] for one in syntax.parameters.values() if one.default is one.empty)
        if stray := [key for key in given if key not in (kind, *keys.values())]:
            hint = did_you_mean(stray[0], keys.values())
            raise SourceError(f"{stray[0]} does not go with {kind}.{hint} Remove it")
        if lacking := [key for key in needed if key not in given]:
            raise SourceError(
                f"{kind} needs {' and '.join(lacking)}. Add that as a key of its own, as in "
                f"{{ {kind} = ..., {lacking[0]} = ... }}"
            )
        if syntax.subject is None and given[kind] is not True:
            raise SourceError(f"write {kind} = true")
        checked = syntax.table.model_validate(_arguments_of(kind, given))
        values = checked.model_dump(mode="json", exclude_unset=True)
        return {"at": table.get("at"), kind: True} | {keys[k]: v for k, v in values.items()}


def _kind_among(keys: dict[str, Any]) -> str:
    known = registry.of_kind("act")
    kinds = [key for key in keys if key in known]
    # An argument may have the name of another act.
    kinds = [
        one for one in kinds if all(one not in syntax_of(k).parameters for k in kinds if k != one)
    ]
    if len(kinds) != 1:
        hints = (did_you_mean(key, known) for key in keys if not kinds)
        raise SourceError(
            f"an event has exactly one of {', '.join(known)}.{next(filter(None, hints), '')} Give "
            "each its own table, and list the file of an act of your own under plugins"
        )
    return kinds[0]


def _arguments_of(kind: str, given: dict[str, Any]) -> dict[str, Any]:
    subject = syntax_of(kind).subject
    others = {key: value for key, value in given.items() if key != kind}
    return {subject: given[kind], **others} if subject else others


Events = Annotated[list[Event], BeforeValidator(as_list), Field(max_length=_MOST_EVENTS)]
