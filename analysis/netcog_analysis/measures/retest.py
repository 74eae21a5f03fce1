"""Test-retest agreement between two waves that asked the same question. No truth is needed."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from statistics import fmean, stdev
from typing import NamedTuple

from netcog_analysis.base.vocabulary import ALL_TIE_QUESTIONS, COMMUNITY, SELF_POSITION
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.groups import adjusted_rand
from netcog_analysis.measures.ranks import self_ratings, tau_b
from netcog_analysis.measures.scorer import usable_answers
from netcog_analysis.stats.confusion import OWN
from netcog_analysis.stats.uncertainty import mean, ratio

Twice = tuple[int, int]
"""One answer, as it was given the first time and the second."""


class Agreement(NamedTuple):
    n_compared: int
    flipped_share: float | None
    agreement_measure: str
    agreement: float | None


def agreement(first: Wave, second: Wave, instrument: str, scope: str | None) -> Agreement:
    """Measure agreement on the answers usable in both waves. `scope` is for tie questions."""
    if instrument in ALL_TIE_QUESTIONS:
        later = second.beliefs(instrument)
        ties = [
            (int(said), int(later[respondent][pair]))
            for respondent, beliefs in first.beliefs(instrument).items()
            for pair, said in beliefs.items()
            if pair in later.get(respondent, ()) and (respondent in pair) == (scope == OWN)
        ]
        return Agreement(*_flips(ties), "kappa", kappa(ties))
    if instrument == SELF_POSITION:
        ratings = _in_both(self_ratings(first), self_ratings(second))
        return Agreement(*_flips(ratings), "weighted_kappa", kappa(ratings))
    again = usable_answers(second, instrument)
    each = [
        _in_both(given, again.get(respondent, {}))
        for respondent, given in usable_answers(first, instrument).items()
    ]
    if instrument == COMMUNITY:
        alike = mean(adjusted_rand(*zip(*one, strict=True)) for one in each if one)
        return Agreement(*_flips(_of_pairs(each, lambda a, b: a == b)), "ari", alike)
    orders = _of_pairs(each, lambda a, b: (a > b) - (a < b))
    return Agreement(*_flips(orders), "tau_b", mean(map(tau_b, each)))


def kappa(answers: Sequence[Twice]) -> float | None:
    """Cohen's kappa with quadratic weights, which for yes and no is the plain one.

    Undefined if every answer in both waves is the same.
    """
    from sklearn.metrics import cohen_kappa_score  # Here, since it is slow to import.

    given = {answer for twice in answers for answer in twice}
    if len(given) < 2:
        return None
    # Pass every point of the scale, so that a point that nobody chose still adds distance.
    scale = list(range(min(given), max(given) + 1))
    return float(cohen_kappa_score(*zip(*answers, strict=True), labels=scale, weights="quadratic"))


def noise(
    first: Mapping[str, float | None], second: Mapping[str, float | None]
) -> tuple[float | None, float | None, int]:
    """SD(difference) / sqrt(2), the mean difference, and the respondents with both scores."""
    differences = [
        after - before
        for name, before in first.items()
        if before is not None and (after := second.get(name)) is not None
    ]
    n = len(differences)
    return (
        stdev(differences) / math.sqrt(2) if n > 1 else None,
        fmean(differences) if n else None,
        n,
    )


def _in_both(first: Mapping[str, int], second: Mapping[str, int]) -> list[Twice]:
    return [(value, second[name]) for name, value in first.items() if name in second]


def _of_pairs(each: Sequence[Sequence[Twice]], relation: Callable[[int, int], int]) -> list[Twice]:
    """Apply `relation` to every two names in each respondent's answers, in both waves."""
    return [
        (relation(one[0], other[0]), relation(one[1], other[1]))
        for answers in each
        for one, other in combinations(answers, 2)
    ]


def _flips(answers: Sequence[Twice]) -> tuple[int, float | None]:
    return len(answers), ratio(sum(first != second for first, second in answers), len(answers))
