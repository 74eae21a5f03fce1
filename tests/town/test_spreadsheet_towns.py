"""The town of the docs, from its tables to a survey, and the check of its mistakes."""

import csv
import json
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from openpyxl import Workbook

from netcog.store.live import LiveRun
from netcog.town.sources.bases import base_names, load_base
from netcog.town.sources.checking import check_town
from netcog.town.text.names import resolve_names
from netcog.town.text.relations import stated_ties
from netcog.town.town import Habit
from netcog_analysis.base.errors import NetcogError

EXAMPLE = Path(__file__).parents[2] / "docs/examples/brook"
WORKBOOK = Path(__file__).with_name("saved") / "libreoffice.xlsx"
ZOE, MARIA = "Zoë O'Neil", "María de la Cruz"


@pytest.fixture
def brook(assets):
    return Path(shutil.copytree(EXAMPLE, assets / "brook"))


def load(folder):
    return load_base(folder.name, [folder.parent])


def with_cast(folder, content):
    (folder / "ties.csv").unlink(missing_ok=True)
    (folder / "cast.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def test_the_manuals_cast(brook):
    town = load(brook)
    assert "brook" in base_names([brook.parent])
    assert town.roster == ("Ann Lee", "Ann Leeson", "Cher", MARIA, ZOE, "王明")
    _, leeson, cher, _, zoe, _ = (resident.persona for resident in town.residents)
    counter = "Brook:Tea Room:Tea Room:counter"
    assert zoe.routine == (Habit(480, 540, "serving tea", (counter,), 1, True, "weekdays"),)
    assert (
        zoe.daily_plan_req == f"{ZOE} is serving tea at Tea Room from 08:00 to 17:00 on weekdays."
    )
    assert (zoe.age, zoe.group, zoe.home) == (41, "traders", "Brook:Mill House:bedroom")
    assert town.map.address_at(town.residents[4].start_tile) == counter
    assert (leeson.routine[0].start, leeson.routine[0].minutes) == (540, 240)
    assert (cher.age, cher.routine, cher.biography) == (None, (), "")


def test_one_workbook_from_libreoffice_is_the_same_town(brook):
    """It has a title, a formula, and sheets for the history, the ties and a to-do list."""
    expected = load(brook)
    for name in ("cast.csv", "ties.csv"):
        (brook / name).unlink()
    shutil.copy(WORKBOOK, brook / "Our People.xlsx")
    (brook / "~$Our People.xlsx").write_text("Excel's lock")
    town = load(brook)
    assert town.residents == expected.residents
    assert town.history == tuple(replace(one, source="Our People.xlsx") for one in expected.history)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_table_as_saved_in_another_locale(brook, encoding):
    text = (
        "Cast\r\n;;\r\nHOME ;Sociability;name;Sleep;Knows\r\ncottage;0,25;Zoë;11pm-6:30am;green\r\n"
    )
    (zoe,) = load(with_cast(brook, text.encode(encoding))).residents
    assert (zoe.persona.name, zoe.persona.sociability) == ("Zoë", 0.25)
    assert zoe.persona.lifestyle == "Zoë goes to bed at 23:00 and wakes up at 06:30."
    assert zoe.known_rooms == ("Brook:Cottage:Cottage", "Brook:Green:Green")


@pytest.mark.parametrize(("encoding", "is_noted"), [("gbk", True), ("utf-16", False)])
def test_a_table_that_does_not_name_its_encoding_brings_a_note(brook, caplog, encoding, is_noted):
    load(with_cast(brook, "Name,Home\nAl 王明,Cottage".encode(encoding)))
    assert ("cast.csv is not in UTF-8" in caplog.text) == is_noted


def test_a_household_takes_the_bedrooms_in_turn(brook, edit):
    edit(brook / "map.tmx", 'name="table"', 'name="Bed"')
    town = load(with_cast(brook, "Name,Home\nA,Mill House\nB,Mill House\nC,Mill House"))
    homes = [resident.persona.home.split(":")[2] for resident in town.residents]
    assert homes == ["bedroom", "kitchen", "bedroom"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Full name,Home\nAl,Cottage", "columns Name and Home"),
        ("Name,Home\n??,Cottage", "line 2, name: .* no letter"),
        ("Name,Home,Works\nAl,Cottage,Green", "Did you mean 'work'"),
        ("Name,Home,Hours\nAl,Cottage,9-17", "'hours' is given, but no 'work'"),
        ("Name,Home\nAl,Green", "line 2: the home 'Green' has no object named 'bed'"),
        ("Name,House\nAl,Cottage", "columns Name and Home"),
        ("Name,Home\n" + "Al,Cottage\n" * 2001, "1 to 2,000 people"),
    ],
    ids=range(7),
)
def test_a_cast_that_cannot_be_used(brook, content, message):
    with pytest.raises(NetcogError, match=rf"cast\.csv.*{message}"):
        load(with_cast(brook, content))


