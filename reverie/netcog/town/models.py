"""The population of a plug-in model. It needs no town, so all stand on a one-tile map."""

from datetime import datetime

from netcog.core import registry
from netcog.core.system import Fields, build
from netcog.town.map.tiles import Ground, TownMap
from netcog.town.sources.toml_files import MAX_PEOPLE, checked_name, refuse_repeats
from netcog.town.town import Persona, Resident, Town

_START = datetime(2023, 2, 13, 8)


def people_of_model(name: str, settings: Fields) -> Town:
    room, model = f"{name}:{name}:room", build(name, settings)
    with registry.find("model", name).running():
        cast = model.cast()
        described = dict(cast) if isinstance(cast, dict) else dict.fromkeys(cast := [*cast], "")
        refuse_repeats(map(checked_name, cast), "person")
        if not 0 < len(described) <= MAX_PEOPLE:
            raise ValueError(f"A cast has from 1 to {MAX_PEOPLE:,} people, not {len(described):,}.")
    personas = (
        Persona(checked_name(who), None, "", str(about), "", "", "", room)
        for who, about in described.items()
    )
    residents = (Resident(one, (0, 0), ()) for one in sorted(personas, key=lambda one: one.name))
    one_tile = TownMap(name, 1, 1, Ground.FLOOR.value, (name, room), (1,))
    return Town(name, one_tile, tuple(residents), _START, model=name)
