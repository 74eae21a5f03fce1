"""Outcomes in the registry: the analysis's own, and users' functions of a wave."""

from math import isfinite
from numbers import Real

from netcog.core import registry
from netcog.core.registry import Extension
from netcog_analysis.experiment.catalogue import OUTCOMES, Outcome
from netcog_analysis.experiment.snapshot import Snapshot
from netcog_analysis.measures.wave_data import WaveData

for _one in OUTCOMES.values():
    if not _one.is_baseline:
        registry.register(
            "outcome",
            _one,
            name=_one.name,
            about=_one.label,
            needs=_one.instrument,
            needs_target=_one.needs_target,
            needs_pair=_one.needs_pair,
        )


def own_outcomes() -> list[Outcome]:
    """The outcomes of all loaded plug-ins."""
    return [_as_outcome(one) for one in registry.of_kind("outcome").values() if one.stamp]


def _as_outcome(extension: Extension) -> Outcome:
    def read(seen: Snapshot, target: str) -> float | None:
        return value_of(extension, WaveData(seen.folder, seen.wave), target)

    label, options = extension.about.removesuffix(".") or extension.name, extension.options
    return Outcome(
        extension.name,
        label,
        options["unit"],
        read,
        options["needs"],
        needs_target=options["needs_target"],
    )


def value_of(extension: Extension, wave: WaveData, target: str) -> float | None:
    with extension.running():
        value = extension.target(*(wave, target)[: 1 + extension.options["needs_target"]])
        if not (value is None or isinstance(value, Real)):
            raise TypeError(f"It must return a number or None, not {value!r:.60}.")
    return float(value) if value is not None and isfinite(value) else None
