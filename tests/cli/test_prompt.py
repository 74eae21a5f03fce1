import io
import signal
import sys
import time

import pexpect
import pytest

from netcog.store.status import status_of
from support.runs import LAUNCHERS, N3, N15, hash_of, in_subprocess, read_rows


@pytest.fixture
def prompt(cli, monkeypatch):
    def pipe(*lines):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        return cli("reverie")

    return pipe


def test_the_study_by_hand_through_the_launcher(morning):
    script = (
        f"{N15}\r\nstudy\r\n# morning\r\nrun 1000\r\nsave\r\nRUN 800\r\nsurvey\r\nfin\r\nrun 5\r\n"
    )
    command = [sys.executable, "reverie.py", "--seed", 1]
    outcome = in_subprocess(command, stdin=script, cwd=LAUNCHERS)
    assert (outcome.code, outcome.err) == (0, "")
    assert hash_of(morning, "study") == hash_of(morning, "morning")
    assert status_of(morning, "study")["waves"] == {"step_1800": 1800}


def test_shocks_and_exit_which_keeps_the_run(morning, prompt):
    shocks = ["shock isolate-hub", "unshock", "shock isolate-broker --initiate-only"]
    outcome = prompt("morning", "fork", *shocks, "shock isolate mei lin", "run 5", "exit")
    assert outcome.code == 0
    assert outcome.out.count("Isolated ") == 3
    assert "starts no new conversations" in outcome.out
    status = status_of(morning, "fork")
    assert (status["step"], status["isolated"]) == (1805, ["Mei Lin"])


def test_a_bad_command_is_explained_and_the_next_still_runs(morning, prompt):
    bad = {
        "rnu 5": "Did you mean 'run N'?",
        "shock hub": "Did you mean 'shock isolate-hub",
        "run -5": "Cannot run -5 steps",
        "run five": "not a whole number",
        "run": "Write it as: run N",
        "fin now": "Write it as: fin",
        "survey a/b": "cannot be a wave name",
        "shock isolate-hub --initiate": "not --initiate",
        "print tile event 900, 1": "X from 0 to",
        "print persona schedule Zed": "Nobody in this town",
        "call -- load history nothing.csv": "no file 'nothing.csv'",
    }
    outcome = prompt("morning", "", *bad, "run 1")
    errors = outcome.err.splitlines()
    assert all(text in error for text, error in zip(bad.values(), errors[:-1], strict=True))
    assert (outcome.code, status_of(morning, "morning")["step"]) == (1, 1801)


@pytest.mark.parametrize("lines", [[], ["nowhere", "new", "fin"], [N3, "morning", "fin"]])
def test_a_pipe_that_opens_no_run_stops_there(morning, prompt, lines):
    assert prompt(*lines).code == 1
    assert morning.run_names() == ["morning"]


@pytest.mark.parametrize(
    ("command", "shows"),
    [
        ("help", "call -- load history FILE"),
        ("print persona schedule Mei Lin", "leading a seminar ("),
        ("print hourly org persona schedule Mei Lin", "leading a seminar at"),
        ("print all persona schedule", "\nWolfgang Schulz\n  08:00-"),
        ("print persona current tile Isabella Rodriguez", "at Hobbs Cafe"),
        ("print persona chatting with buffer Hailey Johnson", " steps\n"),
        ("print persona associative memory (event) Mei Lin", "Mei Lin is leading a seminar"),
        ("print persona associative memory (thought) Mei Lin", "Mei Lin's plan for Monday"),
        ("print persona associative memory (chat) Hailey Johnson", "   Hailey Johnson: "),
        ("print persona spatial memory Mei Lin", "Hobbs Cafe\n  cafe: "),
        ("print current time", "February 13, 2023, 13:00:00\nsteps: 1800"),
        ("print tile event 0, 0", "Nobody is on tile (0, 0)"),
        ("print tile details 0,0", "the Ville"),
        ("call -- analysis Klaus Mueller\nWho is Mei Lin?\nend_convo", "Mei Lin is your professor"),
    ],
)
def test_looking_shows_the_town_and_changes_nothing(morning, prompt, command, shows):
    before = hash_of(morning, "morning")
    outcome = prompt("morning", "", command, "fin")
    assert (outcome.code, outcome.err) == (0, "")
    assert shows in outcome.out
    assert hash_of(morning, "morning") == before


def test_history_goes_into_memory_and_into_the_truth_once(storage, prompt, tmp_path):
    history = tmp_path / "my history.csv"
    history.write_text("Name,Whisper\nMei Lin,=You and Carlos Gomez are close friends\n")
    outcome = prompt(
        N15,
        "run",
        "call -- load history the_ville/agent_history_init_n15.csv",
        f"call -- load history {history}",
        "print persona associative memory (thought) Mei Lin",
        "survey w",
    )
    assert "0 new statements, 88 already" in outcome.out
    assert outcome.out.count("You and Carlos Gomez are close friends") == 1
    rows = read_rows(storage.survey_dir("run") / "ground_truth/background_social_edges.csv")
    (row,) = (row for row in rows if (row["node_a"], row["node_b"]) == ("Carlos Gomez", "Mei Lin"))
    assert (row["tie_background"], row["evidence_b"][:5]) == ("1", "'=You")


def test_at_a_terminal_tab_completes_ctrl_c_stops_and_up_recalls(storage, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("PROMPT_TOOLKIT_NO_CPR", "1")
    with pexpect.spawn(sys.executable, [str(LAUNCHERS / "reverie.py")], timeout=60) as child:

        def enter(keys, then):
            for part in keys:
                child.send(part)
                time.sleep(0.4)  # Completion and history arrive in the background.
            child.send("\r")
            child.expect(then)

        child.expect("forked simulation")
        enter(["base_the_ville_n16"], "Did you mean.*forked simulation")
        enter(["base_the_ville_n1\t"], "new simulation")
        enter(["typed"], "Enter option")
        enter(["run 1000000"], "Stepping typed")
        child.kill(signal.SIGINT)
        child.expect(r"Stopped at step \d+, and saved.*Enter option")
        enter(["print persona current tile Wolf\t"], r"\(\d+, \d+\), .*Enter option")
        enter(["", "\x1b[A"], r"\(\d+, \d+\), .*Enter option")
        enter(["fin"], pexpect.EOF)
    assert child.exitstatus == 0
    assert status_of(storage, "typed")["agents"] == 15
