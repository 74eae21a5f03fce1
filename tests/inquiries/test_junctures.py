"""Junctures in towns whose answer is known by construction."""

from collections import namedtuple
from itertools import combinations, pairwise
from types import SimpleNamespace

import pytest

import netcog
from netcog.junctures.candidates import candidates_in
from netcog.store import eventlog, spread
from netcog.store.runfile import RunFile
from support.runs import hash_of, read_rows

NEWS = "The old bridge will be closed all summer."
RELAY = '''
from netcog import ext

@ext.model
class Relay(ext.System):
    """Each minute, whoever has news may tell a neighbour. A's and B's meet only through Go."""

    is_joined: ext.Setting[bool] = False
    every = 6

    def cast(self):
        return ["Go", *(f"{side}{n}" for side in "AB" for n in range(5))]

    def step(self, town):
        for name in [one for one in town.people if town.news(one)]:
            is_open = self.is_joined or name == "Go"
            near = [one for one in town.people if is_open or one[0] in (name[0], "G")]
            if town.chance(name).happens(0.3, "tells"):
                listener = town.chance(name).choose(near, "whom")
                town.deliver(name, [listener], town.news(name)[0].claims[0].detail)
'''


@pytest.fixture
def relay(cli, storage, tmp_path):
    (tmp_path / "relay.py").write_text(RELAY)

    def junctures(*settings):
        plugin = ("--plugin", tmp_path / "relay.py")
        cli("run", "a", "--from", "relay", "--steps", 0, *settings, *plugin)
        cli("tell", "a", "A0", NEWS, "--label", "bridge", *plugin)
        cli("run", "a", "--steps", 900, *plugin)
        before = hash_of(storage, "a")
        found = cli("junctures", "a", "bridge", "--json", *plugin).json
        assert (hash_of(storage, "a"), storage.run_names()) == (before, ["a"])
        return found

    return junctures


def test_the_one_go_between_is_critical(relay, storage):
    found = relay()
    (go,) = (one for one in found["junctures"] if one["juncture"] == "Go passes it on at all")
    assert (go["finding"], go["knowers"], go["knowers_high"]) == ("critical", -5, -5)
    assert found["answer"].startswith("Critical: Go passes it on at all.")
    forks = read_rows(storage.survey_dir("a") / "junctures-bridge" / "forks.csv")
    assert len({one["hours_free"] for one in forks if one["juncture"] == go["juncture"]}) > 5


def test_where_all_can_tell_all_none_is_critical(relay):
    found = relay("--set", "relay.is_joined=true")
    assert found["answer"].startswith("None was critical.")
    assert {one["knowers"] for one in found["junctures"]} == {0}


def test_a_crossing_far_from_the_source_is_a_candidate(monkeypatch):
    """A line of four who all talk with each other leads to Go, and only Go talks with X and Y."""
    chain = ["S", "A", "B", "C", "Go", "X", "Y"]
    heard = namedtuple("Hearing", "name source step event utterance channel")
    told = enumerate(pairwise([None, *chain]))
    hearings = {name: heard(name, source, at, at, at, "talk") for at, (source, name) in told}
    monkeypatch.setattr(eventlog, "conversations", lambda *_: ())
    monkeypatch.setattr(eventlog, "count_by_pair", lambda _: [*combinations(chain[:5], 2)])
    monkeypatch.setattr(
        eventlog,
        "event_numbered",
        lambda _, at: SimpleNamespace(agent=chain[at - 1], step=at, id=at),
    )
    found = candidates_in(None, SimpleNamespace(hearings=hearings, sources=["S"]), 2)
    assert [one.says for one in found] == [
        *("S tells A", "Go tells X"),
        *("A passes it on at all", "Go passes it on at all"),
    ]


def test_in_a_town_a_blocked_go_between_keeps_the_news_from_the_other_side(cli, storage, assets):
    cli("town", "new", "two", "--agents", 10, "--communities", 2, "--mixing", 0, "--brokers", 1)
    planted = read_rows(assets / "two" / "planted.csv")
    (broker,) = (one for one in planted if one["role"] == "broker")
    near = [one["name"] for one in planted if one["community"] == broker["community"]]
    with netcog.start_run("a", "two") as run:
        run.tell(NEWS, [next(name for name in near if name != broker["name"])], label="bridge")
        run.step(8640)
    with RunFile.open(storage.folder_of("a")) as file:
        story = spread.stories(file, 8640)["bridge"]
        first = candidates_in(file, story, 1)
    far = story.hearings.keys() - near
    assert far
    assert all(far <= {one.name for one in candidate.hung} for candidate in first)
    found = cli("junctures", "a", "bridge", "--candidates", 1, "--streams", 2, "--json").json
    assert found["answer"].startswith("There are too few streams")
    assert found["junctures"][-1]["juncture"] == f"{broker['name']} passes it on at all"
    forks = read_rows(storage.survey_dir("a") / "junctures-bridge" / "forks.csv")
    assert all(
        int(one["knowers_blocked"]) <= len(near) < int(one["knowers_free"]) for one in forks[-2:]
    )
    assert "no story 'brige'" in cli("junctures", "a", "brige").err
    assert "nothing to test" in cli("junctures", "a", "bridge", "--until", 2).err
