"""Handing an experiment's runs to the analysis, each job as soon as it ends."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import netcog_analysis
from netcog.experiment.execution.gateway import spending_in
from netcog.experiment.execution.jobs import Shock
from netcog.experiment.execution.messages import Outcome
from netcog.experiment.protocols.layout import Slot
from netcog.experiment.protocols.schema import Replicated, Scripted
from netcog.store.ledger import total_cost
from netcog_analysis.errors import NetcogError
from netcog_analysis.experiment import design

if TYPE_CHECKING:
    from netcog.experiment.coordinator import Experiment

_MOST_ARMS_DRAWN = 6


@dataclass(frozen=True)
class Summary:
    name: str
    folder: Path
    n_jobs: int
    failed: dict[str, str]
    """Why, by the name of each job's first run."""
    unfinished: dict[str, str]
    model_calls: int
    cost_usd: float | None
    findings: list[str]
    read: list[Path]
    """What to look at, the most important first."""


class Results(ABC):
    def __init__(self, experiment: "Experiment", *, with_report: bool) -> None:
        self.experiment, self.with_report = experiment, with_report
        self.outcomes: dict[str, Outcome] = {}

    def take(self, slot: Slot, outcome: Outcome) -> Outcome:
        """A job whose files cannot be analysed has failed too."""
        if outcome.status == "done":
            try:
                self._analyse(slot)
            except NetcogError as error:
                outcome = Outcome("failed", str(error))
        self.outcomes[slot.job.root.run] = outcome
        return outcome

    def write(self) -> Summary:
        experiment = self.experiment
        for slot in experiment.layout.slots:
            if slot.job.root.run not in self.outcomes:
                self.take(slot, Outcome("done"))  # By an earlier command.
        spending = spending_in(experiment.folder)
        calls, cost = sum(one.calls for one in spending), total_cost(spending)
        findings, read = self._write({"model_calls": calls, "cost_usd": cost})

        def problems(status: str) -> dict[str, str]:
            return {
                k: one.problem for k, one in sorted(self.outcomes.items()) if one.status == status
            }

        return Summary(
            name=experiment.name,
            folder=experiment.folder,
            n_jobs=len(self.outcomes),
            failed=problems("failed"),
            unfinished=problems("unfinished"),
            model_calls=calls,
            cost_usd=cost,
            findings=findings,
            read=read,
        )

    @abstractmethod
    def _analyse(self, slot: Slot) -> None: ...

    @abstractmethod
    def _write(self, money: dict[str, Any]) -> tuple[list[str], list[Path]]:
        """Returns the findings, and what to read."""

    def _draw(self, runs: list[str], subfolder: str = "") -> Path:
        folder = self.experiment.folder / "figures" / subfolder
        netcog_analysis.draw_figures(
            map(self.experiment.storage.survey_dir, runs), output_dir=folder
        )
        return folder


def _report_on(survey_dir: Path) -> Path:
    from netcog_analysis.report.page import REPORT_NAME

    netcog_analysis.analyze(survey_dir)
    return survey_dir / REPORT_NAME


class _OfReplicates(Results):
    def __init__(
        self, experiment: "Experiment", protocol: Replicated, *, with_report: bool
    ) -> None:
        super().__init__(experiment, with_report=with_report)
        self._protocol = protocol
        self._done: dict[str, tuple[design.Replicate, Any]] = {}
        self._example: list[Path] = []

    def _design(self, record: dict[str, Any]) -> design.Design:
        experiment, protocol = self.experiment, self._protocol
        contrasts, panels = protocol.chosen_contrasts, experiment.layout.panels
        return design.Design(experiment.name, protocol.primary_outcome, contrasts, panels, record)

    def _analyse(self, slot: Slot) -> None:
        from netcog_analysis.experiment.outcomes import measure

        storage, scripts = self.experiment.storage, slot.job.scripts[1:]
        targets = slot.job.targets(storage)
        arms = {
            script.arm: design.Arm(
                script.run,
                storage.survey_dir(script.run),
                script.target and targets.resolve(script.target),
                any(isinstance(action, Shock) for action in script.actions),
            )
            for script in scripts
            if script.target is None or targets.resolve(script.target)
        }
        roles = {script.target for script in scripts}
        notes = [note for role, note in targets.notes.items() if role in roles]
        replicate = _replicate(slot, Outcome("done"), arms=arms, notes=notes)
        self._done[slot.job.root.run] = (replicate, measure(self._design({}), replicate))
        if self.with_report and slot is self.experiment.layout.slots[0]:
            self._draw_example(list(arms.values())[:_MOST_ARMS_DRAWN])

    def _draw_example(self, arms: list[design.Arm]) -> None:
        """One replicate in full, to show what any run gives."""
        shocked = [arm for arm in reversed(arms) if arm.is_isolated] or arms
        self._example = [_report_on(shocked[0].survey_dir)]
        self._draw([arm.run for arm in arms])

    def _write(self, money: dict[str, Any]) -> tuple[list[str], list[Path]]:
        from netcog_analysis.experiment.results import write_results

        experiment = self.experiment
        replicates, measurements = [], []
        for slot in experiment.layout.slots:
            outcome = self.outcomes[slot.job.root.run]
            if outcome.status == "done":
                replicate, measured = self._done[slot.job.root.run]
                measurements.append(measured)
            else:
                replicate = _replicate(slot, outcome)
            replicates.append(replicate)
        record = (
            experiment.record.model_dump(include={"protocol", "amendments", "versions"}) | money
        )
        written = write_results(
            experiment.folder,
            self._design(record),
            replicates,
            measurements,
            with_report=self.with_report,
        )
        return list(written.findings), [*filter(None, [written.report]), *self._example]


def _replicate(slot: Slot, outcome: Outcome, **found: Any) -> design.Replicate:
    return design.Replicate(
        slot.number,
        slot.condition,
        slot.origin.config.seed,
        slot.window,
        outcome.status,
        outcome.problem,
        **found,
    )


class _OfScripts(Results):
    def __init__(self, experiment: "Experiment", protocol: Scripted, *, with_report: bool) -> None:
        super().__init__(experiment, with_report=with_report)
        self._preflights = {run.name for run in protocol.run if run.preflight}
        self._written: dict[str, list[Path]] = {}

    def _analyse(self, slot: Slot) -> None:
        from netcog_analysis.preflight import write_preflight_note

        for run in slot.job.runs:
            folder = self.experiment.storage.survey_dir(run)
            if any(folder.glob("*.csv")):
                self._written[run] = [_report_on(folder)]
                if run in self._preflights:
                    self._written[run].append(write_preflight_note(folder))

    def _write(self, money: dict[str, Any]) -> tuple[list[str], list[Path]]:
        # Towns of different people share neither a layout nor a chance level.
        by_roster: dict[tuple[str, ...], list[str]] = {}
        for slot in self.experiment.layout.slots:
            runs = by_roster.setdefault(slot.origin.town.roster, [])
            runs += (run for run in slot.job.runs if run in self._written)
        figures = [
            self._draw(runs, runs[0] if place else "")
            for place, runs in enumerate(by_roster.values())
            if runs
        ]
        in_order = (self._written.get(run, []) for run in self.experiment.layout.runs)
        return [], [*figures, *(path for paths in in_order for path in paths)]


def results_for(experiment: "Experiment", *, with_report: bool) -> Results:
    protocol = experiment.protocol
    if isinstance(protocol, Replicated):
        return _OfReplicates(experiment, protocol, with_report=with_report)
    assert isinstance(protocol, Scripted)
    return _OfScripts(experiment, protocol, with_report=with_report)
