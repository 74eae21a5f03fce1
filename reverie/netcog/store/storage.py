"""The folder that holds the runs, and the rules for names and locks in it."""

import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from netcog.core.checkout import checkout_root
from netcog.town.sources.smallville_utils import read_utils
from netcog_analysis.base import formats, scratch
from netcog_analysis.base.errors import NetcogError, did_you_mean

RUN_FILE = "run.sqlite"
EXPERIMENT_FILE = "experiment.json"
SMALLVILLE_META = "reverie/meta.json"
_LONGEST_NAME_BYTES = 120
_LEFT_OVER = re.compile(r"survey|\.activity\.json|\..*\.(?:lock|part)")
_NAME = re.compile(r"\w[\w.+-]*(?<!\.)")


def check_name(name: str, what: str) -> str:
    """Run and wave names become file names, so they may not lead anywhere else."""
    if not _NAME.fullmatch(name) or ".." in name:
        article = "an" if what[0] in "aeiou" else "a"
        raise NetcogError(
            f"{name!r} cannot be {article} {what} name. Use letters, digits, '_', '-' and single "
            "dots, starting with a letter or a digit, with no spaces, '/' or '..'."
        )
    if len(name.encode()) > _LONGEST_NAME_BYTES:
        raise NetcogError(f"That {what} name is too long. Use {_LONGEST_NAME_BYTES} bytes or less.")
    return name


def own_assets() -> Path:
    """Where the user's towns are: `NETCOG_ASSETS`, else the checkout's folder, else `./assets`."""
    if chosen := os.environ.get("NETCOG_ASSETS"):
        return Path(chosen).expanduser().absolute()
    root = checkout_root()
    return (root / "environment/frontend_server/static_dirs" if root else Path.cwd()) / "assets"


def user_assets() -> list[Path]:
    """Folders of the user's own maps and history files, which come before the bundled ones."""
    return list(dict.fromkeys(filter(None, (read_utils().assets, own_assets()))))


def take_lock(path: Path, busy_message: str) -> BaseFileLock:
    """The operating system drops the lock when its process ends, so none is ever left stale."""
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise NetcogError(busy_message) from None
    return lock


@contextmanager
def holding_lock(path: Path, busy_message: str) -> Iterator[None]:
    lock = take_lock(path, busy_message)
    try:
        yield
    finally:
        lock.release()


def holding_wave(folder: Path, wave: str) -> AbstractContextManager[None]:
    busy = f"The wave '{wave}' is being taken elsewhere. Wait for it, or choose another name."
    return holding_lock(folder / f".wave-{check_name(wave, 'wave')}.lock", busy)


