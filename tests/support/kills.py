"""Killing a writing command part way, repeating it, and comparing with one that was never killed.

Each command runs in a fork of this process, so that none waits for Python to start.
"""

import hashlib
import io
import json
import os
import random
import re
import shutil
import signal
import sqlite3
import sys
from collections.abc import Callable
from contextlib import closing, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache, partial
from itertools import count
from pathlib import Path

import typer.main

from netcog.cli.main import main
from netcog.experiment import coordinator
from netcog.store import creation, schema
from netcog.town.sources.bases import load_base
from support.mock_endpoint import MIND
from support.runs import N3, Outcome

_WRITES = ("os.rename", "os.remove", "os.rmdir", "os.mkdir")
_COMMITS = re.compile("COMMIT|UPDATE waves|PRAGMA journal_mode")
# A checkpoint's own number depends on how many saves came before, and a ledger on what was in
# flight at the kill.
_RUN_FILE_CONTENTS = (
    *(f"SELECT * FROM {table}" for table in ("events", "memories", "memory_updates", "shocks")),
    "SELECT * FROM waves ORDER BY name",
    "SELECT * FROM replies ORDER BY request",
    "SELECT step, config, summary, state FROM checkpoints ORDER BY id DESC LIMIT 1",
    "PRAGMA integrity_check",
)
_PROTOCOL = f"""
town = "{N3}"
replicates = 1
burn_in = 10
post_waves = [10]
instruments = ["micro_tie_recent"]
arms = ["control"]
arm.alone.target = "Maria Lopez"
wave.diagnostics = false
"""


def netcog(command):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        try:
            main(command.split())
        except SystemExit as stop:
            return Outcome(stop.code, out.getvalue(), err.getvalue())


@dataclass(frozen=True)
class Case:
    command: str
    before: tuple[str, ...] = ()
    going_on: Callable[[], str] | None = None
    """What a user types after the kill, where repeating the command would do more than before."""
    refusal: str = "nothing that it ever says"
    """What the repeat may say, if the command had done its work before the kill."""


def _steps_left():
    return f"run a --steps {400 - netcog('status a --json').json['step']}"


def _retry_if_needed():
    if "w" in (status := netcog("status a --json").json)["waves"]:
        provenance = Path(status["survey_dir"], "wave_provenance_w.json")
        if json.loads(provenance.read_text())["rounds"] == 2:
            return "status a"
    return "survey a w --retry-failed"


def _shock_if_needed():
    return "run a --steps 0" if netcog("status a --json").json["isolated"] else _SHOCK


_RUN = f"run a --from {N3} --steps 340"
_SURVEY = "survey a w --instruments community_group"
_SHOCK = "shock a isolate-hub --force"
_MODEL = f"--mind {MIND} --concurrency 1 --no-reading-check"
_EXPERIMENT = "experiment e.toml --jobs 1"
CASES = {
    "new run": Case(f"run a --from {N3} --steps 0", refusal="already exists"),
    "run": Case("run a --steps 60", (_RUN,), _steps_left),
    "feed": Case(
        "run a --steps 60",
        ("run a --from crowd --set crowd.size=9 --set feed.looks_per_day=200 --steps 340",),
        _steps_left,
    ),
    "economy": Case(
        "run a --steps 60",
        (f"run a --from {N3} --set economy=true --steps 340", "act a lever charge 9"),
        _steps_left,
    ),
    "shock": Case(_SHOCK, (_RUN,), _shock_if_needed),
    "survey": Case(_SURVEY, (_RUN,), refusal="already has a wave"),
    "survey by a model": Case(f"{_SURVEY} {_MODEL}", (_RUN,), refusal="already has a wave"),
    "retry": Case("survey a w --retry-failed", (_RUN, _SURVEY), _retry_if_needed),
    "controls": Case("controls a w ego repeat", (_RUN, _SURVEY)),
    "fork": Case("run b --from a --steps 0", (_RUN, _SURVEY, _SHOCK), refusal="already exists"),
    "import": Case("import out b", (_RUN, "export a out"), refusal="already exists"),
    "delete": Case("delete a --yes", (_RUN, _SURVEY), refusal="There is no run"),
    "analyze": Case("analyze a --permutations 0", (_RUN, "survey a w --instruments bridge_rank")),
    "graph": Case("graph --dossier --out storage/graph"),
    "experiment": Case(_EXPERIMENT),
    "delete an experiment": Case("delete e --yes", (_EXPERIMENT,), refusal="There is no run"),
}


