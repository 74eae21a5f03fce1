"""Reading a table of trends into series. Periods may run down a column or along the header."""

import csv
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

from netcog.scenario.passages import tidy
from netcog.scenario.table_cells import Amount, Moment, amount, is_empty, moments
from netcog.world.sheets import MAX_COLUMNS, MAX_ROWS, csv_text_of
from netcog_analysis.errors import NetcogError
from netcog_analysis.output import unguard_cell
from netcog_analysis.reading.sheet import HEADER_SEARCH_LINES

_PERIOD_COLUMN = re.compile(r"\b(?:year|date|month|quarter|week|day|period|time|wave)\b")
_ASIDE_COLUMN = re.compile(
    r"(?:.*[ _])?(?:id|code|(?:foot)?notes?|comments?|source|flag|status)|#|row"
)
_VALUE_COLUMN = re.compile(r"(?:obs.)?values?|amount|figure")
_GROUP_COLUMN = re.compile(r"(?:stakeholder.)?groups?|stakeholders?")
_SHAPES = (
    "Give it a header, and either a column of years or dates, or one column for each period, "
    "with at least two periods."
)


@dataclass(frozen=True)
class Point:
    moment: Moment
    period: str
    value: float
    amount: Amount
    line: int


@dataclass(frozen=True)
class Table:
    path: Path
    series: dict[str, list[Point]]
    """By label, each in order of time."""
    groups: list[str]
    """From a column named so."""
    too_short: list[str]
    """The series that have one value only."""


@dataclass(frozen=True)
class _Cell:
    keys: tuple[str, ...]
    """The texts of its row, and last the name of its column, if that is a measure's."""
    period: str
    text: str
    line: int


def read_table(path: Path) -> Table:
    delimiter, header, rows = _grid(path)
    period_of, amount_of = cache(moments), cache(amount)
    columns = {
        at: texts
        for at, name in enumerate(header)
        if (texts := [row[at] for row in rows.values() if not is_empty(row[at])])
        and not _ASIDE_COLUMN.fullmatch(name.casefold())
    }
    numeric = [at for at, texts in columns.items() if _are_most(list(map(amount_of, texts)))]
    across = [at for at in columns if any(period_of(header[at]))]
    down = [] if len(across) > 1 else _period_columns(path, header, columns)
    measures = across if not down else [at for at in numeric if at not in down and header[at]]
    keys = [at for at in columns if at not in (*numeric, *measures, *down)]
    spelt = _spellings(text for at in keys for text in columns[at])
    found = [
        _Cell(
            (*(spelt.get(row[key], "") for key in keys), header[at] if down else ""),
            " ".join(row[part] for part in down) if down else header[at],
            row[at],
            line,
        )
        for line, row in rows.items()
        for at in measures
        if not (is_empty(row[at]) or (down and row[down[0]].casefold() == "total"))
    ]
    series = defaultdict(list)
    labels = _labels(found, is_unit=[header[at].casefold() in ("unit", "units") for at in keys])
    for cell, point in zip(found, _points(path, found, delimiter), strict=True):
        series[labels[cell.keys] or path.stem].append(point)
    in_order = {label: _in_order(path, label, one) for label, one in series.items() if len(one) > 1}
    if not in_order:
        raise NetcogError(f"{path} has no numbers for two periods, so no trend. {_SHAPES}")
    grouped = (columns[at] for at in keys if _GROUP_COLUMN.fullmatch(header[at].casefold()))
    groups = list(dict.fromkeys(spelt[text] for text in next(grouped, [])))
    return Table(path, in_order, groups, [label for label in series if label not in in_order])


def _spellings(texts: Iterable[str]) -> dict[str, str]:
    """Each text's commonest spelling, so that "rent." goes on the series "Rent"."""
    usual: dict[str, str] = {}
    return {
        text: usual.setdefault(unicodedata.normalize("NFKC", text).casefold().rstrip("."), text)
        for text, _ in Counter(texts).most_common()
    }


def _are_most(found: Sequence[object]) -> bool:
    return 2 * sum(map(bool, found)) >= len(found)


def _grid(path: Path) -> tuple[str, list[str], dict[int, list[str]]]:
    """The separator, the header, and the rows by line. Titles and footnotes fill one cell only."""
    lines = csv_text_of(path).split("\n")
    if len(lines) > MAX_ROWS:
        raise NetcogError(f"{path} has more than {MAX_ROWS:,} rows. Keep only those that matter.")

    def fit(delimiter: str) -> int:
        sample = islice(_rows(path, lines, delimiter, is_strict=False), 2 * HEADER_SEARCH_LINES)
        divided = (cell for _, row in sample if len(row) > 1 for cell in row)
        return sum(bool(amount(cell) or any(moments(cell))) for cell in divided)

    # The comma comes last, because it divides numbers too.
    in_use = [mark for mark in "\t;|" if fit(mark) > 1]
    delimiter = max(in_use, key=fit, default=",")
    rows = {line: row for line, row in _rows(path, lines, delimiter) if sum(map(bool, row)) > 1}
    widths = [sum(map(bool, row)) for row in islice(rows.values(), HEADER_SEARCH_LINES)]
    if len(rows) < 2 or max(widths) > MAX_COLUMNS:
        raise NetcogError(f"{path} is not a table of 2 to {MAX_COLUMNS} columns. {_SHAPES}")
    # A header may leave its corner empty. What is narrower still is a caption.
    top = next(line for line, n in zip(rows, widths, strict=False) if n >= max(widths) - 1)
    header = rows[top]
    body = {line: row for line, row in rows.items() if line > top and row != header}
    if body and all(len(row) == len(header) + 1 and row[-1] for row in body.values()):
        header = ["", *header]  # R's write.table has no name for its first column.
    for line, row in body.items():
        if any(row[len(header) :]):
            raise NetcogError(
                f"{path}, line {line}: the row has more cells than the header. Put quotes round "
                f"any cell that has a '{delimiter}' in it."
            )
    return delimiter, header, {n: row + [""] * (len(header) - len(row)) for n, row in body.items()}


