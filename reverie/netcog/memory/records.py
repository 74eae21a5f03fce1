"""A memory, and the claims that it makes about the town."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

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
_ENDED = "no longer "


@dataclass(frozen=True, slots=True)
class Claim:
    """A fact that keeps its id as it is retold, so that its spread can be traced."""

    id: str
    """The id of the event where it began, and a suffix if that event began several."""
    kind: Literal["talked", "bond", "news", "tie"]
    people: tuple[str, ...]
    detail: str
    """Where they talked, the bond's label, the news itself, or the layer of a system's tie."""
    step: int
    private: bool = False


class Tie(NamedTuple):
    """A directed tie that a system makes, such as a follow. If not `holds`, it has ended."""

    layer: str
    one: str
    other: str
    holds: bool = True


def claim_of(tie: Tie, id_: str, step: int) -> Claim:
    """It is private, because only the system shows it, and talk does not pass it on."""
    detail = tie.layer if tie.holds else f"{_ENDED}{tie.layer}"
    return Claim(id_, "tie", (tie.one, tie.other), detail, step, private=True)


def tie_in(claim: Claim) -> Tie:
    layer = claim.detail.removeprefix(_ENDED)
    return Tie(layer, claim.people[0], claim.people[1], holds=layer == claim.detail)


def ties_holding(ties: Iterable[Tie], layer: str) -> set[tuple[str, str]]:
    """The ordered pairs whose last tie in the layer holds."""
    last = {(tie.one, tie.other): tie.holds for tie in ties if tie.layer == layer}
    return {pair for pair, holds in last.items() if holds}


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
