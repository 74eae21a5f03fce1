"""A town's first state, and the memories that its people start with."""

from collections.abc import Iterable

from netcog.engine.config import Config
from netcog.engine.journal import EventKind
from netcog.engine.state import Agent, Happening, State
from netcog.engine.world import World
from netcog.memory.embedding import Vectors
from netcog.memory.records import Claim
from netcog.memory.stream import MemoryStream
from netcog.world.agenda import Block
from netcog.world.clock import end_of_day, minutes
from netcog.world.relations import STRONG_LABELS, cues, named_in
from netcog.world.town import Resident, Statement, Town

# Where one statement has several cues, its claim takes the most telling.
_MOST_TELLING_FIRST = ("family", "crush", "close", "friend", "housemate", "dormmate", "colleague")


def found_world(town: Town, config: Config, vectors: Vectors) -> World:
    agents = {resident.persona.name: _newcomer(town, resident) for resident in town.residents}
    streams = {name: MemoryStream(vectors) for name in agents}
    world = World(town, config, State(agents, planned_until=town.start), streams, vectors)
    for name, resident in world.residents.items():
        if news := resident.persona.currently.strip():
            event = world.log(EventKind.NEWS, agents[name], text=news)
            claim = Claim(str(event), "news", (name,), news, 0, private=_is_secret(news))
            thought = Happening(event, news, (name, "has news", news), (claim,))
            world.remember(agents[name], "history", thought)
    plant_history(world, town.history)
    return world


def _newcomer(town: Town, resident: Resident) -> Agent:
    tile, home = resident.start_tile, resident.persona.home
    room = town.map.room_at(tile)
    # Stands until the first plan arrives, a minute in.
    until = max(end_of_day(town.start), town.start + minutes(2))
    waiting = Block(town.start, until, "thinking about the day", room or home)
    return Agent(
        name=resident.persona.name,
        tile=tile,
        room=room,
        spot=tile,
        known_rooms=list(dict.fromkeys([home, *resident.known_rooms])),
        until_reflection=resident.faculties.reflection_threshold,
        agenda=[waiting],
        detailed_until=town.start,
    )


def plant_history(world: World, statements: Iterable[Statement]) -> int:
    """Give each statement to its owner as a thought, once. Returns how many were new."""
    held = {
        (name, memory.text)
        for name, stream in world.streams.items()
        for memory in stream.memories
        if memory.origin == "history"
    }
    already_held = len(held)
    for statement in statements:
        owner, text = statement.owner, statement.text
        if (owner, text) in held:
            continue
        held.add((owner, text))
        agent = world.state.agents[owner]
        event = world.log(EventKind.HISTORY, agent, text=text, source=statement.source)
        others = [name for name in dict.fromkeys(named_in(text, world.roster)) if name != owner]
        strong = sorted(cues(text, world.roster) & STRONG_LABELS)
        labels = [*(label for label in _MOST_TELLING_FIRST if label in strong), *strong]
        is_private = _is_secret(text) or "crush" in strong
        claims = tuple(
            Claim(f"{event}.{number}", "bond", (owner, other), label, world.state.step, is_private)
            for number, other in enumerate(others)
            for label in labels[:1]
        )
        triple = (owner, "knows", others[0] if others else "this")
        world.remember(agent, "history", Happening(event, text, triple, claims))
    return len(held) - already_held


def _is_secret(text: str) -> bool:
    return "secret" in text.casefold()
