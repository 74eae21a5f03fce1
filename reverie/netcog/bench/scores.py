"""Scoring the benchmark's answers. The town is the unit of every interval and test."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean

from netcog.bench.results import Answers
from netcog.bench.stimuli import (
    ABILITIES,
    CLOSURE,
    EXPOSED,
    INFERRED,
    OWN,
    READING,
    Item,
    frozen_stimuli,
)
from netcog_analysis.stats.sign_flip import infer
from netcog_analysis.stats.uncertainty import Estimate, Observation, Sample, mean, pooled, ratio

OVERALL = "overall"
LABELS = {OVERALL: "Overall", READING: "Reading check", **ABILITIES}
PASSING = 0.6
BIASES = {
    "density": "Inventing ties: the share of untied pairs that are called tied",
    "ego": "Too many own ties: false alarms on own pairs, less those on others'",
    "closure": "Closing triangles: false alarms with a common neighbour, less those without",
}

Answered = Sequence[tuple[Item, float]]


@dataclass(frozen=True)
class Score:
    value: float | None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    """Of the two-sided sign-flip test against chance, over towns."""


def score_of(by_town: Iterable[float], limit: float = 1) -> Score:
    found = infer(list(by_town))
    low = None if found.low is None else max(found.low, -limit)
    high = None if found.high is None else min(found.high, limit)
    return Score(found.estimate, low, high, found.p)


def separation(answered: Answered) -> float | None:
    """How often a true item gets a higher answer than a false one, less how often a lower.

    This is 2 AUC - 1. For answers of 0 and 1, it is the hit rate less the false-alarm rate.
    """
    true, false = ([said for item, said in answered if item.truth == side] for side in (1, 0))
    return mean((one > other) - (one < other) for one, other in product(true, false))


def in_words(answers: Answers) -> Answers:
    return {id_: None if said is None else float(said > 0.5) for id_, said in answers.items()}


class Scores:
    def __init__(self, answers: Answers) -> None:
        self.n_questions = len(answers)
        self.n_failed = sum(said is None for said in answers.values())
        self._answered: dict[tuple[str, int | None], list[tuple[Item, float]]] = defaultdict(list)
        self._exposed_share: dict[int | None, float] = {}
        for respondent in frozen_stimuli().respondents:
            for item in respondent.items:
                if (said := answers.get(item.id)) is not None:
                    self._answered[item.ability, respondent.town].append((item, said))
                    if item.ability == EXPOSED:
                        self._exposed_share[respondent.town] = respondent.exposed_share
        self._towns = sorted({town for _, town in self._answered if town is not None})

    def by_town(self, ability: str) -> dict[int, float]:
        """Towns with too few usable answers are left out. Overall needs every ability."""
        if ability == OVERALL:
            each = [self.by_town(one) for one in ABILITIES]
            whole = (town for town in self._towns if all(town in one for one in each))
            return {town: fmean(one[town] for one in each) for town in whole}
        found = {town: separation(self._answered[ability, town]) for town in self._towns}
        return {town: value for town, value in found.items() if value is not None}

    def of(self, ability: str) -> Score:
        if ability == READING:
            return Score(separation(self._answered[READING, None]))
        return score_of(self.by_town(ability).values())

    @property
    def can_read(self) -> bool:
        return (self.of(READING).value or 0) >= PASSING

    def biases(self) -> dict[str, Estimate]:
        """Each is the excess over `exposed`, who has no false alarms.

        The two differences are among people whom the memories name. Otherwise, saying yes to any
        two familiar names would earn them.
        """

        def false_alarms(ability: str, *shared: bool) -> dict[str, tuple[float, float]]:
            return self._counts(
                [ability],
                lambda x: x.is_familiar and not x.truth and x.has_common_neighbour in shared,
            )

        untied = self._counts((OWN, EXPOSED, INFERRED), lambda item: not item.truth)
        return {
            "density": pooled(untied).estimate(0, 1),
            "ego": _difference(false_alarms(OWN, True, False), false_alarms(EXPOSED, True, False)),
            "closure": _difference(false_alarms(CLOSURE, True), false_alarms(CLOSURE, False)),
        }

    def third_party_rates(self) -> dict[str, Estimate]:
        """Estimates for all of a town's third-party pairs, as people's figures are."""
        seen, unseen = (self._counts([one], lambda item: item.truth) for one in (EXPOSED, INFERRED))
        hits = {}
        for town, share in self._exposed_share.items():
            (a, of_a), (b, of_b) = seen[str(town)], unseen[str(town)]
            if of_a and of_b:
                hits[str(town)] = (share * a / of_a + (1 - share) * b / of_b, 1.0)
        false_alarms = self._counts([INFERRED], lambda item: not item.truth)
        return {
            "hit_rate": pooled(hits).estimate(0, 1),
            "false_alarm_rate": pooled(false_alarms).estimate(0, 1),
        }

    def _counts(
        self, abilities: Sequence[str], is_counted: Callable[[Item], bool]
    ) -> dict[str, tuple[float, float]]:
        """For each town, the yeses and the answers among some items."""
        counts = {}
        for town in self._towns:
            answered = (one for ability in abilities for one in self._answered[ability, town])
            yeses = [said > 0.5 for item, said in answered if is_counted(item)]
            counts[str(town)] = (float(sum(yeses)), float(len(yeses)))
        return counts


def _difference(one: Mapping[str, Observation], other: Mapping[str, Observation]) -> Estimate:
    def statistic(towns: Sequence[Observation]) -> float | None:
        yeses, answers, other_yeses, other_answers = map(sum, zip(*towns, strict=True))
        first, second = ratio(yeses, answers), ratio(other_yeses, other_answers)
        return None if first is None or second is None else first - second

    return Sample({town: (*one[town], *other[town]) for town in one}, statistic).estimate(-1, 1)
