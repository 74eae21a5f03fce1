"""Reading a table of trends into series. Periods may run down a column or along the header."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from netcog.minds.templates import shorten
from netcog.scenario import table_cells
from netcog.scenario.table_cells import Amount, Moment, amount, frequency, is_empty, moments
from netcog.scenario.table_columns import MULTIPLE_COLUMN, roles
from netcog.scenario.table_layout import SHAPES, NoTrendError, layout_of, separator_fit
from netcog.town.sources.toml_files import MAX_MEGABYTES
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.raw_tables import RawTable, TextTable, read_raw

_UNIT_COLUMN = re.compile(r"units?(?:.(?:of.)?measure)?|uom|scalar.factor|unit.mult")
_VALUE_COLUMN = re.compile(r"(?:obs.)?values?|amount|figure")
_GROUP_COLUMN = re.compile(r"(?:stakeholder.)?groups?|stakeholders?")
_DATAFLOW = re.compile(r"^\w+:(\w+)\([\d.]+\)$")
_MULTIPLES = {"0": "", "units": "", "3": "thousands", "6": "millions", "9": "billions"}


@dataclass(frozen=True)
class Point:
    moment: Moment
    period: str
    frequency: str
    value: float
    amount: Amount
    line: int


@dataclass(frozen=True)
class TrendTable:
    path: Path
    series: dict[str, list[Point]]
    """By label, each in order of time."""
    groups: list[str]
    """The distinct values of a column named "group" or "stakeholder"."""
    notes: list[str] = field(default_factory=list)
    """What was left out."""
    sheet: str = ""


@dataclass(frozen=True)
class _Cell:
    keys: tuple[str, ...]
    """The texts of its row, and last the name of its column, if that is a measure's."""
    period: str
    text: str
    line: int


def read_tables(path: Path) -> list[TrendTable]:
    """A text file's table, or those of a workbook's sheets that hold trends."""
    tables, refusals = [], {}
    for raw in read_raw(path, separator_fit, max_megabytes=MAX_MEGABYTES, shows_per_cent=True):
        try:
            tables.append(_table(raw))
        except NoTrendError as error:
            refusals[raw.title] = error
    if not tables:
        raise next(iter(refusals.values()), NoTrendError(f"{path} has no sheet that is shown."))
    if refusals:
        tables[0].notes.append(f"{path.name}: no trend is in the sheets {_listed(refusals)}.")
    return tables


def _table(raw: RawTable) -> TrendTable:
    layout, notes = layout_of(raw), list[str]()
    header, rows = layout.header, layout.rows
    if layout.n_unread:
        count = f"{layout.n_unread:,} row{'s' * (layout.n_unread > 1)}"
        notes.append(f"titles, notes and legends are not read ({count})")
    columns = {
        at: texts
        for at in range(len(header))
        if (texts := [row[at] for row in rows.values() if not is_empty(row[at])])
    }
    down, measures, keys = roles(raw, header, columns)
    if unused := [
        header[at] or "(no name)" for at in columns if at not in (*down, *measures, *keys)
    ]:
        notes.append(f"these columns are not read: {_listed(unused)}")
    first_row = next(iter(rows.values()), [])
    _fill_down(rows.values(), (at for at in keys if at < min(down or measures) and first_row[at]))
    if down and re.search("date|day|month|week", header[down[0]].casefold()):
        for row in rows.values():
            if (date := table_cells.date_of_day_number(row[down[0]])) != row[down[0]]:
                row[down[0]] = date
                notes.append("a spreadsheet's day numbers are read as dates")
    spelt = _spellings(text for at in keys for text in columns[at])
    found = [
        _Cell(
            (
                *(_as_key(header[key], spelt.get(row[key], "")) for key in keys),
                header[at] * bool(down),
            ),
            " ".join(row[part] for part in down) if down else header[at],
            row[at],
            line,
        )
        for line, row in rows.items()
        for at in measures
        if not (is_empty(row[at]) or (down and row[down[0]].casefold() == "total"))
    ]
    series = defaultdict(list)
    labels = _labels(found, [bool(_UNIT_COLUMN.fullmatch(header[at].casefold())) for at in keys])
    for cell, point in zip(found, _points(raw, found), strict=True):
        series[labels[cell.keys] or raw.title or raw.path.stem].append(point)
    if flags := {point.amount.flag for points in series.values() for point in points} - {""}:
        notes.append(f"flags after numbers are dropped: {_listed(sorted(flags))}")
    chosen = {label: _at_one_frequency(points, notes) for label, points in series.items()}
    in_order = {label: _in_order(raw, label, one) for label, one in chosen.items() if len(one) > 1}
    if not in_order:
        raise NoTrendError(f"{raw.path} has no numbers for two periods, so no trend. {SHAPES}")
    if short := [label for label in series if label not in in_order]:
        notes.append(f"left out, with one value only: {_listed(short)}")
    grouped = (columns[at] for at in keys if _GROUP_COLUMN.fullmatch(header[at].casefold()))
    groups = list(dict.fromkeys(spelt[text] for text in next(grouped, [])))
    name = f"{raw.path.name}, sheet '{raw.title}'" if raw.title else raw.path.name
    told = [f"{name}: {note}." for note in dict.fromkeys(notes)]
    return TrendTable(raw.path, in_order, groups, told, raw.title)


