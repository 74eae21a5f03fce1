"""An experiment's design, for the analysis. Keep imports light: protocol checks load this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from netcog_analysis.experiment.outcome_names import PERCEIVED_OUTCOMES

if TYPE_CHECKING:
    from netcog_analysis.experiment.catalogue import Outcome

Status = Literal["done", "unfinished", "failed"]
SURVEY_MIND = "survey_mind"


@dataclass(frozen=True)
class Contrast:
    """A comparison of two arms. Both are asked about the first arm's target, if it has one."""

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
    """Post-wave names by steps since the fork, in rising order. The last, if any, is primary."""


@dataclass(frozen=True)
class Arm:
    run: str
    survey_dir: Path
    target: str | None
    """The arm's target agent. None in a control arm."""
    is_isolated: bool
    """Whether the target, the group or the pair is kept from talking from the fork onwards."""
    group: tuple[str, ...] = ()
    """Whom the arm's own act is about, unless that is a pair. They stand in for a target."""
    pair: tuple[str, str] | None = None
    involved: tuple[str, ...] = ()
    """Everyone whom that act names. Their answers do not count."""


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
    """Why the replicate is not done."""
    arms: Mapping[str, Arm] = field(default_factory=dict)
    """Empty until the replicate is done. An arm that had no eligible target is absent."""
    notes: Sequence[str] = ()
    """Whole sentences on how the rule chose the targets, where it had to."""
    levels: Mapping[str, str] = field(default_factory=dict)
    """The condition's value of each swept key."""
    wave_ending: str = ""
    """What follows the panels' names in its runs, if other conditions have waves there too."""
    unsurveyed_from: int | None = None
    """If it took no waves, the step at which its arms parted."""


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
    """Outcomes that the user has added to those of the catalogue."""
    factors: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The swept keys and `SURVEY_MIND`, each with its values, if it has two or more."""

    @property
    def is_what_if(self) -> bool:
        """Whether the experiment is about the whole town, not about how a target is perceived."""
        return self.primary_outcome not in PERCEIVED_OUTCOMES

    @property
    def arms(self) -> list[str]:
        """The arms' names. In each contrast, the baseline arm is listed first."""
        pairs = [(one.against, one.arm) for one in self.contrasts]
        return list(dict.fromkeys(arm for pair in pairs for arm in pair)) or ["control"]


def short_name(factor: str) -> str:
    """A swept key without its table, as in "gossip"."""
    return factor.rpartition(".")[2]


def smallest_p(n_replicates: int) -> float:
    """Return the smallest p that a two-sided sign-flip test can give."""
    return min(1.0, 2.0 ** (1 - n_replicates))


def fewest_to_reject(n_tests: int, alpha: float = 0.05) -> int:
    """Return the fewest replicates with which a test can survive Holm's correction."""
    return next(n for n in count(1) if n_tests * smallest_p(n) <= alpha)
