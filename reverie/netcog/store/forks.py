"""Forking a run at any step."""

from contextlib import closing, suppress
from dataclasses import replace

from netcog.core.errors import MindStoppedError
from netcog.engine.config import ENGINE_VERSION
from netcog.engine.journal import ACTS
from netcog.engine.loop import Loop
from netcog.engine.world import World
from netcog.minds.factory import MindFactory
from netcog.store import eventlog
from netcog.store.config_changes import changed_config, check_loaded, edited
from netcog.store.imported import import_of
from netcog.store.new_runs import check_mind
from netcog.store.runfile import Checkpoint, RunFile
from netcog.store.spread_files import write_spread
from netcog.store.storage import Storage
from netcog.store.survey_folder import copy_waves, wave_steps, write_shock_log
from netcog_analysis.base.errors import NetcogError


def check_forkable(file: RunFile, step: int | None) -> None:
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


def world_at(
    parent: RunFile, step: int | None, *, after_shocks: bool = False
) -> tuple[World, Checkpoint]:
    """A run as last saved, or as it was on reaching `step`: before any shock given there.

    What has happened since the returned checkpoint is in the world's journal.
    """
    check_forkable(parent, step)
    offline = MindFactory(is_offline=True)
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
    factory: MindFactory,
    *,
    seed: int | None = None,
    stream: str = "",
    with_waves: bool = True,
    after_shocks: bool = False,
) -> None:
    """Fork a run. With a `stream`, the fork's random draws differ from its parent's."""
    with RunFile.open(storage.folder_of(parent_name)) as parent:
        world, checkpoint = world_at(parent, step, after_shocks=after_shocks)
        world.config = changed_config(world.config, factory, seed)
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
            check_mind(world.config, factory, file)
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
    """The id of the first act done at exactly this step."""
    shocks = eventlog.events(file, *ACTS, until=step, since=step)
    return shocks[0].id if shocks else None


def last_checkpoint_by(file: RunFile, step: int) -> Checkpoint:
    eventlog.check_reached(file, step)
    shock = _first_shock_at(file, step)
    return file.checkpoint(step) if shock is None else file.checkpoint(step, before_event=shock)


def _replay(parent: RunFile, checkpoint: Checkpoint, world: World, step: int) -> None:
    """Live through the steps since the checkpoint again, and make sure they come out the same."""
    needed, cause = world.config.extensions_needed(), "this version of netcog"
    if changed := [one for one in edited(world.config.plugins) if one.kind != "act"]:
        cause = f"the edited code of {changed[0]}"
    elif checkpoint.engine_version == ENGINE_VERSION:
        check_loaded(parent, needed)
        mind = MindFactory(is_offline=True).mind(world.config.mind, parent.book)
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
        f"Step {step} of '{name}' lies between checkpoints, and {cause} cannot "
        f"replay the steps in between exactly. Fork the checkpoint: {name}@{checkpoint.step}"
    )


def _copy_past(parent: RunFile, child: RunFile, checkpoint: Checkpoint, step: int) -> None:
    """Copy the parent's rows up to a checkpoint. They never change, so it may be running."""
    bounds = {
        "events": f"id <= {checkpoint.last_event}",
        "shocks": f"id <= {checkpoint.last_event}",
        "memories": f"id <= {checkpoint.last_memory}",
        "memory_updates": f"id <= {checkpoint.last_update}",
        "checkpoints": f"id <= {checkpoint.id}",
        "replies": f"step <= {step} AND body IS NOT NULL",
        "prices": "TRUE",
    }
    with child.transaction() as connection:
        for table, bound in bounds.items():
            cursor = parent.connection.execute(f"SELECT * FROM {table} WHERE {bound}")
            slots = ", ".join("?" * len(cursor.description))
            connection.executemany(f"INSERT INTO {table} VALUES ({slots})", cursor)
