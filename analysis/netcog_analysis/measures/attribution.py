"""Why a respondent answered as they did about one pair."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from netcog_analysis.base.pairs import Pair
from netcog_analysis.base.vocabulary import BACKGROUND, BOND, CIRCLE, ROUTES, TALK, UNION
from netcog_analysis.data.evidence import Evidence, Exposure, Fact, TieMemory
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.truths import Truth
from netcog_analysis.stats.confusion import ALL, OWN

MISS, FALSE_ALARM, HIT = "miss", "false_alarm", "hit"
NEVER_EXPOSED = "never_exposed"
EXPOSURE_UNKNOWN = "exposure_unknown"
NOT_STORED = "not_stored"
NOT_RETRIEVED = "not_retrieved"
ANSWERED_WRONG = "answered_wrong"
WITHOUT_EVIDENCE = "false_alarm_without_evidence"
STALE = "false_alarm_stale"
MISLEADING = "false_alarm_misleading"
LUCKY_HIT = "lucky_hit"
SUPPORTED_HIT = "supported_hit"

LABELS = {
    MISS: {
        NEVER_EXPOSED: "the respondent had no occasion to learn of the tie",
        NOT_STORED: "they had, but held no memory of it",
        NOT_RETRIEVED: "they held one, but none reached the prompt",
        ANSWERED_WRONG: "one reached the prompt, and they still said no",
        EXPOSURE_UNKNOWN: "no occasion is on record, but the tie is older than the run's import",
    },
    FALSE_ALARM: {
        WITHOUT_EVIDENCE: "no memory of any fact about the pair was in the prompt",
        STALE: "the prompt held a conversation of the pair from before the window",
        MISLEADING: "the prompt held some other fact about the pair",
    },
    HIT: {
        LUCKY_HIT: "no memory of any fact about the pair was in the prompt",
        SUPPORTED_HIT: "the prompt held a fact about the pair",
    },
}
"""Each outcome's labels, with their meanings."""
OUTCOME_OF = {label: outcome for outcome, labels in LABELS.items() for label in labels}


@dataclass(frozen=True)
class Asked:
    """A tie question at one step, and the truth that it is scored against."""

    question: str
    step: int
    truth: Truth

    def is_supported_by(self, fact: Fact) -> bool:
        """Whether the fact is of the kind that makes a tie in this layer."""
        if self.truth.layer in (UNION, CIRCLE):
            return True
        if self.truth.layer == BACKGROUND:
            return fact.kind == BOND
        return fact.kind == TALK and fact.talk_step is not None and not self.is_stale(fact)

    def is_stale(self, fact: Fact) -> bool:
        if self.truth.window is None or fact.kind != TALK or fact.talk_step is None:
            return False
        return fact.talk_step <= self.step - self.truth.window

    def supporting(self, exposures: Sequence[Exposure]) -> list[Exposure]:
        return [one for one in exposures if self.is_supported_by(one.fact)]


def label_answer(
    asked: Asked,
    pair: Pair,
    said_yes: bool,
    exposures: Sequence[Exposure],
    memories: Sequence[TieMemory],
    *,
    is_log_whole: bool = True,
) -> str | None:
    """One of LABELS for one answer, from the respondent's exposures to and memories of the pair.

    None for a correct no, which needs no explanation.
    """
    is_tied = pair in asked.truth.counts
    if not (is_tied or said_yes):
        return None
    in_prompt = [one.fact for one in memories if asked.question in one.retrieved_for]
    if said_yes and is_tied:
        return SUPPORTED_HIT if in_prompt else LUCKY_HIT
    if said_yes:
        if not in_prompt:
            return WITHOUT_EVIDENCE
        return STALE if any(map(asked.is_stale, in_prompt)) else MISLEADING
    if not asked.supporting(exposures):
        return NEVER_EXPOSED if is_log_whole else EXPOSURE_UNKNOWN
    if not any(asked.is_supported_by(one.fact) for one in memories):
        return NOT_STORED
    return ANSWERED_WRONG if any(map(asked.is_supported_by, in_prompt)) else NOT_RETRIEVED


class Labelled(NamedTuple):
    respondent: str
    pair: Pair
    label: str
    routes: tuple[str, ...]
    """How the respondent could know of a true tie; for a false alarm, of any fact of the pair."""

    @property
    def is_own(self) -> bool:
        return self.respondent in self.pair

    def is_in(self, scope: str) -> bool:
        return scope == ALL or self.is_own == (scope == OWN)


def label_wave(wave: Wave, asked: Asked, evidence: Evidence) -> Iterator[Labelled]:
    """Label every miss and every yes. Yield nothing if the memories are not on file."""
    if evidence.memories is None:
        return
    ties = asked.truth.counts
    for respondent, beliefs in wave.beliefs(asked.question).items():
        for pair in sorted(pair for pair, said_yes in beliefs.items() if said_yes or pair in ties):
            exposures = evidence.exposures.get((respondent, pair), ())
            memories = evidence.memories.get((respondent, pair), ())
            said, whole = beliefs[pair], pair not in evidence.unlogged_pairs
            if label := label_answer(asked, pair, said, exposures, memories, is_log_whole=whole):
                bearing = asked.supporting(exposures) if pair in ties else exposures
                ways = sorted({(ROUTES.index(one.route), one.channel) for one in bearing})
                routes = (f"{ROUTES[route]}:{channel}".removesuffix(":") for route, channel in ways)
                yield Labelled(respondent, pair, label, tuple(routes))
