"""Keeping one copy on disk of a large file that several runs hold.

Each run has a hard link to it. So each folder is whole by itself, and deleting one harms no other.
netcog never writes into an existing file: it replaces the file, which ends the sharing.
"""

import os
import shutil
from contextlib import suppress
from pathlib import Path

SMALLEST_SHARED_BYTES = 64_000
_READ_ONLY = 0o555


def share(source: Path, target: Path) -> None:
    """`target` must not exist. It is a copy if the file is small, or the disk has no hard links."""
    target.parent.mkdir(parents=True, exist_ok=True)
    status = source.stat()
    if status.st_size >= SMALLEST_SHARED_BYTES:
        with suppress(OSError):
            # Otherwise a program that edits it in one run would change it in all. On Windows a
            # read-only file could not be replaced or deleted either.
            if os.name == "posix":
                source.chmod(status.st_mode & _READ_ONLY)
            target.hardlink_to(source.resolve())
            return
    shutil.copyfile(source, target)
