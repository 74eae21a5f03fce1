"""Leanings, stances and moods: where they start, and how news and talk move them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, replace
from functools import partial

from netcog.core.chance import Key
from netcog.engine.gatherings import call_protest_if_angry
from netcog.engine.journal import EventKind
from netcog.engine.opinion_models import baumann, deffuant
from netcog.engine.state import Agent
from netcog.engine.stories import POLICY_LABEL
from netcog.engine.world import World
from netcog.memory.records import Claim
from netcog.minds.town_questions import Line, Weigh
from netcog.town.policy import Opinion, within_scale

_MEMORIES = 8


def model_of(world: World) -> str | None:
    """How opinions move, or None while the town has none."""
    chosen = world.config.settings.opinions
    if chosen == "auto" and world.state.policy is None:
        return None
    if chosen in ("auto", "mind"):
        return "stated" if world.config.mind.model else "deffuant"
    return chosen


def begin(world: World) -> None:
    """Give everyone a first opinion, if the town now needs opinions."""
    if world.state.has_opinions or model_of(world) is None:
        return
    world.state.has_opinions = True
    for agent in world.present_or_to_come:
        _hold(world, agent, agent.opinion or first_opinion(world, agent), "start")


def feel(world: World, agent: Agent, change: float, cause: str) -> None:
    """Move a mood. In a town without opinions the agent gets one, which talk does not move."""
    opinion = agent.opinion or first_opinion(world, agent)
    _hold(world, agent, replace(opinion, mood=within_scale(opinion.mood + change)), cause)


def first_opinion(world: World, agent: Agent) -> Opinion:
    leaning = world.residents[agent.name].persona.leaning
    if leaning is None:
        # With no step or stream in the key, so that it is the same in every arm.
        leaning = 2 * Key(world.config.seed, "", agent.name, "leaning", 0).unit("") - 1
    return Opinion(within_scale(leaning))


def weigh(world: World, agent: Agent, lines: Sequence[Line] = (), channel: str = "") -> None:
    """Ask the mind where the agent stands: on hearing of the policy, or after a talk.

    With a `channel`, it is after reading of the policy there.
    """
    policy, persona = world.state.policy, world.residents[agent.name].persona
    assert policy is not None
    assert agent.opinion is not None
    just_read = world.streams[agent.name].memories[-1:] if channel else ()
    recalled = world.recall(agent, policy.title, each=_MEMORIES)
    question = Weigh(
        **world.asking(agent, "weigh"),
        memories=tuple(dict.fromkeys([*just_read, *recalled])),
        # What others stand to gain is not for this mind to see.
        policy=replace(policy, stakes={}),
        stake=policy.stakes.get(persona.name, policy.stakes.get(persona.group)),
        opinion=agent.opinion,
        lines=tuple(lines),
        channel=channel,
    )
    world.ask(question)


def adopt(world: World, agent: Agent, question: Weigh, stated: Opinion) -> None:
    assert agent.opinion is not None
    if model_of(world) != "stated":  # Then the rule alone moves a leaning.
        stated = replace(stated, leaning=agent.opinion.leaning)
    _hold(world, agent, stated, question.channel or ("talk" if question.lines else "news"))


def exchange(world: World, one: Agent, other: Agent, lines: Sequence[Line]) -> None:
    """Move both speakers' opinions after a talk. A stance moves only if both have one."""
    model = model_of(world)
    if model is None or one.opinion is None or other.opinion is None:
        return
    if model == "stated":
        for agent in (one, other):
            if world.view_of(agent) and not world.is_thinking(agent, "weigh"):
                weigh(world, agent, lines)
        return
    for agent, opinion in zip((one, other), _moved(world, one.opinion, other.opinion), strict=True):
        _hold(world, agent, opinion, "talk")


def after_reading(
    world: World, reader: Agent, writers: Opinion | None, claims: Iterable[Claim], channel: str
) -> None:
    """Move a reader's opinion as a talk would. The writer's stays as it is."""
    if (model := model_of(world)) is None or reader.opinion is None or writers is None:
        return
    if model != "stated":
        _hold(world, reader, _moved(world, reader.opinion, writers)[0], channel)
    elif world.view_of(reader) and not world.is_thinking(reader, "weigh"):
        # A model reads the words, so only those about the policy are worth a call.
        is_about_it = world.state.stories[POLICY_LABEL].claim in claims
        if is_about_it:
            weigh(world, reader, channel=channel)


def _moved(world: World, one: Opinion, other: Opinion) -> list[Opinion]:
    settings = world.config.settings
    rule: Callable[[float, float], tuple[float, float]] = (
        partial(deffuant, mu=settings.mu, epsilon=settings.epsilon)
        if model_of(world) == "deffuant"
        else partial(baumann, k=settings.k, alpha=settings.alpha, dt=settings.dt)
    )
    moved = [
        pair if None in pair else tuple(map(within_scale, rule(*pair)))
        for pair in zip(astuple(one), astuple(other), strict=True)
    ]
    return [Opinion(*values) for values in zip(*moved, strict=True)]


def _hold(world: World, agent: Agent, opinion: Opinion, cause: str) -> None:
    if opinion != agent.opinion:
        agent.opinion = opinion
        values = {"leaning": opinion.leaning, "stance": opinion.stance, "mood": opinion.mood}
        world.log(EventKind.OPINION, agent, **values, cause=cause)
        call_protest_if_angry(world, agent)
