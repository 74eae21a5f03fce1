"""The decisions of daily life, each with its reply, its check and its fallback.

`delay` is the number of steps that thinking takes: a question asked at step t takes effect at
t + delay however fast or slow the mind is. A fallback is always a valid choice in this world.
"""

from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise
from typing import ClassVar, Literal

from netcog.core.added_fields import Added
from netcog.core.clock import STEPS_PER_MINUTE, minutes, planned_date
from netcog.minds.interface import Reply, TownQuestion
from netcog.minds.system_questions import SystemQuestion
from netcog.town.agenda import SLEEPING, Block, clip
from netcog.town.map.tiles import Place, room_of
from netcog.town.policy import Opinion, Policy

MOST_IMPORTANT = 10
MOST_TOPICS = 3


@dataclass(frozen=True, kw_only=True)
class PlacedQuestion(TownQuestion[Reply]):
    """A question whose reply may send the agent somewhere."""

    places: tuple[Place, ...]
    """The rooms that the agent knows and may choose from."""

    def fault_in_block(self, block: Block | None) -> str | None:
        if block is None:
            return None
        if not block.activity.strip():
            return "an activity is empty"
        if block.end <= block.start:
            return f"'{block.activity}' does not end after it starts"
        room = room_of(block.place)
        for place in self.places:
            if place.address == room and (
                block.place == room or block.place.removeprefix(f"{room}:") in place.objects
            ):
                return None
        return f"'{block.place}' is not one of the places given"

    def fault_in_schedule(
        self, blocks: tuple[Block, ...], start: datetime, end: datetime
    ) -> str | None:
        if not blocks or (blocks[0].start, blocks[-1].end) != (start, end):
            return f"the plan must run from {start:%H:%M} to {end:%H:%M}"
        for earlier, later in pairwise(blocks):
            if earlier.end != later.start:
                return f"there is a gap or an overlap at {earlier.end:%H:%M}"
        return next(filter(None, map(self.fault_in_block, blocks)), None)


@dataclass(frozen=True, kw_only=True)
class PlanDay(PlacedQuestion[tuple[Block, ...]]):
    kind: Literal["plan"] = "plan"
    start: datetime
    end: datetime
    already_up: bool
    """True on a town's first morning, when everyone is awake."""

    def fault_in(self, reply: tuple[Block, ...]) -> str | None:
        return self.fault_in_schedule(reply, self.start, self.end)

    def fallback(self) -> tuple[Block, ...]:
        """A day at home."""
        wake, bed = (planned_date(self.start) + minutes(60 * hour) for hour in (7, 23))
        home = self.persona.home
        day = [
            Block(datetime.min, wake, SLEEPING, home),
            Block(wake, bed, "spending the day at home", home),
            Block(bed, datetime.max, SLEEPING, home),
        ]
        return tuple(clip(day, self.start, self.end))


@dataclass(frozen=True, kw_only=True)
class BreakDown(PlacedQuestion[tuple[Block, ...]]):
    """Split a block into short actions in its room."""

    kind: Literal["break_down"] = "break_down"
    block: Block

    def fault_in(self, reply: tuple[Block, ...]) -> str | None:
        return self.fault_in_schedule(reply, self.block.start, self.block.end)

    def fallback(self) -> tuple[Block, ...]:
        return (self.block,)


@dataclass(frozen=True)
class Sighting:
    name: str
    doing: str
    approachable: bool


@dataclass(frozen=True)
class Reaction:
    talk_to: str | None = None
    change: Block | None = None


@dataclass(frozen=True, kw_only=True)
class React(PlacedQuestion[Reaction]):
    """Carry on, go and talk to someone in view, or change the plan."""

    kind: Literal["react"] = "react"
    agenda: tuple[Block, ...]
    """The current action, then the next few."""
    in_view: tuple[Sighting, ...]

    def fault_in(self, reply: Reaction) -> str | None:
        free = [person.name for person in self.in_view if person.approachable]
        if reply.talk_to is not None and reply.talk_to not in free:
            return f"'{reply.talk_to}' is not one of the people who are free to talk"
        return self.fault_in_block(reply.change)

    def fallback(self) -> Reaction:
        return Reaction()


@dataclass(frozen=True)
class Line:
    """What was said aloud, as both speakers know it."""

    speaker: str
    text: str
    claim_ids: tuple[str, ...] = ()
    proposal: Block | None = None


@dataclass(frozen=True)
class Speech:
    text: str
    """Empty only in the fallback, where the speaker leaves without a word."""
    cites: tuple[int, ...] = ()
    """The speaker's memories that this line passes on."""
    proposal: Block | None = None
    """Something that the line invites the listener to."""
    ends: bool = False


@dataclass(frozen=True)
class View:
    """One's own stance on the policy of that title, and one's mood."""

    title: str
    stance: float
    mood: float


