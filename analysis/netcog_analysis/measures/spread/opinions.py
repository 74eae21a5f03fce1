"""Measures of a town's opinions, each None where it is undefined.

docs/reference/opinions.md has more.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import fsum

from netcog_analysis.base.pairs import Pair

# Opinions have six decimal places, so a smaller variance than this is rounding error.
_NO_VARIANCE = 1e-20


def mean(values: Iterable[float]) -> float | None:
    given = list(values)
    return fsum(given) / len(given) if given else None


def polarisation(stances: Iterable[float | None]) -> float | None:
    """The population variance, or dispersion.

    On a scale from -1 to 1, consensus gives 0, an even spread 1/3, and equal camps at the ends 1.
    Those without a stance are left out.
    """
    held = [stance for stance in stances if stance is not None]
    return _moment(held, 2) if len(held) > 1 else None


def bimodality(stances: Iterable[float]) -> float | None:
    """(skewness² + 1) / kurtosis: 1/3 if normal, 5/9 if even, and 1 for any two points."""
    held = list(stances)
    if (variance := polarisation(held) or 0) < _NO_VARIANCE:
        return None
    return (_moment(held, 3) ** 2 / variance**3 + 1) / (_moment(held, 4) / variance**2)


def between_groups(stances: Mapping[str, float], groups: Mapping[str, str]) -> float | None:
    """The share of the variance that lies between the groups' means (eta squared)."""
    members = by_group(stances, groups).values()
    if len(members) < 2 or (variance := polarisation(stances.values()) or 0) < _NO_VARIANCE:
        return None
    return 1 - fsum(len(held) * _moment(held, 2) for held in members) / len(stances) / variance


def by_group(values: Mapping[str, float], groups: Mapping[str, str]) -> dict[str, list[float]]:
    grouped = defaultdict(list)
    for name, value in values.items():
        grouped[groups[name]].append(value)
    return dict(grouped)


def assortativity(
    values_by_name: Mapping[str, float | None], pairs: Iterable[Pair] | Mapping[Pair, float]
) -> float | None:
    """The correlation of the values at the two ends of a tie.

    A mapping gives each pair's weight. A tie of someone who has no value is left out.
    """
    weights = pairs if isinstance(pairs, Mapping) else dict.fromkeys(pairs, 1.0)
    ends = [
        (x, y, weight)
        for (one, other), weight in weights.items()
        if (x := values_by_name.get(one)) is not None
        and (y := values_by_name.get(other)) is not None
    ]
    if not (total := fsum(weight for _, _, weight in ends)):
        return None
    centre = fsum(w * (x + y) for x, y, w in ends) / (2 * total)
    variance = fsum(w * ((x - centre) ** 2 + (y - centre) ** 2) for x, y, w in ends) / (2 * total)
    if variance < _NO_VARIANCE:
        return None
    return fsum(w * (x - centre) * (y - centre) for x, y, w in ends) / total / variance


def _moment(values: list[float], order: int) -> float:
    centre = fsum(values) / len(values)
    return fsum((value - centre) ** order for value in values) / len(values)
