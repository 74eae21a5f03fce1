"""Gatherings: whoever hears of one is invited, and those who accept go."""

from datetime import datetime, time, timedelta

from netcog.core.clock import STEPS_PER_MINUTE, minutes
from netcog.engine import stories
from netcog.engine.journal import EventKind
from netcog.engine.planning import commit_to
from netcog.engine.state import Agent, Story
from netcog.engine.world import World
from netcog.minds.town_questions import Invite
from netcog.town.agenda import Block, clip
from netcog.town.map.tiles import building_of, where

_MEMORIES_PER_QUERY = 5
_PROTEST_AT = time(17, 30)
_PROTEST_LASTS = minutes(90)
_PROTEST_NOTICE = timedelta(hours=4)


def where_and_when(block: Block) -> str:
    return f"{where(block.place)} on {block.start:%A from %H:%M} to {block.end:%H:%M}"


def consider(world: World, agent: Agent, story: Story) -> None:
    """Ask the agent whether they will go. A host is not asked, and nobody is once it is over."""
    assert story.block is not None
    inviter = agent.heard[story.label].source
    if story.is_over(world.now):
        return
    if inviter is None:
        answer(world, agent, story.label, accepts=True)
        return
    question = Invite(
        **world.asking(agent, "invite"),
        memories=world.recall(agent, inviter, story.claim.detail, each=_MEMORIES_PER_QUERY),
        story=story.label,
        text=story.claim.detail,
        inviter=inviter,
        block=story.block,
        agenda=tuple(clip(agent.agenda, story.block.start, story.block.end)),
        view=world.view_of(agent) if story.kind == "protest" else None,
        is_protest=story.kind == "protest",
    )
    world.ask(question)


def answer(world: World, agent: Agent, label: str, *, accepts: bool) -> None:
    block = world.state.stories[label].block
    assert block is not None
    world.log(EventKind.RSVP, agent, story=label, accepts=accepts)
    if accepts:
        commit_to(world, agent, block)


def take_attendance(world: World) -> None:
    """Once a minute, record everyone who has stopped in the room, whether invited or not."""
    if world.state.step % STEPS_PER_MINUTE:
        return
    for story in world.state.stories.values():
        if story.block and story.block.start <= world.now < story.block.end:
            for agent in world.sightlines.in_room(story.block.place):
                if not agent.route and agent.name not in story.present:
                    story.present.append(agent.name)
                    world.log(EventKind.ATTEND, agent, story=story.label)


def call_protest_if_angry(world: World, agent: Agent) -> None:
    """An angry agent who knows of no protest calls one. Calls for one place and time merge."""
    opinion, state = agent.opinion, world.state
    if opinion is None or state.policy is None or (opinion.stance or 0) >= 0:
        return
    if opinion.mood > -world.config.settings.protest_anger:
        return
    if any(state.stories[label].kind == "protest" for label in agent.heard):
        return
    if (room := _largest_public_room(world, agent)) is None:
        return
    start = datetime.combine(world.now.date(), _PROTEST_AT)
    if start < world.now + _PROTEST_NOTICE:
        start += timedelta(days=1)
    aim = f"against {state.policy.title}"
    block = Block(start, start + _PROTEST_LASTS, f"protesting {aim}", room, fixed=True)
    protests = [story for story in state.stories.values() if story.kind == "protest"]
    same = (story.label for story in protests if story.block == block)
    label = next(same, f"protest{len(protests) + 1}")
    text = f"There will be a protest {aim} {where_and_when(block)}."
    gist = f"protest {building_of(room)}"
    story = stories.begin(world, label, "protest", text, gist=gist, block=block)
    stories.plant(world, story, [agent.name], int(story.claim.id), origin="plan")


def _largest_public_room(world: World, agent: Agent) -> str | None:
    """The largest public room that the agent knows. Among equals, the one known longest."""
    town_map = world.town.map
    public = (
        room
        for room in agent.known_rooms
        if not (town_map.places[room].residential or room in world.state.closed)
    )
    return max(public, key=lambda room: len(town_map.tiles_of[room]), default=None)
