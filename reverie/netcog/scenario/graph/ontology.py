"""The types of node and edge that a model is asked to find, with MiroFish's keys."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from netcog.town.knowledge import NodeKind
from netcog.town.sources.generated.recipe import one_line
from netcog.town.sources.graph_file import JsonObject, Kind, kind_of
from netcog.town.sources.problems import SourceError
from netcog.town.sources.toml_files import Name, read_json, refuse_repeats
from netcog.town.text.relations import fold

ONTOLOGY_FILE = "ontology.json"
MENTIONED_WITH = "IS_MENTIONED_WITH"
MUTUAL = frozenset({"IS_A_RELATIVE_OF", "IS_A_FRIEND_OF", MENTIONED_WITH})
_MOST_TYPES = 30
_Description = Annotated[str, one_line(0, 300)]


class EntityType(JsonObject):
    name: Name
    description: _Description = ""
    attributes: list[Any] = Field(default=[])
    examples: list[str] = Field(default=[])
    kind: Kind | None = None
    """What it counts as in a cast, if its name does not say."""


class Ends(JsonObject):
    source: str
    target: str


class EdgeType(JsonObject):
    name: Name
    description: _Description = ""
    source_targets: list[Ends] = Field(default=[])
    """With none, it may join any two types."""


class Ontology(JsonObject):
    entity_types: list[EntityType] = Field(min_length=1, max_length=_MOST_TYPES)
    edge_types: list[EdgeType] = Field(min_length=1, max_length=_MOST_TYPES)

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        refuse_repeats((one.name for one in self.entity_types), "entity type")
        refuse_repeats((one.name for one in self.edge_types), "edge type")
        known = {fold(one.name) for one in self.entity_types}
        for edge in self.edge_types:
            for name in (end for one in edge.source_targets for end in (one.source, one.target)):
                if fold(name) not in known:
                    raise SourceError(
                        f"{edge.name} joins '{name[:80]}', which is no entity type. Add the type, "
                        "or remove that pair"
                    )
        return self

    def kind_of(self, type_: str) -> NodeKind:
        return next(one.kind or kind_of(type_) for one in self.entity_types if one.name == type_)

    def allows(self, source: str, relation: str, target: str) -> bool:
        pairs = next(one.source_targets for one in self.edge_types if one.name == relation)
        ends = (fold(source), fold(target))
        return not pairs or any((fold(one.source), fold(one.target)) == ends for one in pairs)


def read_ontology(path: Path) -> Ontology:
    return read_json(path, Ontology)


def _edge(name: str, description: str, sources: str = "", targets: str = "") -> EdgeType:
    pairs = [Ends(source=one, target=other) for one in sources.split() for other in targets.split()]
    return EdgeType(name=name, description=description, source_targets=pairs)


_ENTITIES = [
    EntityType(name="Person", description="one named human"),
    EntityType(name="Organisation", description="a company, authority, newspaper or school"),
    EntityType(name="Group", description="a named club, union, campaign or association"),
    EntityType(name="Event", description="a named meeting, march, accident or festival"),
]
_BODIES, _SPEAKERS = "Organisation Group", "Person Organisation Group"
USUAL = Ontology(
    entity_types=_ENTITIES,
    edge_types=[
        _edge("LEADS", "is its head or chair", "Person", _BODIES),
        _edge("WORKS_FOR", "is employed by it", "Person", _BODIES),
        _edge("BELONGS_TO", "is a member of it", "Person", _BODIES),
        _edge("OWNS", "is its owner", _SPEAKERS, "Organisation"),
        _edge("IS_A_RELATIVE_OF", "by birth or marriage", "Person", "Person"),
        _edge("IS_A_FRIEND_OF", "they are friends", "Person", "Person"),
        _edge("SUPPORTS", "backs, defends or funds", _SPEAKERS, _SPEAKERS),
        _edge("OPPOSES", "criticises, accuses or sues", _SPEAKERS, _SPEAKERS),
        _edge("TOOK_PART_IN", "attended or organised the event", _SPEAKERS, "Event"),
    ],
)
PLAIN = Ontology(
    entity_types=[*_ENTITIES, EntityType(name="Name", description="any other name")],
    edge_types=[_edge(MENTIONED_WITH, "one sentence names both")],
)
