"""Reading the rows of computed tables, and writing their numbers as text."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from netcog_analysis.base.table import Row, Table

SIGNIFICANT = 0.05

UNDEFINED = "\u2013"


class Tables:
    def __init__(self, by_stem: Mapping[str, Table]) -> None:
        self._by_stem = by_stem

    def where(self, stem: str, **wanted: object) -> Sequence[Row]:
        return [
            row
            for row in self._by_stem[stem].rows
            if all(row.get(column) == value for column, value in wanted.items())
        ]

    def first(self, stem: str, **wanted: object) -> Row:
        """Return the first matching row, or an empty row if none matches."""
        return next(iter(self.where(stem, **wanted)), {})

    def beside(self, stem: str, row: Row) -> Row:
        """Another table's row for the same wave, question, truth and pairs."""
        keys = ("wave_id", "question_type", "truth_layer", "window_steps", "pair_scope")
        return self.first(stem, **{key: row.get(key) for key in keys})


def value(row: Row, column: str) -> float | None:
    cell = row.get(column)
    return float(cell) if isinstance(cell, int | float) else None


def count(row: Row, column: str) -> int:
    return int(value(row, column) or 0)


def number(row: Row, column: str, places: int = 2) -> str:
    found = value(row, column)
    return UNDEFINED if found is None else f"{found:z,.{places}f}"


def percent(row: Row, column: str) -> str:
    found = value(row, column)
    if found is None:
        return UNDEFINED
    # Keep a decimal near the ends, so that 99.8% is not shown as 100%.
    return f"{found:.1%}" if 0.99 < found < 1 or 0 < found < 0.01 else f"{found:.0%}"


def with_interval(row: Row, column: str, places: int = 2) -> str:
    if value(row, f"{column}_ci_low") is None:
        return number(row, column, places)
    low, high = (number(row, f"{column}_ci_{end}", places) for end in ("low", "high"))
    return f"{number(row, column, places)} ({low} to {high})"


class _Estimated(Protocol):
    @property
    def value(self) -> float | None: ...
    @property
    def low(self) -> float | None: ...
    @property
    def high(self) -> float | None: ...


def interval_text(row: Row, column: str = "value") -> str:
    """For a row whose interval is in ci_low and ci_high."""
    ends = {f"{column}_{end}": row.get(end) for end in ("ci_low", "ci_high")}
    return with_interval({**row, **ends}, column)


def estimate_text(one: _Estimated, places: int = 2) -> str:
    """As in "0.42 (0.35 to 0.49)"."""
    return with_interval({"x": one.value, "x_ci_low": one.low, "x_ci_high": one.high}, "x", places)


def p_value(row: Row, column: str) -> str:
    found = value(row, column)
    return "< 0.001" if found is not None and found < 0.0005 else number(row, column, 3)


def is_significant(row: Row, column: str) -> bool:
    found = value(row, column)
    return found is not None and found <= SIGNIFICANT


def can_reject(row: Row, test: str) -> bool:
    """Whether the test with this column prefix could have been significant for any score."""
    return is_significant(row, f"{test}_smallest_p")


def sign_of(row: Row, column: str) -> int | None:
    """1 or -1 if the interval lies wholly to one side of 0, else 0. None without an interval."""
    low, high = value(row, f"{column}_ci_low"), value(row, f"{column}_ci_high")
    return None if low is None or high is None else (low > 0) - (high < 0)
