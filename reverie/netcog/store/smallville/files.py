"""The files of a Smallville run folder, and what we read of each. Other keys are ignored."""

import re
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, RootModel, model_validator

from netcog.core.clock import ISO_TIME, LONG_TIME, STEP, Clock
from netcog.store.storage import SMALLVILLE_META
from netcog.town.map.tiles import Tile
from netcog.town.sources.problems import SourceError
from netcog.town.sources.toml_files import MAX_PEOPLE, Name, read_json, refuse_repeats
from netcog.town.town import Declaration, Habit
from netcog_analysis.base.errors import NetcogError

DATE = "%B %d, %Y"
CHAT_WITH = "chat with"
SMALLVILLE_EMBEDDER = "openai:text-embedding-ada-002"
MAX_NODES_MEGABYTES = 200
_MOST_STEPS = 10_000_000
_DAY_SECONDS = 24 * 3600


def _read_time(form: str, text: object) -> datetime:
    try:
        time = datetime.strptime(str(text).strip(), form)
    except ValueError:
        example = datetime(2023, 2, 13, 8).strftime(form)
        raise SourceError(f"write {str(text)[:40]!r} in the form '{example}'") from None
    if not 1000 <= time.year < 9000:
        raise SourceError("the year must be from 1000 to 8999")
    return time


def _checked_folder_name(name: str) -> str:
    """A name that will be joined to a path, and so must not lead anywhere else."""
    if not is_folder_name(name):
        raise SourceError(f"'{name}' must be the plain name of a folder, without '/' or '..'")
    return name


def is_folder_name(name: str) -> bool:
    return bool(name.strip(". ")) and PureWindowsPath(name).name == name


def _checked_roster(names: list[str]) -> list[str]:
    refuse_repeats(names, "person")
    return sorted(names)


def _storable(text: object) -> object:
    """Clean a model's text, which may be null, a number, or cut in the middle of an emoji."""
    if text is None:
        return ""
    if isinstance(text, int | float):
        return str(text)
    return text.encode(errors="replace").decode().strip() if isinstance(text, str) else text


def _years(age: object) -> object:
    """Parse an age such as "34 years", or return 0. Smallville accepts any text there."""
    found = re.match(r"\s*-?\d{1,9}", str(age))
    return int(found[0]) if found else 0


def with_square_brackets(description: str) -> str:
    """Replace round brackets, since Smallville shortens an event that has them on loading."""
    return description.replace("(", "[").replace(")", "]")


_FolderName = Annotated[Name, AfterValidator(_checked_folder_name)]
_Text = Annotated[str, BeforeValidator(_storable)]
_Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
_Count = Annotated[float, Field(ge=-1e9, le=1e9)]
_LongTime = Annotated[datetime, BeforeValidator(partial(_read_time, LONG_TIME))]
Transcript = tuple[tuple[_Text, _Text], ...]
"""Each speaker, and their line."""


class Meta(BaseModel):
    start_date: Annotated[datetime, BeforeValidator(partial(_read_time, DATE))]
    curr_time: _LongTime | None = None
    sec_per_step: float = Field(gt=0, le=_DAY_SECONDS)
    maze_name: _FolderName
    persona_names: Annotated[
        list[_FolderName],
        Field(min_length=1, max_length=MAX_PEOPLE),
        AfterValidator(_checked_roster),
    ]
    step: int = Field(ge=0, le=_MOST_STEPS)
    embedder: str = SMALLVILLE_EMBEDDER
    """Written by `netcog export` alone."""

    @model_validator(mode="after")
    def _is_within_reach(self) -> "Meta":
        if self.last_step > _MOST_STEPS:
            raise SourceError(f"step and sec_per_step make over {_MOST_STEPS:,} steps of 10 s")
        return self

    def our_step(self, step: int) -> int:
        """Convert a Smallville step to netcog's, in case its steps were not of 10 seconds."""
        return round(timedelta(seconds=self.sec_per_step) / STEP * step)

    @property
    def last_step(self) -> int:
        return self.our_step(self.step)

    @property
    def clock(self) -> Clock:
        """The run's clock, counted back from the save, since not every town began at midnight."""
        return Clock(self.curr_time - self.last_step * STEP if self.curr_time else self.start_date)


