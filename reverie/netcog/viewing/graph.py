"""A run's knowledge graph, laid out for drawing, with the passage of a chosen node or edge."""

from collections import Counter
from textwrap import wrap

from netcog.town.knowledge import KnowledgeGraph
from netcog.viewing import catalog
from netcog.viewing.query import Json, NotFoundError, Query

WIDTH, HEIGHT, _MARGIN = 820, 620, 75
_MOST_DRAWN = 60
_BOW = 22
"""How far apart the edges between one pair are drawn."""


def graph_page(run: str, query: Query) -> Json:
    with catalog.opened(run) as file:
        graph, roster = file.town.graph, file.town.roster
    if graph is None:
        raise NotFoundError(f"The run '{run}' has no graph. 'netcog scenario --cast' makes one.")
    nodes, typed, number = (
        {one.name: one for one in graph.nodes},
        query.get("node"),
        query.get("edge"),
    )
    if typed and typed not in nodes:
        raise NotFoundError(f"The graph has no node '{typed[:80]}'.")
    if number and not (catalog.is_number(number) and 0 < int(number) <= len(graph.edges)):
        raise NotFoundError(f"The graph has no edge {number[:20]}. It has {len(graph.edges):,}.")
    edge = graph.edges[int(number) - 1] if number else None
    focus = {edge.source, edge.target} if edge else {typed} if typed else set()
    own = [(n, one) for n, one in enumerate(graph.edges, 1) if focus & {one.source, one.target}]
    near = {name for _, one in own for name in (one.source, one.target)}
    ranked = sorted(
        graph.by_degree(), key=lambda one: (one.name not in focus, one.name not in near)
    )
    drawn = {one.name for one in ranked[:_MOST_DRAWN]}
    places = _places(graph, drawn)
    return {
        "entry": catalog.find(run, "run"),
        "tab": "graph",
        "graph": graph,
        "size": {"width": WIDTH, "height": HEIGHT},
        "drawn": [
            {
                "node": nodes[name],
                "label": wrap(name, 15, max_lines=2, placeholder="..."),
                "x": x,
                "y": y,
                "is_chosen": name in focus,
            }
            for name, (x, y) in places.items()
        ],
        "lines": _lines(graph, places, int(number or 0)),
        "edge": edge,
        "node": nodes.get(typed or ""),
        "is_agent": typed in roster,
        "related": [] if edge else own,
    }


def _places(graph: KnowledgeGraph, drawn: set[str]) -> dict[str, tuple[int, int]]:
    import networkx as nx
    import numpy as np

    network: nx.Graph[str] = nx.Graph()
    network.add_nodes_from(one.name for one in graph.nodes if one.name in drawn)
    network.add_edges_from(
        (x.source, x.target) for x in graph.edges if {x.source, x.target} <= drawn
    )
    if not network:
        return {}
    # Parts that are not joined are kept as far apart as the farthest that are, and no farther.
    lengths = dict(nx.all_pairs_shortest_path_length(network))
    farthest = 1 + max(max(one.values()) for one in lengths.values())
    distances = {a: {b: lengths[a].get(b, farthest) for b in network} for a in network}
    points = np.array([*nx.kamada_kawai_layout(network, distances).values()])
    shares = (points - points.min(0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    scaled = [_MARGIN, 25] + shares * [WIDTH - 2 * _MARGIN, HEIGHT - 70]
    return {name: (round(x), round(y)) for name, (x, y) in zip(network, scaled, strict=True)}


def _lines(graph: KnowledgeGraph, places: dict[str, tuple[int, int]], chosen: int) -> list[Json]:
    lines, between = [], Counter[frozenset[str]]()
    for number, edge in enumerate(graph.edges, start=1):
        if edge.source in places and edge.target in places:
            start, end = (complex(*places[name]) for name in sorted((edge.source, edge.target)))
            nth = between[pair := frozenset((edge.source, edge.target))]
            between[pair] += 1
            aside = (
                (end - start) / (abs(end - start) or 1) * 1j * _BOW * ((nth + 1) // 2) * (-1) ** nth
            )
            points = (start, (start + end) / 2 + 2 * aside, end)
            path = "M{} Q{} {}".format(*(f"{one.real:.0f},{one.imag:.0f}" for one in points))
            lines.append(
                {"number": number, "edge": edge, "path": path, "is_chosen": number == chosen}
            )
    return lines
