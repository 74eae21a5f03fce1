"""Tables and figures."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from netcog.cli.options import (
    default_storage,
)
from netcog.cli.terminal import say

if TYPE_CHECKING:
    from netcog_analysis import Outputs


def analyze(
    survey_dir: Annotated[Path, Argument(metavar="SURVEY_DIR", help="Or the name of a run.")],
) -> None:
    """Write every table, and the evidence note."""
    import netcog_analysis

    _report_outputs(netcog_analysis.analyze(_survey_folder(survey_dir)))


def figures(
    survey_dirs: Annotated[list[Path], Argument(metavar="SURVEY_DIR...", help="Or runs' names.")],
    output_dir: Annotated[
        Path | None, Option(help="Default: figures/ in the first folder.")
    ] = None,
    width: Annotated[float | None, Option(metavar="INCHES", help="The figures' width.")] = None,
) -> None:
    """Draw every figure, with the runs side by side."""
    import netcog_analysis

    folders = [_survey_folder(folder) for folder in survey_dirs]
    size = {} if width is None else {"width": width}
    _report_outputs(netcog_analysis.draw_figures(folders, output_dir=output_dir, **size))


def _survey_folder(given: Path) -> Path:
    storage = default_storage()
    is_run = not given.exists() and str(given) in storage.run_names()
    return storage.survey_dir(str(given)) if is_run else given


def _report_outputs(outputs: "Outputs") -> None:
    for path in outputs.files:
        say(f"Wrote {path}")
    for note in outputs.notes:
        say(f"Note: {note}")
