"""A town before its first step: a map, a cast and what each of them remembers."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Annotated, Literal

from pydantic import Field

from netcog.core.added_fields import Added
from netcog.town.knowledge import KnowledgeGraph
from netcog.town.map.tiles import Tile, TownMap

_SATURDAY = 5


@dataclass(frozen=True)
class Habit:
    """One entry in a daily routine. Times are minutes after midnight."""

    start: int
    minutes: int
    activity: str
    """Completes "<name> is ...", as in "serving customers"."""
    places: tuple[str, ...]
    """Room or object addresses; one is drawn each day."""
    chance: float = 1.0
    """The share of days on which it happens."""
    fixed: bool = False
    """Whether it is a commitment, such as a shift: kept on time, not dropped for company."""
    days: Literal["every day", "weekdays", "weekends"] = "every day"

    def is_kept_on(self, date: datetime) -> bool:
        return self.days in ("every day", "weekends" if date.weekday() >= _SATURDAY else "weekdays")


@dataclass(frozen=True)
class Persona:
    """Who someone is. The text fields are Smallville's, and speak in the third person."""

    name: str
    age: int | None
    innate: str
    learned: str
    currently: str
    lifestyle: str
    daily_plan_req: str
    home: str
    """The address of the room they sleep in."""
    routine: tuple[Habit, ...] = ()
    """Day plans start from it. If it has no sleep, the `rules` mind fills it in from the text."""
    sociability: float | None = None
    """From 0 to 1, for the `rules` mind, which reads it from `innate` when this is None."""
    group: str = ""
    """A community or stakeholder group, as free text."""
    leaning: float | None = None
    """From -1 (left) to 1 (right). If None, it is drawn from the run's seed."""
    job: str = ""
    """What they are known as in town, such as "the owner of Hobbs Cafe", for a wave's roster."""

    @property
    def biography(self) -> str:
        subject = self.name if self.age is None else f"{self.name}, aged {self.age},"
        age_alone = f"{self.name} is aged {self.age}." if self.age else ""
        traits = f"{subject} is {self.innate}." if self.innate else age_alone
        return " ".join(filter(None, (traits, self.learned, self.currently)))


@dataclass(frozen=True)
class Faculties:
    """How much someone takes in and how they recall it."""

    vision_radius: int = 8
    attention: int = 8
    retention: int = 8
    recency_weight: float = 1.0
    relevance_weight: float = 1.0
    importance_weight: float = 1.0
    recency_decay: float = 0.995
    """Per simulated hour since a memory was last accessed."""
    reflection_threshold: int = 150


@dataclass(frozen=True)
class Resident:
    persona: Persona
    start_tile: Tile
    known_rooms: tuple[str, ...]
    faculties: Faculties = Faculties()


@dataclass(frozen=True)
class Declaration:
    """What a ties table says of a pair. It overrides anything that statements suggest."""

    other: str
    is_tied: bool = True
    relation: str = ""


@dataclass(frozen=True)
class Statement:
    """One sentence of someone's history, addressed to them: "You and Mei Lin are friends"."""

    owner: str
    text: str
    source: str
    """The bare name of the file it came from."""
    declared: Declaration | None = None


@dataclass(frozen=True)
class Town:
    name: str
    map: TownMap
    residents: tuple[Resident, ...]
    """In roster order: plain string order of the names."""
    start: datetime
    history: tuple[Statement, ...] = ()
    notes: Annotated[tuple[str, ...], Field(exclude=True)] = field(default=(), compare=False)
    """What was assumed or left out in reading its files. A run keeps these in its lineage."""
    model: Added[str] = ""
    """The plug-in model that these people belong to, if any. With one, only systems run."""
    model_state: Added[str] = ""
    """What the model noted in making its cast, so that no file has to be read again."""
    graph: Added[KnowledgeGraph | None] = None
    """Its facts are the town's collective memory."""

    @cached_property
    def roster(self) -> tuple[str, ...]:
        return tuple(resident.persona.name for resident in self.residents)
