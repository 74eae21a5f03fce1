"""A real `llama-server` and a real, very small model: protocol and validity, not accuracy."""

import shutil
from dataclasses import replace

import pytest

from netcog.engine.config import Config
from netcog.minds.factory import MindFactory
from netcog.store.new_runs import found_run
from netcog.store.runfile import Lineage
from netcog.store.status import status_of
from netcog.town.sources.bases import load_base
from support.llama_server import serving
from support.runs import N3, query, read_rows, talks_of

pytestmark = pytest.mark.skipif(
    not shutil.which("llama-server"),
    reason="llama-server is not on PATH; conda-forge's llama.cpp has it",
)
FLAGS = ("--mind", "openai:smollm2", "--concurrency", 1, "--timeout", 600)


@pytest.fixture(scope="module", autouse=True)
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("llama")) as url, pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_BASE_URL", url)
        yield


def answered(storage):
    """The kinds of prompt that got a usable reply, with real token counts, as first asked."""
    assert query(storage, "run", "SELECT * FROM ledger WHERE is_estimate OR dialect != ''") == []
    usable = "SELECT DISTINCT purpose FROM ledger WHERE fault IS NULL AND tokens_out > 0"
    return {purpose for (purpose,) in query(storage, "run", usable)}


@pytest.fixture
def brief(tmp_path):
    """The server reads about 130 tokens a second, so the wording is brief. The schemas are ours."""
    (prompts := tmp_path / "prompts").mkdir()
    for name, text in {
        "speak": "You are {{ name }}. Say a few words to {{ partner }}.",
        "character": "You are {{ name }}.",
        "break_down": "Name two short actions.",
    }.items():
        (prompts / f"town_{name}.txt").write_text(text)
    return ("--prompts", prompts)


@pytest.fixture
def alone(storage):
    """One person, because this server writes about 25 tokens a second."""
    town = load_base(N3)
    town = replace(town, residents=town.residents[:1], history=())
    found_run(storage, "run", town, Config(), Lineage(N3), MindFactory())


@pytest.mark.usefixtures("alone")
def test_a_model_plans_a_valid_day(storage, cli):
    assert cli("run", "run", "--steps", 7, *FLAGS).code == 0
    assert (answered(storage), status_of(storage, "run")["fallbacks"]) == ({"plan"}, 0)
    assert cli("replay", "run").code == 0


@pytest.mark.usefixtures("alone")
def test_a_model_breaks_an_activity_down(storage, cli, brief):
    cli("run", "run", "--steps", 7)  # The rules plan the day.
    assert cli("run", "run", "--steps", 7, *brief, *FLAGS).code == 0
    assert answered(storage) == {"break_down"}


def test_a_short_town_a_wave_and_a_replay(storage, cli, monkeypatch, brief):
    cli("run", "rules", "--from", N3, "--steps", 1800)
    # Not the first talk, which comes while everyone is also breaking down their first activity.
    first_line = talks_of(storage, "rules")[1].step
    fork = ("run", "run", "--from", f"rules@{first_line - 1}")
    assert cli(*fork, "--steps", 7, *brief, *FLAGS).code == 0
    assert talks_of(storage, "run")[1].utterances

    one = ("--respondents", "Maria Lopez", "--no-reading-check", *FLAGS)
    instruments = "micro_tie,centrality_rank,self_position,community_group"
    bare = ("--no-memories", "--no-biography")
    assert cli("survey", "run", "lists", "--instruments", instruments, *bare, *one).code == 0
    pairwise = ("--instruments", "micro_tie", "--pairwise", "--max-memories", 1, "--no-biography")
    assert cli("survey", "run", "pairs", *pairwise, *one).code == 0
    assert answered(storage) >= {"speak", "micro_tie", "self_position", "community_group"}
    folder = storage.survey_dir("run")
    rows = read_rows(folder / "perception_survey_lists.csv")
    assert len(rows) == 6 + 3 + 1 + 4
    assert all(row["value"] in ("", *"012345") for row in rows)
    probabilities = [
        float(row["p_yes"]) for row in read_rows(folder / "tie_probabilities_pairs.csv")
    ]
    assert [0 < p_yes < 1 for p_yes in probabilities] == [True] * 3

    monkeypatch.delenv("OPENAI_BASE_URL")
    assert cli("replay", "run", "--json").json["waves"] == {
        "lists": "verified",
        "pairs": "verified",
    }
