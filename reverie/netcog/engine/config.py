"""Everything beyond the town itself that decides how a run unfolds."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from netcog.core import registry
from netcog.core.added_fields import Added
from netcog.core.registry import Kind, Stamp
from netcog.core.system import Fields, rankings_in
from netcog.memory.retrievers import STANDARD, name_in
from netcog.minds.settings import LOCAL_EMBEDDER, MindSettings

ENGINE_VERSION = 3
"""Raise it when the same town, config and replies would give a different run."""

_Minutes = Annotated[int, Field(ge=0, le=10**6)]


def _as_names(value: object) -> object:
    """One text may hold several names, with ";" between them."""
    return [*filter(None, map(str.strip, value.split(";")))] if isinstance(value, str) else value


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
    observation: bool = True
    """Whether people remember what they see."""
    reflection: bool = True
    planning: bool = True
    """Without it people drift from place to place, and keep no appointment."""
    break_down: bool = True
    """Whether long activities are split into short actions."""
    opinions: Literal["auto", "mind", "deffuant", "baumann"] = "auto"
    """What moves them. With "mind" a language model states them, and the rules use Deffuant's
    update. "auto" is the same, but only from the announcement of a policy on."""
    mu: Annotated[float, Field(gt=0, le=0.5)] = 0.25
    epsilon: Annotated[float, Field(gt=0, le=10)] = 0.5
    k: Annotated[float, Field(ge=0, le=10)] = 1.0
    alpha: Annotated[float, Field(ge=0, le=100)] = 3.0
    dt: Annotated[float, Field(gt=0, le=1)] = 0.1
    protest_anger: Annotated[float, Field(gt=0, le=2)] = 0.6
    """How far below zero a mood must be for a protest. Above 1, there is none."""
    earshot: Annotated[int, Field(ge=0, le=20)] = 0
    """Within how many tiles of a speaker others overhear. With 0, nobody does."""
    group_size: Annotated[int, Field(ge=2, le=5)] = 2
    """The most people in one conversation."""
    dormant: Annotated[tuple[str, ...], BeforeValidator(_as_names)] = ()
    """Those of the cast who are not in town until an act brings them in."""
    retriever: str = STANDARD
    """A name, perhaps with settings, as in "forgetting:capacity=50"."""
    systems: Added[dict[str, Fields]] = field(default_factory=dict)
    """The systems that run, each with those of its settings that were given."""


@dataclass(frozen=True)
class Config:
    seed: int = 0
    mind: MindSettings = field(default_factory=MindSettings)
    embedder: str = LOCAL_EMBEDDER
    stream: str = ""
    """With the seed, names the random draws."""
    settings: Settings = field(default_factory=Settings)
    plugins: Added[tuple[Stamp, ...]] = ()
    """Every plug-in that the run has used, as it was when last used."""

    def extensions_needed(self) -> list[tuple[Kind, str]]:
        """The extensions that stepping the run needs. A model counts as a system."""
        return [
            *(("mind", name) for name in self.mind.plugins),
            ("retriever", name_in(self.settings.retriever)),
            *(("system", name) for name in self.settings.systems),
            *(
                ("ranking", ranking)
                for name, given in self.settings.systems.items()
                if (system := registry.lookup_system(name))
                for ranking in rankings_in(system.target, given)
            ),
        ]
