"""Paired forks, finishing what is missing, and amendments."""

import json
import shutil

import pytest

import netcog
from netcog.experiment import calibration
from netcog.experiment.preparing import prepare
from netcog.experiment.protocols import reading
from netcog.experiment.protocols.reading import Source, read_source
from netcog.minds.settings import Choices
from netcog_analysis import load_wave
from netcog_analysis.base import formats
from support.experiments import tables_of
from support.runs import N8, hash_of, read_lines, read_rows, talks_of

ALONE = ("--jobs", 1)


def record_of(storage, name):
    return json.loads((storage.root / name / "experiment.json").read_text())


def test_the_demo_ends_in_a_report_and_the_five_figures(storage, cli, monkeypatch):
    default = read_source("default")
    small = {"town": N8, "burn_in": 600, "post_waves": [50], "window": 50}
    small |= {"arms": ["control", "hub"], "contrasts": []}
    shrunk = Source(default.path, default.document | small)
    monkeypatch.setattr(reading, "read_source", lambda *_, **__: shrunk)
    outcome = cli("demo", "--replicates", 1, *ALONE)
    assert outcome.code == 0
    arms = ("burn-in", "control", "hub")
    assert storage.run_names() == [f"demo-r01-{arm}" for arm in arms]
    assert f"Read first: {storage.root / 'demo' / 'report.html'}" in outcome.out
    assert "shows nothing about language models" in outcome.out
    assert len(list((storage.root / "demo" / "figures").glob("fig*.pdf"))) == 5
    assert load_wave(storage.root / "demo-r01-hub", "post").question_type.nunique() == 10
    assert "is an experiment, not a run" in cli("status", "demo").err
    assert cli("delete", "demo", "--yes").code == 0
    assert not list(storage.root.iterdir())


