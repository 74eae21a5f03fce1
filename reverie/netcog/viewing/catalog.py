"""What is in storage, and finding it from what an address says. Nothing here leads outside."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args
from urllib.parse import quote, urlencode

from netcog.experiment.protocols.record import read_record
from netcog.store.runfile import RunFile
from netcog.store.storage import EXPERIMENT_FILE, RUN_FILE, Storage
from netcog.town.text.names import resolve_name
from netcog.viewing.query import NotFoundError
from netcog_analysis.base import formats
from netcog_analysis.base.errors import NetcogError, did_you_mean

Kind = Literal["run", "survey", "experiment"]
_OFFERED = {".html", ".png", ".md", ".csv", ".json", ".jsonl", ".pdf", ".graphml"}


@dataclass(frozen=True)
class Entry:
    name: str
    kind: Kind
    """A "survey" is a folder of survey files with no run file, like the reference study's."""
    folder: Path

    @property
    def survey_dir(self) -> Path:
        is_bare = self.kind == "survey" and not (self.folder / "survey").is_dir()
        return self.folder if is_bare else self.folder / "survey"

    @property
    def waves(self) -> list[str]:
        prefix, suffix = formats.wave_path(self.survey_dir, "*").name.split("*")
        files = sorted(self.survey_dir.glob(f"{prefix}*{suffix}"))
        return [file.name.removeprefix(prefix).removesuffix(suffix) for file in files]

    def offered_files(self) -> dict[str, Path]:
        """Each file that can be downloaded, by its path within the results."""
        folder = self.folder if self.kind == "experiment" else self.survey_dir
        return {
            path.relative_to(folder).as_posix(): path
            for path in sorted(folder.rglob("[!.]*"))
            if path.suffix in _OFFERED and path.is_file() and is_in_storage(path)
        }

    @property
    def has_feeds(self) -> bool:
        if self.kind == "run":
            with suppress(NetcogError), RunFile.open(self.folder) as file:
                return bool(platforms_in(file))
        return False

    @property
    def has_graph(self) -> bool:
        if self.kind == "run":
            with suppress(NetcogError), RunFile.open(self.folder) as file:
                return file.town.graph is not None
        return False

    @property
    def experiment(self) -> str | None:
        """The experiment that this run is part of."""
        storage = Storage.at()
        for name in storage.experiment_names():
            with suppress(NetcogError):
                if (record := read_record(storage, name)) and self.name in record.runs:
                    return name
        return None


def platforms_in(file: RunFile) -> list[str]:
    """The social platforms that have run at any step."""
    sql = "SELECT 1 FROM checkpoints WHERE json_type(config, ?) IS NOT NULL LIMIT 1"
    return [name for name in ("feed", "forum") if file.query(sql, f"$.settings.systems.{name}")]


def is_in_storage(path: Path) -> bool:
    """Whether a path, with its links resolved, lies in storage."""
    return path.resolve().is_relative_to(Storage.at().root.resolve())


def entries() -> list[Entry]:
    return list(filter(None, map(_entry_at, sorted(Storage.at().root.glob("[!.]*")))))


def _entry_at(folder: Path) -> Entry | None:
    inside = (folder, folder / RUN_FILE, folder / EXPERIMENT_FILE, folder / "survey")
    if not (folder.is_dir() and all(map(is_in_storage, inside))):
        return None
    if (folder / RUN_FILE).is_file():
        return Entry(folder.name, "run", folder)
    if (folder / EXPERIMENT_FILE).is_file():
        return Entry(folder.name, "experiment", folder)
    entry = Entry(folder.name, "survey", folder)
    return entry if entry.waves or formats.ground_truth_dir(entry.survey_dir).is_dir() else None


def find(name: str, *kinds: Kind) -> Entry:
    """Find a run, survey folder or experiment. With no `kinds`, any of them will do."""
    kinds = kinds or get_args(Kind)
    is_plain = name.isprintable() and len(name.encode()) < 256 and not set(name) & set("/\\:")
    entry = _entry_at(Storage.at().root / name) if is_plain and name[:1] != "." else None
    if entry and entry.kind in kinds:
        return entry
    if entry and entry.kind == "survey":
        raise NotFoundError(
            f"'{name}' has only survey files, and no town to show. See its results."
        )
    if entry and entry.kind == "experiment":
        raise NotFoundError(f"'{name}' is an experiment, not a run. It is at /experiments/{name}/.")
    what = "experiment" if kinds == ("experiment",) else "run"
    hint = did_you_mean(name, [one.name for one in entries() if one.kind in kinds])
    raise NotFoundError(f"There is no {what} named '{name}' in storage.{hint}")


@contextmanager
def opened(name: str) -> Iterator[RunFile]:
    """Open a run, and read one version of it throughout, whatever its writer saves meanwhile."""
    with RunFile.open(find(name, "run").folder) as file, file.frozen():
        yield file


def address_of(
    run: str, page: str, query: Mapping[str, object], fragment: str | None = None
) -> str:
    return f"/runs/{quote(run)}/{page}?{urlencode(query)}" + (f"#{fragment}" if fragment else "")


def is_number(typed: str) -> bool:
    return typed.isascii() and typed.isdecimal() and len(typed) < 16


def step_of(file: RunFile, typed: str | None) -> int:
    """The step that was asked for, or the run's latest."""
    last = file.checkpoint().step
    if not typed:
        return last
    if not (is_number(typed) and int(typed) <= last):
        raise NotFoundError(
            f"The run '{file.path.parent.name}' has no step {typed}. Choose one from 0 to {last}."
        )
    return int(typed)


def agent_of(roster: Sequence[str], typed: str) -> str:
    try:
        return resolve_name(typed, roster)
    except NetcogError as error:
        raise NotFoundError(str(error)) from None
