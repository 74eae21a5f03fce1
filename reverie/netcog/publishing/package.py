"""Making a package. Storage is only read: the work is done on copies."""

import shutil
from collections.abc import Callable
from pathlib import Path

import netcog_analysis
from netcog.engine.config import ENGINE_VERSION
from netcog.publishing import archive
from netcog.publishing.latex import write_latex
from netcog.publishing.manifest import Manifest, manifest_of
from netcog.publishing.methods import Methods
from netcog.publishing.numbers import numbers_in, write_numbers
from netcog.publishing.survey_methods import Waves
from netcog.store.runfile import RunFile
from netcog.store.storage import RUN_FILE, Storage, own_assets
from netcog.store.survey_folder import wave_steps
from netcog_analysis.base import formats, scratch
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.markdown import document, markdown_table
from netcog_analysis.base.output import write_text
from netcog_analysis.experiment.study import Study
from netcog_analysis.present.experiment.report import draw_plots

_MOST_RUNS_DRAWN = 6
_CONTENTS = {
    "methods": "a methods section, filled in from the runs. Its sources are in references.bib",
    "tables": "the main tables",
    "figures": "the figures, 7 inches wide, and their captions",
    "main": "a LaTeX document that shows all of those",
    "prompts": "the templates that a language model was sent",
    "results": "every table of the analysis, each with its README",
    "data": "tidy tables of answers, respondents and replicates, with a codebook",
    "networks": "arrays and graphs. Rscript networks/load.R loads them into sna and igraph",
}
_ARCHIVE = ("archive", "the runs and the numbers. To check this folder: netcog verify .")


def publish(
    storage: Storage,
    name: str,
    out: Path,
    on_stage: Callable[[str], None] = lambda stage: None,
    *,
    keeps_paths: bool = False,
) -> list[str]:
    """Write the package, whole or not at all. Return notes for its author."""
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise NetcogError(f"{out} is not an empty folder. Give a new one as --out.")
    manifest, out = manifest_of(storage, name), out.absolute()
    with scratch.scratch_path(out.parent) as work:
        copies, package, waves = Storage(work / archive.RUNS), work / "package", Waves()
        on_stage("Copying the runs")
        notes = [note for one in manifest.members for note in _copy(storage, one.run, copies)]
        on_stage("Analysing")
        study = write_numbers(copies, manifest, package, waves.note)
        if not any(package.glob("results/**/*.csv")):
            raise NetcogError(f"'{name}' has no wave and no story. Survey it first: netcog survey")
        on_stage("Drawing")
        _draw(copies, manifest, study, package / "figures")
        methods = Methods(copies, manifest, waves, study)
        methods.write(package)
        write_latex(package, methods.minds)
        write_text(package / "README.md", _readme(package, has_samples=bool(waves.samples)))
        on_stage("Packing the archive")
        runs = {
            f"{archive.RUNS}/{one.run}/{RUN_FILE}": copies.root / one.run / RUN_FILE
            for one in manifest.members
        }
        private = (Path.home(), Path.cwd(), storage.root, own_assets(), work)
        files = runs | numbers_in(package)
        archive.pack(package / archive.NAME, manifest, files, None if keeps_paths else private)
        if out.exists():
            out.rmdir()
        package.rename(out)
    if study and len(study.done) < len(study.replicates):
        notes.append(
            f"Unfinished replicates are left out. To finish: netcog experiment --name {name}"
        )
    return list(dict.fromkeys(notes))


def _copy(storage: Storage, run: str, copies: Storage) -> list[str]:
    """Copy a run with the files of its own waves. Return why it would not verify, if so."""
    with storage.using(run):
        archive.copy_run(storage, run, copies.root / run)
        with RunFile.open(storage.folder_of(run)) as file:
            waves, checkpoints = wave_steps(file), file.checkpoints()
            n_finished = file.query("SELECT count(digest) FROM waves")[0][0]
        if n_finished > len(waves):
            raise NetcogError(f"The run '{run}' has lost a wave's files. Run: netcog replay {run}")
        source, target = storage.survey_dir(run), copies.survey_dir(run)
        for wave, step in waves.items():
            for path in filter(Path.exists, formats.files_of_wave(source, wave, step)):
                (copy := target / path.relative_to(source)).parent.mkdir(
                    parents=True, exist_ok=True
                )
                shutil.copyfile(path, copy)
    notes = []
    if any(one.engine_version != ENGINE_VERSION for one in checkpoints):
        notes.append("An earlier engine made these runs, so this netcog cannot verify the archive.")
    if sources := sorted({stamp.source for one in checkpoints for stamp in one.config.plugins}):
        notes.append(f"Verifying needs {', '.join(sources)}, so publish that beside the archive.")
    return notes


def _draw(storage: Storage, manifest: Manifest, study: Study | None, folder: Path) -> None:
    """An experiment's own figures, and those of its first replicate or of each family of runs."""
    if study:
        draw_plots(folder, study)
    for place, family in enumerate(manifest.families[:1] if study else manifest.families):
        runs = [one.run for one in family if one.arm] or [one.run for one in family]
        if drawn := [*filter(Path.is_dir, map(storage.survey_dir, runs))][:_MOST_RUNS_DRAWN]:
            target = folder / str(place + 1) if place else folder
            netcog_analysis.draw_figures(drawn, output_dir=target)


def _readme(package: Path, *, has_samples: bool) -> str:
    there = [row for row in _CONTENTS.items() if any(package.glob(f"{row[0]}*"))]
    sampled = (
        "A sampled wave needs weights. So data/ has its answers but no scores, and it has no "
        "networks. Its scores are in results/."
    )
    table = markdown_table(("Begins with", "Holds"), [*there, _ARCHIVE])
    return document("# What is here", table, sampled * has_samples)
