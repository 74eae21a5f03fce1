import signal
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

import netcog
from netcog import NetcogError
from netcog.store.creation import start_run
from netcog.store.live import LiveRun
from netcog.store.status import status_of
from support.runs import N15, NETCOG, hash_of, read_lines


def edit(storage, sql):
    with closing(sqlite3.connect(storage.root / "morning/run.sqlite")) as connection, connection:
        connection.execute(sql)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_run_that_is_stopped_goes_on_as_if_it_never_was(storage, how):
    start_run(storage, "stopped", N15)
    command = [*NETCOG, "run", "stopped", "--steps", "1000000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            while status_of(storage, "stopped")["step"] < 700:
                assert process.poll() is None
                time.sleep(0.02)
            # Others may read and fork it meanwhile, but not write it.
            start_run(storage, "straight", "stopped@100")
            with pytest.raises(NetcogError, match="open for writing elsewhere"):
                LiveRun(storage, "stopped")
        finally:
            process.send_signal(how)
        errors = process.stderr.read()

    step = status_of(storage, "stopped")["step"]
    assert process.returncode != 0
    assert errors == (f"Stopped at step {step}, and saved.\n" if how == signal.SIGINT else "")
    for name, steps in (("stopped", 100), ("straight", step)):
        with netcog.open_run(name) as run:
            run.step(steps)
    assert hash_of(storage, "stopped") == hash_of(storage, "straight")


def test_a_run_saves_itself_as_time_passes(storage, monkeypatch):
    monkeypatch.setattr("netcog.store.live.AUTOSAVE_SECONDS", 0)
    start_run(storage, "run", N15)
    saved = []
    with LiveRun(storage, "run") as run:
        run.advance(5, lambda: saved.append(status_of(storage, "run")["step"]))
        assert run.file.query("SELECT step FROM checkpoints") == [(0,), (5,)]
    assert saved == [1, 2, 3, 4, 5]


def test_a_full_disk_leaves_the_run_as_last_saved(morning):
    start_run(morning, "full", "morning@360")
    with LiveRun(morning, "full") as run:
        run.file.query("PRAGMA max_page_count = 1")
        with pytest.raises(NetcogError, match="disk's free space"):
            run.advance(1440)
    with LiveRun(morning, "full") as run:
        run.advance(1800 - run.world.state.step)
    assert hash_of(morning, "full") == hash_of(morning, "morning")


def test_a_fork_at_a_shocks_step_is_the_control_and_a_later_one_is_not(morning, cli):
    unshocked = hash_of(morning, "morning")
    with netcog.open_run("morning") as run:
        hub = run.shock("isolate-hub")["target_agent"]
        assert netcog.start_run("now", "morning").status()["isolated"] == [hub]
        run.step(50)
    assert "just before the shock" in cli("run", "at", "--from", "morning@1800", "--steps", 0).err
    assert hash_of(morning, "at") == unshocked
    assert not (morning.survey_dir("at") / "shock_log.jsonl").exists()
    after = netcog.start_run("after", "morning@1801")
    assert read_lines(after.survey_dir / "shock_log.jsonl")[0]["target_agent"] == hub


def test_a_lost_shock_log_is_written_again(morning):
    with netcog.open_run("morning") as run:
        run.shock("isolate-hub")
    log = run.survey_dir / "shock_log.jsonl"
    text = log.read_text()
    log.unlink()
    LiveRun(morning, "morning").close()
    assert log.read_text() == text


def test_a_fork_outlives_its_parent(morning):
    start_run(morning, "fork", "morning")
    morning.delete("morning")
    start_run(morning, "grandchild", "fork@123")
    assert sorted(path.name for path in morning.root.iterdir()) == ["fork", "grandchild"]


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE checkpoints SET engine_version = 0",
        "UPDATE events SET agent = 'Mei Lin' WHERE step BETWEEN 721 AND 800",
    ],
)
def test_a_past_that_cannot_be_replayed_still_opens_and_forks_at_checkpoints(morning, change):
    edit(morning, change)
    with pytest.raises(NetcogError, match="Fork the checkpoint: morning@720"):
        start_run(morning, "fork", "morning@800")
    assert netcog.start_run("fork", "morning@720").status()["step"] == 720
    with netcog.open_run("morning") as run:
        run.step(10)


def test_a_newer_format_is_refused_untouched_and_hides_no_other_run(morning, cli):
    start_run(morning, "fine", "morning@0")
    edit(morning, "PRAGMA user_version = 999")
    before = (morning.root / "morning/run.sqlite").read_bytes()
    for command in ("status morning", "run morning --steps 1", "run x --from morning --steps 1"):
        outcome = cli(*command.split())
        assert outcome.code == 1
        assert "format version 999" in outcome.err
        assert "Upgrade netcog" in outcome.err
    listing = cli("runs", "--json").json
    assert ([run["run"] for run in listing["runs"]], *listing["unreadable"]) == (
        ["fine"],
        "morning",
    )
    assert (morning.root / "morning/run.sqlite").read_bytes() == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda storage, path: path.write_bytes(b""),
        lambda storage, path: path.write_bytes(b"not a database" * 100),
        lambda storage, path: path.write_bytes(path.read_bytes()[:20_000]),
        lambda storage, path: edit(storage, "UPDATE checkpoints SET state = x'00'"),
        lambda storage, path: edit(storage, "UPDATE memories SET data = '{}'"),
        lambda storage, path: edit(storage, "DELETE FROM checkpoints"),
    ],
)
def test_a_damaged_file_is_named(morning, cli, damage):
    damage(morning, morning.root / "morning/run.sqlite")
    outcome = cli("run", "morning", "--steps", 1)
    assert outcome.code == 1
    assert "run.sqlite" in outcome.err
    assert "Restore it from a copy" in outcome.err
