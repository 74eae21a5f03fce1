"""Processes, a real Dask cluster on loopback, and money across them."""

import json
import logging
import multiprocessing
import os
import signal
import threading
from collections import Counter

import pytest

from netcog.core.loading import Shipment
from netcog.experiment.execution.local import in_this_process
from netcog.experiment.execution.messages import JobResult, Notice
from netcog.experiment.execution.worker import work, work_elsewhere
from netcog.store.ledger import open_calls
from netcog.store.storage import Storage
from netcog.store.transfer import pack, recover, unpack
from support.experiments import tables_of
from support.mock_endpoint import KEY, MIND, Call
from support.runs import N3, contents_of, hash_of, read_rows

pytestmark = pytest.mark.usefixtures("tables_only")

CONCURRENCY = 3
WITH_A_MODEL = {
    "replicates": 3,
    "survey_minds": ["rules", MIND],
    "wave.respondents": ["Ayesha Khan", "Klaus Mueller"],
    "budget.concurrency": CONCURRENCY,
}
PRICES = ("--price-in", 1, "--price-out", 2)


def at_call(endpoint, number, act):
    """Do something once, in the middle of a wave, and start counting the calls afresh."""
    endpoint.calls.clear()
    once = threading.Lock()

    def respond(call):
        if len(endpoint.calls) >= number and once.acquire(blocking=False):
            act()
        return Call.answer(call)

    endpoint.respond = respond
    return once.locked


def test_one_process_two_and_a_cluster_give_the_same_tables_though_a_worker_is_killed(
    storage, cli, protocol, endpoint, scheduler, workers, tmp_path
):
    address = scheduler.scheduler_address
    path, endpoint.delay = protocol(WITH_A_MODEL), lambda call: 0.003
    assert cli("experiment", path, "--name", "one", "--jobs", 1).code == 0
    needed = len(endpoint.calls)

    def kill_the_busy_worker():
        # Each has a job by now, or else the first to connect has.
        busy = next(name for name in "ab" if list((tmp_path / name).rglob("run.sqlite")))
        workers["ab".index(busy)].kill()

    for name, flags, kill in (
        ("two", ("--jobs", 2), lambda: multiprocessing.active_children()[0].kill()),
        ("cluster", ("--scheduler", address), kill_the_busy_worker),
    ):
        was_killed = at_call(endpoint, 30, kill)
        outcome = cli("experiment", path, "--name", name, *flags)
        assert outcome.code == 0, outcome.err
        assert was_killed()
        assert tables_of(storage, name) == tables_of(storage, "one")
        assert hash_of(storage, f"{name}-r03-hub") == hash_of(storage, "one-r03-hub")
        assert needed <= len(endpoint.calls) <= needed + CONCURRENCY
        assert cli("replay", f"{name}-r01-hub").code == 0
    assert endpoint.peak_in_flight == CONCURRENCY
    assert not any(KEY.encode() in content for content in contents_of(storage.root).values())

    endpoint.calls.clear()
    on_cluster = ("--name", "short", "--scheduler", address)
    assert "budget is used up" in cli("experiment", path, *on_cluster, "--max-calls", 40).err
    assert len(endpoint.calls) == 40
    assert cli("experiment", path, *on_cluster, "--max-calls", needed).code == 0
    assert tables_of(storage, "short") == tables_of(storage, "one")


def test_a_models_experiment_stops_at_its_budget_and_finishes_with_more(
    storage, cli, protocol, endpoint
):
    lived = {"town": N3, "mind": MIND, "burn_in": 900, "model.embedder": "openai:vectors"}
    lived["wave.reading_check"] = False  # Each replicate would send the same twenty requests.
    path, prices = protocol(lived), (*PRICES, "--price-embedding", 0.1)
    ahead = cli("experiment", path, *prices, "--estimate", "--json").json
    assert not endpoint.calls

    stopped = cli("experiment", path, *prices, "--max-cost", 0.03, "--jobs", 2, "--json")
    assert stopped.code == 1
    assert "larger --max-cost" in stopped.err
    assert 0.02 < json.loads(stopped.out)["cost_usd"] <= 0.03
    status = read_rows(storage.root / "small" / "replicate_status.csv")
    assert [row["status"] for row in status] == ["unfinished"] * 2
    assert cli("experiment", path, "--jobs", 1).code == 1  # No flag is not no budget.

    finished = cli("experiment", path, "--max-cost", 5, "--jobs", 1, "--json").json
    chats = Counter(json.dumps(call.body) for call in endpoint.calls if call.prompt)
    assert max(chats.values()) == 1
    assert finished["model_calls"] == len(endpoint.calls)
    model, embedder = ahead["minds"]
    assert len(chats) / 2 < model["total"]["calls"] < model["high"]["calls"]
    assert (embedder["mind"], embedder["total"]["cost_usd"] > 0) == ("openai:vectors", True)
    record = json.loads((storage.root / "small" / "experiment.json").read_text())
    assert [(one["key"], one["to"]) for one in record["amendments"]] == [("budget.max_cost", 5)]
    assert cli("replay", "small-r01-hub").code == 0