@pytest.mark.usefixtures("tables_only")
class TestSmall:
    def test_a_description_can_be_given_later(self, storage, cli, protocol):
        cli("experiment", protocol({"replicates": 1}), *ALONE)
        outcome = cli("experiment", protocol({"replicates": 1, "description": "A pilot."}), *ALONE)
        assert (outcome.code, "A pilot." in outcome.err.splitlines()) == (0, True)
        assert record_of(storage, "small")["protocol"]["description"] == "A pilot."

    def test_arms_are_ordinary_runs_that_differ_only_by_their_treatment(
        self, storage, cli, protocol
    ):
        changes = {"arms": ["control", "hub", "sham"], "post_waves": [400, 1400], "replicates": 1}
        path = protocol(changes | {"survey_minds": ["oracle"]})
        assert cli("experiment", path, *ALONE).code == 0
        seed = cli("status", "small-r01-hub", "--json").json["seed"]
        with netcog.start_run("straight", N8, seed=seed) as straight:
            straight.step(1800)
        assert hash_of(storage, "small-r01-control") == hash_of(storage, "straight")
        assert hash_of(storage, "small-r01-sham") != hash_of(storage, "straight")
        assert cli("replay", "small-r01-sham").code == cli("replay", "small-r01-hub").code == 0

        [shock] = read_lines(formats.shock_log_path(storage.survey_dir("small-r01-hub")))
        assert (shock["step"], shock["target_degree"]) == (400, shock["highest_degree"])

        def degree(arm, until):
            talks = talks_of(storage, f"small-r01-{arm}")
            recent = {talk.pairs[0] for talk in talks if until - 400 < talk.step <= until}
            return sum(shock["target_agent"] in pair for pair in recent)

        rows = read_rows(storage.root / "small" / "replicates.csv")
        found = [
            float(row["d"])
            for row in rows
            if (row["contrast"], row["outcome"]) == ("hub-control", "perceived_recent_degree")
        ]
        assert found == [degree("hub", end) - degree("control", end) for end in (800, 1800)]
        assert min(found) < 0

    def test_running_it_again_does_only_what_is_missing(self, storage, cli, protocol):
        assert cli("experiment", protocol(), *ALONE).code == 0
        whole, untouched = (
            tables_of(storage, "small"),
            storage.root / "small-r01-hub" / "run.sqlite",
        )
        changed_at = untouched.stat().st_mtime_ns
        shutil.rmtree(storage.root / "small-r02-hub")
        formats.wave_path(storage.survey_dir("small-r02-control"), "post").unlink()
        again = cli("experiment", "--name", "small", *ALONE)
        assert "1 of 2 were finished already" in again.err
        assert tables_of(storage, "small") == whole
        assert untouched.stat().st_mtime_ns == changed_at

    def test_more_replicates_are_an_amendment_and_any_other_change_is_refused(
        self, storage, cli, protocol
    ):
        cli("experiment", protocol({"replicates": 1}), *ALONE)
        assert cli("experiment", protocol({"budget.concurrency": 4}), *ALONE).code == 0
        cli("experiment", protocol(), "--name", "at-once", *ALONE)
        assert tables_of(storage, "small") == tables_of(storage, "at-once")
        record = record_of(storage, "small")
        assert {(one["key"], one["from"], one["to"]) for one in record["amendments"]} == {
            ("replicates", 1, 2),
            ("budget.concurrency", None, 4),
        }
        for changes in ({"burn_in": 500}, {"replicates": 1}, {"seed": 1}, {"wave.times": False}):
            refused = cli("experiment", protocol(changes))
            assert refused.code == 1
            assert f"{next(iter(changes))} was" in refused.err
        assert record_of(storage, "small") == record

    def test_an_experiment_keeps_the_primary_outcome_that_it_began_with(
        self, storage, cli, protocol
    ):
        """As one does that began when this was the default."""
        earlier = "perceived_recent_degree"
        cli("experiment", protocol({"replicates": 1, "primary_outcome": earlier}), *ALONE)
        assert cli("experiment", protocol(), *ALONE).code == 0
        tests = read_rows(storage.root / "small" / "contrasts.csv")
        assert [row["outcome"] for row in tests if row["is_primary"] == "1"] == [earlier]
        other = protocol({"primary_outcome": f"{earlier}_third_party"})
        assert "primary_outcome was" in cli("experiment", other).err

    def test_a_changed_instrument_file_is_refused(self, storage, cli, protocol, tmp_path):
        (own := tmp_path / "own.toml").write_text(
            '[[instrument]]\nname = "mood"\nform = "scale"\nquestion = "How are you?"'
        )
        path = protocol({"wave.instrument_file": "own.toml", "replicates": 1})
        assert cli("experiment", path, *ALONE).code == 0
        own.write_text(own.read_text().replace("How", "Who"))
        assert "change in your instruments" in cli("experiment", path, "--replicates", 2).err

    def test_a_failed_replicate_is_reported_and_the_others_stand(self, storage, cli, protocol):
        cli("experiment", protocol(), *ALONE)
        shutil.rmtree(storage.root / "small-r01-hub")
        cli("run", "small-r01-hub", "--from", "small-r01-burn-in", "--steps", 5)
        outcome = cli("experiment", protocol(), *ALONE, "--json")
        assert outcome.code == 1
        assert (
            "stepped or shocked by hand" in json.loads(outcome.out)["failed"]["small-r01-burn-in"]
        )
        status = read_rows(storage.root / "small" / "replicate_status.csv")
        assert [row["status"] for row in status] == ["failed", "done"]
        assert read_rows(storage.root / "small" / "contrasts.csv")[0]["n_replicates"] == "1"

    @pytest.mark.parametrize(("rule", "code"), [("skip", 0), ("fail", 1)])
    def test_an_arm_with_no_eligible_target(self, storage, cli, protocol, rule, code):
        silent = {"burn_in": 5, "post_waves": [5], "replicates": 1, "targets.no_target": rule}
        assert cli("experiment", protocol(silent), *ALONE).code == code
        assert not storage.has_run("small-r01-hub")
        assert "There is no hub" in (storage.root / "small" / "replicate_status.csv").read_text()

    def test_it_can_start_from_runs_that_exist_if_they_are_independent(
        self, storage, cli, protocol
    ):
        for seed in (1, 2):
            cli("run", f"paid{seed}", "--from", N8, "--steps", 400, "--seed", seed)
        cli("survey", "paid1", "pre", "--instruments", "self_position")
        cli("run", "twin", "--from", "paid1", "--steps", 0, "--seed", 9)
        before = hash_of(storage, "paid1")

        def starting_from(*runs):
            changes = {"town": None, "burn_in": None, "replicates": None, "from_runs": runs}
            return cli("experiment", protocol(changes), *ALONE)

        assert "one replicate, not two" in starting_from("paid1", "twin").err
        assert starting_from("paid1").code == 0
        assert hash_of(storage, "small-r01-burn-in") == hash_of(storage, "paid1") == before
        cli("run", "paid1", "--steps", 50)
        assert starting_from("paid1", "paid2@300").code == 0
        steps = [cli("status", f"small-r0{n}-hub", "--json").json["step"] for n in (1, 2)]
        assert steps == [600, 500]

    def test_it_never_takes_over_a_run_that_is_not_its_own(self, storage, cli, protocol):
        cli("run", "small-r02-hub", "--from", N8, "--steps", 0)
        assert "is not this experiment's" in cli("experiment", protocol()).err
        assert storage.run_names() == ["small-r02-hub"]