def test_a_workbook_that_cannot_be_used(brook):
    path = (brook / "cast.csv").rename(brook / "cast.xlsx")
    with pytest.raises(NetcogError, match="cannot be read as a workbook"):
        load(brook)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(51 * 2**20))
    with pytest.raises(NetcogError, match="unpacks to over 50 MB"):
        load(brook)


def test_a_base_may_take_part_of_the_cast_and_leave_out_the_ties(brook):
    bases = f'[few]\npeople = ["{ZOE}", "ann lee"]\n[untied]\nties = false'
    (brook / "bases.toml").write_text(bases, encoding="utf-8")
    few, untied = (load_base(name, [brook.parent]) for name in ("few", "untied"))
    assert [tie.node_b for tie in stated_ties(few.roster, few.history)] == [ZOE]
    assert [one.declared for one in untied.history] == [None] * 4


def test_smallvilles_matrix_can_be_the_map(assets, outside_data):
    folder = assets / "stanford"
    shutil.copytree(outside_data("smallville/assets/the_ville/matrix"), folder / "matrix")
    (al,) = load(with_cast(folder, "Name,Home,Work\nAl,Lin family's house,Hobbs Cafe")).residents
    assert al.persona.home.startswith("the Ville:Lin family's house:")
    assert al.persona.routine[0].places == ("the Ville:Hobbs Cafe:cafe",)


def test_from_the_cast_to_a_survey(brook, cli, storage, edit):
    edit(brook / "cast.csv", "You have met Cher once", "Cher is your friend")
    assert cli("run", "r", "--from", "brook", "--steps", 900).code == 0
    assert cli("shock", "r", "isolate", "zoe\u0308 o\u2019neil").code == 0
    assert cli("survey", "r", "pre").code == 0
    (path,) = storage.survey_dir("r").rglob("background_social_edges.csv")
    rows = csv.reader(path.read_text(encoding="utf-8").splitlines()[1:])
    assert {(a, b): (*row[:3], row[-1][:8]) for a, b, *row in rows if row[3] or row[4]} == {
        ("Ann Lee", "Ann Leeson"): ("1", "0", "family", "conserva"),
        ("Ann Lee", ZOE): ("1", "0", "friend", "declared"),
        ("Cher", ZOE): ("0", "0", "", "declared"),
        (MARIA, "王明"): ("0", "1", "seen", "conserva"),
        (ZOE, "王明"): ("1", "0", "colleague", "declared"),
    }
    with LiveRun(storage, "r") as run:
        memories = [one for one in run.world.streams[ZOE].memories if one.origin == "history"]
    assert {one.text: claim.people for one in memories for claim in one.claims} == {
        "You and Ann Lee are friends": (ZOE, "Ann Lee"),
        "你和王明是同事": (ZOE, "王明"),
    }
    assert "Cher is your friend" in [one.text for one in memories]


def test_a_sound_town_is_checked_by_name_or_path(brook, cli):
    report = cli("town", "check", "brook", "--json").json
    assert (report["ok"], report["buildings"], report["mistakes"]) == (True, 4, [])
    (base,) = report["bases"]
    assert (base["people"], base["ties"], len(base["review"])) == (6, 3, 1)
    assert f"{MARIA} and 王明 (not tied)" in cli("town", "check", EXAMPLE).out
    assert "Did you mean 'brook'" in cli("town", "check", "brok").err
    assert [one.ties for one in check_town("base_the_ville_n15", []).bases] == [31]


