"""Where each person stands when a town starts, and which rooms they know."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime

from netcog.town.agenda import SLEEPING
from netcog.town.map.tiles import Tile, TownMap, building_of, room_of
from netcog.town.sources.cast import Member
from netcog.town.sources.cast_entry import minute_of_routine
from netcog.town.town import Persona, Resident


def settle(members: Iterable[Member], town_map: TownMap, start: datetime) -> tuple[Resident, ...]:
    public = sorted(room for room, place in town_map.places.items() if not place.residential)
    rooms_in: dict[str, list[str]] = defaultdict(list)
    for room in town_map.places:
        rooms_in[building_of(room)].append(room)
    taken: set[Tile] = set()
    untried: dict[str, Iterator[Tile]] = {}
    residents = []
    for member in members:
        persona = member.persona
        place = _place_at(persona, start)
        tiles = town_map.tiles_of[place]
        if place not in untried:
            untried[place] = iter(tiles[len(tiles) // 2 :] + tiles)
        tile = next((tile for tile in untried[place] if tile not in taken), tiles[0])
        taken.add(tile)
        known = [
            *(public if member.knows is None else member.knows),
            *rooms_in[building_of(persona.home)],
            *(room_of(place) for habit in persona.routine for place in habit.places),
        ]
        residents.append(Resident(persona, tile, tuple(sorted(dict.fromkeys(known)))))
    return tuple(residents)


def _place_at(persona: Persona, time: datetime) -> str:
    """Where the routine is sure to have someone at that time; otherwise their own room."""
    minute = minute_of_routine(time.hour, time.minute)
    for habit in sorted(persona.routine, key=lambda habit: not habit.fixed):
        is_sure = habit.chance == 1 and len(habit.places) == 1 and habit.activity != SLEEPING
        if is_sure and habit.is_kept_on(time) and 0 <= minute - habit.start < habit.minutes:
            return habit.places[0]
    return persona.home
