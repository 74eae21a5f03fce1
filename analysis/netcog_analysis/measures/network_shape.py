"""The shape of a true network, under the column names of the summary."""

from __future__ import annotations

from collections.abc import Mapping

import networkx as nx

from netcog_analysis.base import network
from netcog_analysis.base.vocabulary import CUMULATIVE, Scope
from netcog_analysis.stats.uncertainty import mean, ratio

Measures = dict[str, str | int | float | None]


def describe(graph: nx.Graph[str], scope: Scope) -> Measures:
    """Size, leaders, concentration of betweenness and connectedness."""
    n = len(graph)
    degree, between = network.degrees(graph), network.betweenness(graph)
    # The reference study breaks ties for the two hubs in different ways.
    hub = network.hub(graph) if scope == CUMULATIVE else network.leader(degree)
    broker = network.leader(between)
    all_between = sum(between.values())
    shares = [score / all_between for score in between.values() if score]
    components = list(nx.connected_components(graph))
    distances = _distances(graph)
    return {
        "n_nodes": n,
        "n_edges": graph.number_of_edges(),
        "density": float(nx.density(graph)),
        "mean_degree": mean(degree.values()),
        "max_degree": max(degree.values()),
        "top3_degree": _top_three(degree, "d"),
        "max_betweenness": max(between.values()),
        "top3_betweenness": _top_three(between, ".4f"),
        "hub": hub,
        "broker": broker,
        "hub_eq_broker": int(hub is not None and hub == broker),
        "betweenness_top_share": max(shares, default=None),
        "betweenness_hhi": sum(share**2 for share in shares) if shares else None,
        "component_count": len(components),
        "largest_component_size": max(map(len, components)),
        "reachable_pair_fraction": ratio(len(distances), n * (n - 1)),
        "mean_reachable_shortest_path_length": mean(distances),
        "diameter_reachable": max(distances, default=None),
        "bridge_edge_count": len(list(nx.bridges(graph))),
    }


def cohesion(graph: nx.Graph[str]) -> Measures:
    """Clustering, communities, and distances within the largest component."""
    distances = _distances(graph.subgraph(max(nx.connected_components(graph), key=len)))
    return {
        "transitivity": float(nx.transitivity(graph)),
        "avg_clustering": float(nx.average_clustering(graph)),
        "modularity_louvain": network.modularity(graph),
        "n_communities_louvain": len(network.communities(graph)) if distances else 0,
        "largest_component_diameter": max(distances, default=None),
        "largest_component_avg_path_length": mean(distances),
    }


def position(graph: nx.Graph[str], name: str) -> Measures:
    """Where one agent stands. Empty if the agent is not in the graph."""
    if name not in graph:
        return {}
    between = network.betweenness(graph)
    return {
        "degree": len(graph[name]),
        "betweenness": between[name],
        "betweenness_rank": network.ranks(between)[name],
        "incident_edges": len(graph[name]),
        "incident_bridge_edges": sum(name in edge for edge in nx.bridges(graph)),
    }


def _distances(graph: nx.Graph[str]) -> list[int]:
    """The shortest path of each ordered pair that has one."""
    from scipy.sparse.csgraph import shortest_path

    lengths = shortest_path(nx.to_scipy_sparse_array(graph, weight=None), unweighted=True)
    return list(lengths[(lengths > 0) & (lengths < len(graph))].astype(int).tolist())


def _top_three(scores: Mapping[str, float], style: str) -> str:
    leaders = [name for name in network.ranking(scores)[:3] if scores[name] > 0]
    return "; ".join(f"{name}={scores[name]:{style}}" for name in leaders)
