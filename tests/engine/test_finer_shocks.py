"""Cutting, introducing, isolating several, bringing in a newcomer and planting a rumour."""

from itertools import combinations

import pytest

import netcog
from netcog import NetcogError
from netcog.store import eventlog
from netcog.store.live import LiveRun
from netcog_analysis.base import formats
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.measures.attribution import Asked, label_wave
from netcog_analysis.measures.truths import Truth
from support.runs import N8, read_rows, talks_of

DAY = 8640
KLAUS, MARIA, HAILEY = "Klaus Mueller", "Maria Lopez", "Hailey Johnson"


def pairs_since(storage, run, step):
    return {pair for talk in talks_of(storage, run) if talk.step > step for pair in talk.pairs}


def test_a_cut_stops_one_tie_alone_until_it_is_restored(storage, cli):
    with netcog.start_run("run", N8) as run:
        run.act("cut", one=MARIA, other=KLAUS)
        with pytest.raises(NetcogError, match="cut already"):
            run.act("cut", one=KLAUS, other=MARIA)
        run.step(DAY)
    pairs = pairs_since(storage, "run", 0)
    assert (KLAUS, MARIA) not in pairs
    assert {KLAUS, MARIA} <= {name for pair in pairs for name in pair}
    assert cli("act", "run", "restore", KLAUS, MARIA).code == 0
    assert "is not cut" in cli("act", "run", "restore", KLAUS, MARIA).err
    cli("run", "run", "--steps", DAY // 2)
    assert (KLAUS, MARIA) in pairs_since(storage, "run", DAY)


def test_two_who_are_introduced_talk_within_the_hour(morning):
    talked = pairs_since(morning, "morning", 0)
    with netcog.start_run("control", "morning") as run:
        run.step(360)
        roster = run.true_network().nodes
    apart = set(combinations(sorted(roster), 2)) - talked - pairs_since(morning, "control", 0)
    one, other = min(apart)
    with netcog.open_run("morning") as run:
        run.act("introduce", one=one, other=other)
        run.step(360)
    assert [talk.speakers for talk in talks_of(morning, "morning")].count((one, other)) == 1


def test_several_are_isolated_at_once_and_released_one_by_one(storage):
    with netcog.start_run("run", N8) as run:
        run.act("isolate_group", people=[KLAUS, MARIA, HAILEY])
        run.step(1800)
        run.act("release_group", people=[KLAUS])
        run.step(DAY // 2)
    steps = {name: talk.step for talk in talks_of(storage, "run")[::-1] for name in talk.speakers}
    assert steps[KLAUS] > 1800
    assert len(steps) == 6
    assert not {MARIA, HAILEY} & set(steps)


def test_a_newcomer_is_unknown_and_absent_until_brought_in(storage, cli):
    with netcog.start_run("run", N8, settings={"town": {"dormant": "klaus mueller"}}) as run:
        run.step(900)
        assert run.status()["removed"] == []
        with pytest.raises(NetcogError, match="Maria Lopez is not waiting to arrive"):
            run.act("newcomer", name=MARIA)
        with pytest.raises(NetcogError, match="has not yet arrived"):
            run.tell("The bridge is shut.", [KLAUS])
    with LiveRun(storage, "run") as run:
        streams = run.world.streams
        others = [m.text for name in streams if name != KLAUS for m in streams[name].memories]
        assert not [text for text in others if "Klaus" in text]
        assert not [m for m in streams[KLAUS].memories if m.origin == "saw"]
        assert not any(MARIA in m.text for m in streams[KLAUS].memories)
    with netcog.open_run("run") as run:
        run.act("newcomer", name=KLAUS)
        run.step(1800)
        asked = {"instruments": "self_position"}
        before, after = run.survey("before", at=900, **asked), run.survey("after", **asked)
    assert [len(read_rows(wave)) for wave in (before, after)] == [7, 8]
    assert min(talk.step for talk in talks_of(storage, "run") if KLAUS in talk.speakers) > 900
    assert cli("replay", "run").code == 0
    assert "cannot change later" in cli("run", "run", "--steps", 1, "--set", f"dormant={MARIA}").err


def test_a_rumour_is_believed_passed_on_and_labelled_as_misleading(storage):
    with netcog.start_run("run", N8) as run:
        with pytest.raises(NetcogError, match="other than the two"):
            run.act("rumour", one=HAILEY, other=KLAUS, to=[KLAUS])
        run.survey("before", instruments="micro_tie_social")
        run.act("rumour", one=HAILEY, other=KLAUS, to=[MARIA])
        with pytest.raises(NetcogError, match="'rumour' is taken"):
            run.act("rumour", one=HAILEY, other=KLAUS, to=[MARIA])
        run.step(4000)
        run.survey("after", instruments="micro_tie_social")
    folder = storage.survey_dir("run")

    def believers(wave):
        rows = read_rows(formats.wave_path(folder, wave))
        about = (row for row in rows if {row["target"], row["target_j"]} == {HAILEY, KLAUS})
        return {row["respondent"] for row in about if row["value"] == "1"}

    with LiveRun(storage, "run") as run:
        knowers = {one.name for one in run.world.present if "rumour" in one.heard}
        assert eventlog.statements(run.file, 4000, 10**9) == eventlog.statements(run.file, 0, 10**9)
    assert believers("before") == set()
    assert believers("after") == knowers > {MARIA}
    survey = SurveyFolder(folder)
    wave = survey.wave("after")
    asked = Asked("micro_tie_social", 4000, Truth("background", {}))
    labelled = label_wave(wave, asked, survey.evidence(wave))
    labels = {(one.label, one.routes[-1]) for one in labelled if one.pair == (HAILEY, KLAUS)}
    assert labels == {("false_alarm_misleading", route) for route in ("biography", "told")}
