"""The null model of rankings and partitions: the same answers, with the names permuted."""

from collections.abc import Hashable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from netcog_analysis.data.css import Floats
from netcog_analysis.stats.nulls import p_value, smallest_p


@dataclass(frozen=True, eq=False)
class Tested:
    """A score, with the scores of the same answer under each relabelling."""

    value: float
    draws: Floats

    @classmethod
    def of(cls, scores: Floats) -> "Tested":
        """Build from scores in the order of `Relabellings.orders`: the observed, then the draws."""
        return cls(float(scores[0]), scores[1:])

    @property
    def chance(self) -> float | None:
        return float(self.draws.mean()) if len(self.draws) else None

    @property
    def p(self) -> float | None:
        """One-sided: (b + 1) / (B + 1), where b of the B draws score at least as high."""
        return float(p_value(np.array(self.value), self.draws)) if len(self.draws) else None

    @property
    def smallest_p(self) -> float | None:
        return smallest_p(self.value, self.draws) if len(self.draws) else None


def mean_tested(scores: Iterable[Tested | None]) -> Tested | None:
    """The mean of the defined scores.

    All respondents share the relabelling of a draw, so that many copies of one lucky answer are
    no more significant than the one.
    """
    defined = [score for score in scores if score]
    if not defined:
        return None
    value = float(np.mean([score.value for score in defined]))
    return Tested(value, np.mean([score.draws for score in defined], axis=0))


class Relabellings:
    """Permutations of a roster. They depend on the seed and its size, and on nothing else."""

    def __init__(self, n_agents: int, permutations: int, seed: int) -> None:
        identity = np.arange(n_agents)
        drawn = np.random.default_rng(seed).permuted(np.tile(identity, (permutations, 1)), axis=1)
        self.orders: NDArray[np.intp] = np.vstack([identity, drawn])
        """A row for each draw, under a first row that changes nothing."""
        self._members: Sequence[int] | None = None
        self._cells: NDArray[np.intp] = np.empty(0, dtype=np.intp)

    def within(self, kinds: Sequence[Hashable]) -> "Relabellings":
        """Return the same draws, restricted so that names swap only within their kind."""
        narrowed = copy(self)
        narrowed.orders, narrowed._members = np.empty_like(self.orders), None
        for kind in set(kinds):
            places = np.flatnonzero([one == kind for one in kinds])
            narrowed.orders[:, places] = places[self.orders[:, places].argsort().argsort()]
        return narrowed

    def pair_sums(self, members: Sequence[int], given: Floats, true: Floats) -> Floats:
        """For each row of `orders`, the sum over pairs of `given` times the relabelled `true`.

        Both are square matrices over `members`, the ascending roster places of the names that an
        answer covers. Those are permuted among themselves, in the order that the draw puts them.
        """
        first, second = np.triu_indices(len(members), 1)
        if members != self._members:  # Most answers cover everyone, so one index serves them all.
            places = self.orders[:, members].argsort(axis=1).argsort(axis=1).T
            self._members, self._cells = members, places[first] * len(members) + places[second]
        # Not a matrix product, whose last bits depend on the number of threads.
        sums: Floats = np.einsum("p,pd->d", given[first, second], true.take(self._cells))
        return sums
