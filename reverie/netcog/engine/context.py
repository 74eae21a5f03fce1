"""All that an act or a system can see of a run and do to it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from math import inf
from typing import Any, TypeVar

from pydantic_core import to_jsonable_python

from netcog.core import registry
from netcog.core.chance import Key
from netcog.core.clock import STEPS_PER_MINUTE
from netcog.engine import act_effects, delivering, founding, stories
from netcog.engine.journal import EventKind
from netcog.engine.perception import is_free
from netcog.engine.state import Agent
from netcog.engine.world import World
from netcog.memory.records import Claim, Memory
from netcog.minds.system_questions import SystemQuestion
from netcog.town.text.names import resolve_name
from netcog.town.town import Persona
from netcog_analysis.base.errors import NetcogError

T = TypeVar("T")

_LONGEST_TEXT = 2000
_NEVER = 10**12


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

    def is_free(self, name: str) -> bool:
        """Awake, and in no conversation."""
        return is_free(self._agent(name))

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

    # Doing

    def log(self, what: str, name: str | None = None, **details: object) -> None:
        """Add an event to the run's log."""
        agent = None if name is None else self._agent(name)
        data = to_jsonable_python(details)
        self._world.log(EventKind.LOGGED, agent, by=self._owner, what=str(what), details=data)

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

    # For systems alone

    def recall(self, name: str, query: str, limit: int = 5) -> list[Memory]:
        """The agent's best memories for the query, by the run's retriever."""
        self._check_is_a_system("recall")
        return list(self._world.recall(self._agent(name), query, each=limit))

    def deliver(self, speaker: str, audience: Iterable[str], text: str) -> None:
        """Put someone's words before others, with the ties and the news that the words tell."""
        self._check_is_a_system("deliver")
        source = self._agent(speaker)
        names = sorted({self._agent(name).name for name in audience} - {source.name})
        listeners = [one for one in map(self._agent, names) if not one.is_gone]
        delivering.deliver(self._world, source, listeners, _checked(text), self._owner)

    def ask(
        self,
        name: str,
        prompt: str,
        *,
        by_rule: object,
        then: Callable[..., object],
        memories: Sequence[Memory] = (),
        options: Sequence[str] = (),
    ) -> None:
        """Ask the agent's mind. A minute later, the system's method `then` gets the reply.

        A language model reads `prompt`. The `rules` mind answers `by_rule`, which is also the
        fallback. Nothing is asked while the agent's last such question is open.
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
            prompt=_checked(prompt),
            by_rule=None,
            options=tuple(options),
        )
        if fault := question.fault_in(by_rule):
            raise ValueError(f"by_rule is not a reply that {then.__name__} takes: {fault}.")
        world.ask(replace(question, by_rule=to_jsonable_python(by_rule)))

    def _agent(self, name: str) -> Agent:
        agents = self._world.state.agents
        return agents.get(name) or agents[resolve_name(name, self._world.roster)]

    def _pair(self, one: str, other: str | None) -> tuple[str, str]:
        return self._agent(one).name, "" if other is None else self._agent(other).name

    def _check_is_a_system(self, method: str) -> None:
        if self._is_between_steps:
            # It would change a wave that was taken just before the act.
            raise TypeError(f"An act cannot {method}. Have it change a system that does.")


def _checked(text: Any) -> str:
    if not (isinstance(text, str) and 0 < len(text.strip()) <= _LONGEST_TEXT):
        raise ValueError(f"Give a text of 1 to {_LONGEST_TEXT:,} characters, not {text!r:.60}.")
    return text.encode(errors="replace").decode().strip()
