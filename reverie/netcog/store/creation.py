"""Starting a run from a base town, a model, a run or a Smallville folder."""

from dataclasses import replace
from pathlib import Path

from netcog.core import registry
from netcog.engine.config import Config, Settings
from netcog.minds.factory import MindFactory
from netcog.store.config_changes import (
    check_no_model_added,
    chosen_config,
    settings_over,
    with_stamps,
)
from netcog.store.forks import check_forkable, fork_run
from netcog.store.new_runs import check_new_name, found_run, readable_bases, report_notes
from netcog.store.runfile import Lineage, RunFile
from netcog.store.storage import Storage, user_assets
from netcog.town.models import people_of_model
from netcog.town.sources.bases import base_names, load_base
from netcog.town.town import Town
from netcog_analysis.base.errors import NetcogError, did_you_mean


def start_run(
    storage: Storage,
    name: str,
    source: str,
    *,
    seed: int | None = None,
    factory: MindFactory | None = None,
) -> None:
    """Make a run from `BASE`, `RUN` or `RUN@STEP`. A stored run wins over a base of its name."""
    factory = factory or MindFactory()
    check_new_name(storage, name)
    if folder := smallville_source(storage, source):
        from netcog.store.importing import import_run

        import_run(storage, name, folder, factory, seed=seed)
        return
    parent, step = check_source(storage, source)
    if storage.has_run(parent):
        fork_run(storage, name, parent, step, factory, seed=seed)
    else:
        town, config = base_of(parent, chosen_config(Config(), factory, seed))
        found_run(storage, name, town, config, Lineage(parent), factory)
        report_notes(town)


def base_of(name: str, config: Config) -> tuple[Town, Config]:
    """A base town; or a model's people, with the model switched on."""
    if name in readable_bases() or not registry.lookup("model", name):
        check_no_model_added(Settings(), config.settings)
        return load_base(name, user_assets()), config
    config = replace(config, settings=settings_over(config.settings, {name: True}))
    check_no_model_added(Settings(systems={name: {}}), config.settings)
    config = with_stamps(config, config.extensions_needed())
    return people_of_model(name, config.settings.systems[name]), config


def smallville_source(storage: Storage, source: str) -> Path | None:
    """The Smallville folder in storage that `source` names, if it names one."""
    parent, step = _parse_source(source)
    if parent not in storage.smallville_names():
        return None
    from netcog.store.smallville.files import read_meta

    if step is not None and step != (saved := read_meta(storage.root / parent).last_step):
        raise NetcogError(
            f"Smallville saved '{parent}' as it was at step {saved}, and no other step of it can "
            f"be forked. Leave out '@{step}'."
        )
    return storage.root / parent


def check_source(storage: Storage, source: str) -> tuple[str, int | None]:
    """The parent and the step, if they exist."""
    parent, step = _parse_source(source)
    if storage.has_run(parent):
        with RunFile.open(storage.folder_of(parent)) as file:
            check_forkable(file, step)
    elif parent not in readable_bases() and not registry.lookup("model", parent):
        storage.refuse_smallville(parent)
        bases = [*base_names(user_assets()), *registry.of_kind("model")]
        raise NetcogError(
            f"There is no run or base town named '{parent}'."
            f"{did_you_mean(parent, [*bases, *storage.run_names(), *storage.smallville_names()])} "
            f"The base towns are {', '.join(bases)}; 'netcog runs' lists the runs."
        )
    elif step:
        raise NetcogError(f"The base town '{parent}' has only step 0. Leave out '@{step}'.")
    return parent, step


def _parse_source(source: str) -> tuple[str, int | None]:
    parent, at, step = source.partition("@")
    if at and not (step.isdecimal() and len(step) < 16):
        raise NetcogError(f"'{source}' needs a step number after '@', as in {parent}@1800.")
    return parent, int(step) if at else None
