"""Radius, attention and retention, on a single long hall."""

from datetime import datetime

from netcog.engine.config import Config
from netcog.engine.founding import found_world
from netcog.engine.loop import Loop
from netcog.engine.perception import perceive
from netcog.engine.state import Happening
from netcog.memory.embedding import Vectors, WordLlamaEmbedder
from netcog.minds.rules.mind import RulesMind
from netcog.town.map.tiles import TownMap
from netcog.town.town import Faculties, Persona, Resident, Town

HALL, ANNEX = "w:inn:hall", "w:inn:annex"


def hall_with(positions, **faculties):
    """Tiles 0 to 19 are the hall, and 20 to 29 the annex. Returns the world after one step."""
    town_map = TownMap("w", 30, 1, "_" * 30, ("w", HALL, ANNEX), (1,) * 20 + (2,) * 10)
    residents = tuple(
        Resident(Persona(name, 30, "", "", "", "", "", HALL), (x, 0), (), Faculties(**faculties))
        for name, x in positions.items()
    )
    town = Town("hall", town_map, residents, datetime(2023, 2, 13, 8))
    world = found_world(town, Config(), Vectors(WordLlamaEmbedder()))
    Loop(world, RulesMind()).advance()
    return world


def seen_by(world, name):
    return [memory.triple[0] for memory in world.streams[name].memories if memory.origin == "saw"]


def test_sight_ends_at_the_radius_and_at_the_room():
    world = hall_with({"Ann": 18, "Bo": 14, "Cy": 13, "Di": 20}, vision_radius=4)
    assert seen_by(world, "Ann") == ["Bo"]
    assert seen_by(world, "Di") == []


def test_attention_goes_to_the_nearest():
    world = hall_with({"Ann": 10, "Bo": 15, "Cy": 9, "Di": 12}, attention=2)
    assert seen_by(world, "Ann") == ["Cy", "Di"]


def test_a_sight_is_stored_again_only_after_it_has_left_retention():
    world = hall_with({"Ann": 1, "Bo": 2}, retention=1)
    for event in (101, 101, 102, 101, 103, 104, 101):
        world.state.agents["Bo"].action = Happening(event, "Bo is busy", ("Bo", "is", "busy"))
        world.state.stirred.append("Bo")
        perceive(world)
    stored = [memory.event for memory in world.streams["Ann"].memories if memory.event > 100]
    assert stored == [101, 102, 103, 104, 101]
