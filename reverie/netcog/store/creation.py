"""New runs: from a base town, or forked from another run at any step."""

import logging
import uuid
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from netcog.core import registry
from netcog.core.errors import MindStoppedError
from netcog.engine.config import ENGINE_VERSION, Config
from netcog.engine.founding import found_world
from netcog.engine.journal import INTERVENTIONS
from netcog.engine.loop import Loop
from netcog.engine.world import World
from netcog.memory.embedding import Vectors
from netcog.minds.access import Access
from netcog.store import eventlog
from netcog.store.choosing import check_loaded, chosen_config, settings_over, with_stamps
from netcog.store.imported import import_of
from netcog.store.runfile import Checkpoint, Lineage, RunFile
from netcog.store.spread_files import write_spread
from netcog.store.storage import Storage, user_assets
from netcog.store.survey_folder import copy_waves, wave_steps, write_shock_log
from netcog.world.bases import base_names, bases_in, load_base, town_folders
from netcog.world.history import check_ties_recognised
from netcog.world.models import people_of_model
from netcog.world.town import Town
from netcog_analysis.errors import NetcogError, did_you_mean

_log = logging.getLogger(__name__)


def start_run(
    storage: Storage,
    name: str,
    source: str,
    *,
    seed: int | None = None,
    access: Access | None = None,
) -> None:
    """Make a run from `BASE`, `RUN` or `RUN@STEP`. What is in storage hides a base of its name."""
    access = access or Access()
    check_new_name(storage, name)
    if folder := smallville_source(storage, source):
        from netcog.store.importing import import_run

        import_run(storage, name, folder, access, seed=seed)
        return
    parent, step = check_source(storage, source)
    if storage.has_run(parent):
        fork_run(storage, name, parent, step, access, seed=seed)
    else:
        town, config = base_of(parent, chosen_config(Config(), access, seed))
        found_run(storage, name, town, config, Lineage(parent), access)
        report_notes(town)


def base_of(name: str, config: Config) -> tuple[Town, Config]:
    """A base town; or a model's people, with the model switched on."""
    if name in readable_bases() or not registry.lookup("model", name):
        return load_base(name, user_assets()), config
    config = replace(config, settings=settings_over(config.settings, {name: True}))
    config = with_stamps(config, config.extensions_needed())
    return people_of_model(name, config.settings.systems[name]), config


def report_notes(town: Town) -> None:
    for note in town.notes:
        _log.warning("%s", note)
    check_ties_recognised(town.roster, town.history)


def check_new_name(storage: Storage, name: str) -> None:
    storage.check_unused(name)
    if name in readable_bases():
        raise NetcogError(f"'{name}' is the name of a base town. Give the run another name.")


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


def readable_bases() -> list[str]:
    """For lists and clashes, where a mistake in some town's file should not get in the way."""
    assets, names = user_assets(), set[str]()
    for folder in town_folders(assets):
        with suppress(NetcogError):
            names.update(bases_in(folder, assets))
    return sorted(names)


def check_source(storage: Storage, source: str) -> tuple[str, int | None]:
    """The parent and the step, if they exist."""
    parent, step = _parse_source(source)
    if storage.has_run(parent):
        with RunFile.open(storage.folder_of(parent)) as file:
            _check_forkable(file, step)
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


def _check_forkable(file: RunFile, step: int | None) -> None:
    if step is None:
        return
    eventlog.check_reached(file, step)
    if (imported := import_of(file)) and step < imported.step:
        name = file.path.parent.name
        raise NetcogError(
            f"'{name}' came from Smallville at step {imported.step}, and its earlier plans were "
            f"not saved, so step {step} cannot be forked. Fork {name}@{imported.step} or later. "
            f"It can still be surveyed: netcog survey {name} WAVE --at {step}"
        )


def _parse_source(source: str) -> tuple[str, int | None]:
    parent, at, step = source.partition("@")
    if at and not (step.isdecimal() and len(step) < 16):
        raise NetcogError(f"'{source}' needs a step number after '@', as in {parent}@1800.")
    return parent, int(step) if at else None


def found_run(
    storage: Storage, name: str, town: Town, config: Config, lineage: Lineage, access: Access
) -> None:
    family, lineage = uuid.uuid4().hex.encode(), replace(lineage, notes=town.notes)
    with storage.creating(name) as folder, RunFile.create(folder, town, lineage, family) as file:
        check_mind(config, access, file)
        vectors = Vectors(access.embedder(config.embedder, file.book))
        file.save(found_world(town, config, vectors), keep=True)


def check_mind(config: Config, access: Access, file: RunFile) -> None:
    """A missing key or price should leave no run behind. Forking alone needs neither."""
    if access.choices.mind is not None:
        access.mind(config.mind, file.book).close()


