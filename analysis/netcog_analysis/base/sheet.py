"""A table with named columns, tolerant of what a spreadsheet does to a file on saving."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import TypeVar

from netcog_analysis.base import cells
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.json_files import read_object
from netcog_analysis.base.output import unguard_cell
from netcog_analysis.base.raw_tables import (
    HEADER_SEARCH_LINES,
    RawTable,
    Record,
    TextTable,
    read_raw,
)

MAX_MEGABYTES = 512
_ROWS_THAT_SHOW_ROW_NAMES = 200
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\x1a"))

T = TypeVar("T")


class NoHeaderError(NetcogError):
    def __init__(self, message: str, names: Collection[str] = ()) -> None:
        super().__init__(message)
        self.names = set(names)
        """The column names on the line that was most like the header."""


@dataclass(frozen=True)
class Sheet:
    """The rows of a CSV under its header, with the line on which each one starts."""

    path: Path
    header: list[str]
    rows: list[list[str]]
    lines: list[int]
    ends_in_separator: bool = False
    """Whether the file's last character is a cell separator."""
    name_line: Callable[[int], str] = "line {}".format

    def place(self, row: int) -> str:
        return self.name_line(self.lines[row])

    def error(self, row: int, problem: str) -> NetcogError:
        return NetcogError(f"{self.path}, {self.place(row)}: {problem}.")

    def check_length(self, record: Path, key: str) -> None:
        """Raise if there are fewer rows than `key` counts in the JSON file `record`."""
        expected = read_object(record).get(key) if record.is_file() else None
        if isinstance(expected, int) and len(self.rows) < expected:
            raise NetcogError(
                f"{self.path} ends at line {self.lines[-1] if self.lines else 1} after "
                f"{len(self.rows)} rows, but {record.name} counts {expected}. Restore the file; "
                f"or, if you took rows out on purpose, correct {key} there."
            )

    def check_last_cell(self, name: str) -> None:
        """Raise if the file seems cut off before its last cell, which would read as no answer."""
        if not (self.ends_in_separator and self.rows):
            return
        *others, last = map(itemgetter(self.header.index(name)), self.rows)
        if not last.strip() and all(map(str.strip, others)):
            raise self.error(
                -1,
                f"the file stops where the {name} should be, and no other is empty. It may be cut "
                "off. Restore it; or, if there was no answer, write NA",
            )

    def column(self, name: str, parse: Callable[[str], T]) -> list[T]:
        """Every cell of a column, parsed. Each distinct text is parsed once."""
        position = self.header.index(name)
        texts: list[str] = list(map(itemgetter(position), self.rows))
        parsed: dict[str, T] = {}
        for text in dict.fromkeys(texts):
            try:
                parsed[text] = parse(tidy_cell(text))
            except ValueError as error:
                problem = f"{name} is '{text[:60]}', but it {error}"
                raise self.error(texts.index(text), problem) from None
        return list(map(parsed.__getitem__, texts))

    def times(self, *names: str) -> list[list[datetime]]:
        """Columns of times. One date such as 13/02 settles the order of day and month for all."""
        columns = [self.column(name, cells.time_readings) for name in names]
        readings: list[list[list[datetime]]] = [
            [list(filter(None, map(itemgetter(order), column))) for column in columns]
            for order in (0, 1)
        ]
        whole = [one for one in readings if all(len(times) == len(self.rows) for times in one)]
        if whole and whole[0] == whole[-1]:
            return whole[0]
        name, row = next(
            (name, row)
            for name, column in zip(names, columns, strict=True)
            for row, (day_first, month_first) in enumerate(column)
            if day_first != month_first
        )
        raise self.error(
            row,
            f"{name} is '{self.rows[row][self.header.index(name)]}', and the file does not show "
            "whether the day or the month comes first. Write times like 2026-02-13 13:00:00",
        )


def read_sheet(path: Path, required: Sequence[str]) -> Sheet:
    """Read a table that has the `required` columns. A blank file has them, and no rows."""
    tables = read_raw(path, lambda table: header_fit(table, required), max_megabytes=MAX_MEGABYTES)
    if all(table.is_blank for table in tables):
        return Sheet(path, list(required), [], [])
    headed = [table for table in tables if find_header(table, required)]
    if len(headed) > 1:
        titles = " and ".join(f"'{table.title}'" for table in headed)
        raise NetcogError(f"{path} has such a table in the sheets {titles}. Hide all but one.")
    return sheet_of(max(tables, key=lambda table: header_fit(table, required)), required)


