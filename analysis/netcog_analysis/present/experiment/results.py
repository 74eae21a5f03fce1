"""Writing an experiment's tables, figures and report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from netcog_analysis.base.results import combine
from netcog_analysis.experiment.design import Design, Replicate
from netcog_analysis.experiment.outcomes import Measurements
from netcog_analysis.experiment.study import Study
from netcog_analysis.present.experiment.caveats import sentences
from netcog_analysis.present.experiment.verdict import verdict_of, write_verdict
from netcog_analysis.present.experiment.what_if import Additions
from netcog_analysis.present.report.page import REPORT_NAME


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
    additions: Additions | None = None,
    activity: Mapping[str, Any] | None = None,
) -> Results:
    """Write the results. `replicates` lists all planned; `measurements`, only the done ones."""
    study = Study(design, replicates, measurements)
    tables = combine(table.write(folder) for table in study.tables)
    if not with_report:
        return Results(sentences(study), None, tables.files)
    # Imported late, because calibration writes hundreds of results and draws none.
    from netcog_analysis.present.experiment.report import write_report

    report = folder / REPORT_NAME
    drawn = write_report(report, study, additions)
    verdicts = write_verdict(folder, verdict_of(study), activity or {})
    return Results(sentences(study), report, tables.files + drawn.files + verdicts)
