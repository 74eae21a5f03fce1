"""A sampled wave on the page: one respondent's list, beside the whole wave's weighted scores."""

from netcog.viewing.perception.choice import Side
from netcog.viewing.query import Json
from netcog_analysis.base.network import degrees, tie_graph
from netcog_analysis.base.vocabulary import ALL_TIE_QUESTIONS, COMMUNITY, SELF_POSITION
from netcog_analysis.measures.groups import community_ids
from netcog_analysis.measures.ranks import true_scores
from netcog_analysis.measures.sampled import people
from netcog_analysis.measures.sampled.ties import TieAnswers
from netcog_analysis.measures.sampled.wording import how_sampled
from netcog_analysis.measures.truths import Truth
from netcog_analysis.stats.confusion import OWN, THIRD_PARTY
from netcog_analysis.stats.sample_estimates import Score

_TIE_MEASURES = {"mcc": "MCC", "hit_rate": "Hit rate", "false_alarm_rate": "False alarms"}
_SCOPES = {THIRD_PARTY: "third-party", OWN: "own"}


def weighted_measures(side: Side, truth: Truth) -> list[Json]:
    return [
        {"name": name, "actual": found.value, "low": found.low, "high": found.high}
        for name, score in _scores(side, truth).items()
        if (found := score.estimate(-1, 1))
    ]


def sample_notes(side: Side) -> list[str]:
    shown = (
        "Only the respondents are shown."
        if side.question == SELF_POSITION
        else f"Only the people on {side.respondent}'s list are shown, and counts and ranks are "
        "among them. The list has more ties than the town at large, so a respondent has no scores "
        "of their own, and there is no consensus."
    )
    return [how_sampled(side.wave), shown]


def _scores(side: Side, truth: Truth) -> dict[str, Score]:
    wave, question = side.wave, side.question
    if question in ALL_TIE_QUESTIONS:
        answers = TieAnswers(wave, question, truth.counts)
        return {
            f"{_TIE_MEASURES[name]}, {words}": score
            for scope, words in _SCOPES.items()
            for name, score in answers.scores(scope).items()
            if name in _TIE_MEASURES
        }
    graph = tie_graph(wave.roster, truth.counts)
    if question == COMMUNITY:
        return {"Adjusted Rand index": people.groups_ari(wave, community_ids(graph))}
    if question == SELF_POSITION:
        return {"Kendall's tau-b": people.own_position_tau(wave, degrees(graph))}
    return {"Kendall's tau-b": people.ranking_tau(wave, question, true_scores(graph, question))}
