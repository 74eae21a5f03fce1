"""A Smallville folder, read whole: its town, and all that its people had when it was saved."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from pydantic import BaseModel

from netcog.store.smallville import files
from netcog.store.smallville.files import Meta, Node, Scratch, tidy_address
from netcog.store.smallville.frames import Frames, read_frames
from netcog.town.map.tiles import BLOCKED_GROUND, Ground, Tile, TownMap
from netcog.town.sources.map_matrix import META_FILE, read_matrix, without_pockets
from netcog.town.sources.problems import Findings, SourceError
from netcog.town.sources.toml_files import read_json
from netcog.town.text.relations import fold
from netcog.town.town import Faculties, Persona, Resident, Town
from netcog_analysis.base.errors import NetcogError, did_you_mean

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
    """Read a Smallville folder. `given` is its archive, if any. A base town starts at 08:00."""
    meta = files.read_meta(folder)
    matrix = _find_matrix(folder, meta.maze_name, assets, given or folder)
    drawn = _with_scenery(read_matrix(matrix), matrix)
    frames = read_frames(folder, meta, drawn)
    town_map = without_pockets(drawn, list(frames.tiles.values()))
    scratches, nodes, residents, findings = {}, {}, [], Findings()
    for name in meta.persona_names:
        memory = files.memory_folder(folder, name)
        with findings.at(files.step_file(folder, "environment", meta.step)):
            tile = _on_the_floor(folder, meta, name, frames, town_map, findings)
            if not meta.step:  # Nobody walked there, so this is where they begin.
                frames.walks[name].clear()
                del frames.tiles[name]
            frames.place(name, meta.last_step, tile)
        with findings.at(files.associative_file(folder, name, "nodes")):
            nodes[name] = files.read_nodes(folder, name, is_required=meta.step > 0)
        with findings.at(memory / "scratch.json"):
            scratches[name] = read_json(memory / "scratch.json", Scratch)
            start = frames.walks[name][0].start
            residents.append(_resident(memory, name, scratches[name], start, town_map, findings))
    findings.raise_any()
    town = Town(folder.resolve().name, town_map, tuple(residents), meta.clock.start)
    town = replace(town, notes=findings.noted())
    saved = SavedRun(folder, matrix.parent, meta, town, scratches, nodes, frames)
    morning = replace(town, start=meta.start_date.replace(hour=_START_HOUR))
    return replace(saved, town=morning) if saved.is_base else saved


def _find_matrix(folder: Path, maze_name: str, assets: Sequence[Path], given: Path) -> Path:
    """Find the map. An exported run's own comes first, as ours and Stanford's share a name."""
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
    """Restore exported scenery, unless the collision layer has been edited to disagree."""
    ground = read_json(matrix / META_FILE, _Scenery).ground
    fits = set(ground) <= set(Ground) and [tile in BLOCKED_GROUND for tile in ground] == [
        tile in BLOCKED_GROUND for tile in drawn.ground
    ]
    return replace(drawn, ground=ground) if fits else drawn


def _on_the_floor(
    folder: Path, meta: Meta, name: str, frames: Frames, town_map: TownMap, findings: Findings
) -> Tile:
    """Return the nearest walkable tile. With no route, Smallville puts walkers on furniture."""
    (x, y), path = frames.tiles[name], files.step_file(folder, "environment", meta.step)
    offsets = product(range(-_FURTHEST_FROM_THE_FLOOR, _FURTHEST_FROM_THE_FLOOR + 1), repeat=2)
    for across, down in sorted(offsets, key=lambda offset: sum(map(abs, offset))):
        if town_map.is_walkable(tile := (x + across, y + down)):
            if across or down:
                findings.note(path, name, f"nobody can stand at {[x, y]}, so they are at {[*tile]}")
            return tile
    raise SourceError(
        f"{name} is at {[x, y]}, which is in a wall or cut off from the others. Move them, or "
        "check that this is the town's map"
    )


def _home(living_area: str, start_tile: Tile, town_map: TownMap) -> str:
    """Find a home room. Smallville uses only the building, so the rest may be anything."""
    _, building, room, *_ = *map(fold, living_area.split(":")), "", ""
    rooms = [address for address in town_map.places if fold(address.split(":")[1]) == building]
    if not rooms:
        raise SourceError(
            f"living_area '{living_area}' is not in a building that can be reached on the map."
            f"{did_you_mean(living_area, town_map.places)} Correct it, or check the map"
        )

    def likeliness(address: str) -> tuple[bool, ...]:
        has_bed = any(fold(one) == fold(f"{address}:bed") for one in town_map.tiles_of)
        is_named = fold(address.split(":")[2]) == room
        return address == living_area, is_named, has_bed, address == town_map.room_at(start_tile)

    return max(sorted(rooms), key=likeliness)


def _resident(
    memory: Path,
    name: str,
    scratch: Scratch,
    start_tile: Tile,
    town_map: TownMap,
    findings: Findings,
) -> Resident:
    if (home := tidy_address(scratch.living_area)) not in town_map.places:
        given, home = home, _home(home, start_tile, town_map)
        problem = f"living_area '{given}' is not a room on the map, so their home is '{home}'"
        findings.note(memory / "scratch.json", name, problem)
    known = {}
    if (places := memory / "spatial_memory.json").exists():
        known = read_json(places, files.SpatialMemory).root
    else:
        findings.note(places, name, "this is missing, so they know only their home")
    remembered = {
        tidy_address(f"{town_map.world}:{building}:{room}")
        for buildings in known.values()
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
