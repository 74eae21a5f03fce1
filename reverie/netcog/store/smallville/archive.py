"""Finding the run in a folder or an archive. Nothing but its plain files is ever unpacked."""

import lzma
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

from netcog.store.storage import SMALLVILLE_META
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.text_files import MEGABYTE

MAX_ARCHIVE_MEGABYTES = 2000
MAX_UNPACKED_MEGABYTES = 4000
MAX_FILE_MEGABYTES = 1000
MAX_FILES = 200_000
_DEEPEST_NESTING = 5
_DEEPEST_PATH = 32
_RUNS_NAMED = 5
_MOST_PADDING = 16 * MEGABYTE
_UNPACK_IT = "If it is the right one, unpack it yourself and give the run's folder."
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError)


class _Member(NamedTuple):
    name: str
    size: int
    is_folder: bool
    is_file: bool
    open: Callable[[], IO[bytes] | None]


@contextmanager
def run_folder_in(path: Path) -> Iterator[Path]:
    """Yield the run's folder, unpacking an archive for the duration of the block."""
    if path.is_dir():
        yield _only_run(path)
        return
    if not path.is_file():
        raise NetcogError(f"There is no folder or archive at {path}. Check the path.")
    with TemporaryDirectory(prefix="netcog-") as scratch:
        # Nest two levels deep, so that the search for a map stays inside the scratch folder.
        target = Path(scratch).resolve() / "site" / "storage" / path.name
        target.mkdir(parents=True)
        try:
            _unpack(path, target)
            yield _only_run(target)
        except NetcogError as error:
            raise NetcogError(str(error).replace(str(target), str(path))) from error


def _only_run(top: Path) -> Path:
    for depth in range(_DEEPEST_NESTING + 1):
        metas = top.glob("[!.]*/" * depth + SMALLVILLE_META)
        runs = sorted(meta.parent.parent for meta in metas)
        if len(runs) == 1:
            return runs[0]
        if runs:
            names = ", ".join(run.relative_to(top).as_posix() for run in runs[:_RUNS_NAMED])
            raise NetcogError(
                f"{top} holds {len(runs)} Smallville runs, such as {names}. "
                "Give the folder of one, unpacking it first if need be."
            )
    raise NetcogError(
        f"{top} is not a Smallville run: there is no {top / SMALLVILLE_META}. "
        "Give a folder such as storage/base_the_ville_n25, or an archive of one."
    )


def _unpack(archive: Path, target: Path) -> None:
    if archive.stat().st_size > MAX_ARCHIVE_MEGABYTES * MEGABYTE:
        raise _too_much(archive, f"is larger than {MAX_ARCHIVE_MEGABYTES:,} MB")
    try:
        if tarfile.is_tarfile(archive):
            with tarfile.open(archive) as tar:
                _write_all(archive, _tarred(tar), target)
        elif zipfile.is_zipfile(archive):
            with zipfile.ZipFile(archive) as zipped:
                _write_all(archive, (_zipped(zipped, one) for one in zipped.infolist()), target)
        else:
            raise NetcogError(
                f"{archive} is not a whole .zip, .tar, .tar.gz, .tar.bz2 or .tar.xz archive. "
                "Copy it again, or give the run's folder."
            )
    # A zip that is encrypted, or packed by a rare method, gives a RuntimeError.
    except (*_DAMAGE, RuntimeError, ValueError) as error:
        raise NetcogError(
            f"Cannot unpack {archive}: {error}. "
            "Copy it again, or unpack it yourself and give the run's folder."
        ) from error


def _tarred(tar: tarfile.TarFile) -> Iterator[_Member]:
    """Yield a tar's members, and raise on damage that `tarfile` would take for the end."""
    for one in tar:
        yield _Member(one.name, one.size, one.isdir(), one.isfile(), partial(tar.extractfile, one))
    is_cut = tar.fileobj.tell() < tar.offset + tarfile.BLOCKSIZE
    padding = tar.fileobj.read(_MOST_PADDING)
    if is_cut or any(padding[: tarfile.BLOCKSIZE]):
        raise tarfile.ReadError("it is damaged or cut short")


def _zipped(zipped: zipfile.ZipFile, info: zipfile.ZipInfo) -> _Member:
    is_link = stat.S_ISLNK(info.external_attr >> 16)
    name = info.filename
    try:
        name = name.encode("cp437").decode()  # macOS writes UTF-8 without saying so.
    except UnicodeError:
        name = info.filename
    return _Member(name, info.file_size, info.is_dir(), not is_link, partial(zipped.open, info))


def _write_all(archive: Path, members: Iterable[_Member], target: Path) -> None:
    """Check every member, and then unpack. Neither format yields more bytes than it declares."""
    wanted, total = [], 0
    for count, member in enumerate(members, start=1):
        parts = _checked_parts(archive, member)
        total += member.size
        if count > MAX_FILES:
            raise _too_much(archive, f"has more than {MAX_FILES:,} files")
        if member.size > MAX_FILE_MEGABYTES * MEGABYTE:
            raise _too_much(archive, f"has {member.name!r}, of over {MAX_FILE_MEGABYTES:,} MB")
        if total > MAX_UNPACKED_MEGABYTES * MEGABYTE:
            raise _too_much(archive, f"unpacks to more than {MAX_UNPACKED_MEGABYTES:,} MB")
        is_junk = any(part.startswith(".") or part == "__MACOSX" for part in parts)
        if not (is_junk or member.is_folder) and member.name.endswith((".json", ".csv")):
            wanted.append((member, target.joinpath(*parts)))
    for member, path in wanted:
        path.parent.mkdir(parents=True, exist_ok=True)
        source = member.open()
        assert source is not None
        with source, path.open("wb") as copy:
            shutil.copyfileobj(source, copy)


def _checked_parts(archive: Path, member: _Member) -> tuple[str, ...]:
    path = PureWindowsPath(member.name)  # Takes both kinds of slash, and knows drives.
    has_drive = any(PureWindowsPath(part).drive for part in path.parts)
    if path.anchor or has_drive or ".." in path.parts:
        fault = "leads outside the archive"
    elif not (member.is_file or member.is_folder):
        fault = "is a link or a device"
    elif len(path.parts) > _DEEPEST_PATH:
        fault = f"is more than {_DEEPEST_PATH} folders deep"
    else:
        return path.parts
    raise NetcogError(
        f"{archive} is refused, because {member.name[:200]!r} {fault}. "
        "Pack the run's own folder again, with plain files only."
    )


def _too_much(archive: Path, fault: str) -> NetcogError:
    return NetcogError(f"{archive} {fault}, which is the limit for an archive. {_UNPACK_IT}")
