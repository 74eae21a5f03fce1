"""Writing an experiment's tables, figures and report."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from netcog_analysis.experiment.design import Design, Replicate
from netcog_analysis.experiment.findings import sentences
from netcog_analysis.experiment.outcomes import Measurements
from netcog_analysis.experiment.study import Study
from netcog_analysis.results import combine


@dataclass(frozen=True)
class Results:
    findings: Sequence[str]
    """Plain sentences, the answer first."""
    report: Path | None
    files: tuple[Path, ...]


def write_results(
    folder: Path,
    design: Design,
    replicates: Sequence[Replicate],
    measurements: Sequence[Measurements],
    *,
    with_report: bool = True,
) -> Results:
    """`replicates` are all that were planned, and `measurements` those of the done ones."""
    study = Study(design, replicates, measurements)
    tables = combine(table.write(folder) for table in study.tables)
    return Results(sentences(study), None, tables.files)
