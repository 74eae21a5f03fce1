"""The benchmark's frozen respondents and questions. benchmarks/freeze_bench.py made the file."""

import lzma
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

from netcog.core.chance import Key
from netcog.core.codec import decode
from netcog.memory.records import Memory
from netcog.minds.survey_questions import PairQuestion
from netcog.town.town import Persona
from netcog_analysis.base.vocabulary import RECENT_TIE

VERSION = 1
"""Raise it with any change to what a model is sent, or to how its answers are scored."""
FILE = Path(__file__).with_name(f"version{VERSION}.json.xz")

READING, CLOSURE = "reading", "closure"
"""These questions count toward no ability: the reading check, and the probes of one bias."""
OWN, EXPOSED, INFERRED = "own_ties", "exposed_ties", "inferred_ties"
CENTRAL, BRIDGING, GROUPS, UPDATING = "centrality", "bridging", "groups", "updating"
ABILITIES = {
    OWN: "Own ties",
    EXPOSED: "Others' ties, seen or heard of",
    INFERRED: "Others' ties, inferred",
    CENTRAL: "Who is central",
    BRIDGING: "Who bridges",
    GROUPS: "Groups",
    UPDATING: "Updating after a shock",
}


@dataclass(frozen=True)
class Item:
    """One question about two people, answered by yes or no."""

    id: str
    ability: str
    instrument: str
    """The instrument of a wave that asks the same. It tells a mind that reads no prompt."""
    names: tuple[str, str]
    text: str
    truth: bool
    exposed: bool
    """The answer of someone who knows just the ties that the memories state."""
    ego: bool
    """The answer of someone who knows just their own ties."""
    has_common_neighbour: bool = False
    """Whether the memories tie both people to some third."""
    is_familiar: bool = False
    """Whether the memories name both people."""


@dataclass(frozen=True)
class Respondent:
    town: int | None
    """None in the reading check, whose memories are made up."""
    name: str
    memories: tuple[Memory, ...]
    opening: str
    """The text with which each of the respondent's prompts begins."""
    items: tuple[Item, ...]
    is_quick: bool
    exposed_share: float = 1.0
    """The share of all true third-party ties that the memories state."""


@dataclass(frozen=True)
class Stimuli:
    town_size: int
    shock_step: int
    step: int
    now: datetime
    respondents: tuple[Respondent, ...]

    def chosen(self, *, is_quick: bool) -> list[Respondent]:
        return [one for one in self.respondents if one.is_quick or not is_quick]

    def questions(
        self, *, is_quick: bool, by_probability: bool
    ) -> Iterator[tuple[Item, PairQuestion]]:
        """A respondent's questions come in a row, so that a server reads their opening once."""
        for respondent in self.chosen(is_quick=is_quick):
            for item in respondent.items:
                yield (
                    item,
                    PairQuestion(
                        key=Key(VERSION, "bench", respondent.name, item.id, self.step),
                        now=self.now,
                        persona=Persona(respondent.name, None, "", "", "", "", "", ""),
                        memories=respondent.memories,
                        instrument=item.instrument,
                        prompt=f"{respondent.opening}\n\n{item.text}",
                        names=item.names,
                        since=self.shock_step if item.instrument == RECENT_TIE else None,
                        town_size=self.town_size,
                        is_by_probability=by_probability,
                    ),
                )


@cache
def frozen_stimuli() -> Stimuli:
    return decode(Stimuli, lzma.decompress(FILE.read_bytes()))
