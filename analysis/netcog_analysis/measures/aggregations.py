"""Ways of making one network out of everyone's answers. A pair that cannot be decided is NaN."""

import numpy as np

from netcog_analysis.data.css import Css, Floats, either_direction
from netcog_analysis.stats.confusion import Confusion, count, divide

LAS_INTERSECTION, LAS_UNION = "las_intersection", "las_union"
SENDER_REPORT, RECEIVER_REPORT = "sender_report", "receiver_report"
CONSENSUS, ROMNEY_BATCHELDER = "consensus", "romney_batchelder"

_MAX_ROUNDS = 200
_LEAST_RATE = 1e-12  # keeps rates off 0 and 1, whose logs would give inf - inf


def aggregations(css: Css) -> dict[str, Floats]:
    """Return every aggregation by name. Sender and receiver reports need directed data."""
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
    """Return the network in which a pair is tied if both its members report the tie.

    It needs both answers. Letting a lone no decide a pair, while a lone yes cannot, would make
    the network sparser with every missing answer.
    """
    return np.minimum(sender_report(css), receiver_report(css))


def las_union(css: Css) -> Floats:
    """Return the network of ties that either member reports. A pair needs both answers."""
    return np.maximum(sender_report(css), receiver_report(css))


def votes(css: Css) -> tuple[Floats, Floats]:
    """For each pair, how many say yes and how many answer."""
    return np.nansum(css.answers, axis=0), (~np.isnan(css.answers)).sum(axis=0, dtype=float)


def consensus(css: Css) -> Floats:
    """Return the network of ties reported by at least half of those who answered."""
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
    The fit has local optima, and the consensus of a sparse network is often too thin a start.
    So it is also started from the LAS intersection, and the likelier result is kept.
    """
    majority, agreed = css.by_pair(consensus(css)), css.by_pair(las_intersection(css))
    starts = (majority, np.where(np.isnan(agreed), majority, agreed))
    _, estimate = max((_fit(css, start) for start in starts), key=lambda fit: round(fit[0], 6))
    matrix = np.full(css.answers.shape[1:], np.nan)
    matrix[css.pairs] = estimate
    return matrix if css.is_directed else either_direction(matrix)


def _fit(css: Css, estimate: Floats) -> tuple[float, Floats]:
    """Fit c, b and each pair's state in turn. Return the log-likelihood and the states."""
    yes, no = ((css.pair_answers == said).astype(float) for said in (1, 0))
    for _ in range(_MAX_ROUNDS):
        rates = _yes_rates(count(css.pair_answers, estimate), len(css.roster))
        if_tied, if_untied = (np.log(rate) @ yes + np.log1p(-rate) @ no for rate in rates)
        revised = np.where(np.abs(if_tied - if_untied) < 1e-9, estimate, if_tied > if_untied)
        if np.array_equal(revised, estimate, equal_nan=True):
            break
        estimate = revised
    return float(np.maximum(if_tied, if_untied).sum()), estimate


def _yes_rates(counts: Confusion, size: int) -> Floats:
    """Each perceiver's chance of a yes on a tie, c + (1 - c)b, and on a non-tie, (1 - c)b."""
    says_yes = divide(counts.tp + counts.fp, counts.n_pairs)
    # R's sna takes the density over all n * n cells here. Doing the same keeps fits comparable.
    tied = (1 - counts.all_no_accuracy) * (size - 1) / size
    by_luck = says_yes * tied + (1 - says_yes) * (1 - tied)
    competence = np.nan_to_num(divide(counts.accuracy - by_luck, 2 * tied * (1 - tied))).clip(0, 1)
    guessed = np.nan_to_num(says_yes - tied * competence).clip(0, 1 - competence)
    return np.stack([competence + guessed, guessed]).clip(_LEAST_RATE, 1 - _LEAST_RATE)


def density(matrices: Floats) -> Floats:
    """Ties over the pairs that are known."""
    return divide(np.nansum(matrices, axis=(-2, -1)), (~np.isnan(matrices)).sum(axis=(-2, -1)))
