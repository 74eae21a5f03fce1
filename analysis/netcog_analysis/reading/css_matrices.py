"""People's answers kept as a matrix for each perceiver: in files, in sheets, or stacked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby, takewhile
from pathlib import Path

import numpy as np

from netcog_analysis.css.structure import Floats
from netcog_analysis.errors import NetcogError, did_you_mean
from netcog_analysis.reading.css_sheets import MAX_PEOPLE, read_name, read_value
from netcog_analysis.reading.raw_tables import RawTable, Record, TextTable
from netcog_analysis.reading.sheet import tidy_cell

_MOST_LABEL_COLUMNS = 2
"""The perceiver's, and then the sender's."""
_NO_ANSWER = ("-", ".", "\u2013", "\u2014")
_NUMBER = re.compile(r"\d{1,9}")


@dataclass(frozen=True)
class Matrix:
    place: str
    """The file, and where in it the matrix begins."""
    owner: str
    """What its perceiver is called there. Empty if only its position tells."""
    labels: tuple[str, ...]
    """Of its rows, and in the same order of its columns. Empty if it has none."""
    values: Floats


@dataclass
class _Block:
    """Rows under one title or header. They may hold several matrices."""

    title: str = ""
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
    """`name` is the file's or the sheet's. It names the perceiver of a matrix that is alone."""
    found = [matrix for block in _blocks(table) for matrix in _matrices(table, block)]
    if len(found) == 1 and name:
        return [Matrix(found[0].place, name, found[0].labels, found[0].values)]
    return found


def _is_header(row: Sequence[str]) -> bool:
    labels = [cell for cell in row if cell]
    has_a_label = any(value_of(cell) is None for cell in row[_MOST_LABEL_COLUMNS:])
    return has_a_label and len(set(labels)) == len(labels)


def _blocks(table: RawTable) -> list[_Block]:
    blocks = [_Block()]
    for line, raw in table.records():
        row, block = [*map(tidy_cell, raw)], blocks[-1]
        filled = [cell for cell in row if cell]
        # Someone with no answers leaves a row that is empty but for any label.
        is_due = len(block.rows) % max(_width(block) - _label_columns(block.rows[:3]), 1)
        is_unanswered = (is_due and (filled or row[1:])) or (
            not block.rows and filled and filled[0] in block.header
        )
        if _is_header(row):
            blocks.append(_Block("" if block.rows else block.title, row))
        elif len(filled) > 1 or is_unanswered or (filled and not row[0]):
            block.rows.append((line, row))
        elif filled:
            blocks.append(_Block(filled[0], block.header))
    return [block for block in blocks if block.rows]


def _width(block: _Block) -> int:
    """In a workbook a row ends at its last answer, so the first row may be one cell short."""
    rows = [block.header, *(row for _, row in block.rows[:3])]
    return max(map(_filled_length, rows))


def _filled_length(row: Sequence[str]) -> int:
    return max((at + 1 for at, cell in enumerate(row) if cell), default=0)


def _label_columns(rows: Sequence[Record]) -> int:
    """A column of labels is mostly neither 0 nor 1. One slip among answers does not make it so."""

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
    for start in range(0, len(block.rows), size):
        rows = block.rows[start : start + size]
        values = np.array([_answers(table, one, skipped, size) for one in rows])
        senders = [row[skipped - 1] for _, row in rows] if skipped else []
        owners = {row[0] for _, row in rows if row[0]} if skipped > 1 else set()
        if len(owners) > 1:
            raise table.error(
                rows[0][0], f"these {size} rows are not all one perceiver's. Sort them"
            )
        labels, values = _aligned(table, rows[0][0], senders, columns[-size:], values)
        owner = owners.pop() if owners else block.title if len(block.rows) == size else ""
        yield Matrix(f"{table.path}, {table.place(rows[0][0])}", owner, labels, values)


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
    keys, across = [*map(_key, labels)], [*map(_key, receivers)]
    if len(set(keys)) < len(keys):
        raise table.error(
            line, "two rows of the matrix that starts here have one label. Correct it"
        )
    if set(across) == set(keys) and keys:
        return labels, values[:, [across.index(key) for key in keys]]
    # R calls the columns of a numbered matrix V1 or X1.
    if receivers and [re.sub(r"^[vx](?=\d)", "", key) for key in across] != keys:
        stranger = next((one for one in receivers if _key(one) not in keys), receivers[0])
        raise table.error(
            line, f"the column '{stranger}' has no row.{did_you_mean(stranger, labels)} Correct it"
        )
    return labels, values


def _key(name: str) -> str:
    """The same for "Ann Lee", "ann_lee" and R's "Ann.Lee", and for 7 and 07."""
    words = re.findall(r"[^\W_]+", re.sub(r"^(\d+)[.,]0+$", r"\1", name).casefold())
    return " ".join(str(int(word)) if _NUMBER.fullmatch(word) else word for word in words) or name


