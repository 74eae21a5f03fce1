"""Every number of a package, computed from runs in scratch storage. `verify` does the same."""

import shutil
from collections.abc import Callable
from pathlib import Path

import netcog_analysis
from netcog.publishing.manifest import Manifest
from netcog.publishing.networks import write_index, write_networks
from netcog.publishing.tidy import Taken, waves_of, write_tidy
from netcog.store.runfile import RunFile
from netcog.store.spread_files import write_spread
from netcog.store.storage import Storage
from netcog.store.survey_folder import write_shock_log
from netcog_analysis.base.table import Row
from netcog_analysis.experiment.outcomes import measure
from netcog_analysis.experiment.study import Study

_FOLDERS = ("results", "data", "networks")


def numbers_in(package: Path) -> dict[str, Path]:
    """The tables, arrays and graphs, by their paths in the package."""
    paths = sorted(path for folder in _FOLDERS for path in (package / folder).rglob("*"))
    kept = (path for path in paths if path.suffix in (".csv", ".gz", ".graphml"))
    return {path.relative_to(package).as_posix(): path for path in kept}


def write_numbers(
    storage: Storage,
    manifest: Manifest,
    package: Path,
    on_wave: Callable[[Taken], None] = lambda taken: None,
) -> Study | None:
    """Write the tables, arrays and graphs. Return the study of a replicated experiment."""
    towns = {}
    for member in manifest.members:
        with RunFile.open(storage.folder_of(member.run)) as file:
            write_shock_log(file)
            write_spread(file)
            towns[member.run] = file.town
    index: list[Row] = []

    def with_networks(taken: Taken) -> Taken:
        index.extend(write_networks(package / "networks", taken, towns[taken.member.run]))
        on_wave(taken)
        return taken

    write_tidy(package / "data", map(with_networks, waves_of(storage, manifest)))
    write_index(package / "networks", index)
    if manifest.plan is None:
        for run in (one.run for one in manifest.members if storage.survey_dir(one.run).is_dir()):
            _analyse(storage, run, package / "results" / run)
        return None
    design, replicates = manifest.design_in(storage)
    measured = [measure(design, one) for one in replicates if one.status == "done"]
    study = Study(design, replicates, measured)
    for table in study.tables:
        table.write(package / "results")
    return study


def _analyse(storage: Storage, run: str, target: Path) -> None:
    target.mkdir(parents=True)
    for path in netcog_analysis.analyze(storage.survey_dir(run)).files:
        if path.suffix == ".csv":
            # Some tables name the survey folder that they came from.
            text = path.read_bytes().replace(bytes(storage.survey_dir(run)), run.encode())
            (target / path.name).write_bytes(text)
        elif path.name.endswith("_README.md"):
            shutil.copy(path, target)
