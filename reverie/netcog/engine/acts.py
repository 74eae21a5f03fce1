"""What a researcher can do to a town between steps, beside isolating someone.

An act is plain data, and is logged whole, so that a replay can do it again. It changes no memory
but the one that it plants: whatever follows from it begins with the next step. So a wave that was
taken just before an act still reads the same afterwards.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, ClassVar, assert_never

from pydantic import TypeAdapter

from netcog.engine import gatherings, stories
from netcog.engine.interventions import break_off
from netcog.engine.journal import EventKind
from netcog.engine.walking import set_route
from netcog.engine.world import World
from netcog.world.agenda import Block
from netcog.world.policy import Policy

POLICY_LABEL = "policy"


@dataclass(frozen=True)
class Tell:
    kind: ClassVar[EventKind] = EventKind.TELL
    label: str
    text: str
    to: tuple[str, ...]


@dataclass(frozen=True)
class Gather:
    kind: ClassVar[EventKind] = EventKind.GATHER
    label: str
    host: str
    what: str
    """Completes "<host> is holding ..."."""
    room: str
    start: datetime
    end: datetime

    @property
    def block(self) -> Block:
        return Block(self.start, self.end, f"attending {self.what}", self.room, fixed=True)


@dataclass(frozen=True)
class Announce:
    kind: ClassVar[EventKind] = EventKind.ANNOUNCE
    policy: Policy
    to: tuple[str, ...]
    notes: tuple[str, ...] = field(default=(), compare=False)
    """What was left out in reading the policy's documents. Reports repeat them."""


@dataclass(frozen=True)
class Remove:
    kind: ClassVar[EventKind] = EventKind.REMOVE
    name: str


@dataclass(frozen=True)
class Close:
    kind: ClassVar[EventKind] = EventKind.CLOSE
    rooms: tuple[str, ...]


@dataclass(frozen=True)
class Reopen:
    kind: ClassVar[EventKind] = EventKind.REOPEN
    rooms: tuple[str, ...]


Act = Tell | Gather | Announce | Remove | Close | Reopen
_BY_KIND: dict[EventKind, type[Act]] = {
    act.kind: act for act in (Tell, Gather, Announce, Remove, Close, Reopen)
}


def act_of(kind: EventKind, data: dict[str, Any]) -> Act:
    """The act that an event records."""
    return TypeAdapter(_BY_KIND[kind]).validate_python(data)


def story_text(act: Tell | Gather | Announce) -> str:
    """What its sources come to know."""
    if isinstance(act, Gather):
        return f"{act.host} is holding {act.what} {gatherings.where_and_when(act.block)}."
    if isinstance(act, Announce):
        title = act.policy.title
        if title.partition(" ")[0].islower():  # "eScooter" is spelt so on purpose.
            title = title[0].upper() + title[1:]
        return f"{title} has been announced. {act.policy.summary}".strip()
    return act.text


def perform(world: World, act: Act) -> int:
    """The act must fit the world, as `experiment.acts` makes sure. Returns its event's id."""
    agents = world.state.agents
    event = world.log(act.kind, agents[act.name] if isinstance(act, Remove) else None, **vars(act))
    match act:
        case Tell():
            story = stories.begin(world, act.label, "news", story_text(act), gist=act.text)
            stories.plant(world, story, act.to, event)
        case Gather():
            text, block = story_text(act), act.block
            story = stories.begin(world, act.label, "gathering", text, gist=act.what, block=block)
            stories.plant(world, story, [act.host], event)
        case Announce():
            world.state.policy = policy = act.policy
            story = stories.begin(world, POLICY_LABEL, "policy", story_text(act), gist=policy.title)
            stories.plant(world, story, act.to, event)
        case Remove():
            _remove(world, act.name)
        case Close() | Reopen():
            others = [room for room in world.state.closed if room not in act.rooms]
            world.state.closed = [*others, *(act.rooms if isinstance(act, Close) else ())]
            for agent in world.present:
                world.wake(agent, world.state.step + 1)
        case _:
            assert_never(act)
    return event


def _remove(world: World, name: str) -> None:
    state, agent = world.state, world.state.agents[name]
    if agent.talk is not None:
        break_off(world, state.talks[agent.talk])
    set_route(world, agent, [])
    for question in world.open_questions():
        if question.key.agent == name:
            world.withdraw_question(name, question.kind)
    world.sightlines.remove(agent)
    agent.is_gone = True
    state.stirred = [other for other in state.stirred if other != name]
    state.remembered = [other for other in state.remembered if other != name]
    state.to_consider = [(other, label) for other, label in state.to_consider if other != name]
