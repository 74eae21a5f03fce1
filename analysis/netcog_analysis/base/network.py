"""The true network and its measures, defined once for the shocks and for the analysis."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import networkx as nx

LOUVAIN_SEED = 42
_LARGE = 200


def tie_graph(roster: Sequence[str], counts: Mapping[tuple[str, str], int]) -> nx.Graph[str]:
    """Everyone in `roster`, with an edge for each pair whose count is above zero.

    Louvain, and the last bits of betweenness, depend on the order of insertion. So it is fixed:
    nodes in roster order, then edges as the pair files list them.
    """
    graph: nx.Graph[str] = nx.Graph()
    graph.add_nodes_from(roster)
    ties = ((min(pair), max(pair), count) for pair, count in counts.items() if count > 0)
    graph.add_weighted_edges_from(sorted(ties))
    return graph


def degrees(graph: nx.Graph[str]) -> dict[str, int]:
    """How many ties each agent has, isolates included."""
    return {name: len(graph[name]) for name in graph}


def betweenness(graph: nx.Graph[str]) -> dict[str, float]:
    """Unweighted betweenness times 2/((n-1)(n-2)), with isolates counted in n."""
    return dict(nx.betweenness_centrality(graph)) if len(graph) < _LARGE else _by_levels(graph)


def _by_levels(graph: nx.Graph[str]) -> dict[str, float]:
    """Brandes's algorithm from every source at once, which is far quicker in a large town."""
    import numpy as np

    n, ties = len(graph), nx.to_scipy_sparse_array(graph, weight=None)
    paths = frontier = np.eye(n)  # [node, source]: the number of shortest paths
    levels, deepest = np.zeros((n, n), dtype=np.int16), 0
    while (frontier := (ties @ frontier) * (paths == 0)).any():
        paths, deepest = paths + frontier, deepest + 1
        levels[frontier > 0] = deepest
    dependency = np.zeros((n, n))
    for level in range(deepest, 1, -1):
        shares = np.divide(1 + dependency, paths, out=np.zeros((n, n)), where=levels == level)
        dependency += (ties @ shares) * paths * (levels == level - 1)
    return dict(zip(graph, (dependency.sum(axis=1) / ((n - 1) * (n - 2))).tolist(), strict=True))


def ranking(scores: Mapping[str, float]) -> list[str]:
    """Names by score, highest first. Equal scores go by name."""
    return sorted(scores, key=lambda name: (-scores[name], name))


def ranks(scores: Mapping[str, float]) -> dict[str, int]:
    """Each name's place, from 1, in `ranking`."""
    return {name: place for place, name in enumerate(ranking(scores), start=1)}


def leader(scores: Mapping[str, float]) -> str | None:
    """The first name in `ranking`, or None when nobody scores above zero."""
    return next((name for name in ranking(scores) if scores[name] > 0), None)


def hub(graph: nx.Graph[str]) -> str | None:
    """The agent with the most ties. Among equals, the one that the edge rows name first."""
    degree = degrees(graph)
    as_listed = [name for pair in sorted(map(sorted, graph.edges)) for name in pair]
    return max(as_listed, key=degree.__getitem__, default=None)


def broker(graph: nx.Graph[str]) -> str | None:
    """The agent with the highest betweenness, or None when nobody lies between two others."""
    return leader(betweenness(graph))


def communities(graph: nx.Graph[str]) -> list[list[str]]:
    """Louvain communities weighted by count, in the order of their first names.

    Each isolate is a community of its own.
    """
    found = nx.community.louvain_communities(graph, weight="weight", seed=LOUVAIN_SEED)
    return sorted(sorted(group) for group in found)


def modularity(graph: nx.Graph[str]) -> float | None:
    """The weighted modularity of `communities`. It is undefined without edges."""
    if graph.number_of_edges() == 0:
        return None
    partition = [set(group) for group in communities(graph)]
    return float(nx.community.modularity(graph, partition, weight="weight"))
