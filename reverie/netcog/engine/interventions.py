"""Isolation: the agent stays in the world, but has no new conversations."""

from netcog.engine.journal import EventKind
from netcog.engine.state import Conversation, Isolation
from netcog.engine.walking import set_route
from netcog.engine.world import World


def may_talk(world: World, initiator: str, partner: str) -> bool:
    isolation = world.state.isolation
    if isolation is None:
        return True
    return isolation.name != initiator and (isolation.initiate_only or isolation.name != partner)


def isolate(world: World, name: str, *, initiate_only: bool) -> int:
    """Replace any earlier isolation, and return the event's id.

    A conversation under way goes on. One in which nobody has spoken yet is called off.
    """
    state = world.state
    state.isolation = Isolation(name, initiate_only)
    event = world.log(EventKind.ISOLATE, state.agents[name], initiate_only=initiate_only)
    for talk in list(state.talks.values()):
        if talk.id is None and not may_talk(world, *talk.speakers):
            break_off(world, talk)
    return event


def break_off(world: World, talk: Conversation) -> None:
    """End a conversation between steps, with no afterthoughts."""
    state = world.state
    del state.talks[talk.speakers[0]]
    if talk.id is not None:
        world.log(EventKind.TALK_END, state.agents[talk.speakers[0]], conversation=talk.id)
    for agent in (state.agents[speaker] for speaker in talk.speakers):
        world.withdraw_question(agent.name, "speak")
        agent.talk = None
        set_route(world, agent, [])
        world.wake(agent, state.step + 1)


def release(world: World, name: str) -> int:
    world.state.isolation = None
    return world.log(EventKind.RELEASE, world.state.agents[name])
