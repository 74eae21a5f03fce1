"""Paid replies are kept, shared between forks, and enough to live the run again."""

import json
import random
import shutil
import sqlite3
import subprocess
import threading
from collections import Counter
from contextlib import closing

import pytest

import netcog
from netcog.store.live import LiveRun
from netcog.store.status import status_of
from netcog.town.town import Statement
from support.mock_endpoint import MIND, Call, Response, chat
from support.runs import N3, N8, N15, NETCOG, contents_of, hash_of, query, read_rows, talks_of

TIES = ("--mind", MIND, "--instruments", "micro_tie")


def test_concurrency_and_delays_change_nothing(storage, endpoint, cli):
    delays = random.Random(0)
    endpoint.delay = lambda call: delays.uniform(0, 0.02)
    peaks = []
    for name, concurrency in (("one", 1), ("many", 64)):
        flags = ("--mind", MIND, "--concurrency", concurrency)
        assert cli("run", name, "--from", N15, "--steps", 700, *flags).code == 0
        peaks.append(endpoint.peak_in_flight)
    assert peaks[0] == 1 < peaks[1]
    assert talks_of(storage, "one")
    assert hash_of(storage, "one") == hash_of(storage, "many")


def kill_after(endpoint, n_calls, *arguments):
    """Run a command, and kill it outright while that call is unanswered."""
    target, is_time = len(endpoint.calls) + n_calls, threading.Event()

    def respond(call):
        if len(endpoint.calls) >= target:
            is_time.set()
            process.wait()
        return call.answer()

    endpoint.respond = respond
    with subprocess.Popen([*NETCOG, *map(str, arguments)], stderr=subprocess.DEVNULL) as process:
        assert is_time.wait(60)
        process.kill()
    endpoint.respond = Call.answer


def n_repeated(calls):
    return len(calls) - len({json.dumps(call.body) for call in calls})


def test_after_kill_9_a_run_goes_on_and_repeats_only_calls_in_flight(storage, endpoint, cli):
    flags = ("--from", N15, "--steps", 800, "--mind", MIND, "--concurrency", 4)
    cli("run", "whole", *flags)
    before = len(endpoint.calls)
    kill_after(endpoint, 150, "run", "killed", *flags)
    cli("run", "killed", "--steps", 800 - status_of(storage, "killed")["step"])
    assert hash_of(storage, "killed") == hash_of(storage, "whole")
    assert 1 <= n_repeated(endpoint.calls[before:]) <= 4


@pytest.fixture
def eight(storage, cli):
    """Storage with the run `eight`: that many agents at step 400, with the wave `pre`."""
    cli("run", "eight", "--from", N8, "--steps", 400)
    cli("survey", "eight", "pre", "--instruments", "micro_tie")
    return storage


def test_after_kill_9_a_wave_goes_on_and_repeats_only_calls_in_flight(
    eight, endpoint, cli, tmp_path
):
    shutil.copytree(eight.root, tmp_path / "copy")
    with netcog.open_run("eight", storage=tmp_path / "copy") as run:
        whole = run.survey("w", mind=MIND, instruments=["micro_tie"])
    before = len(endpoint.calls)
    kill_after(endpoint, 30, "survey", "eight", "w", *TIES, "--concurrency", 4)
    assert "w" not in status_of(eight, "eight")["waves"]

    cli("run", "eight", "--steps", 50)
    assert 49 <= cli("survey", "eight", "w", "--estimate", "--json").json["total"]["calls"] <= 59
    assert "unfinished wave 'w', of step 400" in cli("survey", "eight", "w").err
    assert (eight.survey_dir("eight") / whole.name).read_bytes() == whole.read_bytes()
    assert 1 <= n_repeated(endpoint.calls[before:]) <= 4


def test_retry_failed_asks_only_what_is_missing(eight, endpoint, cli):
    endpoint.respond = lambda c: chat("No.") if "what Klaus Mueller" in c.prompt else c.answer()
    assert "8 of 64 questions" in cli("survey", "eight", "w", *TIES).out
    path = eight.survey_dir("eight") / "perception_survey_w.csv"
    first, before = read_rows(path), len(endpoint.calls)

    endpoint.respond = Call.answer
    assert "exactly as before" in cli("survey", "eight", "w", "--retry-failed", "--no-times").err
    assert cli("survey", "eight", "w", "--retry-failed", "--json").json["n_fail_safe"] == 0
    assert len(endpoint.calls) - before == 8
    kept = [row for row in first if row["respondent"] != "Klaus Mueller"]
    assert [row for row in read_rows(path) if row["respondent"] != "Klaus Mueller"] == kept
    assert cli("replay", "eight").code == 0


def never_the_same(endpoint):
    """As a real model: the same request gets another reply each time."""

    def respond(call):
        return Call(call.path, call.body | {"seed": len(endpoint.calls)}, {}, 0).answer()

    endpoint.respond = respond


