"""Holm's correction, and how many replicates an effect needs."""

import math
from collections.abc import Sequence
from itertools import count

from scipy.special import nctdtr, ndtr, ndtri, stdtrit

from netcog_analysis.stats.sign_flip import ALPHA, FEWEST_TO_REJECT

POWER = 0.8
MOST_REPLICATES = 1_000_000


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted p-values, in the order given."""
    adjusted = [1.0] * len(p_values)
    highest = 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[place])
        adjusted[place] = min(1.0, highest)
    return adjusted


def replicates_for_power(effect: float, sd: float) -> int | None:
    """Return the replicates that one unadjusted test needs, or None if over MOST_REPLICATES."""
    if effect == 0:
        return None
    size = abs(effect) / sd if sd else math.inf
    # With the fewest replicates the test rejects only if all of them agree in sign.
    if ndtr(size) ** FEWEST_TO_REJECT >= POWER:
        return FEWEST_TO_REJECT
    root_n_if_sd_known = float(ndtri(1 - ALPHA / 2) + ndtri(POWER)) / size
    if root_n_if_sd_known > math.sqrt(MOST_REPLICATES):
        return None
    # With more replicates, the sign-flip test's power is close to the t test's.
    return next(
        n
        for n in count(max(FEWEST_TO_REJECT + 1, int(root_n_if_sd_known**2)))
        if nctdtr(n - 1, size * math.sqrt(n), stdtrit(n - 1, 1 - ALPHA / 2)) <= 1 - POWER
    )
