import json
from datetime import datetime

import pytest

from netcog.store.smallville.saved import read_saved_run
from netcog.town.map.flood_fill import open_tiles, regions
from netcog.town.sources.history import read_history
from netcog.town.town import Faculties
from netcog_analysis.base.errors import NetcogError

MEMORY = "storage/tiny/personas/Ann Lee/bootstrap_memory"
META = "storage/tiny/reverie/meta.json"
POSITIONS = "storage/tiny/environment/0.json"
MATRIX = "assets/dell/matrix"
TEXTS = ("innate", "learned", "currently", "lifestyle", "daily_plan_req")
# One row of tiles: a lawn with a stray bed, a bedroom, a wall, a sealed cellar and a sealed lawn.
FILES = {
    META: {
        "start_date": "March 1, 2024",
        "sec_per_step": 10,
        "maze_name": "dell",
        "persona_names": ["Ann Lee"],
        "step": 0,
        "added_by_a_fork": True,
    },
    POSITIONS: {"Ann Lee": {"maze": "dell", "x": 1, "y": 0}},
    f"{MEMORY}/scratch.json": {
        **{key: f"her {key}" for key in TEXTS},
        "age": 30,
        "living_area": "Dell:hut:bedroom",
        "vision_r": 4,
        "att_bandwidth": 3,
        "retention": 5,
        "recency_w": 1,
        "relevance_w": 2,
        "importance_w": 3,
        "recency_decay": 0.99,
        "importance_trigger_max": 250,
    },
    f"{MEMORY}/spatial_memory.json": {"Dell": {"hut": {"cellar": [], "attic": []}}},
    f"{MEMORY}/associative_memory/nodes.json": {},
    f"{MATRIX}/maze_meta_info.json": {"maze_width": 6, "maze_height": 1},
    f"{MATRIX}/maze/collision_maze.csv": "0, 0, 0, 9, 0, 0",
    f"{MATRIX}/maze/sector_maze.csv": "0, 2, 2, 2, 2, 0",
    f"{MATRIX}/maze/arena_maze.csv": "-1, 3.0e+00, 3, 3, 4, 0",
    f"{MATRIX}/maze/game_object_maze.csv": "5, 0, 5, 5, 0, 77",
    f"{MATRIX}/special_blocks/world_blocks.csv": "1, Dell",
    f"{MATRIX}/special_blocks/sector_blocks.csv": "2, Dell, hut ",
    f"{MATRIX}/special_blocks/arena_blocks.csv": "3, Dell, hut, bedroom\n4, Dell, hut, cellar\n",
    f"{MATRIX}/special_blocks/game_object_blocks.csv": "5, Dell, <all>, bed",
}


def read_base_town(folder, assets):
    return read_saved_run(folder, assets).town


@pytest.fixture
def tiny(tmp_path):
    for name, content in FILES.items():
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
    return tmp_path / "storage" / "tiny"


def test_a_small_town_with_the_quirks_of_stanfords(tiny):
    town = read_base_town(tiny, [])
    assert (town.name, town.start, town.history) == ("tiny", datetime(2024, 3, 1, 8), ())
    assert town.map.ground == ".__##^"
    assert town.map.tiles_of == {
        "Dell:hut:bedroom": [(1, 0), (2, 0)],
        "Dell:hut:bedroom:bed": [(2, 0)],
    }
    (ann,) = town.residents
    assert (ann.start_tile, ann.known_rooms) == ((1, 0), ("Dell:hut:bedroom",))
    assert ann.faculties == Faculties(4, 3, 5, 1, 2, 3, 0.99, 250)
    assert all(getattr(ann.persona, key) == f"her {key}" for key in TEXTS)


