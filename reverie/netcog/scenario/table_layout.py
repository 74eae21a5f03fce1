"""Finding the header and the rows of figures among a download's titles, notes and legends."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, islice, takewhile, zip_longest

from netcog.scenario.passages import tidy
from netcog.scenario.table_cells import amount, is_empty, moments
from netcog.town.sources.sheets import MAX_ROWS
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.output import unguard_cell
from netcog_analysis.base.raw_tables import HEADER_SEARCH_LINES, RawTable, TextTable

MOST_COLUMNS = 1000
"""Monthly figures with a column for each month take hundreds."""
_MOST_CELLS = 5_000_000
_UNIT_ROWS = ("unit", "units", "preunit", "")
PERIOD_WORD = re.compile(r"\b(?:year|date|month|quarter|week|day|period|time|wave)\b")
SHAPES = (
    "Give it a header, and either a column of years or dates, or one column for each period, "
    "with at least two periods."
)

Rows = dict[int, list[str]]
"""Rows by line number."""


class NoTrendError(NetcogError):
    """The table holds no figures over time. An example is a workbook's sheet of notes."""


@dataclass(frozen=True)
class Layout:
    header: list[str]
    rows: Rows
    """Each as long as the header."""
    n_unread: int
    """The number of rows skipped as titles, notes and legends."""


def separator_fit(table: TextTable) -> tuple[bool, int]:
    """Score a separator. Commas rank low, since numbers have them too, and spaces lowest."""
    cells = (tidy(cell) for _, row in table.head() if len(row) > 1 for cell in row[:20])
    count = 0 if table.delimiter in ", " else sum(map(_is_figure, cells))
    return (count > 1, count) if table.delimiter != "," else (False, 2)


def _is_figure(cell: str) -> bool:
    return bool(amount(cell) or any(moments(cell)))


def layout_of(table: RawTable) -> Layout:
    if table.length > MAX_ROWS:
        raise NetcogError(f"{table.path} has more than {MAX_ROWS:,} rows. Keep those that matter.")
    clean = cache(lambda cell: unguard_cell(tidy(cell)))
    filled = {line: [*map(clean, row)] for line, row in table.records() if "".join(row).strip()}
    rows = {line: row for line, row in filled.items() if sum(map(bool, row)) > 1}
    widths = [sum(map(bool, row)) for row in islice(rows.values(), HEADER_SEARCH_LINES)]
    if len(rows) < 2 or max(widths) > MOST_COLUMNS:
        raise NoTrendError(
            f"{table.path} is not a table of 2 to {MOST_COLUMNS:,} columns. {SHAPES}"
        )
    top, header = _under_notes(rows) or _widest(rows, widths)
    body = _without_legend({n: row for n, row in rows.items() if n > top and row != header})
    if not isinstance(table, TextTable):  # A workbook's row ends at its last filled cell.
        header = header + [""] * (max(map(len, body.values()), default=0) - len(header))
    elif body and all(len(row) == len(header) + 1 and row[-1] for row in body.values()):
        header = ["", *header]  # R's write.table has no name for its first column.
    if len(header) * len(body) > _MOST_CELLS:
        raise NetcogError(f"{table.path} has over {_MOST_CELLS:,} cells. Keep those that matter.")
    for line, row in body.items():
        if any(row[len(header) :]):
            problem = "the row has more cells than the header. Put quotes round any cell with"
            raise table.error(line, f"{problem} the separator in it")
    said = _said_of_all(row for line, row in rows.items() if line < top)
    padded = {
        n: [*said.values(), *row, *[""] * (len(header) - len(row))] for n, row in body.items()
    }
    return Layout([*said, *header], padded, max(len(filled) - len(body) - 1, 0))


def _widest(rows: Rows, widths: list[int]) -> tuple[int, list[str]]:
    """Find the header: the first row about as wide as the widest, allowing for flag columns."""
    for (line, row), width in zip(rows.items(), widths, strict=False):
        periods = [cell for cell in row if any(moments(cell))]
        is_over_flags = len(periods) > 1 and len(periods) >= width - 2 and 2 * width >= max(widths)
        if width >= max(widths) - 1 or is_over_flags:
            return line, row
    raise AssertionError("One row is the widest.")


def _under_notes(rows: Rows) -> tuple[int, list[str]] | None:
    """Find the header and the last line above the data, if periods run down the first column.

    The UK's ONS has no real header, only rows such as Title and Unit.
    """
    first = list(islice(rows.items(), 2 * HEADER_SEARCH_LINES))
    notes = list(takewhile(lambda one: not re.search(r"\d", one[1][0]), first))
    below = [row for _, row in first[len(notes) :]]
    if not below or 2 * sum(any(moments(row[0])) for row in below) <= len(below):
        return None
    if not notes:
        is_data = any(moments(below[0][0])) and any(map(amount, below[0][1:]))
        is_header = all(any(moments(cell)) for cell in below[0] if cell)
        return (0, ["period", *[""] * (len(below[0]) - 1)]) if is_data and not is_header else None
    firsts = [row[0].casefold() for _, row in notes]
    at = max(range(len(notes)), key=lambda at: _as_header(firsts[at], at))
    (top, header), under = notes[at], notes[at + 1 :]
    if len(header) < len(below[0]) - 1:
        return None
    if at and not firsts[at - 1] and len(set(header)) < len(header):
        # The row above names groups of columns, each name over its group's first column.
        above: list[str] = [*notes[at - 1][1], *[""] * len(header)]
        groups = accumulate(above, lambda left, own: str(own or left))
        header = [", ".join(filter(None, pair)) for pair in zip(groups, header, strict=False)]
    # Rows under a title are metadata. Elsewhere, a row of figures is data with a bad period.
    if not (firsts[at] == "title" or "series id" in firsts):
        under = list(takewhile(lambda one: not any(map(amount, one[1][1:])), under))
    for top, row in under:  # noqa: B007 - the last is returned
        if row[0].casefold() in _UNIT_ROWS:
            units = zip_longest(header[1:], row[1 : len(header)], fillvalue="")
            header = [header[0], *(a if b in a or is_empty(b) else f"{a} ({b})" for a, b in units)]
    return top, ["period" if firsts[at] in ("title", "") else header[0], *header[1:]]


def _as_header(first_cell: str, place: int) -> tuple[int, int]:
    """Ranks the rows above the figures, by how likely each is to name the columns."""
    if PERIOD_WORD.fullmatch(first_cell):
        return 3, place
    if first_cell in ("title", ""):
        return 2, -place
    return first_cell not in _UNIT_ROWS, place


def _said_of_all(above: Iterable[list[str]]) -> dict[str, str]:
    """Read the subject, unit and other settings that Eurostat puts above a workbook's table."""
    pairs = (filled for row in above if len(filled := [*filter(None, row)]) == 2)
    said = {key.rstrip(":"): re.sub(r" ?\[[^]]*\]$", "", value) for key, value in pairs}
    return {k: v for k, v in said.items() if "frequency" not in k} if "Dataset" in said else {}


def _without_legend(body: Rows) -> Rows:
    """Drop the legend and footnotes, which stand apart below the last row with a figure."""
    has_figures = (n for n, row in reversed(body.items()) if any(map(amount, row[1:])))
    if (last := next(has_figures, None)) is None:
        return body
    while last + 1 in body:
        last += 1
    return {line: row for line, row in body.items() if line <= last or _is_slip(row)}


def _is_slip(row: list[str]) -> bool:
    """Whether a row is a period with a mistyped figure, which must not pass for a footnote."""
    return any(moments(row[0])) and not all(map(is_empty, row[1:])) and len("".join(row[1:])) < 20
