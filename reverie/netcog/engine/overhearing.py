"""Hearing a conversation that one has no part in."""

from dataclasses import replace

from netcog.engine.perception import is_free
from netcog.engine.state import Agent, Conversation
from netcog.engine.world import World

PREFIX = "Overheard: "


def within_earshot(world: World, speaker: Agent) -> list[Agent]:
    """Someone who is asleep, or in a conversation of their own, overhears nothing."""
    if not (earshot := world.config.settings.earshot):
        return []
    return [one for one in world.sightlines.near(speaker, earshot) if is_free(one)]


def notice_talk(world: World, talk: Conversation, agent: Agent) -> None:
    """The first line that someone overhears tells them who is talking."""
    assert talk.sight is not None
    if agent.name not in talk.overhearers:
        talk.overhearers.append(agent.name)
        text = f"{PREFIX}{talk.sight.text}"
        world.remember(agent, "saw", replace(talk.sight, text=text))
