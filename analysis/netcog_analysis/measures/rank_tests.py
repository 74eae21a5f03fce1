"""Tie-aware scores of a ranking, each under every relabelling. No true tie is broken by name."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from netcog_analysis.measures.ranks import rounded, signs
from netcog_analysis.stats.relabelling import Relabellings, Tested
from netcog_analysis.stats.uncertainty import ratio


class TrueOrder:
    """Everyone's true degree or betweenness, to score answers against."""

    def __init__(
        self, roster: Sequence[str], scores: Mapping[str, float], relabellings: Relabellings
    ) -> None:
        self._roster = roster
        self._values = rounded(scores[name] for name in roster)
        self._relabellings = relabellings

    def tau_b(
        self, given: Mapping[str, float], relabellings: Relabellings | None = None
    ) -> Tested | None:
        """Kendall's tau-b over the names given, where more means more central.

        Undefined if either side is constant.
        """
        members = [place for place, name in enumerate(self._roster) if name in given]
        said = signs(rounded(given[self._roster[place]] for place in members))
        true = signs(self._values[members])
        scale = math.sqrt(np.count_nonzero(said) * np.count_nonzero(true)) / 2
        if not scale:
            return None
        return Tested.of(
            (relabellings or self._relabellings).pair_sums(members, said, true) / scale
        )

    def mean_tau_b(self, given: Mapping[str, float]) -> float | None:
        """Return the mean tau-b of ranking everyone by `given`, over all ways to break ties."""
        n, true = len(self._roster), signs(self._values)
        said = signs(rounded(given[name] for name in self._roster))
        return ratio(float((said * true).sum()), math.sqrt(n * (n - 1) * np.count_nonzero(true)))

    @property
    def best_tau_b(self) -> float | None:
        """Return the highest tau-b that a strict ranking can reach, given ties in the truth."""
        n, untied = len(self._roster), np.count_nonzero(signs(self._values))
        return math.sqrt(untied / (n * (n - 1))) if untied else None

    def top(self, k: int, ranks: Mapping[str, int]) -> Tested | None:
        """The share of the first k names that can be among the true first k.

        Undefined unless exactly k names have the ranks up to k.
        """
        named = [place for place, name in enumerate(self._roster) if ranks.get(name, k + 1) <= k]
        if len(named) != k:
            return None
        threshold = np.sort(self._values)[-k]
        open_places = k - np.count_nonzero(self._values > threshold)
        values = self._values[self._relabellings.orders[:, named]]
        above, level = (values > threshold).sum(axis=1), (values == threshold).sum(axis=1)
        return Tested.of((above + np.minimum(level, open_places)) / k)

    @property
    def n_tied_for_first(self) -> int:
        return int(np.count_nonzero(self._values == self._values.max()))
