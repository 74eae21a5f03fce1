"""Reading history files: `Name,Whisper` tables of what each person remembers at the start."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from netcog.town.sources.problems import Findings, SourceError
from netcog.town.sources.sheets import Grid, grid_of
from netcog.town.sources.toml_files import MAX_MEGABYTES
from netcog.town.text.name_index import name_index
from netcog.town.text.relations import stated_ties
from netcog.town.town import Statement
from netcog_analysis.base.raw_tables import RawTable, TextTable, read_raw
from netcog_analysis.base.sheet import column_name, find_header, header_fit, tidy_cell
from netcog_analysis.base.tie_warning import unrecognised_ties

MAX_STATEMENT_LENGTH = 2000
HISTORY_COLUMNS = ("whisper", "history")
"""Smallville's name for the column, and ours."""
_STATEMENT_BREAK = re.compile("[;\uff1b]")
_log = logging.getLogger(__name__)


def read_history(path: Path, roster: Sequence[str]) -> list[Statement]:
    """The file's statements in file order, each once. A person may have several rows, or none."""
    findings = Findings()
    statements = history_in_file(path, tuple(roster), findings)
    findings.raise_any()
    for note in findings.notes:
        _log.warning("%s", note)
    check_ties_recognised(roster, statements)
    return statements


def check_ties_recognised(roster: Sequence[str], statements: Sequence[Statement]) -> None:
    pairs = stated_ties(roster, statements)
    n_tied = sum(pair.tie_background for pair in pairs)
    n_doubtful = sum(pair.needs_review and not pair.tie_background for pair in pairs)
    if statements and (note := unrecognised_ties(n_tied, n_doubtful)):
        _log.warning("%s", note)


def history_in_file(path: Path, roster: tuple[str, ...], findings: Findings) -> list[Statement]:
    def fit(table: TextTable) -> object:
        header = max(header_fit(table, ["name", column]) for column in HISTORY_COLUMNS)
        return (header if header[0] == 2 else ()), _first_person(table, roster) is not None

    with findings.at(path):
        tables = read_raw(path, fit, max_megabytes=MAX_MEGABYTES)
        if not isinstance(tables[0], TextTable):
            grids = [grid_of(table, ["name"]) for table in tables]
            if named := list(filter(has_history, grids)):
                return history_in_grids(named, roster, findings)
        return _statements(path, _entries(tables[0], roster, findings), roster, findings)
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


def _entries(
    table: RawTable, roster: tuple[str, ...], findings: Findings
) -> Iterator[tuple[str, str, str]]:
    """The place, name and whisper of each row that is not blank."""
    header_line, header = _header(table, roster, findings)
    name_column, whisper_column = header.index("name"), header.index("whisper")
    whisper_is_last = not any(header[whisper_column + 1 :])
    records = [*table.records(header_line), (table.length + 1, [])]
    for (line, row), (following, _) in pairwise(records):
        if isinstance(table, TextTable):
            mark = table.delimiter
            # An unquoted whisper runs to the end of its line, with its commas, as in Stanford's n3
            # file.
            unquoted = table.lines[line - 1].split(mark, whisper_column if whisper_is_last else -1)
            if any(cell.lstrip().startswith('"') for cell in unquoted):
                table.check_quotes(line, following)
            else:
                row = unquoted
            if whisper_is_last:
                row[whisper_column:] = [mark.join(row[whisper_column:]).rstrip(f"{mark} ")]
        if any(cell.strip() for cell in row[len(header) :]):
            problem = "the row has more cells than the header. Put the whisper in double quotes"
            raise table.error(line, problem)
        row += [""] * (len(header) - len(row))
        name, whisper = tidy_cell(row[name_column]), tidy_cell(row[whisper_column])
        is_header = column_name(name) == "name" and column_name(whisper) in HISTORY_COLUMNS
        if (name or whisper) and not is_header:
            yield table.place(line), name, whisper


def _header(table: RawTable, roster: tuple[str, ...], findings: Findings) -> tuple[int, list[str]]:
    """Find the header's line and columns. Without their names, go by order, like Smallville."""
    for column in HISTORY_COLUMNS:
        if found := find_header(table, ["name", column]):
            names = map(column_name, found[1])
            return found[0], ["whisper" if name == column else name for name in names]
    if (first := _first_person(table, roster)) is None:
        raise SourceError(
            "there is no header with the columns Name and Whisper (or History), and no row begins "
            "with the name of someone in the town. Make 'Name,Whisper' the first line"
        )
    # A misspelt name in the second row must not pass for part of the header.
    top, cells = next((line, row) for line, row in table.head() if "".join(row[1:]).strip())
    if first != top and "".join(cells[2:]).strip():
        problem = "there are more than two columns. Call one Name, and one Whisper"
        raise table.error(top, problem)
    if first != top and findings.hint(tidy_cell(cells[0]), roster) and " " in cells[0].strip():
        first = top  # Treat it as data, so that its name is refused.
    fate = "is kept, though Smallville would skip it" if first == top else "is skipped as a header"
    problem = f"the columns are taken to be Name and Whisper, and this row {fate}"
    findings.note(table.path, table.place(top), problem)
    return top - (first == top), ["name", "whisper"]


def _first_person(table: RawTable, roster: tuple[str, ...]) -> int | None:
    """The first line that has someone's name, and then something else."""
    people = name_index(roster)
    rows = ((line, row) for line, row in table.head() if "".join(row[1:]).strip())
    return next((line for line, row in rows if people.spelt(tidy_cell(row[0]))), None)
