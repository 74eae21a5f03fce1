"""Smallville's `print` commands."""

import re
from itertools import groupby

from netcog.cli.terminal import say, say_table
from netcog.core.clock import LONG_TIME, end_of_day, minutes
from netcog.engine.perception import appearance_of
from netcog.engine.state import Agent
from netcog.store import eventlog
from netcog.store.live import LiveRun
from netcog.town.agenda import clip
from netcog.town.map.tiles import Tile, building_of, where
from netcog.town.text.names import resolve_name
from netcog_analysis.base.errors import NetcogError

_TILE = re.compile(r"\(?\s*(\d{1,6})\s*[, ]\s*(\d{1,6})\s*\)?")


def _agent(run: LiveRun, name: str) -> Agent:
    return run.world.state.agents[resolve_name(name, run.world.roster)]


def schedule(run: LiveRun, name: str, *, detailed: bool = True) -> None:
    name, end = _agent(run, name).name, end_of_day(run.world.now)
    plan = eventlog.plan_at(run.file, name, run.world.state.step, detailed=detailed)
    today = clip(plan, end - minutes(24 * 60), end)
    say(name if today else f"{name} has no plan yet. Plans arrive a minute into the run.")
    say_table(
        (f"  {block.start:%H:%M}-{block.end:%H:%M}", f"{block.description} {where(block.place)}")
        for block in today
    )


def outline(run: LiveRun, name: str) -> None:
    schedule(run, name, detailed=False)


def all_schedules(run: LiveRun, _: str) -> None:
    for name in run.world.roster:
        schedule(run, name)


def current_tile(run: LiveRun, name: str) -> None:
    agent = _agent(run, name)
    say(f"{agent.tile}, {where(run.world.town.map.address_at(agent.tile))}")


def cooldowns(run: LiveRun, name: str) -> None:
    agent, step = _agent(run, name), run.world.state.step
    left = {other: until - step for other, until in agent.leave_alone_until.items() if until > step}
    for other, steps in sorted(left.items()):
        say(f"{other}: {steps} steps")
    if not left:
        say(f"{agent.name} is free to approach anyone.")


def memories(kind: str, run: LiveRun, name: str) -> None:
    world, owner = run.world, _agent(run, name).name
    stream = world.streams[owner]
    found = [memory for memory in stream.memories if memory.kind == kind]
    say(f"{owner} has {len(found)} {kind} memories.")
    talks = eventlog.conversations(run.file, world.state.step) if kind == "chat" else []
    lines_of = {talk.event: talk.utterances for talk in talks}
    for memory in found:
        importance = stream.columns["importance"][memory.id - 1]
        evidence = f" (from {', '.join(map(str, memory.evidence))})" if memory.evidence else ""
        time = world.clock.time_at(memory.step)
        say(f"{memory.id:>5}  {time:%a %H:%M}  importance {importance:<2}  {memory.text}{evidence}")
        for line in lines_of.get(memory.event, ()):
            say(f"{'':9}{line.agent}: {line.data['text']}")


def known_places(run: LiveRun, name: str) -> None:
    places = sorted(run.world.known_places(_agent(run, name)), key=lambda place: place.address)
    for building, rooms in groupby(places, key=lambda place: building_of(place.address)):
        say(building)
        for room in rooms:
            say(f"  {room.address.split(':')[2]}: {', '.join(room.objects)}".removesuffix(": "))


def current_time(run: LiveRun, _: str) -> None:
    say(f"{run.world.now:{LONG_TIME}}\nsteps: {run.world.state.step}")


def tile_events(run: LiveRun, typed: str) -> None:
    tile, world = _tile(run, typed), run.world
    here = [agent for agent in world.state.agents.values() if agent.tile == tile]
    for agent in here:
        sight = appearance_of(world, agent)
        say(sight.text if sight else f"{agent.name} is here")
    if not here:
        say(f"Nobody is on tile {tile}.")


def tile_details(run: LiveRun, typed: str) -> None:
    tile, town_map = _tile(run, typed), run.world.town.map
    parts = [*town_map.address_at(tile).split(":"), "", "", ""]
    fields = zip(("world", "sector", "arena", "game_object"), parts, strict=False)
    say_table([*fields, ("collision", not town_map.is_walkable(tile))])
    tile_events(run, typed)


def _tile(run: LiveRun, typed: str) -> Tile:
    town_map = run.world.town.map
    if (found := _TILE.fullmatch(typed)) and town_map.contains((int(found[1]), int(found[2]))):
        return int(found[1]), int(found[2])
    raise NetcogError(
        f"'{typed}' is not a tile. Give X, Y with X from 0 to {town_map.width - 1} "
        f"and Y from 0 to {town_map.height - 1}."
    )
