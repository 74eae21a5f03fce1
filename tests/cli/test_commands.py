import io
import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import netcog
from netcog.cli.terminal import plain
from netcog.store.live import LiveRun
from netcog.store.storage import check_name
from support.runs import (
    N3,
    N15,
    SMALLVILLE,
    contents_of,
    in_subprocess,
    needs_smallville,
    read_rows,
)


def test_status_and_runs(morning, cli):
    cli("run", "fork", "--from", "morning@900", "--steps", 10)
    hub = cli("shock", "fork", "isolate-hub", "--json").json["target_agent"]
    status = cli("status", "fork", "--json").json
    expected = {"step": 910, "agents": 15, "isolated": [hub], "mind": "rules", "seed": 1}
    assert status.items() >= {"model_calls": 0, "fallbacks": 0, "cost_usd": 0}.items()
    assert {key: status[key] for key in expected} == expected
    assert "not a language model" in cli("status", "fork").out
    assert cli("runs").out.splitlines()[1].split()[:5] == [
        "fork",
        "morning@900",
        "910",
        "15",
        "rules",
    ]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run mornin --steps 1", "no run named 'mornin'.*Did you mean 'morning'"),
        ("run new --from base_the_vile_n15 --steps 1", f"Did you mean '{N15}'"),
        (f"run morning --from {N15} --steps 1", "already exists"),
        (f"run {N3} --from {N15} --steps 1", "name of a base town"),
        (f"run ../out --from {N15} --steps 1", "cannot be a run name"),
        (f"run a/b --from {N15} --steps 1", "cannot be a run name"),
        (f"run {'n' * 300} --from {N15} --steps 1", "too long"),
        ("run new --from ../morning --steps 1", "cannot be a run name"),
        (f"run new --from {N15} --steps -5", "Cannot run -5 steps"),
        (f"run new --from {N15} --steps 1 --seed -1", "seed must be"),
        (f"run new --from {N15} --steps 1 --mind rule", "Did you mean 'rules'"),
        (f"run new --from {N15}@5 --steps 1", "only step 0"),
        ("run new --from morning@1801 --steps 1", "from 0 to 1800"),
        ("run new --from morning@-1 --steps 1", "needs a step number"),
        ("run morning --steps 1 --seed 5", "has seed 1.*fork it"),
        ("survey morning pre", "already has a wave named 'pre'"),
        ("survey morning ../pre", "cannot be a wave name"),
        ("survey morning a..b", "cannot be a wave name"),
        ("survey morning w --at 1801", "from 0 to 1800"),
        ("survey morning w --at -1", "from 0 to 1800"),
        ("survey morning w --mind nobody", "no mind named"),
        ("shock morning isolate Mei", "Did you mean 'Mei Lin'"),
        ("shock morning isolate", "Say whom"),
        ("shock morning isolate-hub Mei Lin", "takes no name"),
        ("shock morning isolate-hbu", "Did you mean 'isolate-hub'"),
        ("shock morning release", "nobody to release"),
        ("shock fresh isolate-hub", "has talked yet"),
        ("shock fresh isolate-broker", "has talked yet"),
        ("shock fresh isolate Maria Lopez", "has talked yet"),
        ("ask morning Zed why", "Nobody in this town is named 'Zed'"),
        ("delete .. --yes", "cannot be a run name"),
        ("import nowhere new", "nowhere"),
        ("analyze nowhere", "nowhere"),
    ],
)
def test_bad_input_gets_a_clear_error_and_changes_nothing(morning, cli, command, message):
    cli("run", "fresh", "--from", N3, "--steps", 0)
    before = contents_of(morning.root.parent)
    outcome = cli(*command.split())
    assert (outcome.code, outcome.out) == (1, "")
    assert re.search(message, outcome.err)
    assert contents_of(morning.root.parent) == before


@pytest.mark.parametrize(
    "command", ["run morning --steps 1", "shock morning isolate-hub", "delete morning --yes"]
)
def test_a_second_writer_is_refused(morning, cli, command):
    with LiveRun(morning, "morning"):
        assert "one writer at a time" in cli(*command.split()).err
        assert cli("status", "morning", "--json").json["step"] == 1800
    assert cli(*command.split()).code == 0


@pytest.mark.parametrize(("typed", "is_kept"), [("y\n", False), ("n\n", True), ("", True)])
def test_delete_asks_first(morning, cli, monkeypatch, typed, is_kept):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    assert cli("delete", "morning").code == int(is_kept)
    assert morning.has_run("morning") == is_kept


@given(st.text(st.sampled_from("ab./\\ -_\0\né:@*"), max_size=6))
def test_a_name_that_passes_is_one_visible_folder(name):
    try:
        check_name(name, "run")
    except netcog.NetcogError:
        return
    assert name[0] not in ".-"
    assert not set(name) & set("/\\\0\n:@*")


def test_control_characters_never_reach_the_terminal(morning, cli):
    assert plain("a\x1b[2Jb\u202e [red]é\n") == "a\\x1b[2Jb\\u202e [red]é\n"
    assert "\x1b" not in cli("ask", "morning", "\x1b[2J", "why").err


def test_help_loads_no_heavy_library():
    script = (
        "import sys, netcog.cli.main; "
        "print({'numpy', 'pandas', 'pydantic', 'networkx', 'matplotlib'} & set(sys.modules))"
    )
    assert in_subprocess([sys.executable, "-c", script]).out == "set()\n"


@needs_smallville
def test_stanfords_town_runs_a_morning_and_is_surveyed_shocked_and_analysed(storage, cli):
    assert (
        "agent_history_init_n25"
        in cli("import", SMALLVILLE / "storage/base_the_ville_n25", "s").out
    )
    status = cli("run", "s", "--steps", 1800, "--json").json
    assert (status["agents"], status["fallbacks"]) == (25, 0)
    assert status["conversations"] > 20
    assert cli("survey", "s", "pre", "--no-retrieval-log", "--json").json["n_rows"] == 25 * (
        4 * 600 + 3 * 25 + 2
    )
    broker = cli("shock", "s", "isolate-broker", "--json").json["target_agent"]
    for command in (
        "run s --steps 300",
        "survey s post --instruments micro_tie",
        "analyze s --permutations 0",
    ):
        assert cli(*command.split()).code == 0
    (summary,) = read_rows(storage.survey_dir("s") / "shock_aligned_prepost_summary.csv")
    assert (summary["alignment_status"], summary["target_agent"]) == ("ok", broker)
