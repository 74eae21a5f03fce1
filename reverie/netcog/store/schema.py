"""The run file's tables, its format version, and opening it."""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from netcog_analysis.base.errors import NetcogError

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"ncog")
_BUSY_SECONDS = 30
_DISK = "Check the disk's free space and the folder's permissions."
# Any other failure of SQLite comes from what is in the file.
_ADVICE = {
    sqlite3.SQLITE_FULL: _DISK,
    sqlite3.SQLITE_IOERR: _DISK,
    sqlite3.SQLITE_READONLY: _DISK,
    sqlite3.SQLITE_PERM: _DISK,
    sqlite3.SQLITE_CANTOPEN: f"{_DISK} Or too many files are open: see 'ulimit -n'.",
    sqlite3.SQLITE_BUSY: "Close the other program that has it open.",
    sqlite3.SQLITE_LOCKED: "Close the other program that has it open.",
    sqlite3.SQLITE_PROTOCOL: "Keep the storage on a local disk.",
}

_TABLES = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value BLOB NOT NULL);

CREATE TABLE events (
    id INTEGER PRIMARY KEY, step INTEGER NOT NULL, kind TEXT NOT NULL, agent TEXT NOT NULL,
    data TEXT NOT NULL
);
CREATE INDEX events_by_kind ON events (kind, step);
CREATE INDEX events_by_agent ON events (agent, kind, step);

CREATE TABLE memories (
    id INTEGER PRIMARY KEY, agent TEXT NOT NULL, step INTEGER NOT NULL,
    importance INTEGER NOT NULL, data TEXT NOT NULL
);
CREATE TABLE memory_updates (
    id INTEGER PRIMARY KEY, agent TEXT NOT NULL, step INTEGER NOT NULL, kind TEXT NOT NULL,
    data TEXT NOT NULL
);
CREATE INDEX memories_by_agent ON memories (agent);
CREATE INDEX memory_updates_by_agent ON memory_updates (agent);
-- A cache that only version 0.1.0 filled. Local vectors are quick to compute again, and an
-- endpoint's are in replies.
CREATE TABLE vectors (id INTEGER PRIMARY KEY, text TEXT NOT NULL, vector BLOB NOT NULL);

-- What the researcher saw when choosing a target; id is the event's.
CREATE TABLE shocks (id INTEGER PRIMARY KEY, record TEXT NOT NULL);

-- The last_* columns say how much of each table above belongs to the checkpoint.
CREATE TABLE checkpoints (
    id INTEGER PRIMARY KEY, step INTEGER NOT NULL, kept INTEGER NOT NULL,
    last_event INTEGER NOT NULL, last_memory INTEGER NOT NULL, last_update INTEGER NOT NULL,
    last_vector INTEGER NOT NULL, engine_version INTEGER NOT NULL, prompt_version TEXT NOT NULL,
    config TEXT NOT NULL, summary TEXT NOT NULL, state BLOB NOT NULL
);

-- All that decides a wave. The digest is of its answers, and NULL until it is finished.
CREATE TABLE waves (
    name TEXT PRIMARY KEY, step INTEGER NOT NULL, last_planted INTEGER NOT NULL, plan TEXT NOT NULL,
    digest TEXT
);

CREATE TABLE replies (request TEXT PRIMARY KEY, step INTEGER NOT NULL, body BLOB);
-- One row for each request that this run sent. cost_usd is NULL while the price is unknown.
CREATE TABLE ledger (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL, mind TEXT NOT NULL, purpose TEXT NOT NULL,
    wave TEXT, step INTEGER NOT NULL, tokens_in INTEGER NOT NULL, tokens_out INTEGER NOT NULL,
    tokens_cached INTEGER NOT NULL, is_estimate INTEGER NOT NULL, cost_usd REAL, fault TEXT,
    dialect TEXT NOT NULL
);
CREATE TABLE prices (
    mind TEXT PRIMARY KEY, tokens_in REAL NOT NULL, tokens_out REAL NOT NULL,
    tokens_cached REAL NOT NULL
);
"""


def create(path: Path) -> sqlite3.Connection:
    connection = _connect(path, "mode=rwc")
    connection.executescript(
        f"PRAGMA journal_mode = WAL; BEGIN; PRAGMA application_id = {_APPLICATION_ID}; "
        f"PRAGMA user_version = {FORMAT_VERSION}; {_TABLES} COMMIT;"
    )
    return connection


def connect(path: Path) -> sqlite3.Connection:
    """Open a run file of a format that this version knows, without changing it."""
    # SQLite cannot read a write-ahead database in a read-only folder unless told that it is final.
    is_archived = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
    with explained(path):
        connection = _connect(path, "immutable=1" if is_archived else "mode=rw")
        try:
            _check_format(connection, path)
        except BaseException:
            connection.close()
            raise
    return connection


def _connect(path: Path, options: str) -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?{options}"
    if not uri.startswith("file:///"):
        raise NetcogError(
            f"{path} is on a network share, where SQLite cannot keep a run safe. Set "
            "NETCOG_STORAGE to a folder on a local disk, and copy the run there."
        )
    # Whoever shares a connection between threads holds a lock of their own.
    return sqlite3.connect(
        uri, uri=True, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )


def _check_format(connection: sqlite3.Connection, path: Path) -> None:
    if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise NetcogError(f"{path} is not a netcog run file. Restore it from a copy.")
    version = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise NetcogError(
            f"{path} has format version {version}, and this netcog reads up to version "
            f"{FORMAT_VERSION}. Upgrade netcog to open it. The file was not changed."
        )


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn failures to read or decode the file into errors that say which file, and what to do."""
    try:
        yield
    except (sqlite3.DatabaseError, zlib.error, ValueError, LookupError) as error:
        # The low byte is the kind of failure, and the rest is its detail.
        if advice := _ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
            raise NetcogError(
                f"Cannot use {path}: {error}. {advice} The run is as it was last saved."
            ) from error
        raise damaged(path, str(error).partition("\n")[0]) from error


def damaged(path: Path, cause: str) -> NetcogError:
    return NetcogError(f"{path} is damaged ({cause[:200]}). Restore it from a copy.")
