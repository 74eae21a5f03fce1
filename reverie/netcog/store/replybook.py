"""Paid replies and the ledger, written to the run file as they arrive, by anyone.

They sit outside the writer's lock and its transactions, so no crash or rollback can take them.
"""

import logging
import sqlite3
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import astuple
from functools import cached_property
from pathlib import Path

from netcog.minds.llm.calls import Charge, Price, Usage
from netcog.store import schema
from netcog.store.open_files import open_file_limit
from netcog.store.storage import RUN_FILE
from netcog_analysis.base.errors import NetcogError

_FIND = "SELECT body, step FROM replies WHERE request = ?"
# A discarded reply leaves an empty row, so that it is not fetched from a relative again.
_KEEP = (
    "INSERT INTO replies VALUES (?, ?, ?) "
    "ON CONFLICT (request) DO UPDATE SET body = excluded.body WHERE body IS NULL"
)
_ENTER = "INSERT INTO ledger VALUES (NULL, datetime('now'), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
_FAMILY = "SELECT value FROM meta WHERE key = 'family'"
# The ledger has no column for cache writes. Those of a call with no price yet are kept in `meta`.
_WRITTEN = "cache writes of call "
_MOST_RELATIVES = 64
_log = logging.getLogger(__name__)


class FileBook:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.RLock()
        self._opened: list[sqlite3.Connection] = []
        self.wave: str | None = None
        """The wave that charges are entered under."""

    def find(self, request: str) -> bytes | None:
        with self._lock, schema.explained(self._path):
            if row := self._own.execute(_FIND, (request,)).fetchone():
                return None if row[0] is None else bytes(row[0])
            for relative in self._relatives:
                with suppress(sqlite3.DatabaseError):
                    row = relative.execute(_FIND, (request,)).fetchone()
                if row and row[0] is not None:
                    # Copied, so that this run replays after that one is deleted.
                    self.record(None, {request: row[0]}, row[1])
                    return bytes(row[0])
            return None

    def record(self, charge: Charge | None, replies: Mapping[str, bytes], step: int) -> None:
        with self._writing() as connection:
            connection.executemany(_KEEP, ((key, step, body) for key, body in replies.items()))
            if charge is None:
                return
            usage = charge.usage
            entry = connection.execute(
                _ENTER,
                (
                    *(charge.mind, charge.purpose, self.wave, step),
                    *(usage.tokens_in, usage.tokens_out, usage.tokens_cached, usage.is_estimate),
                    *(charge.cost_usd, charge.fault, charge.dialect),
                ),
            )
            if charge.cost_usd is None and usage.tokens_written:
                row = (f"{_WRITTEN}{entry.lastrowid}", usage.tokens_written)
                connection.execute("INSERT INTO meta VALUES (?, ?)", row)

    def discard(self, requests: Collection[str]) -> None:
        with self._writing() as connection:
            sql = "UPDATE replies SET body = NULL WHERE request = ?"
            connection.executemany(sql, ((request,) for request in requests))

    def price_of(self, mind: str) -> Price | None:
        with self._lock, schema.explained(self._path):
            row = self._own.execute("SELECT * FROM prices WHERE mind = ?", (mind,)).fetchone()
        return Price(*row[1:]) if row else None

    def set_price(self, mind: str, price: Price) -> None:
        with self._writing() as connection:
            connection.execute("REPLACE INTO prices VALUES (?, ?, ?, ?)", (mind, *astuple(price)))
            unpriced = connection.execute(
                "SELECT id, tokens_in, tokens_out, tokens_cached, ifnull(value, 0) FROM ledger "
                "LEFT JOIN meta ON key = ? || id WHERE cost_usd IS NULL AND mind = ?",
                (_WRITTEN, mind),
            )
            costs = [
                (price.of(Usage(sent, received, cached, tokens_written=written)), id_)
                for id_, sent, received, cached, written in unpriced
            ]
            connection.executemany("UPDATE ledger SET cost_usd = ? WHERE id = ?", costs)

    def close(self) -> None:
        with self._lock:
            while self._opened:
                self._opened.pop().close()
            for name in ("_own", "_relatives"):
                self.__dict__.pop(name, None)

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._lock, schema.explained(self._path), self._own as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    @cached_property
    def _own(self) -> sqlite3.Connection:
        self._opened.append(connection := schema.connect(self._path))
        # Safe against any crash of ours. Waiting for the disk too would hold up every thread.
        connection.execute("PRAGMA synchronous = NORMAL")
        return connection

    @cached_property
    def _relatives(self) -> list[sqlite3.Connection]:
        """Runs forked from the same root, which share the reply to an identical request."""
        family = self._own.execute(_FAMILY).fetchone()
        relatives: list[sqlite3.Connection] = []
        # Each one holds three files open, and a run that is being surveyed has two books.
        most = min(_MOST_RELATIVES, open_file_limit() // 12)
        for path in sorted(self._path.parents[1].glob(f"[!.]*/{RUN_FILE}")) if family else ():
            if path == self._path:
                continue
            if len(relatives) == most:
                _log.warning("Replies are shared with only %d related runs.", most)
                break
            with suppress(NetcogError, sqlite3.DatabaseError):
                self._opened.append(connection := schema.connect(path))
                if connection.execute(_FAMILY).fetchone() == family:
                    relatives.append(connection)
                else:
                    self._opened.pop().close()
        return relatives
