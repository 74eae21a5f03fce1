"""The questions about people and not pairs: rankings, groups and one's own position."""

from collections.abc import Iterable, Mapping
from itertools import combinations

from netcog.viewing.perception.choice import Side
from netcog.viewing.perception.scored_folder import ScoredFolder
from netcog.viewing.query import Json
from netcog_analysis.base.network import degrees, tie_graph
from netcog_analysis.base.vocabulary import BRIDGE
from netcog_analysis.measures.groups import community_ids
from netcog_analysis.measures.partitions import NO_TIES, STARTS_DISAGREE
from netcog_analysis.measures.ranks import rounded, self_ratings, tau_b, true_scores
from netcog_analysis.measures.scorer import usable_answers
from netcog_analysis.measures.truths import Truth
from netcog_analysis.stats.relabelling import Tested
from netcog_analysis.stats.uncertainty import mean

_VERDICTS = {
    STARTS_DISAGREE: "Louvain's starts disagree, so there is no one community truth to score.",
    NO_TIES: "Nobody talked, so there are no communities.",
}


def ranking_of(study: ScoredFolder, side: Side, truth: Truth) -> Json:
    wave, answers = side.wave, _answers(side)
    true = true_scores(tie_graph(wave.roster, truth.counts), side.question)
    names = [name for name in side.shown if name in true]
    values = dict(zip(names, rounded(true[name] for name in names).tolist(), strict=True))
    return {
        "kind": "ranking",
        "measure": "betweenness" if side.question == BRIDGE else "degree",
        "rows": [
            {
                "name": name,
                "said": mean(ranks[name] for ranks in answers if name in ranks),
                "value": value,
                "true_rank": 1 + sum(other > value for other in values.values()),
            }
            for name, value in values.items()
        ],
        "measures": None if wave.sample else _ranking_measures(study, side, truth),
    }


def _ranking_measures(study: ScoredFolder, side: Side, truth: Truth) -> list[Json]:
    order, answers = study.scorer.true_order(side.wave, truth, side.question), _answers(side)
    taus = (order.tau_b({name: -rank for name, rank in one.items()}) for one in answers)
    chance = order.n_tied_for_first / len(side.wave.roster)
    return [
        _measure("Kendall's tau-b", taus, 0) | {"best": order.best_tau_b},
        _from_own_ties(study, side, truth),
        _measure("Top 1", (order.top(1, ranks) for ranks in answers), chance),
        _measure("Top 3", (order.top(3, ranks) for ranks in answers)),
    ]


def groups_of(study: ScoredFolder, side: Side, truth: Truth) -> Json:
    wave, answers = side.wave, _answers(side)
    shown, true = set(side.shown), community_ids(tie_graph(wave.roster, truth.counts))
    numbers = sorted({group for name, group in true.items() if name in shown})
    picture = {
        "kind": "groups",
        "said": _majority_groups(answers),
        "true": {name: 1 + numbers.index(true[name]) for name in true if name in shown},
        "ties": sorted(filter(shown.issuperset, truth.counts)),
    }
    if wave.sample:
        return picture
    found = study.scorer.communities(wave, truth)
    scores = (found.mean_ari(groups, study.scorer.relabellings(wave)) for groups in answers)
    return picture | {
        "measures": [
            _measure("Adjusted Rand index", scores, 0),
            _from_own_ties(study, side, truth),
        ],
        "caveat": _VERDICTS.get(found.verdict),
    }


def positions_of(study: ScoredFolder, side: Side, truth: Truth) -> Json:
    degree, ratings = degrees(tie_graph(side.wave.roster, truth.counts)), self_ratings(side.wave)
    tau = tau_b([(rating, degree[name]) for name, rating in ratings.items()])
    measure = {"name": "Kendall's tau-b, over everyone", "actual": tau, "chance": 0}
    return {
        "kind": "positions",
        "rows": [
            {"name": name, "said": ratings.get(name), "value": degree[name]}
            for name in side.shown
            if name in degree
        ],
        "measures": None if side.wave.sample else [measure],
    }


def _answers(side: Side) -> list[dict[str, int]]:
    answers = usable_answers(side.wave, side.question)
    return [given for name, given in answers.items() if side.respondent in (None, name)]


def _from_own_ties(study: ScoredFolder, side: Side, truth: Truth) -> Json:
    scores = (
        study.scorer.ego_score(side.wave, truth, side.question, name)
        for name, given in usable_answers(side.wave, side.question).items()
        if given and side.respondent in (None, name)
    )
    return {"name": "The same, from own ties alone", "actual": mean(scores), "chance": 0}


def _measure(name: str, scores: Iterable[Tested | None], chance: float | None = None) -> Json:
    """`chance` is the exact expectation, where one is known. Otherwise the draws give it."""
    known = [score for score in scores if score]
    if chance is None:
        chance = mean(score.chance for score in known if score.chance is not None)
    return {"name": name, "actual": mean(score.value for score in known), "chance": chance}


def _majority_groups(answers: list[dict[str, int]]) -> Mapping[str, int]:
    """Communities of the pairs that most put together. One answer comes back as it is."""
    placed = sorted({name for groups in answers for name in groups})
    together = {
        (one, other): 1
        for one, other in combinations(placed, 2)
        if (mean(g[one] == g[other] for g in answers if one in g and other in g) or 0) > 0.5
    }
    return community_ids(tie_graph(placed, together))
