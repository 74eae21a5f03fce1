"""Writing the truth files on their own. A file that is there already is never lost."""

import csv
import io
import shutil
from collections.abc import Sequence
from dataclasses import astuple
from itertools import count
from pathlib import Path

from netcog.cli.terminal import say
from netcog.minds.factory import MindFactory
from netcog.store import eventlog
from netcog.store.runfile import RunFile
from netcog.store.storage import RUN_FILE, check_name, user_assets
from netcog.store.survey_folder import survey_dir_of
from netcog.survey.ground_truth import ground_truth_of
from netcog.survey.logged_facts import Past
from netcog.survey.plan import plan_at, saved_plans
from netcog.town.sources.bases import find_asset
from netcog.town.sources.history import read_history
from netcog.town.text.relations import background_ties
from netcog.town.town import Statement
from netcog_analysis.base import formats
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.output import csv_text, write_text
from netcog_analysis.base.sheet import MAX_MEGABYTES
from netcog_analysis.base.text_files import read_text
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.truth import read_edges


def write_talk_files(
    run_folder: Path, wave: str | None, step: int | None = None, out: Path | None = None
) -> None:
    """The chat file and the edge file of one step."""
    with RunFile.open(run_folder) as file:
        step = file.checkpoint().step if step is None else step
        eventlog.check_reached(file, step)
        plan = plan_at(file, check_name(wave or f"step_{step}", "wave"), step, MindFactory())
        truth = ground_truth_of(file, plan, Past(file, step, plan.last_planted))
        folder = survey_dir_of(file)
    texts = {
        _placed(formats.chats_path(folder, step), out): truth.chats,
        **truth.edges.texts_at(_placed(formats.edges_path(folder, step), out)),
    }
    for path, text in texts.items():
        if path.exists() and _facts(read_text(path, max_megabytes=MAX_MEGABYTES)) != _facts(text):
            raise NetcogError(
                f"{path} is there already and says something else, so it was edited or comes "
                "from another run. Move it away, or give another folder."
            )
    for path, text in texts.items():
        if path.exists():
            say(f"{path} is there already.")
        else:
            write_text(path, text)
            say(f"Wrote {path}")


def write_background_file(
    given: Path,
    history_csv: Path | None = None,
    edges_csv: Path | None = None,
    out: Path | None = None,
) -> None:
    """Write the background ties. Existing ones are replaced only by named files, with a backup."""
    folder = _survey_folder(given)
    path = _placed(formats.background_path(folder), out)
    if path.exists() and history_csv is None and edges_csv is None:
        say(f"{path} is there already. --history-csv makes it anew from a file.")
        return
    roster = _roster(folder, edges_csv)
    history = read_history(_found(history_csv), roster) if history_csv else _own_history(folder)
    if not history:
        raise NetcogError(
            f"There are no statements in {history_csv or given} to read ties from. "
            "Give a Name,Whisper file that has some with --history-csv."
        )
    ties = background_ties(roster, history)
    text = csv_text(formats.BACKGROUND_COLUMNS, map(astuple, ties))
    if path.exists():
        if path.read_bytes() == text.encode():
            say(f"{path} is there already.")
            return
        copies = (path.with_name(f"{path.name}.old{number}") for number in count(1))
        copy = shutil.copyfile(path, next(one for one in copies if not one.exists()))
        say(f"The earlier file is kept as {copy.name}. Analyse again to score against the new one.")
    write_text(path, text)
    tied, doubtful = sum(t.tie_background for t in ties), sum(t.needs_review for t in ties)
    say(f"Wrote {path}\n  {tied} of {len(ties)} pairs are tied, and {doubtful} need review.")


def _placed(usual: Path, out: Path | None) -> Path:
    return usual if out is None else out.expanduser() / usual.name


def _facts(text: str) -> list[list[str]]:
    """The rows without their first cell, which only names the wave or the run that wrote them."""
    return [row[1:] for row in csv.reader(io.StringIO(text))]


def _survey_folder(given: Path) -> Path:
    """A run that has had no wave may not have its survey folder yet."""
    given = given.expanduser().resolve()
    if (given / RUN_FILE).is_file() or (given / "survey").is_dir():
        return given / "survey"
    if given.is_dir() or (given.name == "survey" and (given.parent / RUN_FILE).is_file()):
        return given
    raise NetcogError(f"{given} is not a folder. Give a run's folder or its survey folder.")


def _roster(folder: Path, edges_csv: Path | None) -> Sequence[str]:
    if edges_csv:
        edges = read_edges(edges_csv.expanduser(), step=0)
    elif (folder.parent / RUN_FILE).is_file():
        with RunFile.open(folder.parent) as file:
            return file.town.roster
    else:
        edges = next(reversed(SurveyFolder(folder).all_edges), None)
    if edges is None:
        raise NetcogError(
            f"{edges_csv or folder} has no edges to take the roster from. "
            "Give a ground_truth_edges file with --edges-csv."
        )
    return edges.roster


def _found(history_csv: Path) -> Path:
    """A path, or else a name among the assets, such as the_ville/agent_history_init_n15.csv."""
    path = history_csv.expanduser()
    if path.exists() or path.is_absolute() or len(path.parts) != 2 or ".." in path.parts:
        return path
    return find_asset(str(path), user_assets())


def _own_history(folder: Path) -> list[Statement]:
    """The run's history as of its first wave. Later history must not change that wave's truth."""
    if not (folder.parent / RUN_FILE).is_file():
        raise NetcogError(
            f"{folder} is not inside a netcog run, so its agents' history is unknown. "
            "Give their Name,Whisper file with --history-csv."
        )
    with RunFile.open(folder.parent) as file:
        finished = (plan for plan, digest in saved_plans(file).values() if digest)
        plan = next(finished, None) or plan_at(file, "", None, MindFactory())
        return Past(file, plan.step, plan.last_planted).history
