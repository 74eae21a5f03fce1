"""A Smallville folder, read whole: its town, and all that its people had when it was saved."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from pydantic import BaseModel

from netcog.store.smallville import files
from netcog.store.smallville.files import Meta, Node, Scratch, tidy_address
from netcog.store.smallville.frames import Frames, read_frames
from netcog.world.matrix_source import META_FILE, read_matrix, without_pockets
from netcog.world.source_files import read_json
from netcog.world.town import Faculties, Persona, Resident, Town
from netcog.world.townmap import BLOCKED_GROUND, Ground, Tile, TownMap
from netcog_analysis.errors import NetcogError, did_you_mean

_START_HOUR = 8
_FURTHEST_FROM_THE_FLOOR = 2


class _Scenery(BaseModel):
    ground: str = ""
    """Written by `netcog export` alone, since a matrix cannot tell a path from a lawn."""


@dataclass(frozen=True)
class SavedRun:
    folder: Path
    map_folder: Path
    """Holds the `matrix`, and usually history files."""
    meta: Meta
    town: Town
    scratches: dict[str, Scratch]
    nodes: dict[str, dict[str, Node]]
    frames: Frames

    @property
    def is_base(self) -> bool:
        return self.meta.step == 0 and not any(self.nodes.values())


def read_saved_run(folder: Path, assets: Sequence[Path], given: Path | None = None) -> SavedRun:
    """A base town starts at 08:00. `given` is the archive that the folder came out of."""
    meta = files.read_meta(folder)
    matrix = _find_matrix(folder, meta.maze_name, assets, given or folder)
    drawn = _with_scenery(read_matrix(matrix), matrix)
    frames = read_frames(folder, meta, drawn)
    town_map = without_pockets(drawn, list(frames.tiles.values()))
    scratches, nodes, residents = {}, {}, []
    for name in meta.persona_names:
        frames.place(name, meta.last_step, _on_the_floor(folder, meta, name, frames, town_map))
        memory = files.memory_folder(folder, name)
        scratches[name] = read_json(memory / "scratch.json", Scratch)
        nodes[name] = files.read_nodes(folder, name, is_required=meta.step > 0)
        start = frames.walks[name][0].start
        residents.append(_resident(memory, name, scratches[name], start, town_map))
    town = Town(folder.resolve().name, town_map, tuple(residents), meta.clock.start)
    saved = SavedRun(folder, matrix.parent, meta, town, scratches, nodes, frames)
    morning = replace(town, start=meta.start_date.replace(hour=_START_HOUR))
    return replace(saved, town=morning) if saved.is_base else saved


def _find_matrix(folder: Path, maze_name: str, assets: Sequence[Path], given: Path) -> Path:
    """An exported run's own map comes first, since ours and Stanford's have the same name."""
    sites = dict.fromkeys(path.resolve().parent.parent for path in (folder, given))
    beside = [site / inside / "assets" for site in sites for inside in ("static_dirs", "")]
    roots = [root.resolve() for root in assets]
    for root in (folder.resolve() / "assets", *roots, *beside):
        for matrix in (root / maze_name / "matrix", root / "matrix", root):
            if (matrix / META_FILE).is_file():
                return matrix
    raise NetcogError(
        f"Cannot find the map {maze_name}/matrix/{META_FILE} in "
        f"{' or '.join(map(str, dict.fromkeys([*roots, *beside[-2:]])))}. Copy it there, or use "
        "'netcog import' with --assets DIR, where DIR is Smallville's assets folder."
    )


def _with_scenery(drawn: TownMap, matrix: Path) -> TownMap:
    """Only while it agrees with the collision layer, which may have been edited since."""
    ground = read_json(matrix / META_FILE, _Scenery).ground
    fits = set(ground) <= set(Ground) and [tile in BLOCKED_GROUND for tile in ground] == [
        tile in BLOCKED_GROUND for tile in drawn.ground
    ]
    return replace(drawn, ground=ground) if fits else drawn


def _on_the_floor(folder: Path, meta: Meta, name: str, frames: Frames, town_map: TownMap) -> Tile:
    """When Smallville finds no route, it puts a walker straight onto the furniture."""
    x, y = frames.tiles[name]
    reach = _FURTHEST_FROM_THE_FLOOR if meta.step else 0
    offsets = product(range(-reach, reach + 1), repeat=2)
    for across, down in sorted(offsets, key=lambda offset: sum(map(abs, offset))):
        if town_map.is_walkable((x + across, y + down)):
            return x + across, y + down
    raise NetcogError(
        f"{files.step_file(folder, 'environment', meta.step)}: {name} is at {[x, y]}, which is in "
        "a wall or cut off from the others. Move them, or check that this is the town's map."
    )


def _resident(
    memory: Path, name: str, scratch: Scratch, start_tile: Tile, town_map: TownMap
) -> Resident:
    home = tidy_address(scratch.living_area)
    if home not in town_map.places:
        raise NetcogError(
            f"{memory / 'scratch.json'}: living_area '{home}' is not a room that can be reached "
            f"on the map.{did_you_mean(home, town_map.places)} Correct it, or check the map."
        )
    known = read_json(memory / "spatial_memory.json", files.SpatialMemory).root
    remembered = {
        tidy_address(f"{world}:{building}:{room}")
        for world, buildings in known.items()
        for building, rooms in buildings.items()
        for room in rooms
    }
    routine_fits = all(
        habit.places and all(place in town_map.tiles_of for place in habit.places)
        for habit in scratch.routine
    )
    return Resident(
        persona=Persona(
            name=name,
            age=scratch.age or None,
            innate=scratch.innate,
            learned=scratch.learned,
            currently=scratch.currently,
            lifestyle=scratch.lifestyle,
            daily_plan_req=scratch.daily_plan_req,
            home=home,
            routine=scratch.routine if routine_fits else (),
            sociability=scratch.sociability,
            group=scratch.group,
            leaning=scratch.leaning,
        ),
        start_tile=start_tile,
        known_rooms=tuple(sorted((remembered | {home}) & town_map.places.keys())),
        faculties=Faculties(
            vision_radius=scratch.vision_r,
            attention=scratch.att_bandwidth,
            retention=scratch.retention,
            recency_weight=scratch.recency_w,
            relevance_weight=scratch.relevance_w,
            importance_weight=scratch.importance_w,
            recency_decay=scratch.recency_decay,
            reflection_threshold=scratch.importance_trigger_max,
        ),
    )
