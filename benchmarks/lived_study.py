"""Measures of the town that a real language model lived. See docs/reference/recorded-study.md.

    python benchmarks/lived_study.py                 # the study that ships with netcog
    python benchmarks/lived_study.py FOLDER          # one in this storage folder
    python benchmarks/lived_study.py FOLDER --pack   # also make that the one that ships

To run the study again, start benchmarks/serve_smollm3.sh, and then:

    NETCOG_STORAGE=FOLDER netcog experiment smollm3 --name recorded \\
        --base-url http://127.0.0.1:8080/v1
"""

import argparse
import shutil
import sqlite3
import tarfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import netcog_analysis
from netcog.core.clock import STEPS_PER_HOUR
from netcog.engine.journal import EventKind
from netcog.experiment.protocols.record import read_record
from netcog.experiment.recorded import ARCHIVE, NAME, unpack_recorded
from netcog.store import eventlog
from netcog.store.ledger import CALLS_FILE, open_calls
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage
from netcog.town.text.names import identified_in

# Not in the protocol, which can be run with any mind.
DESCRIPTION = (
    "One town of a small model. SmolLM3-3B lived it and answered every question. "
    "It shows what a study looks like, and says little about other towns or models."
)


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


def pack(storage: Storage) -> None:
    """Only what the model was paid for, and the waves. The reports are written on unpacking."""
    with TemporaryDirectory() as scratch:
        copy = Storage.at(scratch)
        (copy.root / NAME).mkdir()
        shutil.copy(storage.root / NAME / CALLS_FILE, copy.root / NAME)
        record = read_record(storage, NAME)
        record.protocol["description"] = DESCRIPTION
        record.write(copy.root / NAME)
        for run in record.runs:
            shutil.copytree(
                storage.root / run, copy.root / run, ignore=shutil.ignore_patterns(".*")
            )
            for path in netcog_analysis.analyze(copy.survey_dir(run), permutations=1).files:
                path.unlink()
        for path in copy.root.glob("*/*.sqlite"):
            with closing(sqlite3.connect(path)) as connection:
                connection.execute("VACUUM")
        with tarfile.open(ARCHIVE, "w:xz", preset=9) as archive:
            for path in sorted(filter(Path.is_file, copy.root.rglob("*"))):
                member = tarfile.TarInfo(path.relative_to(copy.root).as_posix())
                member.size = path.stat().st_size
                with path.open("rb") as content:
                    archive.addfile(member, content)
    print(f"\nWrote {ARCHIVE}: {ARCHIVE.stat().st_size / 1e6:.2f} MB")


def report(storage: Storage) -> None:
    for run in filter(storage.has_run, read_record(storage, NAME).runs):
        with RunFile.open(storage.folder_of(run)) as file:
            print(f"\n| {run} | |\n|---|---|")
            print("\n".join(f"| {what} | {value} |" for what, value in measures(file)))
    print("\n| Question | Calls | Unusable | Tokens in | Cached | Out |\n|---|---|---|---|---|---|")
    with open_calls(storage.root / NAME) as calls:
        for row in calls.query(
            "SELECT purpose, count(*), count(fault), sum(tokens_in), sum(tokens_cached), "
            "sum(tokens_out) FROM ledger GROUP BY purpose ORDER BY 2 DESC"
        ):
            print(f"| {' | '.join(map(str, row))} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--pack", action="store_true")
    given = parser.parse_args()
    with TemporaryDirectory() as spare:
        runs = Storage.at(given.folder or spare)
        if given.folder is None:
            unpack_recorded(runs)
        report(runs)
        if given.pack:
            pack(runs)
