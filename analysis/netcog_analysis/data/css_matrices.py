"""People's answers kept as a matrix for each perceiver: in files, in sheets, or stacked."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from netcog_analysis.base.errors import did_you_mean
from netcog_analysis.base.raw_tables import RawTable, Record, TextTable
from netcog_analysis.base.sheet import tidy_cell
from netcog_analysis.data.css import Floats
from netcog_analysis.data.css_sheets import MAX_PEOPLE, read_name, read_value

_MOST_LABEL_COLUMNS = 2
"""A row may be labelled with its perceiver and then its sender."""
_NO_ANSWER = ("-", ".", "\u2013", "\u2014")
_PERCEIVER = re.compile("perceiver|respondent|rater|judge|observer|informant")
_SENDER = re.compile("sender|from|source|actor")
_NUMBER = re.compile(r"\d{1,9}")


@dataclass(frozen=True)
class Matrix:
    place: str
    """The file, and where in it the matrix begins."""
    names: Mapping[str, str]
    """Candidate names for the perceiver, keyed by where each was found, nearest first."""
    labels: tuple[str, ...]
    """The labels of the rows, which the columns share. Empty if there are none."""
    values: Floats

    def kept_in(self, container: str) -> "Matrix":
        return replace(self, names={**self.names, "container": container})


@dataclass
class _Block:
    """Rows under one title or header. They may hold several matrices."""

    titles: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    rows: list[Record] = field(default_factory=list)


@cache
def value_of(text: str) -> float | None:
    """1, 0, or NaN for no answer. None for any other text."""
    try:
        return np.nan if text in _NO_ANSWER else read_value(text)
    except ValueError:
        return None


def matrix_fit(table: TextTable) -> int:
    return sum(value_of(cell) in (0, 1) for _, row in table.head() if row[1:] for cell in row)


def looks_like_matrices(table: RawTable) -> bool:
    rows = ([*map(tidy_cell, row)] for _, row in table.head())
    cells = [cell for row in rows if not _is_header(row) for cell in row[2:] if cell]
    return bool(cells) and sum(value_of(cell) is not None for cell in cells) > 0.8 * len(cells)


def has_answers(table: RawTable) -> bool:
    return sum(value_of(tidy_cell(cell)) in (0, 1) for _, row in table.head() for cell in row) > 5


def matrices_in(table: RawTable, name: str) -> list[Matrix]:
    """Find a table's matrices. If there is only one, `name` may identify its perceiver."""
    found = [matrix for block in _blocks(table) for matrix in _matrices(table, block)]
    if len(found) == 1 and name:
        return [found[0].kept_in(name)]
    return found


def _is_header(row: Sequence[str]) -> bool:
    labels = [cell for cell in row[1:] if cell]  # The corner may hold the perceiver's name.
    has_a_label = any(value_of(cell) is None for cell in row[_MOST_LABEL_COLUMNS:])
    return has_a_label and len(set(labels)) == len(labels) > 1


def _is_title(row: Sequence[str], filled: Sequence[str]) -> bool:
    return [*row[:1]] == [*filled] or (len(filled) <= 2 and value_of(filled[0]) is None)


def _blocks(table: RawTable) -> list[_Block]:
    blocks = [_Block()]
    for line, raw in table.records():
        # R prints ", , Ann" above a matrix.
        row, block = [tidy_cell(cell).strip(",") for cell in raw], blocks[-1]
        filled = [cell for cell in row if cell]
        # Someone with no answers leaves a row that is empty but for any label.
        is_due = len(block.rows) % max(_width(block) - _label_columns(block.rows[:3]), 1)
        is_unanswered = (is_due and (filled or row[1:])) or (
            not block.rows and filled and filled[0] in block.header
        )
        if _is_header(row):
            blocks.append(_Block([] if block.rows else block.titles, row))
        elif is_unanswered or (filled and not _is_title(row, filled)):
            block.rows.append((line, row))
        elif filled:
            earlier = [] if block.rows else block.titles
            blocks.append(_Block([" ".join(filled), *earlier], block.header))
    return [block for block in blocks if block.rows]


def _width(block: _Block) -> int:
    """Count a block's columns over several rows, since a workbook drops empty last cells."""
    rows = [block.header, *(row for _, row in block.rows[:3])]
    return max(map(_filled_length, rows))


def _filled_length(row: Sequence[str]) -> int:
    return max((at + 1 for at, cell in enumerate(row) if cell), default=0)


