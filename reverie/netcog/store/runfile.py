"""Saving a world to its SQLite file, and loading it as of a checkpoint or a step."""

import json
import sqlite3
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar

from netcog.core.codec import decode, encode
from netcog.engine.config import ENGINE_VERSION, Config
from netcog.engine.journal import Journal
from netcog.engine.state import State
from netcog.engine.world import World
from netcog.memory.embedding import Embedder, Vectors, WordLlamaEmbedder
from netcog.memory.records import Memory
from netcog.memory.stream import MemoryStream
from netcog.minds.templates import prompt_version
from netcog.store import schema
from netcog.store.crash_recovery import mend
from netcog.store.replybook import FileBook
from netcog.store.storage import RUN_FILE
from netcog.town.town import Town

T = TypeVar("T")

_NO_LIMIT = 2**62
_FAST_COMPRESSION = 3


@dataclass(frozen=True)
class Lineage:
    """Where a run came from."""

    parent: str
    """A run, a base town, or the name of an imported folder."""
    parent_step: int | None = None
    """None unless the parent is a run."""
    assets: str | None = None
    """For an import, the folder in which its map and history files lay."""
    parent_event: int = 0
    """The last event that a fork has from its parent."""
    notes: tuple[str, ...] = ()
    """What was assumed or left out in reading the files that the town came from."""


@dataclass(frozen=True)
class Summary:
    """What `status` shows of a checkpoint, so that it need not load the world."""

    state_hash: str
    sim_time: str
    agents: int
    conversations: int
    fallbacks: int
    isolated: tuple[str, ...]
    removed: tuple[str, ...] = ()
    closed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Checkpoint:
    id: int
    step: int
    last_event: int
    last_memory: int
    last_update: int
    last_vector: int
    engine_version: int
    prompt_version: str
    config: Config
    summary: Summary


