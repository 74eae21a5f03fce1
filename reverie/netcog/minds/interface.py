"""What every mind offers: a question goes in, and a reply comes back later."""

from collections.abc import Collection
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, Protocol, TypeVar

from netcog.memory.records import Memory
from netcog.world.chance import Key
from netcog.world.clock import STEP
from netcog.world.town import Persona
from netcog_analysis.errors import NetcogError

Reply = TypeVar("Reply")


@dataclass(frozen=True, kw_only=True)
class Question(Generic[Reply]):
    """All that a mind is given. It is plain data, so it holds no way back into the world."""

    key: Key
    now: datetime
    persona: Persona
    memories: tuple[Memory, ...] = ()

    def fault_in(self, reply: Reply) -> str | None:
        """What makes a reply unusable, in words that could be sent back to a model."""
        raise NotImplementedError

    def time_of(self, memory: Memory) -> datetime:
        return self.now - (self.key.step - memory.step) * STEP


class NoAnswerError(Exception):
    """A mind could not answer one question. The town falls back; a survey leaves a blank."""


class MindStoppedError(NetcogError):
    """A mind can answer nothing more for now. The run saves and stops."""


class Mind(Protocol):
    @property
    def name(self) -> str:
        """As given to `--mind`."""

    def ask(self, question: Question[Reply]) -> Future[Reply]:
        """Start on a question without blocking. The future may fail with either error above."""

    def close(self) -> None:
        """Drop the questions that have not been started."""

    def forget_failures(self, keys: Collection[Key]) -> None:
        """Close, and let those of these questions that failed be asked afresh another time."""