def test_all_mistakes_are_reported_at_once(brook, cli, edit):
    edit(brook / "map.tmx", "0,1,1,1,0,1,1,1,1,0,0", "0,1,1,1,1,1,1,1,1,0,0")
    (brook / "cast.csv").unlink()
    (brook / "ties.csv").write_text(
        "Source,Target,Tie,Statement\nAl,Bo,yes\nBo,Al,no\nAl,Al\nEd,Fay\nAl,Cy,maybe\nBo,Cy,,Pals"
    )
    book = Workbook()
    for row in [
        ["Name", "Home", "Age", "Work", "History"],
        ["Al", "Cottage", "old", "Tea Rom"],
        ["Bo", None, 30, None, "Di is your friend"],
        ["AL", "Mill House"],
        ["Cy", "Castle"],
    ]:
        book.active.append(row)
    book.save(brook / "cast.xlsx")
    (brook / "history.csv").write_text("Name,Whisper\nDi,You sing\nAl,You row\nGus,You bake")
    outcome = cli("town", "check", "brook", "--json")
    report = json.loads(outcome.out)
    expected = [
        ("map.tmx", "building 'Cottage'", "nobody can walk to the room 'Cottage' at tile [2, 11]"),
        ("cast.xlsx", "sheet 'Sheet', row 2, age", "valid integer"),
        ("cast.xlsx", "sheet 'Sheet', row 2", "Did you mean 'Tea Room'"),
        ("cast.xlsx", "sheet 'Sheet', row 3, home", "missing"),
        ("cast.xlsx", "sheet 'Sheet', row 4", "'AL' is there twice, first as sheet 'Sheet', row 2"),
        ("cast.xlsx", "sheet 'Sheet', row 5", "no place 'Castle'"),
        ("ties.csv", "line 3", "line 2 says the opposite"),
        ("ties.csv", "line 4", "needs two people"),
        ("ties.csv", "line 5", "'Ed'"),
        ("ties.csv", "line 5", "'Fay'"),
        ("ties.csv", "line 6", "Write yes or no"),
        ("ties.csv", "line 7", "needs both names"),
        ("history.csv", "line 2", "'Di'"),
        ("history.csv", "line 4", "'Gus'"),
    ]
    assert (outcome.code, report["ok"]) == (1, False)
    for found, (file, place, words) in zip(report["mistakes"], expected, strict=True):
        assert (Path(found["file"]).name, found["place"]) == (file, place)
        assert words in found["problem"]
    assert "'Di is your friend' names nobody" in report["notes"][0]["problem"]
    assert (
        "4 more mistakes. 'netcog town check brook'"
        in cli("run", "r", "--from", "brook", "--steps", 1).err
    )


def test_a_misnamed_file_is_not_passed_over_in_silence(brook):
    (brook / "ties.csv").rename(brook / "ties.csv.csv")
    (brook / "~$cast.xlsx").touch()
    notes = check_town("brook", [brook.parent]).findings.notes
    assert [one.file.name for one in notes if "name it map" in one.problem] == ["ties.csv.csv"]


def test_a_listed_name_may_have_a_comma():
    roster, typed = ("Al King", "Al King, Jr.", "Cher"), "al king, jr.,Cher, Al King"
    assert resolve_names(typed.split(","), roster) == ["Al King, Jr.", "Cher", "Al King"]


def test_one_towns_mistake_is_not_blamed_on_another(brook):
    (broken := brook.with_name("broken")).mkdir()
    (broken / "bases.toml").write_text("[")
    assert not check_town("brook", [brook.parent]).findings.mistakes
    assert len(load(brook).residents) == 6
    problems = [one.problem for one in check_town("broken", [brook.parent]).findings.mistakes]
    assert [problem[:16] for problem in problems] == [
        "the file is not ",
        "there is no map.",
        "there is no cast",
    ]
