"""The Python interface. What is offered here is kept in every later release."""

import os
from pathlib import Path
from typing import Any, Self

from netcog.experiment import shocks
from netcog.store import creation
from netcog.store.live import LiveRun
from netcog.store.status import status_of
from netcog.store.storage import Storage
from netcog.survey.interview import interviewing
from netcog.survey.runner import survey_run


class Run:
    """A run in storage. Get one from `start_run` or `open_run`.

    Every method leaves the run saved. `step` and `shock` take the writer's lock, which is held
    until `close`, or the end of a `with` block.
    """

    def __init__(self, name: str, *, storage: str | os.PathLike[str] | None = None) -> None:
        self._name, self._storage = name, Storage.at(storage)
        self._live: LiveRun | None = None
        self.status()  # An unknown or unreadable run fails here rather than at first use.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def name(self) -> str:
        return self._name

    @property
    def survey_dir(self) -> Path:
        """The folder to give to `netcog_analysis`."""
        return self._storage.survey_dir(self._name)

    def status(self) -> dict[str, Any]:
        """The same keys as `netcog status --json`."""
        return status_of(self._storage, self._name)

    def step(self, steps: int = 1) -> None:
        """Take steps of 10 simulated seconds."""
        self._writer().advance(steps)

    def survey(self, wave: str, *, at: int | None = None, mind: str | None = None) -> Path:
        """Take a wave, now or of the earlier step `at`. Returns its CSV file."""
        return survey_run(self._storage, self._name, wave, at=at, mind=mind).path

    def ask(self, agent: str, question: str, *, at: int | None = None) -> str:
        """Interview an agent, who will not remember it."""
        with interviewing(self._storage, self._name, agent, at=at) as interviewer:
            return interviewer.ask(question).text

    def shock(
        self,
        kind: str,
        agent: str | None = None,
        *,
        initiate_only: bool = False,
        force: bool = False,
    ) -> dict[str, Any]:
        """`isolate-hub`, `isolate-broker`, `isolate` or `release`. Returns its log entry."""
        return shocks.shock(self._writer(), kind, agent, initiate_only=initiate_only, force=force)

    def close(self) -> None:
        if self._live is not None:
            self._live.close()
            self._live = None

    def _writer(self) -> LiveRun:
        if self._live is None:
            self._live = LiveRun(self._storage, self._name)
        return self._live


def start_run(
    name: str,
    source: str,
    *,
    seed: int | None = None,
    mind: str | None = None,
    storage: str | os.PathLike[str] | None = None,
) -> Run:
    """A new run from a base town, from another run, or from `"RUN@STEP"`."""
    creation.start_run(Storage.at(storage), name, source, seed=seed, mind=mind)
    return Run(name, storage=storage)


def open_run(name: str, *, storage: str | os.PathLike[str] | None = None) -> Run:
    return Run(name, storage=storage)
