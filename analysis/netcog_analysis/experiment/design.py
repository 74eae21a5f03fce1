"""What the analysis is told of an experiment. It must stay light: protocols are checked with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from netcog_analysis.experiment.outcome_names import PERCEIVED_OUTCOMES

if TYPE_CHECKING:
    from netcog_analysis.experiment.catalogue import Outcome

Status = Literal["done", "unfinished", "failed"]


@dataclass(frozen=True)
class Contrast:
    """Both arms are asked about the target of the first, if it has one."""

    arm: str
    against: str

    @property
    def name(self) -> str:
        return f"{self.arm}-{self.against}"


@dataclass(frozen=True)
class Panel:
    """The waves that one mind answered, under the same names in every arm."""

    pre: str
    post: Mapping[int, str]
    """By the steps since the arms parted, in rising order. The last is the primary one."""


@dataclass(frozen=True)
class Arm:
    run: str
    survey_dir: Path
    target: str | None
    """Whom it is about. None in a control."""
    is_isolated: bool
    """Whether the target is, from the parting of the arms on."""


@dataclass(frozen=True)
class Replicate:
    number: int
    condition: str
    """The swept settings, as in "gossip=false". Empty if nothing is swept."""
    seed: int
    window: int
    """In steps, for the true measures of recent talk."""
    status: Status
    problem: str = ""
    """Why it is not done."""
    arms: Mapping[str, Arm] = field(default_factory=dict)
    """Empty unless it is done. An arm that had no eligible target is absent."""
    notes: Sequence[str] = ()
    """Whole sentences on how the rule chose the targets, where it had to."""


@dataclass(frozen=True)
class Design:
    name: str
    primary_outcome: str
    contrasts: Sequence[Contrast]
    panels: Sequence[Panel]
    record: Mapping[str, Any]
    """Plain data: `protocol`, `amendments`, `versions`, `model_calls` and `cost_usd`."""
    treatments: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Sentences on what is done in each arm, and under "" in all of them."""
    own_outcomes: Sequence["Outcome"] = ()
    """The user's, beside those of the catalogue."""

    @property
    def is_what_if(self) -> bool:
        """Whether it is about the whole town, rather than about how a target is perceived."""
        return self.primary_outcome not in PERCEIVED_OUTCOMES

    @property
    def arms(self) -> list[str]:
        """Those that others are compared against come first."""
        pairs = [(one.against, one.arm) for one in self.contrasts]
        return list(dict.fromkeys(arm for pair in pairs for arm in pair))


def smallest_p(n_replicates: int) -> float:
    """Of the two-sided sign-flip test."""
    return min(1.0, 2.0 ** (1 - n_replicates))


def fewest_to_reject(n_tests: int, alpha: float = 0.05) -> int:
    """The replicates with which the smallest p survives Holm's correction."""
    return next(n for n in count(1) if n_tests * smallest_p(n) <= alpha)
