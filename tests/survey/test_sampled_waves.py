"""Sampled waves from end to end, in a town too large for a full one."""

import json
import random
import shutil
from dataclasses import replace

import pytest

import netcog
import netcog_analysis
from netcog.engine.config import Config
from netcog.minds.factory import MindFactory
from netcog.store.new_runs import found_run
from netcog.store.runfile import Lineage
from netcog.store.storage import Storage
from netcog.town.sources.generated.folder import generated_town
from netcog.town.sources.generated.recipe import Recipe
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.measures.sampled.ties import TieAnswers
from netcog_analysis.measures.standing import over_respondents, perceived_degrees, perceived_ranks
from netcog_analysis.stats.relabelling import Relabellings
from support.mock_endpoint import Call, chat
from support.runs import read_rows

TALK = "micro_tie_interaction"
ORACLE = {"mind": "oracle", "diagnostics": False}


@pytest.fixture(scope="module")
def crowd_storage(tmp_path_factory):
    storage = Storage.at(tmp_path_factory.mktemp("crowd"))
    town = generated_town("crowd", Recipe(agents=64))
    found_run(storage, "crowd", town, Config(), Lineage("crowd"), MindFactory())
    with netcog.open_run("crowd", storage=storage.root) as run:
        run.step(240)
        asked = [TALK, "centrality_rank", "community_group"]
        run.survey("pre", instruments=asked, sample_respondents=6, sample_people=16, **ORACLE)
    return storage


@pytest.fixture
def crowd(storage, crowd_storage):
    shutil.copytree(crowd_storage.folder_of("crowd"), storage.root / "crowd")
    with netcog.open_run("crowd") as run:
        yield run


def design_of(run, wave):
    return SurveyFolder(run.survey_dir).wave(wave).sample


def test_a_wave_that_is_too_large_is_refused_with_its_size_and_the_way_out(crowd, cli):
    refusal = cli("survey", "crowd", "all", "--full").err
    assert f"{64 * (4 * 64 * 63 + 3 * 64 + 2):,} rows" in refusal
    assert "--sample" in refusal
    assert "from 16 to 40" in cli("survey", "crowd", "all", "--sample-people", 3).err
    assert list(crowd.status()["waves"]) == ["pre"]


def test_the_oracle_scores_one_and_its_view_of_the_shocked_hub_is_close(crowd):
    hub = crowd.shock("isolate-hub")["target_agent"]
    crowd.step(20)
    crowd.survey("post", instruments=TALK, **ORACLE)
    assert design_of(crowd, "post") == design_of(crowd, "pre")
    assert hub in design_of(crowd, "pre").targets

    netcog_analysis.analyze(crowd.survey_dir, permutations=0)
    scores = netcog_analysis.load_table(crowd.survey_dir, "sampled_scores")
    talk = scores[(scores.truth_layer == "observed_interaction") & (scores.wave_id == "pre")]
    perfect = talk[talk.measure.isin(["mcc", "hit_rate", "coverage", "ari"])]
    assert len(perfect) == 19
    assert perfect.estimate.tolist() == pytest.approx([1] * 19)
    changes = netcog_analysis.load_table(crowd.survey_dir, "shock_change_of_target")
    true, seen = (
        changes[(changes.measure == "degree") & (changes.source == one)].iloc[0]
        for one in ("truth", TALK)
    )
    assert seen.pre_ci_low <= true.pre <= seen.pre_ci_high
    pre = SurveyFolder(crowd.survey_dir).wave("pre")
    for question, of in ((TALK, perceived_degrees), ("centrality_rank", perceived_ranks)):
        as_in_experiments = over_respondents(pre, of(pre, question, hub))
        in_table = changes[changes.source == question].pre.item()
        assert as_in_experiments == pytest.approx(in_table, abs=1e-6)
    assert "This wave was sampled" in (crowd.survey_dir / "report.html").read_text()
    assert not list(crowd.survey_dir.glob("analysis_*.csv"))
    with pytest.raises(NetcogError, match="is a sample"):
        netcog_analysis.score_wave(crowd.survey_dir, "pre")


