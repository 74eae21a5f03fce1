"""Drawing every figure that the runs allow, and writing it with its data and caption."""

import warnings
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import matplotlib.style
from matplotlib.layout_engine import ConstrainedLayoutEngine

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
from netcog_analysis.output import replacing
from netcog_analysis.prose import minds_statement
from netcog_analysis.results import Outputs, combine
from netcog_analysis.tables.table import skip, table_paths

MIN_WIDTH, MAX_WIDTH = 3.0, 20.0

_FIGURES = (network_over_time, tie_accuracy, rank_accuracy, shock_changes, retrieval_scores)
# Without a date in the PDF, the same data gives the same bytes.
_METADATA = {"pdf": {"CreationDate": None}, "png": {}}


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
            images = [directory / f"{module.STEM}.{kind}" for kind in _METADATA]
            if plate is None:
                stale = [*images, *table_paths(directory, module.STEM)]
                parts.append(skip(module.STEM, module.NEEDS, stale))
            else:
                parts += [_save(plate, images), plate.data.write(directory, sources, minds)]
    return combine(parts)


def _save(plate: style.Plate, images: Sequence[Path]) -> Outputs:
    """Matplotlib's warnings become notes, because the library prints nothing."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        # Laying out once, rather than for each format, nearly halves the time.
        ConstrainedLayoutEngine().execute(plate.figure)
        plate.figure.set_layout_engine(None)
        for path in images:
            kind = path.suffix.removeprefix(".")
            with replacing(path) as scratch:
                plate.figure.savefig(scratch, format=kind, metadata=_METADATA[kind])
    complaints = [
        "The figures' font lacks some letters of the names. The CSV files have them in full."
        if "missing from font" in str(warning.message)
        else f"{plate.data.stem}: {warning.message}"
        for warning in caught
        if warning.category is UserWarning
    ]
    return Outputs(tuple(images), (*plate.notes, *complaints))
