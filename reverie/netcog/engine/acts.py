"""Acts: what a researcher does to a town between steps.

An act is plain data, and is logged whole, so that a replay can do it again. It changes no memory
but those that it plants: whatever follows from it begins with the next step. So a wave that was
taken just before an act still reads the same afterwards.

To add one, write it here as a plug-in would: `@act` on a subclass of `Act`. Its command, prompt
line, protocol event and mark on the timeline follow from its fields.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from functools import cache
from typing import (
    Annotated,
    Any,
    ClassVar,
    Literal,
    Self,
    TypeVar,
    dataclass_transform,
    get_type_hints,
)

from netcog.core import registry
from netcog.core.codec import codec_of
from netcog.core.system import rankings_in
from netcog.engine import act_effects, gatherings, stories
from netcog.engine.context import Context
from netcog.engine.journal import EventKind
from netcog.engine.world import World
from netcog.town.agenda import Block
from netcog.town.map.tiles import building_of, where
from netcog.town.policy import Policy
from netcog_analysis.base.errors import NetcogError

POLICY_LABEL = stories.POLICY_LABEL
_NAMES_LISTED = 5

Person = Annotated[str, "person"]
"""An agent's name. In a protocol it may also be a role, such as "hub", or "someone"."""
People = Annotated[tuple[str, ...], "people"]
"""Given as names, groups or "all"."""
Place = Annotated[tuple[str, ...], "place"]
"""The addresses of rooms, given as a building or as BUILDING:ROOM."""
Criterion = Literal["degree", "betweenness", "manual"]


class Act:
    """Something that a researcher does between steps. Declare its arguments as fields."""

    kind: ClassVar[str]

    def check(self, town: Context) -> None:
        """Raise `NetcogError` to refuse. It must change nothing."""

    def apply(self, town: Context) -> None:
        raise NotImplementedError(f"Give the act {self.kind} a method apply(self, town).")

    def __str__(self) -> str:
        """What has been done, for the timeline and for reports."""
        values = ", ".join(f"{name} {value}" for name, value in vars(self).items())
        return f"{self.kind}: {values}" if values else self.kind


AnAct = TypeVar("AnAct", bound=Act)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def act(cls: type[AnAct]) -> type[AnAct]:
    """Register a subclass of `Act`, and make it a frozen dataclass."""
    if not (isinstance(cls, type) and issubclass(cls, Act)):
        raise TypeError("An act is a class that derives from ext.Act.")
    about = (cls.__doc__ or " ").strip().partition("\n")[0] or " "
    made = dataclass(frozen=True)(cls)
    if taken := {one.name for one in fields(made)} & {"at", "kind", "all", "plugin", "json"}:  # type: ignore[arg-type]
        raise TypeError(f"netcog uses the name '{min(taken)}' itself. Rename that field.")
    made.kind = registry.register("act", made, about=about).name
    return made


class EventAct(Act):
    """An act of version 0.1.0. Stored runs log it under an event kind of its own."""

    def perform(self, world: World, event: int) -> None:
        raise NotImplementedError

    def logged(self) -> tuple[str | None, Mapping[str, object]]:
        """The event's agent and data."""
        return None, vars(self)

    @classmethod
    def from_log(cls, agent: str, data: Mapping[str, Any]) -> Self:
        found: Self = codec_of(cls).validate_python({"name": agent, **data})
        return found


@act
class Isolate(EventAct):
    """Stop an agent's new conversations, and release whoever was isolated before."""

    name: Person
    """Empty until the hub or the broker has been chosen, `by` that criterion."""
    initiate_only: bool = False
    by: Criterion = field(default="manual", compare=False)

    def perform(self, world: World, event: int) -> None:
        act_effects.isolate(world, self.name, initiate_only=self.initiate_only)

    def logged(self) -> tuple[str, Mapping[str, object]]:
        return self.name, {"initiate_only": self.initiate_only}

    def __str__(self) -> str:
        return f"{self.name} is isolated{', but can still be approached' * self.initiate_only}"


@act
class Release(EventAct):
    """End the isolation."""

    name: str = ""

    def perform(self, world: World, event: int) -> None:
        world.state.isolation = None

    def logged(self) -> tuple[str, Mapping[str, object]]:
        return self.name, {}

    def __str__(self) -> str:
        return f"{self.name} is released"


@act
class Tell(EventAct):
    """Plant a piece of news."""

    label: str
    text: str
    to: People

    def perform(self, world: World, event: int) -> None:
        story = stories.begin(world, self.label, "news", story_text(self), gist=self.text)
        stories.plant(world, story, self.to, event)

    def __str__(self) -> str:
        return f"'{self.label}' is told to {whom(self.to)}"


@act
class Gather(EventAct):
    """Have an agent hold a gathering."""

    label: str
    host: Person
    what: str
    """Completes "<host> is holding ..."."""
    room: str
    start: datetime
    end: datetime

    @property
    def block(self) -> Block:
        return Block(self.start, self.end, f"attending {self.what}", self.room, fixed=True)

    def perform(self, world: World, event: int) -> None:
        text, block = story_text(self), self.block
        story = stories.begin(world, self.label, "gathering", text, gist=self.what, block=block)
        stories.plant(world, story, [self.host], event)

    def __str__(self) -> str:
        return f"{self.host} plans {self.what}, labelled '{self.label}'"


