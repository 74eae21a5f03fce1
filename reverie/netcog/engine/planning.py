"""Asking for plans, changing them, and acting on them."""

from dataclasses import replace
from datetime import datetime

from netcog.core.clock import end_of_day, minutes
from netcog.engine.journal import EventKind
from netcog.engine.state import Agent, Happening
from netcog.engine.unplanned_days import aimless_day
from netcog.engine.walking import set_route
from netcog.engine.world import World
from netcog.minds.town_questions import BreakDown, PlanDay
from netcog.town.agenda import SLEEPING, Block, clip, overlay, refine
from netcog.town.map.routes import find_route
from netcog.town.map.tiles import Tile, building_of, room_of, where

_PLAN_AHEAD = minutes(60)
_SHORTEST_TO_BREAK_DOWN = minutes(40)
_LONGEST_TO_BREAK_DOWN = minutes(180)
_AGENDA_SHOWN = minutes(6 * 60)
_TIME_TO_GET_THERE = minutes(15)
_MEMORIES_PER_QUERY = 10


def ask_for_day_plans(world: World) -> None:
    """Ask everyone for the next day, an hour before the planned one runs out."""
    state, has_planning = world.state, world.config.settings.planning
    start = state.planned_until
    if not (has_planning or state.is_adrift):
        _drift(world, min(start, world.now), start)  # From this step on, not from tomorrow.
    state.is_adrift = not has_planning
    if world.now < start - _PLAN_AHEAD:
        return
    state.planned_until = end = end_of_day(start)
    if not has_planning:
        _drift(world, start, end)
        return
    for agent in world.present_or_to_come:
        queries = (f"{agent.name}'s plans and promises", f"what {agent.name} is working on")
        question = PlanDay(
            **world.asking(agent, "plan"),
            memories=world.recall(agent, *queries, each=_MEMORIES_PER_QUERY),
            places=world.known_places(agent),
            start=start,
            end=end,
            already_up=start == world.town.start,
        )
        world.ask(question)


def _drift(world: World, start: datetime, end: datetime) -> None:
    for agent in world.present_or_to_come:
        # Just before 04:00 that spans two days.
        turn = min(end_of_day(start), end)
        blocks = (*aimless_day(world, agent, start, turn), *aimless_day(world, agent, turn, end))
        if blocks:
            world.log(EventKind.PLAN, agent, blocks=blocks)
            agent.agenda = overlay(agent.agenda, blocks)
            follow_agenda(world, agent)


def adopt_day_plan(world: World, agent: Agent, blocks: tuple[Block, ...]) -> None:
    if world.state.is_adrift:
        return
    event = world.log(EventKind.PLAN, agent, blocks=blocks)
    agent.agenda = overlay(agent.agenda, blocks)
    outline = "; ".join(
        f"{block.start:%H:%M} {block.activity} at {building_of(block.place)}"
        for block in blocks
        if block.activity != SLEEPING
    )
    text = f"{agent.name}'s plan for {blocks[0].start:%A}: {outline or SLEEPING}"
    world.remember(agent, "plan", Happening(event, text, (agent.name, "plans", "the day")))
    agent.commitments = [block for block in agent.commitments if block.end > world.now]
    for block in clip(agent.commitments, blocks[0].start, blocks[-1].end):
        change_plan(world, agent, block)
    follow_agenda(world, agent)


def commit_to(world: World, agent: Agent, gathering: Block) -> None:
    """Put a gathering on the agenda: now if its day is planned, or else when that day is."""
    block = replace(gathering, start=gathering.start - _TIME_TO_GET_THERE)
    agent.commitments.append(block)
    if block.place not in agent.known_rooms:
        agent.known_rooms.append(block.place)
    change_plan(world, agent, block)


def adopt_actions(world: World, agent: Agent, whole: Block, actions: tuple[Block, ...]) -> None:
    world.log(EventKind.BREAK_DOWN, agent, whole=whole, blocks=actions)
    agent.agenda = refine(agent.agenda, whole, actions)
    follow_agenda(world, agent)


