"""The kinds of value that a protocol's keys take."""

import re
from collections.abc import Callable, Iterable
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from netcog.core.clock import STEPS_PER_HOUR, STEPS_PER_MINUTE
from netcog.town.sources.problems import SourceError
from netcog_analysis.base.errors import NetcogError, did_you_mean

MOST_STEPS = 10**6
_STEPS_IN = {"d": 24 * STEPS_PER_HOUR, "h": STEPS_PER_HOUR, "m": STEPS_PER_MINUTE}
_LENGTH = re.compile(r"(\d{1,7}) ?(days?|d|hours?|h|minutes?|min) ?")


def as_mistake(check: Callable[[Any], Any]) -> AfterValidator:
    """Wrap a check, so that its error is reported with the file and the key."""

    def validate(value: Any) -> Any:
        try:
            return check(value)
        except NetcogError as error:
            raise SourceError(str(error).removesuffix(".")) from None

    return AfterValidator(validate)


def check_known(typed: str, known: Iterable[str], what: str) -> None:
    if typed not in (known := list(known)):
        raise SourceError(
            f"unknown {what} '{typed}'.{did_you_mean(typed, known)} Choose from {', '.join(known)}"
        )


def not_a_flag(value: object) -> object:
    if isinstance(value, bool):
        raise SourceError("give a number or text, not true or false")
    return value


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _in_steps(value: object) -> object:
    if not isinstance(value, str) or (typed := " ".join(value.casefold().split())).isdecimal():
        return not_a_flag(value)
    if not typed or _LENGTH.sub("", typed):
        raise SourceError(
            f"cannot read '{value:.60}' as a length of time. Give a number of steps, or write it "
            'as "2 days" or "1 day 12 hours"'
        )
    return sum(int(count) * _STEPS_IN[unit[0]] for count, unit in _LENGTH.findall(typed))


Whole = Annotated[int, BeforeValidator(not_a_flag)]
Length = Annotated[int, BeforeValidator(_in_steps)]
"""In steps, however it was written."""
Folded = Annotated[str, AfterValidator(lambda text: text.strip().casefold())]
Words = Annotated[list[Folded], BeforeValidator(as_list)]
Texts = Annotated[list[str], BeforeValidator(as_list)]
