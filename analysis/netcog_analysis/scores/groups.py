"""Perceived groups, against the Louvain communities.

The two indices are computed here, and tested against scikit-learn's, because loading that and
calling it would take a sixth of the time of an analysis.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import networkx as nx

from netcog_analysis import network
from netcog_analysis.reading.waves import Wave
from netcog_analysis.scores.ranks import values_by_name
from netcog_analysis.scores.uncertainty import ratio
from netcog_analysis.vocabulary import COMMUNITY


@dataclass(frozen=True)
class GroupScore:
    n_perceived_groups: int | None
    nmi: float | None
    ari: float | None
    n_agents_placed: int
    n_fail_safe: int


def community_ids(graph: nx.Graph[str]) -> dict[str, int]:
    """Each agent's community, numbered from 1 by first name."""
    groups = enumerate(network.communities(graph), start=1)
    return dict(sorted((name, number) for number, group in groups for name in group))


def score_groups(
    wave: Wave, truth: Mapping[str, int], *, with_fail_safes: bool
) -> dict[str, GroupScore]:
    """By respondent. Names that a respondent did not place are left out of both partitions."""
    scores = {}
    for respondent, rows in wave.answers_to(COMMUNITY).items():
        placed = values_by_name(rows, with_fail_safes=with_fail_safes)
        partitions = [truth[name] for name in placed], list(placed.values())
        comparable = len(placed) >= 2
        ari = adjusted_rand(*partitions)
        scores[respondent] = GroupScore(
            n_perceived_groups=len(set(placed.values())) or None,
            nmi=normalized_mutual_information(*partitions) if comparable else None,
            # As in the reference study, two partitions that are trivial alike score 1.
            ari=1.0 if ari is None and comparable else ari,
            n_agents_placed=len(placed),
            n_fail_safe=sum(row.is_fail_safe for row in rows),
        )
    return scores


def adjusted_rand(one: Sequence[int], other: Sequence[int]) -> float | None:
    """Undefined if both put everyone together, or both keep everyone apart."""

    def together(labels: Iterable[Hashable]) -> int:
        return sum(math.comb(size, 2) for size in Counter(labels).values())

    first, second, pairs = together(one), together(other), math.comb(len(one), 2)
    shared = together(zip(one, other, strict=True))
    return ratio(
        2 * (shared * pairs - first * second), (first + second) * pairs - 2 * first * second
    )


def normalized_mutual_information(one: Sequence[int], other: Sequence[int]) -> float:
    """Over the mean of the two entropies; 1 if both put everyone together."""

    def entropy(labels: Iterable[Hashable]) -> float:
        shares = (size / len(one) for size in Counter(labels).values())
        return -math.fsum(share * math.log(share) for share in shares)

    apart = entropy(one) + entropy(other)
    shared = max(0.0, apart - entropy(zip(one, other, strict=True)))
    return 2 * shared / apart if apart else 1.0
