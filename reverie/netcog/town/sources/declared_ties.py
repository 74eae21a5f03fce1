"""Reading a table of ties. Each row becomes a statement in the memory of both people."""

from collections.abc import Iterable, Mapping

from netcog.town.sources.history import MAX_STATEMENT_LENGTH, person_called
from netcog.town.sources.problems import Findings, SourceError
from netcog.town.sources.sheets import Grid
from netcog.town.sources.toml_files import checked_name
from netcog.town.text.relations import fold, named_in
from netcog.town.town import Declaration, Statement
from netcog_analysis.base import cells

PAIR_COLUMNS = {"name": "other", "source": "target", "person_a": "person_b"}
_OTHER_COLUMNS = ("relation", "tie", "statement")
_NO_RELATION = ("no", "none", "no tie", "stranger", "strangers")
_OTHER = "{other}"
_PLAIN_WORDS = {
    "friend": "are friends",
    "close": "are close",
    "family": "are family",
    "housemate": "are housemates",
    "classmate": "are classmates",
    "neighbor": "are neighbors",
    "neighbour": "are neighbours",
    "colleague": "are colleagues",
    "coworker": "are coworkers",
    "rival": "are rivals",
    "married": "are married",
    "": "know each other well",
}


def pair_columns(grid: Grid) -> tuple[str, str] | None:
    return next((pair for pair in PAIR_COLUMNS.items() if set(pair) <= set(grid.columns)), None)


def declared_in(
    grids: Iterable[Grid], roster: tuple[str, ...], findings: Findings
) -> list[Statement]:
    statements: list[Statement] = []
    earlier: dict[frozenset[str], tuple[bool, str]] = {}
    for grid in grids:
        if (columns := pair_columns(grid)) is None:
            findings.add(grid.path, grid.place, "the header needs the columns Name and Other")
            continue
        grid.check_columns([*columns, *_OTHER_COLUMNS], findings)
        for row in grid.rows:
            pair = []
            for column in columns:
                with findings.at(grid.path, row.place):
                    pair.append(person_called(row.cells.get(column, ""), roster, findings))
            if len(pair) < 2:
                continue
            with findings.at(grid.path, row.place):
                is_tied = _is_tied(row.cells)
                was_tied, place = earlier.setdefault(frozenset(pair), (is_tied, row.place))
                if was_tied != is_tied:
                    raise SourceError(f"{place} says the opposite of this pair. Remove one row")
                for owner, other in (pair, pair[::-1]):
                    declared = Declaration(other, is_tied, _relation(row.cells) if is_tied else "")
                    text = _words(owner, declared, row.cells.get("statement"), roster)
                    statements.append(Statement(owner, text, grid.path.name, declared))
    return list(dict.fromkeys(statements))


def _is_tied(row: Mapping[str, str]) -> bool:
    if "tie" not in row:
        return fold(row.get("relation", "")) not in _NO_RELATION
    try:
        return cells.flag({"y": "yes", "n": "no"}.get(fold(row["tie"]), row["tie"]))
    except ValueError:
        raise SourceError(f"tie is {row['tie'][:60]!r}. Write yes or no") from None


def _relation(row: Mapping[str, str]) -> str:
    return checked_name(row["relation"].replace(";", ",")) if "relation" in row else ""


def _words(owner: str, declared: Declaration, given: str | None, roster: tuple[str, ...]) -> str:
    other, relation = declared.other, declared.relation
    if owner == other:
        raise SourceError(f"both names are '{owner}'. A tie needs two people")
    if given is not None:
        text = given.replace(_OTHER, other)
        if other not in named_in(text, roster) or len(text) > MAX_STATEMENT_LENGTH:
            raise SourceError(
                f"both people remember the statement, so it needs both names or {_OTHER}, "
                f"in up to {MAX_STATEMENT_LENGTH} characters"
            )
        return text
    if not declared.is_tied:
        return f"You have no real tie with {other}"
    words = _PLAIN_WORDS.get(fold(relation).removesuffix("s"), f"know each other ({relation})")
    return f"You and {other} {words}"
