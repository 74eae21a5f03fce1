"""The population of a plug-in model. It needs no town, so all stand on a one-tile map."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from netcog.core import registry
from netcog.core.codec import codec_of
from netcog.core.system import Fields, build, state_of
from netcog.town.map.tiles import Ground, TownMap
from netcog.town.sources.toml_files import checked_name, refuse_repeats
from netcog.town.town import Persona, Resident, Town
from netcog_analysis.base.errors import NetcogError

LARGEST_CAST = 200_000
_START = datetime(2023, 2, 13, 8)
_DESCRIBED_BY = ("about", "age", "group", "job", "leaning")


def people_of_model(name: str, settings: Fields) -> Town:
    room, model = _room_of(name), build(name, settings)
    with registry.find("model", name).running(NetcogError):
        cast = model.cast()
        described = dict(cast) if isinstance(cast, dict) else dict.fromkeys(cast := [*cast], "")
        if not 0 < len(described) <= LARGEST_CAST:
            raise ValueError(f"A cast has 1 to {LARGEST_CAST:,} people, not {len(described):,}.")
        refuse_repeats(map(checked_name, cast), "person")
        personas = [_persona(checked_name(who), about, room) for who, about in described.items()]
    residents = (Resident(one, (0, 0), ()) for one in sorted(personas, key=lambda one: one.name))
    state = state_of(name, model)
    state = state if state != state_of(name, build(name, settings)) else ""
    return Town(name, _one_tile(name), tuple(residents), _START, model=name, model_state=state)


def without_map(town: Town, model: str) -> Town:
    """The town's people, with their history, as those of a model."""
    personas = (replace(one.persona, home=_room_of(model), routine=()) for one in town.residents)
    residents = tuple(Resident(one, (0, 0), ()) for one in personas)
    return replace(town, map=_one_tile(model), residents=residents, model=model)


def _room_of(model: str) -> str:
    return f"{model}:{model}:room"


def _one_tile(model: str) -> TownMap:
    return TownMap(model, 1, 1, Ground.FLOOR.value, (model, _room_of(model)), (1,))


def _persona(name: str, described: object, room: str) -> Persona:
    given: dict[str, Any] = (
        {**described} if isinstance(described, Mapping) else {"about": described}
    )
    if unknown := given.keys() - {*_DESCRIBED_BY}:
        raise ValueError(f"Describe a person by {', '.join(_DESCRIBED_BY)}, not {min(unknown)}.")
    blank = dict.fromkeys(("innate", "currently", "lifestyle", "daily_plan_req"), "")
    fields = {"name": name, "age": None, "home": room, "learned": str(given.pop("about", ""))}
    persona: Persona = codec_of(Persona).validate_python(blank | fields | given)
    return persona
