"""Drawing every figure that the runs allow, and writing it with its data and caption."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import matplotlib.style

from netcog_analysis.errors import NetcogError
from netcog_analysis.figures import (
    network_over_time,
    rank_accuracy,
    retrieval_scores,
    shock_changes,
    style,
    tie_accuracy,
)
from netcog_analysis.figures.runs import open_runs
from netcog_analysis.figures.saving import image_paths, save
from netcog_analysis.prose import minds_statement
from netcog_analysis.results import Outputs, combine
from netcog_analysis.tables.table import skip, table_paths

MIN_WIDTH, MAX_WIDTH = 3.0, 20.0

_FIGURES = (network_over_time, tie_accuracy, rank_accuracy, shock_changes, retrieval_scores)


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
    sources = f"Runs: {', '.join(run.label for run in runs)}."
    parts = [
        Outputs(notes=tuple(f"{run.label}: {gap}" for gap in run.folder.gaps())) for run in runs
    ]
    # "default" sets aside the user's matplotlibrc, whose sizes would not fit these layouts.
    with matplotlib.style.context(["default", style.RC]):
        plates = [module.draw(runs, width, minds) for module in _FIGURES]
        for module, plate in zip(_FIGURES, plates, strict=True):
            images = image_paths(directory, module.STEM)
            if plate is None:
                stale = [*images, *table_paths(directory, module.STEM)]
                parts.append(skip(module.STEM, module.NEEDS, stale))
            else:
                parts += [save(plate, images), plate.data.write(directory, sources, minds)]
    return combine(parts)
