"""The tables of a town, from CSV files or a workbook's sheets, as text with each row's place."""

import codecs
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

from netcog.world.findings import Findings, SourceError
from netcog.world.relations import fold
from netcog.world.source_files import MAX_MEGABYTES
from netcog_analysis.errors import NetcogError
from netcog_analysis.output import unguard_cell
from netcog_analysis.reading.sheet import HEADER_SEARCH_LINES, read_sheet
from netcog_analysis.text_files import MEGABYTE, read_text

MAX_UNPACKED_MEGABYTES = 50
MAX_ROWS = 50_000
MAX_COLUMNS = 100
_TOO_LARGE = f"a table may have {MAX_ROWS:,} rows and {MAX_COLUMNS} columns. Make it smaller"
_ROWS_IN_EXCEL = 1_048_576
_EMPTY_CELLS = frozenset({"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan"})
# Western names have an accent here and there. GBK, Big5 and Shift JIS have runs of such bytes.
_NOT_WESTERN = re.compile(rb"[\x80-\x9f\xa1-\xff]{4}")


@dataclass(frozen=True)
class Row:
    place: str
    cells: Mapping[str, str]
    """Those that are not empty, by column."""


@dataclass(frozen=True)
class Grid:
    path: Path
    title: str
    """The name of a workbook's sheet. Empty for a CSV file."""
    columns: tuple[str, ...]
    """Empty if no header was found."""
    rows: tuple[Row, ...] = ()

    @property
    def place(self) -> str:
        return f"sheet '{self.title}'" if self.title else ""

    def check_columns(self, known: Sequence[str], findings: Findings) -> None:
        """People keep notes in their tables, so only a near miss is taken for a mistake."""
        unused = [name for name in known if name not in self.columns]
        for column in self.columns:
            if column in known:
                continue
            if close := get_close_matches(column, unused, n=1, cutoff=0.8):
                problem = f"the column '{column}' is unknown. Did you mean '{close[0]}'? Rename it"
                findings.add(self.path, self.place, problem)
            else:
                findings.note(self.path, self.place, f"the column '{column}' is not used")


def is_workbook(path: Path) -> bool:
    return path.suffix.casefold() == ".xlsx"


def csv_text_of(path: Path) -> str:
    raw = b""
    with suppress(OSError), path.open("rb") as file:  # `read_text` says what is wrong
        raw = file.read(MAX_MEGABYTES * MEGABYTE + 1)
    is_utf16 = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    may_be_local = not is_utf16 and b"\0" not in raw and len(raw) <= MAX_MEGABYTES * MEGABYTE
    if may_be_local and _NOT_WESTERN.search(raw) and "\ufffd" in raw.decode(errors="replace"):
        raise NetcogError(
            f"{path} is in a local encoding, such as GBK, that the file does not name. "
            "Save it as 'CSV UTF-8' or as .xlsx."
        )
    return read_text(path, max_megabytes=MAX_MEGABYTES)


def read_csv(path: Path, key_columns: Sequence[str]) -> Grid:
    """The header is the first line that has one of `key_columns`."""
    lines = csv_text_of(path).rstrip().split("\n")
    # Short rows are padded to the header's length, so the size is bounded before reading.
    widest = max(line.count(mark) for line in lines[:HEADER_SEARCH_LINES] for mark in ",;\t|")
    if len(lines) * widest > 4 * MAX_ROWS * MAX_COLUMNS:
        raise SourceError(_TOO_LARGE)
    errors = []
    for key in key_columns:
        try:
            sheet = read_sheet(path, [key])
        except NetcogError as error:
            errors.append(error)
            continue
        _check_size(len(sheet.rows), sum(map(bool, sheet.header)))
        _check_header(sheet.header)
        columns = {name: sheet.column(name, str) for name in sheet.header if name}
        rows = (
            _row(f"line {line}", columns, cells)
            for line, *cells in zip(sheet.lines, *columns.values(), strict=True)
        )
        return Grid(path, "", tuple(columns), tuple(row for row in rows if row.cells))
    # An error past the header shows that this was the file's key column.
    raise next((error for error in errors if "header lacks" not in str(error)), errors[0])


def read_workbook(path: Path, key_columns: Sequence[str]) -> list[Grid]:
    """Every sheet that is not hidden. A formula gives the value that was saved with it."""
    try:
        return [_grid(path, title, rows, key_columns) for title, rows in _sheets(path)]
    except SourceError:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged file
        raise SourceError(
            f"this cannot be read as a workbook ({error!s:.100}). "
            "Save it again as .xlsx, without a password"
        ) from error


def _sheets(path: Path) -> Iterator[tuple[str, Iterator[tuple[object, ...]]]]:
    from openpyxl import load_workbook

    if path.stat().st_size > MAX_MEGABYTES * MEGABYTE:
        raise SourceError(f"it is larger than {MAX_MEGABYTES} MB. Remove pictures and spare sheets")
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_MEGABYTES * MEGABYTE:
            raise SourceError(
                f"it unpacks to over {MAX_UNPACKED_MEGABYTES} MB. Copy the tables to a new workbook"
            )
    with (
        warnings.catch_warnings(action="ignore"),  # of styles and extensions that it passes over
        path.open("rb") as file,
        closing(load_workbook(file, read_only=True, data_only=True)) as book,
    ):
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # some programs save the wrong ones
                rows = sheet.iter_rows(max_col=MAX_COLUMNS + 1, values_only=True)
                yield sheet.title, islice(rows, _ROWS_IN_EXCEL)


def _grid(
    path: Path, title: str, values: Iterable[tuple[object, ...]], key_columns: Sequence[str]
) -> Grid:
    header: list[str] = []
    header_cells: list[str] = []
    rows: list[Row] = []
    for number, row in enumerate(values, start=1):
        if not header and number > HEADER_SEARCH_LINES:
            break
        if row.count(None) == len(row):
            continue
        cells = list(map(_cell_text, row))
        if not header and not set(key_columns).isdisjoint(map(_column_name, cells)):
            header, header_cells = list(map(_column_name, cells)), cells
            _check_size(0, max(at for at, name in enumerate(header, start=1) if name))
            _check_header(header)
        elif header and cells != header_cells:
            rows.append(_row(f"sheet '{title}', row {number}", header, cells))
            _check_size(len(rows), 0)
    return Grid(path, title, tuple(filter(None, header)), tuple(row for row in rows if row.cells))


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else unguard_cell(" ".join(str(value).replace("\u200b", "").split()))


def _column_name(cell: str) -> str:
    return fold(cell).replace(" ", "_").replace("-", "_")


def _row(place: str, columns: Iterable[str], cells: Iterable[str]) -> Row:
    named = zip(columns, cells, strict=False)
    return Row(place, {name: cell for name, cell in named if name and cell not in _EMPTY_CELLS})


def _check_header(header: list[str]) -> None:
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise SourceError(f"two columns are called '{repeated[0]}'. Rename or delete one")


def _check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        raise SourceError(_TOO_LARGE)
