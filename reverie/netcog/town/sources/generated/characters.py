"""People, organisations and groups from documents, who take the place of generated residents."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from netcog.town.knowledge import KnowledgeGraph, in_words
from netcog.town.sources.generated.recipe import Signed, one_line
from netcog.town.sources.problems import SourceError
from netcog.town.sources.toml_files import AS_A_KEY, MAX_NAME_LENGTH, Name, TomlTable
from netcog.town.text.relations import fold
from netcog_analysis.base.vocabulary import TRAITS

MOST_CHARACTERS = 200
LONGEST_ABOUT = 600
_MBTI = {"extraverted": "EI", "open": "NS", "agreeable": "FT", "conscientious": "JP"}
"""The letters for having and for lacking a trait, after McCrae and Costa 1989."""


def _trait(typed: str) -> str:
    if fold(typed) not in TRAITS:
        raise SourceError(f"'{typed[:40]}' is no trait. List any of {', '.join(TRAITS)}")
    return fold(typed)


class Character(TomlTable):
    name: Name
    kind: Annotated[Literal["person", "organisation", "group"], AS_A_KEY] = "person"
    age: int | None = Field(default=None, ge=0, le=150)
    job: Annotated[str, one_line(0, 200)] = ""
    about: Annotated[str, one_line(0, LONGEST_ABOUT)] = ""
    interests: list[Annotated[str, one_line(1, 40)]] = Field(default=[], max_length=5)
    traits: list[Annotated[str, AfterValidator(_trait)]] | None = None
    """Those of the five that they have."""
    stance: Signed | None = None
    """It takes the place of their group's stake."""


def mbti_of(traits: Collection[str]) -> str:
    return "".join(letters[trait not in traits] for trait, letters in _MBTI.items())


@dataclass(frozen=True)
class Characters:
    members: Sequence[Character] = ()
    graph: KnowledgeGraph | None = None

    def ties(self) -> Iterator[tuple[str, str, str, str]]:
        """For each related pair: both names, the first relation, and what both remember."""
        names, by_pair = {fold(one.name): one.name for one in self.members}, defaultdict(list)
        for edge in self.graph.edges if self.graph else ():
            if len(pair := frozenset(map(fold, (edge.source, edge.target)))) == 2:
                by_pair[pair].append(edge)
        for pair, (first, *_) in by_pair.items():
            if pair <= names.keys():
                source, target = names[fold(first.source)], names[fold(first.target)]
                relation = in_words(first.relation)[:MAX_NAME_LENGTH]
                told = (
                    f"{one.source} {in_words(one.relation)} {one.target}" for one in by_pair[pair]
                )
                yield source, target, relation, ", and ".join([*told][:2])
