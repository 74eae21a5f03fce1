"""From a document to a town that has heard of it, without ever losing an edit."""

import tomllib
from collections import Counter, defaultdict
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

import netcog
from netcog.scenario.reading import Reading
from netcog.scenario.schema import Provision, Scenario, read_scenario
from netcog.scenario.writing import is_edited, write_scenario
from netcog.town.sources.bases import load_base
from netcog.town.sources.generated.districts import districts_of
from netcog.town.sources.generated.people import populate
from netcog.town.sources.generated.recipe import Recipe
from netcog_analysis.base.errors import NetcogError
from support.runs import read_rows
from support.spreading import opinions_of, stories_of

STAKES = ("--stake", "tenants=0.8", "--stake", "Landlord=-0.8")
DRAFT = ("scenario", "rent cap.md", "rents.csv")


@pytest.fixture
def path(tmp_path, monkeypatch):
    """Where the scenario of the documents in the working folder goes."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / DRAFT[1]).write_text("# Rent Cap\n\nLandlords shall not raise what tenants pay.\n")
    (tmp_path / DRAFT[2]).write_text("year,rent\n2020,800\n2022,1000\n")
    return tmp_path / "rent-cap.scenario.toml"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_stakes_are_the_user_s_to_give_and_an_edit_is_never_lost(cli, path, storage):
    refused = cli(*DRAFT, "--run")
    assert (refused.code, storage.root.exists()) == (1, False)
    assert "does not say who gains or loses" in refused.err
    assert "--stake" in refused.err
    assert cli(*DRAFT, *STAKES).code == 0
    assert read_scenario(path).policy.stakes == {"Landlords": -0.8, "Tenants": 0.8}
    protocol = path.with_name("rent-cap.protocol.toml")
    edit(protocol, "replicates = 6", "replicates = 7")
    assert "protocol.toml has been edited" in cli(*DRAFT, *STAKES, "--agents", 9).err
    edit(path, "stake = 0.8", "stake = 0.3")
    assert "scenario.toml has been edited" in cli(*DRAFT).err
    assert "+0.3 (gain)" in cli("scenario", path).out
    assert "replicates = 7" in protocol.read_text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("stake = 0.8", "stake = 8", "group 'Tenants', stake: this should be less than or equal"),
        ("stake = 0.8", "steak = 0.8", "group 'Tenants': unknown key 'steak'. Did you mean"),
        ("stake = 0.8", "stake = ", r"not valid TOML.*line \d+"),
        ('"Landlords"', '"tenants"', "'Tenants' is there twice"),
    ],
)
def test_a_mistake_in_the_file_is_given_its_place(cli, path, old, new, message):
    cli(*DRAFT, *STAKES)
    edit(path, old, new)
    with pytest.raises(NetcogError, match=message):
        read_scenario(path)


@given(text=st.text(max_size=60))
def test_any_words_stay_words_in_the_file(tmp_path_factory, text):
    text += '\n"""\nslant = 1'
    scenario = Scenario(title=text, provision=[Provision(text=text, passage=text)])
    path = tmp_path_factory.getbasetemp() / "words.toml"
    write_scenario(path, Reading(scenario, [text], text, [text]))
    read = read_scenario(path, needs_stakes=False)
    assert (read.slant, len(read.provision), is_edited(path)) == (0, 1, False)
    assert read.title.endswith('""" slant = 1')


def test_groups_have_their_shares_and_leanings_and_live_as_far_apart_as_asked():
    groups = [
        {"name": "A", "share": 50, "leaning": -0.5},
        {"name": "B", "share": 49.9, "leaning": 0.5},
        {"name": "C", "share": 0.1},
    ]

    def people_at(segregation):
        recipe = Recipe(agents=200, communities=2, groups=groups, segregation=segregation)
        return populate(recipe, districts_of(recipe))

    for segregation, expected in ((0, 0.5), (0.5, 0.75), (1, 1)):
        people = people_at(segregation)
        assert Counter(one.group_name for one in people) == {"A": 100, "B": 99, "C": 1}
        at_home = mean(one.group_name == "A" for one in people[:100])
        assert at_home == pytest.approx(expected, abs=0.1 * (segregation < 1))
    leanings = sorted(one.leaning for one in people if one.group_name == "A")
    assert (leanings[0], leanings[-1]) == pytest.approx((-0.9, -0.1), abs=0.05)
    assert people[-1].leaning is None


def test_reversing_the_stakes_in_the_file_reverses_the_groups_stances(cli, path, assets, storage):
    cli(*DRAFT, *STAKES)
    edit(path, 'description = ""', 'description = "They live here."')
    assert (
        "Landlords 4, Tenants 4" in cli("town", "new", "t", "--scenario", path, "--agents", 8).out
    )
    town = load_base("t", [assets])
    assert all("They live here." in one.persona.biography for one in town.residents)
    told = {one.owner for one in town.history if one.text.startswith("Rent rose from 800")}
    assert told == set(town.roster)
    planted = read_rows(assets / "t/planted.csv")
    assert len({row["community"] for row in planted}) == 1

    def stances(name):
        opinions, by_group = opinions_of(storage, name), defaultdict(list)
        for row in planted:
            by_group[row["group"]].append(opinions[row["name"]].stance)
        return {group: mean(values) for group, values in by_group.items()}

    netcog.start_run("before", "t").close()
    assert "to 8 people" in cli("announce", "before", path).out
    cli("run", "before", "--steps", 600)
    for old, new in (("= 0.8", "= X"), ("= -0.8", "= 0.8"), ("= X", "= -0.8")):
        edit(path, old, new)
    with netcog.start_run("after", "t") as run:
        run.announce(path)
        run.step(600)
    before, after = stances("before"), stances("after")
    assert min(before["Tenants"], after["Landlords"]) > 0.3
    assert max(before["Landlords"], after["Tenants"]) < -0.3

    netcog.start_run("some", "t").close()
    cli("announce", "some", path, "tenants")
    tenants = {row["name"] for row in planted if row["group"] == "Tenants"}
    assert set(stories_of(storage, "some")["policy"].sources) == tenants


def test_one_flag_runs_the_protocol_to_a_report(cli, path, storage):
    cli(*DRAFT, *STAKES, "--agents", 4, "--replicates", 1)
    for old, new in (("44 hours", "10 minutes"), ("4 hours", "1 minute"), ("12:00", "08:01")):
        edit(path.with_name("rent-cap.protocol.toml"), old, new)
    outcome = cli("scenario", path, "--run", "--jobs", 1)
    assert outcome.code == 0, outcome.err
    assert "Tenants" in (storage.root / "rent-cap/report.html").read_text(encoding="utf-8")


def test_one_flag_leaves_the_protocols_other_size_as_it_was(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("scenario", "--example", "--name", "x", "--agents", 12)
    cli("scenario", "x.scenario.toml", "--replicates", 1)
    saved = tomllib.loads((tmp_path / "x.protocol.toml").read_text(encoding="utf-8"))
    assert (saved["generate"]["agents"], saved["replicates"]) == (12, 1)
