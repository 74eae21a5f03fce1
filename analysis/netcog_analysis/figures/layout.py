"""Where to draw each agent, and what to write on the node."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

import networkx as nx
import numpy as np
from numpy.typing import NDArray

_SPACING = 1.35  # times 1/sqrt(n): about as far apart as n nodes can be kept in a disc
_CLEARANCE = 0.42  # of the spacing: how far a node stays from a tie that is not its own
_ROUNDS = 300


def fixed_layout(graph: nx.Graph[str]) -> dict[str, tuple[float, float]]:
    """Places within [-1, 1] that keep tied agents close and no two nodes on top of each other."""
    names = list(graph)
    lengths = dict(nx.all_pairs_shortest_path_length(graph))
    # Kamada-Kawai would fling other components far off and crush the main one.
    apart = max(max(row.values()) for row in lengths.values()) + 1
    distances = {one: {other: lengths[one].get(other, apart) for other in names} for one in names}
    start = nx.kamada_kawai_layout(graph, dist=distances)
    places = _fill_square(np.array([start[name] for name in names]))
    ties = np.array([(names.index(one), names.index(other)) for one, other in graph.edges], int)
    spacing = _SPACING / math.sqrt(len(names))
    for done in range(_ROUNDS):
        # Nodes must not overlap, while a clear tie is only a wish, so ties give way at the end.
        if len(ties) and done < _ROUNDS * 0.8:
            places += 0.15 * _pushes_from_ties(places, ties, _CLEARANCE * spacing)
        places = np.clip(places + 0.4 * _pushes_from_nodes(places, spacing), -1, 1)
    return {name: (float(x), float(y)) for name, (x, y) in zip(names, places, strict=True)}


def node_labels(names: Sequence[str]) -> dict[str, str]:
    """Initials, numbered where several agents have the same."""
    initials = {name: "".join(word[0] for word in name.split()[:2]).upper() for name in names}
    holders, seen = Counter(initials.values()), Counter[str]()
    labels = {}
    for name, letters in initials.items():
        seen[letters] += 1
        labels[name] = letters if holders[letters] == 1 else f"{letters}{seen[letters]}"
    if len(set(labels.values())) < len(names) or max(map(len, labels.values())) > 3:
        return {name: str(number) for number, name in enumerate(names, start=1)}
    return labels


def _fill_square(places: NDArray[np.float64]) -> NDArray[np.float64]:
    centred = places - (places.max(axis=0) + places.min(axis=0)) / 2
    return np.asarray(centred / np.maximum(np.abs(centred).max(axis=0), 0.5))


def _pushes_from_nodes(places: NDArray[np.float64], spacing: float) -> NDArray[np.float64]:
    return _pushes(places[:, None] - places[None, :], spacing)


def _pushes_from_ties(
    places: NDArray[np.float64], ties: NDArray[np.int_], clearance: float
) -> NDArray[np.float64]:
    """A tie that runs under a node looks like two ties of that node."""
    starts, spans = places[ties[:, 0]], places[ties[:, 1]] - places[ties[:, 0]]
    from_start = places[:, None] - starts
    along = (from_start * spans).sum(axis=2) / np.maximum((spans**2).sum(axis=1), 1e-9)
    return _pushes(from_start - np.clip(along, 0, 1)[..., None] * spans, clearance)


def _pushes(gaps: NDArray[np.float64], reach: float) -> NDArray[np.float64]:
    """For each node, the sum of the moves that would widen each of its gaps to `reach`."""
    widths = np.linalg.norm(gaps, axis=2, keepdims=True)
    directions = np.divide(gaps, widths, out=np.zeros_like(gaps), where=widths > 1e-9)
    return np.asarray((directions * np.maximum(reach - widths, 0)).sum(axis=1))
