"""A tie question's answers beside the truth, pair by pair, with the analysis's own scores."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from netcog.viewing.perception.choice import Side
from netcog.viewing.perception.scored_folder import ScoredFolder
from netcog.viewing.query import Json
from netcog_analysis.base.pairs import Pair, pair_of
from netcog_analysis.data.css import tie_matrix
from netcog_analysis.measures.aggregations import consensus
from netcog_analysis.measures.attribution import FALSE_ALARM, HIT, MISS, Asked, label_answer
from netcog_analysis.measures.exposure import exposed_ties
from netcog_analysis.measures.truths import Truth
from netcog_analysis.stats.confusion import (
    ALL,
    OWN,
    THIRD_PARTY,
    Confusion,
    confusion,
    count,
    defined,
    mean_defined,
)

CORRECT_NO, MISSING, UNASKED = "correct_no", "missing", "unasked"
_MEASURES = ("mcc", "hit_rate", "false_alarm_rate")


def ties_of(study: ScoredFolder, side: Side, truth: Truth) -> Json:
    beliefs, asked = beliefs_of(study, side), asked_pairs(side)
    pairs = [
        {
            "names": pair,
            "said": beliefs.get(pair),
            "is_tied": pair in truth.counts,
            "is_own": side.respondent in pair,
            "outcome": outcome_of(beliefs.get(pair), pair, truth, asked),
            "label": label_of(study, side, truth, pair),
        }
        for pair in combinations(side.shown, 2)
    ]
    scores = {} if side.wave.sample else _scores(study, side, truth)
    return {"kind": "ties", "pairs": pairs, "scores": scores}


def asked_pairs(side: Side) -> set[Pair] | None:
    """None in a full wave, which asks them all."""
    rows = side.wave.answers_to(side.question).get(side.respondent or "", ())
    return {pair_of(row.target_j, row.target) for row in rows} if side.wave.sample else None


def beliefs_of(study: ScoredFolder, side: Side) -> Mapping[Pair, bool]:
    """Without the pairs that have no answer."""
    if side.respondent:
        return side.wave.beliefs(side.question).get(side.respondent, {})
    css = study.css(side.wave, side.question)
    return {
        pair_of(css.roster[one], css.roster[other]): bool(said)
        for one, other, said in zip(*css.pairs, css.by_pair(consensus(css)), strict=True)
        if not np.isnan(said)
    }


def outcome_of(said: bool | None, pair: Pair, truth: Truth, asked: set[Pair] | None) -> str:
    if said is None:
        return MISSING if asked is None or pair in asked else UNASKED
    is_tied = pair in truth.counts
    if said:
        return HIT if is_tied else FALSE_ALARM
    return MISS if is_tied else CORRECT_NO


def label_of(study: ScoredFolder, side: Side, truth: Truth, pair: Pair) -> str | None:
    evidence = study.folder.evidence(side.wave)
    if not side.respondent or evidence is None or evidence.memories is None:
        return None
    said = beliefs_of(study, side).get(pair)
    if said is None:
        return None
    about, asked = (side.respondent, pair), Asked(side.question, side.wave.step, truth)
    exposures, memories = evidence.exposures.get(about, ()), evidence.memories.get(about, ())
    is_whole = pair not in evidence.unlogged_pairs
    return label_answer(asked, pair, said, exposures, memories, is_log_whole=is_whole)


def _scores(study: ScoredFolder, side: Side, truth: Truth) -> dict[str, Json]:
    """The scores by scope. For "everyone", both the respondents' means and the consensus's."""
    css = study.css(side.wave, side.question)
    true = tie_matrix(css.roster, truth.counts)
    scores = {}
    if side.respondent is None:
        agreed = count(css.by_pair(consensus(css))[None], css.by_pair(true))
        scores[ALL] = _beside_chance(agreed, None)
    elif side.respondent in css.perceivers:
        css = css.of_perceiver(css.perceivers.index(side.respondent))
    else:
        return {}
    evidence = study.folder.evidence(side.wave)
    exposed = evidence and exposed_ties(css, Asked(side.question, side.wave.step, truth), evidence)
    for scope in (THIRD_PARTY, OWN):
        ceiling = exposed.ceiling(scope) if exposed else None
        scores[scope] = _beside_chance(confusion(css, true, scope), ceiling)
    return scores


def _beside_chance(actual: Confusion, ceiling: Confusion | None) -> Json:
    columns = {"actual": actual, "chance": actual.by_chance(), "ceiling": ceiling}
    return {
        column: {name: defined(mean_defined(getattr(counts, name))) for name in _MEASURES}
        for column, counts in columns.items()
        if counts is not None
    }
