"""The scripts that write ground truth without a wave. None of them asks a mind."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from netcog.cli.options import At, RunName, default_storage
from netcog.cli.scripts.names import BASE_N25, PREFLIGHT


def ground_truth_log(
    name: RunName,
    wave: Annotated[
        str | None, Argument(metavar="WAVE", help="For the column wave_id. Default: step_<step>.")
    ] = None,
    out: Annotated[
        Path | None, Argument(metavar="OUT", help="Default: the run's survey/ground_truth.")
    ] = None,
    at: At = None,
) -> None:
    """Write a run's conversations so far, and the edges that they make."""
    from netcog.cli.scripts.truth_files import write_talk_files

    write_talk_files(default_storage().folder_of(name), wave, at, out)


def background_social_truth(
    folder: Annotated[Path, Argument(metavar="DIR", help="A survey folder, or its run's folder.")],
    history_csv: Annotated[
        Path | None, Option(metavar="FILE", help="Name,Whisper. Default: the run's own history.")
    ] = None,
    edges_csv: Annotated[
        Path | None, Option(metavar="FILE", help="An edge file, for the roster.")
    ] = None,
    output_dir: Annotated[
        Path | None, Option(metavar="OUT", help="Default: ground_truth in the survey folder.")
    ] = None,
) -> None:
    """Write the ties that the agents' history states, as background_social_edges.csv."""
    from netcog.cli.scripts.truth_files import write_background_file

    write_background_file(folder, history_csv, edges_csv, output_dir)


def bootstrap_n25_ground_truth_layers(
    name: Annotated[
        str, Argument(metavar="RUN", help="The default is started if it is not there.")
    ] = PREFLIGHT,
) -> None:
    """Write a run's edges as they stand, and its background ties, without taking a step."""
    from netcog.cli.scripts.progress import StudyRun
    from netcog.cli.scripts.truth_files import write_background_file, write_talk_files
    from netcog.minds.factory import MindFactory

    storage = default_storage()
    if name == PREFLIGHT:
        StudyRun(storage, name, MindFactory()).start_from(BASE_N25)
    write_talk_files(storage.folder_of(name), "bootstrap")
    write_background_file(storage.folder_of(name))
