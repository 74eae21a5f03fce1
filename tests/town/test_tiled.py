"""Maps from Tiled. Those in saved/ are the manual's example, as Tiled 1.8.2 exported it."""

import base64
import json
import zlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from netcog.town.sources.problems import Findings
from netcog.town.sources.tiled.document import Shape
from netcog.town.sources.tiled.shapes import covered, outline
from netcog.town.sources.tiled.town_map import read_tiled

SAVED = Path(__file__).with_name("saved")
EXAMPLE = Path(__file__).parents[2] / "docs/examples/brook/map.tmx"


def read(path):
    findings, town_map = Findings(), None
    with findings.at(path):
        town_map = read_tiled(path, findings)
    return town_map, "\n".join(map(str, findings.mistakes)), "\n".join(map(str, findings.notes))


def box(name, x, y, width, height, **more):
    return {
        "name": name,
        "x": x * 10,
        "y": y * 10,
        "width": width * 10,
        "height": height * 10,
    } | more


def shapes(name, *objects, **more):
    return {"type": "objectgroup", "name": name, "objects": objects} | more


def tiles(name, data, **more):
    return {"type": "tilelayer", "name": name, "width": 8, "height": 4, "data": data} | more


@pytest.fixture
def drawn(tmp_path):
    """Reads a map of 8 by 4 tiles that has a hall on its left half, and the given layers."""

    def draw(*layers, **more):
        size = {"width": 8, "height": 4, "tilewidth": 10, "tileheight": 10}
        hall = shapes("Buildings", box("Hall", 0, 0, 4, 4))
        path = tmp_path / "map.tmj"
        document = {"orientation": "orthogonal", "layers": [hall, *layers]}
        document["properties"] = [{"name": "world", "value": "W"}]
        path.write_text(json.dumps(document | size | more))
        return read(path)

    return draw


def test_the_manuals_map():
    town_map, mistakes, notes = read(EXAMPLE)
    assert (mistakes, notes) == ("", "")
    assert [town_map.ground[y * 30 : y * 30 + 30] for y in (4, 6, 8, 11, 12)] == [
        ".#_________#...#_______#......",
        ".###_#######...####_####......",
        "=" * 30,
        ".#______#................~~~..",
        ".#______#...............~~~~~.",
    ]
    assert {room: place.objects for room, place in town_map.places.items()} == {
        "Brook:Cottage:Cottage": ("bed", "desk"),
        "Brook:Green:Green": ("bench",),
        "Brook:Mill House:bedroom": ("bed",),
        "Brook:Mill House:kitchen": ("table",),
        "Brook:Tea Room:Tea Room": ("counter", "table"),
    }
    assert town_map.tiles_of["Brook:Cottage:Cottage:desk"] == [(2, 14), (3, 14)]
    assert town_map.address_at((1, 10)) == "Brook:Cottage"


@pytest.mark.parametrize("name", ["zlib.tmj", "gzip.tmx"])
def test_compressed_flipped_and_hidden_tiles_make_the_same_map(name):
    assert read(SAVED / name) == read(EXAMPLE)


def test_an_infinite_map_in_a_shifted_group_is_cut_to_what_is_drawn():
    finite, infinite = read(EXAMPLE)[0], read(SAVED / "infinite.tmx")[0]
    assert (infinite.width, infinite.height) == (32, 17)
    assert infinite.tiles_of == {
        address: [(x + 1, y) for x, y in own] for address, own in finite.tiles_of.items()
    }


def test_shapes_of_every_kind(drawn, tmp_path):
    (tmp_path / "art.tsx").write_text('<tileset objectalignment="topleft"/>')
    (tmp_path / "cot.tx").write_text(
        '<template><object name="BED" width="20" height="10"/></template>'
    )
    corners = [{"x": x, "y": y} for x, y in ((0, 0), (22, 0), (0, 22))]
    town_map, mistakes, notes = drawn(
        shapes(
            "objects",
            {"template": "cot.tx", "x": 0, "y": 30},
            box("rug", 0, 0, 0, 0, polygon=corners),
            box("lamp", 3.2, 0.2, 0, 0, point=True),
            box("shelf", 4, 2, 2, 1, rotation=90),
            box("", 2, 1, 1, 1, gid=0x80000001, type="stool"),
            box("chest", 2, 2, 1, 1, gid=5),
            box("", 1, 1, 1, 1),
            box("bench", 6, 1, 1, 1),
        ),
        tiles("Flowers", "never decoded"),
        tilesets=[{"firstgid": 1, "source": "lost.tsx"}, {"firstgid": 5, "source": "art.tsx"}],
    )
    assert {address[12:]: own for address, own in town_map.tiles_of.items() if address[12:]} == {
        "bed": [(0, 3), (1, 3)],
        "rug": [(0, 0), (1, 0), (0, 1)],
        "lamp": [(3, 0)],
        "shelf": [(3, 2), (3, 3)],
        "stool": [(2, 0)],
        "chest": [(2, 2)],
    }
    assert not mistakes
    for words in ("has no name", "'bench' at tile [6, 1] lies in no room", "'Flowers': this is"):
        assert words in notes


