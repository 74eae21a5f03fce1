"""Periods and amounts, as tables of statistics write them."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from netcog_analysis.base import cells

Moment = tuple[int, ...]
"""A period's sort key: a year, and then perhaps a month and a day."""

_NO_VALUE = frozenset({"-", "..", "...", ".", ":", "\u2013", "\u2014", "x", "n.a.", "\u2026", "/"})
# Footnote flags: Eurostat's letters in order, and then other offices' marks. "bn", "cr" and "m" are
# not flags, because they scale the number.
_FLAG = (
    r"(?!bn|cr)(?=[a-z])b?c?d?e?f?i?n?p?r?s?u?z?(?:@[A-Z])?|@[A-Z]"
    r"|\([A-Za-z]\)|\[[a-z][a-z\d, ]{0,15}\]|[*\u2020]{1,3}"
)
_FLAGGED = re.compile(rf"(?P<figure>.*?[\d%)])(?P<flag> (?:{_FLAG})|(?![a-z])(?:{_FLAG})|[Er])")
_NO_VALUE_FLAGGED = re.compile(rf":? ?\[[a-z]+\]|: ?(?:m|{_FLAG})")
_YEAR = r"(?P<year>(?:1[89]|2[01])\d\d)"
_PERIODS = tuple(
    map(
        re.compile,
        (
            rf"{_YEAR}[-/. ]?m?(?P<month>0[1-9]|1[0-2])",
            rf"{_YEAR}[-/ m](?P<month>[1-9])",
            rf"(?P<month>0?[1-9]|1[0-2])[-/.]{_YEAR}",
            rf"(?:fy ?|x)?{_YEAR}(?:[.,]0+| ?[-/\u2013] ?\d\d(?:\d\d)?| \[yr\d+\]| ?\(?[a-z*]\)?)?",
            rf"{_YEAR}[-. ]?q0?(?P<quarter>[1-4])",
            rf"{_YEAR}[-. ]?[sh](?P<month>[12])",
            rf"{_YEAR}(?: ?m13|jj00|kw0(?P<quarter>[1-4])|mm(?P<month>\d\d))",  # BLS and CBS
            rf"q(?P<quarter>[1-4])[-/ ]?{_YEAR}",
            rf"{_YEAR}[- ]?w(?P<month>\d\d?)",
            r"(?:day|week|month|quarter|year|wave|period) ?(?P<year>\d{1,4})",
        ),
    )
)
_MONTHS = ("%b %Y", "%B %Y", "%Y %b", "%Y %B", "%b %y")
_AMOUNT = re.compile(
    r"(?P<sign>[-+(]?) ?(?P<before>(?:[A-Z]{0,2}[$\xa3\u20ac\xa5\u20b9])?) ?(?P<inner>-?)"
    r"(?P<digits>[.,]?\d[\d.,' ]{0,30}?)(?P<power>[eE][-+]?\d\d?)?"
    r" ?(?P<after>[%$\xa3\u20ac\xa5\u20b9]?)\)?"
)
_WITH_POINT = re.compile(r"(?:[1-9]\d{0,2}(?:[,' ]\d{2,3})*[,' ]\d{3}|\d*)(?:\.\d+)?")
_TYPESET = str.maketrans("\u2212\u2019", "-'")
_SWAPPED = str.maketrans(",.", ".,")


def is_empty(text: str) -> bool:
    return cells.is_missing(text) or text in _NO_VALUE or bool(_NO_VALUE_FLAGGED.fullmatch(text))


def is_flag(text: str) -> bool:
    return bool(re.fullmatch(_FLAG, text))


def is_fiscal_year(text: str) -> bool:
    found = re.fullmatch(r"(\d{4})[-/](\d\d)(?: ?\[.*\])?", text)
    return bool(found and (int(found[1]) + 1) % 100 == int(found[2]))


def date_of_day_number(text: str) -> str:
    """Convert a spreadsheet's five-digit day number (1954 to 2064) to a date. Keep other text."""
    if re.fullmatch(r"[2-5]\d{4}([.,]0+)?", text) and (time := cells.time_readings(text)[0]):
        return str(time.date())
    return text


def frequency(period: str, moment: Moment) -> str:
    if len(moment) > 2:
        return "daily"
    if not moment[1]:
        return "yearly"
    letter = re.search(r"(?<![a-z])[qwsh](?=\d)", period.casefold().replace("kw", "q"))
    return {"q": "quarterly", "w": "weekly"}.get(letter[0], "half-yearly") if letter else "monthly"


def moments(text: str) -> tuple[Moment | None, Moment | None]:
    """Parse a period both ways, day first and month first. A reading that fails is None."""
    folded = re.sub(r" ?\[(?!yr)[^]]*\]$", "", text.casefold().removeprefix("'"))
    if len(folded) > 40 or not any(map(str.isdigit, folded)):
        return None, None
    for pattern in _PERIODS:
        if found := pattern.fullmatch(folded):
            parts = found.groupdict()
            month = int(parts.get("month") or 0) or 3 * int(parts.get("quarter") or 0)
            return ((int(parts["year"]), month),) * 2
    for layout in _MONTHS:
        with suppress(ValueError):
            time = datetime.strptime(re.sub(r"[-/ ]+", " ", folded), layout)
            # Python takes Jan-65 for 2065.
            return ((time.year - 100 * ("%y" in layout and time.year > 2045), time.month),) * 2
    if len(re.findall(r"\d+|[a-z]+", folded)) >= 3:
        with suppress(ValueError):
            day_first, month_first = cells.time_readings(text if ":" in text else f"{text} 00:00")
            return _moment(day_first), _moment(month_first)
    return None, None


def _moment(time: datetime | None) -> Moment | None:
    return time.timetuple()[:6] if time else None


@dataclass(frozen=True)
class Amount:
    readings: dict[str, float]
    """The value for each possible decimal mark. "1,234" has two readings."""
    before: str
    after: str
    flag: str


def amount(text: str) -> Amount | None:
    text = unicodedata.normalize("NFKC", text[:100]).removeprefix("'").translate(_TYPESET)
    flagged = _FLAGGED.fullmatch(text)
    found = _AMOUNT.fullmatch(flagged["figure"] if flagged else text)
    if found is None:
        return None
    sign = "-" if found["inner"] or found["sign"] in ("-", "(") else ""
    readings = {
        mark: float(sign + re.sub(r"[,' ]", "", digits) + (found["power"] or ""))
        for mark, digits in ((".", found["digits"]), (",", found["digits"].translate(_SWAPPED)))
        if _WITH_POINT.fullmatch(digits)
    }
    flag = flagged["flag"].strip() if flagged else ""
    return Amount(readings, found["before"], found["after"], flag) if readings else None
