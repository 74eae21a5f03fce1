"""From raters' rankings of some conditions to ratings and tests."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from statistics import fmean

from openskill.models import ThurstoneMostellerFull
from scipy.special import ndtr
from scipy.stats import kruskal, rankdata, tiecorrect

from netcog_analysis.stats.sign_flip import Inference, infer

_ORDERS = 20


@dataclass(frozen=True)
class Ranked:
    unit: str
    """Whose rankings are not independent of each other: usually the rater."""
    ranks: Mapping[str, int]
    """By condition. 1 is best, and equal numbers are a tie."""

    @property
    def places(self) -> dict[str, float]:
        """From 0 for the best to 1 for the worst, so that rankings of any length can be pooled."""
        shared = (rankdata([*self.ranks.values()]) - 1) / (len(self.ranks) - 1)
        return dict(zip(self.ranks, shared.tolist(), strict=True))


def skill_ratings(rankings: Sequence[Ranked]) -> dict[str, tuple[float, float]]:
    """Each condition's mean and standard deviation, from a start of 25 and 25/3 as in TrueSkill.

    The updates depend on their order, so the result is the mean over several orders.
    """
    model, dice = ThurstoneMostellerFull(tau=0), Random(0)
    finals = defaultdict(list)
    for _ in range(_ORDERS):
        ratings = {name: model.rating() for one in rankings for name in one.ranks}
        for one in dice.sample(rankings, len(rankings)):
            teams = model.rate([[ratings[name]] for name in one.ranks], ranks=[*one.ranks.values()])
            ratings |= {name: team[0] for name, team in zip(one.ranks, teams, strict=True)}
        for name, rating in ratings.items():
            finals[name].append(rating)
    return {
        name: (fmean(one.mu for one in each), fmean(one.sigma for one in each))
        for name, each in finals.items()
    }


def places_by_condition(rankings: Sequence[Ranked]) -> dict[str, list[float]]:
    places = defaultdict(list)
    for one in rankings:
        for name, place in one.places.items():
            places[name].append(place)
    return dict(places)


def kruskal_wallis(groups: Mapping[str, Sequence[float]]) -> tuple[float, float]:
    """H and its p."""
    if len({value for values in groups.values() for value in values}) == 1:
        return 0.0, 1.0
    found = kruskal(*groups.values())
    return float(found.statistic), float(found.pvalue)


def dunn(groups: Mapping[str, Sequence[float]], one: str, other: str) -> float:
    """The two-sided p of Dunn's test, corrected for ties but not for the number of tests."""
    owners = [name for name, values in groups.items() for _ in values]
    ranks, n = rankdata([value for values in groups.values() for value in values]), len(owners)
    first, second = (ranks[[owner == name for owner in owners]] for name in (one, other))
    variance = n * (n + 1) / 12 * tiecorrect(ranks) * (1 / len(first) + 1 / len(second))
    if not variance:
        return 1.0
    return float(2 * ndtr(-abs(first.mean() - second.mean()) / math.sqrt(variance)))


def by_unit(rankings: Sequence[Ranked], one: str, other: str) -> tuple[Inference, int]:
    """Test whether `one` is placed above `other`, with one difference for each unit.

    The difference is the share of the unit's rankings that put it above, less those below.
    """
    signs = defaultdict(list)
    for ranked in rankings:
        if {one, other} <= ranked.ranks.keys():
            gap = ranked.ranks[other] - ranked.ranks[one]
            signs[ranked.unit].append((gap > 0) - (gap < 0))
    return infer([fmean(each) for each in signs.values()]), len(signs)