class Scratch(BaseModel):
    age: Annotated[int, BeforeValidator(_years), Field(ge=0)]
    """0 if it is not known."""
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

    importance_trigger_curr: _Count | None = None
    importance_ele_n: int = 0
    curr_time: _LongTime | None = None
    f_daily_schedule: list[tuple[_Text, _Count]] = []
    act_address: _Text = ""
    act_description: _Text = ""
    act_start_time: _LongTime | None = None
    act_duration: Annotated[float, Field(ge=-1e6, le=1e6)] | None = None
    chatting_with: _Text = ""
    chat: Transcript | None = None
    chatting_with_buffer: dict[str, int] = {}

    # Written by `netcog export` alone.
    f_daily_schedule_places: list[str] = []
    routine: tuple[Habit, ...] = ()
    group: _Text = ""
    sociability: float | None = Field(default=None, ge=0, le=1)
    leaning: float | None = Field(default=None, ge=-1, le=1)
    removed_at_step: int | None = Field(default=None, ge=0)


class Node(BaseModel):
    node_count: int
    type: Literal["event", "thought", "chat"]
    created: Annotated[datetime, BeforeValidator(partial(_read_time, ISO_TIME))]
    subject: _Text
    predicate: _Text
    object: _Text
    description: _Text
    embedding_key: _Text = ""
    poignancy: _Count
    filling: Transcript | list[str] | str | None = None
    declared: Declaration | None = None
    """Written by `netcog export` alone."""

    @model_validator(mode="after")
    def _with_round_brackets(self) -> "Node":
        """Restore the round brackets that `netcog export` made square."""
        if self.description == with_square_brackets(self.embedding_key):
            self.description = self.embedding_key
        return self

    @property
    def transcript(self) -> Transcript:
        return self.filling if isinstance(self.filling, tuple) else ()


class Position(BaseModel):
    x: int
    y: int


class Move(BaseModel):
    movement: Tile
    pronunciatio: _Text = ""
    description: _Text = ""
    chat: Transcript | None = None


class Movement(BaseModel):
    persona: dict[Name, Move]


Positions = RootModel[dict[Name, Position]]
SpatialMemory = RootModel[dict[str, dict[str, dict[str, object]]]]
_Nodes = RootModel[dict[str, Node]]


def memory_folder(folder: Path, name: str) -> Path:
    return folder / "personas" / name / "bootstrap_memory"


def associative_file(folder: Path, name: str, stem: str) -> Path:
    return memory_folder(folder, name) / "associative_memory" / f"{stem}.json"


def step_file(folder: Path, kind: Literal["environment", "movement"], step: int) -> Path:
    return folder / kind / f"{step}.json"


def steps_on_file(folder: Path, kind: Literal["environment", "movement"]) -> set[int]:
    stems = (path.stem for path in (folder / kind).glob("*.json"))
    return {int(stem) for stem in stems if stem.isdecimal() and str(int(stem)) == stem}


def read_meta(folder: Path) -> Meta:
    return read_json(folder / SMALLVILLE_META, Meta)


def read_nodes(folder: Path, name: str, *, is_required: bool) -> dict[str, Node]:
    """Read an agent's memory nodes by id, oldest first."""
    path = associative_file(folder, name, "nodes")
    if not (is_required or path.exists()):
        return {}
    nodes = read_json(path, _Nodes, max_megabytes=MAX_NODES_MEGABYTES).root
    return dict(sorted(nodes.items(), key=lambda item: item[1].node_count))


def read_positions(folder: Path, step: int, roster: list[str]) -> dict[str, Tile]:
    path = step_file(folder, "environment", step)
    found = read_json(path, Positions).root
    if missing := [name for name in roster if name not in found]:
        raise NetcogError(f"{path} has no position for {missing[0]}. Add their x and y.")
    return {name: (found[name].x, found[name].y) for name in roster}


def tidy_address(address: str) -> str:
    return ":".join(" ".join(part.split()) for part in address.split(":"))
