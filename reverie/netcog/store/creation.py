"""New runs: from a base town, or forked from another run at any step."""

from contextlib import closing
from dataclasses import replace

from netcog.engine.config import ENGINE_VERSION, Config
from netcog.engine.founding import found_world
from netcog.engine.journal import EventKind
from netcog.engine.loop import Loop
from netcog.engine.world import World
from netcog.memory.embedding import Vectors, WordLlamaEmbedder
from netcog.minds.catalog import DEFAULT_MIND, make_mind
from netcog.store import eventlog
from netcog.store.runfile import Checkpoint, Lineage, RunFile
from netcog.store.storage import Storage, user_assets
from netcog.store.survey_folder import copy_waves, survey_dir_of, write_shock_log
from netcog.world.bases import base_names, load_base
from netcog.world.town import Town
from netcog_analysis.errors import NetcogError, did_you_mean

DEFAULT_SEED = 0
_LARGEST_SEED = 2**63 - 1


def start_run(
    storage: Storage, name: str, source: str, *, seed: int | None = None, mind: str | None = None
) -> None:
    """Make a run from `BASE`, `RUN` or `RUN@STEP`. A run in storage hides a base of its name."""
    storage.check_unused(name)
    if name in base_names(user_assets()):
        raise NetcogError(f"'{name}' is the name of a base town. Give the run another name.")
    parent, step = check_source(storage, source)
    if storage.has_run(parent):
        fork_run(storage, name, parent, step=step, seed=seed, mind=mind)
    else:
        config = chosen_config(Config(DEFAULT_SEED, DEFAULT_MIND), seed=seed, mind=mind)
        found_run(storage, name, load_base(parent, user_assets()), config, Lineage(parent))


def check_source(storage: Storage, source: str) -> tuple[str, int | None]:
    """The parent and the step, if they exist."""
    parent, step = _parse_source(source)
    if storage.has_run(parent):
        with RunFile.open(storage.folder_of(parent)) as file:
            eventlog.check_reached(file, step or 0)
    elif parent not in (bases := base_names(user_assets())):
        raise NetcogError(
            f"There is no run or base town named '{parent}'."
            f"{did_you_mean(parent, [*bases, *storage.run_names()])} "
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


def chosen_config(config: Config, *, seed: int | None, mind: str | None) -> Config:
    """The config with the user's choices, checked, in place of its own."""
    if seed is not None:
        if not 0 <= seed <= _LARGEST_SEED:
            raise NetcogError(f"The seed must be a whole number from 0 to {_LARGEST_SEED}.")
        config = replace(config, seed=seed)
    if mind is not None:
        make_mind(mind).close()
        config = replace(config, mind=mind)
    return config


def check_same_choices(storage: Storage, name: str, *, seed: int | None, mind: str | None) -> None:
    """Going on with a run may repeat its seed and mind, but only a fork can change them."""
    with RunFile.open(storage.folder_of(name)) as file:
        config = file.checkpoint().config
    if chosen_config(config, seed=seed, mind=mind) != config:
        raise NetcogError(
            f"'{name}' has seed {config.seed} and the mind '{config.mind}', and keeps them. "
            f"To change either, fork it: netcog run NEW --from {name} --steps N"
        )


def found_run(storage: Storage, name: str, town: Town, config: Config, lineage: Lineage) -> None:
    with storage.creating(name) as folder, RunFile.create(folder, town, lineage) as file:
        file.save(found_world(town, config, Vectors(WordLlamaEmbedder())), keep=True)


def fork_run(
    storage: Storage,
    name: str,
    parent_name: str,
    *,
    step: int | None = None,
    seed: int | None = None,
    mind: str | None = None,
) -> None:
    """Copy a run as last saved, or as it was on reaching `step`: before any shock given there."""
    with RunFile.open(storage.folder_of(parent_name)) as parent:
        with parent.frozen():
            checkpoint = parent.checkpoint() if step is None else _last_checkpoint_by(parent, step)
            world = parent.load_world(checkpoint)
        config = chosen_config(world.config, seed=seed, mind=mind)
        if step is not None and step > checkpoint.step:
            _replay(parent, checkpoint, world, step)
        world.config = config
        lineage = Lineage(parent_name, world.state.step, parent.lineage.assets)
        with storage.creating(name) as folder, RunFile.create(folder, parent.town, lineage) as file:
            _copy_past(parent, file, checkpoint)
            file.save(world, keep=True)
            write_shock_log(file)
            copy_waves(survey_dir_of(parent), survey_dir_of(file), until=world.state.step)


def left_a_shock_behind(storage: Storage, name: str) -> bool:
    """Whether a fork that was just made lacks a shock that its parent got at the same step."""
    with RunFile.open(storage.folder_of(name)) as fork:
        step = fork.lineage.parent_step
        if step is None or _first_shock_at(fork, step) is not None:
            return False
        with RunFile.open(storage.folder_of(fork.lineage.parent)) as parent:
            return _first_shock_at(parent, step) is not None


def _first_shock_at(file: RunFile, step: int) -> int | None:
    """The id of the first isolation or release given at exactly this step."""
    shocks = eventlog.events(file, EventKind.ISOLATE, EventKind.RELEASE, until=step)
    return next((event.id for event in shocks if event.step == step), None)


def _last_checkpoint_by(file: RunFile, step: int) -> Checkpoint:
    eventlog.check_reached(file, step)
    shock = _first_shock_at(file, step)
    return file.checkpoint(step) if shock is None else file.checkpoint(step, before_event=shock)


def _replay(parent: RunFile, checkpoint: Checkpoint, world: World, step: int) -> None:
    """Live through the steps since the checkpoint again, and make sure they come out the same."""
    if checkpoint.engine_version == ENGINE_VERSION:
        with closing(make_mind(world.config.mind)) as mind:
            loop = Loop(world, mind)
            while world.state.step < step:
                loop.advance()
        logged = parent.query(
            "SELECT * FROM events WHERE id > ? AND step <= ? ORDER BY id",
            checkpoint.last_event,
            step,
        )
        if world.journal.events == logged:
            return
    name = parent.path.parent.name
    raise NetcogError(
        f"Step {step} of '{name}' lies between checkpoints, and this version of netcog cannot "
        f"replay the steps in between exactly. Fork the checkpoint: {name}@{checkpoint.step}"
    )


def _copy_past(parent: RunFile, child: RunFile, checkpoint: Checkpoint) -> None:
    """Rows up to a checkpoint never change, so this is safe while the parent is being stepped."""
    last_ids = {
        "events": checkpoint.last_event,
        "shocks": checkpoint.last_event,
        "memories": checkpoint.last_memory,
        "memory_updates": checkpoint.last_update,
        "vectors": checkpoint.last_vector,
        "checkpoints": checkpoint.id,
    }
    with child.transaction() as connection:
        for table, last in last_ids.items():
            cursor = parent.connection.execute(f"SELECT * FROM {table} WHERE id <= ?", (last,))
            slots = ", ".join("?" * len(cursor.description))
            connection.executemany(f"INSERT INTO {table} VALUES ({slots})", cursor)