class Trial:
    """One case, in a folder of its own, which becomes the working directory."""

    def __init__(self, case, folder):
        self.case, self.storage, self._start = case, folder / "storage", folder / "start"
        self.storage.mkdir(parents=True)
        os.chdir(folder)
        os.environ["NETCOG_STORAGE"] = str(self.storage)
        Path("e.toml").write_text(_PROTOCOL)
        for command in case.before:
            assert (outcome := netcog(command)).code == 0, outcome.err
        shutil.copytree(self.storage, self._start)
        assert (outcome := netcog(case.command)).code == 0, outcome.err
        self.unbroken = state_of(self.storage)

    def begin(self, prepare=lambda: None):
        """Start the command afresh in a child, and return the child's process id."""
        shutil.rmtree(self.storage)
        shutil.copytree(self._start, self.storage)
        if child := os.fork():
            return child
        try:
            prepare()
            netcog(self.case.command)
        finally:
            os._exit(0)

    def faults_after_repeat(self, *, lists_first):
        """How the result differs from the unbroken one. `netcog runs` may look at it first."""
        faults = [*netcog("runs --json").json["unreadable"].values()] if lists_first else []
        outcome = netcog(self.case.going_on() if self.case.going_on else self.case.command)
        if outcome.code and self.case.refusal not in outcome.err:
            faults.append(outcome.err)
        state = state_of(self.storage)
        names = sorted({*state, *self.unbroken})
        return faults + [name for name in names if state.get(name) != self.unbroken.get(name)]


def was_killed(child):
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


def state_of(storage):
    """A digest of every file and folder, hidden ones too. Locks and the heartbeat hold nothing."""
    state = {}
    for path in storage.rglob("*"):
        if path.name.endswith((".lock", ".activity.json", ".sqlite-wal", ".sqlite-shm")):
            continue
        if path.suffix == ".sqlite":
            with closing(sqlite3.connect(path)) as file:
                content = repr(
                    [file.execute(sql).fetchall() for sql in _RUN_FILE_CONTENTS]
                ).encode()
        else:
            content = b"a folder" if path.is_dir() else path.read_bytes()
        state[str(path.relative_to(storage))] = hashlib.sha256(content).hexdigest()
    return state


def _die_at_write(place, storage):
    """Kill this process just before its write, rename, removal or commit of that number."""
    so_far, connect = count(), schema._connect

    def reach(last_act=lambda: None):
        if next(so_far) == place:
            last_act()
            os.kill(os.getpid(), signal.SIGKILL)

    def on_event(event, details):
        if event == "open" and details[2] & os.O_TRUNC:
            # A kill while a scratch file is written is the same as one just before its rename.
            if not re.fullmatch(rf"{re.escape(str(storage))}.*(?<!\.part)", str(details[0])):
                return
            reach(lambda: os.close(os.open(details[0], os.O_WRONLY | os.O_CREAT | os.O_TRUNC)))
        elif event in _WRITES and _changes_something(event, details):
            reach()

    def traced(path, options):
        connection = connect(path, options)
        connection.set_trace_callback(lambda sql: _COMMITS.match(sql.strip()) and reach())
        return connection

    schema._connect = traced
    sys.addaudithook(on_event)


def _changes_something(event, details):
    is_in_a_tree = details[-1] != -1  # shutil.rmtree gives names within an open folder.
    return is_in_a_tree or os.path.lexists(details[0]) != (event == "os.mkdir")


def prepare_to_be_quick():
    """For a process of its own. An experiment's figures would take nine tenths of the time."""
    typer.main.get_command = cache(typer.main.get_command)
    town = load_base(N3)
    creation.load_base = lambda *_: town
    results_for = coordinator.results_for
    coordinator.results_for = lambda experiment, **_: results_for(experiment, with_report=False)


def faults_at_every_write(name, folder):
    """The number of kills, and what went wrong after each."""
    trial, faults = Trial(CASES[name], folder), {}
    place, dice = 0, random.Random(0)
    while was_killed(trial.begin(partial(_die_at_write, place, trial.storage))):
        if found := trial.faults_after_repeat(lists_first=dice.random() < 0.5):
            faults[place] = found
        place += 1
    return place, faults