@act
class Announce(EventAct):
    """Announce a scenario's policy."""

    policy: Policy
    to: People
    notes: tuple[str, ...] = field(default=(), compare=False)
    """What was left out in reading the policy's documents. Reports repeat them."""

    def check(self, town: Context) -> None:
        for lever in self.levers:
            lever.check(town)

    def logged(self) -> tuple[None, Mapping[str, object]]:
        return None, codec_of(Announce).dump_python(self, mode="json")

    @property
    def levers(self) -> list[Act]:
        return [registry.find("act", "lever").target(**vars(one)) for one in self.policy.levers]

    def perform(self, world: World, event: int) -> None:
        for lever in self.levers if world.state.policy is None else ():
            lever.apply(Context(world, lever.kind, is_between_steps=True))
        world.state.policy = policy = self.policy
        story = stories.begin(world, POLICY_LABEL, "policy", story_text(self), gist=policy.title)
        stories.plant(world, story, self.to, event)

    def __str__(self) -> str:
        return f"'{self.policy.title}' is announced to {whom(self.to)}"


@act
class Remove(EventAct):
    """Take an agent out of the town, for good."""

    name: Person

    def perform(self, world: World, event: int) -> None:
        act_effects.remove(world, self.name)

    def logged(self) -> tuple[str, Mapping[str, object]]:
        return self.name, vars(self)

    def __str__(self) -> str:
        return f"{self.name} is removed from the town"


@act
class Close(EventAct):
    """Close a public building, or one room of it."""

    rooms: Place

    def perform(self, world: World, event: int) -> None:
        act_effects.set_closed(world, self.rooms, is_closed=True)

    def __str__(self) -> str:
        return f"{_place_name(self.rooms)} is closed"


@act
class Reopen(EventAct):
    """Open a closed place again."""

    rooms: Place

    def perform(self, world: World, event: int) -> None:
        act_effects.set_closed(world, self.rooms, is_closed=False)

    def __str__(self) -> str:
        return f"{_place_name(self.rooms)} is reopened"


def whom(names: tuple[str, ...]) -> str:
    return ", ".join(names) if len(names) <= _NAMES_LISTED else f"{len(names)} people"


def _place_name(rooms: tuple[str, ...]) -> str:
    return building_of(rooms[0]) if rooms[1:] else where(rooms[0]).removeprefix("at ")


def story_text(act: Tell | Gather | Announce) -> str:
    """The text that the story's sources learn."""
    if isinstance(act, Gather):
        return f"{act.host} is holding {act.what} {gatherings.where_and_when(act.block)}."
    if isinstance(act, Announce):
        title = act.policy.title
        if title.partition(" ")[0].islower():  # "eScooter" is spelt so on purpose.
            title = title[0].upper() + title[1:]
        return f"{title} has been announced. {act.policy.summary}".strip()
    return act.text


def check(world: World, act: Act) -> None:
    world.systems.start(world.config.settings.systems)
    with registry.find("act", act.kind).running(NetcogError):
        act.check(Context(world, act.kind, is_between_steps=True))


def perform(world: World, act: Act) -> int:
    """Log and do an act that `acts.applying` has fitted to the world. Returns its event's id."""
    agents = world.state.agents
    world.systems.start(world.config.settings.systems)
    if isinstance(act, EventAct):
        name, data = act.logged()
        event = world.log(EventKind(act.kind), agents[name] if name else None, **data)
        act.perform(world, event)
        return event
    with registry.find("act", act.kind).running():
        arguments = codec_of(type(act)).dump_python(act, mode="json", warnings="error")
        first = next((agents[name] for name in people_in(act)), None)
        # With its description, so that the run can be shown without the act's code.
        event = world.log(EventKind.ACT, first, act=act.kind, says=str(act), arguments=arguments)
        act.apply(Context(world, act.kind, is_between_steps=True))
    return event


def act_of(kind: EventKind, agent: str, data: Mapping[str, Any]) -> Act:
    """The act that an event records."""
    if kind != EventKind.ACT:
        released: type[EventAct] = registry.find("act", kind).target
        return released.from_log(agent, data)
    extension = registry.find("act", data["act"])
    with extension.running():
        found: Act = codec_of(extension.target).validate_python(data["arguments"])
    return found


def extensions_of(act: Act) -> list[tuple[registry.Kind, str]]:
    """The act itself, and any ranking that it names."""
    return [("act", act.kind), *(("ranking", name) for name in rankings_in(type(act), vars(act)))]


def people_in(act: Act) -> tuple[str, ...]:
    values = (getattr(act, name) for name in _fields_of_people(type(act)))  # type: ignore[arg-type]
    names = (name for value in values for name in ([value] if isinstance(value, str) else value))
    return tuple(filter(None, names))


def subjects_of(act: Act) -> tuple[str, ...]:
    """Whom an act is about: its `Person` fields, or if it has none, its `People`."""
    values = (getattr(act, name) for name in _fields_of_people(type(act)))  # type: ignore[arg-type]
    return tuple(value for value in values if value and isinstance(value, str)) or people_in(act)


def is_about_a_pair(act: Act) -> bool:
    hints = get_type_hints(type(act), include_extras=True)
    return list(hints.values()).count(Person) == 2


def with_names(act: AnAct, name_of: Callable[[str], str]) -> AnAct:
    def named(value: str | tuple[str, ...]) -> str | tuple[str, ...]:
        return name_of(value) if isinstance(value, str) else tuple(sorted({*map(name_of, value)}))

    changes = {name: named(getattr(act, name)) for name in _fields_of_people(type(act))}  # type: ignore[arg-type]
    return replace(act, **changes)  # type: ignore[type-var]


@cache
def _fields_of_people(cls: type) -> list[str]:
    hints = get_type_hints(cls, include_extras=True)
    return [name for name, hint in hints.items() if hint in (Person, People)]
