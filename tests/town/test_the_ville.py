"""What the bundled town promises to the engine and to a study."""

from datetime import datetime
from functools import cache
from itertools import pairwise

import pytest

from netcog.town.map.flood_fill import neighbours, open_tiles, regions
from netcog.town.map.tiles import Ground, building_of, room_of
from netcog.town.sources.bases import base_names, load_base
from netcog.town.text.relations import background_ties, named_in
from netcog.town.text.tie_cues import STRONG_LABELS, cues

SIZES = {
    "base_the_ville_n8": 8,
    "base_the_ville_isabella_maria_klaus": 3,
    "base_the_ville_n15": 15,
    "base_the_ville_n25": 25,
}
base = cache(load_base)
with_a_history = pytest.mark.parametrize("town", [n for n in SIZES if SIZES[n] != 8], indirect=True)


@pytest.fixture(params=SIZES)
def town(request):
    return base(request.param)


@pytest.fixture
def everyone():
    return base("base_the_ville_n25")


def test_the_bases():
    assert {name: len(base(name).roster) for name in base_names()} == SIZES


def test_the_rosters_are_those_of_the_studies_we_follow(outside_data):
    for name in ("base_the_ville_n25", "base_the_ville_isabella_maria_klaus"):
        personas = outside_data(f"smallville/storage/{name}/personas")
        assert base(name).roster == tuple(sorted(path.name for path in personas.iterdir()))
    edges = outside_data("reference-study/*broker*/survey/ground_truth/ground_truth_edges_1800.csv")
    named = named_in(edges.read_text(encoding="utf-8"), base("base_the_ville_n25").roster)
    assert base("base_the_ville_n15").roster == tuple(sorted(named))


def test_each_building_has_one_way_in_and_it_meets_the_streets(everyone):
    town_map = everyone.map
    walkable = open_tiles(town_map.ground, town_map.width)
    paved = {(x, y) for x, y in walkable if town_map.ground[y * town_map.width + x] == Ground.PATH}
    streets = regions(paved)[0]
    outdoors = {tile for tile in walkable if not town_map.room_at(tile)}
    for building in {building_of(room) for room in town_map.places}:
        doorstep = {
            outside
            for room in town_map.places
            if building_of(room) == building
            for tile in town_map.tiles_of[room]
            for outside in outdoors.intersection(neighbours(tile))
        }
        assert len(regions(doorstep)) == 1, building
        assert doorstep <= streets, building


def test_the_day_starts_with_everyone_awake_on_a_tile_of_their_own(town):
    assert town.start == datetime(2023, 2, 13, 8)
    assert len({resident.start_tile for resident in town.residents}) == len(town.residents)
    for resident in town.residents:
        assert town.map.room_at(resident.start_tile) in resident.known_rooms
        (sleep,) = (habit for habit in resident.persona.routine if habit.activity == "sleeping")
        assert sleep.places == (f"{resident.persona.home}:bed",)
        assert 21 * 60 <= sleep.start <= 25 * 60
        assert sleep.start + sleep.minutes <= (24 + 7.5) * 60


@pytest.mark.parametrize("days", ["weekdays", "weekends"])
def test_routines_fill_the_day_without_clashing(everyone, days):
    for resident in everyone.residents:
        habits = [habit for habit in resident.persona.routine if habit.days in (days, "every day")]
        assert len(habits) >= 7, resident.persona.name
        for first, second in pairwise(habits):
            assert first.start + first.minutes <= second.start, resident.persona.name


def test_people_know_the_public_rooms_their_own_house_and_where_they_go(everyone):
    public = {room for room, place in everyone.map.places.items() if not place.residential}
    for resident in everyone.residents:
        persona = resident.persona
        visited = {room_of(place) for habit in persona.routine for place in habit.places}
        assert public | visited <= set(resident.known_rooms)
        for room in set(resident.known_rooms) - public - visited:
            assert building_of(room) == building_of(persona.home)


def test_biographies_routines_and_places_name_nobody_else(everyone):
    assert named_in(" / ".join(everyone.map.addresses), everyone.roster) == []
    for resident in everyone.residents:
        persona = resident.persona
        assert named_in(repr(persona), everyone.roster) == [persona.name]
        assert persona.currently.startswith(f"{persona.name} is ")
        assert persona.currently.count(".") == 1


@with_a_history
def test_a_smaller_history_is_the_full_one_without_those_who_are_absent(town, everyone):
    assert [(statement.owner, statement.text) for statement in town.history] == [
        (statement.owner, statement.text)
        for statement in everyone.history
        if {statement.owner, *named_in(statement.text, everyone.roster)} <= set(town.roster)
    ]


def test_statements_make_ties_unless_they_tell_of_a_passing_acquaintance(everyone):
    for statement in everyone.history:
        if others := named_in(statement.text, everyone.roster):
            is_passing = statement.text.startswith(
                ("You have met", "You have seen", "You have noticed")
            )
            assert len(others) == 1
            assert bool(cues(statement.text) & STRONG_LABELS) != is_passing, statement.text


@with_a_history
def test_every_tie_is_remembered_by_both_sides(town):
    ties = [tie for tie in background_ties(town.roster, town.history) if tie.tie_background]
    assert len(ties) == {3: 3, 15: 31, 25: 53}[len(town.roster)]
    assert all(tie.evidence_a and tie.evidence_b for tie in ties)
    assert any("secret" in statement.text for statement in town.history)