def test_unsure_counts_as_no_in_a_sample_too(crowd):
    def scores():
        netcog_analysis.analyze(crowd.survey_dir, permutations=0)
        table = netcog_analysis.load_table(crowd.survey_dir, "sampled_scores")
        is_sure = table.measure.str.startswith("sure_")
        return table[~is_sure].reset_index(drop=True), table[is_sure]

    before, _ = scores()
    path = crowd.survey_dir / "perception_survey_pre.csv"
    path.write_text(path.read_text().replace(",0,0\n", ",,0\n"))
    after, sure = scores()
    assert after.equals(before)
    assert sure[sure.measure == "sure_coverage"].estimate.max() < 0.5


def test_a_fork_keeps_the_sample_and_adds_a_target_that_is_named_later(crowd):
    first = design_of(crowd, "pre")
    roster = SurveyFolder(crowd.survey_dir).wave("pre").roster
    late = next(name for name in roster if name not in first.draws)
    with netcog.start_run("fork", "crowd") as fork:
        fork.shock("isolate", late)
        fork.survey("again", instruments="centrality_rank", **ORACLE)
        again = design_of(fork, "again")
    assert again.late_targets == (late,)
    for name, draw in first.draws.items():
        assert set(again.draws[name].people) >= {*draw.people, late}


def test_a_model_gets_long_lists_in_parts_and_a_failed_part_alone_is_asked_again(
    crowd, cli, endpoint, monkeypatch
):
    monkeypatch.setattr("netcog.survey.questionnaire.LONGEST_LIST", 15)
    name = next(iter(design_of(crowd, "pre").draws))
    command = ("survey", "crowd", "paid", "--mind", "openai:mock", "--respondents", name)
    command += ("--instruments", TALK, "--no-memories", "--no-diagnostics", "--json")
    command += ("--tie-form", "checklist", "--no-reading-check", "--concurrency", 1)
    estimated = cli(*command, "--estimate").json["total"]["calls"]
    endpoint.respond = lambda call: (
        chat("No.") if call.prompt.startswith(endpoint.calls[0].prompt) else call.answer()
    )
    result = cli(*command).json
    listed = design_of(crowd, "paid").draws[name].listed
    assert estimated == result["n_questions"] == 2 * len(listed)
    assert 0 < result["n_fail_safe"] <= 15
    endpoint.respond, before = Call.answer, len(endpoint.calls)
    assert cli("survey", "crowd", "paid", "--retry-failed", "--json").json["n_fail_safe"] == 0
    assert len(endpoint.calls) == before + 1
    rows = read_rows(crowd.survey_dir / "perception_survey_paid.csv")
    asked = [(row["target_j"], row["target"]) for row in rows]
    assert asked == [(one, other) for one in listed for other in listed if one != other]


def test_damaged_files_are_named_rather_than_scored(crowd):
    def refusal():
        with pytest.raises(NetcogError) as error:
            SurveyFolder(crowd.survey_dir).wave("pre")
        return str(error.value)

    path = crowd.survey_dir / "sample_pre.json"
    design = json.loads(path.read_text())
    next(iter(design["draws"].values()))["strata"][-1]["size"] += 1
    path.write_text(json.dumps(design))
    assert "do not add up to the town's 64" in refusal()
    path.unlink()
    assert "cannot be weighted without" in refusal()
    edges = crowd.survey_dir / "ground_truth" / "ground_truth_edges_240.csv"
    edges.write_text("".join(edges.read_text().splitlines(keepends=True)[:-1]))
    assert "ground_truth_edges_240_listing.json counts" in refusal()


def test_one_random_guess_that_everyone_shares_does_not_beat_chance(crowd):
    wave = SurveyFolder(crowd.survey_dir).wave("pre")
    ties, orders = wave.edges.ties(), Relabellings(len(wave.roster), 99, 0).orders
    assert TieAnswers(wave, TALK, ties).relabelled_mcc("third_party", orders).p == 0.01
    lucky = 0
    for seed in range(40):
        draws = (random.Random(f"{seed}{sorted((a.target_j, a.target))}") for a in wave.answers)
        rows = [
            row._replace(value=int(draw.random() < 0.3))
            for row, draw in zip(wave.answers, draws, strict=True)
        ]
        guess = TieAnswers(replace(wave, answers=rows), TALK, ties)
        tested = guess.relabelled_mcc("third_party", orders)
        assert tested.value == pytest.approx(guess.scores("third_party")["mcc"].value)
        lucky += tested.p <= 0.05
    assert lucky <= 5  # which a sound test passes 99 times in 100