def _label_columns(rows: Sequence[Record]) -> int:
    """Count the leading label columns: those in which over a quarter of cells are not answers."""

    def is_labels(at: int) -> bool:
        cells = [row[at] for _, row in rows if row[at:]]
        return 4 * sum(value_of(cell) is None for cell in cells) > len(cells)

    return next((at + 1 for at in reversed(range(_MOST_LABEL_COLUMNS)) if is_labels(at)), 0)


def _matrices(table: RawTable, block: _Block) -> Iterator[Matrix]:
    skipped, first_line = _label_columns(block.rows), block.rows[0][0]
    width = max(_filled_length(row) for _, row in block.rows)
    columns = [cell for cell in block.header if cell]
    size = max(width, _width(block)) - skipped
    if not 2 < size <= MAX_PEOPLE:
        raise table.error(first_line, f"a matrix needs 3 to {MAX_PEOPLE} columns, and has {size}")
    if len(block.rows) % size:
        raise table.error(
            block.rows[-1][0],
            f"the matrix that ends here has {len(block.rows) % size} rows and {size} columns. "
            "It may be cut off. Give it a row and a column for everyone, with NA for no answer",
        )
    in_order = _by_perceiver(block) if skipped > 1 else block.rows
    for start in range(0, len(in_order), size):
        rows = in_order[start : start + size]
        values = np.array([_answers(table, one, skipped, size) for one in rows])
        senders = [row[skipped - 1] for _, row in rows] if skipped else []
        owners = {row[0] for _, row in rows if row[0]} if skipped > 1 else set()
        if len(owners) > 1:
            raise table.error(
                rows[0][0], f"these {size} rows are not all one perceiver's. Sort them"
            )
        labels, values = _aligned(table, rows[0][0], senders, columns[-size:], values)
        names = {"column": owners.pop() if owners else ""}
        if len(block.rows) == size:
            names["corner"] = block.header[0] if skipped == 1 and columns[size:] else ""
            names |= {f"title {up}": title for up, title in enumerate(block.titles)}
        yield Matrix(f"{table.path}, {table.place(rows[0][0])}", names, labels, values)


def _by_perceiver(block: _Block) -> list[Record]:
    """Return a block's rows with the perceiver first, swapping two columns if needed."""
    first, second = (*map(str.casefold, block.header), "", "")[:2]
    if not (_PERCEIVER.search(second) or (_SENDER.search(first) and not _SENDER.search(second))):
        return block.rows
    swapped = [(line, [row[1], row[0], *row[2:]]) for line, row in block.rows if row[1:]]
    return sorted(swapped, key=lambda record: record[1][0])


def _answers(table: RawTable, record: Record, skipped: int, size: int) -> list[float]:
    line, cells = record[0], record[1][skipped:]
    is_short = isinstance(table, TextTable) and len(cells) < size
    if is_short or any(cells[size:]):
        raise table.error(line, f"the row has {len(cells)} answers, not {size}. Correct it")
    values = [value_of(cell) for cell in [*cells, *[""] * size][:size]]
    if None in values:
        text = cells[values.index(None)][:60]
        raise table.error(
            line, f"'{text}' must be 0, 1 or empty. Recode it; ratings need a cut-off"
        )
    return [value for value in values if value is not None]


def _aligned(
    table: RawTable, line: int, senders: list[str], receivers: list[str], values: Floats
) -> tuple[tuple[str, ...], Floats]:
    """The labels, and the values with their columns in the order of their rows."""
    try:
        labels = tuple(map(read_name, senders or receivers))
    except ValueError as error:
        raise table.error(line, f"each label of the matrix that starts here {error}") from None
    keys, across = [*map(key_of, labels)], [*map(key_of, receivers)]
    if len(set(keys)) < len(keys):
        raise table.error(
            line, "two rows of the matrix that starts here have one label. Correct it"
        )
    if set(across) == set(keys) and keys:
        return labels, values[:, [across.index(key) for key in keys]]
    # R calls the columns of a numbered matrix V1 or X1.
    if receivers and [re.sub(r"^[vx](?=\d)", "", key) for key in across] != keys:
        stranger = next((one for one in receivers if key_of(one) not in keys), receivers[0])
        raise table.error(
            line, f"the column '{stranger}' has no row.{did_you_mean(stranger, labels)} Correct it"
        )
    return labels, values


def key_of(name: str) -> str:
    """Normalise a name, so that "Ann Lee", "ann_lee" and "Ann.Lee" match, as do 7 and 07."""
    words = re.findall(r"[^\W_]+", re.sub(r"^(\d+)[.,]0+$", r"\1", name).casefold())
    return " ".join(str(int(word)) if _NUMBER.fullmatch(word) else word for word in words) or name
