"""Reading history files: `Name,Whisper` tables of what each person remembers at the start."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from netcog.world.findings import Findings, SourceError
from netcog.world.name_index import name_index
from netcog.world.relations import fold
from netcog.world.sheets import Grid, csv_text_of, is_workbook, read_workbook
from netcog.world.town import Statement
from netcog_analysis.errors import NetcogError
from netcog_analysis.output import unguard_cell

MAX_STATEMENT_LENGTH = 2000
HISTORY_COLUMNS = ("whisper", "history")
"""Smallville's name for the column, and ours."""
_DELIMITERS = ",;\t|"
_LINES_SEARCHED_FOR_HEADER = 20
_STATEMENT_BREAK = re.compile("[;\uff1b]")


def read_history(path: Path, roster: Sequence[str]) -> list[Statement]:
    """The file's statements in file order, each once. A person may have several rows, or none."""
    findings = Findings()
    statements = history_in_file(path, tuple(roster), findings)
    findings.raise_any()
    return statements


def history_in_file(path: Path, roster: tuple[str, ...], findings: Findings) -> list[Statement]:
    with findings.at(path):
        if not is_workbook(path):
            return _statements(path, _entries(path), roster, findings)
        if grids := list(filter(has_history, read_workbook(path, ["name"]))):
            return history_in_grids(grids, roster, findings)
        raise SourceError("no sheet has the columns Name and History. Add a header row")
    return []


def has_history(grid: Grid) -> bool:
    return "name" in grid.columns and not set(HISTORY_COLUMNS).isdisjoint(grid.columns)


def history_in_grids(
    grids: Iterable[Grid], roster: tuple[str, ...], findings: Findings
) -> list[Statement]:
    statements = []
    for grid in grids:
        entries = (
            (row.place, row.cells.get("name", ""), row.cells[column])
            for row in grid.rows
            for column in HISTORY_COLUMNS
            if column in row.cells
        )
        statements += _statements(grid.path, entries, roster, findings)
    return list(dict.fromkeys(statements))


def person_called(name: str, roster: tuple[str, ...], findings: Findings) -> str:
    if person := name_index(roster).spelt(name):
        return person
    problem = f"nobody in this town is called {name[:80]!r}" if name else "no name is given"
    raise SourceError(
        f"{problem}.{findings.hint(name, roster)} Correct the name, or remove the row"
    )


def _statements(
    path: Path, entries: Iterable[tuple[str, str, str]], roster: tuple[str, ...], findings: Findings
) -> list[Statement]:
    statements = []
    for place, name, whisper in entries:
        with findings.at(path, place):
            owner = person_called(name, roster, findings)
            texts = [" ".join(piece.split()) for piece in _STATEMENT_BREAK.split(whisper)]
            if max(map(len, texts)) > MAX_STATEMENT_LENGTH:
                raise SourceError(
                    f"a statement is longer than {MAX_STATEMENT_LENGTH} characters. "
                    "Divide it with ';'"
                )
            statements += [Statement(owner, text, path.name) for text in texts if text]
    return list(dict.fromkeys(statements))


def _entries(path: Path) -> Iterator[tuple[str, str, str]]:
    """The place, name and whisper of each row that is not blank."""
    lines = [line.rstrip(" ") for line in csv_text_of(path).split("\n")]
    header_line, delimiter, header = _find_header(path, lines)
    name_column, whisper_column = header.index("name"), header.index("whisper")
    whisper_is_last = not any(header[whisper_column + 1 :])
    remaining = enumerate(lines[header_line:], start=header_line + 1)
    for number, line in remaining:
        # An unquoted whisper runs to the end of its line, commas and all, as in Stanford's n3 file.
        row = line.split(delimiter, whisper_column if whisper_is_last else -1)
        if any(cell.lstrip().startswith('"') for cell in row):
            row = _quoted_row(
                path, number, chain([line], (text for _, text in remaining)), delimiter
            )
        if whisper_is_last:
            row[whisper_column:] = [delimiter.join(row[whisper_column:]).rstrip(f"{delimiter} ")]
        if any(cell.strip() for cell in row[len(header) :]):
            raise NetcogError(
                f"{path}, line {number}: the row has more cells than the header. "
                "Put the whisper in double quotes."
            )
        row += [""] * (len(header) - len(row))
        name, whisper = (unguard_cell(row[at].strip()) for at in (name_column, whisper_column))
        if (name or whisper) and not (fold(name) == "name" and fold(whisper) in HISTORY_COLUMNS):
            yield f"line {number}", name, whisper


def _quoted_row(path: Path, number: int, lines: Iterator[str], delimiter: str) -> list[str]:
    """The next row, which takes as many lines as its quotes span."""
    # Strict, because a quote left open would silently give one person the next person's past.
    ended = (f"{line}\n" for line in lines)
    try:
        return next(csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise NetcogError(
            f"{path}, line {number}: the row cannot be read ({error}). Check that its double "
            "quotes are in pairs around whole cells, and spread a very long whisper over rows."
        ) from error


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, its delimiter and its cells."""
    for number, line in enumerate(lines[:_LINES_SEARCHED_FOR_HEADER], start=1):
        for delimiter in _DELIMITERS:
            cells = [fold(cell.strip().strip('"')) for cell in line.split(delimiter)]
            cells = ["whisper" if cell in HISTORY_COLUMNS else cell for cell in cells]
            if "name" in cells and "whisper" in cells:
                return number, delimiter, cells
    raise NetcogError(
        f"{path} has no header with the columns Name and Whisper (or History). "
        "Save it as CSV, with 'Name,Whisper' as its first line."
    )
