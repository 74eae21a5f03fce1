"""The records that a run appends, held here until the store writes them."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple


class EventKind(StrEnum):
    """The kinds of event in the log. docs/reference/files.md lists the data of each."""

    HISTORY = "history"
    NEWS = "news"
    PUBLIC = "public"
    PLAN = "plan"
    BREAK_DOWN = "break_down"
    REPLAN = "replan"
    ACTION = "action"
    WALK = "walk"
    TALK_START = "talk_start"
    UTTERANCE = "utterance"
    WITNESS = "witness"
    TALK_END = "talk_end"
    REFLECTION = "reflection"
    FALLBACK = "fallback"
    ISOLATE = "isolate"
    RELEASE = "release"
    RECOVERED = "recovered"
    IMPORT = "import"
    TELL = "tell"
    GATHER = "gather"
    ANNOUNCE = "announce"
    REMOVE = "remove"
    CLOSE = "close"
    REOPEN = "reopen"
    STORY = "story"
    HEARD = "heard"
    RSVP = "rsvp"
    ATTEND = "attend"
    OPINION = "opinion"
    ACT = "act"
    DELIVERY = "delivery"
    READ = "read"
    NOTICE = "notice"
    TIE = "tie"
    MEASURE = "measure"
    LOGGED = "logged"
    DORMANT = "dormant"
    ARRIVE = "arrive"
    SHUT = "shut"
    PERSONA = "persona"
    DRAWING = "drawing"


PLANTINGS = (EventKind.TELL, EventKind.GATHER, EventKind.ANNOUNCE)
"""The acts that put a story into someone's memory."""
SPREAD_ACTS = (*PLANTINGS, EventKind.REMOVE, EventKind.CLOSE, EventKind.REOPEN, EventKind.ACT)
"""All but isolation, which the shock log has. `ACT` stands for any act without its own kind."""
ACTS = (EventKind.ISOLATE, EventKind.RELEASE, *SPREAD_ACTS)
"""What a researcher does between steps. Each has a checkpoint on either side."""


class EventRow(NamedTuple):
    id: int
    step: int
    kind: str
    agent: str
    data: str


class MemoryRow(NamedTuple):
    agent: str
    step: int
    importance: int
    data: str


class UpdateRow(NamedTuple):
    """A change to existing memories. With these, a stream can be rebuilt as of any step."""

    agent: str
    step: int
    kind: Literal["access", "rating"]
    data: str


@dataclass
class Journal:
    events: list[EventRow] = field(default_factory=list)
    memories: list[MemoryRow] = field(default_factory=list)
    updates: list[UpdateRow] = field(default_factory=list)
