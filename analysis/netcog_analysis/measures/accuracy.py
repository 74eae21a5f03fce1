"""One accuracy score for each instrument, on scales where 0 is chance and 1 is perfect.

These are netcog's own measures, so no failed answer is scored and no true tie is broken by name.
"""

from dataclasses import dataclass

from netcog_analysis.base.vocabulary import (
    ALL_TIE_QUESTIONS,
    BRIDGE,
    COMMUNITY,
    NATURAL_LAYER,
    SELF_POSITION,
)
from netcog_analysis.data.css import css_of_wave, tie_matrix
from netcog_analysis.data.folder import Layer, SurveyFolder
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.groups import community_ids, score_groups
from netcog_analysis.measures.ranks import self_ratings, tau_b, true_scores, values_by_name
from netcog_analysis.measures.sampled import people
from netcog_analysis.measures.sampled.ties import TieAnswers
from netcog_analysis.measures.truths import matching_layer
from netcog_analysis.measures.wave_ties import by_perceiver
from netcog_analysis.stats.confusion import ALL, confusion
from netcog_analysis.stats.sample_estimates import Score
from netcog_analysis.stats.uncertainty import Sample, mean_of

ACCURACY_MEANING = (
    "For the tie questions, the score is recall minus the false-positive rate, against the "
    "truth layer that matches the question. For the two rankings it is Kendall's tau-b with true "
    "degree or betweenness, and for groups the adjusted Rand index with the Louvain communities. "
    "Each is a mean over respondents. For own position it is tau-b between the self-ratings and "
    "true degree. On every scale 0 is chance and 1 is perfect. Unsure counts as no, and failed "
    "answers are left out. Knowing one's own ties is enough to score above 0 on rankings and "
    "groups."
)
ACCURACY_HEADING = "Each instrument's score, where 0 is chance"


@dataclass(frozen=True)
class Accuracy:
    measure: str
    truth: str
    sample: Sample | Score


def accuracy(folder: SurveyFolder, wave: Wave, instrument: str, scope: str = ALL) -> Accuracy:
    """Score one instrument. The sample is empty if it was not asked or has no truth."""
    if instrument in ALL_TIE_QUESTIONS:
        return _informedness(wave, instrument, matching_layer(folder, wave, instrument), scope)
    graph = wave.edges.graph() if wave.edges else None
    if instrument == COMMUNITY and graph and wave.sample:
        return Accuracy("ari", "louvain_communities", people.groups_ari(wave, community_ids(graph)))
    if instrument == COMMUNITY:
        groups = score_groups(wave, community_ids(graph), with_fail_safes=False) if graph else {}
        sample = mean_of({name: score.ari for name, score in groups.items()})
        return Accuracy("ari", "louvain_communities", sample)
    truth_name = "betweenness" if instrument == BRIDGE else "degree"
    if graph is None:
        return Accuracy("tau_b", truth_name, mean_of({}))
    truth = true_scores(graph, instrument)
    if wave.sample and instrument == SELF_POSITION:
        return Accuracy("tau_b", truth_name, people.own_position_tau(wave, truth))
    if wave.sample:
        return Accuracy("tau_b", truth_name, people.ranking_tau(wave, instrument, truth))
    if instrument == SELF_POSITION:
        rated = {name: (rating, truth[name]) for name, rating in self_ratings(wave).items()}
        return Accuracy("tau_b", truth_name, Sample(rated, tau_b))
    agreement = {
        respondent: tau_b([(-rank, truth[name]) for name, rank in values_by_name(rows).items()])
        for respondent, rows in wave.answers_to(instrument).items()
    }
    return Accuracy("tau_b", truth_name, mean_of(agreement))


def _informedness(wave: Wave, question: str, layer: Layer | None, scope: str) -> Accuracy:
    if layer is None:
        return Accuracy("recall_minus_fpr", NATURAL_LAYER[question], mean_of({}))
    if wave.sample:
        weighted = TieAnswers(wave, question, layer.ties).scores(scope)
        return Accuracy("recall_minus_fpr", layer.name, weighted["recall_minus_fpr"])
    css = css_of_wave(wave, question)
    counts = confusion(css, tie_matrix(css.roster, layer.ties), scope)
    each = by_perceiver(css, counts.hit_rate - counts.false_alarm_rate)
    return Accuracy("recall_minus_fpr", layer.name, mean_of(each))
