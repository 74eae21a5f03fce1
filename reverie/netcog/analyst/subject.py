"""The run or the experiment that is asked about. The tools reach nothing but through this."""

from contextlib import ExitStack
from pathlib import Path
from threading import current_thread

import pandas as pd

from netcog.analyst.tables import Loader, Log, files_in
from netcog.experiment.protocols.record import read_record
from netcog.minds.factory import MindFactory
from netcog.store.replybook import FileBook
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage
from netcog.survey.interview import interviewer_in
from netcog_analysis.base.errors import NetcogError, did_you_mean


class _BookBeside(FileBook):
    """Finds what the run has paid for, and keeps what is new in the inquiry's own file."""

    def __init__(self, path: Path, run: RunFile) -> None:
        super().__init__(path)
        self._run, self._thread = run, current_thread()

    def find(self, request: str) -> bytes | None:
        # Only embeddings are worth finding there, and only the asking thread looks for those.
        if (own := super().find(request)) is not None or current_thread() is not self._thread:
            return own
        rows = self._run.query("SELECT body FROM replies WHERE request = ?", request)
        return bytes(rows[0][0]) if rows and rows[0][0] is not None else None


class Subject:
    def __init__(
        self, storage: Storage, name: str, factory: MindFactory, calls: Path, stack: ExitStack
    ) -> None:
        self._storage, self._factory, self._calls, self._stack = storage, factory, calls, stack
        record = read_record(storage, name)
        self.is_experiment = record is not None
        self.runs = [*filter(storage.has_run, record.runs)] if record else [name]
        if not self.runs:
            raise NetcogError(f"The experiment '{name}' has no run yet. Run it first.")
        self._of_experiment = files_in(storage.root / name) if record else {}
        self.open_run(self.runs[min(1, len(self.runs) - 1)])  # An experiment's first arm.

    def open_run(self, name: str) -> None:
        if name not in self.runs:
            hint = did_you_mean(name, self.runs)
            raise NetcogError(f"That is none of the runs that are asked about.{hint}")
        file = self._stack.enter_context(RunFile.open(self._storage.folder_of(name)))
        file.query("PRAGMA query_only = ON")
        file.book = _BookBeside(self._calls, file)
        self.run, self.log = name, Log(file)
        of_run = files_in(self._storage.survey_dir(name))
        self.tables: dict[str, Loader] = of_run | self._of_experiment | self.log.loaders()
        self._read: dict[str, pd.DataFrame] = {}

    def table(self, name: str) -> pd.DataFrame:
        if name not in self.tables:
            raise NetcogError(f"There is no such table.{did_you_mean(name[:80], self.tables)}")
        if name not in self._read:
            self._read[name] = self.tables[name]()
        return self._read[name]

    def interview(self, name: str, question: str) -> tuple[str, str]:
        with interviewer_in(self.log.file, name, self._factory) as interviewer:
            return interviewer.name, interviewer.ask(question).text
