"""What each respondent could have known, and which memories bear on it."""

import json
import re
from collections import Counter

import pytest

import netcog
from netcog_analysis.base import formats
from support.mock_endpoint import MIND, chat
from support.runs import N3, N15, read_rows, talks_of

ISABELLA, KLAUS, MARIA = "Isabella Rodriguez", "Klaus Mueller", "Maria Lopez"


def exposure_in(survey_dir, wave):
    return read_rows(formats.exposure_path(survey_dir, wave))


def fact_of(row):
    return tuple(row[key] for key in ("respondent", "node_a", "node_b", "fact", "talk_step"))


def test_speakers_and_witnesses_are_those_of_the_log(morning_storage):
    rows = exposure_in(morning_storage.survey_dir("morning"), "pre")
    talks = talks_of(morning_storage, "morning")
    for route, people in (("took_part", "speakers"), ("saw", "witnesses")):
        expected = [
            (name, *talk.pairs[0], "talk", str(talk.step))
            for talk in talks
            for name in getattr(talk, people)
        ]
        assert expected
        assert Counter(fact_of(row) for row in rows if row["route"] == route) == Counter(expected)


def test_whoever_was_told_heard_a_line_that_names_the_absent(morning_storage):
    lines = {
        str(line.id): (talk, line)
        for talk in talks_of(morning_storage, "morning")
        for line in talk.utterances
    }
    rows = exposure_in(morning_storage.survey_dir("morning"), "pre")
    told = [row for row in rows if row["route"] == "told"]
    assert {row["fact"] for row in told} == {"talk", "bond"}
    for row in told:
        talk, line = lines[row["event"]]
        assert row["respondent"] == talk.others_than(line.agent)[0]
        assert all(row[end] in (line.agent + line.data["text"]) for end in ("node_a", "node_b"))


def test_biographies_give_exactly_the_background_ties(morning_storage):
    folder = morning_storage.survey_dir("morning")
    background = read_rows(formats.background_path(folder))
    given = [row for row in exposure_in(folder, "pre") if row["route"] == "biography"]
    assert {(row["node_a"], row["node_b"]) for row in given} == {
        (row["node_a"], row["node_b"]) for row in background if row["tie_background"] == "1"
    }


def test_nobody_remembers_a_tie_that_they_were_not_exposed_to(morning_storage):
    folder = morning_storage.survey_dir("morning")
    stored = read_rows(formats.tie_memories_path(folder, "pre"))
    assert any(row["retrieved_for"] for row in stored)
    assert set(map(fact_of, stored)) <= set(map(fact_of, exposure_in(folder, "pre")))


def test_a_models_words_decide_what_was_told_whatever_it_cites(storage, endpoint):
    def respond(call):
        reply = call.value()
        if "say" in reply:
            here = re.findall(r"You are (?:talking with )?(\w+ \w+)", call.prompt)
            (absent,) = {ISABELLA, KLAUS, MARIA} - set(here)
            is_klaus = here[0] == KLAUS
            said = f"{absent} is my cousin." if is_klaus else f"I wonder where {absent} is."
            is_replying = "you hear this from" in call.prompt
            reply |= {"say": said, "move": "say goodbye" if is_replying else "keep talking"}
        return chat(json.dumps(reply))

    endpoint.respond = respond
    with netcog.start_run("town", N3, mind=MIND) as run:
        run.step(1800)
        run.survey("pre", mind="rules", instruments="micro_tie_social")
    told = [row for row in exposure_in(run.survey_dir, "pre") if row["route"] == "told"]
    heard_klaus = {
        talk.others_than(KLAUS)[0]
        for talk in talks_of(storage, "town")
        if any(line.agent == KLAUS for line in talk.utterances)
    }
    assert heard_klaus
    assert {(fact_of(row), row["method"]) for row in told} == {
        ((name, *sorted({ISABELLA, KLAUS, MARIA} - {name}), "bond", ""), "words")
        for name in heard_klaus
    }


def test_a_wave_without_diagnostics_has_the_same_answers_and_fewer_files(morning, cli):
    assert cli("survey", "morning", "lean", "--no-diagnostics").code == 0
    folder = morning.survey_dir("morning")
    assert {path.name for path in folder.rglob("*lean*")} == {
        "perception_survey_lean.csv",
        "perception_survey_lean_meta.json",
        "wave_provenance_lean.json",
    }
    lean, full = (
        [row["value"] for row in read_rows(formats.wave_path(folder, wave)) if row["target_j"]]
        for wave in ("lean", "pre")
    )
    assert lean == full


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ("gosip=false", "Did you mean 'gossip'?"),
        ("gossip", "lacks a value"),
        ("gossip=perhaps", "gossip: Input should be a valid boolean"),
        ("max_turns=0", "max_turns: Input should be greater than or equal to 1"),
    ],
)
def test_a_bad_town_setting_makes_no_run(storage, cli, change, complaint):
    outcome = cli("run", "bad", "--from", N15, "--steps", 1, "--set", change)
    assert outcome.code == 1
    assert complaint in outcome.err
    assert not storage.run_names()


def test_town_settings_are_saved_and_replayed(storage, cli):
    cli("run", "quiet", "--from", N15, "--steps", 200)
    changed = cli("run", "quiet", "--steps", 200, "--set", "Witnessing=no")
    assert "From step 200, the witnessing is False" in changed.err
    cli("run", "quiet", "--steps", 800)
    seen_at = [one.step for talk in talks_of(storage, "quiet") for one in talk.sightings]
    assert seen_at
    assert max(seen_at) <= 200
    assert cli("replay", "quiet").code == 0