def world_at(
    parent: RunFile, step: int | None, *, after_shocks: bool = False
) -> tuple[World, Checkpoint]:
    """A run as last saved, or as it was on reaching `step`: before any shock given there.

    What has happened since the returned checkpoint is in the world's journal.
    """
    _check_forkable(parent, step)
    offline = Access(is_offline=True)
    with parent.frozen():
        if step is None:
            checkpoint = parent.checkpoint()
        else:
            checkpoint = (
                parent.checkpoint(step) if after_shocks else last_checkpoint_by(parent, step)
            )
        world = parent.load_world(
            checkpoint, offline.embedder(checkpoint.config.embedder, parent.book)
        )
    if step is not None and step > checkpoint.step:
        _replay(parent, checkpoint, world, step)
    return world, checkpoint


def fork_run(
    storage: Storage,
    name: str,
    parent_name: str,
    step: int | None,
    access: Access,
    *,
    seed: int | None = None,
    stream: str = "",
    with_waves: bool = True,
    after_shocks: bool = False,
) -> None:
    """With a `stream`, the fork's draws are its own from here on."""
    with RunFile.open(storage.folder_of(parent_name)) as parent:
        world, checkpoint = world_at(parent, step, after_shocks=after_shocks)
        world.config = chosen_config(world.config, access, seed)
        if stream:
            world.config = replace(world.config, stream=f"{world.config.stream}/{stream}")
        lineage = replace(
            parent.lineage,
            parent=parent_name,
            parent_step=world.state.step,
            parent_event=world.state.n_events,
        )
        with (
            storage.creating(name) as folder,
            storage.using(parent_name),
            RunFile.create(folder, parent.town, lineage, parent.family) as file,
        ):
            _copy_past(parent, file, checkpoint, world.state.step)
            check_mind(world.config, access, file)
            file.save(world, keep=True)
            write_shock_log(file)
            if with_waves:
                copy_waves(parent, file, until=world.state.step)
                if wave_steps(file):
                    write_spread(file)  # Its own, since the parent's go on past the fork.


def left_a_shock_behind(storage: Storage, name: str) -> bool:
    """Whether a fork that was just made lacks a shock that its parent got at the same step."""
    with RunFile.open(storage.folder_of(name)) as fork:
        step = fork.lineage.parent_step
        if step is None or _first_shock_at(fork, step) is not None:
            return False
        with RunFile.open(storage.folder_of(fork.lineage.parent)) as parent:
            return _first_shock_at(parent, step) is not None


def _first_shock_at(file: RunFile, step: int) -> int | None:
    """The id of the first intervention given at exactly this step."""
    shocks = eventlog.events(file, *INTERVENTIONS, until=step, since=step)
    return shocks[0].id if shocks else None


def last_checkpoint_by(file: RunFile, step: int) -> Checkpoint:
    eventlog.check_reached(file, step)
    shock = _first_shock_at(file, step)
    return file.checkpoint(step) if shock is None else file.checkpoint(step, before_event=shock)


def _replay(parent: RunFile, checkpoint: Checkpoint, world: World, step: int) -> None:
    """Live through the steps since the checkpoint again, and make sure they come out the same."""
    if checkpoint.engine_version == ENGINE_VERSION:
        check_loaded(parent, world.config.extensions_needed())
        mind = Access(is_offline=True).mind(world.config.mind, parent.book)
        with closing(mind), suppress(MindStoppedError):
            loop = Loop(world, mind)
            while world.state.step < step:
                loop.advance()
        logged = parent.query(
            "SELECT * FROM events WHERE id > ? AND step <= ? ORDER BY id",
            checkpoint.last_event,
            step,
        )
        if world.state.step == step and world.journal.events == logged:
            return
    name = parent.path.parent.name
    raise NetcogError(
        f"Step {step} of '{name}' lies between checkpoints, and this version of netcog cannot "
        f"replay the steps in between exactly. Fork the checkpoint: {name}@{checkpoint.step}"
    )


def _copy_past(parent: RunFile, child: RunFile, checkpoint: Checkpoint, step: int) -> None:
    """Rows up to a checkpoint never change, so this is safe while the parent is being stepped."""
    bounds = {
        "events": f"id <= {checkpoint.last_event}",
        "shocks": f"id <= {checkpoint.last_event}",
        "memories": f"id <= {checkpoint.last_memory}",
        "memory_updates": f"id <= {checkpoint.last_update}",
        "vectors": f"id <= {checkpoint.last_vector}",
        "checkpoints": f"id <= {checkpoint.id}",
        "replies": f"step <= {step} AND body IS NOT NULL",
        "prices": "TRUE",
    }
    with child.transaction() as connection:
        for table, bound in bounds.items():
            cursor = parent.connection.execute(f"SELECT * FROM {table} WHERE {bound}")
            slots = ", ".join("?" * len(cursor.description))
            connection.executemany(f"INSERT INTO {table} VALUES ({slots})", cursor)
