"""Persona drift, with respondents whose drift is known."""

import json
import random
import re

import pytest

import netcog
from netcog import ext
from netcog.town.sources.bases import load_base
from netcog.town.sources.generated.folder import new_town
from netcog.town.sources.generated.recipe import Recipe
from netcog.town.text.traits import written_traits
from netcog.town.town import Persona
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.measures.personas import Inventory
from support.experiments import write_protocol
from support.mock_endpoint import MIND, chat
from support.runs import N8, read_rows

pytestmark = pytest.mark.usefixtures("unpainted")

MINDS = """
from netcog import ext

@ext.mind
def fading(question, usual):
    return 3 if question.key.step else None

@ext.mind
def noisy(question, usual):
    return question.key.between(1, 5, "answer")

@ext.mind
def flattering(question, usual):
    is_bad = question.instrument.endswith("reversed") != ("anxious" in question.instrument)
    return 1 if is_bad else 5
"""
AGREES, DRIFTS = "agents answer as their personas", "changed by more than retest noise"
CONVERGES = "Their answers converged"


@pytest.fixture
def drift(morning, cli, tmp_path):
    (plugin := tmp_path / "minds.py").write_text(MINDS)

    def measure(mind):
        found = cli(
            "drift", "morning", "--at", "0,1800", "--mind", mind, "--plugin", plugin, "--json"
        )
        last = {row["measure"]: row["value"] for row in found.json["rows"]}
        return last, " ".join(found.json["findings"])

    return measure


@pytest.mark.parametrize(
    ("mind", "claims", "figures"),
    [
        ("rules", {AGREES}, {"agreement": 1, "change": 0}),
        ("fading", {DRIFTS, CONVERGES}, {"agreement": 0, "distinctness": 0, "retest_noise": 0}),
        ("flattering", set(), {"agreement": 0, "change": 0}),
        ("noisy", set(), {"retest_noise": pytest.approx(1.6, abs=0.3)}),
    ],
)
def test_each_claim_takes_what_it_claims(drift, mind, claims, figures):
    last, findings = drift(mind)
    assert {one for one in (AGREES, DRIFTS, CONVERGES) if one in findings} == claims
    assert {key: last[key] for key in figures} == figures


def test_its_waves_are_taken_once_replay_and_stay_out_of_the_runs_report(morning, cli, endpoint):
    dice = random.Random(0)
    endpoint.respond = lambda call: chat(json.dumps({"answer": dice.randint(1, 5)}))
    command = ("drift", "morning", "--at", "0,900", "--respondents", "Klaus Mueller")
    assert cli(*command, "--mind", MIND, "--estimate", "--json").json["total"]["calls"] == 40
    for _ in range(2):
        assert "A test of drift needs 6 agents" in cli(*command, "--mind", MIND).out
    assert len(endpoint.calls) == 40
    assert len({re.search('"(I .*)"', call.prompt)[1] for call in endpoint.calls}) == 10
    assert "give another --name" in cli(*command, "--mind", "rules").err
    assert cli("replay", "morning", "--json").json["waves"]["drift-900-repeat"] == "verified"
    folder = SurveyFolder(morning.survey_dir("morning"))
    assert [wave.id for wave in folder.waves] == ["pre"]
    assert not any("drift" in gap for gap in folder.gaps())


def test_it_neither_takes_nor_leaves_a_default_of_other_waves(morning, cli):
    cli("survey", "morning", "few", "--sample", "--instruments", "self_position", "--at", 600)
    assert re.search("Agents who answered +15 +15", cli("drift", "morning", "--at", "0,900").out)
    later = cli(
        "survey", "morning", "later", "--instruments", "micro_tie_recent", "--at", 1000, "--json"
    )
    assert SurveyFolder(morning.survey_dir("morning")).provenance["later"].window_steps == 400
    assert later.code == 0


def test_the_words_of_a_generated_town_give_its_planted_traits(assets):
    new_town(assets, "town", Recipe(agents=30))
    planted = {row["name"]: row["traits"].split() for row in read_rows(assets / "town/planted.csv")}
    for resident in load_base("town", [assets]).residents:
        found = written_traits(resident.persona)
        assert found == {key: 1 if key in planted[resident.persona.name] else -1 for key in found}
    denied = written_traits(Persona("A", None, "not kind, but calm", "", "", "", "", ""))
    assert (denied["agreeable"], denied["anxious"]) == (0, -1)


def test_speech_is_distinct_only_if_each_speaker_has_words_of_their_own(storage):
    @ext.mind
    def own_words(question, usual):
        topic = ("gardens", "engines", "violins")[len(question.persona.name) % 3]
        return {"text": f"I love {topic}.", "ends": True} if question.kind == "speak" else None

    @ext.mind
    def same_words(question, usual):
        return (
            {"text": f"Hello, {question.partner}.", "ends": True}
            if question.kind == "speak"
            else None
        )

    def distinctness(mind):
        with netcog.start_run(mind, N8, mind=mind) as run:
            run.step(1500)
            run.survey("w", instruments="traits", mind="rules")
        folder = SurveyFolder(run.survey_dir)
        return Inventory(folder.wave("w"), folder.provenance["w"]).speech_distinctness().value()

    assert distinctness("same_words") == pytest.approx(0, abs=1e-6)
    assert distinctness("own_words") > 0.1


@pytest.mark.usefixtures("tables_only")
def test_they_are_outcomes_of_an_experiment(storage, cli, tmp_path):
    (tmp_path / "minds.py").write_text(MINDS)
    keys = {"plugins": ["minds.py"], "survey_minds": ["rules", "fading"], "burn_in": 0}
    keys |= {"arms": ["control"], "instruments": None, "primary_outcome": "persona_change"}
    done = cli("experiment", write_protocol(tmp_path, keys | {"post_waves": [10]}), "--jobs", 1)
    assert done.code == 0, done.err
    rows = [
        row
        for row in read_rows(storage.root / "small/comparisons.csv")
        if row["steps_after"] == "10"
    ]
    means = {
        row["outcome"]: (float(row["mean_against"]), float(row["mean_level"]))
        for row in rows
        if row["mean_level"]
    }
    assert means["persona_agreement"] == (1, 0)
    assert means["persona_change"][0] == 0 < means["persona_change"][1]