def test_a_lost_workers_replies_outlast_a_command_that_stops_before_it_reaches_them(
    storage, cli, protocol, endpoint, monkeypatch
):
    path = protocol(WITH_A_MODEL | {"replicates": 1})

    def on_a_machine_that_is_lost(storage, orders, gateway):
        (order,), away = orders, Storage.at(storage.root.parent / "away")
        unpack(away, pack(storage, order.job.runs), order.job.runs)
        assert work(away, order, gateway.handle).status == "done"
        yield order, JobResult("failed", "The machine is gone.")

    def stopping_at_once(storage, orders, gateway):
        gateway.stop("Not now.")
        yield from in_this_process(storage, orders, gateway)

    for executor in (on_a_machine_that_is_lost, stopping_at_once):
        with monkeypatch.context() as patch:
            patch.setattr("netcog.experiment.execution.local.in_this_process", executor)
            assert cli("experiment", path).code == 1
    paid = len(endpoint.calls)
    assert cli("experiment", path).code == 0
    assert len(endpoint.calls) == paid > 0
    with open_calls(storage.root / "small") as calls:
        assert calls.query("SELECT * FROM replies") == []


def test_a_lost_scheduler_leaves_the_jobs_unfinished_and_the_experiment_goes_on(
    storage, cli, protocol, scheduler, monkeypatch
):
    import dask

    def lose_it(record):
        """The coordinator says this once its jobs are with the scheduler."""
        if "Waiting for a worker" in record.getMessage():
            scheduler.close()
        return True

    path, module = protocol({"replicates": 1}), "netcog.experiment.execution.cluster"
    monkeypatch.setattr(logging.getLogger(module), "filters", [lose_it])
    # Dask tries to reconnect for as long as it would wait to connect.
    monkeypatch.setattr(f"{module}._CONNECT_SECONDS", 2)
    with dask.config.set({"distributed.comm.timeouts.connect": "2s"}):
        lost = cli("experiment", path, "--scheduler", scheduler.scheduler_address)
    assert lost.code == 1
    assert "The connection to the Dask scheduler was lost" in lost.err
    [status] = read_rows(storage.root / "small" / "replicate_status.csv")
    assert status["status"] == "unfinished"
    assert cli("experiment", path).code == 0


def test_a_workers_warning_is_sent_to_the_coordinator(
    storage, cli, protocol, endpoint, monkeypatch
):
    sent = []

    def as_if_far_away(storage, orders, gateway):
        def line(message):
            return sent.append(message) if isinstance(message, Notice) else gateway.handle(message)

        yield from ((order, work_elsewhere(storage, Shipment.of(order), line)) for order in orders)

    monkeypatch.setattr("netcog.experiment.execution.local.in_this_process", as_if_far_away)
    cli("experiment", protocol({"town": N3, "mind": MIND, "burn_in": 900, "replicates": 1}))
    assert sent[0].text.startswith(f"small-r01: {MIND} failed the reading check")


def test_ctrl_c_stops_it_saved_and_it_goes_on_to_the_same_tables(storage, cli, protocol, endpoint):
    path = protocol(WITH_A_MODEL | {"replicates": 1})
    cli("experiment", path, "--name", "whole")
    needed = len(endpoint.calls)
    at_call(endpoint, 5, lambda: os.kill(os.getpid(), signal.SIGINT))
    stopped = cli("experiment", path)
    assert (stopped.code, len(endpoint.calls) < needed) == (130, True)
    assert "netcog experiment --name small" in stopped.err
    assert cli("experiment", "--name", "small").code == 0
    assert (tables_of(storage, "small"), len(endpoint.calls)) == (
        tables_of(storage, "whole"),
        needed,
    )


def test_a_run_survives_the_journey_and_a_crash_on_arrival(morning, tmp_path):
    away, state = Storage.at(tmp_path / "away"), hash_of(morning, "morning")
    unpack(away, pack(morning, ["morning", "absent"]), ["morning", "absent"])
    (note := morning.survey_dir("morning") / "my notes.txt").write_text("mine")
    unpack(morning, pack(away, ["morning"]), ["morning"])
    assert (hash_of(morning, "morning"), note.read_text()) == (state, "mine")

    morning.folder_of("morning").rename(morning.root / ".morning.older")
    recover(morning, ["morning"])
    assert [path.name for path in morning.root.iterdir()] == ["morning"]
