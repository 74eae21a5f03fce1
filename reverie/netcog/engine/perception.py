"""Looking round: learning places, noticing people, and wondering whether to react."""

from collections.abc import Callable
from functools import cache

from netcog.core.clock import STEPS_PER_MINUTE
from netcog.engine.act_effects import may_talk
from netcog.engine.journal import EventKind
from netcog.engine.planning import coming_up
from netcog.engine.state import Agent, Happening
from netcog.engine.world import World
from netcog.minds.town_questions import React, Sighting
from netcog.town.agenda import SLEEPING
from netcog.town.map.tiles import where

_MEMORIES_PER_PERSON = 5

_Looks = Callable[[str], Happening | None]
"""From a name to that person's appearance in this step."""


def perceive(world: World) -> None:
    """Let agents look round if they moved or changed action, or can see someone who did."""
    state, settings = world.state, world.config.settings
    if not state.stirred:
        return
    stirred = set(state.stirred)
    state.stirred.clear()
    viewers = stirred.union(*(world.sightlines.viewers_of(state.agents[name]) for name in stirred))
    # In a full room everyone sees everyone, and nobody changes while they look.
    looks = cache(lambda name: appearance_of(world, state.agents[name]))
    for name in sorted(viewers):
        agent = state.agents[name]
        if agent.is_asleep:
            continue
        if name in stirred:
            _learn_places(world, agent)
        in_view = world.sightlines.seen_by(agent)
        if settings.observation and settings.witnessing:
            _record_witnessing(world, agent, in_view)
        attended = in_view[: world.residents[name].faculties.attention]
        if settings.observation:
            _notice(world, agent, attended, looks)
        _consider_reacting(world, agent, attended, looks)


def appearance_of(world: World, agent: Agent) -> Happening | None:
    """What an onlooker sees of the agent. A walker's destination cannot be seen."""
    talk = world.state.talks[agent.talk] if agent.talk is not None else None
    if talk and talk.sight and world.config.settings.witnessing:
        return talk.sight
    if _has_arrived(world, agent):
        return agent.action
    place = where(agent.room)
    return Happening(
        agent.walk_event, f"{agent.name} is passing by {place}", (agent.name, "is", place)
    )


def _has_arrived(world: World, agent: Agent) -> bool:
    return agent.room == world.town.map.room_at(agent.spot)


def _learn_places(world: World, agent: Agent) -> None:
    radius = world.residents[agent.name].faculties.vision_radius
    near = world.town.map.rooms_near(agent.tile, radius)
    agent.known_rooms += [room for room in near if room not in agent.known_rooms]


def _record_witnessing(world: World, agent: Agent, in_view: list[Agent]) -> None:
    """A witness had the conversation in view, whether or not they paid it attention."""
    for other in in_view:
        if other.talk is not None and other.talk != agent.talk:
            talk = world.state.talks[other.talk]
            if talk.id is not None and agent.name not in talk.witnesses:
                talk.witnesses.append(agent.name)
                world.log(EventKind.WITNESS, agent, conversation=talk.id)


def _notice(world: World, agent: Agent, attended: list[Agent], looks: _Looks) -> None:
    """Remember what is new in view. What stays in view is not stored again."""
    sights = {
        sight.event: sight
        for other in attended
        if (agent.talk is None or other.talk != agent.talk) and (sight := looks(other.name))
    }
    for event, sight in sights.items():
        if event not in agent.noticed:
            world.remember(agent, "saw", sight)
    gone = [event for event in agent.noticed if event not in sights]
    retention = world.residents[agent.name].faculties.retention
    agent.noticed = [*gone[max(len(gone) - retention, 0) :], *sights]


def is_free(agent: Agent) -> bool:
    return not agent.is_gone and agent.talk is None and agent.agenda[0].activity != SLEEPING


def _consider_reacting(world: World, agent: Agent, attended: list[Agent], looks: _Looks) -> None:
    step, settings = world.state.step, world.config.settings
    if step < agent.next_reaction or not (is_free(agent) and _has_arrived(world, agent)):
        return
    approachable = [
        other.name
        for other in attended
        if is_free(other)
        and agent.leave_alone_until.get(other.name, 0) <= step
        and may_talk(world, agent.name, other.name)
    ]
    if not approachable or world.is_thinking(agent, "react"):
        return
    agent.next_reaction = step + settings.reaction_gap_minutes * STEPS_PER_MINUTE
    again = step + settings.reconsider_minutes * STEPS_PER_MINUTE
    still_waiting = {name: until for name, until in agent.leave_alone_until.items() if until > step}
    agent.leave_alone_until = still_waiting | dict.fromkeys(approachable, again)
    question = React(
        **world.asking(agent, "react"),
        memories=world.recall(agent, *approachable, each=_MEMORIES_PER_PERSON),
        places=world.known_places(agent),
        agenda=coming_up(world, agent),
        in_view=tuple(
            Sighting(other.name, sight.text, other.name in approachable)
            for other in attended
            if (sight := looks(other.name))
        ),
    )
    world.ask(question)
