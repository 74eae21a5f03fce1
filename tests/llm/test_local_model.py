"""`hf:` minds, with real small models."""

import sys
from importlib.util import find_spec

import pytest

from netcog.store.status import status_of
from support.runs import N3, read_rows

needs_torch = pytest.mark.skipif(
    not (find_spec("torch") and find_spec("transformers")),
    reason="the extra 'local' is not installed",
)


@needs_torch
@pytest.mark.parametrize("model", ["google/flan-t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"])
def test_a_local_model_answers_pair_by_pair_and_replays(storage, cli, model):
    cli("run", "run", "--from", N3, "--steps", 360)
    flags = ("--mind", f"hf:{model}", "--instruments", "micro_tie,self_position")
    assert cli("survey", "run", "w", *flags, "--json").json["n_questions"] == 9 + 3
    rows = read_rows(storage.survey_dir("run") / "tie_probabilities_w.csv")
    assert len({row["p_yes"] for row in rows if 0 < float(row["p_yes"]) < 1}) == 9
    assert status_of(storage, "run")["cost_usd"] == 0
    assert cli("replay", "run", "--json").json["waves"] == {"w": "verified"}


@needs_torch
def test_a_folder_that_is_no_model_is_named(storage, cli, tmp_path):
    cli("run", "run", "--from", N3, "--steps", 0)
    assert "Cannot load the model" in cli("survey", "run", "w", "--mind", f"hf:{tmp_path}").err


def test_without_the_extra_the_error_says_how_to_install_it(storage, cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    cli("run", "run", "--from", N3, "--steps", 0)
    assert "uv sync --extra local" in cli("survey", "run", "w", "--mind", "hf:some/model").err
