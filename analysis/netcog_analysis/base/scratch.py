"""Hidden files and folders for work in progress, and removing those that a killed process left.

A scratch name holds its machine and its process, so anyone can tell whether it is still in use.
"""

import os
import platform
import re
import shutil
import sys
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# Windows and WSL, or two containers, can share a host name but not their process ids.
_PROCESSES = os.path.realpath("/proc/self/ns/pid").rpartition("pid")[2]
_MACHINE = f"{zlib.crc32(f'{platform.node()} {sys.platform} {_PROCESSES}'.encode()):08x}"
# Version 0.1.0 put no machine or process in the name.
_NAME = re.compile(r"\.(?:(?P<machine>[0-9a-f]{8})-(?P<process>\d{1,9})-)?[0-9a-f]{32}\.part")
_DAY_SECONDS = 86_400


@contextmanager
def scratch_path(folder: Path) -> Iterator[Path]:
    """Yield an unused hidden path in `folder`. Whatever is there afterwards is removed."""
    sweep(folder)
    path = folder / f".{_MACHINE}-{os.getpid()}-{uuid.uuid4().hex}.part"
    try:
        yield path
    finally:
        _remove(path)


@contextmanager
def new_folder(target: Path) -> Iterator[Path]:
    """Yield a hidden folder that becomes `target` if the block succeeds."""
    with scratch_path(target.parent) as draft:
        draft.mkdir(parents=True)
        yield draft
        draft.rename(target)


def discard(path: Path) -> None:
    """Rename a path to a hidden name and then delete it, so it is never seen half deleted."""
    with scratch_path(path.parent) as doomed:
        path.rename(doomed)


@contextmanager
def using(folder: Path) -> Iterator[None]:
    """Mark a folder as in use. Any number of processes may do so at once."""
    with scratch_path(folder) as mark:
        with suppress(OSError):  # A read-only folder cannot be deleted either.
            mark.touch()
        yield


def is_in_use(folder: Path) -> bool:
    return not all(is_abandoned for _, is_abandoned in _scratch_in(folder))


def sweep(folder: Path) -> None:
    for path, is_abandoned in _scratch_in(folder):
        if is_abandoned:
            _remove(path)


def _scratch_in(folder: Path) -> Iterator[tuple[Path, bool]]:
    """Each scratch path, and whether its owner is gone."""
    with suppress(OSError):
        for found in filter(None, map(_NAME.fullmatch, os.listdir(folder))):  # noqa: PTH208 - speed
            path = folder / found[0]
            if found["machine"] in (_MACHINE, None):
                import psutil  # Imported late: most commands meet no scratch path.

                yield path, not (found["process"] and psutil.pid_exists(int(found["process"])))
            else:  # A container's processes cannot be seen from outside it.
                yield path, time.time() - path.lstat().st_mtime > _DAY_SECONDS


def _remove(path: Path) -> None:
    """Delete a file or a folder. If that fails, a later sweep tries again."""
    with suppress(OSError):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
