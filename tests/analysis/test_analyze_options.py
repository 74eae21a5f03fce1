"""The analyst's choices, and reading the tables back."""

import os
import subprocess
import sys

import pytest

from analysis.folders import ANN, BOB, Folder, contents, edit, read_rows, study
from netcog_analysis import NetcogError, analyze, load_table
from netcog_analysis.base import formats


@pytest.mark.parametrize(
    ("choice", "complaint"),
    [
        ({"windows": [60, 0]}, "A window, in steps, cannot be 0"),
        ({"windows": [1.5]}, "A window, in steps, cannot be 1.5"),
        ({"windows": 600}, "Give a list"),
        ({"permutations": -1}, "from 0 to 10,000"),
        ({"permutations": 10_001}, "from 0 to 10,000"),
        ({"seed": "x"}, "The seed cannot be 'x'"),
    ],
)
def test_bad_choices_are_named(shocked, choice, complaint):
    with pytest.raises(NetcogError, match=complaint):
        analyze(shocked.path, **choice)


def test_a_bad_exposure_file_stops_the_analysis_before_anything_is_written(shocked):
    shocked.evidence("post", 160, [(ANN, (ANN, BOB), "talk", 10, "dreamt")], [])
    before = contents(shocked.path)
    with pytest.raises(NetcogError, match=formats.exposure_path(shocked.path, "post").name):
        analyze(shocked.path, permutations=0)
    assert contents(shocked.path) == before


def test_the_command_writes_the_same_bytes_under_another_hash_seed(shocked, tmp_path):
    twin = study(tmp_path / "again" / "hub")
    analyze(shocked.path, windows=[70, 20], permutations=19, seed=3)
    options = ["--window", "70", "--window", "20", "--permutations", "19", "--seed", "3"]
    command = [sys.executable, "-c", "from netcog.cli.main import main; main()", "analyze"]
    environment = os.environ | {"PYTHONHASHSEED": "12345"}
    printed = subprocess.check_output([*command, twin.path, *options], env=environment, text=True)
    assert contents(twin.path) == contents(shocked.path)
    assert "README" not in printed
    assert "and 4 graphs" in printed
    assert set(load_table(twin.path, "scores_ranks").window_steps.dropna()) == {20, 70}


def test_two_agents_and_one_respondent_load_as_typed_tables(tmp_path):
    folder = Folder(tmp_path, ("=1+1", "007"))
    folder.truth(100, [])
    folder.wave("1", 100, {"=1+1": folder.everything([], folder.roster, 3)})
    folder.evidence("1", 100, [], [])
    with pytest.raises(NetcogError, match="no tables yet"):
        load_table(tmp_path, "scores_ranks")
    for path in analyze(tmp_path, windows=[10], permutations=9).files:
        if path.suffix == ".csv":
            rows, frame = read_rows(path), load_table(tmp_path, path.name)
            assert (list(frame), len(frame)) == (list(rows[0]), len(rows))
    ranks = load_table(tmp_path, "scores_ranks")
    first = ranks.iloc[0]
    assert (first.wave_id, first.respondent, first.top1, first.top1_p) == ("1", "=1+1", 1, 1)
    kinds = ranks.dtypes[["wave_id", "step", "window_steps", "tau_b"]]
    assert list(map(str, kinds)) == ["string", "Int64", "Int64", "float64"]
    with pytest.raises(NetcogError, match="Did you mean 'scores_ranks'"):
        load_table(tmp_path, "score_rank")
    edit(folder / "scores_ranks.csv", "tau_b,", "tau,")
    with pytest.raises(NetcogError, match="line 1: the header lacks tau_b"):
        load_table(tmp_path, "scores_ranks")
