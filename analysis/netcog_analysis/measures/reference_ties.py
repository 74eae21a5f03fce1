"""Answers about pairs, counted against a truth layer as the reference study counts them."""

from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from netcog_analysis.data.folder import Layer
from netcog_analysis.data.waves import Wave
from netcog_analysis.stats.uncertainty import ratio


class TieScore(NamedTuple):
    """Counts of unordered pairs, with own pairs and without unsure answers.

    A rate with nothing to divide by is None.
    """

    tp: int = 0
    fp: int = 0
    fn: int = 0
    tn: int = 0
    n_fail_safe: int = 0

    @property
    def n_pairs(self) -> int:
        return self.tp + self.fp + self.fn + self.tn

    @property
    def precision(self) -> float | None:
        return ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> float | None:
        return ratio(self.tp, self.tp + self.fn)

    @property
    def fpr(self) -> float | None:
        return ratio(self.fp, self.fp + self.tn)

    @property
    def fnr(self) -> float | None:
        return ratio(self.fn, self.fn + self.tp)

    @property
    def pair_accuracy(self) -> float | None:
        return ratio(self.tp + self.tn, self.n_pairs)

    def cells(self) -> dict[str, int | float | None]:
        """The score under the column names of the tables."""
        return {
            **self._asdict(),
            "precision": self.precision,
            "recall": self.recall,
            "fpr": self.fpr,
            "fnr": self.fnr,
            "pair_accuracy": self.pair_accuracy,
            "n_pairs": self.n_pairs,
            "n_pairs_evaluated": self.n_pairs,
        }


def score_ties(wave: Wave, question_type: str, layer: Layer) -> dict[str, TieScore]:
    """Score each respondent's tie answers. Empty if the question was not asked."""
    assert wave.sample is None, "a sample must be weighted"
    scores = {}
    for respondent, rows in wave.answers_to(question_type).items():
        beliefs = wave.beliefs(question_type, sure_only=True)[respondent]
        on_ties = list(map(beliefs.get, layer.ties))
        tp, fn = on_ties.count(True), on_ties.count(False)
        fp = sum(beliefs.values()) - tp
        n_fail_safe = sum(map(attrgetter("is_fail_safe"), rows))
        scores[respondent] = TieScore(tp, fp, fn, len(beliefs) - tp - fp - fn, n_fail_safe)
    return scores


def total(scores: Iterable[TieScore]) -> TieScore:
    return TieScore(*map(sum, zip(*scores, strict=True)))
