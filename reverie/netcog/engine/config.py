"""Everything beyond the town itself that decides how a run unfolds."""

from dataclasses import dataclass, field

from netcog.minds.settings import LOCAL_EMBEDDER, MindSettings

ENGINE_VERSION = 1
"""Raise it when the same town, config and replies would give a different run."""


@dataclass(frozen=True)
class Settings:
    """Saved with each run. A new field's default must mean what older runs did without it."""

    talk_cooldown_minutes: int = 120
    """How long after a conversation the same two people leave each other be."""
    reconsider_minutes: int = 20
    """How long before someone thinks again about approaching the same person."""
    reaction_gap_minutes: int = 8
    """The least time between one agent's reactions."""
    max_turns: int = 12
    rating_batch: int = 20
    rating_wait_minutes: int = 45


@dataclass(frozen=True)
class Config:
    seed: int = 0
    mind: MindSettings = field(default_factory=MindSettings)
    embedder: str = LOCAL_EMBEDDER
    stream: str = ""
    """With the seed, names the random draws."""
    settings: Settings = Settings()