def change_plan(world: World, agent: Agent, change: Block) -> None:
    """Lay a block over the agenda, as far as it falls in the time that is planned."""
    if world.state.is_adrift:
        return
    for block in clip([change], world.now, agent.agenda[-1].end):
        event = world.log(EventKind.REPLAN, agent, blocks=[block])
        agent.agenda = overlay(agent.agenda, [block])
        intention = f"{block.activity} {where(block.place)}, from {block.start:%H:%M}"
        text = f"{agent.name} decided on {intention}"
        world.remember(agent, "plan", Happening(event, text, (agent.name, "plans", block.activity)))
        follow_agenda(world, agent)


def coming_up(world: World, agent: Agent) -> tuple[Block, ...]:
    """The part of the agenda that a mind is shown."""
    soon = (block for block in agent.agenda if block.start < world.now + _AGENDA_SHOWN)
    return tuple(_as_it_can_be(world, agent, one) for one in clip(soon, world.now, datetime.max))


def _as_it_can_be(world: World, agent: Agent, block: Block) -> Block:
    """Move a block in a closed room to home. The agenda is unchanged, in case the room reopens."""
    if room_of(block.place) not in world.state.closed:
        return block
    activity = f"staying in while {building_of(block.place)} is closed"
    return Block(block.start, block.end, activity, world.residents[agent.name].persona.home)


def follow_agenda(world: World, agent: Agent) -> None:
    """Have the agent do what the agenda says now. Safe to call at any time."""
    if agent.talk is not None or agent.is_gone:
        return  # The end of a conversation calls this again.
    while agent.agenda[0].end <= world.now:
        del agent.agenda[0]
    block = _as_it_can_be(world, agent, agent.agenda[0])
    text = f"{agent.name} is {block.description} {where(block.place)}"
    if agent.action is None or agent.action.text != text:
        event = world.log(EventKind.ACTION, agent, text=block.description, address=block.place)
        triple = (agent.name, "is", where(room_of(block.place)))
        agent.action = Happening(event, text, triple)
        world.remember(agent, "did", agent.action)
        world.state.stirred.append(agent.name)
        _take_spot(world, agent, block.place)
    _head_for_spot(world, agent)
    world.wake(agent, world.clock.step_at(block.end))
    _ask_for_actions(world, agent)


def _take_spot(world: World, agent: Agent, address: str) -> None:
    """Keep the present spot if it will do. Else take a free one there, or at least in the room."""
    tiles_of = world.town.map.tiles_of
    if agent.spot in tiles_of[address]:
        return
    world.taken_spots[agent.spot] -= 1

    def free(tiles: list[Tile]) -> list[Tile]:
        return [tile for tile in tiles if not world.taken_spots[tile]]

    options = free(tiles_of[address]) or free(tiles_of[room_of(address)]) or tiles_of[address]
    agent.spot = world.key(agent, "spot").choose(options, address)
    world.taken_spots[agent.spot] += 1


def _head_for_spot(world: World, agent: Agent) -> None:
    destination = agent.route[0] if agent.route else agent.tile
    if destination != agent.spot:
        # Towns are checked on loading, so every room can be reached.
        set_route(world, agent, find_route(world.town.map, agent.tile, agent.spot) or [])


def _ask_for_actions(world: World, agent: Agent) -> None:
    """Have this block or the next broken down, so that the actions are ready when it starts."""
    is_busy = world.is_thinking(agent, "break_down") or world.is_thinking(agent, "plan")
    if is_busy or world.state.is_adrift or not world.config.settings.break_down:
        return
    for block in agent.agenda[:2]:
        start = max(block.start, agent.detailed_until, world.now.replace(second=0))
        if (
            block.detail
            or block.activity == SLEEPING
            or room_of(block.place) in world.state.closed
            or block.end - start < _SHORTEST_TO_BREAK_DOWN
        ):
            continue
        agent.detailed_until = min(block.end, start + _LONGEST_TO_BREAK_DOWN)
        question = BreakDown(
            **world.asking(agent, "break_down"),
            places=(world.town.map.places[room_of(block.place)],),
            block=replace(block, start=start, end=agent.detailed_until),
        )
        world.ask(question)
        return
