"""A run in Smallville's layout, and the compressed replay that its demo page plays."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from netcog.core.clock import LONG_TIME, STEP
from netcog.engine.world import World
from netcog.minds.factory import MindFactory
from netcog.store import eventlog
from netcog.store.runfile import RunFile
from netcog.store.smallville import files
from netcog.store.smallville.matrix import maze_name_of, write_matrix
from netcog.store.smallville.moves import Moves, first_placed_step, moves_of
from netcog.store.smallville.personas import PersonaWriter, write_plain_json
from netcog.store.storage import SMALLVILLE_META, Storage
from netcog.town.map.tiles import Tile
from netcog.town.sources.toml_files import read_json
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.scratch import new_folder

_MASTER_FILE = "master_movement.json"


class _Export:
    """An export of the run as last saved, unaffected by a writer that is still running."""

    def __init__(self, file: RunFile, factory: MindFactory) -> None:
        if unfit := [name for name in file.town.roster if not files.is_folder_name(name)]:
            raise NetcogError(
                f"Smallville keeps each person in a folder of their name, which {unfit[0]!r} "
                "cannot be. Only a town without slashes in its names can be exported."
            )
        with file.frozen():
            checkpoint = file.checkpoint()
            embedder = factory.embedder(
                factory.embedder_over(checkpoint.config.embedder), file.book
            )
            self.world: World = file.load_world(checkpoint, embedder)
        self.file, self.step = file, checkpoint.step
        self.talks = eventlog.conversations(file, self.step)
        self.maze_name = maze_name_of(file.town.map)

    def meta(self) -> dict[str, object]:
        town = self.world.town
        return {
            "fork_sim_code": self.file.path.parent.name,
            "start_date": town.start.strftime(files.DATE),
            "curr_time": self.world.now.strftime(LONG_TIME),
            "sec_per_step": STEP.seconds,
            "maze_name": self.maze_name,
            "persona_names": town.roster,
            "step": self.step,
            "embedder": self.world.vectors.embedder.name,
        }

    def left_behind(self) -> list[str]:
        """List the parts of the current state that Smallville's files cannot hold."""
        state = self.world.state
        in_force = {
            "the isolation": state.isolation,
            "the closing of places": state.closed,
            "the following of news and gatherings": state.stories,
            "opinions": any(agent.opinion for agent in state.agents.values()),
        }
        return [what for what, is_so in in_force.items() if is_so]

    def write_personas(self, folder: Path) -> None:
        writer = PersonaWriter(self.file, self.world, self.talks)
        for name in self.world.roster:
            writer.write(folder, name)

    def write_steps(self, folder: Path, on_progress: Callable[[int, int], None]) -> None:
        def write_positions(step: int, tiles: Iterable[tuple[str, Tile]]) -> None:
            positions = {name: {"maze": self.maze_name, "x": x, "y": y} for name, (x, y) in tiles}
            write_plain_json(files.step_file(folder, "environment", step), positions)

        (folder / "movement").mkdir()
        first, roster = first_placed_step(self.file), self.world.roster
        write_positions(first, ((one, eventlog.tile_at(self.file, one, first)) for one in roster))
        for step, moves in moves_of(self.file, self.talks, self.step):
            meta = {"curr_time": self.world.clock.time_at(step).strftime(LONG_TIME)}
            path = files.step_file(folder, "movement", step)
            write_plain_json(path, {"persona": moves, "meta": meta})
            write_positions(step + 1, ((name, move["movement"]) for name, move in moves.items()))
            on_progress(step + 1, self.step)


def export_run(
    storage: Storage,
    name: str,
    target: Path,
    factory: MindFactory,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[str]:
    """Write a run in Smallville's layout. Return what the export cannot hold."""
    with (
        RunFile.open(storage.folder_of(name)) as file,
        _new_folder(target) as draft,
        storage.using(name),
    ):
        export = _Export(file, factory)
        write_plain_json(draft / SMALLVILLE_META, export.meta())
        write_matrix(draft / "assets" / export.maze_name / "matrix", file.town.map)
        export.write_personas(draft)
        export.write_steps(draft, on_progress)
        return export.left_behind()


def compress_run(storage: Storage, name: str, target: Path, factory: MindFactory) -> int:
    """Write a run's compressed replay. Return its first step."""
    with (
        RunFile.open(storage.folder_of(name)) as file,
        _new_folder(target) as draft,
        storage.using(name),
    ):
        export = _Export(file, factory)
        write_plain_json(draft / "meta.json", export.meta())
        export.write_personas(draft)
        return _write_changes(draft, moves_of(file, export.talks, export.step), name)


def compress_folder(folder: Path, target: Path) -> int:
    """Write the compressed replay of a Smallville folder. Return its first step."""
    roster = files.read_meta(folder).persona_names
    steps = sorted(files.steps_on_file(folder, "movement"))
    if gaps := [one + 1 for one, later in pairwise(steps) if later > one + 1]:
        missing = files.step_file(folder, "movement", gaps[0])
        raise NetcogError(f"{missing} is missing, and a replay cannot skip a step. Restore it.")
    if target.resolve().is_relative_to(folder.resolve()):
        raise NetcogError(f"{target} is inside the run. Choose a folder outside it.")

    def moves_at(step: int) -> Moves:
        found = read_json(files.step_file(folder, "movement", step), files.Movement).persona
        return {name: move.model_dump() for name, move in found.items()}

    with _new_folder(target) as draft:
        shutil.copyfile(folder / SMALLVILLE_META, draft / "meta.json")
        for name in roster:
            memory = files.memory_folder(folder, name)
            for path in (memory / "scratch.json", *memory.rglob("[!.]*.json")):
                copy = draft / path.relative_to(folder)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
        return _write_changes(draft, ((step, moves_at(step)) for step in steps), str(folder))


def _write_changes(folder: Path, steps: Iterable[tuple[int, Moves]], run: str) -> int:
    """Write the replay's moves: everybody at the first step, and after that only changes."""
    master: dict[int, Moves] = {}
    before: Moves = {}
    for step, moves in steps:
        master[step] = {name: move for name, move in moves.items() if move != before.get(name)}
        before = moves
    if not master:
        raise NetcogError(f"{run} has no steps to replay. Run it first.")
    write_plain_json(folder / _MASTER_FILE, master)
    return min(master)


@contextmanager
def _new_folder(target: Path) -> Iterator[Path]:
    """Yield a hidden folder that becomes `target` if the block succeeds."""
    target = target.resolve()
    if target.exists() and not (target.is_dir() and not any(target.iterdir())):
        raise NetcogError(f"{target} already exists. Give a new folder, or move that one away.")
    with new_folder(target) as draft:
        yield draft
        if target.exists():
            target.rmdir()