@dataclass(frozen=True)
class Storage:
    root: Path

    @classmethod
    def at(cls, root: str | os.PathLike[str] | None = None) -> "Storage":
        """As given, else by `NETCOG_STORAGE` or `utils.py`, else the checkout's or `./storage`."""
        if chosen := root or os.environ.get("NETCOG_STORAGE") or read_utils().storage:
            folder = Path(chosen).expanduser().absolute()
        elif checkout := checkout_root():
            folder = checkout / "environment/frontend_server/storage"
        else:
            folder = Path.cwd() / "storage"
        scratch.sweep(folder)
        return cls(folder)

    def run_names(self) -> list[str]:
        folders = (path.parent.name for path in self.root.glob(f"*/{RUN_FILE}"))
        return sorted(name for name in folders if not name.startswith("."))

    def experiment_names(self) -> list[str]:
        return sorted(path.parent.name for path in self.root.glob(f"[!.]*/{EXPERIMENT_FILE}"))

    def smallville_names(self) -> list[str]:
        """Smallville's own run folders, which can be forked and are never written to."""
        folders = (path.parents[1] for path in self.root.glob(f"[!.]*/{SMALLVILLE_META}"))
        return sorted(folder.name for folder in folders if not (folder / RUN_FILE).exists())

    def refuse_smallville(self, name: str) -> None:
        if name in self.smallville_names():
            raise NetcogError(
                f"'{name}' is a Smallville folder, which netcog reads and never changes. Make a "
                f"run of it, under another name: netcog run NEW --from {name} --steps 0"
            )

    def has_run(self, name: str) -> bool:
        return (self.root / check_name(name, "run") / RUN_FILE).is_file()

    def folder_of(self, name: str) -> Path:
        """The folder of a run that exists."""
        if not self.has_run(name):
            self.refuse_smallville(name)
            if name in self.experiment_names():
                raise NetcogError(
                    f"'{name}' is an experiment, not a run. 'netcog runs' lists its runs, and "
                    f"'netcog experiment --name {name}' finishes it and writes its report."
                )
            raise NetcogError(
                f"There is no run named '{name}' in {self.root}."
                f"{did_you_mean(name, self.run_names())} 'netcog runs' lists the runs, and "
                f"'netcog run {name} --from BASE --steps N' starts one."
            )
        return self.root / name

    def survey_dir(self, name: str) -> Path:
        return self.folder_of(name) / "survey"

    def inquiries_of(self, name: str) -> Path:
        """It lies outside the run or the experiment, so that the analyst never writes to one."""
        return self.root / ".inquiries" / check_name(name, "run")

    def folder_for_output(self, given: Path | None, usual_name: str) -> Path:
        """The folder that the user chose, or else one in storage. It must be no run's own."""
        folder = given.expanduser() if given else self.root / usual_name
        if folder.is_file() or any((folder / one).exists() for one in (RUN_FILE, EXPERIMENT_FILE)):
            raise NetcogError(f"{folder} is a file, a run or an experiment. Give another --out.")
        return folder

    def lock(self, name: str) -> BaseFileLock:
        return take_lock(
            self.folder_of(name) / ".writer.lock",
            f"The run '{name}' is open for writing elsewhere, and a run has one writer at a time. "
            f"Finish there first, or fork it: netcog run NEW --from {name} --steps N",
        )

    def using(self, name: str) -> AbstractContextManager[None]:
        """Keep the run from being deleted during the block. Readers and writers are not blocked."""
        return scratch.using(self.folder_of(name))

    def check_idle(self, name: str) -> None:
        self.lock(name).release()
        if scratch.is_in_use(self.root / name):
            raise NetcogError(
                f"The run '{name}' is being surveyed, forked, exported or analysed elsewhere. "
                "Wait for that, or stop it there."
            )

    def is_remnant(self, name: str) -> bool:
        """Whether a command wrote to this run after it was deleted, and left a folder."""
        folder = self.root / check_name(name, "run")
        if not folder.is_dir() or not all(_LEFT_OVER.fullmatch(x.name) for x in folder.iterdir()):
            return False
        # Answers that netcog did not write are someone's data.
        prefix, survey_dir = "perception_survey_", folder / "survey"
        waves = (path.stem.removeprefix(prefix) for path in survey_dir.glob(f"{prefix}*.csv"))
        return all(formats.provenance_path(survey_dir, wave).exists() for wave in waves)

    def check_unused(self, name: str) -> None:
        if os.path.lexists(self.root / check_name(name, "run")):
            self.refuse_smallville(name)
            raise NetcogError(
                f"'{name}' already exists in {self.root}. Choose another name, go on with it "
                f"('netcog run {name} --steps N'), or remove it ('netcog delete {name}')."
            )

    @contextmanager
    def creating(self, name: str) -> Iterator[Path]:
        """Yield a hidden folder that becomes the run if the block succeeds."""
        self.check_unused(name)
        with scratch.new_folder(self.root / name) as draft:
            yield draft
            self.check_unused(name)

    def delete(self, name: str) -> None:
        if not self.is_remnant(name):
            self.check_idle(name)
        self.discard(name)

    def discard(self, name: str) -> None:
        if self.inquiries_of(name).exists():
            scratch.discard(self.inquiries_of(name))
        scratch.discard(self.root / name)