def test_a_scripted_protocol_makes_its_named_runs_and_figures_across_them(storage, cli, tmp_path):
    ranks = "--instruments bridge_rank"
    (path := tmp_path / "script.toml").write_text(
        f'[[run]]\nname = "base"\nsource = "{N8}"\ndo = ["run 500", "survey a {ranks}"]\n'
        '[[run]]\nname = "fork"\nsource = "base@450"\n'
        f'do = ["shock isolate maria lopez", "run 9", "survey b {ranks}", "unshock"]\n'
        '[[run]]\nname = "after"\nsource = "fork"\ndo = ["run 1"]\n'
        '[[run]]\nname = "before"\nsource = "fork@459"\ndo = ["run 1"]\n'
    )
    assert cli("experiment", path, *ALONE).code == 0
    assert cli("status", "fork", "--json").json["waves"] == {"b": 459}
    log = read_lines(formats.shock_log_path(storage.survey_dir("fork")))
    assert [(one["command"], one["step"]) for one in log] == [
        ("shock_isolate", 450),
        ("unshock", 459),
    ]
    drawn = read_rows(storage.root / "script" / "figures" / "fig3_centrality_bridge.csv")
    assert {row["run"] for row in drawn} >= {"base", "fork"}
    isolated = [cli("status", run, "--json").json["isolated"] for run in ("after", "before")]
    assert isolated == [[], ["Maria Lopez"]]
    assert cli("experiment", path, "--estimate", "--json").json["jobs_left"] == 0

    path.write_text(path.read_text().replace("run 1", "survey b"))
    assert "has a wave 'b' already, of step 459" in cli("experiment", path, "--name", "other").err
    path.write_text(path.read_text().replace("run 9", "rum 9"))
    assert "run 'fork': cannot read 'rum 9'" in cli("experiment", path, "--name", "other").err


def test_the_reference_protocol_lays_out_the_studys_runs(storage):
    slots = prepare(storage, "reference", read_source("reference"), Choices()).layout.slots
    assert {script.run: script.end for slot in slots for script in slot.job.scripts} == {
        "prepost_n15_calibration-1": 1800,
        "prepost_n15_calibration-1_post_hub_t2400": 2400,
        "prepost_n15_calibration-1_post_broker_t2400": 2400,
        "bridge_probe_n15_baseline_t1800-1": 1800,
        "bridge_probe_n15_broker_t2400-1": 2400,
        "formal_n15_full_instruments-1": 3000,
        "preflight_the_ville_n25-1": 1800,
    }


def test_a_small_calibration_finds_the_shock_and_counts_each_case(cli):
    checks = cli("calibrate", "--experiments", 1, "--json").json["checks"]
    assert [(one["mind"], one["contrast"], one["rejected"]) for one in checks] == [
        ("rules", "sham-control", 0),
        ("random", "hub-control", 0),
        ("oracle", "hub-control", 1),
        ("ego", "hub-control", 0),
        ("rules", "hub-control", 0),
        ("rules", "seed", 0),
    ]
    assert "Give 6 or more" in cli("calibrate", "--replicates", 5).err


@pytest.mark.parametrize(
    ("has_effect", "rejected", "of", "passes"),
    [(False, 16, 200, True), (False, 17, 200, False), (True, 18, 20, True), (True, 17, 20, False)],
)
def test_calibration_holds_the_rates_to_their_limits(has_effect, rejected, of, passes):
    case = next(case for case in calibration.CASES if case.has_effect == has_effect)
    assert calibration.judged(case, rejected, of).passed == passes
