"""Rankings, groups and a target's standing in a sampled wave, as they would be over the town.

Each is a share of pairs (put in the right order, put together, called tied), so the weights of
the pairs of the people drawn carry it from the sample to the town.
"""

from collections.abc import Mapping

import numpy as np

from netcog_analysis.base.pairs import Pair
from netcog_analysis.base.vocabulary import ALL_TIE_QUESTIONS, COMMUNITY
from netcog_analysis.data.css import Floats
from netcog_analysis.data.sample_design import CERTAIN, Draw, Stratum
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.ranks import rounded, self_ratings, values_by_name
from netcog_analysis.measures.sampled.ties import agreement, counts_of, design_of, people_frame
from netcog_analysis.measures.standing import n_possible_partners
from netcog_analysis.stats.confusion import ALL, OWN
from netcog_analysis.stats.sample_estimates import Score, made_of, share
from netcog_analysis.stats.sample_totals import Frame


def ranking_tau(wave: Wave, question: str, truth: Mapping[str, float]) -> Score:
    frame = people_frame(wave)
    return _tau_b(frame, -_gaps(frame, _given(wave, question)), truth)


def own_position_tau(wave: Wave, degrees: Mapping[str, float]) -> Score:
    """Return tau-b between self-ratings and true degrees, over weighted pairs of respondents."""
    onlooker = Stratum(CERTAIN, 1, ("",))
    frame = Frame([onlooker], {"": Draw(design_of(wave).respondents)})
    return _tau_b(frame, _gaps(frame, {"": self_ratings(wave)}), degrees)


def groups_ari(wave: Wave, communities: Mapping[str, int]) -> Score:
    frame = people_frame(wave)
    said = _gaps(frame, _given(wave, COMMUNITY))
    true = _gaps(frame, dict.fromkeys(frame.draws, communities))

    def adjusted_rand(hits: Floats, false_alarms: Floats, density: Floats) -> Floats:
        counts = counts_of(hits, false_alarms, density, 1)
        by_chance = counts.by_chance().accuracy
        return (counts.accuracy - by_chance) / (1 - by_chance)

    return made_of(adjusted_rand, *agreement(frame, said == 0, true == 0, ~np.isnan(said)))


def standing(wave: Wave, question: str, target: str, scope: str = ALL) -> Score:
    """The target's perceived degree, or rank, in the whole town. Undefined unless it is covered."""
    frame, is_degree = people_frame(wave), question in ALL_TIE_QUESTIONS
    ranks = {} if is_degree else _given(wave, question)

    def answer(name: str, pair: Pair) -> bool | None:
        if name == target or target not in pair or target not in design_of(wave).covered:
            return None
        if scope != ALL and (name in pair) != (scope == OWN):
            return None
        if is_degree:
            return wave.whole_beliefs(question).get(name, {}).get(pair)
        given = [ranks.get(name, {}).get(one) for one in pair]
        places = [place for place in given if place is not None]
        return min(places) != ranks[name][target] if len(places) == 2 else None

    said, others = frame.of(answer), n_possible_partners(wave, scope)
    part = share(frame, said, ~np.isnan(said))
    return made_of(lambda of_others: (not is_degree) + others * of_others, part)


def _given(wave: Wave, question: str) -> dict[str, dict[str, int]]:
    return {name: values_by_name(rows) for name, rows in wave.answers_to(question).items()}


def _gaps(frame: Frame, values: Mapping[str, Mapping[str, float]]) -> Floats:
    """For each respondent and pair, return the sign of the first's value minus the second's."""

    def gap(name: str, pair: Pair) -> float | None:
        one, other = (values.get(name, {}).get(member) for member in pair)
        return None if one is None or other is None else one - other

    return np.asarray(np.sign(frame.of(gap)))


def _tau_b(frame: Frame, said: Floats, truth: Mapping[str, float]) -> Score:
    level = dict(zip(truth, rounded(truth.values()).tolist(), strict=True))
    true, among = _gaps(frame, dict.fromkeys(frame.draws, level)), ~np.isnan(said)
    return made_of(
        lambda agreeing, one, other: (2 * agreeing - 1) / np.sqrt(one * other),
        share(frame, (said * true + 1) / 2, among),
        share(frame, said != 0, among),
        share(frame, true != 0, among),
    )