def _rows(
    path: Path, lines: Sequence[str], delimiter: str, *, is_strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    ended = (f"{line.rstrip(' ')}\n" for line in lines)
    reader, line = csv.reader(ended, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for row in reader:
            if is_strict and reader.line_num == len(lines) > line and row[-1].endswith("\n"):
                raise csv.Error
            yield line, [unguard_cell(tidy(cell)) for cell in row[: MAX_COLUMNS + 1]]
            line = reader.line_num + 1
    except csv.Error:
        if is_strict:
            raise NetcogError(
                f"{path}, line {line}: a cell that starts here has no end. Close its quotes."
            ) from None


def _period_columns(path: Path, header: list[str], columns: dict[int, list[str]]) -> list[int]:
    """One; or the year's, and then the month's or the quarter's."""
    names = {at: header[at].casefold().replace("_", " ") for at in columns}
    by_name = {name: at for at, name in names.items()}
    if "year" in by_name and (part := by_name.get("month", by_name.get("quarter"))) is not None:
        return [by_name["year"], part]
    named = [at for at in columns if _PERIOD_COLUMN.search(names[at])]
    for at in (*named, *list(columns)[:2]):
        if _are_most([any(moments(text)) for text in columns[at][:HEADER_SEARCH_LINES]]):
            return [at]
    if named:
        return named[:1]
    raise NetcogError(f"{path} has no years or dates that can be read. {_SHAPES}")


def _labels(cells: Sequence[_Cell], is_unit: list[bool]) -> dict[tuple[str, ...], str]:
    """A column of text names a series, unless it is a remark that differs from row to row."""
    kept = list(range(len(is_unit) + 1))
    distinct = {(cell.keys, cell.period) for cell in cells}
    for column in reversed(kept[:-1]):
        rest = [at for at in kept if at != column]
        is_needed = len({(*(x[at] for at in rest), when) for x, when in distinct}) < len(distinct)
        lengths = Counter(tuple(keys[at] for at in kept) for keys, _ in distinct)
        is_remark = 2 * list(lengths.values()).count(1) > len(distinct)
        kept = rest if is_remark and not is_needed else kept
    labels = {}
    for keys, _ in distinct:
        measure = "" if _VALUE_COLUMN.fullmatch(keys[-1].casefold()) else keys[-1]
        names = [measure.replace("_", " "), *(keys[at] for at in kept[:-1] if not is_unit[at])]
        units = (f" ({keys[at]})" for at in kept[:-1] if is_unit[at] and keys[at])
        labels[keys] = ", ".join(filter(None, names)) + "".join(units)
    return labels


def _points(path: Path, cells: Sequence[_Cell], delimiter: str) -> Iterator[Point]:
    """The table as a whole settles which mark is decimal, and whether days come first."""
    amounts = {text: amount(text) for text in {cell.text for cell in cells}}
    marks = {min(one.readings) for one in amounts.values() if one and len(one.readings) == 1}
    marks = marks or ({"."} if delimiter == "," else set())
    when = _moments(path, cells)
    for cell in cells:
        place = f"{path}, line {cell.line}: '{cell.text[:40]}'"
        if (found := amounts[cell.text]) is None:
            raise NetcogError(f"{place} is not a number. Correct it, or leave the cell empty.")
        values = {found.readings[mark] for mark in marks & found.readings.keys()}
        if len(values := values or set(found.readings.values())) > 1:
            raise NetcogError(
                f"{place} could be {min(values):g} or {max(values):g}. Write the numbers without "
                "marks between the thousands, and with a decimal point."
            )
        yield Point(when[cell.period], cell.period, values.pop(), found, cell.line)


def _moments(path: Path, cells: Sequence[_Cell]) -> dict[str, Moment]:
    lines = {cell.period: cell.line for cell in reversed(cells)}
    if all(period.isdecimal() and len(period) < 4 for period in lines):
        return {period: (int(period),) for period in lines}
    readings = {period: moments(period) for period in lines}
    for period, found in readings.items():
        if not any(found):
            raise NetcogError(
                f"{path}, line {lines[period]}: '{period[:40]}' is not a period. Write it as 2024, "
                "2024-03, 2024 Q1 or 2024-03-15, or delete the row."
            )
    orders = [{x: one for x, found in readings.items() if (one := found[i])} for i in (0, 1)]
    whole = [order for order in orders if len(order) == len(readings)]
    if len({tuple(sorted(order, key=order.__getitem__)) for order in whole}) != 1:
        raise NetcogError(
            f"{path} does not show whether its dates have the day or the month first. Write them "
            "as 2024-03-15."
        )
    return whole[0]


def _in_order(path: Path, label: str, points: list[Point]) -> list[Point]:
    by_moment: dict[Moment, Point] = {}
    for point in points:
        if (other := by_moment.setdefault(point.moment, point)).value != point.value:
            raise NetcogError(
                f"{path}, lines {other.line} and {point.line}: '{label}' has two values for "
                f"{point.period}. Delete one, or add a column of words that tells them apart."
            )
    return [by_moment[moment] for moment in sorted(by_moment)]
