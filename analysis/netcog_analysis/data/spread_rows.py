"""The files of a survey folder's `spread/`, for their writer and their reader alike.

They hold the whole run, and every row has its step, so they can be read as of any wave.
"""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from netcog_analysis.base.formats import spread_dir

INVITED, ACCEPTED, DECLINED, PRESENT = "invited", "accepted", "declined", "present"
PLANTINGS = ("tell", "gather", "announce")
REMOVE, PROTEST = "remove", "protest"
CHOICES = {
    "act": (*PLANTINGS, REMOVE, "close", "reopen", "act"),
    "kind": ("news", "gathering", "policy", PROTEST),
    "status": (INVITED, ACCEPTED, DECLINED, PRESENT),
}
"""The values that each of these columns allows."""


@dataclass(frozen=True)
class System:
    name: str
    about: str
    """Its own description. It is empty if its code was not loaded."""
    outcomes: tuple[str, ...]


@dataclass(frozen=True)
class Heading:
    step: int
    """How far the run had come when the files were written."""
    start: datetime
    town_mind: str
    systems: tuple[System, ...] = ()


class Agent(NamedTuple):
    agent_name: str
    group: str


class Act(NamedTuple):
    step: int
    event: int
    act: str
    target: str
    """A story's label, someone removed, rooms with "; " between them, or what an `act` did."""


class Story(NamedTuple):
    step: int
    event: int
    story: str
    kind: str
    text: str
    room: str
    start_step: int | None
    end_step: int | None


class Hearing(NamedTuple):
    step: int
    event: int
    story: str
    agent_name: str
    told_by: str
    """Empty for a source."""
    hops: int
    conversation: int | None
    utterance: int | None
    channel: str = ""
    """"talk", or the system on which they read it. Empty for a source."""


class Guest(NamedTuple):
    step: int
    event: int
    story: str
    agent_name: str
    status: str


class Opinion(NamedTuple):
    step: int
    event: int
    agent_name: str
    group: str
    leaning: float
    stance: float | None
    mood: float
    cause: str


class Tie(NamedTuple):
    """A pair's first conversation."""

    step: int
    event: int
    node_a: str
    node_b: str


class Quote(NamedTuple):
    step: int
    event: int
    story: str
    conversation: int
    speaker: str
    group: str
    listener: str
    text: str


AnyRow = Agent | Act | Story | Hearing | Guest | Opinion | Tie | Quote
STEMS: dict[type, str] = {
    Agent: "agents",
    Act: "acts",
    Story: "stories",
    Hearing: "hearings",
    Guest: "guests",
    Opinion: "opinions",
    Tie: "ties",
    Quote: "quotes",
}


def heading_path(survey_dir: Path) -> Path:
    """Return the path of `spread.json`, which also holds each file's row count as `n_STEM`."""
    return spread_dir(survey_dir) / "spread.json"


def rows_path(survey_dir: Path, kind: type) -> Path:
    return spread_dir(survey_dir) / f"{STEMS[kind]}.csv"
