"""What is published: its runs and, for an experiment, its design. It holds no local path."""

from dataclasses import dataclass, field, fields, replace
from importlib.metadata import version
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from netcog.core import registry
from netcog.core.registry import Stamp
from netcog.experiment.as_designed import as_designed
from netcog.experiment.outcomes import own_outcomes
from netcog.experiment.preparing import prepare
from netcog.experiment.protocols.record import saved_source
from netcog.experiment.protocols.schema import Replicated
from netcog.minds.settings import Choices
from netcog.store.config_changes import check_stamps_loaded
from netcog.store.storage import Storage
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.experiment.design import Contrast, Design, Panel, Replicate

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Member:
    """A run, and its place in the experiment."""

    run: str
    replicate: int = 1
    arm: str = ""
    conditions: dict[str, str] = field(default_factory=dict)
    """By the ending of its waves' names."""

    def condition_of(self, wave: str) -> str:
        endings = [ending for ending in self.conditions if wave.endswith(ending)]
        return self.conditions[max(endings, key=len)] if endings else ""


@dataclass(frozen=True)
class Plan:
    """A `Design`, with the plug-ins of its own outcomes in place of their code."""

    primary_outcome: str
    contrasts: list[Contrast]
    panels: list[Panel]
    record: dict[str, Any]
    treatments: dict[str, list[str]]
    factors: dict[str, tuple[str, ...]]
    outcomes: list[Stamp]
    replicates: list[Replicate]


@dataclass(frozen=True)
class Manifest:
    name: str
    netcog_version: str
    families: list[list[Member]]
    """A run comes before its forks."""
    plan: Plan | None = None
    """None for a run, and for a scripted experiment, whose runs are analysed one by one."""
    format_version: int = FORMAT_VERSION

    @property
    def members(self) -> list[Member]:
        return [member for family in self.families for member in family]

    def design_in(self, storage: Storage) -> tuple[Design, list[Replicate]]:
        plan = self.plan
        assert plan is not None
        check_stamps_loaded(f"The experiment '{self.name}'", plan.outcomes)
        names = {stamp.name for stamp in plan.outcomes}
        own = [one for one in own_outcomes() if one.name in names]
        shared = {x.name: getattr(plan, x.name) for x in fields(Design) if hasattr(plan, x.name)}
        return Design(self.name, own_outcomes=own, **shared), _under(storage.root, plan.replicates)


def manifest_of(storage: Storage, name: str) -> Manifest:
    if (source := saved_source(storage, name)) is None:
        storage.folder_of(name)
        return Manifest(name, version("netcog"), [[Member(name)]])
    experiment = prepare(storage, name, source, Choices())
    pending = experiment.pending()
    families = [
        [
            Member(
                script.run,
                slot.number,
                script.arm or "",
                {one.wave_ending: one.condition.label for one in slot.surveyed},
            )
            for script in slot.job.scripts
            if storage.has_run(script.run)
        ]
        for slot in experiment.layout.slots
        if slot not in pending
    ]
    if not families:
        raise NetcogError(f"No part of '{name}' is finished. Run: netcog experiment --name {name}")
    if not isinstance(experiment.protocol, Replicated):
        return Manifest(name, version("netcog"), families)
    design, replicates = as_designed(experiment, experiment.protocol)
    plan = Plan(
        design.primary_outcome,
        list(design.contrasts),
        list(design.panels),
        without_folders(design.record),
        {arm: list(sentences) for arm, sentences in design.treatments.items()},
        dict(design.factors),
        [one.stamp for one in registry.of_kind("outcome").values() if one.stamp],
        _under(Path(), replicates),
    )
    return Manifest(name, version("netcog"), families, plan)


def _under(root: Path, replicates: list[Replicate]) -> list[Replicate]:
    return [
        replace(
            one,
            arms={k: replace(x, survey_dir=root / x.run / "survey") for k, x in one.arms.items()},
        )
        for one in replicates
    ]


def without_folders(value: Any) -> Any:
    """Plain data, with each absolute path cut down to its file's name."""
    if isinstance(value, dict):
        return {key: without_folders(one) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return [without_folders(one) for one in value]
    if isinstance(value, str):
        for path in (PureWindowsPath(value), PurePosixPath(value)):
            if path.is_absolute():
                return path.name
    return value
