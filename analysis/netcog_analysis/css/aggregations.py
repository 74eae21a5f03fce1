"""Ways of making one network out of everyone's answers. A pair that cannot be decided is NaN."""

import numpy as np

from netcog_analysis.css.confusion import count, divide
from netcog_analysis.css.structure import Css, Floats

LAS_INTERSECTION, LAS_UNION = "las_intersection", "las_union"
SENDER_REPORT, RECEIVER_REPORT = "sender_report", "receiver_report"
CONSENSUS, ROMNEY_BATCHELDER = "consensus", "romney_batchelder"

_MAX_ROUNDS = 200
_LEAST_RATE = 1e-12  # keeps one perceiver's certainty from meeting another's as inf - inf


def aggregations(css: Css) -> dict[str, Floats]:
    """All of them by name. Only a directed tie has a sender and a receiver."""
    one_sided = {SENDER_REPORT: sender_report, RECEIVER_REPORT: receiver_report}
    methods = {
        LAS_INTERSECTION: las_intersection,
        LAS_UNION: las_union,
        **(one_sided if css.is_directed else {}),
        CONSENSUS: consensus,
        ROMNEY_BATCHELDER: romney_batchelder,
    }
    return {name: method(css) for name, method in methods.items()}


def sender_report(css: Css) -> Floats:
    matrix = np.full(css.answers.shape[1:], np.nan)
    matrix[css.positions] = css.answers[np.arange(len(css.perceivers)), css.positions]
    return matrix


def receiver_report(css: Css) -> Floats:
    matrix = np.full(css.answers.shape[1:], np.nan)
    matrix[css.positions] = css.answers[np.arange(len(css.perceivers)), :, css.positions]
    return matrix.T


def las_intersection(css: Css) -> Floats:
    """Both people report the tie.

    It needs both answers. Letting a lone no decide a pair, while a lone yes cannot, would make
    the network sparser with every missing answer.
    """
    return np.minimum(sender_report(css), receiver_report(css))


def las_union(css: Css) -> Floats:
    """Either person reports the tie. Like the intersection, it needs both answers."""
    return np.maximum(sender_report(css), receiver_report(css))


def votes(css: Css) -> tuple[Floats, Floats]:
    """For each pair, how many say yes and how many answer."""
    return np.nansum(css.answers, axis=0), (~np.isnan(css.answers)).sum(axis=0, dtype=float)


def consensus(css: Css) -> Floats:
    """At least half of those who answer say yes."""
    return _at_least_half(*votes(css))


def consensus_of_others(css: Css) -> Floats:
    """[perceiver, sender, receiver]: the consensus without each perceiver's own vote."""
    yeses, answers = votes(css)
    return _at_least_half(yeses - (css.answers == 1), answers - ~np.isnan(css.answers))


def _at_least_half(yeses: Floats, answers: Floats) -> Floats:
    return np.where(answers > 0, 2 * yeses >= answers, np.nan)


def romney_batchelder(css: Css) -> Floats:
    """The consensus with each perceiver weighted by estimated competence.

    A perceiver knows a pair with probability c, and otherwise guesses yes with probability b.
    So the false-alarm rate is (1 - c)b and the hit rate c more. Starting from the consensus,
    estimate those rates, give each pair its likelier state, and repeat until nothing changes.
    """
    said = css.pair_answers
    yes, no = (said == 1).astype(float), (said == 0).astype(float)
    estimate = css.by_pair(consensus(css))
    for _ in range(_MAX_ROUNDS):
        counts = count(said, estimate)
        # Competence cannot be negative: one who does no better than guessing has no weight.
        is_informed = counts.hit_rate > counts.false_alarm_rate
        if not is_informed.any():
            break
        hits, false_alarms = (
            np.where(is_informed, rate, 0.5).clip(_LEAST_RATE, 1 - _LEAST_RATE)
            for rate in (counts.hit_rate, counts.false_alarm_rate)
        )
        evidence = np.log(hits / false_alarms) @ yes + np.log((1 - hits) / (1 - false_alarms)) @ no
        revised = np.where(np.abs(evidence) < 1e-9, estimate, evidence > 0)
        if np.array_equal(revised, estimate, equal_nan=True):
            break
        estimate = revised
    matrix = np.full(css.answers.shape[1:], np.nan)
    matrix[css.pairs] = estimate
    return matrix if css.is_directed else np.fmax(matrix, matrix.T)


def density(matrices: Floats) -> Floats:
    """Ties over the pairs that are known."""
    return divide(np.nansum(matrices, axis=(-2, -1)), (~np.isnan(matrices)).sum(axis=(-2, -1)))
