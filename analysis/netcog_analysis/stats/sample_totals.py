"""Horvitz-Thompson totals over a sample's pairs, and their variance under its design.

A variable is an array [respondent, person, person], symmetric in the two people.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

import numpy as np

from netcog_analysis.base.pairs import Pair
from netcog_analysis.data.css import Floats
from netcog_analysis.data.sample_design import Draw, Stratum


class Frame:
    def __init__(self, respondents: Sequence[Stratum], draws: Mapping[str, Draw]) -> None:
        self.strata, self.draws = tuple(respondents), draws
        size = max(len(draw.listed) for draw in draws.values())
        n_strata = max(len(draw.strata) for draw in draws.values())
        self._member = np.zeros((len(draws), size, n_strata))
        sizes, counts = np.zeros((2, len(draws), n_strata))
        for row, draw in enumerate(draws.values()):
            for column, stratum in enumerate(draw.strata):
                self._member[row, [*map(draw.listed.index, stratum.drawn)], column] = 1
                sizes[row, column], counts[row, column] = stratum.size, len(stratum.drawn)
        self._freedom = max(int(counts.sum() - np.count_nonzero(counts)), 1)
        self._inverses = [_inverse_chance(sizes, counts, people) for people in (2, 3, 4)]

        self._by_people = self.of(lambda name, pair: pair not in draws[name].passed_over)
        self._is_far_tie = self.of(lambda name, pair: pair in draws[name].far_ties)
        self._n_far = np.array([(d.n_far_ties, len(d.far_ties)) for d in draws.values()]).T
        self._far_weight = self._n_far[0] / np.maximum(self._n_far[1], 1)
        among_people = self._member @ self._inverses[0] @ self._member.swapaxes(1, 2)
        self.pair_weights = (
            among_people * self._by_people + self._far_weight[:, None, None] * self._is_far_tie
        )
        """One over the chance that a pair is scored, given its respondent; 0 if it is not."""

        self._rows = [[*map([*draws].index, stratum.drawn)] for stratum in respondents]
        self._respondent_weights = np.empty(len(draws))
        for stratum, rows in zip(respondents, self._rows, strict=True):
            self._respondent_weights[rows] = stratum.weight
        self.weights = self.pair_weights * self._respondent_weights[:, None, None]

    def of(self, value: Callable[[str, Pair], float | None]) -> Floats:
        """The variable with this value for each respondent and pair. None becomes NaN."""
        size = self._member.shape[1]
        variable = np.zeros((len(self.draws), size, size))
        for table, (name, draw) in zip(variable, self.draws.items(), strict=True):
            values = [value(name, pair) for pair in combinations(draw.listed, 2)]
            table[np.triu_indices(len(draw.listed), 1)] = np.array(values, dtype=float)
        return np.asarray(variable + variable.swapaxes(1, 2))

    def total(self, variable: Floats) -> float:
        return float((self.weights * variable).sum()) / 2

    def variance(self, variable: Floats) -> tuple[float, float]:
        """Return the variance of the total, and its Satterthwaite degrees of freedom."""
        totals = (self.pair_weights * variable).sum(axis=(1, 2)) / 2
        parts = [
            (one.size * (one.size - n) * float(totals[rows].var(ddof=1)) / n, n - 1)
            for one, rows in zip(self.strata, self._rows, strict=True)
            if (n := len(rows)) > 1
        ]
        within = self._of_people(variable * self._by_people) + self._of_far_ties(variable)
        parts.append((max(float(self._respondent_weights @ within), 0), self._freedom))
        variance = sum(part for part, _ in parts)
        spread = sum(part**2 / freedom for part, freedom in parts)
        return float(variance), float(variance**2 / spread) if spread else math.inf

    def _of_people(self, y: Floats) -> Floats:
        """Estimate each respondent's variance from the sampling of people.

        It is the squared estimate minus an unbiased estimate of the true square. Two pairs involve
        four, three or two people. All are first counted as four, and overlaps are then corrected.
        """
        member, (two, three, four) = self._member, self._inverses
        by_stratum = y @ member
        sums = member.swapaxes(1, 2) @ by_stratum
        squares = member.swapaxes(1, 2) @ y**2 @ member
        sharing = np.einsum("ria,rib,ric->rabc", member, by_stratum, by_stratum)
        for_one = three - np.einsum("rabac->rabc", four)
        for_both = two - np.einsum("rabab->rab", four) - 2 * np.einsum("rabb->rab", for_one)
        square = (
            np.einsum("rab,rcd,rabcd->r", sums, sums, four)
            + 4 * np.einsum("rabc,rabc->r", sharing, for_one)
            + 2 * np.einsum("rab,rab->r", squares, for_both)
        )
        return np.asarray((np.einsum("rab,rab->r", sums, two) ** 2 - square) / 4)

    def _of_far_ties(self, y: Floats) -> Floats:
        size, n = self._n_far
        sums, squares = ((one * self._is_far_tie).sum(axis=(1, 2)) / 2 for one in (y, y**2))
        spread = (squares - sums**2 / np.maximum(n, 1)) / np.maximum(n - 1, 1)
        return np.asarray(self._far_weight * (size - n) * spread)


def _inverse_chance(sizes: Floats, counts: Floats, people: int) -> Floats:
    """[respondent, stratum, ...]: 1 / the chance of drawing such people, or 0 if impossible."""
    strata = np.indices((sizes.shape[1],) * people)
    inverse = np.ones((len(sizes), *strata.shape[1:]))
    for place, stratum in enumerate(strata):
        taken = (strata[:place] == stratum).sum(axis=0)
        left = counts[:, stratum] - taken
        inverse *= np.where(left > 0, (sizes[:, stratum] - taken) / np.maximum(left, 1), 0)
    return inverse
