"""Runs as bytes, for machines that share no disk."""

import filecmp
import io
import shutil
import sqlite3
import zipfile
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from netcog.store.runfile import RunFile
from netcog.store.sharing import share
from netcog.store.storage import RUN_FILE, Storage
from netcog_analysis.base.formats import spread_dir
from netcog_analysis.base.scratch import discard, scratch_path


def pack(storage: Storage, runs: Iterable[str]) -> bytes:
    """Zip those of the runs that exist, each with its survey folder."""
    parcel = io.BytesIO()
    with (
        zipfile.ZipFile(parcel, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        TemporaryDirectory() as scratch,
    ):
        for run in filter(storage.has_run, runs):
            # A plain copy would miss whatever is still in the write-ahead log.
            copy = Path(scratch) / run
            with RunFile.open(storage.root / run) as file, closing(sqlite3.connect(copy)) as target:
                file.connection.backup(target)
            archive.write(copy, f"{run}/{RUN_FILE}")
            for path in storage.survey_dir(run).rglob("[!.]*.*"):
                archive.write(path, path.relative_to(storage.root))
    return parcel.getvalue()


def unpack(storage: Storage, parcel: bytes, runs: Iterable[str]) -> None:
    """Put the zipped runs into storage, each in place of any older copy."""
    storage.root.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(io.BytesIO(parcel)) as archive, scratch_path(storage.root) as scratch:
        archive.extractall(scratch)
        _share_equal_files(archive, scratch)
        for run in runs:
            if (arrived := scratch / run).is_dir():
                _swap_in(storage, run, arrived)


def recover(storage: Storage, runs: Iterable[str]) -> None:
    """Make up for a crash in the middle of `unpack`."""
    for run in runs:
        if (older := _set_aside(storage, run)).exists():
            if storage.has_run(run):
                discard(older)
            else:
                older.rename(storage.root / run)


def _share_equal_files(archive: zipfile.ZipFile, folder: Path) -> None:
    """Forks share their parent's waves, and would otherwise each arrive with a copy."""
    firsts: dict[tuple[int, int], Path] = {}
    for member in archive.infolist():
        path = folder / member.filename
        if path.name == RUN_FILE or not path.resolve().is_relative_to(folder.resolve()):
            continue
        first = firsts.setdefault((member.file_size, member.CRC), path)
        if first != path and filecmp.cmp(first, path, shallow=False):
            path.unlink()
            share(first, path)


def _swap_in(storage: Storage, run: str, arrived: Path) -> None:
    folder = storage.root / run
    if storage.has_run(run):
        storage.check_idle(run)
        # Whatever else the user has put in the folder stays, but not its older self's spread.
        shutil.rmtree(spread_dir(storage.survey_dir(run)), ignore_errors=True)
        for path in folder.rglob("[!.]*"):
            kept = arrived / path.relative_to(folder)
            if path.is_file() and not (kept.exists() or path.name.startswith(RUN_FILE)):
                kept.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(path, kept)
        folder.rename(_set_aside(storage, run))
    arrived.rename(folder)
    recover(storage, [run])


def _set_aside(storage: Storage, run: str) -> Path:
    return storage.root / f".{run}.older"
