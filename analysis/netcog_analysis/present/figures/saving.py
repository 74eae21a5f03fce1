"""Writing a figure as PDF and PNG."""

import warnings
from collections.abc import Sequence
from pathlib import Path

from matplotlib.layout_engine import ConstrainedLayoutEngine

from netcog_analysis.base.output import replacing
from netcog_analysis.base.results import Outputs
from netcog_analysis.present.figures import style

# Without a date in the PDF, the same data gives the same bytes.
_METADATA = {"pdf": {"CreationDate": None}, "png": {}}


def image_paths(directory: Path, stem: str) -> list[Path]:
    return [directory / f"{stem}.{kind}" for kind in _METADATA]


def save(plate: style.Plate, images: Sequence[Path]) -> Outputs:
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
        "The figures' font lacks some letters of the names. Install one such as WenQuanYi Micro "
        "Hei, and delete Matplotlib's font cache. The CSV files have the names in full."
        if "missing from font" in str(warning.message)
        else f"{plate.data.stem}: {warning.message}"
        for warning in caught
        if warning.category is UserWarning
    ]
    return Outputs(tuple(images), (*plate.notes, *complaints))
