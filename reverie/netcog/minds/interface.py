"""What every mind offers: a question goes in, and a reply comes back later."""

from collections.abc import Collection
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar, Generic, Protocol, TypeVar

from netcog.core.chance import Key
from netcog.core.clock import STEP, STEPS_PER_MINUTE
from netcog.memory.records import Memory
from netcog.town.town import Persona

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


@dataclass(frozen=True, kw_only=True)
class TownQuestion(Question[Reply]):
    """Asked in the course of a run, where an unusable reply must have a fallback."""

    delay: ClassVar[int] = STEPS_PER_MINUTE

    def fallback(self) -> Reply:
        raise NotImplementedError

    def fault_in_citations(self, memory_ids: tuple[int, ...]) -> str | None:
        unknown = set(memory_ids) - {memory.id for memory in self.memories}
        return f"memory {min(unknown)} is not among those given" if unknown else None


class Mind(Protocol):
    @property
    def name(self) -> str:
        """As given to `--mind`."""

    def ask(self, question: Question[Reply]) -> Future[Reply]:
        """Start on a question without blocking. The future may fail with `NoAnswerError`."""

    def close(self) -> None:
        """Drop the questions that have not been started."""

    def forget_failures(self, keys: Collection[Key]) -> None:
        """Close, and let those of these questions that failed be asked afresh another time."""