def assemble(
    source: Path, matrices: Sequence[Matrix], notes: list[str]
) -> tuple[tuple[str, ...], dict[int, Floats]]:
    """The people, and by their places among them, each perceiver's matrix."""
    first, size = matrices[0], len(matrices[0].values)
    roster = next((one.labels for one in matrices if one.labels), ())
    places = _owners(matrices, roster or [str(n + 1) for n in range(size)], notes)
    if places is None:
        if len(matrices) != size or source.is_dir():
            raise NetcogError(
                f"{source} does not show whose each matrix is: it has {len(matrices)} for {size} "
                "people. Name each after its perceiver, by their label or by their row's number."
            )
        notes.append("The matrices are taken to be in the order of the people in their rows.")
        places, owners = list(range(size)), tuple(one.owner for one in matrices)
        roster = roster or (owners if all(owners) and len(set(owners)) == size else ())
    roster = roster or tuple(str(n + 1) for n in range(size))
    keys, by_place = [*map(_key, roster)], {}
    for place, matrix in zip(places, matrices, strict=True):
        own = [*map(_key, matrix.labels)] or keys
        if len(matrix.values) != size or set(own) != set(keys):
            raise NetcogError(
                f"{matrix.place}: this matrix is not of the same {size} people as the one in "
                f"{first.place}. Give each the same rows and columns."
            )
        if place in by_place:
            raise NetcogError(f"{matrix.place}: '{roster[place]}' has two matrices. Remove one.")
        order = [own.index(key) for key in keys]
        by_place[place] = matrix.values[np.ix_(order, order)]
    return roster, by_place


def _owners(
    matrices: Sequence[Matrix], roster: Sequence[str], notes: list[str]
) -> list[int] | None:
    """Each matrix's perceiver, by a label in its name or else by a number there."""
    owners = [_key(one.owner) for one in matrices]
    keys = [*map(_key, roster)]
    # What every name has, as in person_1_wave_2 and person_3_wave_2, tells no two apart.
    parts = [["".join(run) for _, run in groupby(one, str.isdecimal)] for one in owners]
    if len(parts) > 1:
        start = _n_shared(parts)
        end = _n_shared([one[start:][::-1] for one in parts])
        parts = [one[start : len(one) - end] for one in parts]
    cores = [_key(" ".join(one)) for one in parts]
    for names in (owners, cores):
        named = [_longest_in(name, keys) for name in names]
        if None not in named and len(set(named)) == len(named):
            return [place for place in named if place is not None]
    if all(map(_NUMBER.fullmatch, cores)):
        base = 0 if "0" in cores else 1
        if max(map(int, cores)) - base < len(roster):
            notes.append(f"Each matrix's number is read as its perceiver's row, from {base}.")
            return [int(core) - base for core in cores]
    if any(named) and roster[0] != "1":
        stray = next((m for m, at in zip(matrices, named, strict=True) if at is None), matrices[-1])
        raise NetcogError(
            f"{stray.place}: '{stray.owner}' is not one more of the people in the matrix."
            f"{did_you_mean(stray.owner, roster)} Name it after its perceiver."
        )
    return None


def _n_shared(lists: Sequence[Sequence[str]]) -> int:
    """How many items all the lists begin with."""
    return len([*takewhile(lambda items: len(set(items)) == 1, zip(*lists, strict=False))])


def _longest_in(name: str, keys: Sequence[str]) -> int | None:
    within = [at for at, key in enumerate(keys) if f" {key} " in f" {name} "]
    return max(within, key=lambda at: len(keys[at]), default=None)
