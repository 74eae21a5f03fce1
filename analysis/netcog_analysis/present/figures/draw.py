"""Drawing every figure that the runs allow, and writing it with its data and caption."""

import base64
import io
import warnings
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import matplotlib.style

from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.results import Outputs, combine
from netcog_analysis.base.table import skip, table_paths
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.prose import minds_statement
from netcog_analysis.present.figures import (
    network_over_time,
    rank_accuracy,
    retrieval_scores,
    shock_changes,
    style,
    tie_accuracy,
)
from netcog_analysis.present.figures.runs import COLOURS, MARKERS, Run, names_of, open_runs
from netcog_analysis.present.figures.saving import image_paths, save
from netcog_analysis.present.figures.spread import (
    cascade,
    curve,
    funnel,
    stance_network,
    stances,
    systems,
)
from netcog_analysis.present.report.page import Picture

MIN_WIDTH, MAX_WIDTH = 3.0, 20.0

_FIGURES = (network_over_time, tie_accuracy, rank_accuracy, shock_changes, retrieval_scores)
_SPREAD_FIGURES = {
    curve: "News",
    cascade: "News",
    funnel: "Gatherings",
    stances: "Opinions",
    stance_network: "Opinions",
    systems: "Systems over time",
}
"""Maps each figure's module to its section of a run's report."""
_PAGE_WIDTH, _PAGE_DPI = 7.0, 170


def draw_all(
    paths: Sequence[str | PathLike[str]], output_dir: Path | None, width: float
) -> Outputs:
    if not MIN_WIDTH <= width <= MAX_WIDTH:
        raise NetcogError(
            f"A figure cannot be {width:g} inches wide. Give a width from {MIN_WIDTH:g} to "
            f"{MAX_WIDTH:g}: 3.5 fits one column of a journal, and 7 a whole page."
        )
    runs = open_runs(paths)
    directory = output_dir or runs[0].folder.path / "figures"
    if directory.is_file():
        raise NetcogError(f"{directory} is a file. Give a folder for the figures.")
    minds = minds_statement((run.folder for run in runs), with_controls=False)
    parts = [
        Outputs(notes=tuple(f"{run.label}: {gap}" for gap in run.folder.gaps())) for run in runs
    ]
    # "default" sets aside the user's matplotlibrc, whose sizes would not fit these layouts.
    with matplotlib.style.context(["default", style.RC]):
        plates = {one: one.draw(runs, width) for one in (*_FIGURES, *_SPREAD_FIGURES)}
        for module, plate in plates.items():
            images = image_paths(directory, module.STEM)
            if plate is None:
                stale = [*images, *table_paths(directory, module.STEM)]
                is_missed = module in _FIGURES or any(
                    run.folder.has_stories_or_opinions for run in runs
                )
                parts.append(skip(module.STEM, module.NEEDS if is_missed else "", stale))
            else:
                parts += [save(plate, images), plate.data.write(directory, names_of(runs), minds)]
    return combine(parts)


def spread_pictures(folder: SurveyFolder) -> dict[str, list[Picture]]:
    """Draw the spread figures for a run's report, by section, without writing files."""
    runs = [Run(folder, folder.run_name, "", COLOURS[0], MARKERS[0])]
    minds = minds_statement([folder], with_controls=False)
    pictures: dict[str, list[Picture]] = {}
    # Missing letters are reported when the figures are saved as files.
    with matplotlib.style.context(["default", style.RC]), warnings.catch_warnings(action="ignore"):
        for module, section in _SPREAD_FIGURES.items():
            if plate := module.draw(runs, _PAGE_WIDTH):
                plate.figure.savefig(png := io.BytesIO(), format="png", dpi=_PAGE_DPI)
                caption = " ".join([plate.data.about, *plate.notes, minds])
                picture = Picture(caption, base64.b64encode(png.getvalue()).decode())
                pictures.setdefault(section, []).append(picture)
    return pictures