def test_doors_open_walls_paths_bridge_water_and_corners_are_filled_in(drawn):
    town_map, mistakes, _ = drawn(
        shapes("doors", box("", 3, 2, 1, 1)),
        shapes("Road 2", box("", 4, 2, 4, 1)),
        shapes("blue", box("", 5, 0, 1, 4), **{"class": "water"}),
        {"type": "group", "name": "walls", "layers": [shapes("east", box("", 3, 0, 1, 4))]},
        tiles("Collisions", [0, 7, *[0] * 6, 7, *[0] * 23]),
    )
    assert not mistakes
    assert town_map.ground == "".join(["##_#.~..", "#__#.~..", "____====", "___#.~.."])


def test_touching_shapes_make_one_building_and_a_small_room_lies_on_a_large_one(drawn):
    town_map, mistakes, _ = drawn(
        shapes("buildings", box("hall", 4, 0, 2, 1)),
        shapes("rooms", box("nook", 0, 0, 1, 1), box("floor", 0, 0, 8, 4)),
    )
    assert not mistakes
    assert {room: len(own) for room, own in town_map.tiles_of.items()} == {
        "W:Hall:nook": 1,
        "W:Hall:floor": 17,
    }


def test_when_no_house_has_a_door_each_is_reported(drawn):
    huts = shapes("buildings", box("A", 0, 0, 2, 2), box("B", 6, 0, 2, 2))
    walls = shapes("walls", box("", 1, 0, 1, 2), box("", 6, 0, 1, 2), box("", 0, 1, 8, 1))
    assert drawn(layers=[huts, walls])[1].count("nobody can walk") == 2


BOMB = base64.b64encode(zlib.compress(bytes(5_000_000))).decode()


@pytest.mark.parametrize(
    ("layer", "message"),
    [
        (shapes("buildings", box("hall", 6, 0, 2, 2)), "[6, 0] has the name of another building"),
        (shapes("buildings", box("Inn", 3, 1, 2, 2)), "'Inn' at tile [3, 1] overlaps 'Hall'"),
        (shapes("buildings", box("Inn", 9, 9, 2, 2)), "has no open tile on the map"),
        (shapes("buildings", box("", 5, 1, 2, 2, id=7)), "object 7: the building at tile [5, 1]"),
        (shapes("buildings", box("Inn", 0, 0, 1e6, 1e6)), "too large"),
        (shapes("rooms", box("den", 5, 1, 2, 2)), "lies in no building"),
        (shapes("rooms", box("a", 0, 0, 2, 2), box("b", 0, 0, 2, 2)), "'a' at tile [0, 0] is cov"),
        (shapes("walls", box("", 0, 0, 0, 0, polyline=[])), "a line covers no tiles"),
        (shapes("objects", {"template": "lost.tx"}), "choose Detach"),
        (tiles("walls", "", encoding="base64", compression="zstd"), "Tile Layer Format to CSV"),
        (tiles("walls", BOMB, encoding="base64", compression="zlib"), "not hold 8 by 4 tiles"),
        (tiles("walls", [0, None]), "layer 'walls': it does not hold"),
    ],
)
def test_a_mistake_is_named_with_its_place(drawn, layer, message):
    assert message in drawn(layer)[1]


def test_a_map_that_cannot_be_used_says_how_to_save_it(drawn, tmp_path):
    assert "set Orientation to Orthogonal" in drawn(orientation="isometric")[1]
    assert "1,000 tiles a side" in drawn(width=100_000)[1]
    assert "Add an object layer named 'buildings'" in drawn(layers=[])[1]
    (path := tmp_path / "map.tmx").write_text('<!DOCTYPE m [<!ENTITY a "aa">]><map width="&a;"/>')
    assert "not XML as Tiled writes it" in read(path)[1]


@given(st.integers(-9, 9), st.integers(-9, 9), st.integers(1, 6), st.integers(1, 6), st.data())
def test_a_rectangle_drawn_a_little_off_the_grid_covers_the_same_tiles(x, y, width, height, data):
    slips = [data.draw(st.floats(-0.2, 0.2)) for _ in range(4)]
    rough = {"x": x, "y": y, "width": width, "height": height}
    shape = Shape(**{key: value + slips.pop() for key, value in rough.items()})
    assert covered(outline(shape, "")) == {
        (column, row) for column in range(x, x + width) for row in range(y, y + height)
    }


def test_an_object_takes_its_class_from_its_tile(drawn, tmp_path):
    (tmp_path / "beds.tsx").write_text('<tileset><tile id="1" type="bed"/></tileset>')
    town_map, mistakes, _ = drawn(
        shapes("objects", box("", 0, 4, 1, 1, gid=2), box("", 2, 1, 1, 1, gid=9)),
        tilesets=[
            {"firstgid": 1, "source": "beds.tsx"},
            {"firstgid": 9, "tiles": [{"id": 0, "class": "stool"}]},
        ],
    )
    assert {address[12:] for address in town_map.tiles_of} == {"", "bed", "stool"}
    assert not mistakes
