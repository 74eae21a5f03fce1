"""The cells of a `netcog css` table, from a file or a DataFrame."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from netcog_analysis.base import cells
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.sheet import NoHeaderError, Sheet, column_name, read_sheet
from netcog_analysis.base.text_files import MEGABYTE
from netcog_analysis.data.css import Floats, Indices

if TYPE_CHECKING:
    import pandas as pd

    Source = str | PathLike[str] | pd.DataFrame

MAX_MEGABYTES = 100
MAX_ROWS = 1_500_000
MAX_PEOPLE = 150

_WHOLE_NUMBER = re.compile(r"(\d+)[.,]0+")
_LONGEST_NAME = 200


def open_sheet(source: Source, required: Sequence[str], role: str) -> Sheet:
    if isinstance(source, str | PathLike):
        sheet = _file_sheet(Path(source).expanduser(), required)
    else:
        sheet = _frame_sheet(source, required, f"The {role} DataFrame")
    if not sheet.rows:
        raise NetcogError(f"{sheet.path} has no rows. Give a table of {', '.join(required)}.")
    return sheet


def _file_sheet(path: Path, required: Sequence[str]) -> Sheet:
    if path.is_file() and (
        path.stat().st_size > MAX_MEGABYTES * MEGABYTE
        or max(map(path.read_bytes().count, (b"\n", b"\r"))) > MAX_ROWS + 1
    ):
        raise _too_large(str(path))
    return read_sheet(path, required)


def _frame_sheet(frame: pd.DataFrame, required: Sequence[str], label: str) -> Sheet:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise NetcogError(f"Got a {type(frame).__name__}. Give a file's path or a DataFrame.")
    if len(frame) > MAX_ROWS:
        raise _too_large(label)
    header = [column_name(str(name)) for name in frame.columns]
    if wrong := [name for name in required if header.count(name) != 1]:
        raise NoHeaderError(
            f"{label} needs one column called {wrong[0]}. Rename or add it.", header
        )
    texts = frame.astype(object).where(frame.notna(), "").map(str).to_numpy().tolist()
    kept = [row for row, text in enumerate(texts) if any(text)]
    # Rows are named by position, as `iloc` counts them.
    return Sheet(Path(label), header, [texts[row] for row in kept], kept, False, "row {}".format)


def _too_large(label: str) -> NetcogError:
    return NetcogError(
        f"{label} is over the limit of {MAX_ROWS:,} rows or {MAX_MEGABYTES} MB. List only the "
        "rows with a 1, or score one group of people at a time."
    )


def read_values(sheet: Sheet) -> Floats:
    # A row about a self-pair needs no value, and is often added by hand at the end.
    sender, receiver = (sheet.rows[-1][sheet.header.index(name)] for name in ("sender", "receiver"))
    if sender != receiver:
        sheet.check_last_cell("value")
    return np.array(sheet.column("value", read_value))


def read_value(text: str) -> float:
    if cells.is_missing(text) or cells.is_missing(text.upper()):
        return np.nan
    number = cells.small_number(text)
    if number not in (0, 1):
        raise ValueError("must be 0, 1 or empty. Recode it; ratings need a cut-off first")
    return number


def read_names(sheet: Sheet, columns: Sequence[str]) -> tuple[tuple[str, ...], Indices]:
    """Return the people, in their commonest spellings, and each cell's index among them.

    They are sorted, so that the order of the rows changes no result.
    """
    typed = [sheet.column(column, read_name) for column in columns]
    spellings = Counter(name for column in typed for name in column)
    spelt: dict[str, str] = {}
    for name in sorted(spellings, key=lambda name: (-spellings[name], name)):
        spelt.setdefault(name.casefold(), name)
    if len(spelt) > MAX_PEOPLE:
        raise NetcogError(
            f"{sheet.path} names {len(spelt):,} people, and the limit is {MAX_PEOPLE}. Check that "
            "the columns hold names, or score one group of people at a time."
        )
    place = {folded: index for index, folded in enumerate(sorted(spelt, key=natural_order))}
    index_of = {name: place[name.casefold()] for name in spellings}
    places = np.array([[index_of[name] for name in column] for column in typed], dtype=np.intp)
    return tuple(spelt[folded] for folded in place), places.T


def read_name(text: str) -> str:
    """Parse a name or an id. 7.0 is read as 7, since spreadsheets rewrite ids that way."""
    if len(text) > _LONGEST_NAME:
        raise ValueError(f"must be a name of at most {_LONGEST_NAME} characters. Shorten it")
    number = _WHOLE_NUMBER.fullmatch(text)
    return number[1] if number else cells.name(text)


def natural_order(name: str) -> tuple[int, str]:
    """Return a sort key that puts ids first, in numeric order, and then names."""
    return (len(name) if name.isdigit() else _LONGEST_NAME + 1), name


def fill(
    sheet: Sheet, places: Indices, values: Floats, shape: tuple[int, ...]
) -> tuple[Floats, Indices]:
    """The values as an array, NaN where there is no row, and each cell's first row or -1.

    Self-pairs are left out. A cell may be repeated, but not contradicted.
    """
    rows = np.flatnonzero(places[:, -1] != places[:, -2])
    flat = np.ravel_multi_index(tuple(places[rows].T), shape)
    cell, first, same_as = np.unique(flat, return_index=True, return_inverse=True)
    coded = np.nan_to_num(values[rows], nan=-1)
    if (clashes := np.flatnonzero(coded != coded[first][same_as])).size:
        earlier = sheet.place(rows[first[same_as[clashes[0]]]])
        raise sheet.error(
            rows[clashes[0]],
            f"the same people have another value on {earlier}. Delete the row that is wrong",
        )
    array, row_of = np.full(shape, np.nan), np.full(shape, -1, dtype=np.intp)
    array.flat[cell], row_of.flat[cell] = values[rows[first]], rows[first]
    return array, row_of
