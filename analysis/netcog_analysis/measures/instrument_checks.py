"""Checks, made before scoring, that a wave's answers are usable at all."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from netcog_analysis.base.pairs import pair_of
from netcog_analysis.base.vocabulary import ALL_TIE_QUESTIONS, COMMUNITY_COUNT
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.provenance import Provenance
from netcog_analysis.data.reading_check import ReadingResult
from netcog_analysis.data.waves import Answer, Wave
from netcog_analysis.measures.truths import matching_layer

MANY_FAILED = 0.1
"""A warning is given when this share of one question's answers in a wave has failed."""
LEAST_OVERLAP = 0.5
"""The overlap at which lists count as the same. Random coin tosses give a third."""
LEAST_EXCESS_OVERLAP = 0.25
"""The margin needed over the true lists' overlap, which is high in a dense town."""


@dataclass(frozen=True)
class Overlap:
    """How alike the lists that a respondent gives for different people are: their mean Jaccard."""

    question: str
    given: float
    true: float

    @property
    def is_same_list(self) -> bool:
        return self.given >= max(LEAST_OVERLAP, self.true + LEAST_EXCESS_OVERLAP)


@dataclass(frozen=True)
class InstrumentCheck:
    wave: str
    mind: str | None
    tie_form: str | None
    """None if the wave asked about no ties, or does not record it."""
    reading: ReadingResult | None
    overlaps: Sequence[Overlap]
    failed_shares: Mapping[str, float]
    """By question type, the share of its answers that failed or cannot be read."""
    unsure_share: float = 0
    """The share of tie answers that were "unsure"."""


def check_instrument(
    folder: SurveyFolder,
    wave: Wave,
    record: Provenance,
    questions: Sequence[str] = ALL_TIE_QUESTIONS,
) -> InstrumentCheck:
    overlaps = (_overlap(folder, wave, one) for one in questions if wave.answers_to(one))
    asked = Counter(answer.question_type for answer in wave.answers)
    failed = Counter(one.question_type for one in wave.answers if one.is_missing)
    unsure = [one.is_unsure for one in wave.answers if one.target_j]
    return InstrumentCheck(
        wave.id,
        record.mind,
        record.tie_form if unsure else None,
        record.reading,
        [*filter(None, overlaps)],
        {one: n / asked[one] for one, n in failed.items() if one != COMMUNITY_COUNT},
        fmean(unsure or [0]),
    )


def _overlap(folder: SurveyFolder, wave: Wave, question: str) -> Overlap | None:
    """Measure how alike each respondent's lists are. Their own name, rightly common, is omitted."""
    if (layer := matching_layer(folder, wave, question)) is None:
        return None
    given, true = [], []
    for me, rows in wave.answers_to(question).items():
        usable = [
            row for row in rows if not row.is_missing and me not in (row.target_j, row.target)
        ]
        tied = (row for row in usable if pair_of(row.target_j, row.target) in layer.ties)
        people = {row.target_j for row in usable} - {""}
        given += _mean_jaccard(people, (row for row in usable if row.value == 1))
        true += _mean_jaccard(people, tied)
    return Overlap(question, fmean(given), fmean(true or [0])) if given else None


def _mean_jaccard(people: Set[str], yeses: Iterable[Answer]) -> list[float]:
    """Return the lists' mean Jaccard index in a list, which is empty if they all are."""
    lists: dict[str, set[str]] = defaultdict(set)
    for row in yeses:
        lists[row.target_j].add(row.target)
    shares = [
        len(lists[one] & lists[other]) / len(either)
        for one, other in combinations(sorted(people), 2)
        if (either := (lists[one] | lists[other]) - {one, other})
    ]
    return [fmean(shares)] if shares else []


def forms_used(checks: Iterable[InstrumentCheck]) -> Mapping[str, Sequence[str]]:
    """The waves of each tie form."""
    waves: dict[str, dict[str, None]] = defaultdict(dict)
    for check in checks:
        if check.tie_form:
            waves[check.tie_form][check.wave] = None
    return {form: list(names) for form, names in waves.items()}
