"""The reference study's scripts, called in this process."""

import csv
import runpy
import shutil
import sys
from functools import partial

import pytest

import netcog
import netcog_analysis
from netcog.cli.scripts import progress
from netcog.cli.scripts.names import BASELINE, FORMAL, PREFLIGHT
from netcog.survey.request import WaveRequest
from netcog_analysis.base import formats
from netcog_analysis.base.output import write_csv
from netcog_analysis.preflight import write_preflight_note
from netcog_analysis.scripts import analyze_survey
from support.runs import (
    LAUNCHERS,
    N3,
    N15,
    Outcome,
    contents_of,
    in_subprocess,
    read_lines,
    read_rows,
)

ONE_QUESTION = partial(WaveRequest, instruments=["self_position"], switches={"diagnostics": False})


def run_launcher(name, *arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", [name, *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            runpy.run_path(str(LAUNCHERS / f"{name}.py"), run_name="__main__")
    return stop.value.code


@pytest.fixture
def script(storage, capsys):
    def call(name, *arguments):
        capsys.readouterr()
        return Outcome(run_launcher(name, *arguments), *capsys.readouterr())

    return call


@pytest.fixture(scope="module")
def preflight(tmp_path_factory):
    """The survey folder that the preflight makes on empty storage. Not to be changed."""
    root = tmp_path_factory.mktemp("preflight")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NETCOG_STORAGE", str(root))
        # Few memories, and only the tables that the checks read, keep this quick.
        patch.setattr(progress, "WaveRequest", partial(WaveRequest, max_memories=3))
        patch.setattr(netcog_analysis, "analyze", lambda folder: analyze_survey([str(folder)]))
        assert run_launcher("run_preflight_n25") == 0
    return root / PREFLIGHT / "survey"


@pytest.fixture
def thin(preflight, storage):
    """A copy that is quick to check: one answer, and retrievals without their memories."""
    shutil.copytree(
        preflight.parent,
        storage.root / PREFLIGHT,
        ignore=shutil.ignore_patterns("perception_survey_*", "retrieval_diagnostics_*"),
    )
    folder = storage.survey_dir(PREFLIGHT)
    with formats.wave_path(preflight, "pre").open() as rows:
        formats.wave_path(folder, "pre").write_text(next(rows) + next(rows))
    line = '{"n_candidates": 0, "n_returned": 0, "nodes": []}\n'
    formats.diagnostics_path(folder, "pre").write_text(line * 2525)
    return folder


@pytest.fixture
def trio(storage):
    with netcog.start_run("trio", N3) as run:
        run.step(1500)
    return run


def rewrite(path, change):
    rows = read_rows(path)
    write_csv(path, list(rows[0]), (row.values() for row in change(rows)))


def failures(outcome):
    assert outcome.code == 1
    return [line.removeprefix("FAIL  ") for line in outcome.out.splitlines() if "FAIL" in line]


def test_the_preflight_note_has_the_checks_the_mind_and_the_figures(preflight):
    note = (preflight / "PREFLIGHT_N25.md").read_text()
    assert "Every check passes" in note
    assert "| PASS | 2,525 retrieval lines in wave pre | 2,525 |" in note
    assert "Mind: rules" in note
    overall = read_rows(preflight / "analysis_micro_tie_metrics.csv")[-1]
    assert f"| observed_interaction | {float(overall['precision']):.3f} |" in note


def test_a_finished_preflight_is_left_alone(script, thin):
    before = contents_of(thin)
    again = script("run_preflight_n25")
    assert (again.code, again.out.count("there already")) == (0, 2)
    assert script("bootstrap_n25_ground_truth_layers").out.count("there already") == 3
    assert script("verify_preflight_n25", thin.parent).code == 0
    assert contents_of(thin) == before


def test_every_preflight_check_can_fail(script, thin):
    def failed(*flags):
        return failures(script("verify_preflight_n25", thin, *flags))

    def without_a_person(rows):
        return [row for row in rows if rows[-1]["node_b"] not in (row["node_a"], row["node_b"])]

    retrievals = formats.diagnostics_path(thin, "pre")
    retrievals.write_text(retrievals.read_text().partition("\n")[2])
    assert failed() == ["2,525 retrieval lines in wave pre: found 2,524"]
    scores = thin / "analysis_micro_tie_metrics_by_truth.csv"
    rewrite(scores, lambda rows: [r for r in rows if r["truth_layer"] != "background_social_tie"])
    assert failed()[1].endswith("scored by the analysis: found no background_social_tie")
    assert "2 of 5 checks FAIL" in write_preflight_note(thin).read_text()
    assert script("verify_preflight_n25", thin, "--layers-only").code == 0

    rewrite(formats.edges_path(thin, 1800), without_a_person)
    assert failed("--layers-only") == [
        "300 pairs in the edge file: found 276",
        "three truth layers of the same people: found no background_or_interaction",
    ]
    formats.background_path(thin).unlink()
    assert "300 pairs in the background file: found 0" in failed("--layers-only")


def test_bootstrap_gives_the_layers_on_empty_storage(script, storage):
    assert "no run named 'typo'" in script("bootstrap_n25_ground_truth_layers", "typo").err
    assert script("bootstrap_n25_ground_truth_layers").code == 0
    folder = storage.survey_dir(PREFLIGHT)
    assert {row["wave_id"] for row in read_rows(formats.edges_path(folder, 0))} == {"bootstrap"}
    assert script("verify_preflight_n25", folder, "--layers-only").code == 0
    assert failures(script("verify_preflight_n25", folder)) == ["a survey wave: found none"]


def test_the_formal_protocol_makes_what_is_missing_and_goes_on(script, storage, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(progress, "WaveRequest", ONE_QUESTION)
    with monkeypatch.context() as patch:
        patch.setattr("netcog.cli.operations.report_shock", interrupt)
        assert script("run_formal_protocol").code == 130
    assert netcog.open_run(FORMAL).status()["step"] == 2400
    assert script("run_formal_protocol").code == 0

    assert netcog.open_run(BASELINE).status()["waves"] == {"1200": 1200, "1800": 1800}
    status, folder = netcog.open_run(FORMAL).status(), storage.survey_dir(FORMAL)
    assert (status["parent"], status["step"], status["isolated"]) == (BASELINE, 3000, [])
    assert status["waves"] == {"1200": 1200, "1800": 1800, "t2400": 2400, "t3000_post_hub": 3000}
    log = [(entry["command"], entry["step"]) for entry in read_lines(folder / "shock_log.jsonl")]
    assert log == [("shock_isolate_hub", 2400), ("unshock", 3000)]

    before = contents_of(folder)
    again = script("run_formal_protocol")
    assert (again.code, again.out.count("there already")) == (0, 5)
    assert contents_of(folder) == before


def test_a_run_that_went_another_way_is_refused(script, storage):
    with netcog.start_run("other", N15) as run:
        run.shock("isolate", "Mei Lin", force=True)
    with netcog.start_run("late", N3) as run:
        run.survey("t2400", instruments="self_position")
        run.step(2401)
    assert "a shock that is no part" in script("run_formal_protocol", "other").err
    assert "15 agents, not 25" in script("run_preflight_n25", "other").err
    assert "never shocked" in script("run_formal_protocol", BASELINE).err
    late = script("run_formal_protocol", "late").err
    assert "past step 2400 without 'isolate-hub'" in late
    assert "'t2400' is of step 0" in late
    assert netcog.open_run("other").status()["step"] == 0


def test_instruments_fail_on_missing_rows_and_above_a_fifth_of_fail_safes(script, trio):
    assert "All 18 checks passed" in script("verify_instruments", "trio").out
    assert "--wave" in script("verify_instruments", "trio", "--mind", "oracle").err

    def spoil(rows):
        for question, failed in (("micro_tie", 3), ("micro_tie_social", 4)):  # of 18
            for row in [row for row in rows if row["question_type"] == question][:failed]:
                row.update(value="", is_fail_safe=1)
        return [row for row in rows if row["question_type"] != "bridge_rank"]

    rewrite(formats.wave_path(trio.survey_dir, "verify_all"), spoil)
    formats.wave_meta_path(trio.survey_dir, "verify_all").unlink()
    assert failures(script("verify_instruments", "trio")) == [
        "at most 20% of micro_tie_social fail-safe: found 22.2%",
        "9 rows of bridge_rank: found 0",
    ]


def test_a_model_stops_at_its_budget_and_the_same_script_goes_on(script, trio, endpoint):
    flags = ("trio", "--mind", "openai:mock")
    assert script("verify_instruments", *flags, "--max-calls", 5).code == 1
    assert trio.status()["waves"] == {}
    done = script("verify_instruments", *flags)
    assert (done.code, "answers of openai:mock" in done.out) == (0, True)


def test_truth_without_a_wave_is_what_a_wave_writes(script, trio, tmp_path):
    out = tmp_path / "out"
    assert script("ground_truth_log", "trio", "step_1500", out).code == 0
    assert script("background_social_truth", trio.survey_dir, "--output-dir", out).code == 0
    assert script("perception_survey", "trio").code == 0
    assert trio.status()["waves"] == {"step_1500": 1500}
    truth = formats.ground_truth_dir(trio.survey_dir)
    alike = [path.read_bytes() == (truth / path.name).read_bytes() for path in out.iterdir()]
    assert alike == [True] * 3

    assert script("ground_truth_log", "trio", "renamed", out).out.count("there already") == 2
    edges = out / "ground_truth_edges_1500.csv"
    rewrite(edges, lambda rows: [row | {"count_cumulative": 99} for row in rows])
    assert "says something else" in script("ground_truth_log", "trio", "x", out).err
    assert read_rows(edges)[0]["count_cumulative"] == "99"


def test_background_from_a_history_file_keeps_the_earlier_ties(script, trio, tmp_path):
    folder, history = tmp_path / "elsewhere", tmp_path / "past.csv"
    script("ground_truth_log", "trio", "w", folder / "ground_truth")
    assert "--history-csv" in script("background_social_truth", folder).err
    bundled = "the_ville/agent_history_init_n3.csv"
    assert "3 of 3" in script("background_social_truth", folder, "--history-csv", bundled).out
    path = formats.background_path(folder)
    earlier = path.read_bytes()

    history.write_text("Name,Whisper\nMaria Lopez,Klaus Mueller is your close friend\n")
    flags = ("--history-csv", history, "--edges-csv", formats.edges_path(folder, 1500))
    assert script("background_social_truth", folder, *flags).code == 0
    assert [row["tie_background"] for row in read_rows(path)] == ["0", "0", "1"]
    assert path.with_suffix(".csv.old1").read_bytes() == earlier


def test_agent_betweenness_agrees_with_the_analysis(preflight):
    agent_betweenness = runpy.run_path(str(LAUNCHERS / "ground_truth_log.py"))["agent_betweenness"]
    with formats.edges_path(preflight, 1800).open() as rows:
        scores = agent_betweenness(csv.DictReader(rows))
    top = read_rows(preflight / "analysis_bridge_rank_metrics.csv")[0]
    assert f"{scores[top['actual_top_broker']]:.6f}" == top["actual_top_betweenness"]


def test_a_launcher_starts_anywhere_and_fails_without_a_traceback(storage, tmp_path):
    done = in_subprocess([sys.executable, LAUNCHERS / "ground_truth_log.py", "nope"], cwd=tmp_path)
    assert done.code == 1
    assert done.err.startswith("Error: There is no run named 'nope'")
