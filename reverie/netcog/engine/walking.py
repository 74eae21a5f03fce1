"""Setting out, and moving one tile a step."""

from netcog.engine.journal import EventKind
from netcog.engine.state import Agent
from netcog.engine.world import World
from netcog.town.map.routes import to_moves
from netcog.town.map.tiles import Tile

# Between doorways a walker looks round, and is noticed, every few tiles rather than at each.
_STEPS_BETWEEN_GLANCES = 3


def set_route(world: World, agent: Agent, route: list[Tile]) -> None:
    """Start on a route from the next step on. An empty one stops the agent where they are."""
    if route or agent.route:
        moves = to_moves(agent.tile, route)
        agent.walk_event = world.log(EventKind.WALK, agent, start=agent.tile, moves=moves)
    agent.route = route[::-1]
    if route:
        world.walkers.add(agent.name)
    else:
        world.walkers.discard(agent.name)


def move_walkers(world: World) -> list[Agent]:
    """Move everyone who is on a route, and return those who have reached its end."""
    arrived = []
    is_glance = world.state.step % _STEPS_BETWEEN_GLANCES == 0
    for name in sorted(world.walkers):
        agent = world.state.agents[name]
        tile = agent.route.pop()
        room = world.town.map.room_at(tile)
        if is_glance or room != agent.room or not agent.route:
            world.state.stirred.append(name)
        world.sightlines.move(agent, tile, room)
        if not agent.route:
            world.walkers.remove(name)
            arrived.append(agent)
    return arrived
