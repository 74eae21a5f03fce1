"""Random draws that depend on what they are for, never on what was drawn before.

There is no generator to save or to fall out of step. Two forks that meet the same choice at the
same step make the same draw, whatever else has happened in them.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Key:
    """Names one occasion. Each draw on it takes a label, and equal labels give equal draws."""

    seed: int
    stream: str
    agent: str
    purpose: str
    step: int

    def __str__(self) -> str:
        return f"{self.seed}|{self.stream}|{self.agent}|{self.purpose}|{self.step}"

    def unit(self, label: str) -> float:
        """Uniform on [0, 1)."""
        digest = blake2b(f"{self}|{label}".encode(), digest_size=6).digest()
        return int.from_bytes(digest) / 2**48

    def happens(self, chance: float, label: str) -> bool:
        return self.unit(label) < chance

    def between(self, low: int, high: int, label: str) -> int:
        """A whole number from `low` to `high`, both included."""
        return low + int(self.unit(label) * (high - low + 1))

    def choose(self, options: Sequence[T], label: str) -> T:
        return options[self.between(0, len(options) - 1, label)]

    def shuffled(self, names: Iterable[str], label: str) -> tuple[str, ...]:
        return tuple(sorted(names, key=lambda name: self.unit(f"{label}|{name}")))
