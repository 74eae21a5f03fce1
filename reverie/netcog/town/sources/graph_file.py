"""`graph.json`, with MiroFish's keys. What netcog adds goes under `attributes`."""

from collections.abc import Mapping
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any, get_args
from uuid import NAMESPACE_OID, uuid5

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from netcog.town.knowledge import (
    MOST_EDGES,
    MOST_NODES,
    Edge,
    Evidence,
    KnowledgeGraph,
    Node,
    NodeKind,
    fact_of,
)
from netcog.town.sources.generated.recipe import one_line
from netcog.town.sources.toml_files import Name, mistakes_in, read_json
from netcog.town.text.relations import fold
from netcog_analysis.base.errors import did_you_mean

GRAPH_FILE = "graph.json"
_ANY_NODE = ("entity", "node")
_KINDS: Mapping[str, NodeKind] = {kind: kind for kind in get_args(NodeKind)} | {
    "organization": "organisation"
}
_Text = Annotated[str, one_line(0, 4000)]


def kind_of(type_: str) -> NodeKind:
    return _KINDS.get(fold(type_), "other")


Kind = Annotated[NodeKind, BeforeValidator(lambda typed: _KINDS.get(fold(str(typed)), typed))]


class JsonObject(BaseModel):
    """Other programs write keys of their own, which are ignored, and null for what they lack."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        return {key.strip().casefold(): value for key, value in given.items() if value is not None}


class _Attributes(JsonObject):
    kind: Kind | None = None
    aliases: list[Name] = Field(default=[], max_length=100)
    quotation: _Text = ""
    source: _Text = ""


class _Node(JsonObject):
    uuid: str = ""
    name: Name
    labels: list[Name] = []
    summary: _Text = ""
    attributes: _Attributes = _Attributes()


class _Edge(JsonObject):
    uuid: str = ""
    name: Name
    fact: Annotated[str, one_line(0, 400)] = ""
    source_node_uuid: str = ""
    target_node_uuid: str = ""
    source_node_name: str = ""
    target_node_name: str = ""
    attributes: _Attributes = _Attributes()


class _Graph(JsonObject):
    method: _Text = ""
    nodes: list[_Node] = Field(max_length=MOST_NODES)
    edges: list[_Edge] = Field(max_length=MOST_EDGES)


def read_graph(path: Path) -> KnowledgeGraph:
    saved, problems = read_json(path, _Graph), list[str]()
    by_name: dict[str, str] = {}
    for node in saved.nodes:
        if fold(node.name) in by_name:
            problems.append(f"nodes: '{node.name}' is there twice. Rename or remove one")
        by_name[fold(node.name)] = node.name
    by_uuid = {node.uuid: node.name for node in saved.nodes if node.uuid}

    def end(place: int, uuid: str, typed: str) -> str:
        """A node that was renamed is still found by its uuid."""
        named, numbered = by_name.get(fold(typed)), by_uuid.get(uuid)
        if named and numbered and named != numbered:
            problems.append(
                f"edges {place}: it names '{named}', but has the uuid of '{numbered}'. "
                "Remove that uuid, or correct the name"
            )
        elif not (named or numbered):
            hint = did_you_mean(typed[:80], by_name.values()) if len(problems) < 5 else ""
            problems.append(
                f"edges {place}: '{(typed or uuid)[:80]}' is no node.{hint} "
                "Add the node, or remove the edge"
            )
        return named or numbered or ""

    edges = []
    for place, edge in enumerate(saved.edges, start=1):
        source = end(place, edge.source_node_uuid, edge.source_node_name)
        target = end(place, edge.target_node_uuid, edge.target_node_name)
        # A fact that netcog wrote follows any later change of the edge or of its nodes.
        is_own = edge.fact and edge.uuid != uuid_of(edge.fact)
        fact = edge.fact if is_own else fact_of(source, edge.name, target)
        edges.append(Edge(source, edge.name, target, fact, _evidence(edge.attributes)))
    if problems:
        raise mistakes_in(path, problems)
    return KnowledgeGraph(tuple(map(_node, saved.nodes)), tuple(edges), saved.method)


def _node(saved: _Node) -> Node:
    type_ = next((one for one in saved.labels if fold(one) not in _ANY_NODE), "Entity")
    own = saved.attributes
    kind = kind_of(type_) if kind_of(type_) != "other" else own.kind or "other"
    return Node(saved.name, type_, kind, _evidence(own), tuple(own.aliases), saved.summary)


def _evidence(attributes: _Attributes) -> Evidence:
    return Evidence(attributes.quotation, attributes.source)


def uuid_of(*parts: str) -> str:
    return str(uuid5(NAMESPACE_OID, "\n".join(parts)))


def _uuid_of_edge(edge: Edge) -> str:
    parts = edge.source, edge.relation, edge.target
    return uuid_of(edge.fact) if edge.fact == fact_of(*parts) else uuid_of(*parts, edge.fact)


def as_document(graph: KnowledgeGraph) -> dict[str, Any]:
    """It has no time of day, so the same documents give the same file."""
    nodes = [
        {
            "uuid": uuid_of(node.name),
            "name": node.name,
            "labels": [*dict.fromkeys(("Entity", node.type))],
            "summary": node.summary,
            "attributes": {"aliases": [*node.aliases], **asdict(node.evidence)}
            | ({} if node.kind == kind_of(node.type) else {"kind": node.kind}),
            "created_at": None,
        }
        for node in graph.nodes
    ]
    edges = [
        {
            "uuid": _uuid_of_edge(edge),
            "name": edge.relation,
            "fact": edge.fact,
            "source_node_uuid": uuid_of(edge.source),
            "target_node_uuid": uuid_of(edge.target),
            "source_node_name": edge.source,
            "target_node_name": edge.target,
            "attributes": asdict(edge.evidence),
            **dict.fromkeys(("created_at", "valid_at", "invalid_at")),
        }
        for edge in graph.edges
    ]
    return {
        "graph_id": digest_of(graph),
        "method": graph.method,
        "node_count": len(nodes),
        "edge_count": len(edges),
        "nodes": nodes,
        "edges": edges,
    }


def digest_of(graph: KnowledgeGraph) -> str:
    return sha256(repr(graph).encode()).hexdigest()[:16]
