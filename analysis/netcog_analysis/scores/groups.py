"""Perceived groups, against the Louvain communities."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import networkx as nx

from netcog_analysis import network
from netcog_analysis.reading.waves import Wave
from netcog_analysis.scores.ranks import values_by_name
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
    # scikit-learn takes a second to load, which a wave without this question need not pay.
    answers = wave.answers_to(COMMUNITY)
    if not answers:
        return {}
    from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

    scores = {}
    for respondent, rows in answers.items():
        placed = values_by_name(rows, with_fail_safes=with_fail_safes)
        partitions = [truth[name] for name in placed], list(placed.values())
        comparable = len(placed) >= 2
        scores[respondent] = GroupScore(
            n_perceived_groups=len(set(placed.values())) or None,
            nmi=float(normalized_mutual_info_score(*partitions)) if comparable else None,
            ari=float(adjusted_rand_score(*partitions)) if comparable else None,
            n_agents_placed=len(placed),
            n_fail_safe=sum(row.is_fail_safe for row in rows),
        )
    return scores
