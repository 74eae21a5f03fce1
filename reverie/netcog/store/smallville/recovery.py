"""A world that stands where a saved run stood, ready for its next step."""

from dataclasses import asdict, replace
from datetime import timedelta
from itertools import groupby

from netcog.core.clock import STEPS_PER_MINUTE, end_of_day, minutes
from netcog.engine.config import Config
from netcog.engine.founding import found_world
from netcog.engine.journal import EventKind
from netcog.engine.planning import coming_up
from netcog.engine.state import Agent
from netcog.engine.world import World
from netcog.memory.embedding import Vectors
from netcog.minds.town_questions import Debrief
from netcog.store.imported import Imported
from netcog.store.smallville.loss_warnings import doubts_about
from netcog.store.smallville.past import Past
from netcog.store.smallville.plans import Planner
from netcog.store.smallville.saved import SavedRun
from netcog.town.agenda import Block, clip

# Long enough for a plan that is asked for at the next step to arrive.
_LEAST_PLANNED = minutes(2)


def blank_world(saved: SavedRun, config: Config, vectors: Vectors) -> World:
    """Return a world at step 0 with no memories, since the saved folder supplies them all."""
    town = saved.town
    newsless = (replace(one, persona=replace(one.persona, currently="")) for one in town.residents)
    founded = found_world(replace(town, residents=tuple(newsless)), config, vectors)
    return World(town, config, founded.state, founded.streams, vectors)


def recover(saved: SavedRun, blank: World, source: str) -> World:
    past = Past(saved, blank, source)
    past.relive()
    state = blank.state
    state.step = saved.meta.last_step
    state.remembered.clear()
    for name, agent in state.agents.items():
        scratch, agent.tile = saved.scratches[name], saved.frames.tiles[name]
        agent.spot, agent.room = agent.tile, saved.town.map.room_at(agent.tile)
        agent.wake_at = state.step + 1
        left = scratch.importance_trigger_curr
        agent.until_reflection = scratch.importance_trigger_max if left is None else round(left)
        held = len(blank.streams[name])
        agent.reflected_up_to = min(max(held - scratch.importance_ele_n, 0), held)
        agent.leave_alone_until = {
            other: state.step + saved.meta.our_step(steps)
            for other, steps in scratch.chatting_with_buffer.items()
            if other in state.agents and 0 < steps < 10**9
        }
    # Build a new World, so that its clock and indexes match the state.
    world = World(blank.town, blank.config, state, blank.streams, blank.vectors)
    world.journal = blank.journal
    _adopt_plans(saved, world)
    _wind_up_talks(past, world)
    record = Imported(
        step=state.step,
        source=source,
        memories=sum(map(len, world.streams.values())),
        conversations=state.n_conversations,
        sightings=len(past.sightings),
        positions_from=saved.frames.first_step or 0,
        pairs=sorted(map(list, past.tied)),
        doubts=doubts_about(saved),
    )
    world.log(EventKind.IMPORT, state.agents[world.roster[0]], **asdict(record))
    return world


def _adopt_plans(saved: SavedRun, world: World) -> None:
    """Adopt the saved plans, adding sleep until 04:00. An agent with none asks its mind."""
    now, town_map = world.now, world.town.map
    planners = {
        name: Planner(resident, saved.scratches[name], saved.frames.actions[name], town_map)
        for name, resident in world.residents.items()
    }
    days = {name: planner.day(now) for name, planner in planners.items()}
    ends = (end_of_day(day[-1].end - timedelta(seconds=1)) for day in days.values() if day)
    world.state.planned_until = max([now, *ends])
    until = max(world.state.planned_until, now + _LEAST_PLANNED)
    for name, day in days.items():
        agent, home = world.state.agents[name], world.residents[name].persona.home
        if day:
            day += planners[name].night(day[-1].end, until)
            _log_plan(world, agent, day)
        waiting = Block(now, until, "thinking about the day", agent.room or home)
        agent.agenda, agent.detailed_until = clip(day, now, until) or [waiting], now


def _log_plan(world: World, agent: Agent, day: list[Block]) -> None:
    """Log a day as a live run does: the outline, and then each block's actions."""
    tasks = [list(blocks) for _, blocks in groupby(day, key=lambda block: block.activity)]
    outline = [replace(task[0], end=task[-1].end, detail="") for task in tasks]
    world.log(EventKind.PLAN, agent, blocks=outline)
    for whole, task in zip(outline, tasks, strict=True):
        if task != [whole]:
            world.log(EventKind.BREAK_DOWN, agent, whole=whole, blocks=task)


def _wind_up_talks(past: Past, world: World) -> None:
    """End the talks under way, which are fully logged. Debrief speakers with no memory yet."""
    cooldown = world.config.settings.talk_cooldown_minutes * STEPS_PER_MINUTE
    for chat in (chat for chat in past.talks.chats if chat.is_under_way):
        for name, partner in (chat.speakers, chat.speakers[::-1]):
            agent = world.state.agents[name]
            agent.leave_alone_until[partner] = world.state.step + cooldown
            if name not in chat.remembered_by and not world.is_thinking(agent, "debrief"):
                question = Debrief(
                    **world.asking(agent, "debrief"),
                    places=world.known_places(agent),
                    agenda=coming_up(world, agent),
                    partner=partner,
                    lines=chat.lines,
                )
                world.ask(question, about=past.sights[chat])
