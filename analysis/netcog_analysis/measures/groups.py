"""Perceived groups, against the Louvain communities."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import networkx as nx

from netcog_analysis.base import network
from netcog_analysis.base.vocabulary import COMMUNITY
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.ranks import values_by_name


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
    """Score each respondent's groups. Names left unplaced are dropped from both partitions."""
    from sklearn.metrics import normalized_mutual_info_score  # Here, since it is slow to import.

    scores = {}
    for respondent, rows in wave.answers_to(COMMUNITY).items():
        placed = values_by_name(rows, with_fail_safes=with_fail_safes)
        partitions = [truth[name] for name in placed], list(placed.values())
        comparable = len(placed) >= 2
        ari = adjusted_rand(*partitions)
        scores[respondent] = GroupScore(
            n_perceived_groups=len(set(placed.values())) or None,
            nmi=float(normalized_mutual_info_score(*partitions)) if comparable else None,
            # As in the reference study, two identical trivial partitions score 1.
            ari=1.0 if ari is None and comparable else ari,
            n_agents_placed=len(placed),
            n_fail_safe=sum(row.is_fail_safe for row in rows),
        )
    return scores


def adjusted_rand(one: Sequence[int], other: Sequence[int]) -> float | None:
    """Return the ARI, or None if both partitions are one group or both are all singletons."""
    from sklearn.metrics import adjusted_rand_score  # Here, since it is slow to import.

    if len({*one}) == len({*other}) and len({*one}) in (1, len(one)):
        return None
    return float(adjusted_rand_score(one, other))
