"""What the analysis leaves in a folder, and the scripts that run it."""

import json
import shutil
import subprocess
import sys
from itertools import permutations
from pathlib import Path

import pytest

import netcog_analysis
from analysis.folders import BOB, CAT, PATH, contents, read_rows, study
from netcog_analysis import NetcogError, analyze, score_wave, scripts
from netcog_analysis.base import formats

LAUNCHERS = Path(__file__).resolve().parents[2] / "reverie" / "backend_server"
TABLE_SCRIPTS = ("analyze_survey", "survey_network_summary", "shock_prepost_audit")


def python(*arguments, cwd=None):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)


def test_the_package_is_small_and_light():
    assert netcog_analysis.__all__ == [
        "CssResult",
        "NetcogError",
        "Outputs",
        "analyze",
        "draw_figures",
        "load_table",
        "load_wave",
        "score_css",
        "score_wave",
    ]
    code = "import sys, netcog_analysis.base.formats, netcog_analysis.scripts; print(*sys.modules)"
    modules = set(python("-c", code).stdout.split())
    assert "netcog_analysis" in modules
    assert not modules & {"pandas", "numpy", "networkx", "matplotlib", "scipy", "sklearn"}


def test_the_scripts_in_any_order_write_what_analyze_does(shocked, tmp_path):
    analyze(shocked.path, permutations=9)
    written = []
    for number, order in enumerate(permutations(TABLE_SCRIPTS)):
        folder = study(tmp_path / str(number) / "hub")
        for name in order:
            assert getattr(scripts, name)([str(folder.path)]) == 0
        written.append(contents(folder.path))
    assert all(one == written[0] for one in written)
    assert written[0].items() < contents(shocked.path).items()
    only_analyze = ("scores_", "truth_stability", "graphs", "report.html")
    assert all(
        str(path).startswith(only_analyze) for path in contents(shocked.path) - written[0].keys()
    )


def test_analyze_lists_what_it_wrote_and_prints_nothing(shocked, capsys):
    inputs = contents(shocked.path)
    score_wave(shocked.path, "pre")
    assert contents(shocked.path) == inputs
    outputs = analyze(shocked.path.parent, permutations=9)
    after = contents(shocked.path)
    assert inputs.items() <= after.items()
    assert set(outputs.files) == {shocked.path / name for name in after.keys() - inputs.keys()}
    assert capsys.readouterr() == ("", "")


def test_every_table_has_a_readme_that_names_its_columns_and_the_mind(shocked):
    tables = [file for file in analyze(shocked.path).files if file.match("survey/*.csv")]
    assert len(tables) == 31
    for table in tables:
        readme = table.with_name(f"{table.stem}_README.md").read_text()
        assert all(f"| {column} |" in readme for column in read_rows(table)[0])
        assert "Mind: rules." in readme
        is_theirs = table.name.startswith(("analysis_", "shock_aligned_", "network_summary"))
        assert ("one of the reference study's tables" in readme) == is_theirs


def test_outputs_that_can_no_longer_be_computed_are_removed(shocked):
    analyze(shocked.path, permutations=9)
    formats.shock_log_path(shocked.path).unlink()
    for wave in ("pre", "post"):
        formats.wave_path(shocked.path, wave).unlink()
    notes = analyze(shocked.path).notes
    assert not [*shocked.path.glob("analysis_*"), *shocked.path.glob("shock_change_*")]
    assert BOB not in (shocked / "shock_aligned_evidence_note.md").read_text()
    assert any(note.startswith("Removed analysis_bridge_rank_metrics.csv") for note in notes)


def test_the_summary_counts_what_is_new_and_sorts_steps_as_numbers(path_town):
    chats = [(10, pair) for pair in PATH] + [(500, (BOB, CAT))]
    path_town.truth(5, chats)
    path_town.truth(1000, chats)
    analyze(path_town.path)
    rows = read_rows(path_town / "network_summary_over_time.csv")
    names = (
        "step",
        "n_new_chats_since_prev",
        "n_new_active_agents_since_prev",
        "hub",
        "mean_degree_cumulative",
    )
    assert [[row[name] for name in names] for row in rows] == [
        ["5", "0", "0", "", "0.0"],
        ["100", "3", "4", BOB, "1.5"],
        ["1000", "1", "2", BOB, "1.5"],
    ]
    assert json.loads(formats.communities_meta_path(path_town.path, 100).read_text()) == {
        "step": 100,
        "n_communities": 2,
        "modularity": 0.1667,
        "truth_definition": "observed_interaction_louvain_communities",
    }


def test_chat_and_edge_files_that_disagree_are_pointed_out(shocked):
    shutil.copy(formats.chats_path(shocked.path, 100), formats.chats_path(shocked.path, 160))
    assert any("step 160 disagree" in note for note in analyze(shocked.path).notes)
    assert "step 160 disagree" in (shocked / "shock_aligned_evidence_note.md").read_text()


def test_a_file_that_cannot_be_replaced_is_named(shocked):
    (shocked / "network_summary_over_time.csv").mkdir()
    with pytest.raises(NetcogError, match=r"Cannot use .*network_summary_over_time\.csv"):
        analyze(shocked.path, permutations=0)


@pytest.mark.parametrize(
    ("given", "complaint"),
    [("nowhere", "does not exist"), ("hub/survey/shock_log.jsonl", "is a file"), (".", "holds no")],
)
@pytest.mark.usefixtures("shocked")
def test_a_wrong_folder_is_an_error(tmp_path, capsys, given, complaint):
    for name in (*TABLE_SCRIPTS, "generate_figures"):
        assert getattr(scripts, name)([str(tmp_path / given)]) == 1
        assert complaint in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "purpose"),
    [
        ("analyze_survey", "Score every wave"),
        ("survey_network_summary", "true network over time"),
        ("shock_prepost_audit", "before and after the shock"),
        ("figures/generate_figures", "--width INCHES"),
    ],
)
def test_each_launcher_starts_its_script(tmp_path, name, purpose):
    assert purpose in python(LAUNCHERS / f"{name}.py", "--help", cwd=tmp_path).stdout


def test_a_launcher_works_from_any_directory(shocked):
    launcher = LAUNCHERS / "survey_network_summary.py"
    assert python(launcher, ".", cwd=shocked.path).returncode == 0
    assert len(read_rows(shocked / "network_summary_over_time.csv")) == 2
    failure = python(launcher, "nowhere", cwd=shocked.path)
    assert (failure.returncode, failure.stderr.count("\n")) == (1, 1)
