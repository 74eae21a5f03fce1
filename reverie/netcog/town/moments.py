"""Parsing the simulated times that a researcher types."""

import re
from contextlib import suppress
from datetime import datetime, timedelta

from netcog_analysis.base.errors import NetcogError

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY = r"day ?(?P<day>[1-9]\d{0,3})|(?P<date>\d{4}-\d\d-\d\d)"
_TIME = r"(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d)(?::00)?| ?(?=[ap]m)) ?(?P<half>[ap]m)?"
_MOMENT = re.compile(rf"(?:(?:{_DAY}|(?P<weekday>{'|'.join(_WEEKDAYS)}))(?:,? (?:at )?|t))?{_TIME}")


def read_moment(typed: str, start: datetime, now: datetime) -> datetime:
    """Parse a time. Day 1 is `start`'s date. A bare time or weekday is the next from `now`."""
    if match := _MOMENT.fullmatch(" ".join(typed.casefold().split())):
        with suppress(ValueError):
            return _moment(match, start, now)
    raise NetcogError(
        f"Cannot read the time '{typed}'. Write it as 17:00, 'day 2 17:00', 'Tuesday 17:00' or "
        "'2023-02-14 17:00'."
    )


def _moment(match: re.Match[str], start: datetime, now: datetime) -> datetime:
    hour = int(match["hour"])
    if match["half"]:
        hour = datetime.strptime(f"{hour}{match['half']}", "%I%p").hour
    day = start + timedelta(days=int(match["day"]) - 1) if match["day"] else now
    if match["date"]:
        day = datetime.fromisoformat(match["date"])
    elif match["weekday"]:
        day += timedelta(days=(_WEEKDAYS.index(match["weekday"]) - now.weekday()) % 7)
    moment = day.replace(hour=hour, minute=int(match["minute"] or 0), second=0)
    if moment < now and not (match["day"] or match["date"]):
        moment += timedelta(days=7 if match["weekday"] else 1)
    return moment
