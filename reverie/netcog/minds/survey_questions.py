"""What a researcher can ask. These have no fallback: a failed answer stays empty."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from netcog.minds.interface import Question, Reply


@dataclass(frozen=True, kw_only=True)
class SurveyQuestion(Question[Reply]):
    kind: ClassVar[str]
    instrument: str
    prompt: str
    """The instrument's wording, filled in with the respondent, their memories and the names."""
    names: tuple[str, ...]
    """The people asked about, in the order shown."""
    menu: tuple[str, ...] = ()
    """Everyone in town, for a schema that many questions share. Empty if only some are asked."""
    unsampled: tuple[str, ...] = ()
    """People whom the prompt mentions, and who are not in this respondent's sample."""
    since: int | None = None
    """The step after which a talk counts, if the prompt names a window."""
    town_size: int | None = None
    """Given if `names` are only some of the town."""
    is_by_probability: bool = False
    """Whether a model answers its one yes or no by the likelier first word, and not in JSON."""

    def among_names(self, groups: Iterable[Iterable[str]]) -> list[tuple[str, ...]]:
        """The groups without those who are not asked about."""
        kept = (tuple(name for name in group if name in self.names) for group in groups)
        return list(filter(None, kept))

    def fault_in_roster(self, given: Iterable[str]) -> str | None:
        counts = Counter(list(given))  # Counter would read a dict as counts.
        for name, count in counts.items():
            if name not in self.names:
                return f"'{name}' is not on the list"
            if count > 1:
                return f"{name} appears {count} times"
        missing = [name for name in self.names if name not in counts]
        return f"{', '.join(missing)} must appear too" if missing else None


@dataclass(frozen=True, kw_only=True)
class TieQuestion(SurveyQuestion[dict[str, bool | None]]):
    """Is `person` tied to each of `names`? None means unsure."""

    kind = "tie"
    person: str
    is_recall: bool = False
    """Whether a model lists those who are, rather than answering for each name."""
    layer: str = ""
    """The layer asked about, if it is a system's. Its ties run from `person` to the others."""

    def fault_in(self, reply: dict[str, bool | None]) -> str | None:
        return self.fault_in_roster(reply)


@dataclass(frozen=True, kw_only=True)
class AcquaintanceQuestion(SurveyQuestion[dict[str, bool]]):
    """Does the respondent know of each of `names`?"""

    kind = "acquaintance"

    def fault_in(self, reply: dict[str, bool]) -> str | None:
        return self.fault_in_roster(reply)


@dataclass(frozen=True, kw_only=True)
class NewsQuestion(SurveyQuestion[bool]):
    """Had the respondent heard `statement` before being asked?"""

    kind = "news"
    label: str
    statement: str

    def fault_in(self, reply: bool) -> str | None:
        return None


@dataclass(frozen=True, kw_only=True)
class RankQuestion(SurveyQuestion[tuple[str, ...]]):
    """All of `names`, highest first."""

    kind = "rank"

    def fault_in(self, reply: tuple[str, ...]) -> str | None:
        return self.fault_in_roster(reply)


@dataclass(frozen=True, kw_only=True)
class GroupQuestion(SurveyQuestion[tuple[tuple[str, ...], ...]]):
    """All of `names`, split into groups."""

    kind = "group"

    def fault_in(self, reply: tuple[tuple[str, ...], ...]) -> str | None:
        if not all(reply):
            return "a group is empty"
        return self.fault_in_roster(name for group in reply for name in group)


@dataclass(frozen=True, kw_only=True)
class PairQuestion(SurveyQuestion[float]):
    """The probability of yes. A wave asks whether the two `names` are tied.

    The benchmark also asks whether they share a group, and whether the first ranks higher.
    """

    kind = "pair"

    def fault_in(self, reply: float) -> str | None:
        return None if 0 <= reply <= 1 else "the probability must be from 0 to 1"


@dataclass(frozen=True, kw_only=True)
class ScaleQuestion(SurveyQuestion[int]):
    kind = "scale"
    points: int = 5

    def fault_in(self, reply: int) -> str | None:
        return None if 1 <= reply <= self.points else f"answer from 1 to {self.points}"


@dataclass(frozen=True, kw_only=True)
class OpenQuestion(SurveyQuestion[str]):
    kind = "open"

    def fault_in(self, reply: str) -> str | None:
        return None if reply.strip() else "the answer is empty"
