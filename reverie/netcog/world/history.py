"""Reading history files: `Name,Whisper` tables of what each person remembers at the start."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from netcog.world.relations import fold
from netcog.world.town import Statement
from netcog_analysis.errors import NetcogError, did_you_mean
from netcog_analysis.output import unguard_cell
from netcog_analysis.text_files import read_text

MAX_MEGABYTES = 5
MAX_STATEMENT_LENGTH = 2000
_DELIMITERS = ",;\t|"
_LINES_SEARCHED_FOR_HEADER = 20
_STATEMENT_BREAK = re.compile("[;\uff1b]")


def read_history(path: Path, roster: Sequence[str]) -> list[Statement]:
    """The file's statements in file order, each once. A person may have several rows, or none."""
    by_folded = {fold(name): name for name in roster}
    statements = []
    for line, name, whisper in _entries(path):
        if fold(name) not in by_folded:
            problem = f"nobody in this town is called {name[:80]!r}" if name else "no name is given"
            raise NetcogError(
                f"{path}, line {line}: {problem}.{did_you_mean(name[:80], roster)} "
                "Correct the name, or remove the row."
            )
        for piece in _STATEMENT_BREAK.split(whisper):
            text = " ".join(piece.split())
            if len(text) > MAX_STATEMENT_LENGTH:
                raise NetcogError(
                    f"{path}, line {line}: a statement is longer than {MAX_STATEMENT_LENGTH} "
                    "characters. Divide it with ';'."
                )
            if text:
                statements.append(Statement(by_folded[fold(name)], text, path.name))
    return list(dict.fromkeys(statements))


def _entries(path: Path) -> Iterator[tuple[int, str, str]]:
    """The line number, name and whisper of each row that is not blank."""
    lines = [line.rstrip(" ") for line in read_text(path, max_megabytes=MAX_MEGABYTES).split("\n")]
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
        if (name or whisper) and (fold(name), fold(whisper)) != ("name", "whisper"):
            yield number, name, whisper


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
            if "name" in cells and "whisper" in cells:
                return number, delimiter, cells
    raise NetcogError(
        f"{path} has no header with the columns Name and Whisper. "
        "Save it as CSV, with 'Name,Whisper' as its first line."
    )
