"""A town's first state, and the memories that its people start with."""

from collections.abc import Collection, Iterable

from netcog.core.clock import end_of_day, minutes
from netcog.engine.config import Config
from netcog.engine.journal import EventKind
from netcog.engine.state import Agent, Happening, State
from netcog.engine.world import World
from netcog.memory.embedding import Vectors
from netcog.memory.records import Claim
from netcog.memory.stream import MemoryStream
from netcog.town.agenda import Block
from netcog.town.knowledge import in_words
from netcog.town.text.names import resolve_name
from netcog.town.text.relations import bonds_in, denied_pairs, others_in
from netcog.town.text.tie_cues import cues
from netcog.town.town import Resident, Statement, Town
from netcog_analysis.base.errors import NetcogError

_PUBLIC_IMPORTANCE = 3


def found_world(town: Town, config: Config, vectors: Vectors) -> World:
    agents = {resident.persona.name: _at_the_start(town, resident) for resident in town.residents}
    dormant = dormant_in(town, config)
    for name in dormant:
        agents[name].is_gone = agents[name].is_dormant = True
    streams = {name: MemoryStream(vectors) for name in agents}
    systems = {town.model: town.model_state} if town.model_state else {}
    state = State(agents, planned_until=town.start, systems=systems)
    world = World(town, config, state, streams, vectors)
    for name in dormant:
        world.log(EventKind.DORMANT, agents[name])
    for name, resident in world.residents.items():
        if news := resident.persona.currently.strip():
            event = world.log(EventKind.NEWS, agents[name], text=news)
            claim = Claim(str(event), "news", (name,), news, 0, private=_is_secret(news))
            thought = Happening(event, news, (name, "has news", news), (claim,))
            world.remember(agents[name], "history", thought)
    plant_history(world, (one for one in town.history if not _links_to(dormant, one, town)))
    _plant_public_facts(world)
    return world


def _plant_public_facts(world: World) -> None:
    """Everyone holds each fact of the graph, so any retriever finds them beside their own."""
    town = world.town
    tied = {
        (one.owner, one.declared.other)
        for one in town.history
        if one.declared and one.declared.is_tied
    }
    for edge in town.graph.public_facts() if town.graph else ():
        ends = (edge.source, edge.target)
        pair = ends if ends in tied else ()
        event = world.log(EventKind.PUBLIC, None, text=edge.fact, bond=pair)
        claims = (Claim(str(event), "bond", pair, in_words(edge.relation), 0),) if pair else ()
        triple = (edge.source, in_words(edge.relation), edge.target)
        fact = Happening(event, f"It is public knowledge that {edge.fact}", triple, claims)
        for agent in world.state.agents.values():
            world.remember(agent, "history", fact, importance=_PUBLIC_IMPORTANCE)


def dormant_in(town: Town, config: Config) -> list[str]:
    dormant = sorted({resolve_name(name, town.roster) for name in config.settings.dormant})
    if len(dormant) == len(town.roster):
        raise NetcogError("Everyone is dormant. Leave someone in the town.")
    return dormant


def _links_to(dormant: Collection[str], statement: Statement, town: Town) -> bool:
    """A newcomer knows nobody, and nobody knows them."""
    others = others_in(statement, town.roster) if dormant else ()
    return bool(others) and not {statement.owner, *others}.isdisjoint(dormant)


def _at_the_start(town: Town, resident: Resident) -> Agent:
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
    held: dict[str, set[str]] = {}
    denied, planted = denied_pairs(world.town.history), 0
    for statement in statements:
        owner = statement.owner
        if owner not in held:
            memories = world.streams[owner].memories
            held[owner] = {memory.text for memory in memories if memory.origin == "history"}
        # A declaration must reach the log even if its words are there: ties are read from the log.
        if statement.declared or statement.text not in held[owner]:
            held[owner].add(statement.text)
            _plant(world, statement, denied)
            planted += 1
    return planted


def _plant(world: World, statement: Statement, denied: set[tuple[str, str]]) -> None:
    owner, text = statement.owner, statement.text
    agent = world.state.agents[owner]
    declared = {"declared": statement.declared} if statement.declared else {}
    event = world.log(EventKind.HISTORY, agent, text=text, source=statement.source, **declared)
    triple = (owner, "knows", next(iter(others_in(statement, world.roster)), "this"))
    claims = _claims(world, event, text, owner, bonds_in(statement, world.roster, denied))
    world.remember(agent, "history", Happening(event, text, triple, claims))


def plant_words(world: World, agent: Agent, text: str) -> None:
    """Plant a memory. It is not part of the town's history, so it makes no background tie."""
    event = world.log(EventKind.NEWS, agent, text=text)
    world.remember(agent, "history", Happening(event, text, (agent.name, "knows", "this")))


def claims_of_statement(world: World, event: int, owner: str, text: str) -> tuple[Claim, ...]:
    """The bonds that the cues find in a statement."""
    bonds = bonds_in(Statement(owner, text, source=""), world.roster, denied=frozenset())
    return _claims(world, event, text, owner, bonds)


def _claims(
    world: World, event: int, text: str, owner: str, bonds: dict[str, str]
) -> tuple[Claim, ...]:
    is_private = bool(bonds) and (_is_secret(text) or "crush" in cues(text, world.roster))
    return tuple(
        Claim(f"{event}.{number}", "bond", (owner, other), label, world.state.step, is_private)
        for number, (other, label) in enumerate(bonds.items())
    )


def _is_secret(text: str) -> bool:
    return "secret" in text.casefold()
