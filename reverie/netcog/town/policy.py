"""A policy as it is announced to a town, and an agent's opinion."""

from dataclasses import dataclass, field
from typing import Literal

from netcog.core.added_fields import Added
from netcog_analysis.base.errors import NetcogError

LeverKind = Literal["minimum_wage", "tax", "charge", "subsidy", "transfer"]
Period = Literal["hour", "day", "week", "month", "year", "once"]
_MOST_DOLLARS = 10**9


@dataclass(frozen=True)
class Lever:
    """A provision that moves money. The economy's act `lever` puts one in force."""

    which: LeverKind
    amount: float
    """Per cent for a tax, and otherwise dollars."""
    on: str = ""
    per: Period | None = None
    """None is an hour for a minimum wage, and a day for a sum. A tax has none."""

    def __post_init__(self) -> None:
        name, most = self.which.replace("_", " "), 100 if self.which == "tax" else _MOST_DOLLARS
        if not 0 <= self.amount <= most:
            raise NetcogError(f"Give the {name} an amount from 0 to {most:,}.")
        if self.which == "tax" and self.per:
            raise NetcogError("A tax is in per cent, and has no period. For a sum, use a charge.")
        if self.per and (self.per == "hour") != (self.which == "minimum_wage"):
            raise NetcogError(
                f"A {name} cannot be set per {self.per}. A minimum wage is for an hour, and a sum "
                "for a day, a week, a month, a year or once."
            )


@dataclass(frozen=True)
class Policy:
    title: str
    summary: str
    provisions: tuple[str, ...] = ()
    stakes: dict[str, float] = field(default_factory=dict)
    """By group or by name, from -1 for those who lose most to 1 for those who gain most."""
    slant: float = 0.0
    """From -1 for a policy of the left to 1 for one of the right."""
    # Experiment records hold a digest of the repr, which must stay as it was without levers.
    levers: Added[tuple[Lever, ...]] = field(default=(), repr=False)


@dataclass(frozen=True, slots=True)
class Opinion:
    """An agent's political leaning, mood and stance on the policy, each from -1 to 1."""

    leaning: float
    """From left to right."""
    mood: float = 0.0
    """From angry to pleased."""
    stance: float | None = None
    """From against the policy to for it. None until they have heard of it and weighed it."""


def within_scale(value: float) -> float:
    """Clamp to [-1, 1], and round because the last bit of a tanh differs between machines."""
    return round(min(max(value, -1.0), 1.0), 6) + 0.0


def stance_in_words(stance: float) -> str:
    """Completes "I am ... the policy"."""
    return _in_words(stance, "firmly against", "against", "undecided about", "for", "firmly for")


def mood_in_words(mood: float) -> str:
    return _in_words(mood, "angry", "uneasy", "calm", "hopeful", "delighted")


def stake_in_words(stake: float) -> str:
    """Completes "they stand to ..."."""
    return _in_words(stake, "lose much", "lose", "gain or lose little", "gain", "gain much")


def _in_words(value: float, *fifths: str) -> str:
    return fifths[2 + (value >= 0.2) + (value >= 0.6) - (value <= -0.2) - (value <= -0.6)]
