"""Speed and size of the engine, with the `rules` mind. See docs/reference/benchmarks.md."""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harness import Result, command_seconds, in_fresh_process, median_of, report
from netcog.api import open_run, start_run
from netcog.core.chance import Key
from netcog.memory.embedding import Vectors
from netcog.memory.records import Memory
from netcog.memory.retrieval import retrieve
from netcog.memory.retrievers import retrieved_by
from netcog.memory.search import Search
from netcog.memory.stream import MemoryStream
from netcog.town.town import Faculties

MORNING = 1800


def step_milliseconds(storage: Path, seed: int) -> float:
    """CPU of all threads, from loading the base town and the embedder to the last save."""
    began = time.process_time()
    with start_run(f"n25-{seed}", "base_the_ville_n25", seed=seed, storage=storage) as run:
        run.step(MORNING)
    return 1000 * (time.process_time() - began) / MORNING


class RandomEmbedder:
    name, only_replays = "random", False

    def __init__(self) -> None:
        self._generator = np.random.default_rng(0)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float64]:
        return self._generator.normal(size=(len(texts), 1536))


def retrieval_milliseconds() -> float:
    """Wall time for the best 50, with all texts distinct and a new query each time."""
    stream = MemoryStream(Vectors(RandomEmbedder()))
    for number in range(1, 10_001):
        stream.add(Memory(number, number, "saw", str(number), ("", "", ""), 1), 1 + number % 10)

    def once(repeat: int) -> float:
        began = time.perf_counter()
        retrieve(stream, f"query {repeat}", step=10_000, faculties=Faculties(), limit=50)
        return 1000 * (time.perf_counter() - began)

    return median_of(once, repeats=201)


def graph_milliseconds() -> float:
    """The same for `graph`, with memories of 100 people. A third of them are of a talk.

    The query names nobody, which is the slowest kind: it searches by words, meaning and name.
    """
    stream, draws = MemoryStream(Vectors(RandomEmbedder())), np.random.default_rng(0)
    roster = tuple(f"{a}{b}n {b.upper()}{a.lower()}son" for a in "BCDFGHJKLM" for b in "aeiouyrlwh")
    for number in range(1, 10_001):
        one, other = draws.choice(roster, 2, replace=False)
        doing = f"mending net {number}" if number % 3 else f"talking with {other}"
        text = f"{one} is {doing} at pier {number}"
        stream.add(Memory(number, number, "saw", text, ("", "", ""), 1), 1 + number % 10)

    def once(repeat: int) -> float:
        query = f"who has been talking at pier {repeat}"
        began = time.perf_counter()
        chance = Key(0, "", roster[0], "recall", 10_000)
        retrieved_by("graph", Search(stream, query, 50, chance, Faculties(), roster))
        return 1000 * (time.perf_counter() - began)

    return median_of(once, repeats=201)


def fork_seconds(storage: Path, name: str, source: str) -> float:
    began = time.perf_counter()
    start_run(name, source, storage=storage)
    return time.perf_counter() - began


def main(storage: Path) -> None:
    step = median_of(lambda seed: in_fresh_process(step_milliseconds, storage, seed))
    with open_run("n25-0", storage=storage) as run:
        run.step(2160 - MORNING)
    fork = median_of(lambda i: in_fresh_process(fork_seconds, storage, f"f{i}", "n25-0"))
    megabytes = sum(path.stat().st_size for path in (storage / "f0").rglob("*")) / 1e6
    fork_command = median_of(
        lambda i: command_seconds(storage, "run", f"c{i}", "--from", "n25-0", "--steps", 0)
    )
    replayed = median_of(lambda i: in_fresh_process(fork_seconds, storage, f"r{i}", "n25-0@2159"))
    with start_run("n15", "base_the_ville_n15", storage=storage) as run:
        run.step(MORNING)
    wave = median_of(lambda i: command_seconds(storage, "survey", "n15", f"wave{i}"))
    help_ = median_of(lambda _: command_seconds(storage, "--help"))
    report(
        [
            Result("CPU per step, 25 agents, 08:00 to 13:00", step, "ms", 1.4, "69 ms"),
            Result("Retrieval, 10,000 x 1,536", retrieval_milliseconds(), "ms", 4, "1,590 ms"),
            Result("The same from a graph", graph_milliseconds(), "ms", 5),
            Result("Fork at step 2,160", fork, "s", 0.3, "3.1 s"),
            Result("Size of that fork", megabytes, "MB", 15, "184 MB"),
            Result("The same fork as a whole command", fork_command, "s"),
            Result("Fork at step 2,159, replaying 359 steps", replayed, "s"),
            Result("A 15-agent wave, as a whole command", wave, "s", 3),
            Result("`netcog --help`", help_, "s", 0.4),
        ]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
