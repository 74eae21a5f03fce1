"""UCINET's DL files: keywords, then after `DATA:` a matrix for each perceiver."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from netcog_analysis.base.errors import NetcogError
from netcog_analysis.data.css import Floats
from netcog_analysis.data.css_matrices import Matrix, value_of
from netcog_analysis.data.css_sheets import MAX_PEOPLE

_WORD = re.compile(r'"([^"]*)"|([^\s,"]+)')
_SECTION = re.compile(
    r"\b((?:(?:row|col|column|level|matrix)\s+)?labels(?!\s*=?\s*embedded)|data)\s*:", re.IGNORECASE
)
_MISSING = re.compile(r"1(\.0*)?e\+?0?38", re.IGNORECASE)

_Word = tuple[int, str]
"""A word, after the number of its line."""


def is_dl(lines: Sequence[str]) -> bool:
    first = next((line for line in lines if line.strip()), "")
    return bool(re.match(r"\s*dl(\s|$|,\s*n[rm]?\b)", first, re.IGNORECASE))


def read_dl(path: Path, text: str) -> list[Matrix]:
    opening, *rest = _SECTION.split(text)
    sections = {
        " ".join(k.casefold().split()): v for k, v in zip(rest[::2], rest[1::2], strict=True)
    }
    if "data" not in sections:
        raise NetcogError(f"{path} begins as a UCINET DL file, but has no line 'DATA:'. Add it.")
    keywords = text[: len(text) - len(sections["data"])].casefold()

    def setting(name: str) -> str:
        found = re.search(rf"\b{name}[\s=]+(\w{{1,20}})", opening.casefold())
        return found[1] if found else ""

    size, count = setting("(?:n|nr)"), setting("nm") or "1"
    if not (size.isdecimal() and count.isdecimal() and 2 < int(size) <= MAX_PEOPLE):
        raise NetcogError(f"{path} needs N=, the number of people, from 3 to {MAX_PEOPLE}. Add it.")
    if setting("format") not in ("", "fullmatrix", "full", "fm") or "embedded" in keywords:
        raise NetcogError(
            f"{path} is a DL file of a kind that is not read. Export it with FORMAT = FULLMATRIX, "
            "and with labels that are not embedded."
        )

    def labels(wanted: int, *names: str) -> tuple[str, ...]:
        body = next((sections[name] for name in names if name in sections), "")
        words = tuple(word for _, word in _words(body, 1))
        # A label with a space in it should be in quotes, but often has only a line to itself.
        lines = tuple(line.strip(' \t",') for line in body.split("\n") if line.strip())
        if words and wanted not in (len(words), len(lines)):
            raise NetcogError(f"{path} has {len(words)} {names[0]}, not {wanted}. Correct them.")
        return words if len(words) == wanted else lines

    n, n_matrices = int(size), int(count)
    people = labels(n, "row labels", "labels", "column labels", "col labels")
    if labels(n, "column labels", "col labels") not in ((), people):
        raise NetcogError(f"{path} has other labels for its columns than for its rows. Sort them.")
    owners = labels(n_matrices, "level labels", "matrix labels")
    words = list(_words(sections["data"], keywords.count("\n") + 1))
    is_given = np.ones((n, n), dtype=bool)
    np.fill_diagonal(is_given, setting("diagonal") != "absent")
    if len(words) != n_matrices * (each := int(is_given.sum())):
        raise NetcogError(
            f"{path} has {len(words):,} values, but N={n} and NM={n_matrices} make "
            f"{n_matrices * each:,}. It may be cut off. Restore it, or correct those numbers."
        )
    matrices = []
    for at in range(n_matrices):
        values, own = np.full((n, n), np.nan), words[at * each : (at + 1) * each]
        values[is_given] = _values(path, own)
        names = {"level": owners[at] if owners else ""}
        matrices.append(Matrix(f"{path}, line {own[0][0]}", names, people, values))
    return matrices


def _words(text: str, first_line: int) -> Iterator[_Word]:
    for line, row in enumerate(text.split("\n"), start=first_line):
        yield from ((line, quoted or bare) for quoted, bare in _WORD.findall(row) if bare != "!")


def _values(path: Path, words: Sequence[_Word]) -> Floats:
    values = [np.nan if _MISSING.fullmatch(word) else value_of(word) for _, word in words]
    if None in values:
        line, word = words[values.index(None)]
        raise NetcogError(f"{path}, line {line}: '{word[:60]}' must be 0 or 1. Recode it.")
    return np.array(values, dtype=float)
