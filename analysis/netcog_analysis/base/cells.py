"""Numbers, flags and times as spreadsheets and R write them back.

Each parser raises ValueError with words that complete "the cell ...".
"""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import product

_MISSING = frozenset({"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "null", "NULL", "None"})
_FLAG_WORDS = {"true": True, "yes": True, "false": False, "no": False}
_DECIMAL = re.compile(r"[+-]?\d{1,15}([.,]\d+)?([eE][+-]?\d{1,2})?")
_GROUPED = re.compile(r"([1-9]\d{0,2}(?:[.,' ]\d{3}){1,4})([.,]0{1,2})?")
_SPREADSHEET_DAY = re.compile(r"\d{5}([.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)

_CLOCKS = ("%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p")
_PLAIN_DATES = ("%Y %m %d", "%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y", "%d %b %y")
_DAY_FIRST = ("%d %m %Y", "%d %m %y")
_MONTH_FIRST = ("%m %d %Y", "%m %d %y")


def is_missing(text: str) -> bool:
    return text in _MISSING


def name(text: str) -> str:
    if is_missing(text):
        raise ValueError("must hold a name. Fill it in, or delete the row")
    return text


def optional_name(text: str) -> str:
    return "" if is_missing(text) else text


def _whole_readings(text: str) -> set[int]:
    """Return each whole number that the text could mean: `1.000` is 1 or 1000, by locale."""
    text = text.removeprefix("'")
    readings = set()
    if _DECIMAL.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
        readings.add(int(number))
    if grouped := _GROUPED.fullmatch(text):
        readings.add(int(re.sub(r"\D", "", grouped[1])))
    return readings


def count(text: str) -> int:
    readings = _whole_readings(text)
    if len(readings) > 1:
        raise ValueError(f"could mean {min(readings)} or {max(readings)}. Write plain digits")
    if not readings or min(readings) < 0:
        raise ValueError("must be a whole number, 0 or more. Correct it")
    return readings.pop()


def small_number(text: str) -> int | None:
    """A whole number that cannot be in the thousands, such as a rank. None if it is not one."""
    if text.casefold() in _FLAG_WORDS:
        return int(_FLAG_WORDS[text.casefold()])
    return min(_whole_readings(text), default=None)


def flag(text: str) -> bool:
    number = small_number(text)
    if number not in (0, 1):
        raise ValueError("must be 0 or 1. Correct it")
    return bool(number)


def time_readings(text: str) -> tuple[datetime | None, datetime | None]:
    """Parse a time both ways: with the day first, and with the month first."""
    if _SPREADSHEET_DAY.fullmatch(text):
        seconds = round(float(text.replace(",", ".")) * 86_400)
        return (_SPREADSHEET_EPOCH + timedelta(seconds=seconds),) * 2
    if ":" in text:
        with suppress(ValueError):
            return (datetime.fromisoformat(text).replace(tzinfo=None),) * 2
    words = " ".join(re.split(r"[-/., ]+", text))
    day_first = _first_match(words, _DAY_FIRST + _PLAIN_DATES)
    month_first = _first_match(words, _MONTH_FIRST + _PLAIN_DATES)
    if day_first is None and month_first is None:
        raise ValueError("must be a date and a time. Write it like 2026-02-13 13:00:00")
    return day_first, month_first


def _first_match(words: str, dates: tuple[str, ...]) -> datetime | None:
    for date, clock in product(dates, _CLOCKS):
        with suppress(ValueError):
            return datetime.strptime(words, f"{date} {clock}")
    return None
