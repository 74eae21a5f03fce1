"""Importing a Smallville base town: a run folder at step 0, and the map that it names."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, RootModel

from netcog.store.smallville_files import checked_folder_name
from netcog.world.matrix_source import META_FILE, read_matrix, without_pockets
from netcog.world.source_files import MAX_PEOPLE, Name, SourceError, read_json, refuse_repeats
from netcog.world.town import Faculties, Persona, Resident, Town
from netcog.world.townmap import Tile, TownMap
from netcog_analysis.errors import NetcogError, did_you_mean

_SECONDS_PER_STEP = 10
_START_HOUR = 8
_ONLY_BASES = "Only base towns, at step 0 and without memories, can be imported."


def _read_date(text: object) -> datetime:
    try:
        return datetime.strptime(str(text).strip(), "%B %d, %Y")
    except ValueError:
        raise SourceError(f"write '{text}' in the form 'February 13, 2023'") from None


def _checked_roster(names: list[str]) -> list[str]:
    refuse_repeats(names, "person")
    return sorted(names)


_FolderName = Annotated[Name, AfterValidator(checked_folder_name)]
_Text = Annotated[str, AfterValidator(str.strip)]
_Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class _Meta(BaseModel):
    start_date: Annotated[datetime, BeforeValidator(_read_date)]
    sec_per_step: float
    maze_name: _FolderName
    persona_names: Annotated[
        list[_FolderName],
        Field(min_length=1, max_length=MAX_PEOPLE),
        AfterValidator(_checked_roster),
    ]
    step: int = Field(ge=0)


class _Position(BaseModel):
    x: int
    y: int


class _Scratch(BaseModel):
    age: int = Field(ge=0, le=150)
    innate: _Text
    learned: _Text
    currently: _Text
    lifestyle: _Text
    daily_plan_req: _Text
    living_area: str
    vision_r: int = Field(ge=0, le=1000)
    att_bandwidth: int = Field(ge=1, le=1000)
    retention: int = Field(ge=0, le=1000)
    recency_w: _Weight
    relevance_w: _Weight
    importance_w: _Weight
    recency_decay: float = Field(gt=0, le=1)
    importance_trigger_max: int = Field(ge=1)


_Positions = RootModel[dict[Name, _Position]]
_SpatialMemory = RootModel[dict[str, dict[str, dict[str, object]]]]
_Nodes = RootModel[dict[str, object]]


def read_base_town(folder: Path, assets: Sequence[Path]) -> Town:
    """The town at 08:00 on its start date. Its history is in a separate file, and is not read."""
    meta = _read_meta(folder)
    positions_path = folder / "environment" / "0.json"
    positions = read_json(positions_path, _Positions).root
    if missing := [name for name in meta.persona_names if name not in positions]:
        raise NetcogError(f"{positions_path} has no position for {missing[0]}. Add their x and y.")
    starts = {name: (positions[name].x, positions[name].y) for name in meta.persona_names}
    drawn = read_matrix(_find_matrix(folder, meta.maze_name, assets))
    town_map = without_pockets(drawn, list(starts.values()))
    for name, tile in starts.items():
        if not town_map.is_walkable(tile):
            raise NetcogError(
                f"{positions_path}: {name} starts at {list(tile)}, which is off the map, in a wall "
                "or cut off from the others. Move them, or check that this is the town's map."
            )
    return Town(
        name=folder.resolve().name,
        map=town_map,
        residents=tuple(_resident(folder, name, tile, town_map) for name, tile in starts.items()),
        start=meta.start_date.replace(hour=_START_HOUR),
    )


def find_map_folder(folder: Path, assets: Sequence[Path]) -> Path:
    """The folder that holds the town's `matrix`, and usually its history files."""
    return _find_matrix(folder, _read_meta(folder).maze_name, assets).parent


def _read_meta(folder: Path) -> _Meta:
    path = folder / "reverie" / "meta.json"
    if not path.is_file():
        raise NetcogError(
            f"{folder} is not a Smallville run folder: there is no {path}. "
            "Give a folder such as storage/base_the_ville_n25."
        )
    meta = read_json(path, _Meta)
    if meta.step > 0:
        raise NetcogError(f"{path} is that of a saved run, at step {meta.step}. {_ONLY_BASES}")
    if meta.sec_per_step != _SECONDS_PER_STEP:
        raise NetcogError(
            f"{path} has steps of {meta.sec_per_step:g} seconds, and ours last "
            f"{_SECONDS_PER_STEP}. Set sec_per_step to {_SECONDS_PER_STEP} to import the town."
        )
    return meta


def _find_matrix(folder: Path, maze_name: str, assets: Sequence[Path]) -> Path:
    site = folder.resolve().parent.parent
    roots = [*(root.resolve() for root in assets), site / "static_dirs" / "assets", site / "assets"]
    for root in roots:
        for matrix in (root / maze_name / "matrix", root / "matrix", root):
            if (matrix / META_FILE).is_file():
                return matrix
    raise NetcogError(
        f"Cannot find the map {maze_name}/matrix/{META_FILE} in {' or '.join(map(str, roots))}. "
        "Pass --assets DIR, where DIR is Smallville's assets folder."
    )


def _resident(folder: Path, name: str, start_tile: Tile, town_map: TownMap) -> Resident:
    memory = folder / "personas" / name / "bootstrap_memory"
    nodes_path = memory / "associative_memory" / "nodes.json"
    if nodes_path.exists() and read_json(nodes_path, _Nodes).root:
        raise NetcogError(f"{nodes_path} holds the memories of a saved run. {_ONLY_BASES}")
    scratch_path = memory / "scratch.json"
    scratch = read_json(scratch_path, _Scratch)
    home = _tidy_address(scratch.living_area)
    if home not in town_map.places:
        raise NetcogError(
            f"{scratch_path}: living_area '{home}' is not a room that can be reached on the map."
            f"{did_you_mean(home, town_map.places)} Correct it, or check the map."
        )
    remembered = {
        _tidy_address(f"{world}:{building}:{room}")
        for world, buildings in read_json(
            memory / "spatial_memory.json", _SpatialMemory
        ).root.items()
        for building, rooms in buildings.items()
        for room in rooms
    }
    return Resident(
        persona=Persona(
            name=name,
            age=scratch.age,
            innate=scratch.innate,
            learned=scratch.learned,
            currently=scratch.currently,
            lifestyle=scratch.lifestyle,
            daily_plan_req=scratch.daily_plan_req,
            home=home,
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


def _tidy_address(address: str) -> str:
    return ":".join(" ".join(part.split()) for part in address.split(":"))
