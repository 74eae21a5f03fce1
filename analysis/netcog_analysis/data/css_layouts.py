"""Detecting the layout of a file of people's answers, and reading it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from netcog_analysis.base import cells, formats
from netcog_analysis.base.errors import NetcogError, did_you_mean
from netcog_analysis.base.raw_tables import TextTable, read_raw
from netcog_analysis.base.sheet import NoHeaderError, Sheet, column_name
from netcog_analysis.base.vocabulary import INTERACTION_TIE
from netcog_analysis.data import css_matrices
from netcog_analysis.data.css import Floats
from netcog_analysis.data.css_matrices import Matrix, matrices_in, matrix_fit
from netcog_analysis.data.css_perceivers import assemble
from netcog_analysis.data.css_sheets import MAX_MEGABYTES, MAX_PEOPLE, natural_order, open_sheet
from netcog_analysis.data.css_table import (
    LONG_COLUMNS,
    NAME_COLUMNS,
    UNLISTED_MISSING,
    CssTable,
    Listing,
    read_long_table,
    read_truth_list,
)
from netcog_analysis.data.ucinet import is_dl, read_dl

if TYPE_CHECKING:
    from netcog_analysis.data.css_sheets import Source

_WAVE_COLUMNS = ("respondent", "target_j", "target", "value", "question_type", "is_fail_safe")
_MATRIX_FILES = (".csv", ".tsv", ".txt", ".dat", ".dl", ".xlsx", ".xls", "")


@dataclass(frozen=True)
class Reading:
    """The user's options for reading a table."""

    unlisted: str | None = None
    columns: Sequence[str] | None = None
    instrument: str | None = None


def read_answers(source: Source, reading: Reading, notes: list[str]) -> CssTable:
    """Read answers in any layout. Assumptions and omissions are appended to `notes`."""
    if reading.columns is not None:
        return read_long_table(_renamed(source, reading.columns), reading.unlisted)
    path = Path(source).expanduser() if isinstance(source, str | PathLike) else None
    if path and path.is_dir():
        return _of_matrices(path, _in_folder(path, notes), notes)
    try:
        if reading.instrument:
            return _of_wave(open_sheet(source, _WAVE_COLUMNS, "wave"), reading.instrument, notes)
        return read_long_table(open_sheet(source, LONG_COLUMNS, "answers"), reading.unlisted)
    except NoHeaderError as lack:
        if reading.instrument:
            raise NetcogError(f"{lack} --instrument is for a wave's own file.") from None
        if set(_WAVE_COLUMNS) <= lack.names:
            return _of_wave(open_sheet(source, _WAVE_COLUMNS, "wave"), None, notes)
        if path and (matrices := _in_file(path, "", notes)):
            return _of_matrices(path, matrices, notes)
        raise NetcogError(
            f"{lack} If yours have other names, give --columns PERCEIVER,SENDER,RECEIVER,VALUE. "
            "Matrices may hold only 0, 1 and empty cells."
        ) from None


def read_truth(source: Source, roster: Sequence[str], notes: list[str]) -> Listing:
    try:
        return read_truth_list(source, roster)
    except NoHeaderError:
        path = Path(source).expanduser() if isinstance(source, str | PathLike) else None
        if not path or len(matrices := _in_file(path, "", notes)) != 1:
            raise
    (matrix,) = matrices
    own = [name.casefold() for name in matrix.labels] or [
        str(n + 1) for n in range(len(matrix.values))
    ]
    if sorted(own) != sorted(name.casefold() for name in roster):
        raise NetcogError(
            f"{matrix.place}: this matrix is not of the {len(roster)} people in the answers. Label "
            "its rows and columns with their names."
        )
    order = [own.index(name.casefold()) for name in roster]
    return _listing(path.name, matrix.values[np.ix_(order, order)])


def _renamed(source: Source, columns: Sequence[str]) -> Sheet:
    names = [*map(column_name, columns.split(",") if isinstance(columns, str) else columns)]
    if len(set(names) - {""}) != len(LONG_COLUMNS) or len(names) != len(LONG_COLUMNS):
        raise NetcogError(
            "--columns needs four different names, in the order PERCEIVER,SENDER,RECEIVER,VALUE."
        )
    sheet, ours = open_sheet(source, names, "answers"), dict(zip(names, LONG_COLUMNS, strict=True))
    return replace(sheet, header=[ours.get(name, "") for name in sheet.header])


