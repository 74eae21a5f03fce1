"""Everything beyond the town itself that decides how a run unfolds."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field

from netcog.minds.settings import LOCAL_EMBEDDER, MindSettings

ENGINE_VERSION = 1
"""Raise it when the same town, config and replies would give a different run."""

_Minutes = Annotated[int, Field(ge=0, le=10**6)]


@dataclass(frozen=True)
class Settings:
    """Saved with each run. A new field's default must mean what older runs did without it."""

    witnessing: bool = True
    """Whether onlookers can see that two people are talking."""
    gossip: bool = True
    """Whether a speaker calls to mind anyone who is absent, news aside."""
    talk_cooldown_minutes: _Minutes = 120
    """How long after a conversation the same two people leave each other be."""
    reconsider_minutes: _Minutes = 20
    """How long before someone thinks again about approaching the same person."""
    reaction_gap_minutes: _Minutes = 8
    """The least time between one agent's reactions."""
    max_turns: Annotated[int, Field(ge=1, le=100)] = 12
    rating_batch: Annotated[int, Field(ge=1, le=50)] = 20
    rating_wait_minutes: _Minutes = 45


@dataclass(frozen=True)
class Config:
    seed: int = 0
    mind: MindSettings = field(default_factory=MindSettings)
    embedder: str = LOCAL_EMBEDDER
    stream: str = ""
    """With the seed, names the random draws."""
    settings: Settings = Settings()
