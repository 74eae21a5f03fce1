"""Checking an archive: its checksums, a replay of every run, and every number again."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from filecmp import cmp
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

from netcog.checks.replay import replay_run
from netcog.publishing import archive
from netcog.publishing.manifest import Member
from netcog.publishing.numbers import numbers_in, write_numbers
from netcog.store.runfile import RunFile
from netcog.store.sharing import share
from netcog.store.storage import RUN_FILE, Storage
from netcog_analysis.base import formats
from netcog_analysis.base.errors import NetcogError

_NUMBER = re.compile(r"(-?\d+\.\d+(?:e[+-]?\d+)?)")
# The last digit of a rounded number can differ between processors and between libraries.
_TOLERANCE = 2e-6


@dataclass
class Verdict:
    problems: list[str]
    name: str = ""
    n_runs: int = 0
    n_waves: int = 0
    n_tables: int = 0
    n_rows: int = 0


def verify(path: Path, on_progress: Callable[[int, int], None]) -> Verdict:
    """Each stage runs only if the one before it found nothing wrong.

    Given a package's folder, its loose tables must come back as well as the archive's.
    """
    package, path = (path, path / archive.NAME) if path.is_dir() else (None, path)
    with TemporaryDirectory(prefix="netcog-") as scratch:
        given, again = Path(scratch, "given"), Path(scratch, "again")
        if problems := archive.unpack(path, given):
            return Verdict(problems)
        manifest, storage = archive.manifest_in(given), Storage(Path(scratch, archive.RUNS))
        verdict = Verdict([], manifest.name)
        # Only the run files are taken over, so every other file is made again from them.
        for member in manifest.members:
            archive.copy_run(Storage(given / archive.RUNS), member.run, storage.root / member.run)
        try:
            for family in manifest.families:
                for n_waves in _replay(storage, family):
                    verdict.n_runs, verdict.n_waves = verdict.n_runs + 1, verdict.n_waves + n_waves
                    on_progress(verdict.n_runs, len(manifest.members))
        except NetcogError as error:
            verdict.problems.append(str(error).replace(f"{storage.root}/", ""))
            return verdict
        write_numbers(storage, manifest, again)
        ours, theirs = numbers_in(again), archive.files_in(given)
        for name in (archive.MANIFEST, archive.CHECKSUMS):
            del theirs[name]
        for member in manifest.members:
            del theirs[f"{archive.RUNS}/{member.run}/{RUN_FILE}"]
        for name in sorted({*theirs, *ours}):
            _compare(name, theirs.get(name), ours.get(name), verdict)
        loose = numbers_in(package) if package else theirs
        verdict.problems += [
            f"{name} beside the archive is not the same as in it."
            for name in sorted({*loose, *theirs})
            if not (
                name in loose and name in theirs and cmp(loose[name], theirs[name], shallow=False)
            )
        ]
    return verdict


def _replay(storage: Storage, family: list[Member]) -> Iterator[int]:
    """Replay each run, and yield its count of waves. One that forks share is asked again once."""
    taken_by: dict[tuple[object, ...], Path] = {}
    for member in family:
        target = storage.survey_dir(member.run)
        with RunFile.open(storage.folder_of(member.run)) as file:
            waves = file.query("SELECT name, step, plan, digest FROM waves WHERE digest NOT NULL")
        inherited = [row for row in waves if row in taken_by]
        for row in inherited:
            for path in filter(Path.exists, formats.files_of_wave(taken_by[row], *row[:2])):
                if not (copy := target / path.relative_to(taken_by[row])).exists():
                    share(path, copy)
        yield len(replay_run(storage, member.run, skipped={row[0] for row in inherited}).waves)
        taken_by = dict.fromkeys(waves, target) | taken_by


def _compare(name: str, theirs: Path | None, ours: Path | None, verdict: Verdict) -> None:
    if theirs is None or ours is None:
        verdict.problems.append(
            f"{name} {'did not come back' if theirs else 'is not in the archive'}."
        )
        return
    verdict.n_tables += 1
    pairs = zip_longest(archive.lines_of(theirs), archive.lines_of(ours), fillvalue="")
    for number, (published, found) in enumerate(pairs, start=1):
        verdict.n_rows += 1
        if published != found and not _is_close(published, found):
            verdict.problems.append(
                f"{name}, line {number}, has\n    {published.strip()[:300]}\nand came back as\n"
                f"    {found.strip()[:300]}"
            )
            return


def _is_close(one: str, other: str) -> bool:
    """Whether two lines have the same words and whole numbers, and nearly the same decimals."""
    first, second = _NUMBER.split(one), _NUMBER.split(other)
    return first[::2] == second[::2] and all(
        math.isclose(float(a), float(b), abs_tol=_TOLERANCE)
        for a, b in zip(first[1::2], second[1::2], strict=True)
    )