def _listed(names: Iterable[str]) -> str:
    return shorten("; ".join(dict.fromkeys(names)), 200)


def _fill_down(rows: Iterable[list[str]], columns: Iterable[int]) -> None:
    """A name that is written once, as in merged cells, holds for the rows below it."""
    for at in columns:
        for above, row in pairwise(rows):
            row[at] = row[at] or above[at]


def _as_key(column: str, text: str) -> str:
    if MULTIPLE_COLUMN.fullmatch(column.casefold()):
        return _MULTIPLES.get(text.casefold(), f"times 1e{text}" if text.isdecimal() else text)
    return _DATAFLOW.sub(r"\1", text)


def _at_one_frequency(points: list[Point], notes: list[str]) -> list[Point]:
    """If a series gives the same years at several frequencies, keep the one with most points."""
    kinds = Counter(point.frequency for point in points)
    years = {(point.moment[0], point.frequency) for point in points}
    if len({year for year, _ in years}) == len(years):
        return points  # One frequency follows another, as the latest quarters follow whole years.
    kept = kinds.most_common(1)[0][0]
    if others := [kind for kind in kinds if kind != kept]:
        notes.append(f"the {kept} figures are used, and not the {' or '.join(others)} ones")
    return [point for point in points if point.frequency == kept]


def _spellings(texts: Iterable[str]) -> dict[str, str]:
    """Map each text to its commonest spelling, so that "rent." joins the series "Rent"."""
    usual: dict[str, str] = {}
    return {
        text: usual.setdefault(unicodedata.normalize("NFKC", text).casefold().rstrip("."), text)
        for text, _ in Counter(texts).most_common()
    }


def _labels(cells: Sequence[_Cell], is_unit: list[bool]) -> dict[tuple[str, ...], str]:
    """Label each series from its text columns, ignoring remarks that differ from row to row."""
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


def _points(raw: RawTable, cells: Sequence[_Cell]) -> Iterator[Point]:
    """Parse cells as points. The whole table decides the decimal mark and the date order."""
    amounts = {text: amount(text) for text in {cell.text for cell in cells}}
    marks = {min(one.readings) for one in amounts.values() if one and len(one.readings) == 1}
    marks = marks or (set() if isinstance(raw, TextTable) and raw.delimiter != "," else {"."})
    # Beside money, a p is pence and a b is billions.
    is_money = any(one and one.before for one in amounts.values())
    when = _moments(raw, cells)
    for cell in cells:
        place = f"{raw.path}, {raw.place(cell.line)}: '{cell.text[:40]}'"
        if (found := amounts[cell.text]) is None or (is_money and found.flag.isalpha()):
            raise NetcogError(f"{place} is not a number. Correct it, or leave the cell empty.")
        values = {found.readings[mark] for mark in marks & found.readings.keys()}
        if len(values := values or set(found.readings.values())) > 1:
            raise NetcogError(
                f"{place} could be {min(values):g} or {max(values):g}. Write the numbers without "
                "marks between the thousands, and with a decimal point."
            )
        yield Point(
            when[cell.period][0], cell.period, when[cell.period][1], values.pop(), found, cell.line
        )


def _moments(raw: RawTable, cells: Sequence[_Cell]) -> dict[str, tuple[Moment, str]]:
    """Each period's place in time, and its frequency."""
    lines = {cell.period: cell.line for cell in reversed(cells)}
    if all(period.isdecimal() and len(period) < 4 for period in lines):
        return {period: ((int(period),), "numbered") for period in lines}
    if all(map(table_cells.is_fiscal_year, lines)):  # Alone, 2011-12 would be a month.
        return {period: ((int(period[:4]),), "yearly") for period in lines}
    readings = {period: moments(period) for period in lines}
    for period, found in readings.items():
        if not any(found):
            raise NetcogError(
                f"{raw.path}, {raw.place(lines[period])}: '{period[:40]}' is not a period. Write "
                "it as 2024, 2024-03, 2024 Q1 or 2024-03-15, or delete the row."
            )
    orders = [{x: one for x, found in readings.items() if (one := found[i])} for i in (0, 1)]
    whole = [order for order in orders if len(order) == len(readings)]
    if len({tuple(sorted(order, key=order.__getitem__)) for order in whole}) != 1:
        raise NetcogError(
            f"{raw.path} does not show whether its dates have the day or the month first. Write "
            "them as 2024-03-15."
        )
    return {period: (moment, frequency(period, moment)) for period, moment in whole[0].items()}


def _in_order(raw: RawTable, label: str, points: list[Point]) -> list[Point]:
    by_moment: dict[Moment, Point] = {}
    for point in points:
        if (other := by_moment.setdefault(point.moment, point)).value != point.value:
            raise NetcogError(
                f"{raw.path}, {raw.place(other.line).replace('line', 'lines', not raw.title)} and "
                f"{point.line}: '{label}' has two values for {point.period}. Delete one, or add a "
                "column of words that tells them apart."
            )
    return [by_moment[moment] for moment in sorted(by_moment)]
