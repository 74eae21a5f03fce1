"""Tests of MCC against two null models: relabelled truths (QAP) and rewired truths.

A respondent's own and third-party scores are tested with that respondent held in place. The mean
over respondents is tested on one relabelled or rewired truth for everyone, which is exact however
alike their answers are. No single relabelling holds everyone in place. Adjusting it for each
respondent would make their draws less alike than their answers, and p too small.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from netcog_analysis.data.css import Css, Floats, Indices, Mask
from netcog_analysis.stats.confusion import (
    ALL,
    OWN,
    PAIR_SCOPES,
    THIRD_PARTY,
    confusion,
    divide,
    from_margins,
    mean_defined,
)
from netcog_analysis.stats.rewiring import rewirings

QAP, REWIRED = "qap", "rewired"
NULL_MODELS = (QAP, REWIRED)
_HELD = "held"  # QAP with the perceiver held in place

_CELLS_AT_ONCE = 2_000_000  # bounds the memory that a batch of draws takes
_TOLERANCE = 1e-9  # a draw that equals the observed score must count, despite rounding

Sums = NDArray[np.float32]  # whole numbers, which single precision holds exactly


@dataclass(frozen=True, eq=False)
class NullTest:
    observed: Floats
    """[perceiver]"""
    each: Floats
    """[draw, perceiver]: the draws that test each perceiver."""
    shared: Floats
    """[draw, perceiver]: the draws that test their mean."""

    @cached_property
    def means(self) -> Floats:
        return mean_defined(self.shared)

    @property
    def p_each(self) -> Floats:
        return p_value(self.observed, self.each)

    @property
    def p_mean(self) -> Floats:
        return p_value(mean_defined(self.observed), self.means)


NullTests = dict[tuple[str, str], NullTest]  # by null model and pair scope


def n_at_least(observed: Floats, draws: Floats) -> Floats:
    return np.asarray((draws >= observed - _TOLERANCE).sum(axis=0), dtype=float)


def p_value(observed: Floats, draws: Floats) -> Floats:
    """(b + 1) / (B + 1), one-sided, over the draws in which the score is defined."""
    p = (n_at_least(observed, draws) + 1) / ((~np.isnan(draws)).sum(axis=0) + 1)
    return np.where(np.isnan(observed), np.nan, p)


def smallest_p(observed: float, draws: Floats) -> float | None:
    """Return the smallest p that any score could get. Few distinct draws keep it above 0.05."""
    scores = np.append(draws[~np.isnan(draws)], observed)
    if np.isnan(observed):
        return None
    return float(n_at_least(scores.max(), scores) / len(scores))


class Nulls:
    """The draws for one truth. They are made once, and serve any number of questions."""

    def __init__(self, truth: Floats, draws: int, seed: int) -> None:
        self._truth, self._draws, self._seed = truth, draws, seed

    @cached_property
    def _orders(self) -> Indices:
        """[draw, position]: who is put at each position."""
        in_order = np.tile(np.arange(self._truth.shape[-1]), (self._draws, 1))
        return np.random.default_rng([self._seed, 0]).permuted(in_order, axis=1)

    @cached_property
    def _rewired(self) -> Mask:
        return rewirings(self._truth, self._draws, np.random.default_rng([self._seed, 1]))

    def test(self, css: Css) -> NullTests:
        """Test answers against the nulls. If each perceiver has their own truth, use only QAP."""
        if not self._draws:
            return {}
        observed = {scope: confusion(css, self._truth, scope).mcc for scope in PAIR_SCOPES}
        if self._truth.ndim == 2:
            draws = self._scores(css, self._truth, with_rewirings=True)
        else:
            apart = [
                self._scores(css.of_perceiver(k), truth, with_rewirings=False)
                for k, truth in enumerate(self._truth)
            ]
            draws = {key: np.hstack([one[key] for one in apart]) for key in apart[0]}
        return {
            (model, scope): NullTest(observed[scope], draws.get((_HELD, scope), shared), shared)
            if model == QAP
            else NullTest(observed[scope], shared, shared)
            for (model, scope), shared in draws.items()
            if model != _HELD
        }

    def relabelled_correlations(self, css: Css, network: Floats) -> Floats:
        """[draw]: the correlation of one network with each relabelling of the truth."""
        alone = Css(css.roster, css.roster[:1], network[None], css.is_directed)
        return self._scores(alone, self._truth, with_rewirings=False)[QAP, ALL][:, 0]

    def rewired_closure_biases(self, css: Css) -> Floats:
        """[draw]: the mean closure bias of these answers, were each rewiring the truth."""
        answers, known = _Answers(css), ~np.isnan(self._truth)
        means = []
        for batch in self._batches():
            tied = self._rewired[batch]
            linked = (tied | tied.mT).astype(np.float32)
            has_common = linked @ linked > 0
            with_common, without_common = (
                divide(*answers.sums((known & ~tied & among).astype(np.float32))[ALL].astype(float))
                for among in (has_common, ~has_common)
            )
            means.append(mean_defined(with_common - without_common))
        return np.concatenate(means)

    def _scores(
        self, css: Css, truth: Floats, with_rewirings: bool
    ) -> dict[tuple[str, str], Floats]:
        answers = _Answers(css)
        tied, known = (truth == 1).astype(np.float32), (~np.isnan(truth)).astype(np.float32)
        is_complete = known.sum() == len(known) * (len(known) - 1)
        on_known = answers.sums(known[None])
        batches = defaultdict(list)
        for batch in self._batches():
            orders = self._orders[batch]
            ties, ties_held = answers.relabelled_sums(tied, orders)
            pairs, pairs_held = (
                (on_known, on_known) if is_complete else answers.relabelled_sums(known, orders)
            )
            models = {QAP: (ties, pairs), _HELD: (ties_held, pairs_held)}
            if with_rewirings:
                models[REWIRED] = answers.sums(self._rewired[batch].astype(np.float32)), on_known
            for model, (on_ties, on_pairs) in models.items():
                for scope in on_ties:
                    hits, true_ties = on_ties[scope].astype(float)
                    yeses, answered = on_pairs[scope].astype(float)
                    batches[model, scope].append(from_margins(hits, yeses, true_ties, answered).mcc)
        return {key: np.concatenate(parts) for key, parts in batches.items()}

    def _batches(self) -> Iterator[slice]:
        size = max(1, _CELLS_AT_ONCE // self._truth.shape[-1] ** 2)
        return (slice(start, start + size) for start in range(0, self._draws, size))


class _Answers:
    """Sums of matrices over each perceiver's yeses, and over all their answers.

    Each result is [yeses or answers, draw, perceiver]. An undirected pair is summed twice, which
    leaves MCC as it is.
    """

    def __init__(self, css: Css) -> None:
        self._me, self._is_directed = css.positions, css.is_directed
        is_me = np.arange(len(css.roster)) == css.positions[:, None]
        is_own = is_me[:, :, None] | is_me[:, None, :]
        marked = np.stack([css.answers == 1, ~np.isnan(css.answers)]).astype(np.float32)
        self._own, self._third_party = marked * is_own, marked * ~is_own

    def sums(self, matrices: Sums) -> dict[str, Sums]:
        flat = matrices.reshape(len(matrices), -1)
        own, third_party = (
            flat @ marked.reshape(2, len(self._me), -1).swapaxes(1, 2)
            for marked in (self._own, self._third_party)
        )
        return {ALL: own + third_party, OWN: own, THIRD_PARTY: third_party}

    def relabelled_sums(
        self, matrix: Sums, orders: Indices
    ) -> tuple[dict[str, Sums], dict[str, Sums]]:
        """Return the sums for each relabelling, without and with each perceiver held in place.

        The swap changes two rows and two columns, so only those are summed again.
        """
        moved = matrix[orders[:, :, None], orders[:, None, :]]
        shared = self.sums(moved)
        went_to = np.argsort(orders, axis=1)[:, self._me]
        by_rows = self._swapped_back(moved, self._own, self._third_party, went_to)
        by_columns = by_rows
        if self._is_directed:
            by_columns = self._swapped_back(moved.mT, self._own.mT, self._third_party.mT, went_to)
        own, change = by_rows + by_columns
        return shared, {OWN: own, THIRD_PARTY: shared[THIRD_PARTY] + change}

    def _swapped_back(self, moved: Sums, own: Sums, third_party: Sums, went_to: Indices) -> Sums:
        """Along rows: the own sums, and the change in the third-party sums."""
        draw, perceiver = np.arange(len(moved))[:, None], np.arange(len(self._me))
        mine, displaced = moved[draw, went_to], moved[:, self._me]
        change = np.einsum("wdkj,dkj->wdk", third_party[:, perceiver, went_to], displaced - mine)
        mine[draw, perceiver, went_to] = mine[draw, perceiver, self._me]
        return np.stack([np.einsum("wkj,dkj->wdk", own[:, perceiver, self._me], mine), change])
