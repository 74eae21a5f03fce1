"""The small, changing part of a run: all that a checkpoint holds beside the append-only tables."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from netcog.core.added_fields import Added
from netcog.memory.records import Claim
from netcog.minds.town_questions import AnyTownQuestion, Line
from netcog.town.agenda import SLEEPING, Block
from netcog.town.map.tiles import Tile
from netcog.town.policy import Opinion, Policy
from netcog.town.town import Persona


@dataclass(frozen=True, slots=True)
class Happening:
    """Something that can be seen, in the words that an onlooker would remember it by."""

    event: int
    text: str
    triple: tuple[str, str, str]
    claims: tuple[Claim, ...] = ()


StoryKind = Literal["news", "gathering", "policy", "protest"]


@dataclass(slots=True)
class Story:
    """News, a gathering, a policy or a protest, whose spread netcog follows."""

    label: str
    kind: StoryKind
    claim: Claim
    gist: str
    """The words by which a line is known to tell it."""
    block: Block | None = None
    """The time and the room of a gathering or a protest."""
    present: list[str] = field(default_factory=list)

    def is_over(self, now: datetime) -> bool:
        return self.block is not None and self.block.end <= now


@dataclass(slots=True)
class Heard:
    """What one agent knows of a story."""

    memory: int
    source: str | None
    """None if it was planted in them, or was their own idea."""
    shared_with: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Agent:
    name: str
    tile: Tile
    room: str
    spot: Tile
    """Where the current action is done."""
    known_rooms: list[str]
    until_reflection: int
    """Importance still to be taken in before the next reflection."""
    agenda: list[Block]
    """Gapless, starting with the current block."""
    detailed_until: datetime
    action: Happening | None = None
    walk_event: int = 0
    route: list[Tile] = field(default_factory=list)
    """Tiles still to walk, the next one last."""
    wake_at: int = 1
    """The next step at which the agenda needs a look."""
    talk: str | None = None
    """The initiator of the conversation that they are in."""
    noticed: list[int] = field(default_factory=list)
    """Events lately taken in, which are not stored again."""
    next_reaction: int = 0
    leave_alone_until: dict[str, int] = field(default_factory=dict)
    unrated: list[int] = field(default_factory=list)
    reflected_up_to: int = 0
    heard: dict[str, Heard] = field(default_factory=dict)
    """By the story's label, oldest first."""
    commitments: list[Block] = field(default_factory=list)
    """The gatherings that they mean to go to, which go on top of each day's plan."""
    opinion: Opinion | None = None
    is_gone: bool = False
    is_dormant: Added[bool] = False
    """Whether they are gone only because they have not arrived yet."""

    @property
    def is_asleep(self) -> bool:
        return self.agenda[0].activity == SLEEPING and not self.route and self.talk is None


@dataclass(frozen=True, slots=True)
class InMind:
    """What a speaker brings to a conversation. It stays the same from turn to turn."""

    memories: tuple[int, ...]
    agenda: tuple[Block, ...]
    n_earlier: int
    """How many of the speaker's memories are older than the conversation."""


@dataclass(slots=True)
class Conversation:
    """People who are getting together, or, from the first line on, talking."""

    speakers: tuple[str, ...]
    """In the order in which they take turns, the initiator first."""
    id: int | None = None
    sight: Happening | None = None
    lines: list[Line] = field(default_factory=list)
    witnesses: list[str] = field(default_factory=list)
    in_mind: dict[str, InMind] = field(default_factory=dict)
    """By speaker, from their first turn on."""
    overhearers: Added[list[str]] = field(default_factory=list)

    def others_than(self, name: str) -> tuple[str, ...]:
        return tuple(one for one in self.speakers if one != name)


@dataclass(frozen=True, slots=True)
class OpenQuestion:
    question: Annotated[AnyTownQuestion, Field(discriminator="kind")]
    about: Happening | None = None
    """What the reply belongs to, where the mind need not know."""


@dataclass(frozen=True)
class Isolation:
    name: str
    initiate_only: bool


@dataclass(slots=True)
class State:
    agents: dict[str, Agent]
    planned_until: datetime
    step: int = 0
    talks: dict[str, Conversation] = field(default_factory=dict)
    """By initiator."""
    open_questions: dict[int, list[OpenQuestion]] = field(default_factory=dict)
    """By the step at which the reply is due, in the order asked."""
    isolation: Isolation | None = None
    stirred: list[str] = field(default_factory=list)
    """Agents who moved or changed action since the last round of perception."""
    remembered: list[str] = field(default_factory=list)
    """Agents with new memories, who may be due a rating or a reflection."""
    n_events: int = 0
    n_conversations: int = 0
    n_fallbacks: int = 0
    log_digest: str = ""
    """A hash chained over every event and memory so far."""
    stories: dict[str, Story] = field(default_factory=dict)
    to_consider: list[tuple[str, str]] = field(default_factory=list)
    """Who has yet to make up their mind about which story."""
    policy: Policy | None = None
    has_opinions: bool = False
    closed: list[str] = field(default_factory=list)
    """Rooms."""
    is_adrift: bool = False
    """Whether the agendas are those of a town without planning."""
    apart: Added[dict[str, int]] = field(default_factory=dict)
    """For two names with ";" between them, the step until which they start no conversation.

    An empty name stands for everyone.
    """
    meetings: Added[list[tuple[str, str]]] = field(default_factory=list)
    """Pairs who are to talk as soon as both are free."""
    systems: Added[dict[str, str]] = field(default_factory=dict)
    """Each system's state in JSON, as of the last save."""
    measures: Added[dict[str, dict[str, float | None]]] = field(default_factory=dict)
    """Each system's latest measures."""
    personas: Added[dict[str, Persona]] = field(default_factory=dict)
    """Those that a system has changed, as they are now."""
