"""Overhearing, and conversations of more than two."""

from collections import Counter
from itertools import combinations

import pytest

import netcog
from netcog.store import eventlog
from netcog.store.live import LiveRun
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage
from netcog_analysis.base import formats
from support.runs import N15, hash_of, read_rows, talks_of

SETTINGS = {"town": {"earshot": 6, "group_size": 4, "witnessing": False}}


@pytest.fixture(scope="module")
def lively(tmp_path_factory):
    storage = Storage.at(tmp_path_factory.mktemp("lively"))
    with netcog.start_run("run", N15, storage=storage.root, settings=SETTINGS) as run:
        run.step(1800)
        for mind in ("rules", "oracle", "exposed"):
            run.survey(mind, mind=mind, instruments="micro_tie_interaction")
    return storage


def yeses(storage, wave):
    rows = read_rows(formats.wave_path(storage.survey_dir("run"), wave))
    tied = (row for row in rows if row["value"] == "1")
    return {(row["respondent"], *sorted((row["target_j"], row["target"]))) for row in tied}


def test_both_are_off_unless_chosen(morning_storage):
    talks = talks_of(morning_storage, "morning")
    assert {(len(talk.speakers), len(talk.overhearers)) for talk in talks} == {(2, 0)}


def test_a_group_takes_turns_and_is_a_tie_of_each_two_members(lively):
    talks = talks_of(lively, "run")
    assert {len(talk.speakers) for talk in talks} == {2, 3, 4}
    for talk in talks:
        assert [line.agent for line in talk.utterances] == [*talk.speakers * 12][
            : len(talk.utterances)
        ]
    counts = Counter(pair for talk in talks for pair in combinations(sorted(talk.speakers), 2))
    edges = read_rows(formats.edges_path(lively.survey_dir("run"), 1800))
    on_file = {(row["node_a"], row["node_b"]): int(row["count_cumulative"]) for row in edges}
    assert +Counter(on_file) == counts
    assert {(a, b) for _, a, b in yeses(lively, "oracle")} == set(counts)


def test_someone_drawn_in_at_the_step_of_their_own_arrival_waits_for_their_turn(tmp_path):
    settings = {"town": {"earshot": 4, "group_size": 4}}
    with netcog.start_run("run", "base_the_ville_n25", storage=tmp_path, settings=settings) as run:
        run.step(900)
    for talk in talks_of(Storage.at(tmp_path), "run"):
        speakers = [line.agent for line in talk.utterances]
        assert speakers == [*talk.speakers * 12][: len(speakers)]


def test_whoever_overhears_is_within_earshot_and_remembers_who_talked(lively):
    talks = [talk for talk in talks_of(lively, "run") if talk.overhearers]
    assert len(talks) > 5
    with LiveRun(lively, "run") as run, RunFile.open(lively.folder_of("run")) as file:
        for talk in talks:
            for name, line in talk.overhearers.items():
                tiles = [eventlog.tile_at(file, one, line.step) for one in (name, line.agent)]
                assert max(abs(a - b) for a, b in zip(*tiles, strict=True)) <= 6
                assert name not in talk.speakers
                texts = [m.text for m in run.world.streams[name].memories if m.event == talk.event]
                assert [text.startswith("Overheard: ") for text in texts] == [True]


def test_each_has_its_route_and_no_answer_goes_beyond_exposure(lively):
    rows = read_rows(formats.exposure_path(lively.survey_dir("run"), "rules"))
    logged = [row for row in rows if row["method"] == "log"]
    talks = talks_of(lively, "run")
    expected = {
        "in_group": {
            (name, *pair) for t in talks for pair in t.pairs for name in {*t.speakers} - {*pair}
        },
        "overheard": {(name, *pair) for t in talks for pair in t.pairs for name in t.overhearers},
    }
    for route, known in expected.items():
        its = (row for row in logged if row["route"] == route)
        assert {(row["respondent"], row["node_a"], row["node_b"]) for row in its} == known
        assert known & yeses(lively, "rules")
    assert any(row["route"] == "overheard" and row["method"] != "log" for row in rows)
    assert yeses(lively, "rules") <= yeses(lively, "exposed") <= yeses(lively, "oracle")


def test_it_is_the_same_from_a_fork_in_the_middle_of_a_group_and_replays(lively, storage, cli):
    group = next(talk for talk in talks_of(lively, "run") if len(talk.speakers) > 2)
    with netcog.start_run("half", N15, settings=SETTINGS) as run:
        run.step(group.step + 7)
    with netcog.start_run("rest", "half") as run:
        run.step(1800 - group.step - 7)
    assert hash_of(storage, "rest") == hash_of(lively, "run")
    assert cli("replay", "rest").code == 0


def test_nobody_who_is_isolated_is_drawn_into_a_group(lively, storage):
    groups = [talk for talk in talks_of(lively, "run") if len(talk.speakers) > 2]
    name = groups[0].speakers[2]
    with netcog.start_run("run", N15, settings=SETTINGS) as run:
        run.step(groups[0].step - 1)
        run.shock("isolate", name, force=True)
        run.step(600)
    assert not [t for t in talks_of(storage, "run") if name in t.speakers and t.id >= groups[0].id]


def test_true_does_not_pass_for_an_earshot_of_one_tile(storage):
    with pytest.raises(netcog.NetcogError, match="earshot takes a number"):
        netcog.start_run("a", "base_the_ville_n8", settings={"town": {"earshot": True}})
