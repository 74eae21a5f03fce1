"""`netcog css` with several data sets."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from netcog.cli.terminal import say, say_json, say_table, warn
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage
from netcog.store.survey_folder import wave_steps
from netcog_analysis.base import formats
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.data.css_layouts import Reading
from netcog_analysis.data.prose import minds_of
from netcog_analysis.data.provenance import Provenance, read_provenance

_WAVE_PREFIX = "perception_survey_"


def found(storage: Storage, given: Path) -> Path:
    """A path that does not exist may be RUN/WAVE."""
    run, *rest = given.parts or ("",)
    if given.expanduser().exists() or run not in storage.run_names():
        return given
    with RunFile.open(storage.folder_of(run)) as file:
        waves = list(wave_steps(file))
    if len(rest) != 1 or rest[0] not in waves:
        choices = ", ".join(f"{run}/{wave}" for wave in waves) or "none yet"
        raise NetcogError(f"'{given}' names no wave. Those of the run are: {choices}.")
    return formats.wave_path(storage.survey_dir(run), rest[0])


def show(
    paths: Sequence[Path],
    truth: str,
    directed: bool | None,
    reading: Reading,
    output_dir: Path | None,
    *,
    as_json: bool,
) -> None:
    from netcog_analysis.present.css.comparison import compare

    sources, seen = {}, Counter[str]()
    stems = Counter(map(_label, paths))
    for path in paths:
        folder = f"{path.resolve().parent.name}/" * (stems[_label(path)] > 1)
        seen[label := folder + _label(path)] += 1
        sources[label + f" ({seen[label]})" * (seen[label] > 1)] = path
    minds = minds_of([one for one in map(_provenance, paths) if one.mind])
    compared = compare(sources, truth, directed, reading, minds)
    written = compared.write(output_dir.expanduser()).files if output_dir else ()
    if as_json:
        basis = {"truth": compared.truth, "directed": compared.is_directed}
        say_json(basis | {"rows": compared.table.rows, "notes": compared.notes})
    else:
        say_table(compared.grid())
        say("\n".join(["", compared.table.about, *(f"Note: {note}" for note in compared.notes)]))
    if written:
        (warn if as_json else say)(f"Wrote comparison.png, .pdf and .csv to {output_dir}")
    elif not as_json:
        say("For the figure, give --output-dir.")


def _label(path: Path) -> str:
    if not path.name.startswith(_WAVE_PREFIX):
        return path.stem
    folder, mind = path.resolve().parent, _provenance(path).mind
    run = folder.parent.name if folder.name == "survey" else folder.name
    return f"{run}/{path.stem.removeprefix(_WAVE_PREFIX)}" + f" ({mind})" * bool(mind)


def _provenance(path: Path) -> Provenance:
    wave = path.stem.removeprefix(_WAVE_PREFIX)
    is_wave = path.name.startswith(_WAVE_PREFIX)
    return read_provenance(formats.provenance_path(path.parent, wave)) if is_wave else Provenance()
