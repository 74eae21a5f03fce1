"""Where each agent lives and works, for the guess that sharing either makes a tie."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from netcog_analysis.base import cells
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.formats import AFFILIATION_COLUMNS
from netcog_analysis.base.pairs import Pair, pair_of
from netcog_analysis.base.sheet import read_sheet
from netcog_analysis.data.truth import unknown_name


def read_affiliated_pairs(path: Path, roster: Sequence[str]) -> frozenset[Pair] | None:
    """The pairs who share a home or a workplace. None if the file is absent or has no rows."""
    sheet = read_sheet(path, AFFILIATION_COLUMNS) if path.exists() else None
    if sheet is None or not sheet.rows:
        return None
    known = {name.casefold(): name for name in roster} | {name: name for name in roster}
    homes, workplaces = (
        sheet.column(column, lambda text: cells.optional_name(text).casefold())
        for column in ("home", "workplace")
    )
    row_of: dict[str, int] = {}
    for row, typed in enumerate(sheet.column("agent_name", cells.name)):
        name = known.get(typed) or known.get(typed.casefold())
        if name is None:
            raise sheet.error(row, unknown_name(typed, roster))
        first = row_of.setdefault(name, row)
        if (homes[first], workplaces[first]) != (homes[row], workplaces[row]):
            raise sheet.error(
                row,
                f"{name} has other places on line {sheet.lines[first]}. "
                "Delete the row that is wrong",
            )
    if absent := [name for name in roster if name not in row_of]:
        raise NetcogError(
            f"{path} ends at line {sheet.lines[-1]} without a row for {absent[0]}. Restore the "
            "row, or delete the file to do without the home-or-workplace baseline."
        )
    return frozenset(
        pair_of(one, other)
        for (one, i), (other, j) in combinations(row_of.items(), 2)
        if any(places[i] and places[i] == places[j] for places in (homes, workplaces))
    )
