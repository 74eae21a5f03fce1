"""Rankings and self-ratings, against the true order."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import correlation

import networkx as nx
import numpy as np

from netcog_analysis.base import network
from netcog_analysis.base.vocabulary import BRIDGE, CENTRALITY, SELF_POSITION
from netcog_analysis.data.css import Floats
from netcog_analysis.data.waves import Answer, Wave
from netcog_analysis.stats.uncertainty import Observation, mean

_PLACES = 9  # mathematically equal betweenness can differ in its last bits


@dataclass(frozen=True)
class RankScore:
    """One respondent's ranking. `rank_of_top` is where it puts the agent who is truly first."""

    rank_of_top: int | None
    errors: tuple[int, ...]
    n_fail_safe: int

    @property
    def mean_error(self) -> float | None:
        return mean(self.errors)

    def hit(self, within: int) -> int | None:
        return None if self.rank_of_top is None else int(self.rank_of_top <= within)


def values_by_name(rows: Sequence[Answer], *, with_fail_safes: bool = False) -> dict[str, int]:
    """The rank or group given to each name.

    The reference study fills in a default for a failed answer, and some of its tables score that.
    netcog leaves the value empty, so its failed answers are never scored.
    """
    return {
        row.target: row.value
        for row in rows
        if row.value is not None and (with_fail_safes or not row.is_fail_safe)
    }


def self_ratings(wave: Wave, *, with_fail_safes: bool = False) -> dict[str, int]:
    return {
        respondent: rating
        for respondent, rows in wave.answers_to(SELF_POSITION).items()
        for rating in values_by_name(rows, with_fail_safes=with_fail_safes).values()
    }


def true_scores(graph: nx.Graph[str], question_type: str) -> Mapping[str, float]:
    """Betweenness for the bridge question, and degree for the others."""
    return network.betweenness(graph) if question_type == BRIDGE else network.degrees(graph)


def score_ranks(wave: Wave, question_type: str, truth: Mapping[str, float]) -> dict[str, RankScore]:
    """Score each respondent's ranking as the reference study does. Equal true scores are ordered by
    name. Fail-safe defaults count for centrality, but not for the bridge question."""
    true_rank = network.ranks(truth)
    top = next(iter(true_rank))
    scores = {}
    for respondent, rows in wave.answers_to(question_type).items():
        given = values_by_name(rows, with_fail_safes=question_type != BRIDGE)
        scores[respondent] = RankScore(
            rank_of_top=given.get(top),
            errors=tuple(abs(rank - true_rank[name]) for name, rank in given.items()),
            n_fail_safe=sum(row.is_fail_safe for row in rows),
        )
    return scores


def self_rank_error(ratings: Mapping[str, int], degrees: Mapping[str, float]) -> float | None:
    """How far the order of the self-ratings is from the order by degree, ties by name in both."""
    true_rank = network.ranks(degrees)
    return mean(abs(rank - true_rank[name]) for name, rank in network.ranks(ratings).items())


def chance_rank_error(n: int) -> float:
    """The mean absolute rank error of a random order of n names."""
    return (n * n - 1) / (3 * n)


def shared_ranks(scores: Mapping[str, float]) -> dict[str, float]:
    """Ranks from 1, highest first, in which equal scores share the mean of their places."""
    places = (len(scores) + 1 - signs(rounded(scores.values())).sum(axis=1)) / 2
    return dict(zip(scores, map(float, places), strict=True))


def tau_b(pairs: Sequence[Observation]) -> float | None:
    """Kendall's tau-b between the two members of the pairs. Undefined if either is constant."""
    from scipy.stats import kendalltau  # Here, since it is slow to import.

    sides = [rounded(side) for side in zip(*pairs, strict=True)]
    if not sides or any(len({*side}) == 1 for side in sides):
        return None
    return float(kendalltau(*sides).statistic)


def rounded(values: Iterable[float]) -> Floats:
    return np.array([round(value, _PLACES) for value in values], dtype=float)


def signs(values: Floats) -> Floats:
    """[i, j]: 1 if value i is the higher, -1 if it is the lower, and 0 if they are equal."""
    return np.asarray(np.sign(values[:, None] - values[None, :]))


def degree_betweenness_correlation(graph: nx.Graph[str]) -> float | None:
    """Return Spearman's correlation of degree with betweenness, or None if either is constant."""
    measures = [true_scores(graph, question) for question in (CENTRALITY, BRIDGE)]
    degree, between = ([ranks[name] for name in graph] for ranks in map(shared_ranks, measures))
    return correlation(degree, between) if min(len({*degree}), len({*between})) > 1 else None