def _of_wave(sheet: Sheet, instrument: str | None, notes: list[str]) -> CssTable:
    """Read a wave's file by the same rules as the run's own report."""
    survey_dir, wave = sheet.path.parent, sheet.path.stem.removeprefix("perception_survey_")
    if formats.sample_path(survey_dir, wave).exists():
        raise NetcogError(
            f"{sheet.path} is a sampled wave, which needs weights: 'netcog analyze'. Or take a "
            "wave with --full."
        )
    sheet.check_length(formats.wave_meta_path(survey_dir, wave), "n_rows")
    kinds = sheet.column("question_type", str.casefold)
    about_pairs = zip(kinds, sheet.column("target_j", cells.optional_name), strict=True)
    if not (asked := list(dict.fromkeys(kind for kind, sender in about_pairs if sender))):
        raise NetcogError(f"{sheet.path} has no answers about ties. Give another wave.")
    chosen = (instrument or (INTERACTION_TIE if INTERACTION_TIE in asked else asked[0])).casefold()
    if chosen not in asked:
        raise NetcogError(
            f"{sheet.path} has no tie instrument '{chosen}'.{did_you_mean(chosen, asked)} "
            f"Choose from {', '.join(asked)}."
        )
    others = ", ".join(kind for kind in asked if kind != chosen)
    notes.append(
        f"These are the answers to {chosen}. 'Unsure' counts as no, failed answers are missing, "
        "and a pair is tied if either order says so."
        + f" --instrument chooses another: {others}."
        * bool(others and not instrument)
    )
    names = [sheet.column(name, str) for name in _WAVE_COLUMNS[:3]]
    said = zip(sheet.column("value", str), sheet.column("is_fail_safe", cells.flag), strict=True)
    values = ["NA" if failed else "0" if cells.is_missing(text) else text for text, failed in said]
    kept = [row for row, kind in enumerate(kinds) if kind == chosen]
    rows = [[column[row] for column in (*names, values)] for row in kept]
    lines = [sheet.lines[row] for row in kept]
    long = replace(sheet, header=[*NAME_COLUMNS, "value"], rows=rows, lines=lines)
    table = read_long_table(long, UNLISTED_MISSING)
    either = np.fmax(table.answers.values, table.answers.values.mT)
    is_listed = table.answers.is_listed | table.answers.is_listed.mT
    return replace(table, answers=replace(table.answers, values=either, is_listed=is_listed))


def _in_folder(folder: Path, notes: list[str]) -> list[Matrix]:
    paths = sorted(folder.glob("[!.~]*"))
    if len(paths) > 2 * MAX_PEOPLE:
        raise NetcogError(f"{folder} has {len(paths):,} files, and the limit is {2 * MAX_PEOPLE}.")
    matrices, unread = [], []
    for path in paths:
        is_data = path.suffix.casefold() in _MATRIX_FILES and "readme" not in path.name.casefold()
        if not (is_data and path.is_file()):
            unread.append(path.name)
        elif found := _in_file(path, path.stem, notes):
            matrices += found
        else:
            raise NetcogError(f"{path} is not a matrix of 0 and 1. Correct it, or move it away.")
    if not matrices:
        raise NetcogError(f"{folder} holds no matrices. Put in it a CSV file for each perceiver.")
    notes += [f"These files are not read: {', '.join(unread)}."] * bool(unread)
    return matrices


def _in_file(path: Path, owner: str, notes: list[str]) -> list[Matrix]:
    """Return the matrices in a file, or an empty list if it has another layout."""
    tables = read_raw(path, matrix_fit, max_megabytes=MAX_MEGABYTES)
    if tables and isinstance(tables[0], TextTable) and is_dl(tables[0].lines):
        found = read_dl(path, "\n".join(tables[0].lines))
        return [found[0].kept_in(owner)] if owner and len(found) == 1 else found
    if not any(map(css_matrices.looks_like_matrices, tables)):
        return []
    # A sheet with a malformed matrix must be refused, not skipped as a sheet of notes.
    read = [one for one in tables if css_matrices.has_answers(one) or not tables[1:]]
    if unread := [table.title for table in tables if table not in read and table.head()]:
        notes.append(f"These sheets of {path.name} hold no matrix: {', '.join(unread)}.")
    return [one for table in read for one in matrices_in(table, table.title if read[1:] else owner)]


def _of_matrices(path: Path, matrices: Sequence[Matrix], notes: list[str]) -> CssTable:
    names, by_place = assemble(path, matrices, notes)
    # Sort people as a long table does, so that the layout changes no result.
    order = sorted(range(len(names)), key=lambda at: natural_order(names[at].casefold()))
    answered = [at for at in order if at in by_place and _has_answers(by_place[at])]
    if not answered:
        raise NetcogError(f"{path} holds no answer about two people. Fill in the matrices.")
    values = np.array([by_place[at][np.ix_(order, order)] for at in answered])
    if _is_one_triangle(values):
        notes.append(
            "Every 1 is on one side of the diagonal. If ties are mutual, give --undirected."
        )
    roster, perceivers = (tuple(names[at] for at in some) for some in (order, answered))
    return CssTable(roster, perceivers, _listing(path.name, values))


def _has_answers(values: Floats) -> bool:
    return not np.isnan(values[~np.eye(len(values), dtype=bool)]).all()


def _is_one_triangle(values: Floats) -> bool:
    return not (np.triu(values == 1, 1).any() and np.tril(values == 1, -1).any())


def _listing(label: str, values: Floats) -> Listing:
    is_a_pair = np.broadcast_to(~np.eye(values.shape[-1], dtype=bool), values.shape)
    return Listing(label, np.where(is_a_pair, values, np.nan), is_a_pair, UNLISTED_MISSING)
