"""Whole-town scores and biases of one tie question in one wave."""

from collections.abc import Callable, Collection, Mapping
from functools import cached_property

import numpy as np

from netcog_analysis.base.pairs import Pair, pair_of
from netcog_analysis.data.css import Css, Floats, css_of_wave, tie_matrix
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.aggregations import las_intersection
from netcog_analysis.measures.biases import biases
from netcog_analysis.measures.sampled.ties import TieAnswers
from netcog_analysis.measures.small_world import small_world_bias
from netcog_analysis.measures.wave_ties import by_perceiver
from netcog_analysis.stats.confusion import (
    ALL,
    THIRD_PARTY,
    Confusion,
    confusion,
    defined,
    mean_defined,
)

Reading = Mapping[str, float | None] | float | None
"""A value for each respondent, or one for the whole wave."""


class TieScores:
    def __init__(
        self,
        wave: Wave,
        question: str,
        ties: Collection[Pair] | None,
        *,
        is_directed: bool = False,
        is_one_way: bool = False,
        knowing: Callable[[], Callable[[str, Pair], bool] | None] = lambda: None,
    ) -> None:
        """With `ties` None, the truth is what both members of a pair report.

        If the truth `is_one_way`, each tie runs from its first person to its second. A sample is
        drawn by pairs, so there a tie in either direction counts.

        `knowing` makes a test of whether a respondent was exposed to a true tie.
        """
        if is_one_way and wave.sample:
            ties, is_directed = {pair_of(*tie) for tie in ties or ()}, False
        self._is_one_way = is_one_way
        self._wave, self._question, self._ties = wave, question, ties
        self._is_directed, self._knowing = is_directed, knowing

    def score(self, name: str) -> Reading:
        """One of `TIE_SCORES`, on third-party pairs. In a sample, each of them is pooled."""
        return self._scores.get(name)

    def yes_rate(self) -> Reading:
        """The share of all answered pairs that a respondent calls tied."""
        if self._wave.sample:
            weighted = TieAnswers(self._wave, self._question, ()).scores(ALL)
            return None if self._is_directed else weighted["perceived_density"].value
        return by_perceiver(self._css, mean_defined(self._css.pair_answers))

    def bias(self, name: str, *, beyond_exposed: bool = False) -> Reading:
        """One of `BIASES`. It needs every pair, so a sample has none."""
        if self._wave.sample or (beyond_exposed and not self._knowing()):
            return None
        excess = self._biases[name] - (self._exposed_biases[name] if beyond_exposed else 0)
        return by_perceiver(self._css, excess)

    @cached_property
    def _css(self) -> Css:
        return css_of_wave(self._wave, self._question, is_directed=self._is_directed)

    @cached_property
    def _truth(self) -> Floats:
        if self._ties is None:
            return las_intersection(self._css)
        return tie_matrix(self._css.roster, self._ties, is_one_way=self._is_one_way)

    @cached_property
    def _scores(self) -> Mapping[str, Reading]:
        if not self._wave.sample:
            counts = confusion(self._css, self._truth, THIRD_PARTY)
            each = {name: by_perceiver(self._css, one) for name, one in counts.scores().items()}
            return {**each, "pooled_mcc": _pooled_mcc(counts.pooled())}
        if self._ties is None or self._is_directed:
            return {}
        weighted = TieAnswers(self._wave, self._question, self._ties).scores(THIRD_PARTY)
        values = {name: score.value for name, score in weighted.items()}
        return {**values, "pooled_mcc": values["mcc"]}

    @cached_property
    def _biases(self) -> Mapping[str, Floats]:
        return self._biases_of(self._css)

    @cached_property
    def _exposed_biases(self) -> Mapping[str, Floats]:
        css, is_known = self._css, self._knowing()
        assert is_known is not None
        pairs = [pair_of(css.roster[a], css.roster[b]) for a, b in zip(*css.pairs, strict=True)]
        known = [[is_known(who, pair) for pair in pairs] for who in css.perceivers]
        return self._biases_of(css.with_answers(np.array(known)))

    def _biases_of(self, css: Css) -> Mapping[str, Floats]:
        return {**biases(css, self._truth), "small_world_bias": small_world_bias(css, self._truth)}


def _pooled_mcc(counts: Confusion) -> float | None:
    """It is 0 if all answers are alike. Leaving that undefined would drop the worst replicates."""
    has_both_kinds = defined(counts.hit_rate + counts.false_alarm_rate) is not None
    return (defined(counts.mcc) or 0.0) if has_both_kinds else None
