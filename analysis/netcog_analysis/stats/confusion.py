"""Answers counted against a truth, and the scores made of those counts.

Counts are arrays of any shape, so one call scores every respondent or every draw of a null.
A score with a zero denominator is NaN, never 0.
"""

import math
from dataclasses import dataclass
from typing import Any, SupportsFloat

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from netcog_analysis.data.css import Css, Floats, Mask

ALL, OWN, THIRD_PARTY = "all", "own", "third_party"
PAIR_SCOPES = (ALL, OWN, THIRD_PARTY)

COUNT_NAMES = ("tp", "fp", "fn", "tn")
SCORE_NAMES = (
    "hit_rate",
    "false_alarm_rate",
    "precision",
    "accuracy",
    "all_no_accuracy",
    "balanced_accuracy",
    "mcc",
    "d_prime",
    "criterion",
)


@dataclass(frozen=True, eq=False)
class Confusion:
    tp: Floats
    fp: Floats
    fn: Floats
    tn: Floats

    def __getitem__(self, index: Any) -> "Confusion":
        return Confusion(self.tp[index], self.fp[index], self.fn[index], self.tn[index])

    def pooled(self) -> "Confusion":
        """Sum the counts over the last axis, which is the respondents."""
        return Confusion(*(count.sum(axis=-1) for count in (self.tp, self.fp, self.fn, self.tn)))

    @property
    def n_pairs(self) -> Floats:
        return self.tp + self.fp + self.fn + self.tn

    @property
    def hit_rate(self) -> Floats:
        return divide(self.tp, self.tp + self.fn)

    @property
    def false_alarm_rate(self) -> Floats:
        return divide(self.fp, self.fp + self.tn)

    @property
    def precision(self) -> Floats:
        return divide(self.tp, self.tp + self.fp)

    @property
    def accuracy(self) -> Floats:
        return divide(self.tp + self.tn, self.n_pairs)

    @property
    def all_no_accuracy(self) -> Floats:
        return divide(self.fp + self.tn, self.n_pairs)

    @property
    def balanced_accuracy(self) -> Floats:
        return (self.hit_rate + 1 - self.false_alarm_rate) / 2

    @property
    def mcc(self) -> Floats:
        tp, fp, fn, tn = self.tp, self.fp, self.fn, self.tn
        return divide(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)))

    @property
    def d_prime(self) -> Floats:
        """Return d', or NaN if every answer is the same: it would show only the 0.5 correction."""
        z_hits, z_false_alarms = self._z_rates()
        varies = (self.tp + self.fp > 0) & (self.fn + self.tn > 0)
        return np.where(varies, z_hits - z_false_alarms, np.nan)

    @property
    def criterion(self) -> Floats:
        z_hits, z_false_alarms = self._z_rates()
        return -(z_hits + z_false_alarms) / 2

    def _z_rates(self) -> tuple[Floats, Floats]:
        """Return the z-scores of the hit and false-alarm rates, with 0.5 added to each count."""

        def z(yes: Floats, no: Floats) -> Floats:
            return np.where(yes + no > 0, ndtri((yes + 0.5) / (yes + no + 1)), np.nan)

        return z(self.tp, self.fn), z(self.fp, self.tn)

    def by_chance(self) -> "Confusion":
        """The expected counts if the same number of yeses fell on the same pairs at random."""
        yeses, ties = self.tp + self.fp, self.tp + self.fn
        hits = np.nan_to_num(divide(yeses * ties, self.n_pairs))
        return from_margins(hits, yeses, ties, self.n_pairs)

    def scores(self) -> dict[str, Floats]:
        return {name: getattr(self, name) for name in SCORE_NAMES}

    def counts(self) -> dict[str, Floats]:
        return {name: getattr(self, name) for name in COUNT_NAMES}

    def cells(self) -> dict[str, int | float | None]:
        """One set of counts and its scores as plain numbers, with None for undefined."""
        return {
            **{name: int(count) for name, count in self.counts().items()},
            **{name: defined(score) for name, score in self.scores().items()},
        }


def from_margins(hits: Floats, yeses: Floats, ties: Floats, pairs: Floats) -> Confusion:
    return Confusion(hits, yeses - hits, ties - hits, pairs - yeses - ties + hits)


def scope_mask(css: Css, scope: str) -> Mask:
    """[perceiver, pair]: the pairs that a scope covers."""
    return {ALL: np.ones_like(css.is_own), OWN: css.is_own, THIRD_PARTY: ~css.is_own}[scope]


def confusion(css: Css, truth: Floats, scope: str = ALL) -> Confusion:
    """Count each perceiver's answers against `truth`: one matrix, or one for each perceiver."""
    return count(css.pair_answers, css.by_pair(truth), scope_mask(css, scope))


def count(said: Floats, true: Floats, among: Mask | bool = True) -> Confusion:
    """Count hits and errors over the last axis, skipping pairs missing on either side."""
    yes, no, tied, untied = (said == 1) & among, (said == 0) & among, true == 1, true == 0
    cells = (yes & tied, yes & untied, no & tied, no & untied)
    return Confusion(*(np.asarray(cell.sum(axis=-1), dtype=float) for cell in cells))


def divide(part: ArrayLike, whole: ArrayLike) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.equal(whole, 0), np.nan, np.divide(part, whole))


def mean_defined(values: Floats, axis: int = -1) -> Floats:
    """The mean of the values that are not NaN; NaN, without a warning, if there are none."""
    return divide(np.nansum(values, axis=axis), (~np.isnan(values)).sum(axis=axis))


def defined(value: SupportsFloat) -> float | None:
    """A plain float, or None for NaN."""
    number = float(value)
    return None if math.isnan(number) else number + 0.0  # adding 0 turns -0.0 into 0.0
