"""The tables of a town, from CSV files or a workbook's sheets, as text with each row's place."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from netcog.town.sources.problems import Findings, SourceError
from netcog.town.sources.toml_files import MAX_MEGABYTES
from netcog_analysis.base.raw_tables import RawTable, read_raw
from netcog_analysis.base.sheet import find_header, header_fit, sheet_of

MAX_ROWS = 50_000
MAX_COLUMNS = 100
_TOO_LARGE = f"a table may have {MAX_ROWS:,} rows and {MAX_COLUMNS} columns. Make it smaller"
_EMPTY_CELLS = frozenset({"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan"})


@dataclass(frozen=True)
class Row:
    place: str
    cells: Mapping[str, str]
    """The row's non-empty cells, by column."""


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
        """Report unknown columns. Only a near miss is a mistake, since people add notes."""
        unused = [name for name in known if name not in self.columns]
        for column in self.columns:
            if column in known:
                continue
            if close := get_close_matches(column, unused, n=1, cutoff=0.8):
                problem = f"the column '{column}' is unknown. Did you mean '{close[0]}'? Rename it"
                findings.add(self.path, self.place, problem)
            else:
                findings.note(self.path, self.place, f"the column '{column}' is not used")


def read_grids(path: Path, key_columns: Sequence[str]) -> list[Grid]:
    """A CSV file's table, or a workbook's. The header is a line that has one of `key_columns`."""
    tables = read_raw(
        path,
        lambda table: max(header_fit(table, [key]) for key in key_columns),
        max_megabytes=MAX_MEGABYTES,
    )
    return [grid_of(table, key_columns) for table in tables]


def grid_of(table: RawTable, key_columns: Sequence[str]) -> Grid:
    headers = {key: found for key in key_columns if (found := find_header(table, [key]))}
    if table.title and not headers:
        return Grid(table.path, table.title, ())
    key = min(headers, key=lambda key: headers[key][0], default=key_columns[0])
    # Short rows are padded to the header's length, so the size is bounded before reading.
    if headers and table.length * len(headers[key][1]) > 4 * MAX_ROWS * MAX_COLUMNS:
        raise SourceError(_TOO_LARGE)
    sheet = sheet_of(table, [key])
    names = list(filter(None, sheet.header))
    if len(sheet.rows) > MAX_ROWS or len(names) > MAX_COLUMNS:
        raise SourceError(_TOO_LARGE)
    if repeated := [name for name in names if names.count(name) > 1]:
        raise SourceError(f"two columns are called '{repeated[0]}'. Rename or delete one")
    rows = []
    for at, cells in enumerate(zip(*(sheet.column(name, str) for name in names), strict=True)):
        if filled := {k: v for k, v in zip(names, cells, strict=True) if v not in _EMPTY_CELLS}:
            rows.append(Row(sheet.place(at), filled))
    return Grid(table.path, table.title, tuple(names), tuple(rows))
