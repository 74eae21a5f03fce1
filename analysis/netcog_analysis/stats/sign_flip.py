"""The two-sided sign-flip test of a mean, and the interval that inverts it.

A pattern of signs splits the values in two. Its |mean| about m is at least the observed one exactly
when m lies between the means of the two parts. So p is the share of splits whose parts lie either
side of 0, and the interval's ends are quantiles of the parts' means.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean, stdev

import numpy as np
from scipy.special import stdtrit

from netcog_analysis.data.css import Floats

ALPHA = 0.05
FEWEST_TO_REJECT = 1 + math.ceil(-math.log2(ALPHA))
MOST_EXACT = 26
DRAWS = 2**16 - 1
EXACT, MONTE_CARLO = "exact", "monte_carlo"
INVERTED, STUDENT = "sign_flip", "t"

_MOST_LISTED = 17  # the most values whose splits, 2**16 - 1, can all be listed
_TIE = 1e-9  # relative to the largest value: equal sums can differ in their last bits
_SEED = 0


@dataclass(frozen=True)
class Inference:
    estimate: float | None = None
    sd: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    p_method: str | None = None
    interval_method: str | None = None


def infer(differences: Sequence[float]) -> Inference:
    """Test the mean against 0. The interval holds every mean that is not rejected at ALPHA.

    With too few values the test rejects no mean at all, so Student's interval stands in.
    """
    n = len(differences)
    if n == 0:
        return Inference()
    estimate = fmean(differences)
    if n == 1:
        return Inference(estimate, p=1.0, p_method=EXACT)
    sd = stdev(differences)
    values = np.sort(np.array(differences, dtype=float))  # so that their order changes no draw
    tie = _TIE * float(np.abs(values).max())
    by = _by_halves if _MOST_LISTED < n <= MOST_EXACT else _by_splits
    p, ends = by(values, tie)
    method = EXACT if n <= MOST_EXACT else MONTE_CARLO
    if ends is None:
        margin = float(stdtrit(n - 1, 1 - ALPHA / 2)) * sd / math.sqrt(n)
        return Inference(estimate, sd, estimate - margin, estimate + margin, p, method, STUDENT)
    low, high = (0.0 if abs(end) <= tie else end for end in ends)
    return Inference(estimate, sd, low, high, p, method, INVERTED)


def _by_splits(values: Floats, tie: float) -> tuple[float, tuple[float, float] | None]:
    """Return p and the interval from a list of the splits: all of them, or a seeded sample."""
    n = len(values)
    sums, sizes = _part_sums(values), _part_sizes(n)
    is_split = (sizes > 0) & (sizes < n)
    one = sums[is_split] / sizes[is_split]
    other = (values.sum() - sums[is_split]) / (n - sizes[is_split])
    lower, upper = np.minimum(one, other), np.maximum(one, other)
    n_as_observed = 1 + int((~is_split).sum())
    total = len(one) + n_as_observed
    p = (n_as_observed + int(((lower <= tie) & (upper >= -tie)).sum())) / total
    place = math.floor(ALPHA * total) - n_as_observed
    if place < 0:
        return p, None
    return p, (float(np.partition(lower, place)[place]), -float(np.partition(-upper, place)[place]))


def _part_sums(values: Floats) -> Floats:
    """The sum of one part of each split."""
    if len(values) <= _MOST_LISTED:
        return _subset_sums(values[1:])[1:]
    random = np.random.default_rng(_SEED)
    sums = np.zeros(DRAWS)
    for start in range(0, len(values), 8):
        choices = _subset_sums(values[start : start + 8])
        sums += choices[random.integers(len(choices), size=DRAWS)]
    return sums


@lru_cache(maxsize=8)
def _part_sizes(n: int) -> Floats:
    return _part_sums(np.ones(n))


def _by_halves(values: Floats, tie: float) -> tuple[float, tuple[float, float]]:
    """Return the exact p and interval by meet-in-the-middle, without listing the splits."""
    n = len(values)
    toward = values if values.sum() >= 0 else -values
    p = min(1.0, 2 * _Halves(toward).count_at_most(tie) / 2**n)
    place = math.floor(ALPHA / 2 * 2**n)
    return p, (_Halves(values).subset_mean(place), -_Halves(-values).subset_mean(place))


class _Halves:
    def __init__(self, values: Floats) -> None:
        self._range = float(values.min()), float(values.max())
        self._halves = [
            (_subset_sums(half), _subset_sums(np.ones(len(half))))
            for half in np.array_split(values, 2)
        ]

    def count_at_most(self, mean: float) -> int:
        """Count the subsets whose mean is at most `mean`, including the empty subset."""
        one, other = (np.sort(sums - mean * sizes) for sums, sizes in self._halves)
        return int(np.searchsorted(one, -other[::-1], side="right").sum())

    def subset_mean(self, place: int) -> float:
        """Find the place-th smallest subset mean, by bisection."""
        low, high = self._range
        for _ in range(44):
            middle = (low + high) / 2
            low, high = (low, middle) if self.count_at_most(middle) > place else (middle, high)
        return high


def _subset_sums(values: Floats) -> Floats:
    sums = np.zeros(1)
    for value in values:
        sums = np.concatenate([sums, sums + value])
    return sums
