"""Small helpers for tests that drive whole runs."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from netcog.store import eventlog
from netcog.store.runfile import RunFile
from netcog.store.status import status_of

N3 = "base_the_ville_isabella_maria_klaus"
N8 = "base_the_ville_n8"
N15 = "base_the_ville_n15"
ROOT = Path(__file__).parents[2]
LAUNCHERS = ROOT / "reverie" / "backend_server"
SMALLVILLE = ROOT.parent / "shared" / "data" / "smallville"
NETCOG = [sys.executable, "-c", "from netcog.cli.main import main; main()"]

needs_smallville = pytest.mark.skipif(
    not SMALLVILLE.is_dir(), reason="Stanford's data is not in ../shared/data/smallville"
)


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


def in_subprocess(command, *, stdin="", cwd=None, **environment):
    done = subprocess.run(
        [str(part) for part in command],
        input=stdin,
        cwd=cwd,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    return Outcome(done.returncode, done.stdout, done.stderr)


def hash_of(storage, name):
    return status_of(storage, name)["state_hash"]


def talks_of(storage, name):
    with RunFile.open(storage.folder_of(name)) as file:
        return eventlog.conversations(file, file.checkpoint().step)


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def contents_of(folder):
    """Every file that matters under a folder, to show that nothing changed."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path: path.read_bytes() for path in files}


def query(storage, name, sql):
    with RunFile.open(storage.folder_of(name)) as file:
        return file.query(sql)
