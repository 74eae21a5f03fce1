"""Weighted shares, the scores that are made of them, and their 95% intervals."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from netcog_analysis.data.css import Floats
from netcog_analysis.stats.sample_totals import Frame
from netcog_analysis.stats.uncertainty import Estimate

SAMPLE_CAVEAT = (
    "A sampled wave's scores are weighted by its design, and estimate those of a full wave with "
    "all respondents' pairs pooled. Their 95% intervals cover the error of sampling alone, not how "
    "runs or repeated answers vary."
)

_NUDGE = 1e-9
_PLACES = 12  # so that rounding noise is never reported as a rise or a fall


@dataclass(frozen=True, eq=False)
class Score:
    frame: Frame
    value: float | None
    influence: Floats
    """The influence function: to first order, the error of its total is the score's error."""
    find_bounds: Callable[[], tuple[float, float]]
    n_answers: int

    @cached_property
    def bounds(self) -> tuple[float, float]:
        return self.find_bounds()

    @cached_property
    def variance(self) -> float:
        return self.frame.variance(self.influence)[0]

    def estimate(self, low: float = -math.inf, high: float = math.inf) -> Estimate:
        if self.value is None:
            return Estimate(None)
        lower, upper = self.bounds
        return Estimate(
            self.value, float(max(low, lower)), float(min(high, upper)), len(self.frame.draws)
        )


def share(frame: Frame, part: NDArray[Any], whole: NDArray[Any]) -> Score:
    """Of the pairs marked in `whole`, the mean of `part`, which is from 0 to 1."""
    whole = whole * (frame.weights > 0)
    part, size = np.where(whole, part, 0), frame.total(whole)
    if not size:
        return _undefined(frame)
    value = frame.total(part) / size
    influence = (part - value * whole) / size

    def bounds() -> tuple[float, float]:
        """Return Wilson's interval at the design's effective sample size.

        A sample with no event among its heaviest pairs shows none of their variance. So each end
        reaches at least as far as it would with Kish's size, which needs only the weights.
        """
        variance, freedom = frame.variance(influence)
        kish = frame.total((frame.weights - 1) * whole) / size**2
        own = variance / (value * (1 - value)) if 0 < value < 1 else 0
        ends = [_wilson(value, variance, one, _quantile(freedom)) for one in (own, kish)]
        return max(min(low for low, _ in ends), 0), min(max(high for _, high in ends), 1)

    return Score(frame, value, influence, bounds, int(whole.sum()) // 2)


def made_of(formula: Callable[..., Any], *shares: Score) -> Score:
    """Combine shares by a formula, and their asymmetric intervals by Zou's MOVER method."""
    frame, values = shares[0].frame, [one.value for one in shares if one.value is not None]

    def moved(place: int, to: float) -> float:
        with np.errstate(all="ignore"):
            return float(formula(*np.array([*values[:place], to, *values[place + 1 :]])))

    if len(values) < len(shares) or not math.isfinite(value := moved(0, values[0])):
        return _undefined(frame)
    nudges = [_NUDGE if one < 0.5 else -_NUDGE for one in values]
    slopes = [(moved(i, values[i] + nudge) - value) / nudge for i, nudge in enumerate(nudges)]

    def bounds() -> tuple[float, float]:
        # Just inside 0 and 1, where a formula may be undefined.
        ends = [np.clip(one.bounds, _NUDGE, 1 - _NUDGE) for one in shares]
        reach = np.array([[moved(i, end) - value for end in two] for i, two in enumerate(ends)])
        together = _correlations(shares) * np.outer(np.sign(slopes), np.sign(slopes))
        np.fill_diagonal(together, 1)
        down, up = np.minimum(reach.min(axis=1), 0), np.maximum(reach.max(axis=1), 0)
        fall, rise = (math.sqrt(max(way @ together @ way, 0)) for way in (down, up))
        return value - fall, value + rise

    influence = np.tensordot(slopes, [one.influence for one in shares], axes=1)
    return Score(frame, value, influence, bounds, max(one.n_answers for one in shares))


def difference(before: Score, after: Score) -> Estimate:
    """After minus before: paired if the two waves asked the same, and else as if independent."""
    if before.value is None or after.value is None:
        return Estimate(None)
    frame, value = after.frame, round(after.value - before.value, _PLACES)
    (low_before, high_before), (low_after, high_after) = before.bounds, after.bounds
    fall = math.hypot(after.value - low_after, high_before - before.value)
    rise = math.hypot(high_after - after.value, before.value - low_before)
    if (before.frame.strata, before.frame.draws) == (frame.strata, frame.draws):
        variance, freedom = frame.variance(after.influence - before.influence)
        # Keep the unpaired interval if the variance is 0: unsampled answers may have changed.
        if margin := round(_quantile(freedom) * math.sqrt(variance), _PLACES):
            fall = rise = margin
    return Estimate(value, value - fall, value + rise, len(frame.draws))


def _undefined(frame: Frame) -> Score:
    return Score(frame, None, np.zeros_like(frame.weights), lambda: (math.nan, math.nan), 0)


def _quantile(freedom: float) -> float:
    return float(stdtrit(min(freedom, 1e9), 0.975))


def _wilson(value: float, variance: float, one_over_n: float, t: float) -> tuple[float, float]:
    pull = t**2 * max(one_over_n, 0) / 2
    margin = math.sqrt(t**2 * variance + pull**2)
    return (value + pull - margin) / (1 + 2 * pull), (value + pull + margin) / (1 + 2 * pull)


def _correlations(scores: tuple[Score, ...]) -> Floats:
    matrix = np.eye(len(scores))
    for (i, one), (j, other) in combinations(enumerate(scores), 2):
        if scale := math.sqrt(one.variance * other.variance):
            both = one.frame.variance(one.influence + other.influence)[0]
            covariance = (both - one.variance - other.variance) / 2
            matrix[i, j] = matrix[j, i] = np.clip(covariance / scale, -1, 1)
    return matrix
