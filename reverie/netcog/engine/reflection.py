"""Rating new memories in batches, and reflecting once enough has happened."""

from collections.abc import Sequence

from netcog.core.clock import STEPS_PER_MINUTE
from netcog.engine.journal import EventKind
from netcog.engine.state import Agent, Happening
from netcog.engine.world import World
from netcog.memory.records import Claim
from netcog.minds.town_questions import Focus, Insight, Rate, Reflect
from netcog.town.text.relations import named_in

_RECENT_MEMORIES = 50
_MEMORIES_PER_TOPIC = 15


def take_stock(world: World) -> None:
    names = sorted(set(world.state.remembered))
    world.state.remembered.clear()
    for name in names:
        agent = world.state.agents[name]
        _ask_for_ratings(world, agent)
        _start_reflecting(world, agent)


def _ask_for_ratings(world: World, agent: Agent) -> None:
    if not agent.unrated or world.is_thinking(agent, "rate"):
        return
    settings, stream = world.config.settings, world.streams[agent.name]
    waited = world.state.step - stream[agent.unrated[0]].step
    is_full = len(agent.unrated) >= settings.rating_batch
    if not is_full and waited < settings.rating_wait_minutes * STEPS_PER_MINUTE:
        return
    by_text = {stream[memory_id].text: stream[memory_id] for memory_id in agent.unrated}
    batch = tuple(by_text.values())[: 2 * settings.rating_batch]
    provisional = tuple(int(stream.columns["importance"][memory.id - 1]) for memory in batch)
    world.ask(Rate(**world.asking(agent, "rate"), memories=batch, provisional=provisional))


def adopt_ratings(world: World, agent: Agent, question: Rate, ratings: tuple[int, ...]) -> None:
    stream = world.streams[agent.name]
    by_text = dict(zip((memory.text for memory in question.memories), ratings, strict=True))
    texts = {memory_id: stream[memory_id].text for memory_id in agent.unrated}
    agent.unrated = [memory_id for memory_id, text in texts.items() if text not in by_text]
    world.rate(agent, [(id_, by_text[text]) for id_, text in texts.items() if text in by_text])


def _start_reflecting(world: World, agent: Agent) -> None:
    is_busy = world.is_thinking(agent, "focus") or world.is_thinking(agent, "reflect")
    if agent.until_reflection > 0 or is_busy or not world.config.settings.reflection:
        return
    stream = world.streams[agent.name]
    recent = stream.memories[max(agent.reflected_up_to, len(stream) - _RECENT_MEMORIES) :]
    agent.until_reflection = world.residents[agent.name].faculties.reflection_threshold
    agent.reflected_up_to = len(stream)
    world.ask(Focus(**world.asking(agent, "focus"), memories=tuple(recent)))


def reflect_on(world: World, agent: Agent, topics: tuple[str, ...]) -> None:
    if topics and world.config.settings.reflection:
        memories = world.recall(agent, *topics, each=_MEMORIES_PER_TOPIC)
        world.ask(Reflect(**world.asking(agent, "reflect"), memories=memories, topics=topics))


def keep_insights(
    world: World, agent: Agent, question: Reflect, insights: tuple[Insight, ...]
) -> None:
    event = world.log(EventKind.REFLECTION, agent, topics=question.topics, insights=insights)
    for insight in insights:
        named = named_in(insight.text, world.roster)
        triple = (agent.name, "thinks about", named[0] if named else "life")
        claims = inherited_claims(world, agent, insight.text, insight.evidence)
        thought = Happening(event, insight.text, triple, claims)
        world.remember(agent, "reflection", thought, insight.evidence)


def inherited_claims(
    world: World, agent: Agent, text: str, evidence: Sequence[int]
) -> tuple[Claim, ...]:
    """A thought inherits those claims of its evidence whose people it names."""
    named, stream = {agent.name, *named_in(text, world.roster)}, world.streams[agent.name]
    claims = (claim for memory_id in evidence for claim in stream[memory_id].claims)
    return tuple(
        dict.fromkeys(one for one in claims if one.kind != "news" and named.issuperset(one.people))
    )
