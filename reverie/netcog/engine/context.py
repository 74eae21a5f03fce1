"""All that an act or a system can see of a run and do to it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from math import inf, isfinite
from typing import Any, NamedTuple, TypeVar

from more_itertools import take, unique_everseen
from pydantic_core import to_jsonable_python

from netcog.core import registry
from netcog.core.chance import Key
from netcog.core.clock import STEPS_PER_MINUTE
from netcog.engine import act_effects, delivering, founding, opinions, stories
from netcog.engine.delivering import Message
from netcog.engine.journal import EventKind
from netcog.engine.perception import is_free
from netcog.engine.state import Agent
from netcog.engine.world import World
from netcog.memory.embedding import cosines
from netcog.memory.records import Claim, Memory, Tie
from netcog.minds.rules import phrases
from netcog.minds.rules.routine import routine_of
from netcog.minds.system_questions import SystemQuestion
from netcog.town.map.tiles import building_of
from netcog.town.policy import Opinion
from netcog.town.text.names import resolve_name
from netcog.town.town import Habit, Persona
from netcog_analysis.base.errors import NetcogError

T = TypeVar("T")

_LONGEST_TEXT, _LONGEST_PROMPT, _LONGEST_SIGN = 2000, 8000, 30
_NEVER = 10**12


class Mark(NamedTuple):
    """One thing in a drawing. Each `kind` has a colour of its own."""

    kind: str
    x: float
    y: float
    label: str = ""
    level: float | None = None
    """From 0 to 1. A mark with a level is drawn as a square that is so full."""


class Context:
    """A plug-in gets one as `town`. It is good for that call only, so do not keep it."""

    def __init__(self, world: World, owner: str, *, is_between_steps: bool = False) -> None:
        self._world, self._owner, self._is_between_steps = world, owner, is_between_steps

    # Looking

    @property
    def step(self) -> int:
        return self._world.state.step

    @property
    def now(self) -> datetime:
        return self._world.now

    @property
    def people(self) -> list[str]:
        """Everyone who is in town, by name."""
        return [agent.name for agent in self._world.present]

    @property
    def dormant(self) -> list[str]:
        """Those who have yet to arrive."""
        return [name for name, agent in self._world.state.agents.items() if agent.is_dormant]

    def persona(self, name: str) -> Persona:
        return self._world.residents[self._agent(name).name].persona

    def room_of(self, name: str) -> str:
        """The room's address, or "" outdoors."""
        return self._agent(name).room

    def building_of(self, address: str) -> str:
        """The name of the building that a room or an object is in, or "" outdoors."""
        return building_of(address) if address else ""

    @property
    def public_buildings(self) -> list[str]:
        places = self._world.town.map.places.values()
        return sorted({building_of(one.address) for one in places if not one.residential})

    def routine(self, name: str) -> tuple[Habit, ...]:
        """What their day plans start from. If the cast gives none, it is read from their text."""
        return routine_of(self.persona(name), self._world.known_places(self._agent(name)))

    def is_free(self, name: str) -> bool:
        """Awake, and in no conversation."""
        return is_free(self._agent(name))

    def opinion(self, name: str) -> Opinion:
        """In a town without opinions, the one that they would start with."""
        agent = self._agent(name)
        return agent.opinion or opinions.first_opinion(self._world, agent)

    def memories(self, name: str) -> list[Memory]:
        """All of the agent's, oldest first. Looking does not count as recalling them."""
        return list(self._world.streams[self._agent(name).name].memories)

    def news(self, name: str) -> list[Memory]:
        """The agent's memories of their three newest stories."""
        return stories.newest(self._world, self._agent(name))

    def retell(self, name: str, claim: Claim) -> str:
        """The sentence in which the `rules` mind would have this agent pass a claim on."""
        return phrases.tell(claim, self._agent(name).name)

    def similarities(self, text: str, others: Sequence[str]) -> list[float]:
        """The cosine of the text with each of the others, by the run's embedder."""
        return cosines(self._world.vectors.of([text, *others]))

    def rank(self, ranking: str, items: Sequence[T], viewer: object, limit: int) -> list[T]:
        """The best items by a registered ranking, which may leave some out."""
        extension = registry.find("ranking", ranking)
        with extension.running():
            ranked = take(limit, unique_everseen(extension.target(list(items), viewer), key=id))
            if not {*map(id, items)}.issuperset(map(id, ranked)):
                raise ValueError("It must return some of the posts that it was given.")
        return ranked

    def are_apart(self, one: str, other: str | None = None) -> bool:
        """Whether `keep_apart` with these names is in force."""
        return act_effects.are_apart(self._world, *self._pair(one, other))

    def check_label(self, label: str) -> None:
        """Raise `NetcogError` unless a new story can have this label."""
        stories.check_label(label)
        stories.check_room_for(self._world.state.stories, label)

    def chance(self, name: str = "") -> Key:
        """Random draws for this step, and perhaps this agent. Equal labels give equal draws."""
        config = self._world.config
        return Key(config.seed, config.stream, name, f"{self._owner}.", self.step)

    def system(self, kind: type[T]) -> T:
        """The running system of this class, whose state may be read and changed."""
        for system in self._world.systems.running.values():
            if isinstance(system, kind):
                return system
        name = found.name if (found := registry.registered_as(kind)) else kind.__name__
        raise NetcogError(f"The system {name} is not running. Add it with --set {name}=true.")

    def of(self, system: object) -> "Context":
        """The context of a running system, so that what an act logs joins that system's tables."""
        name = next(name for name, one in self._world.systems.running.items() if one is system)
        return Context(self._world, name, is_between_steps=self._is_between_steps)

    # Doing

    def log(self, what: str, name: str | None = None, **details: object) -> None:
        """Add an event to the run's log."""
        if not registry.NAME.fullmatch(what):
            raise ValueError(f"Name what is logged with a to z, 0 to 9 and '_', not {what!r}.")
        agent = None if name is None else self._agent(name)
        data = to_jsonable_python(details)
        self._world.log(EventKind.LOGGED, agent, by=self._owner, what=what, details=data)

    def remember(self, name: str, text: str) -> None:
        """Plant a memory. Write it to the agent as "you"."""
        founding.plant_words(self._world, self._agent(name), _checked(text))

    def tell(
        self, to: Iterable[str], text: str, *, label: str, friends: tuple[str, str] | None = None
    ) -> None:
        """Plant news, and follow it as a story. `friends` are two whom the text says are that."""
        self.check_label(label)
        world, text = self._world, _checked(text)
        story = stories.begin(world, label, "news", text, gist=text)
        people = self._pair(*friends) if friends else ()
        ties = [Claim(f"{story.claim.id}.0", "bond", people, "friend", self.step)] if people else []
        for agent in map(self._agent, sorted({self._agent(name).name for name in to})):
            if not agent.is_gone:
                event = world.log(EventKind.NEWS, agent, text=text)
                stories.plant(world, story, [agent.name], event, also=ties)

    def keep_apart(self, one: str, other: str | None = None, *, minutes: float = inf) -> None:
        """The two start no conversation for that long. With 0, they may again.

        Without `other`, the one is kept from everyone.
        """
        until = round(min(self.step + minutes * STEPS_PER_MINUTE, _NEVER))
        act_effects.keep_apart(self._world, *self._pair(one, other), until)

    def bring_together(self, one: str, other: str) -> None:
        """As soon as both are free and may talk, the one walks over to the other and speaks."""
        if (pair := self._pair(one, other))[0] == pair[1]:
            raise ValueError(f"{one} cannot meet {other}, who is the same person.")
        if pair not in self._world.state.meetings:
            self._world.state.meetings.append(pair)

    def bring_in(self, name: str) -> None:
        """Have someone who is dormant arrive, at their home."""
        if not (agent := self._agent(name)).is_dormant:
            raise ValueError(f"{agent.name} is not dormant.")
        act_effects.bring_in(self._world, agent)

    def feel(self, name: str, change: float) -> None:
        """Add to a mood, which stays between -1 and 1."""
        opinions.feel(self._world, self._agent(name), change, self._owner)

    def close(self, building: str, sign: str = "Closed") -> None:
        """Close a public building. The map shows the `sign` on it."""
        if building not in self.public_buildings:
            raise ValueError(f"'{building}' is none of the town's public_buildings.")
        rooms = tuple(one for one in self._world.town.map.places if building_of(one) == building)
        self._world.log(EventKind.SHUT, None, rooms=rooms, sign=_checked(sign, _LONGEST_SIGN))
        act_effects.set_closed(self._world, rooms, is_closed=True)

    def change_routine(self, name: str, routine: Iterable[Habit], job: str | None = None) -> None:
        """It holds from their next day plan on. `job` completes "NAME is now ..."."""
        routine, known = tuple(routine), self._world.town.map.tiles_of
        if unknown := [place for one in routine for place in one.places if place not in known]:
            raise ValueError(f"The town has no place '{unknown[0]}'.")
        act_effects.change_routine(self._world, self._agent(name), routine, job and _checked(job))

    # For systems alone

    def draw(self, size: float, marks: Iterable[Mark]) -> None:
        """Log where things are in a square space of the system's own. The site replays it."""
        self._check_is_a_system("draw")
        rows = [(one[0], round(one[1], 2), round(one[2], 2), *one[3:]) for one in marks]
        if not (0 < size < inf and all(isfinite(x + y + (at or 0)) for _, x, y, _, at in rows)):
            raise ValueError("Give a size above 0, and marks with finite numbers.")
        self._world.log(EventKind.DRAWING, None, system=self._owner, size=size, marks=rows)

    def recall(self, name: str, query: str, limit: int = 5) -> list[Memory]:
        """The agent's best memories for the query, by the run's retriever."""
        self._check_is_a_system("recall")
        return list(self._world.recall(self._agent(name), query, each=limit))

    def deliver(self, speaker: str, audience: Iterable[str], text: str) -> Message:
        """Put someone's words before others, with the ties and the news that the words tell.

        Keep the message, and `show` can put it before others later.
        """
        self._check_is_a_system("deliver")
        message = delivering.compose(self._world, self._agent(speaker), _checked(text), self._owner)
        for name in sorted({self._agent(name).name for name in audience} - {message.speaker}):
            self.show(name, message)
        return message

    def show(
        self,
        name: str,
        message: Message,
        *,
        heading: str = "",
        via: str = "",
        ties: Iterable[Tie] = (),
    ) -> None:
        """Have an agent read a message, perhaps passed on `via` someone who has read it.

        Their memory begins with `heading`. `ties` are those that the heading lets them know of.
        """
        self._check_is_a_system("show")
        reader, source = self._agent(name), self._agent(via or message.speaker)
        heading = heading or f"{message.speaker} said, by {message.channel.replace('_', ' ')}"
        if not reader.is_gone:
            seen = self._in_layers(ties)
            delivering.show(self._world, reader, message, source, _checked(heading), seen)

    def notice(self, name: str, text: str, ties: Iterable[Tie] = ()) -> None:
        """Store a memory of what the agent did or saw, with the ties that it states."""
        self._check_is_a_system("notice")
        if not (agent := self._agent(name)).is_gone:
            seen = self._in_layers(ties)
            delivering.notice(self._world, agent, _checked(text), seen, self._owner)

    def record_ties(self, ties: Iterable[Tie]) -> None:
        """Log that ties have begun or ended. This is the truth that waves are scored against."""
        self._check_is_a_system("record_ties")
        if changes := self._in_layers(ties):
            self._world.log(EventKind.TIE, None, ties=changes)

    def ask(
        self,
        name: str,
        prompt: str,
        *,
        by_rule: object,
        fallback: object = ...,
        then: Callable[..., object],
        memories: Sequence[Memory] = (),
        options: Sequence[str] = (),
    ) -> None:
        """Ask the agent's mind. A minute later, the system's method `then` gets the reply.

        A language model reads `prompt`. The `rules` mind answers `by_rule`, which is also the
        `fallback` unless that is given. Nothing is asked while their last such question is open.
        """
        self._check_is_a_system("ask")
        world, agent = self._world, self._agent(name)
        if getattr(then, "__self__", None) is not world.systems.running[self._owner]:
            raise TypeError("'then' must be a method of the system, as in then=self.publish.")
        stream = world.streams[agent.name]
        if any(not (0 < one.id <= len(stream) and stream[one.id] == one) for one in memories):
            raise ValueError(f"A mind may be shown only its own memories, here {agent.name}'s.")
        purpose = f"{self._owner}.{then.__name__}"
        if agent.is_gone or world.is_thinking(agent, purpose):
            return
        question = SystemQuestion(
            **world.asking(agent, purpose),
            memories=tuple(memories),
            prompt=_checked(prompt, _LONGEST_PROMPT),
            by_rule=None,
            options=tuple(options),
        )
        replies = {"by_rule": by_rule} | ({} if fallback is ... else {"fallback": fallback})
        for role, reply in replies.items():
            if fault := question.fault_in(reply):
                raise ValueError(f"{role} is not a reply that {then.__name__} takes: {fault}.")
        first, *otherwise = to_jsonable_python([*replies.values()])
        world.ask(replace(question, by_rule=first, otherwise=tuple(otherwise)))

    def _in_layers(self, ties: Iterable[Tie]) -> list[Tie]:
        """The ties, with their layers' full names."""
        if not (ties := list(ties)):
            return []
        declared = self._world.systems.running[self._owner].layers
        if unknown := [tie.layer for tie in ties if tie.layer not in declared]:
            raise ValueError(f"Declare '{unknown[0]}' in the system's layers.")
        return [
            Tie(f"{self._owner}_{layer}", *self._pair(one, other), holds)
            for layer, one, other, holds in ties
        ]

    def _agent(self, name: str) -> Agent:
        agents = self._world.state.agents
        return agents.get(name) or agents[resolve_name(name, self._world.roster)]

    def _pair(self, one: str, other: str | None) -> tuple[str, str]:
        return self._agent(one).name, "" if other is None else self._agent(other).name

    def _check_is_a_system(self, method: str) -> None:
        if self._is_between_steps:
            # It would change a wave that was taken just before the act.
            raise TypeError(f"An act cannot {method}. Have it change a system that does.")


def _checked(text: Any, longest: int = _LONGEST_TEXT) -> str:
    if not (isinstance(text, str) and 0 < len(text.strip()) <= longest):
        raise ValueError(f"Give a text of 1 to {longest:,} characters, not {text!r:.60}.")
    return text.encode(errors="replace").decode().strip()
