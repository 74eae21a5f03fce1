"""Handing an experiment's runs to the analysis, each job as soon as it ends."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import netcog_analysis
from netcog.core.clock import STEPS_PER_HOUR
from netcog.engine.journal import EventKind
from netcog.experiment.activity import activity_of
from netcog.experiment.as_designed import (
    design_of,
    finished_replicates,
    money_of,
    place_of,
    record_of,
    replicates_of,
)
from netcog.experiment.execution.messages import JobResult
from netcog.experiment.preparing import Experiment
from netcog.experiment.protocols.layout import Slot
from netcog.experiment.protocols.schema import Replicated, Scripted
from netcog.store import eventlog
from netcog.store.runfile import RunFile
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.markdown import bullets, document, escape
from netcog_analysis.base.output import write_text
from netcog_analysis.experiment import design

if TYPE_CHECKING:
    from netcog_analysis.data.spread_rows import Quote
    from netcog_analysis.experiment.outcomes import Measurements
    from netcog_analysis.present.experiment.narrative import Narrative
    from netcog_analysis.present.experiment.what_if import Line

_NO_TEST = "These runs are no replicates, so nothing is tested. Each has a report of its own."
_MOST_ARMS_DRAWN = 6
_LONGEST_TALK = 2 * STEPS_PER_HOUR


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
    def __init__(self, experiment: Experiment, *, with_report: bool) -> None:
        self.experiment, self.with_report = experiment, with_report
        self.outcomes: dict[str, JobResult] = {}

    def take(self, slot: Slot, outcome: JobResult) -> JobResult:
        """Analyse a finished job. If its files cannot be analysed, the job counts as failed."""
        if outcome.status == "done":
            try:
                self._analyse(slot)
            except NetcogError as error:
                outcome = JobResult("failed", str(error))
        self.outcomes[slot.job.root.run] = outcome
        return outcome

    def write(self) -> Summary:
        experiment = self.experiment
        for slot in experiment.layout.slots:
            if slot.job.root.run not in self.outcomes:
                self.take(slot, JobResult("done"))  # By an earlier command.
        findings, read = self._write()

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
            findings=findings,
            read=read,
            **money_of(experiment),
        )

    @abstractmethod
    def _analyse(self, slot: Slot) -> None: ...

    @abstractmethod
    def _write(self) -> tuple[list[str], list[Path]]:
        """Returns the findings, and what to read."""

    def _activity(self) -> dict[str, Any]:
        slots = self.experiment.layout.slots
        done = (one for one in slots if self.outcomes[one.job.root.run].status == "done")
        return activity_of(self.experiment, done)

    def _draw(self, runs: list[str], subfolder: str = "") -> Path:
        folder = self.experiment.folder / "figures" / subfolder
        netcog_analysis.draw_figures(
            map(self.experiment.storage.survey_dir, runs), output_dir=folder
        )
        return folder


def _report_on(survey_dir: Path) -> Path:
    from netcog_analysis.present.report.page import REPORT_NAME

    netcog_analysis.analyze(survey_dir)
    return survey_dir / REPORT_NAME


class _OfReplicates(Results):
    def __init__(self, experiment: Experiment, protocol: Replicated, *, with_report: bool) -> None:
        super().__init__(experiment, with_report=with_report)
        self._protocol = protocol
        self._done: dict[str, list[tuple[design.Replicate, Measurements]]] = {}
        self._example: list[Path] = []

    def _analyse(self, slot: Slot) -> None:
        from netcog_analysis.experiment.outcomes import measure

        replicates = finished_replicates(self.experiment, slot)
        self._done[slot.job.root.run] = [
            (one, measure(design_of(self.experiment, self._protocol, {}), one))
            for one in replicates
        ]
        # Those figures are of perception and isolation, and are slow to draw for a large town.
        is_drawn = self.with_report and not self._protocol.is_what_if
        if is_drawn and slot is self.experiment.layout.slots[0]:
            self._draw_example(list(replicates[0].arms.values())[:_MOST_ARMS_DRAWN])

    def _draw_example(self, arms: list[design.Arm]) -> None:
        """One replicate in full, to show what any run gives."""
        shocked = [arm for arm in reversed(arms) if arm.is_isolated] or arms
        self._example = [_report_on(shocked[0].survey_dir)]
        self._draw([arm.run for arm in arms])

    def _write(self) -> tuple[list[str], list[Path]]:
        from netcog_analysis.present.experiment.results import write_results
        from netcog_analysis.present.experiment.what_if import Additions

        experiment = self.experiment
        found: list[tuple[design.Replicate, Measurements | None]] = []
        for slot in experiment.layout.slots:
            if (outcome := self.outcomes[slot.job.root.run]).status == "done":
                found += self._done[slot.job.root.run]
            else:
                found += [(one, None) for one in replicates_of(slot, outcome)]
        found.sort(key=lambda one: place_of(experiment, one[0]))
        replicates = [replicate for replicate, _ in found]
        measurements = [measured for _, measured in found if measured]
        additions = None
        if self.with_report and self._protocol.is_what_if and self._protocol.chosen_contrasts:
            additions = Additions(self._conversation, self._narrative(replicates, measurements))
        written = write_results(
            experiment.folder,
            design_of(experiment, self._protocol, record_of(experiment)),
            replicates,
            measurements,
            with_report=self.with_report,
            additions=additions,
            activity=self._activity() if self.with_report else None,
        )
        findings = list(written.findings)
        if additions and additions.narrative and additions.narrative.problem:
            findings.append(f"The report has no written summary. {additions.narrative.problem}")
        return findings, [*filter(None, [written.report]), *self._example]

    def _narrative(
        self, replicates: list[design.Replicate], measurements: list["Measurements"]
    ) -> "Narrative | None":
        if (mind := self.experiment.layout.narrator) is None:
            return None
        from netcog.experiment.narration import narrate
        from netcog_analysis.experiment.study import Study

        study = Study(design_of(self.experiment, self._protocol, {}), replicates, measurements)
        return narrate(study, mind, self.experiment.gateway)

    def _conversation(self, run: str, quote: "Quote") -> list["Line"]:
        from netcog_analysis.present.experiment.what_if import Line

        with RunFile.open(self.experiment.storage.folder_of(run)) as file:
            since, until = quote.step - _LONGEST_TALK, quote.step + _LONGEST_TALK
            return [
                Line(one.id, one.step, one.agent, one.data["text"])
                for one in eventlog.events(file, EventKind.UTTERANCE, since=since, until=until)
                if one.data["conversation"] == quote.conversation
            ]


class _OfScripts(Results):
    def __init__(self, experiment: Experiment, protocol: Scripted, *, with_report: bool) -> None:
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

    def _write(self) -> tuple[list[str], list[Path]]:
        from netcog_analysis.present.experiment.verdict import unmeasured, write_verdict

        folder, runs_done = self.experiment.folder, bullets(self._written)
        write_verdict(folder, unmeasured(_NO_TEST), self._activity())
        heading = f"# {escape(self.experiment.name)}"
        write_text(folder / "report.md", document(heading, _NO_TEST, runs_done))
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


def results_for(experiment: Experiment, *, with_report: bool) -> Results:
    protocol = experiment.protocol
    if isinstance(protocol, Replicated):
        return _OfReplicates(experiment, protocol, with_report=with_report)
    assert isinstance(protocol, Scripted)
    return _OfScripts(experiment, protocol, with_report=with_report)