@pytest.mark.parametrize("entry", ["", "dell", "dell/matrix"])
def test_assets_may_be_given_at_any_depth(tiny, tmp_path, entry):
    moved = (tmp_path / "assets").rename(tmp_path / "elsewhere")
    with pytest.raises(NetcogError, match="--assets DIR"):
        read_base_town(tiny, [])
    assert read_saved_run(tiny, [moved / entry]).map_folder == moved / "dell"


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (META, '"step": 0', '"step": -1', "step: "),
        (
            f"{MEMORY}/associative_memory/nodes.json",
            "{}",
            '{"node_1": {}}',
            "node_1, node_count: .*missing",
        ),
        (META, ": 10", ": 0", "sec_per_step"),
        (META, '"dell"', '"../dell"', "maze_name: .*plain name"),
        (META, '"Ann Lee"', '".."', "persona_names 1: .*plain name"),
        (META, '"Ann Lee"', '"Ann Lee", "Ann Lee"', "there twice"),
        (META, "March 1", "1 March", "start_date"),
        (META, "}", "", "not valid JSON"),
        (POSITIONS, "Ann Lee", "Bo Chen", "no position for Ann Lee"),
        (POSITIONS, '"x": 1', '"x": -1', r"is at \[-1, 0\]"),
        (f"{MEMORY}/scratch.json", '"age"', '"years"', "age: this is missing"),
        (f"{MEMORY}/scratch.json", "0.99", "NaN", "recency_decay"),
        (f"{MEMORY}/scratch.json", "hut", "hat", "not in a building that can be reached"),
        (f"{MEMORY}/spatial_memory.json", '{"hut"', '{"x": 1, "hut"', "Dell, x: .*table"),
        (f"{MATRIX}/maze_meta_info.json", "6", "60000", "maze_width: .*1000"),
        (f"{MATRIX}/maze/sector_maze.csv", "0, ", "", "has 5 tiles"),
        (f"{MATRIX}/maze/sector_maze.csv", "2", "two", "cell 2 is 'two'"),
        (f"{MATRIX}/special_blocks/sector_blocks.csv", "2", "8", "names none of the ids"),
        (f"{MATRIX}/special_blocks/arena_blocks.csv", "cellar", "a:b", "line 2: .*':'"),
        (f"{MATRIX}/special_blocks/world_blocks.csv", "1, Dell", "", "names no world"),
    ],
)
def test_the_file_at_fault_is_named(tiny, tmp_path, edit, file, old, new, message):
    edit(tmp_path / file, old, new)
    with pytest.raises(NetcogError, match=f"{(tmp_path / file).name}.*{message}"):
        read_base_town(tiny, [])


@pytest.mark.parametrize(
    "file", [one for one in FILES if not one.endswith(("nodes.json", "memory.json"))]
)
def test_a_missing_file_is_named(tiny, tmp_path, file):
    (tmp_path / file).unlink()
    with pytest.raises(NetcogError, match=(tmp_path / file).name):
        read_base_town(tiny, [])


@pytest.mark.parametrize(
    ("base", "people", "statements"), [("n25", 25, 248), ("isabella_maria_klaus", 3, 15)]
)
def test_stanfords_own_bases(outside_data, base, people, statements):
    folder = outside_data(f"smallville/storage/base_the_ville_{base}")
    saved = read_saved_run(folder, [])
    town = saved.town
    assert len(town.roster) == people
    assert list(town.roster) == sorted(town.roster)
    assert len(town.map.places) == 63
    assert len(regions(open_tiles(town.map.ground, town.map.width))) == 1
    for resident in town.residents:
        assert "bed" in town.map.places[resident.persona.home].objects
        assert len(resident.known_rooms) > 5
    history = saved.map_folder / f"agent_history_init_n{people}.csv"
    assert len(read_history(history, town.roster)) == statements


def test_what_smallville_would_load_is_imported_with_notes(tiny, tmp_path):
    scratch = FILES[f"{MEMORY}/scratch.json"] | {"living_area": "Elsewhere:Hut", "age": "30 or so"}
    (tmp_path / MEMORY / "scratch.json").write_text(json.dumps(scratch))
    (tmp_path / MEMORY / "spatial_memory.json").unlink()
    (tmp_path / POSITIONS).write_text(json.dumps({"Ann Lee": {"x": 3, "y": 0}}))
    town = read_base_town(tiny, [])
    (ann,) = town.residents
    assert (ann.persona.home, ann.persona.age, ann.start_tile) == ("Dell:hut:bedroom", 30, (2, 0))
    assert [note.partition(",")[0] for note in town.notes] == [
        *("0.json", "scratch.json", "spatial_memory.json")
    ]


def test_every_problem_is_listed_at_once(tiny, tmp_path):
    scratch = FILES[f"{MEMORY}/scratch.json"] | {"living_area": "Dell:palace"}
    (tmp_path / MEMORY / "scratch.json").write_text(json.dumps(scratch))
    (tmp_path / MEMORY / "associative_memory/nodes.json").write_text("{")
    with pytest.raises(NetcogError, match=r"(?s)nodes.json.*not valid JSON.*Dell:palace"):
        read_base_town(tiny, [])
