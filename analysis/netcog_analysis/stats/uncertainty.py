"""Estimates with 95% intervals over respondents.

One method serves means, pooled ratios, correlations and their changes: leave out each respondent
in turn (the jackknife) and use Student's t. For a mean this is the ordinary t interval, and for
a change in means the paired one.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from scipy.special import stdtrit

INTERVAL_CAVEAT = (
    "Intervals are 95% over respondents. Respondents share one town, so the "
    "intervals describe this run and not how runs vary."
)

_PLACES = 12  # so that rounding noise is never reported as a rise or a fall

Observation = tuple[float, ...]


@dataclass(frozen=True)
class Estimate:
    value: float | None
    low: float | None = None
    high: float | None = None
    n: int = 0


@dataclass(frozen=True)
class Sample:
    """What each respondent contributes, and the statistic that is made of it."""

    observations: Mapping[str, Observation]
    statistic: Callable[[Sequence[Observation]], float | None]

    def value(self, without: str | None = None) -> float | None:
        kept = [seen for name, seen in self.observations.items() if name != without]
        return self.statistic(kept) if kept else None

    def estimate(self, low: float = -math.inf, high: float = math.inf) -> Estimate:
        """The statistic, with an interval cut to the values that it can take."""
        return _jackknife(self.value, list(self.observations), low, high)


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def mean(values: Iterable[float | None]) -> float | None:
    """The mean of the values that are defined."""
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None


def weighted_mean(values: Mapping[str, float | None], weights: Mapping[str, float]) -> float | None:
    """Return the weighted mean of the values that are defined and have a weight."""
    kept = {name: value for name, value in values.items() if value is not None and name in weights}
    return fmean(kept.values(), [weights[name] for name in kept]) if kept else None


def mean_of(values: Mapping[str, float | None]) -> Sample:
    return pooled({name: (value, 1) for name, value in values.items() if value is not None})


def pooled(parts_and_wholes: Mapping[str, tuple[float, float]]) -> Sample:
    """The sum of the parts over the sum of the wholes."""
    return Sample({name: pair for name, pair in parts_and_wholes.items() if pair[1]}, ratio_of_sums)


def ratio_of_sums(parts_and_wholes: Sequence[Observation]) -> float | None:
    return ratio(*map(math.fsum, zip(*parts_and_wholes, strict=True)))


def proportion(hits: Iterable[int | None]) -> Estimate:
    """The share of ones, with Wilson's interval, which has a width even when nobody hits."""
    from scipy.stats import binomtest  # Slow to import, and only the figures need it.

    defined = [hit for hit in hits if hit is not None]
    if not defined:
        return Estimate(None)
    interval = binomtest(sum(defined), len(defined)).proportion_ci(method="wilson")
    return Estimate(fmean(defined), float(interval.low), float(interval.high), len(defined))


def change(before: Sample, after: Sample) -> Estimate:
    """Estimate after minus before. The jackknife drops a respondent from both waves at once."""

    def difference(without: str | None) -> float | None:
        earlier, later = before.value(without), after.value(without)
        return None if earlier is None or later is None else round(later - earlier, _PLACES)

    return _jackknife(difference, sorted({*before.observations, *after.observations}))


def _jackknife(
    value_without: Callable[[str | None], float | None],
    names: Sequence[str],
    low: float = -math.inf,
    high: float = math.inf,
) -> Estimate:
    value, n = value_without(None), len(names)
    if value is None:
        return Estimate(None)
    replicates = [one for one in map(value_without, names) if one is not None]
    if n < 2 or len(replicates) < n:
        return Estimate(value, n=n)
    # Subtract the first replicate, so that equal replicates give an interval of exactly zero width.
    shifts = [one - replicates[0] for one in replicates]
    centre = fmean(shifts)
    variance = fmean([(one - centre) ** 2 for one in shifts])
    margin = float(stdtrit(n - 1, 0.975)) * math.sqrt((n - 1) * variance)
    return Estimate(value, float(max(low, value - margin)), float(min(high, value + margin)), n)