def test_forks_share_replies_but_replicates_and_repeated_waves_do_not(storage, endpoint, cli):
    never_the_same(endpoint)
    for name in ("root", "replicate"):
        cli("run", name, "--from", N3, "--steps", 300, "--mind", MIND)
    assert hash_of(storage, "root") != hash_of(storage, "replicate")

    for name in ("a", "b"):
        cli("run", name, "--from", "root", "--steps", 0)
    for name in ("a", "b"):
        cli("run", name, "--steps", 400)
        cli("survey", name, "post")
    assert hash_of(storage, "a") == hash_of(storage, "b")
    waves = query(storage, "a", "SELECT count(*) FROM ledger WHERE wave = 'post'")
    assert (waves, query(storage, "b", "SELECT * FROM ledger WHERE wave = 'post'")) == (
        [(48 + 20,)],
        [],
    )

    before = len(endpoint.calls)
    cli("survey", "a", "again")
    assert len(endpoint.calls) - before == 48
    for name in ("a", "root"):
        storage.delete(name)
    assert cli("replay", "b").code == 0


def test_replay_needs_no_endpoint_whatever_was_done_to_the_run(storage, endpoint, cli, monkeypatch):
    never_the_same(endpoint)
    cli("run", "parent", "--from", N3, "--steps", 203)
    cli("run", "parent", "--steps", 200, "--mind", MIND)
    cli("survey", "parent", "pre")
    with LiveRun(storage, "parent") as run:
        run.plant_history([Statement("Maria Lopez", "Klaus Mueller is your cousin", "test")])
    cli("shock", "parent", "isolate", "Maria Lopez", "--force")
    cli("run", "parent", "--steps", 100, "--temperature", 0.3)
    cli("run", "run", "--from", "parent@450", "--steps", 100, "--seed", 4)
    cli("shock", "run", "release")
    cli("run", "run", "--steps", 100, "--embedder", "openai:vectors")
    cli("survey", "run", "post", "--pairwise")
    folder = storage.survey_dir("run")
    written = contents_of(folder)

    endpoint.shut_down()
    for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY"):
        monkeypatch.delenv(name)
    (folder / "perception_survey_post.csv").unlink()
    replayed = cli("replay", "run", "--json").json
    assert (replayed["step"], replayed["state_hash"]) == (650, hash_of(storage, "run"))
    assert replayed["waves"] == {"pre": "verified", "post": "restored"}
    assert contents_of(folder) == written
    assert cli("run", "offline", "--from", "run@620", "--steps", 0).code == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("DELETE FROM replies WHERE rowid = 2", "No reply is recorded"),
        (
            "UPDATE replies SET body = CAST(replace(body, 'reading', 'dancing') AS BLOB)",
            "does not replay",
        ),
        ("UPDATE memories SET data = replace(data, 'Klaus', 'Claus')", "memories differ"),
        ("UPDATE memory_updates SET step = step + 1", "memories are not those"),
        ("UPDATE waves SET digest = 'x'", "gets other answers"),
        ("DELETE FROM replies; UPDATE checkpoints SET prompt_version = 'old'", "prompts old"),
    ],
)
def test_replay_notices_a_run_that_was_changed(storage, endpoint, cli, change, message):
    cli("run", "run", "--from", N3, "--steps", 100, "--mind", MIND)
    cli("survey", "run", "w", "--instruments", "self_position")
    with closing(sqlite3.connect(storage.root / "run/run.sqlite")) as connection:
        connection.executescript(change)
    outcome = cli("replay", "run")
    assert outcome.code == 1
    assert message in outcome.err


def test_replay_notices_an_edited_wave_and_leaves_it(eight, cli):
    path = eight.survey_dir("eight") / "perception_survey_pre.csv"
    edited = path.read_bytes().replace(b",0,0\r\n", b",1,0\r\n", 1)
    path.write_bytes(edited)
    assert "have been changed" in cli("replay", "eight").err
    assert path.read_bytes() == edited


def test_endpoint_embeddings_are_bought_once_and_never_mixed(morning, endpoint, cli):
    def embedded(model):
        return Counter(
            t for c in endpoint.calls if c.body["model"] == model for t in c.body["input"]
        )

    cli("run", "fork", "--from", "morning@300", "--steps", 100, "--embedder", "openai:a")
    cli("run", "fork", "--steps", 100)
    cli("run", "fork", "--steps", 400, "--embedder", "openai:b")
    old_memory = "Mei Lin is your professor, and lends you books from her own shelves"
    assert set(embedded("a").values()) == set(embedded("b").values()) == {1}
    assert old_memory in embedded("a").keys() & embedded("b").keys()
    # The mock sends its vectors back in reverse, so this holds only if they go by index.
    assert old_memory in cli("ask", "fork", "Klaus Mueller", old_memory).out

    def narrower(call):
        data = [item | {"embedding": [1, 2]} for item in call.answer().body["data"]]
        return Response({"data": data})

    endpoint.respond = narrower
    assert "another width" in cli("run", "fork", "--steps", 100).err
    endpoint.respond = lambda call: Response({"data": []})
    assert "0 embeddings for" in cli("run", "fork", "--steps", 100).err


def test_any_step_of_a_run_with_endpoint_embeddings_forks_offline(storage, endpoint, cli):
    for step in range(352, 420, 4):
        source = ("--from", N3, "--embedder", "openai:a") if step == 352 else ()
        cli("run", "run", "--steps", 4 if not source else step, *source)
        before = len(endpoint.calls)
        assert cli("run", f"at{step}", "--from", f"run@{step - 1}", "--steps", 0).code == 0
        assert len(endpoint.calls) == before
