"""Calls, prompt sizes and wall time of an `openai:` mind. See docs/reference/benchmarks.md.

The server is the tests' mock, on loopback with a fixed latency. It is no language model.
"""

import json
import os
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from harness import Result, command_seconds, in_fresh_process, median_of, report
from netcog.api import open_run
from netcog.engine.journal import EventKind
from netcog.memory.embedding import _tokens_of
from netcog.store import eventlog
from netcog.store.runfile import RunFile

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.mock_endpoint import MIND, Call, MockEndpoint

LATENCY_SECONDS = 0.2
STEPS = 1800
AGENT_HOURS = 25 * 5
PRICES = ("--price-in", 0, "--price-out", 0)
WAVE_TOKENS_IN_0_1_0 = 1_351_841
"""As `tokens_in` counts them, for the same wave of the same town."""


def describe_morning(folder: Path, sizes: Counter[str]) -> None:
    with RunFile.open(folder) as file:
        talks = eventlog.conversations(file, STEPS)
        reflections, replans = (
            len(eventlog.events(file, kind, until=STEPS))
            for kind in (EventKind.REFLECTION, EventKind.REPLAN)
        )
        calls = file.query(
            "SELECT purpose, count(*) FROM ledger WHERE wave IS NULL GROUP BY 1 ORDER BY 2 DESC"
        )
    long_talks = sum(len(talk.utterances) >= 6 for talk in talks)
    print(f"{long_talks} conversations of 6 turns, {reflections} reflections, {replans} replans")
    print("Calls: " + ", ".join(f"{kind} {count}" for kind, count in calls))
    print(f"Characters: {sizes['prompt']:,} in prompts, {sizes['schema']:,} in schemas\n")
    if long_talks < 50 or not (reflections and replans):
        sys.exit("The morning was too quiet for these figures to count.")


def tokens_in(calls: list[Call]) -> int:
    """Of the prompts and the replies, by Llama 2's tokenizer, which comes with the embedder."""
    texts = (text for call in calls for text in (call.prompt, json.dumps(call.value())))
    return sum(len(_tokens_of(word)) for text in texts for word in text.split())


def wave_seconds(storage: Path, wave: str) -> float:
    """Includes loading the embedder, and writing the files."""
    began = time.perf_counter()
    settings = {"mind": MIND, "concurrency": 32, "price_in": 0, "price_out": 0}
    with open_run("n15", storage=storage, settings=settings) as run:
        run.survey(wave)
    return time.perf_counter() - began


def main(storage: Path, server: MockEndpoint) -> None:
    server.delay = lambda call: LATENCY_SECONDS
    os.environ |= {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "none"}
    start = ("run", "n25", "--from", "base_the_ville_n25", "--mind", MIND, *PRICES)
    morning = command_seconds(storage, *start, "--steps", STEPS)
    n_calls = len(server.calls)
    sizes = Counter(
        prompt=sum(len(call.prompt) for call in server.calls),
        schema=sum(len(json.dumps(call.schema, separators=(",", ":"))) for call in server.calls),
    )
    describe_morning(storage / "n25", sizes)

    command_seconds(storage, "run", "n15", "--from", "base_the_ville_n15", "--steps", STEPS)
    flags = ("--mind", MIND, "--concurrency", 32, *PRICES)
    wave = median_of(lambda i: in_fresh_process(wave_seconds, storage, f"wave{i}"))
    command = median_of(lambda i: command_seconds(storage, "survey", "n15", f"whole{i}", *flags))
    # In a run of its own, since a run pays for the reading check only once.
    command_seconds(storage, "run", "other", "--from", "base_the_ville_n15", "--steps", STEPS)
    server.calls.clear()
    command_seconds(storage, "survey", "other", "pre", *flags)
    tokens, schemas = tokens_in(server.calls), {json.dumps(call.schema) for call in server.calls}
    characters = sizes.total() / AGENT_HOURS
    report(
        [
            Result("Calls per agent-hour", n_calls / AGENT_HOURS, "", 12, "105"),
            Result("Prompt characters per agent-hour", characters, "", 35_000, "177,000"),
            Result("25 agents, 08:00 to 13:00", morning, "s", 80, "about 3,400 s"),
            Result("A 15-agent wave at concurrency 32", wave, "s", 7, "192 s"),
            Result("The same wave as a whole command", command, "s"),
            Result("Its tokens, with the reading check", tokens, "", WAVE_TOKENS_IN_0_1_0 // 3),
            Result("Its distinct schemas", len(schemas), "", 40),
        ]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, MockEndpoint() as endpoint:
        main(Path(folder), endpoint)
