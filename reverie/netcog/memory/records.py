"""A memory, and the claims that it makes about the town."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from netcog_analysis.base.vocabulary import BOND, TALK

MemoryKind = Literal["event", "chat", "thought"]
Origin = Literal["did", "saw", "told", "talk", "history", "plan", "reflection"]

KIND_OF_ORIGIN: dict[Origin, MemoryKind] = {
    "did": "event",
    "saw": "event",
    "told": "event",
    "talk": "chat",
    "history": "thought",
    "plan": "thought",
    "reflection": "thought",
}


@dataclass(frozen=True, slots=True)
class Claim:
    """A fact that keeps its id as it is retold, so that its spread can be traced."""

    id: str
    """The id of the event where it began, and a suffix if that event began several."""
    kind: Literal["talked", "bond", "news"]
    people: tuple[str, ...]
    detail: str
    """Where they talked, the bond's label, or the news itself."""
    step: int
    private: bool = False


@dataclass(frozen=True, slots=True)
class Memory:
    """What never changes about a memory. Its importance and access time are in the stream."""

    id: int
    """Counts from 1 within its owner's stream."""
    step: int
    origin: Origin
    text: str
    triple: tuple[str, str, str]
    """Subject, predicate and object."""
    event: int
    """The event in the log that it came from."""
    claims: tuple[Claim, ...] = ()
    evidence: tuple[int, ...] = ()
    """For a reflection, the ids of the memories it rests on."""

    @property
    def kind(self) -> MemoryKind:
        return KIND_OF_ORIGIN[self.origin]


def citing_ties(memories: Iterable[Memory], ties: Collection[tuple[str, object]]) -> list[int]:
    """The ids of the memories that claim one of the ties, each given as (kind, pair)."""
    kinds = {"talked": TALK, "bond": BOND}
    return [
        memory.id
        for memory in memories
        for claim in memory.claims
        if (kinds.get(claim.kind), tuple(sorted(claim.people))) in ties
    ]
