"""The whole study on one small town that a real language model lives and answers for.

    python benchmarks/lived_study.py FOLDER            # run it, or go on with it, and measure it
    python benchmarks/lived_study.py FOLDER --so-far   # only measure what is there

Replies are recorded in FOLDER, so a stop loses nothing. benchmarks/serve_smollm3.sh starts the
default server.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from netcog.api import open_run, start_run
from netcog.engine.journal import EventKind
from netcog.store import eventlog
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage
from netcog.world.clock import STEPS_PER_HOUR
from netcog.world.names import identified_in

TOWN, SEED = "base_the_ville_n8", 0
MORNING, AFTERNOON = 1800, 900
ROOT, ARMS = "recorded", ("recorded-control", "recorded-hub")
# The town has no history, so there are no standing relationships to ask about.
INSTRUMENTS = (
    *("micro_tie_interaction", "micro_tie_recent"),
    *("centrality_rank", "bridge_rank", "self_position", "community_group"),
)


def run_study(storage: Storage, server: dict[str, object]) -> None:
    """Each part is done only if it is missing."""

    def reach(name: str, source: str, step: int, wave: str) -> None:
        lived = server | {"temperature": 0.7}
        if not storage.has_run(name):
            seed = SEED if source == TOWN else None
            start_run(name, source, seed=seed, storage=storage.root, settings=lived).close()
        with open_run(name, storage=storage.root, settings=lived) as run:
            if name.endswith("hub") and not run.status()["isolated"]:
                run.shock("isolate-hub")
            run.step(step - run.status()["step"])
        with open_run(name, storage=storage.root, settings=server | {"temperature": 0}) as run:
            if wave not in run.status()["waves"]:
                run.survey(wave, instruments=INSTRUMENTS, window=AFTERNOON)

    reach(ROOT, TOWN, MORNING, "pre")
    for arm in ARMS:
        reach(arm, f"{ROOT}@{MORNING}", MORNING + AFTERNOON, "post")


def measures(file: RunFile) -> Iterator[tuple[str, object]]:
    """Of what this run lived itself, without what it has from its parent."""
    checkpoint, since = file.checkpoint(), file.lineage.parent_step or 0
    talks = [one for one in eventlog.conversations(file, checkpoint.step) if one.step > since]
    lengths = [len(talk.utterances) for talk in talks]
    lines = [line.data["text"] for talk in talks for line in talk.utterances]
    by_hour = Counter(talk.step // STEPS_PER_HOUR for talk in talks)
    hours = range(since // STEPS_PER_HOUR, -(-checkpoint.step // STEPS_PER_HOUR))
    yield "Steps", f"{since} to {checkpoint.step}"
    yield "Conversations, by hour", f"{len(talks)}: {', '.join(str(by_hour[h]) for h in hours)}"
    if talks:
        limit = checkpoint.config.settings.max_turns
        yield "Median lines in one", median(lengths)
        yield "Ended before the limit", share(sum(n < limit for n in lengths), len(talks))
        n_mentioning = sum(mentions_someone_absent(talk, file) for talk in talks)
        yield "Mention someone absent", share(n_mentioning, len(talks))
        yield "Lines without a closing mark", share(sum(x[-1].isalnum() for x in lines), len(lines))
    fallbacks = eventlog.events(file, EventKind.FALLBACK, since=since + 1, until=checkpoint.step)
    (n_answered,) = file.query("SELECT count(*) FROM ledger WHERE wave IS NULL AND fault IS NULL")[
        0
    ]
    yield "Fallbacks", share(len(fallbacks), n_answered + len(fallbacks))
    if longest := file.query("SELECT max(tokens_out) FROM ledger WHERE purpose = 'plan'")[0][0]:
        yield "Tokens in the longest plan", longest
    sql = "SELECT wave, sum(tokens_cached), sum(tokens_in) FROM ledger GROUP BY wave"
    for wave, cached, sent in file.query(sql):
        yield f"Prompt tokens cached, {f'wave {wave}' if wave else 'town'}", share(cached, sent)


def mentions_someone_absent(talk: eventlog.Talk, file: RunFile) -> bool:
    said = " ".join(line.data["text"] for line in talk.utterances)
    return not set(identified_in(said, file.town.roster)) <= set(talk.speakers)


def share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / whole:.0%})" if whole else "none"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--so-far", action="store_true")
    parser.add_argument("--mind", default="openai:SmolLM3-3B")
    parser.add_argument("--base-url", default="http://127.0.0.1:8080/v1")
    parser.add_argument("--concurrency", type=int, default=1)
    given = parser.parse_args()
    runs = Storage.at(given.folder)
    if not given.so_far:
        model = {"mind": given.mind, "base_url": given.base_url, "concurrency": given.concurrency}
        run_study(runs, model | {"timeout": 900, "price_in": 0, "price_out": 0})
    for run_name in filter(runs.has_run, (ROOT, *ARMS)):
        with RunFile.open(runs.folder_of(run_name)) as run_file:
            print(f"\n| {run_name} | |\n|---|---|")
            print("\n".join(f"| {what} | {value} |" for what, value in measures(run_file)))
