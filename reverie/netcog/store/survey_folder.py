"""The parts of a run's `survey/` folder that follow the run around."""

import json
import shutil
from pathlib import Path

from netcog.store.runfile import RunFile
from netcog_analysis import formats
from netcog_analysis.errors import NetcogError
from netcog_analysis.output import write_text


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


def wave_steps(survey_dir: Path) -> dict[str, int]:
    """The step of each finished wave, earliest first."""
    prefix, suffix = formats.wave_path(survey_dir, "*").name.split("*")
    steps = {}
    for path in sorted(survey_dir.glob(f"{prefix}*{suffix}")):
        wave = path.name.removeprefix(prefix).removesuffix(suffix)
        meta = formats.wave_meta_path(survey_dir, wave)
        # A CSV with no meta file is the user's own copy, not a wave of ours.
        if meta.exists():
            try:
                steps[wave] = int(json.loads(meta.read_bytes())["step"])
            except (ValueError, KeyError, TypeError):
                raise NetcogError(
                    f'{meta} has no readable "step". Restore the file, or move it elsewhere.'
                ) from None
    return dict(sorted(steps.items(), key=lambda item: item[1]))


def copy_waves(source: Path, target: Path, until: int) -> None:
    """Carry over the waves up to a step, with their truth. Analyses are left to be run again."""
    paths = set()
    for wave, step in wave_steps(source).items():
        if step <= until:
            paths |= {
                formats.wave_path(source, wave),
                formats.wave_meta_path(source, wave),
                formats.provenance_path(source, wave),
                formats.diagnostics_path(source, wave),
                formats.chats_path(source, step),
                formats.edges_path(source, step),
                formats.background_path(source),
            }
    for path in filter(Path.exists, paths):
        copy = target / path.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