@dataclass(frozen=True, kw_only=True)
class Speak(PlacedQuestion[Speech]):
    kind: Literal["speak"] = "speak"
    agenda: tuple[Block, ...]
    partner: str
    others: Added[tuple[str, ...]] = ()
    """In a group, who else is there beside `partner`."""
    address: str
    lines: tuple[Line, ...]
    turns_left: int
    fresh: tuple[int, ...] = ()
    """Those of `memories` that hold news which the two have not spoken of."""
    view: View | None = None
    prompted: tuple[int, ...] = ()
    """Those of `memories` that came to mind at this turn. The rest are the same at every turn."""

    @property
    def company(self) -> tuple[str, ...]:
        return (self.partner, *self.others)

    def fault_in(self, reply: Speech) -> str | None:
        if not reply.text.strip():
            return "the line is empty"
        return self.fault_in_citations(reply.cites) or self.fault_in_block(reply.proposal)

    def fallback(self) -> Speech:
        return Speech("", ends=True)


@dataclass(frozen=True)
class Takeaway:
    summary: str
    change: Block | None = None


@dataclass(frozen=True, kw_only=True)
class Debrief(PlacedQuestion[Takeaway]):
    """After a conversation: what to remember of it, and whether it changes the plan."""

    kind: Literal["debrief"] = "debrief"
    agenda: tuple[Block, ...]
    partner: str
    others: Added[tuple[str, ...]] = ()
    lines: tuple[Line, ...]

    @property
    def company(self) -> tuple[str, ...]:
        return (self.partner, *self.others)

    def fault_in(self, reply: Takeaway) -> str | None:
        return self.fault_in_block(reply.change)

    def fallback(self) -> Takeaway:
        return Takeaway("")


@dataclass(frozen=True, kw_only=True)
class Rate(TownQuestion[tuple[int, ...]]):
    """How important each of `memories` is, from 1 to 10."""

    kind: Literal["rate"] = "rate"
    provisional: tuple[int, ...]

    def fault_in(self, reply: tuple[int, ...]) -> str | None:
        if len(reply) != len(self.memories):
            return f"there are {len(reply)} ratings for {len(self.memories)} memories"
        if not all(1 <= rating <= MOST_IMPORTANT for rating in reply):
            return f"each rating must be from 1 to {MOST_IMPORTANT}"
        return None

    def fallback(self) -> tuple[int, ...]:
        return self.provisional


@dataclass(frozen=True, kw_only=True)
class Focus(TownQuestion[tuple[str, ...]]):
    """The first half of reflection: the questions that recent memories raise."""

    kind: Literal["focus"] = "focus"
    delay: ClassVar[int] = 3 * STEPS_PER_MINUTE

    def fault_in(self, reply: tuple[str, ...]) -> str | None:
        if len(reply) > MOST_TOPICS or not all(topic.strip() for topic in reply):
            return f"give at most {MOST_TOPICS} questions, none of them empty"
        return None

    def fallback(self) -> tuple[str, ...]:
        return ()


@dataclass(frozen=True)
class Insight:
    text: str
    evidence: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Reflect(TownQuestion[tuple[Insight, ...]]):
    """The second half: conclusions from the memories retrieved for those questions."""

    kind: Literal["reflect"] = "reflect"
    delay: ClassVar[int] = 5 * STEPS_PER_MINUTE
    topics: tuple[str, ...]

    def fault_in(self, reply: tuple[Insight, ...]) -> str | None:
        for insight in reply:
            if not (insight.text.strip() and insight.evidence):
                return "each insight needs a sentence and at least one memory as evidence"
            if fault := self.fault_in_citations(insight.evidence):
                return fault
        return None

    def fallback(self) -> tuple[Insight, ...]:
        return ()


@dataclass(frozen=True, kw_only=True)
class Invite(TownQuestion[bool]):
    """Whether to go to a gathering."""

    kind: Literal["invite"] = "invite"
    story: str
    text: str
    inviter: str
    block: Block
    agenda: tuple[Block, ...]
    """What is planned for that time. Nothing, if it is a later day."""
    is_protest: bool
    view: View | None

    def fault_in(self, reply: bool) -> str | None:
        return None

    def fallback(self) -> bool:
        return False


@dataclass(frozen=True, kw_only=True)
class Weigh(TownQuestion[Opinion]):
    """Where one stands: on first hearing of the policy, or after the conversation in `lines`."""

    kind: Literal["weigh"] = "weigh"
    policy: Policy
    stake: float | None
    """What one's own group gains or loses, if the policy says."""
    opinion: Opinion
    lines: tuple[Line, ...]
    channel: Added[str] = ""
    """Where they have just read of the policy, if that is why they are asked."""

    def fault_in(self, reply: Opinion) -> str | None:
        values = (reply.leaning, reply.mood, reply.stance)
        is_valid = all(value is not None and -1 <= value <= 1 for value in values)
        return None if is_valid else "give a leaning, a stance and a mood, each within its scale"

    def fallback(self) -> Opinion:
        """Unmoved, and so neutral if it is new to them."""
        return replace(self.opinion, stance=self.opinion.stance or 0.0)


AnyTownQuestion = (
    PlanDay
    | BreakDown
    | React
    | Speak
    | Debrief
    | Rate
    | Focus
    | Reflect
    | Invite
    | Weigh
    | SystemQuestion
)
