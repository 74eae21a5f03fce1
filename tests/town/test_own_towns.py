"""A user's own town: the example in the docs, and the mistakes one can make in it."""

import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netcog.town.sources.bases import BUNDLED_TOWNS, base_names, find_asset, load_base
from netcog.town.sources.floor_plan import read_plan
from netcog.town.sources.problems import SourceError
from netcog.town.town import Habit
from netcog_analysis.base.errors import NetcogError

MANUAL = Path(__file__).parents[2] / "docs" / "reference" / "towns.md"


@pytest.fixture
def hamlet(tmp_path):
    folder = tmp_path / "hamlet"
    folder.mkdir()
    manual = MANUAL.read_text(encoding="utf-8")
    for name, text in re.findall(r"`hamlet/([\w.]+)`:\n\n```\w+\n(.*?)```", manual, re.DOTALL):
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def test_the_manuals_town(hamlet):
    town = load_base("base_hamlet", [hamlet.parent])
    assert "base_hamlet" in base_names([hamlet.parent])
    assert town.roster == ("Ann Lee", "Bo Chen")
    assert town.map.ground[5 * 24 : 8 * 24] == "".join(
        [".###_#####....###_####..", "....=............=......", "=" * 24]
    )
    assert town.map.tiles_of["Hamlet:Mill House:bedroom:bed"] == [(7, 2), (8, 2)]
    assert town.map.room_at((6, 3)) == "Hamlet:Mill House:kitchen"
    ann, bo = town.residents
    assert ann.persona.routine == (
        Habit(480, 540, "serving tea", ("Hamlet:Tea Room:parlor:counter",), 1, True, "weekdays"),
        Habit(
            1140,
            90,
            "reading",
            ("Hamlet:Mill House:kitchen:table", "Hamlet:Tea Room:parlor"),
            chance=0.7,
        ),
        Habit(1470, 390, "sleeping", ("Hamlet:Mill House:bedroom:bed",)),
    )
    assert town.map.address_at(ann.start_tile) == "Hamlet:Tea Room:parlor:counter"
    assert town.map.room_at(bo.start_tile) == bo.persona.home
    assert (bo.persona.routine, bo.persona.sociability) == ((), None)
    assert len(town.history) == 3


