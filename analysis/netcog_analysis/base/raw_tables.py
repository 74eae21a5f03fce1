"""The one way from a table's file to rows of text: CSV with any separator, or a workbook.

The `csv` module is used rather than pandas because errors must name the line in the file.
"""

import csv
import warnings
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, time
from itertools import chain, islice
from pathlib import Path
from typing import Any

from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.text_files import MEGABYTE, check_size, read_text

HEADER_SEARCH_LINES = 30
MAX_UNPACKED_MEGABYTES = 50
_MOST_WORKBOOK_CELLS = 20_000_000
# The space, R's default, is tried last: a title's words could also match every column name.
_DELIMITERS = ",;\t| "
UNREAD_WORKBOOKS = (".xls", ".ods", ".numbers")

Record = tuple[int, list[str]]
"""A row's cells, after the number of the line on which it starts."""


@dataclass(frozen=True)
class RawTable(ABC):
    path: Path
    title: str
    """The name of a workbook's sheet. Empty for a text file."""

    @property
    @abstractmethod
    def is_blank(self) -> bool: ...

    @property
    @abstractmethod
    def length(self) -> int:
        """Return an upper bound on the number of rows."""

    @abstractmethod
    def head(self) -> list[Record]:
        """The rows among which a header is looked for. Reading them never fails."""

    @abstractmethod
    def records(self, after: int = 0) -> Iterator[Record]: ...

    @abstractmethod
    def place(self, line: int) -> str: ...

    def error(self, line: int, problem: str) -> NetcogError:
        return NetcogError(f"{self.path}, {self.place(line)}: {problem}.")


@dataclass(frozen=True)
class TextTable(RawTable):
    lines: Sequence[str]
    delimiter: str

    @property
    def is_blank(self) -> bool:
        return not any(map(str.strip, self.lines))

    @property
    def length(self) -> int:
        return len(self.lines)

    def head(self) -> list[Record]:
        # Line by line, so that a stray quotation mark in a title does not swallow the header.
        first = (text[: csv.field_size_limit()] for text in self.lines[: 2 * HEADER_SEARCH_LINES])
        return [(line, next(self._reader([text]), [])) for line, text in enumerate(first, start=1)]

    def records(self, after: int = 0) -> Iterator[Record]:
        # The empty line at the end makes a quotation mark left open on the last line span two.
        ended = (f"{text}\n" for text in chain(islice(self.lines, after, None), [""]))
        reader, line = self._reader(ended), after + 1
        try:
            for row in reader:
                following = after + reader.line_num + 1
                if following > line + 1:
                    self.check_quotes(line, following)
                if row:
                    yield line, row
                line = following
        except csv.Error:
            raise self._unclosed(line) from None

    def check_quotes(self, line: int, following: int) -> None:
        """Raise if a quotation mark is left open, which would silently join two rows."""
        source = (f"{text.rstrip(' ')}\n" for text in self.lines[line - 1 : following - 1])
        try:
            next(self._reader(source, strict=True))
        except csv.Error:
            raise self._unclosed(line) from None

    def place(self, line: int) -> str:
        return f"line {line}"

    def _reader(self, lines: Any, *, strict: bool = False) -> Any:
        if self.delimiter in " \t":  # R's write.table puts a backslash before a quotation mark.
            lines = (text.replace('\\"', '""') for text in lines)
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=strict)

    def _unclosed(self, line: int) -> NetcogError:
        return self.error(
            line,
            "a cell that starts here has no end. The file may be cut off. Restore it, or put "
            "double quotes in pairs around whole cells",
        )


@dataclass(frozen=True)
class WorkbookTable(RawTable):
    rows: Sequence[Record]

    @property
    def is_blank(self) -> bool:
        return not self.rows

    @property
    def length(self) -> int:
        return len(self.rows)

    def head(self) -> list[Record]:
        return list(self.rows[: 2 * HEADER_SEARCH_LINES])

    def records(self, after: int = 0) -> Iterator[Record]:
        return ((line, list(row)) for line, row in self.rows if line > after)

    def place(self, line: int) -> str:
        return f"sheet '{self.title}', row {line}"


def is_workbook(path: Path) -> bool:
    return path.suffix.casefold() == ".xlsx"


def read_raw(
    path: Path,
    fit: Callable[[TextTable], Any],
    *,
    max_megabytes: int,
    shows_per_cent: bool = False,
) -> list[RawTable]:
    """Every sheet of a workbook that is not hidden, or the one table of a text file.

    A text file's separator is the first under which `fit` is highest. With `shows_per_cent`, a
    workbook's 0.05 that is shown as 5% is read as that.
    """
    if path.suffix.casefold() in UNREAD_WORKBOOKS:
        raise NetcogError(f"{path} is a kind of workbook that is not read. Save it as .xlsx.")
    if is_workbook(path):
        check_size(path, max_megabytes)
        try:
            return list(_sheets(path, shows_per_cent))
        except NetcogError:
            raise
        except Exception as error:  # openpyxl has no error type of its own for a damaged file
            raise NetcogError(
                f"{path} cannot be read as a workbook ({error!s:.100}). Save it again as .xlsx, "
                "without a password."
            ) from error
    lines = read_text(path, max_megabytes=max_megabytes).split("\n")
    return [max((TextTable(path, "", lines, delimiter) for delimiter in _DELIMITERS), key=fit)]


def _sheets(path: Path, shows_per_cent: bool) -> Iterator[RawTable]:
    """Yield a workbook's visible sheets. A formula cell gives its last saved value."""
    from openpyxl import load_workbook

    too_large = "Copy the tables to a new workbook."
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_MEGABYTES * MEGABYTE:
            raise NetcogError(f"{path} unpacks to over {MAX_UNPACKED_MEGABYTES} MB. {too_large}")
    n_cells = 0
    with (
        warnings.catch_warnings(action="ignore"),  # about unsupported styles and extensions
        path.open("rb") as file,
        closing(load_workbook(file, read_only=True, data_only=True)) as book,
    ):
        for sheet in (one for one in book.worksheets if one.sheet_state == "visible"):
            sheet.reset_dimensions()  # some programs save the wrong ones
            rows = []
            for line, row in enumerate(sheet.iter_rows(), start=1):
                # Empty rows count too: they take time to skip, and a file can claim any number of
                # them.
                if (n_cells := n_cells + len(row) + 10) > _MOST_WORKBOOK_CELLS:
                    raise NetcogError(f"{path} spans too many cells. {too_large}")
                filled = [at for at, cell in enumerate(row) if cell.value is not None]
                if filled:
                    rows.append((line, [_text(c, shows_per_cent) for c in row[: filled[-1] + 1]]))
            yield WorkbookTable(path, sheet.title, rows)


def _text(cell: Any, shows_per_cent: bool) -> str:
    value = cell.value
    if type(value) in (int, float):
        if shows_per_cent and "%" in cell.number_format.replace('"%"', "").replace("\\%", ""):
            return f"{100 * value:.13g}%"
        return f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return "" if value is None else str(value)