class RunFile:
    """An open run file. Many may be open at once, but only the lock's holder may `save`."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path, self.connection = path, connection
        self.book = FileBook(path)

    @classmethod
    def open(cls, folder: Path) -> Self:
        with ExitStack() as stack, schema.explained(folder / RUN_FILE):
            file = cls(folder / RUN_FILE, schema.connect(folder / RUN_FILE))
            stack.callback(file.close)
            mend(folder, file.connection)
            stack.pop_all()
        return file

    @classmethod
    def create(cls, folder: Path, town: Town, lineage: Lineage, family: bytes) -> Self:
        """`family` is shared by a run and all its forks."""
        with schema.explained(folder / RUN_FILE):
            file = cls(folder / RUN_FILE, schema.create(folder / RUN_FILE))
        meta = {"town": zlib.compress(encode(town)), "lineage": encode(lineage), "family": family}
        with file.transaction() as connection:
            connection.executemany("INSERT INTO meta VALUES (?, ?)", meta.items())
        return file

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.book.close()
        self.connection.close()

    def query(self, sql: str, *values: object) -> list[Any]:
        with schema.explained(self.path):
            return self.connection.execute(sql, values).fetchall()

    def check_whole(self) -> None:
        """Read every page and event, so that nothing is paid for on top of a damaged past."""
        (verdict,), *_ = self.query("PRAGMA quick_check(1)")
        if verdict != "ok":
            raise schema.damaged(self.path, verdict.splitlines()[-1])
        for (event,) in self.query("SELECT id FROM events WHERE NOT json_valid(data) LIMIT 1"):
            raise schema.damaged(self.path, f"event {event} cannot be read")

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with schema.explained(self.path), self.connection:
            self.connection.execute("BEGIN")
            yield self.connection

    @cached_property
    def town(self) -> Town:
        with schema.explained(self.path):
            return decode(Town, zlib.decompress(self._meta("town")))

    @cached_property
    def lineage(self) -> Lineage:
        with schema.explained(self.path):
            return decode(Lineage, self._meta("lineage"))

    @property
    def family(self) -> bytes:
        return self._meta("family")

    def _meta(self, key: str) -> bytes:
        return bytes(self.query("SELECT value FROM meta WHERE key = ?", key)[0][0])

    # Writing

    def save(self, world: World, *, keep: bool, shock: tuple[int, str] | None = None) -> None:
        """Append the journal and a checkpoint, all or nothing.

        A checkpoint that is not kept lasts until the next one.
        """
        journal = world.journal
        appended: dict[str, Sequence[Any]] = {
            "events VALUES (?, ?, ?, ?, ?)": journal.events,
            "memories VALUES (NULL, ?, ?, ?, ?)": journal.memories,
            "memory_updates VALUES (NULL, ?, ?, ?, ?)": journal.updates,
            "shocks VALUES (?, ?)": [shock] if shock else [],
        }
        last_ids = ", ".join(
            f"(SELECT coalesce(max(id), 0) FROM {table})"
            for table in ("events", "memories", "memory_updates", "vectors")
        )
        state = world.encoded_state()
        checkpoint = (
            world.state.step,
            keep,
            ENGINE_VERSION,
            prompt_version(),
            encode(world.config).decode(),
            encode(_summary_of(world, state)).decode(),
            zlib.compress(state, _FAST_COMPRESSION),
        )
        with self.transaction() as connection:
            for target, rows in appended.items():
                connection.executemany(f"INSERT INTO {target}", rows)
            newest = connection.execute(
                f"INSERT INTO checkpoints VALUES (NULL, ?, ?, {last_ids}, ?, ?, ?, ?, ?)",
                checkpoint,
            ).lastrowid
            connection.execute("DELETE FROM checkpoints WHERE NOT kept AND id < ?", (newest,))
        world.journal = Journal()

    # Reading

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Read one version of the file throughout, whatever its writer saves meanwhile."""
        with self.connection:
            self.query("BEGIN")
            yield

    def checkpoint(self, step: int = _NO_LIMIT, before_event: int = _NO_LIMIT) -> Checkpoint:
        """The latest checkpoint within both bounds. Step 0 always has one."""
        within = "WHERE step <= ? AND last_event < ? ORDER BY id DESC LIMIT 1"
        with schema.explained(self.path):
            return self._checkpoints(within, step, before_event)[0]

    def checkpoints(self) -> list[Checkpoint]:
        with schema.explained(self.path):
            return self._checkpoints("ORDER BY id")

    def _checkpoints(self, clause: str, *values: object) -> list[Checkpoint]:
        columns = ", ".join(field.name for field in fields(Checkpoint))
        rows = self.query(f"SELECT {columns} FROM checkpoints {clause}", *values)
        decoded: list[list[Any]] = [
            [*plain, decode(Config, config), decode(Summary, summary)]
            for *plain, config, summary in rows
        ]
        return [Checkpoint(*row) for row in decoded]

    def load_world(self, checkpoint: Checkpoint, embedder: Embedder) -> World:
        with schema.explained(self.path):
            (blob,) = self.query("SELECT state FROM checkpoints WHERE id = ?", checkpoint.id)[0]
            state = decode(State, zlib.decompress(blob))
            vectors = Vectors(embedder)
            streams = self._load_streams(
                vectors, "id", checkpoint.last_memory, checkpoint.last_update, _NO_LIMIT
            )
        return World(self.town, checkpoint.config, state, streams, vectors)

    def streams_at(
        self, step: int, last_planted: int, vectors: Vectors, only: Collection[str] | None = None
    ) -> dict[str, MemoryStream]:
        """Everyone's memories, or `only` some people's, as they were at a step.

        Ratings and access times are included. Statements planted after the event `last_planted`
        are left out, though of the same step.
        """
        with schema.explained(self.path):
            return self._load_streams(vectors, "step", step, step, last_planted, only)

    def stream_of(self, name: str, step: int) -> MemoryStream:
        """One agent's memories, for display. Do not retrieve from them."""
        with schema.explained(self.path):
            vectors = Vectors(WordLlamaEmbedder())
            return self._load_streams(vectors, "step", step, step, _NO_LIMIT, [name])[name]

    def _load_streams(
        self,
        vectors: Vectors,
        column: str,
        last_memory: int,
        last_update: int,
        last_planted: int,
        only: Collection[str] | None = None,
    ) -> dict[str, MemoryStream]:
        streams = {}
        within = f"WHERE agent = ? AND {column} <= ? ORDER BY id"
        for name in self.town.roster if only is None else only:
            streams[name] = stream = MemoryStream(vectors)
            for importance, data in self.query(
                f"SELECT importance, data FROM memories {within}", name, last_memory
            ):
                memory = decode(Memory, data)
                if memory.origin != "history" or memory.event <= last_planted:
                    stream.add(memory, importance)
            for step, kind, data in self.query(
                f"SELECT step, kind, data FROM memory_updates {within}", name, last_update
            ):
                if kind == "access":
                    stream.touch(json.loads(data), step)
                else:
                    stream.rate(json.loads(data))
        return streams


def _summary_of(world: World, encoded_state: bytes) -> Summary:
    state = world.state
    return Summary(
        state_hash=world.state_hash(encoded_state),
        sim_time=str(world.now),
        agents=len(state.agents),
        conversations=state.n_conversations,
        fallbacks=state.n_fallbacks,
        isolated=(state.isolation.name,) if state.isolation else (),
        removed=tuple(
            name for name, agent in state.agents.items() if agent.is_gone and not agent.is_dormant
        ),
        closed=tuple(state.closed),
    )
