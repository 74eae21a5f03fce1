"""Bringing a run to a point of the study. What is there already is left as it is."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from netcog.acts import shocks
from netcog.cli import operations
from netcog.cli.terminal import say, warn
from netcog.minds.factory import MindFactory
from netcog.store.creation import start_run
from netcog.store.live import LiveRun
from netcog.store.runfile import RunFile
from netcog.store.status import status_of
from netcog.store.storage import Storage
from netcog.survey.request import WaveRequest
from netcog_analysis.base import formats
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.data.provenance import read_provenance

_LOGGED_AS = {"isolate-hub": "shock_isolate_hub", "release": "unshock"}


@dataclass(frozen=True)
class StudyRun:
    storage: Storage
    name: str
    factory: MindFactory

    @property
    def exists(self) -> bool:
        return self.storage.has_run(self.name)

    @property
    def status(self) -> dict[str, Any]:
        return status_of(self.storage, self.name)

    def start_from(self, source: str) -> None:
        if not self.exists:
            start_run(self.storage, self.name, source, factory=self.factory)
            say(f"Started {self.name} from {source}.")

    def check_on_course(
        self, agents: int, waves: Mapping[str, int], due: Sequence[tuple[str, int]] = ()
    ) -> None:
        """Refuse a run that has left the script's course. `due` is each shock's kind and step."""
        status, given = self.status, self._shocks()
        planned = [(_LOGGED_AS[kind], step) for kind, step in due]
        problems = [
            f"its wave '{wave}' is of step {status['waves'][wave]}, not {step}"
            for wave, step in waves.items()
            if status["waves"].get(wave, step) != step
        ]
        if status["agents"] != agents:
            problems.append(f"it has {status['agents']} agents, not {agents}")
        if given != planned[: len(given)]:
            problems.append("it has had a shock that is no part of this script")
        elif (rest := due[len(given) :]) and status["step"] > rest[0][1]:
            problems.append(f"it went past step {rest[0][1]} without '{rest[0][0]}'")
        if problems:
            raise NetcogError(
                f"This script cannot go on with '{self.name}': {'; '.join(problems)}. "
                "Nothing was changed. Give the name of a new run."
            )

    def reach(self, step: int) -> None:
        if self.status["step"] < step:
            with LiveRun(self.storage, self.name, factory=self.factory) as live:
                operations.step(live, max(step - live.world.state.step, 0))
                failed_kinds = live.failed_kinds
            operations.report_position(self.storage, self.name)
            operations.check_lived_on_replies(self.name, failed_kinds)

    def take_wave(self, wave: str, step: int) -> None:
        self.reach(step)
        if wave not in self.status["waves"]:
            request = WaveRequest(at=step, tie_form="checklist")
            operations.report_wave(
                operations.survey(self.storage, self.name, wave, request, self.factory)
            )
            return
        say(f"The wave '{wave}' of {self.name} is there already. Mind: {self.mind_of(wave)}.")
        if self.wants_another_mind(wave):
            warn(f"Note: it is kept, and is not asked again of {self.factory.choices.mind}.")

    def shock(self, kind: str, step: int) -> None:
        self.reach(step)
        if (_LOGGED_AS[kind], step) in self._shocks():
            say(f"The '{kind}' at step {step} is there already.")
            return
        with LiveRun(self.storage, self.name, factory=self.factory) as live:
            operations.report_shock(shocks.shock(live, kind))

    def mind_of(self, wave: str) -> str:
        path = formats.provenance_path(self.storage.survey_dir(self.name), wave)
        return read_provenance(path).mind or "not recorded"

    def wants_another_mind(self, wave: str) -> bool:
        return self.factory.choices.mind not in (None, self.mind_of(wave))

    def _shocks(self) -> list[tuple[str, int]]:
        with RunFile.open(self.storage.folder_of(self.name)) as file:
            rows = file.query("SELECT record FROM shocks ORDER BY id")
        records = (json.loads(record) for (record,) in rows)
        return [(record["command"], record["step"]) for record in records]
