"""Converting matrices to NetworkX graphs, and writing graphs as GraphML."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import networkx as nx
import numpy as np

from netcog_analysis.base.output import replacing
from netcog_analysis.base.results import Outputs
from netcog_analysis.data.css import Css, Floats

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

Edge = tuple[str, str, Mapping[str, str | int | float | bool]]


def ties_of(css: Css, matrix: Floats) -> list[tuple[str, str]]:
    senders, receivers = css.pairs
    tied = np.flatnonzero(css.by_pair(matrix) == 1)
    return [(css.roster[senders[pair]], css.roster[receivers[pair]]) for pair in tied]


def graph_of(css: Css, matrix: Floats) -> nx.Graph[str]:
    """Everyone on the roster, and the ties. An unknown pair has no edge."""
    graph: nx.Graph[str] = nx.DiGraph() if css.is_directed else nx.Graph()
    graph.add_nodes_from(css.roster)
    graph.add_edges_from(ties_of(css, matrix))
    return graph


def multigraph(roster: Sequence[str], edges: Iterable[Edge], is_directed: bool) -> nx.Graph[str]:
    """Several networks in one, told apart by their edges' attributes."""
    graph: nx.MultiGraph[str] = nx.MultiDiGraph() if is_directed else nx.MultiGraph()
    graph.add_nodes_from(roster)
    # A key becomes the edge's id, which GraphML wants unique in the whole file.
    for key, (one, other, attributes) in enumerate(edges):
        graph.add_edge(one, other, key, **attributes)
    return graph


def slices_graph(css: Css) -> nx.Graph[str]:
    edges = (
        (*tie, {"perceiver": xml_text(name)})
        for name, view in zip(css.perceivers, css.answers, strict=True)
        for tie in ties_of(css, view)
    )
    return multigraph(css.roster, edges, css.is_directed)


def xml_text(text: str) -> str:
    """Escape the control characters that XML cannot hold."""
    return _NOT_XML.sub(lambda found: ascii(found[0])[1:-1], text)


def write_graphml(path: Path, graph: nx.Graph[str]) -> Outputs:
    if any(map(_NOT_XML.search, graph)):
        graph = nx.relabel_nodes(graph, xml_text)
    with replacing(path) as scratch:
        nx.write_graphml_xml(graph, scratch, named_key_ids=True)
    return Outputs(files=(path,))
