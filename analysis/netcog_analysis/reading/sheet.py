"""One reader for every CSV, tolerant of what a spreadsheet does to a file on saving.

The `csv` module is used rather than pandas because errors must name the line in the file.
"""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import TypeVar

from netcog_analysis.errors import NetcogError
from netcog_analysis.output import unguard_cell
from netcog_analysis.reading import cells
from netcog_analysis.reading.json_files import read_object
from netcog_analysis.text_files import read_text

MAX_MEGABYTES = 512
HEADER_SEARCH_LINES = 30
_DELIMITERS = ",;\t|"
_ROWS_THAT_SHOW_ROW_NAMES = 200
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\x1a"))

T = TypeVar("T")


@dataclass(frozen=True)
class Sheet:
    """The rows of a CSV under its header, with the line on which each one starts."""

    path: Path
    header: list[str]
    rows: list[list[str]]
    lines: list[int]
    ends_in_separator: bool = False
    """Whether the file's very last character stands between two cells."""

    def error(self, row: int, problem: str) -> NetcogError:
        return NetcogError(f"{self.path}, line {self.lines[row]}: {problem}.")

    def check_length(self, record: Path, key: str) -> None:
        """A file that is cut at the end of a line shows it only against a count kept elsewhere."""
        expected = read_object(record).get(key) if record.is_file() else None
        if isinstance(expected, int) and len(self.rows) < expected:
            raise NetcogError(
                f"{self.path} ends at line {self.lines[-1] if self.lines else 1} after "
                f"{len(self.rows)} rows, but {record.name} counts {expected}. Restore the file; "
                f"or, if you took rows out on purpose, correct {key} there."
            )

    def check_last_cell(self, name: str) -> None:
        """Where an empty cell means no answer, a cut just before the last one would pass for it."""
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
                parsed[text] = parse(unguard_cell(_tidy(text)))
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
    """Read a CSV that has the `required` columns. A blank file has them, and no rows."""
    text = read_text(path, max_megabytes=MAX_MEGABYTES)
    if not text.strip():
        return Sheet(path, list(required), [], [])
    source = io.StringIO(text)
    header_line, delimiter, header_cells = _find_header(path, source, required)
    header = [_column_name(cell) for cell in header_cells]
    if repeated := [name for name in required if header.count(name) > 1]:
        raise NetcogError(
            f"{path}, line {header_line}: two columns are called {repeated[0]}. Delete one."
        )
    needed = max(header.index(name) for name in required) + 1
    sheet = Sheet(path, header, [], [], text.endswith(delimiter))
    records = _records(path, source, delimiter, header_line + 1)
    first_records = list(islice(records, _ROWS_THAT_SHOW_ROW_NAMES))
    has_row_names = _has_row_names([row for _, row in first_records], len(header))
    plain_length = None if has_row_names else len(header)
    for line, row in chain(first_records, records):
        if len(row) == plain_length and row[0][:1].isalnum() and row != header_cells:
            # Nearly every row is like this one, and a wave has tens of thousands.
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
    """R's write.table names each row in a column that the header leaves out.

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


def _find_header(
    path: Path, source: io.StringIO, required: Sequence[str]
) -> tuple[int, str, list[str]]:
    """Advance `source` past any title rows and the header: its line, delimiter and cells."""
    closest = (1, list(required))
    # Spaces, R's default, come last: a title can name every column too.
    for delimiters in (_DELIMITERS, " "):
        source.seek(0)
        first_lines = enumerate(islice(source, HEADER_SEARCH_LINES), start=1)
        for line, text, delimiter in ((*one, each) for one in first_lines for each in delimiters):
            head = text[: csv.field_size_limit()]
            row = next(csv.reader([head], delimiter=delimiter, skipinitialspace=True), [])
            names = {_column_name(cell) for cell in row}
            lacking = [name for name in required if name not in names]
            if not lacking:
                return line, delimiter, row
            if len(lacking) < len(closest[1]):
                closest = (line, lacking)
    raise NetcogError(
        f"{path}, line {closest[0]}: the header lacks {', '.join(closest[1])}. One of the first "
        f"{HEADER_SEARCH_LINES} lines must name the columns {', '.join(required)}."
    )


def _records(
    path: Path, source: io.StringIO, delimiter: str, first_line: int
) -> Iterator[tuple[int, list[str]]]:
    # Spaces after a closing quote would fail a strict reader, so an open quote is caught by
    # a sentinel line that it swallows.
    sentinel = "\0"
    lines = [*source, sentinel]
    if delimiter in " \t":  # write.table puts a backslash before a quotation mark in a cell.
        lines = [text.replace('\\"', '""') for text in lines]
    if len(lines) > 1 and not lines[-2].endswith("\n"):
        lines[-2] += "\n"
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = first_line
    try:
        for row in reader:
            if row == [sentinel]:
                return
            if row and row[-1].endswith(sentinel):
                break
            yield line, row
            line = first_line + reader.line_num
    except csv.Error:
        pass
    raise NetcogError(
        f"{path}, line {line}: a cell that starts here has no end. The file may be cut off. "
        "Restore it, or close the quotation mark."
    )


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())


def _column_name(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _tidy(text))
    return re.sub(r"[\s.\-]+", "_", spaced.casefold())
