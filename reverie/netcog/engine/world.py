"""A run in memory, and the few operations through which every part of a step changes it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from hashlib import blake2b, sha256
from typing import TypedDict

from more_itertools import roundrobin
from pydantic_core import to_json

from netcog.core.chance import Key
from netcog.core.clock import Clock
from netcog.core.codec import encode
from netcog.core.system import Systems
from netcog.engine.config import Config
from netcog.engine.journal import EventKind, EventRow, Journal, MemoryRow, UpdateRow
from netcog.engine.sight import Sightlines
from netcog.engine.state import Agent, Happening, OpenQuestion, State
from netcog.memory.embedding import Vectors
from netcog.memory.records import Memory, Origin
from netcog.memory.retrieval import retrieve_each
from netcog.memory.retrievers import STANDARD, retrieved_by
from netcog.memory.search import Search
from netcog.memory.stream import MemoryStream
from netcog.minds.town_questions import AnyTownQuestion, View
from netcog.town.map.tiles import Place
from netcog.town.town import Persona, Town

# What a memory counts for until the mind has rated it.
_PROVISIONAL_IMPORTANCE: dict[Origin, int] = {"did": 1, "saw": 2}
_PROVISIONAL_OTHERWISE = 5


class Asking(TypedDict):
    key: Key
    now: datetime
    persona: Persona


class World:
    def __init__(
        self,
        town: Town,
        config: Config,
        state: State,
        streams: dict[str, MemoryStream],
        vectors: Vectors,
    ) -> None:
        self.town, self.config, self.state = town, config, state
        self.streams, self.vectors = streams, vectors
        self.journal = Journal()
        self.systems = Systems(state.systems)
        self.clock = Clock(town.start)
        self.now = self.clock.time_at(state.step)
        self.roster = town.roster
        self.residents = {resident.persona.name: resident for resident in town.residents}
        for persona in state.personas.values():
            self.set_persona(persona)

        # Indexes, rebuilt from the state, so that a step touches only those with something due.
        agents = self.present
        self.sightlines = Sightlines(town.residents, agents)
        self.walkers = {agent.name for agent in agents if agent.route}
        self.taken_spots = Counter(agent.spot for agent in state.agents.values())
        self.alarms: dict[int, set[str]] = defaultdict(set)
        for agent in agents:
            self.alarms[agent.wake_at].add(agent.name)
        self.unsent: list[AnyTownQuestion] = []
        self.hushed: tuple[str, str] | None = None
        """Someone who is kept from passing on the story of a label. Only a trial fork, which is
        never saved, may set it."""
        self._thinking = {(asked.key.agent, asked.key.purpose) for asked in self.open_questions()}

    @property
    def present(self) -> list[Agent]:
        """Everyone who is in town."""
        return [agent for agent in self.state.agents.values() if not agent.is_gone]

    @property
    def present_or_to_come(self) -> list[Agent]:
        """A dormant agent has plans and an opinion, so that they can arrive at any step."""
        return [one for one in self.state.agents.values() if one.is_dormant or not one.is_gone]

    def view_of(self, agent: Agent) -> View | None:
        """Where an agent stands on the policy, if they have made up their mind."""
        opinion, policy = agent.opinion, self.state.policy
        if policy is None or opinion is None or opinion.stance is None:
            return None
        return View(policy.title, opinion.stance, opinion.mood)

    def encoded_state(self) -> bytes:
        self.systems.store()
        return encode(self.state)

    def state_hash(self, encoded_state: bytes | None = None) -> str:
        """A hash that two runs share exactly when their logs and their states are the same."""
        digest = sha256(encoded_state or self.encoded_state())
        for name in self.roster:
            digest.update(self.streams[name].columns.tobytes())
        return digest.hexdigest()

    def key(self, agent: Agent, purpose: str) -> Key:
        return Key(self.config.seed, self.config.stream, agent.name, purpose, self.state.step)

    def set_persona(self, persona: Persona) -> None:
        self.state.personas[persona.name] = persona
        self.residents[persona.name] = replace(self.residents[persona.name], persona=persona)

    def known_places(self, agent: Agent) -> tuple[Place, ...]:
        return tuple(map(self.town.map.places.__getitem__, agent.known_rooms))

    def wake(self, agent: Agent, step: int) -> None:
        agent.wake_at = step
        self.alarms[step].add(agent.name)

    # The log

    def log(self, kind: EventKind, agent: Agent | None, **data: object) -> int:
        """Append an event and return its id. One of the whole town has no agent."""
        name = agent.name if agent else ""
        self.state.n_events += 1
        row = EventRow(self.state.n_events, self.state.step, kind.value, name, _json(data))
        self.journal.events.append(row)
        self._chain(row)
        return row.id

    def _chain(self, row: EventRow | MemoryRow) -> None:
        link = f"{self.state.log_digest}|{'|'.join(map(str, row))}"
        self.state.log_digest = blake2b(link.encode(), digest_size=16).hexdigest()

    # Memory

    def remember(
        self,
        agent: Agent,
        origin: Origin,
        what: Happening,
        evidence: tuple[int, ...] = (),
        importance: int | None = None,
    ) -> None:
        """A memory that comes with its `importance` is never rated."""
        stream, step = self.streams[agent.name], self.state.step
        memory = Memory(
            len(stream) + 1, step, origin, what.text, what.triple, what.event, what.claims, evidence
        )
        importance = importance or stream.ratings.get(what.text)
        if importance is None:
            importance = _PROVISIONAL_IMPORTANCE.get(origin, _PROVISIONAL_OTHERWISE)
            agent.unrated.append(memory.id)
        elif memory.kind != "thought":
            agent.until_reflection -= importance
        stream.add(memory, importance)
        row = MemoryRow(agent.name, step, importance, _json(memory))
        self.journal.memories.append(row)
        self._chain(row)
        self.state.remembered.append(agent.name)

    def rate(self, agent: Agent, ratings: list[tuple[int, int]]) -> None:
        stream = self.streams[agent.name]
        stream.rate(ratings)
        agent.until_reflection -= sum(
            importance for memory_id, importance in ratings if stream[memory_id].kind != "thought"
        )
        self.journal.updates.append(
            UpdateRow(agent.name, self.state.step, "rating", _json(ratings))
        )
        self.state.remembered.append(agent.name)

    def recall(
        self, agent: Agent, *queries: str, each: int, up_to: int | None = None
    ) -> tuple[Memory, ...]:
        """The agent's best memories for each query, without repeats. Marks them as accessed."""
        stream, step = self.streams[agent.name], self.state.step
        faculties = self.residents[agent.name].faculties
        retriever = self.config.settings.retriever
        recalls: Sequence[Sequence[Memory]]
        if retriever == STANDARD:  # It shares the work between the queries.
            recalls = retrieve_each(
                stream, queries, step=step, faculties=faculties, limit=each, up_to=up_to
            )
        else:
            about = (self.key(agent, "recall"), faculties, self.roster)
            recalls = [
                retrieved_by(retriever, Search(stream, query, each, *about, up_to=up_to))
                for query in queries
            ]
        # Each query's best come first, so a prompt that must be cut loses the least.
        found = {memory.id: memory for memory in roundrobin(*recalls)}
        self.mark_accessed(agent, list(found))
        return tuple(found.values())

    def mark_accessed(self, agent: Agent, memory_ids: list[int]) -> None:
        step = self.state.step
        self.streams[agent.name].touch(memory_ids, step)
        self.journal.updates.append(UpdateRow(agent.name, step, "access", _json(memory_ids)))

    # Questions

    def asking(self, agent: Agent, kind: str) -> Asking:
        """The fields that every question has."""
        persona = self.residents[agent.name].persona
        return {"key": self.key(agent, kind), "now": self.now, "persona": persona}

    def open_questions(self) -> list[AnyTownQuestion]:
        return [item.question for due in self.state.open_questions.values() for item in due]

    def is_thinking(self, agent: Agent, kind: str) -> bool:
        """An agent has at most one open question of each kind, which makes its key unique."""
        return (agent.name, kind) in self._thinking

    def ask(self, question: AnyTownQuestion, about: Happening | None = None) -> None:
        due = self.state.step + question.delay
        self.state.open_questions.setdefault(due, []).append(OpenQuestion(question, about))
        self._thinking.add((question.key.agent, question.key.purpose))
        self.unsent.append(question)

    def close_question(self, name: str, kind: str) -> None:
        self._thinking.discard((name, kind))

    def withdraw_question(self, name: str, kind: str) -> None:
        def stays(question: AnyTownQuestion) -> bool:
            return (question.key.agent, question.key.purpose) != (name, kind)

        self.close_question(name, kind)
        self.unsent = list(filter(stays, self.unsent))
        for due in self.state.open_questions.values():
            due[:] = [item for item in due if stays(item.question)]


def _json(value: object) -> str:
    return to_json(value).decode()
