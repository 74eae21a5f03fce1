"""What acts do to a town: isolating, keeping apart, removing, bringing in and closing."""

from dataclasses import replace
from itertools import combinations

from netcog.engine.journal import EventKind
from netcog.engine.state import Agent, Conversation, Isolation
from netcog.engine.walking import set_route
from netcog.engine.world import World
from netcog.town.map.tiles import room_of
from netcog.town.town import Habit


def may_talk(world: World, initiator: str, partner: str) -> bool:
    isolation = world.state.isolation
    if world.state.apart and (
        are_apart(world, initiator, partner)
        or are_apart(world, initiator, "")
        or are_apart(world, partner, "")
    ):
        return False
    if isolation is None:
        return True
    return isolation.name != initiator and (isolation.initiate_only or isolation.name != partner)


def isolate(world: World, name: str, *, initiate_only: bool) -> None:
    """The agent stays in the world, but has no new conversations. Any earlier isolation ends."""
    world.state.isolation = Isolation(name, initiate_only)
    _call_off_forbidden_talks(world)


def keep_apart(world: World, one: str, other: str, until: int) -> None:
    world.state.apart[_pair_key(one, other)] = until
    _call_off_forbidden_talks(world)


def are_apart(world: World, one: str, other: str) -> bool:
    return world.state.apart.get(_pair_key(one, other), 0) > world.state.step


def _pair_key(one: str, other: str) -> str:
    return ";".join(sorted((one, other)))  # No name has a semicolon.


def _call_off_forbidden_talks(world: World) -> None:
    """Cancel forbidden conversations in which nobody has spoken. One under way goes on."""
    for talk in list(world.state.talks.values()):
        pairs = combinations(talk.speakers, 2)
        if talk.id is None and not all(may_talk(world, *pair) for pair in pairs):
            break_off(world, talk)


def break_off(world: World, talk: Conversation) -> None:
    """End a conversation between steps. Its speakers are not asked to sum it up."""
    state = world.state
    del state.talks[talk.speakers[0]]
    if talk.id is not None:
        world.log(EventKind.TALK_END, state.agents[talk.speakers[0]], conversation=talk.id)
    for agent in (state.agents[speaker] for speaker in talk.speakers):
        world.withdraw_question(agent.name, "speak")
        agent.talk = None
        set_route(world, agent, [])
        world.wake(agent, state.step + 1)


def remove(world: World, name: str) -> None:
    state, agent = world.state, world.state.agents[name]
    if agent.talk is not None:
        break_off(world, state.talks[agent.talk])
    set_route(world, agent, [])
    for question in world.open_questions():
        if question.key.agent == name:
            world.withdraw_question(name, question.key.purpose)
    world.sightlines.remove(agent)
    agent.is_gone = True
    state.meetings = [pair for pair in state.meetings if name not in pair]
    state.stirred = [other for other in state.stirred if other != name]
    state.remembered = [other for other in state.remembered if other != name]
    state.to_consider = [(other, label) for other, label in state.to_consider if other != name]


def bring_in(world: World, agent: Agent) -> None:
    agent.is_gone = agent.is_dormant = False
    world.log(EventKind.ARRIVE, agent)
    world.sightlines.add(agent)
    world.wake(agent, world.state.step + 1)


def change_routine(world: World, agent: Agent, routine: tuple[Habit, ...], job: str | None) -> None:
    persona = replace(world.residents[agent.name].persona, routine=routine)
    if job is not None:
        # That text tells a language model of the old job's hours.
        persona = replace(persona, job=job, daily_plan_req=f"{agent.name} is now {job}.")
    rooms = (room_of(place) for habit in routine for place in habit.places)
    agent.known_rooms = [*dict.fromkeys([*agent.known_rooms, *rooms])]
    world.set_persona(persona)
    world.log(EventKind.PERSONA, agent, job=persona.job, routine=routine)


def set_closed(world: World, rooms: tuple[str, ...], *, is_closed: bool) -> None:
    others = [room for room in world.state.closed if room not in rooms]
    world.state.closed = [*others, *(rooms if is_closed else ())]
    for agent in world.present:
        world.wake(agent, world.state.step + 1)
