"""The day of someone who makes no plans."""

from datetime import datetime

from netcog.core.clock import minutes, planned_date
from netcog.engine.state import Agent
from netcog.engine.world import World
from netcog.town.agenda import SLEEPING, Block, clip

_WAKING_HOURS = range(7, 23)


def aimless_day(world: World, agent: Agent, start: datetime, end: datetime) -> tuple[Block, ...]:
    """A day with no plan: each waking hour is drawn from home and the known public rooms.

    Keeping them at home would take away talk along with planning.
    """
    home, key = world.residents[agent.name].persona.home, world.key(agent, "drift")
    rooms = [home, *(place.address for place in world.known_places(agent) if not place.residential)]

    def at(hour: int) -> datetime:
        return planned_date(start) + minutes(60 * hour)

    day = [
        Block(datetime.min, at(_WAKING_HOURS.start), SLEEPING, home),
        *(
            Block(at(hour), at(hour + 1), "drifting about", key.choose(rooms, str(hour)))
            for hour in _WAKING_HOURS
        ),
        Block(at(_WAKING_HOURS.stop), datetime.max, SLEEPING, home),
    ]
    return tuple(clip(day, start, end))
