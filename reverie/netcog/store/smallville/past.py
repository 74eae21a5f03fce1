"""Writing a saved run's past into the event log and the memory streams, in the order lived."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate

from netcog.engine.acts import Remove, perform
from netcog.engine.founding import claims_of_statement
from netcog.engine.journal import EventKind
from netcog.engine.reflection import inherited_claims
from netcog.engine.state import Agent, Happening
from netcog.engine.world import World
from netcog.memory.records import Claim, Origin
from netcog.store.smallville.files import Node, tidy_address
from netcog.store.smallville.frames import Action, Walk
from netcog.store.smallville.saved import SavedRun
from netcog.store.smallville.talks import Chat, NodeId, Talks
from netcog.town.map.tiles import where
from netcog.town.text.stated_ties import ties_told
from netcog_analysis.base.vocabulary import TALK

_UNRECORDED = "an unrecorded place"
_SECOND_PERSON = {"'s": "your", " is": "you are", " has": "you have", " was": "you were"}

_Source = tuple[Origin, int, tuple[Claim, ...]]
"""How a memory came about, its event and its claims."""


class Past:
    def __init__(self, saved: SavedRun, world: World, source: str) -> None:
        self._saved, self._world, self._source = saved, world, source
        self._steps = dict(_steps_of_nodes(saved))
        self.talks = Talks(saved, self._steps)
        self.sights: dict[Chat, Happening] = {}
        self.sightings: set[tuple[str, Chat]] = set()
        self.tied: set[tuple[str, ...]] = set()
        self._numbers: dict[Chat, int] = {}
        self._memory_ids: dict[NodeId, int] = {}
        self._lines: dict[Chat, dict[str, int]] = {}

    def relive(self) -> None:
        for step, happen in sorted(self._timeline(), key=lambda entry: entry[0]):
            self._world.state.step = step
            happen()

    def _timeline(self) -> Iterator[tuple[int, Callable[[], object]]]:
        """Yield each logged action with its step. Within a step, they happen in this order."""
        frames, agents = self._saved.frames, self._world.state.agents
        for name, agent in agents.items():
            for walk in frames.walks[name][1:]:
                yield walk.step, partial(self._walk, agent, walk)
            for action in frames.actions[name]:
                yield action.step, partial(self._act, agent, action)
        for chat in self.talks.chats:
            yield chat.start, partial(self._begin, chat)
        for (name, key), step in self._steps.items():
            yield step, partial(self._remember, agents[name], key)
        for chat in self.talks.chats:
            yield chat.end, partial(self._end, chat)
        for name, scratch in self._saved.scratches.items():
            if scratch.removed_at_step is not None:
                step = min(scratch.removed_at_step, self._saved.meta.last_step)
                yield step, partial(perform, self._world, Remove(name))

    def _walk(self, agent: Agent, walk: Walk) -> None:
        agent.walk_event = self._world.log(
            EventKind.WALK, agent, start=walk.start, moves=walk.moves
        )

    def _act(self, agent: Agent, action: Action) -> int:
        address = tidy_address(action.address)
        if address not in self._world.town.map.tiles_of:
            address = self._whereabouts(agent.name)
        return self._world.log(EventKind.ACTION, agent, text=action.text, address=address)

    def _whereabouts(self, name: str) -> str:
        town_map = self._world.town.map
        tile = self._saved.frames.tile_at(name, self._world.state.step)
        return town_map.room_at(tile) if tile else f"{town_map.world}:{_UNRECORDED}:{_UNRECORDED}"

    def _begin(self, chat: Chat) -> None:
        """Log a conversation. All its lines get one step, as Smallville writes them at once."""
        world, state, (first, second) = self._world, self._world.state, chat.speakers
        state.n_conversations += 1
        number = self._numbers[chat] = state.n_conversations
        address = self._whereabouts(first)
        log = partial(world.log, conversation=number)
        event = log(EventKind.TALK_START, state.agents[first], partner=second, address=address)
        claim = Claim(str(event), "talked", chat.speakers, where(address), state.step)
        self.sights[chat] = Happening(event, "", (first, "chat with", second), (claim,))
        self.tied.add(tuple(sorted(chat.speakers)))
        say = partial(log, EventKind.UTTERANCE, claims=[], proposal=None)
        self._lines[chat] = {
            line.text: say(state.agents[line.speaker], text=line.text) for line in chat.lines
        }

    def _end(self, chat: Chat) -> None:
        initiator = self._world.state.agents[chat.speakers[0]]
        self._world.log(EventKind.TALK_END, initiator, conversation=self._numbers[chat])

    def _remember(self, agent: Agent, key: str) -> None:
        world, name = self._world, agent.name
        node, stream = self._saved.nodes[name][key], world.streams[name]
        # A bare string in place of the list is what a failed reflection leaves.
        cited = node.filling if node.type == "thought" and isinstance(node.filling, list) else ()
        evidence = tuple(filter(None, (self._memory_ids.get((name, one)) for one in cited)))
        if chat := self.talks.of_node.get((name, key)):
            origin, event, claims = self._of_a_chat(agent, node, chat)
        elif node.type == "thought":
            origin, event, claims = self._of_a_thought(agent, key, node, evidence)
        else:
            origin, event, claims = self._heard(agent, node) or self._of_an_event(agent, key, node)
        # Store the rating first, so that the mind is not asked to rate the memory again.
        stream.ratings[node.description] = min(max(round(node.poignancy), 1), 10)
        triple = (node.subject, node.predicate, node.object)
        world.remember(agent, origin, Happening(event, node.description, triple, claims), evidence)
        self._memory_ids[name, key] = len(stream)

    def _of_a_chat(self, agent: Agent, node: Node, chat: Chat) -> _Source:
        origin: Origin = "talk" if node.type == "chat" else "did"
        if agent.name not in chat.speakers:
            origin = "talk" if node.type == "chat" else "saw"
            if (agent.name, chat) not in self.sightings:
                self.sightings.add((agent.name, chat))
                self._world.log(EventKind.WITNESS, agent, conversation=self._numbers[chat])
        return origin, self.sights[chat].event, self.sights[chat].claims

    def _of_a_thought(
        self, agent: Agent, key: str, node: Node, evidence: tuple[int, ...]
    ) -> _Source:
        world, text = self._world, node.description
        if node.predicate in ("plan", "plans") and node.filling is None:
            return "plan", world.log(EventKind.RECOVERED, agent, node=key), ()
        if node.filling is not None:
            event = world.log(EventKind.RECOVERED, agent, node=key)
            return "reflection", event, inherited_claims(world, agent, text, evidence)
        if node.predicate == "has news":
            event = world.log(EventKind.NEWS, agent, text=text)
            is_secret = "secret" in text.casefold()
            news = Claim(str(event), "news", (agent.name,), text, world.state.step, is_secret)
            return "history", event, (news,)
        statement = _addressed_to(agent.name, text)
        is_declared = node.declared and node.declared.other in world.residents
        more = {"declared": node.declared} if is_declared else {}
        event = world.log(EventKind.HISTORY, agent, text=statement, source=self._source, **more)
        claims = claims_of_statement(world, event, agent.name, statement)
        self.tied.update(tuple(sorted(claim.people)) for claim in claims)
        return "history", event, claims

    def _of_an_event(self, agent: Agent, key: str, node: Node) -> _Source:
        """Find an event node's source. Before any movement file, own memories supply actions."""
        world, is_own = self._world, node.subject == agent.name
        shown = self._saved.frames.actions[agent.name]
        if is_own and node.type == "event" and not (shown and shown[0].step <= world.state.step):
            text = node.description.removeprefix(f"{agent.name} is ")
            return "did", self._act(agent, Action(world.state.step, text, "")), ()
        origin: Origin = "talk" if node.type == "chat" else "did" if is_own else "saw"
        return origin, world.log(EventKind.RECOVERED, agent, node=key), ()

    def _heard(self, agent: Agent, node: Node) -> _Source | None:
        """Find the source of a remembered line. Only runs exported from netcog have these."""
        world, step = self._world, self._world.state.step
        if (node.type, node.predicate) != ("event", "told"):
            return None
        chat = self.talks.latest((node.subject, agent.name), step)
        text = node.description.partition(': "')[2].removesuffix('"')
        if chat is None or (event := self._lines[chat].get(text)) is None:
            return None
        claims: list[Claim] = []
        told = ties_told(text, world.roster, speaker=node.subject, listener=agent.name)
        for number, (kind, pair) in enumerate(told):
            if kind != TALK:
                claims.append(Claim(f"{event}.{number}", "bond", pair, "known", step))
            elif meant := self.talks.latest(pair, step):
                claims += self.sights[meant].claims
        return "told", event, tuple(claims)


def _steps_of_nodes(saved: SavedRun) -> Iterator[tuple[NodeId, int]]:
    """Yield each node's step, kept within the run and in order even if the clock was edited."""
    clock, last = saved.meta.clock, saved.meta.last_step
    for name, nodes in saved.nodes.items():
        steps = (min(max(clock.step_at(node.created), 0), last) for node in nodes.values())
        yield from zip(((name, key) for key in nodes), accumulate(steps, max), strict=True)


def _addressed_to(name: str, thought: str) -> str:
    """Put a history statement back in the second person, which netcog's tie cues expect."""
    if re.search(r"\byour?\b", thought, re.IGNORECASE):
        return thought
    pattern = rf"(?<!\w){re.escape(name)}({'|'.join(_SECOND_PERSON)})?(?!\w)"
    text = re.sub(pattern, lambda found: _SECOND_PERSON.get(found[1], "you"), thought)
    return text[:1].upper() + text[1:] if text != thought else thought
