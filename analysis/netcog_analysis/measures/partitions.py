"""Louvain communities from many random starts, and perceived groups scored against them all."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from netcog_analysis.data.css import Floats
from netcog_analysis.stats.relabelling import Relabellings, Tested
from netcog_analysis.stats.rewiring import rewirings

LOUVAIN_STARTS = 100
REWIRINGS = 49  # each takes a Louvain run, and the runs are the slowest part of an analysis
STABLE_ARI = 0.8
"""Below this mean pairwise ARI, the starts are taken to disagree."""
STABLE, STARTS_DISAGREE, NO_TIES = "stable", "starts_disagree", "no_ties"

Labels = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Communities:
    """A true network's partitions. An isolate is a community of its own in each."""

    roster: Sequence[str]
    labels: Labels
    """A row for each start, with each agent's community. There are no rows without ties."""

    @cached_property
    def stability(self) -> float | None:
        """The mean ARI between two starts."""
        if not len(self.labels):
            return None
        together = _together(self.labels)
        sizes = together.sum(axis=1)
        slope, expected = _ari_terms(sizes[:, None], sizes[None, :], together.shape[1])
        # An undefined ARI means that both starts found one group, which is agreement.
        scores = np.nan_to_num(slope * (together @ together.T - expected), nan=1.0)
        return float(scores[np.triu_indices(len(scores), 1)].mean())

    @property
    def verdict(self) -> str:
        if self.stability is None:
            return NO_TIES
        return STABLE if self.stability >= STABLE_ARI else STARTS_DISAGREE

    def mean_ari(self, groups: Mapping[str, int], relabellings: Relabellings) -> Tested | None:
        """The mean over starts of the ARI with an answer, on the names that it placed."""
        members = [place for place, name in enumerate(self.roster) if name in groups]
        if len(members) < 2 or not len(self.labels):
            return None
        given = np.array([groups[self.roster[place]] for place in members])
        found = self.labels[:, members]
        said, true = given[:, None] == given[None, :], found[:, :, None] == found[:, None, :]
        n = len(members)
        slope, expected = _ari_terms(
            (said.sum() - n) / 2, (true.sum(axis=(1, 2)) - n) / 2, n * (n - 1) // 2
        )
        defined = ~np.isnan(slope)
        if not defined.any():
            return None
        # Relabelling changes only the count of shared pairs, in which the ARI is linear. So all
        # the starts fold into one matrix of weights.
        weights = (true[defined] * slope[defined, None, None]).mean(axis=0)
        sums = relabellings.pair_sums(members, said.astype(float), weights)
        return Tested.of(sums - (slope * expected)[defined].mean())


def find_communities(roster: Sequence[str], weights: Floats, seed: int) -> Communities:
    """Louvain from LOUVAIN_STARTS random starts, on a symmetric matrix of conversation counts."""
    if not weights.any():
        return Communities(roster, np.empty((0, len(roster)), dtype=np.intp))
    graph = _graph(weights)
    seeds = np.random.default_rng(seed).integers(2**32, size=LOUVAIN_STARTS)
    return Communities(roster, np.array([_louvain(graph, int(one)) for one in seeds]))


def modularity(weights: Floats, labels: Labels) -> float:
    shares = weights / weights.sum()
    strength = shares.sum(axis=1)
    return float((shares - np.outer(strength, strength))[labels[:, None] == labels].sum())


def modularity_against_rewirings(
    weights: Floats, starts: Labels, draws: int, seed: int
) -> Tested | None:
    """The starts' mean modularity, and what one start finds in each degree-preserving rewiring."""
    if not len(starts):
        return None
    generator = np.random.default_rng(seed)
    counts = weights[np.triu(weights) > 0]
    truth = np.where(np.eye(len(weights)), np.nan, weights > 0)
    found = []
    for ties in rewirings(truth, draws, generator) if draws else ():
        dealt = np.zeros_like(weights)
        dealt[np.triu(ties)] = generator.permutation(counts)
        dealt += dealt.T
        labels = _louvain(_graph(dealt), int(generator.integers(2**32)))
        found.append(modularity(dealt, labels))
    return Tested(float(np.mean([modularity(weights, one) for one in starts])), np.array(found))


def _graph(weights: Floats) -> nx.Graph[int]:
    # The nodes are numbers because the order of a set of names changes with PYTHONHASHSEED.
    graph: nx.Graph[int] = nx.empty_graph(len(weights))
    ones, others = np.nonzero(np.triu(weights))
    ties = zip(ones.tolist(), others.tolist(), weights[ones, others].tolist(), strict=True)
    graph.add_weighted_edges_from(ties)
    return graph


def _louvain(graph: nx.Graph[int], seed: int) -> Labels:
    labels = np.empty(len(graph), dtype=np.intp)
    for number, group in enumerate(nx.community.louvain_communities(graph, seed=seed)):
        labels[list(group)] = number
    return labels


def _together(labels: Labels) -> Floats:
    """For each partition and pair, 1 if the two share a group."""
    first, second = np.triu_indices(labels.shape[1], 1)
    return np.asarray(labels[:, first] == labels[:, second], dtype=float)


def _ari_terms(one: Floats, other: Floats, n_pairs: int) -> tuple[Floats, Floats]:
    """ARI = slope * (shared - expected), from the pairs that each partition keeps together."""
    expected = one * other / n_pairs
    room = (one + other) / 2 - expected
    return 1 / np.where(room > 0, room, np.nan), expected
