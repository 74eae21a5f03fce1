"""A series of numbers as a sentence that someone could remember."""

import re
from collections.abc import Iterator, Sequence

from netcog.minds.templates import shorten
from netcog.scenario.schema import Trend
from netcog.scenario.tables import Point, TrendTable

_LONGEST_LABEL = 120
_RATE = re.compile(r"%|\bper ?cent|\bpct\b", re.IGNORECASE)


def trends_in(table: TrendTable) -> Iterator[Trend]:
    for label, points in table.series.items():
        first, last = min(one.line for one in points), max(one.line for one in points)
        unit = f"sheet '{table.sheet}', row" if table.sheet else "line"
        place = f"{unit} {first}" if first == last else f"{unit}s {first}-{last}"
        text = _in_words(shorten(label[0].upper() + label[1:], _LONGEST_LABEL), points)
        yield Trend(text=text, source=f"{table.path.name}, {place}")


def _in_words(label: str, points: Sequence[Point]) -> str:
    first, last = points[0], points[-1]
    if first.value == last.value:
        text = f"{label} was {_stated(first)}, and the same in {last.period}"
    else:
        verb = "rose" if last.value > first.value else "fell"
        text = f"{label} {verb} from {_stated(first)} to {_stated(last)}"
        # Skip rates: a percentage change in a percentage would be misread as percentage points.
        is_rate = first.amount.after == "%" or _RATE.search(label)
        if first.value > 0 and last.value >= 0 and not is_rate:
            text += f" ({last.value / first.value - 1:+.1%})"
    for name, pick in (("peak", max), ("low", min)):
        extreme = pick(points, key=lambda point: point.value)
        if extreme.value not in (first.value, last.value):
            text += f", with a {name} of {_stated(extreme)}"
    return f"{text}."


def _stated(point: Point) -> str:
    sign = "-" * (point.value < 0)
    digits = f"{abs(point.value):,.15g}"
    if point.amount.before and digits[-2:-1] == ".":  # Money has two decimals.
        digits += "0"
    return f"{sign}{point.amount.before}{digits}{point.amount.after} in {point.period}"