def test_a_weekday_shift_does_not_place_anyone_on_a_sunday(hamlet, edit):
    edit(hamlet / "bases.toml", "2023-02-13", "2023-02-12")
    town = load_base("base_hamlet", [hamlet.parent])
    assert town.map.room_at(town.residents[0].start_tile) == "Hamlet:Mill House:bedroom"


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("map", "width = 24", "width = ", r"not valid TOML.*line 2"),
        ("map", "width = 24", "widht = 24", "unknown key 'widht'. Did you mean 'width'"),
        ("map", "width = 24", "width = 5000", "width: .* 1000"),
        ("map", "height = 9\n", "", "height: this is missing"),
        ("map", '"path"', '"road"', "ground 1, kind: .*'path'"),
        ("map", "[0, 7, 24, 1]", "[0, 7, 25, 1]", "ground 1: .* runs off the map"),
        ("map", "[0, 7, 24, 1]", "[0, 7, 24]", "ground 1, areas 1: .*not an area"),
        ("map", "#tt..#BB#", "#tt.#BB#", "'Mill House': row 2 of the plan has 8"),
        ("map", "#tt..#BB#", "#tx..#BB#", "'x' at row 2, column 3 .* no legend"),
        ("map", "#.1..+.2#", "#.1....2#", "'bedroom' and 'kitchen' run into each other"),
        ("map", "#.1..+.2#", "#.1..+..#", "row 2, column 7 of the plan belongs to no room"),
        ("map", "#.1..+.2#", "#.1..#.2#", "'Mill House': nobody can walk to the room 'bedroom'"),
        ("map", "###+#####", "###+####+", "door at row 5, column 9 .* touches no room"),
        ("map", '2 = "bedroom"', '2 = "bedroom", 3 = "attic"', "'attic' is not in the plan"),
        ("map", '2 = "bedroom"', '2 = "Kitchen"', "room 'Kitchen' is there twice"),
        ("map", 'c = "counter"', '1 = "counter"', "'1' marks both"),
        ("map", 'c = "counter"', 'cc = "counter"', "'Tea Room', objects, cc: use one character"),
        ("map", "at = [14, 1]", "at = [9, 1]", r"'Tea Room': it overlaps 'Mill House' at \[9, 1\]"),
        ("map", "at = [14, 1]", "at = [20, 1]", "'Tea Room': .* runs off the map"),
        ("map", '"Tea Room"', '"mill house"', "building 'mill house' is there twice"),
        ("map", '"Tea Room"', '"Tea: Room"', "has a ':'"),
        ("cast", 'name = "Bo Chen"', 'name = "Ann Lee"', "person 'Ann Lee' is there twice"),
        ("cast", "House:bedroom", "House:bedrom", "'Ann Lee': .*Did you mean 'Mill House:bedroom'"),
        ("cast", "House:bedroom", "House:kitchen", "no object named 'bed'"),
        ("cast", "Room:counter", "Room:till", "no place 'Tea Room:till'"),
        ("cast", "08:00-17:00", "1-5pm", "'Ann Lee', weekdays 1, time: '1-5pm' is not a span"),
        ("cast", "08:00-17:00", "08:00-5:00", "24-hour clock"),
        ("cast", "chance = 0.7", "chance = 70", "every_day 1, chance: .*1"),
        ("cast", 'sleep = "00:30-07:00"', "", "needs both sleep"),
        ("cast", '"reading"', '"Sleeping"', "key 'sleep'"),
        ("bases", '"Bo Chen"', '"Bo Chan"', "'Bo Chan' is not in .*Did you mean 'Bo Chen'"),
        ("bases", '"Bo Chen"', '"Ann Lee"', "there twice"),
        ("bases", " 08:00:00", "", "start: write a date and a whole minute"),
        ("bases", "past.csv", "../past.csv", "history: give the bare name"),
        ("bases", "[base_hamlet]", '["a/b"]', "a/b: name a base with"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_place(hamlet, edit, file, old, new, message):
    edit(hamlet / f"{file}.toml", old, new)
    with pytest.raises(NetcogError, match=rf"{file}\.toml.*{message}"):
        load_base("base_hamlet", [hamlet.parent])


def test_a_short_form_must_mean_one_place(hamlet, edit):
    edit(hamlet / "map.toml", "#BB#", "#Bt#")
    edit(hamlet / "cast.toml", "home:table", "Mill House:table")
    with pytest.raises(NetcogError, match="several places"):
        load_base("base_hamlet", [hamlet.parent])


@settings(derandomize=True, deadline=None, max_examples=80, database=None)
@given(st.lists(st.text(".,#+-^B", min_size=3, max_size=3), max_size=3))
def test_a_plan_is_refused_or_has_each_open_tile_in_a_room(rows):
    rows = ["1..", *rows]
    try:
        tiles = read_plan("\n".join(rows), {"1": "den"}, {"B": "bed"})
    except SourceError:
        return
    addresses = {"#": (), "^": (), "B": ("den", "bed")}
    assert {tile: planned.address for tile, planned in tiles.items()} == {
        (x, y): addresses.get(mark, ("den",))
        for y, row in enumerate(rows)
        for x, mark in enumerate(row)
        if mark != "-"
    }


def test_one_edited_file_takes_the_place_of_the_bundled_one(tmp_path, edit):
    (tmp_path / "the_ville").mkdir()
    cast = Path(shutil.copy(BUNDLED_TOWNS / "the_ville" / "cast.toml", tmp_path / "the_ville"))
    edit(cast, "age = 25", "age = 99")
    assert load_base("base_the_ville_n15", [tmp_path]).residents[0].persona.age == 99


def test_stanfords_assets_leave_our_bases_alone(tmp_path):
    name = "base_the_ville_isabella_maria_klaus"
    history = tmp_path / "the_ville" / "agent_history_init_n3.csv"
    history.parent.mkdir()
    history.write_text("Name,Whisper\nMaria Lopez,You juggle")
    assert len(load_base(name, [tmp_path]).history) == 1
    (history.parent / "matrix").mkdir()
    assert load_base(name, [tmp_path]) == load_base(name)
    assert find_asset("the_ville\\agent_history_init_n3.csv", [tmp_path]) == history


def test_two_towns_cannot_share_a_base_name(hamlet):
    shutil.copytree(hamlet, hamlet.with_name("copy"))
    with pytest.raises(NetcogError, match=r"Both .* have a base 'base_hamlet'"):
        load_base("base_hamlet", [hamlet.parent])


def test_unknown_names_get_a_suggestion(tmp_path):
    with pytest.raises(NetcogError, match="Did you mean 'base_the_ville_n15'"):
        load_base("base_ville_n15", [tmp_path / "absent"])
    with pytest.raises(NetcogError, match=r"absent.*Did you mean 'the_ville/map\.toml'"):
        find_asset("the_ville/mop.toml", [tmp_path / "absent"])


@pytest.mark.parametrize("relative", ["../bases.py", "/bases.py", "C:\\past.csv"])
def test_assets_stay_in_their_folders(relative):
    with pytest.raises(NetcogError, match="outside"):
        find_asset(relative)