def header_fit(table: RawTable, required: Sequence[str]) -> tuple[int, bool, int]:
    """Score a header by its required columns. Ties favour no spaces, then an earlier line."""
    line, row = _closest_header(table, required)
    is_spaced = isinstance(table, TextTable) and table.delimiter == " "
    return len({*required} & {*map(column_name, row)}), not is_spaced, -line


def find_header(table: RawTable, required: Sequence[str]) -> Record | None:
    line, row = _closest_header(table, required)
    return (line, row) if {*required} <= {*map(column_name, row)} else None


def _closest_header(table: RawTable, required: Sequence[str]) -> Record:
    first = (record for record in table.head() if record[0] <= HEADER_SEARCH_LINES)
    wanted, nothing = set(required), list[str]()
    return max(
        first, key=lambda one: len(wanted & {*map(column_name, one[1])}), default=(1, nothing)
    )


def sheet_of(table: RawTable, required: Sequence[str]) -> Sheet:
    header_line, header_cells = _closest_header(table, required)
    header = [column_name(cell) for cell in header_cells]
    if lacking := [name for name in required if name not in header]:
        raise NoHeaderError(
            f"{table.path}, {table.place(header_line)}: the header lacks {', '.join(lacking)}. "
            f"One of the first {HEADER_SEARCH_LINES} lines must name the columns "
            f"{', '.join(required)}.",
            header,
        )
    if repeated := [name for name in required if header.count(name) > 1]:
        raise table.error(header_line, f"two columns are called {repeated[0]}. Delete one")
    needed, records = max(header.index(name) for name in required) + 1, table.records(header_line)
    if isinstance(table, TextTable):
        ends_in_separator = table.lines[-1].endswith(table.delimiter)
    else:
        # In a workbook no cell can slip into another column, and notes are often kept at the side.
        records = ((line, row[: len(header)]) for line, row in records)
        needed, ends_in_separator = 0, False
    sheet = Sheet(table.path, header, [], [], ends_in_separator, table.place)
    first_records = list(islice(records, _ROWS_THAT_SHOW_ROW_NAMES))
    has_row_names = _has_row_names([row for _, row in first_records], len(header))
    plain_length = None if has_row_names else len(header)
    for line, row in chain(first_records, records):
        if len(row) == plain_length and row[0][:1].isalnum() and row != header_cells:
            # Fast path: nearly every row takes it, and a wave has tens of thousands.
            sheet.lines.append(line)
            sheet.rows.append(row)
            continue
        if row == header_cells or not "".join(row).strip(" \t\x1a\xa0"):
            continue
        row = row[1:] if has_row_names else row
        sheet.lines.append(line)
        if len(row) < needed or "".join(row[len(header) :]).strip():
            raise sheet.error(
                -1,
                f"the row has {len(row)} cells and the header has {len(header)}. The file may be "
                "cut off, or hold a note or a stray separator. Correct or delete the row",
            )
        sheet.rows.append(row + [""] * (len(header) - len(row)))
    return sheet


def _has_row_names(rows: Sequence[Sequence[str]], n_columns: int) -> bool:
    """Whether rows start with a name that the header omits, as R's write.table writes them.

    The names are distinct, but those of a subset or a sorted table do not count from 1.
    """
    filled = [row for row in rows if "".join(row).strip()]
    longer = [row for row in filled if len(row) == n_columns + 1]
    names = {row[0] for row in longer}
    return (
        2 * len(longer) > len(filled)
        and len(names) == len(longer)
        and (len(names) > 1 or longer[0][0].isdigit())
        and any(row[-1].strip() for row in longer)
    )


def tidy_cell(text: str) -> str:
    tidy = " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())
    return unguard_cell(tidy)


@lru_cache(maxsize=4096)
def column_name(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tidy_cell(text))
    return re.sub(r"[\s.\-]+", "_", spaced.casefold())
