"""A knowledge graph: who and what some documents name, how they are related, and the evidence."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

NodeKind = Literal["person", "organisation", "group", "event", "other"]
SPEAKING: tuple[NodeKind, ...] = ("person", "organisation", "group")
"""The kinds that can become agents."""
MOST_NODES, MOST_EDGES = 5000, 20_000
MOST_PUBLIC_FACTS = 200


@dataclass(frozen=True)
class Evidence:
    quotation: str = ""
    """Empty for what a user added."""
    source: str = ""
    """The file, and the page, line or time."""


@dataclass(frozen=True)
class Node:
    name: str
    type: str
    """One of the ontology's entity types."""
    kind: NodeKind
    evidence: Evidence = Evidence()
    aliases: tuple[str, ...] = ()
    summary: str = ""


@dataclass(frozen=True)
class Edge:
    source: str
    relation: str
    target: str
    fact: str
    """The relation as a sentence. Unlike the quotation, it has none of a document's wording."""
    evidence: Evidence = Evidence()


@dataclass(frozen=True)
class KnowledgeGraph:
    nodes: tuple[Node, ...] = ()
    edges: tuple[Edge, ...] = ()
    method: str = ""
    """How it was made, in a sentence or two."""

    def by_degree(self) -> list[Node]:
        """The best connected first."""
        degrees = self._degrees()
        return sorted(self.nodes, key=lambda node: -degrees[node.name])

    def public_facts(self) -> list[Edge]:
        """The edges that every agent knows. Of a large graph, those of its best-connected nodes."""
        degrees = self._degrees()
        ranked = sorted(self.edges, key=lambda one: -min(degrees[one.source], degrees[one.target]))
        return ranked[:MOST_PUBLIC_FACTS]

    def _degrees(self) -> Counter[str]:
        return Counter(name for edge in self.edges for name in (edge.source, edge.target))


def in_words(relation: str) -> str:
    return relation.casefold().replace("_", " ")


def fact_of(source: str, relation: str, target: str) -> str:
    return f"{source} {in_words(relation)} {target}".removesuffix(".") + "."
