"""Where to draw each agent, and what to write on the node."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from itertools import product

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from netcog_analysis.base.network import tie_graph

_SPACING = 1.7  # times 1/sqrt(n): how far apart nodes are kept
_CLEARANCE = 0.4  # of the spacing: how far a node stays from a tie that is not its own
_ROUNDS = 300
MOST_LABELLED = 60
"""Beyond this many, agents are drawn as dots, and may overlap."""


def fixed_layout(graph: nx.Graph[str]) -> dict[str, tuple[float, float]]:
    """Places within [-1, 1] that keep tied agents close and no two nodes on top of each other."""
    names = list(graph)
    if len(names) > MOST_LABELLED:
        return _crowd_layout(graph)
    places = _first_places(graph)
    ties = np.array([(names.index(one), names.index(other)) for one, other in graph.edges], int)
    spacing = _SPACING / math.sqrt(len(names))
    for done in range(_ROUNDS):
        # Avoiding node overlap matters more than clearing ties, so the last rounds ignore ties.
        if len(ties) and done < _ROUNDS * 0.95:
            places += 0.25 * _pushes_from_ties(places, ties, _CLEARANCE * spacing)
        places = np.clip(places + 0.4 * _pushes_from_nodes(places, spacing), -1, 1)
    return {name: (float(x), float(y)) for name, (x, y) in zip(names, places, strict=True)}


def node_labels(names: Sequence[str]) -> dict[str, str]:
    """Initials, with a second letter of the first name where needed. Failing that, numbers."""

    def initials(name: str, letters: int) -> str:
        first, *others = name.split()
        return first[:letters] + (others[-1][0] if others else first[letters : letters + 1])

    holders = Counter(initials(name, 1) for name in names)
    labels = {name: initials(name, 1 if holders[initials(name, 1)] == 1 else 2) for name in names}
    if len(set(labels.values())) < len(names):
        return {name: str(number) for number, name in enumerate(names, start=1)}
    return labels


def _crowd_layout(graph: nx.Graph[str]) -> dict[str, tuple[float, float]]:
    """Lay out a large town by springs. Isolates go round the edge, or they would fly far off."""
    isolates, tied = list(nx.isolates(graph)), graph.copy()
    tied.remove_nodes_from(isolates)
    found = dict(nx.circular_layout(tie_graph(isolates, {})))
    if tied:
        layout = nx.spring_layout(tied, seed=0)
        found |= zip(layout, 0.95 * _fill_square(np.array(list(layout.values()))), strict=True)
    return {name: (float(found[name][0]), float(found[name][1])) for name in graph}


def _first_places(graph: nx.Graph[str]) -> NDArray[np.float64]:
    """Kamada-Kawai for those who have ties. Isolates then take the emptiest spots, because they
    would otherwise be flung far off and crush the rest into a corner.
    """
    tied = graph.copy()
    tied.remove_nodes_from(list(nx.isolates(graph)))
    found: dict[str, NDArray[np.float64]] = {}
    if tied:
        hops = dict(nx.all_pairs_shortest_path_length(tied))
        apart = max(2, *(max(row.values()) for row in hops.values()))
        distances = {one: {other: hops[one].get(other, apart) for other in tied} for one in tied}
        layout = nx.kamada_kawai_layout(tied, dist=distances)
        found = dict(zip(layout, _fill_square(np.array(list(layout.values()))), strict=True))
    spots = np.array(list(product(np.linspace(-1, 1, 21), repeat=2)))
    for name in nx.isolates(graph):
        taken = np.array([(0, 0), *found.values()])
        found[name] = spots[np.linalg.norm(spots[:, None] - taken, axis=2).min(axis=1).argmax()]
    return np.array([found[name] for name in graph])


def _fill_square(places: NDArray[np.float64]) -> NDArray[np.float64]:
    centred = places - (places.max(axis=0) + places.min(axis=0)) / 2
    return np.asarray(centred / np.maximum(np.abs(centred).max(axis=0), 0.5))


def _pushes_from_nodes(places: NDArray[np.float64], spacing: float) -> NDArray[np.float64]:
    return _pushes(places[:, None] - places[None, :], spacing)


def _pushes_from_ties(
    places: NDArray[np.float64], ties: NDArray[np.int_], clearance: float
) -> NDArray[np.float64]:
    """Push nodes off other nodes' ties, since a tie under a node looks like two of its own."""
    starts, spans = places[ties[:, 0]], places[ties[:, 1]] - places[ties[:, 0]]
    from_start = places[:, None] - starts
    along = (from_start * spans).sum(axis=2) / np.maximum((spans**2).sum(axis=1), 1e-9)
    return _pushes(from_start - np.clip(along, 0, 1)[..., None] * spans, clearance)


def _pushes(gaps: NDArray[np.float64], reach: float) -> NDArray[np.float64]:
    """For each node, the sum of the moves that would widen each of its gaps to `reach`."""
    widths = np.linalg.norm(gaps, axis=2, keepdims=True)
    directions = np.divide(gaps, widths, out=np.zeros_like(gaps), where=widths > 1e-9)
    return np.asarray((directions * np.maximum(reach - widths, 0)).sum(axis=1))
