"""A graph's folder of files. One that a user has edited is read back, and never written over."""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from netcog.scenario.graph.merging import Extraction
from netcog.scenario.graph.ontology import (
    MENTIONED_WITH,
    ONTOLOGY_FILE,
    PLAIN,
    USUAL,
    Ontology,
    read_ontology,
)
from netcog.town.knowledge import KnowledgeGraph
from netcog.town.sources.graph_file import GRAPH_FILE, as_document, read_graph, uuid_of
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.json_files import read_object
from netcog_analysis.base.output import write_json, write_text

SUMMARY_FILE, GRAPHML_FILE = "graph_summary.json", "graph.graphml"


def is_edited(folder: Path) -> bool:
    """Any edit shows: either it changes the digest in `graph_id`, or netcog drops it in reading."""
    path = folder / GRAPH_FILE
    with suppress(NetcogError):
        return path.exists() and read_object(path) != as_document(read_graph(path))
    return True


def own_ontology(folder: Path) -> Ontology | None:
    """The folder's, unless it is one that netcog wrote."""
    path = folder / ONTOLOGY_FILE
    saved = read_ontology(path) if path.exists() else None
    return None if saved in (USUAL, PLAIN) else saved


def extraction_of(graph: KnowledgeGraph) -> Extraction:
    """A graph that was read from a file, with the ontology that fits it best."""
    is_plain = all(edge.relation == MENTIONED_WITH for edge in graph.edges)
    return Extraction(graph, PLAIN if is_plain else USUAL)


def write_folder(folder: Path, extraction: Extraction) -> None:
    if own_ontology(folder) is None:
        write_json(folder / ONTOLOGY_FILE, extraction.ontology.model_dump(exclude_none=True))
    write_json(folder / GRAPH_FILE, as_document(extraction.graph))
    write_derived(folder, extraction.graph, dict(extraction.dropped))


def write_derived(folder: Path, graph: KnowledgeGraph, dropped: object) -> None:
    import networkx as nx

    counts = {"node_count": len(graph.nodes), "edge_count": len(graph.edges)}
    write_json(folder / SUMMARY_FILE, {**counts, "method": graph.method, "dropped": dropped})
    drawn: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    for node in graph.nodes:
        drawn.add_node(uuid_of(node.name), name=node.name, type=node.type, **asdict(node.evidence))
    for number, edge in enumerate(graph.edges):
        about = {"name": edge.relation, "fact": edge.fact, "quotation": edge.evidence.quotation}
        ends = uuid_of(edge.source), uuid_of(edge.target)
        drawn.add_edge(*ends, key=f"e{number}", **about, found_in=edge.evidence.source)
    declaration = '<?xml version="1.0" encoding="utf-8"?>'
    write_text(folder / GRAPHML_FILE, "\n".join([declaration, *nx.generate_graphml(drawn), ""]))
