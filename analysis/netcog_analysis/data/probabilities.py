"""The probabilities of yes from a wave whose tie questions were asked pair by pair."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from netcog_analysis.base import cells
from netcog_analysis.base.pairs import Pair, pair_of
from netcog_analysis.base.sheet import read_sheet
from netcog_analysis.data.truth import unknown_name

Probabilities = dict[str, dict[str, dict[Pair, float | None]]]
"""By question type, respondent and pair. None where the question failed."""

_NAMES = ("respondent", "node_a", "node_b")


def read_probabilities(path: Path, roster: Sequence[str]) -> Probabilities:
    sheet = read_sheet(path, (*_NAMES, "question_type", "p_yes"))
    by_folded = {name.casefold(): name for name in roster}
    found: Probabilities = defaultdict(lambda: defaultdict(dict))
    questions = sheet.column("question_type", lambda text: cells.name(text).casefold())
    values = sheet.column("p_yes", _probability)
    for row, typed in enumerate(zip(*(sheet.column(n, cells.name) for n in _NAMES), strict=True)):
        if strangers := [name for name in typed if name.casefold() not in by_folded]:
            raise sheet.error(row, unknown_name(strangers[0], roster))
        respondent, a, b = (by_folded[name.casefold()] for name in typed)
        if found[questions[row]][respondent].setdefault(pair_of(a, b), values[row]) != values[row]:
            raise sheet.error(row, "this pair has another p_yes higher up. Delete the wrong row")
    return found


def _probability(text: str) -> float | None:
    if cells.is_missing(text):
        return None
    try:
        value = float(text.removeprefix("'").removesuffix("%").replace(",", "."))
    except ValueError:
        value = -1
    value /= 100 if text.endswith("%") else 1
    if not 0 <= value <= 1:
        raise ValueError("must be a probability from 0 to 1. Correct it, or leave it empty")
    return value
