"""The parts of a run's `survey/` folder that follow the run around."""

from pathlib import Path

from netcog.store.eventlog import last_planted
from netcog.store.runfile import RunFile
from netcog.store.sharing import share
from netcog_analysis.base import formats
from netcog_analysis.base.output import write_text


def survey_dir_of(file: RunFile) -> Path:
    return file.path.parent / "survey"


def write_shock_log(file: RunFile) -> None:
    """The log is a copy of the run file's `shocks` table, so the two cannot disagree for long."""
    text = "".join(
        f"{record}\n" for (record,) in file.query("SELECT record FROM shocks ORDER BY id")
    )
    path = formats.shock_log_path(survey_dir_of(file))
    if text and not (path.exists() and path.read_bytes() == text.encode()):
        write_text(path, text)


def wave_steps(file: RunFile) -> dict[str, int]:
    """The step of each finished wave whose answers are in the folder, earliest first."""
    rows = file.query("SELECT name, step FROM waves WHERE digest IS NOT NULL ORDER BY step, rowid")
    folder = survey_dir_of(file)
    return {wave: step for wave, step in rows if formats.wave_path(folder, wave).exists()}


def copy_waves(parent: RunFile, child: RunFile, until: int) -> None:
    """Carry over the waves of the child's own past. Analyses are left to be run again."""
    source, target = survey_dir_of(parent), survey_dir_of(child)
    waves = parent.query(
        "SELECT * FROM waves WHERE digest IS NOT NULL AND step <= ? AND last_planted <= ?",
        until,
        last_planted(child, until),
    )
    with child.transaction() as connection:
        connection.executemany("INSERT INTO waves VALUES (?, ?, ?, ?, ?)", waves)
    paths = {path for wave, step, *_ in waves for path in formats.files_of_wave(source, wave, step)}
    for path in filter(Path.exists, paths):
        share(path, target / path.relative_to(source))
