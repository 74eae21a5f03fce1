"""The cells that the shock audit compares, each computed for a single wave."""

from statistics import median

from netcog_analysis.base import network
from netcog_analysis.base.table import Cell, Row, pick, renamed
from netcog_analysis.base.vocabulary import CENTRALITY, SELF_POSITION, TIE_QUESTIONS, Scope
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.network_shape import describe, position
from netcog_analysis.measures.ranks import score_ranks, self_rank_error, self_ratings
from netcog_analysis.measures.reference_ties import score_ties, total
from netcog_analysis.stats.uncertainty import mean, ratio
from netcog_analysis.tables import columns

_COUNTED_QUESTIONS = (*TIE_QUESTIONS, CENTRALITY, SELF_POSITION)

CENTRALITY_COLUMNS = {
    "actual_top_degree_agent": "The agent with the most ties; among equals, the first by name",
    "actual_top_degree": "That agent's ties",
    "centrality_mean_abs_rank_error": "Mean distance between perceived rank and degree rank",
    "centrality_actual_top_mean_perceived_rank": "Mean rank given to the top agent",
    "centrality_top1_hit_rate": "Share of respondents who ranked the top agent first",
    "centrality_top3_hit_rate": "Share who ranked the top agent among the first three",
    "centrality_fail_safe_rows": "Ranking rows flagged as failed answers",
    "self_position_mean_value": "Mean self-rating, from 1 to 5 (most connected)",
    "self_position_mean_abs_rank_error": "Mean distance between rank by self-rating and by degree",
    "self_position_fail_safe_rows": "Self-ratings flagged as failed answers",
}
QUALITY_COLUMNS = {
    "n_rows": "Rows in the wave",
    **{
        name: meaning
        for question in _COUNTED_QUESTIONS
        for name, meaning in {
            f"n_{question}_rows": f"Rows of {question}",
            f"{question}_fail_safe_rate": f"Share of {question} rows flagged as failed answers",
        }.items()
    },
    "retrieval_calls": "Lines in the wave's retrieval diagnostics",
    "mean_n_candidates": "Mean number of memories searched",
    "median_n_candidates": "Median number of memories searched",
    "mean_n_returned": "Mean number of memories returned",
    "median_n_returned": "Median number of memories returned",
    "zero_return_rate": "Share of retrievals that returned nothing",
    "micro_query_target_mention_rate": "Of the memories returned for questions about one person, "
    "the share that name that person",
}
GRAPH_COLUMNS = {
    **pick(columns.LEADERS, "top3_degree", "top3_betweenness", "hub", "broker"),
    **columns.SIZE,
    **pick(columns.LEADERS, "max_degree", "max_betweenness", "hub_eq_broker"),
    **columns.STRUCTURE,
    "target_degree": "The shocked agent's ties",
    "target_betweenness": "The shocked agent's betweenness",
    "target_betweenness_rank": "Its rank; equal scores go by name",
    "target_incident_edges": "Ties that touch the shocked agent",
    "target_incident_bridge_edges": "Those of them whose loss would split a component",
}


def tie_cells(folder: SurveyFolder, wave: Wave, question: str, layer_name: str) -> Row:
    layer = folder.layers(wave).get(layer_name)
    if wave.sample:
        return dict.fromkeys(total([]).cells())
    return total(score_ties(wave, question, layer).values()).cells() if layer else {}


def centrality_cells(wave: Wave) -> Row:
    if wave.sample:
        return {}
    ratings = self_ratings(wave, with_fail_safes=True)
    cells: dict[str, Cell] = {
        "centrality_fail_safe_rows": sum(failure_flags(wave, CENTRALITY)),
        "self_position_mean_value": mean(ratings.values()),
        "self_position_fail_safe_rows": sum(failure_flags(wave, SELF_POSITION)),
    }
    if wave.edges is None:
        return cells
    degrees = network.degrees(wave.edges.graph())
    top = network.ranking(degrees)[0]
    scores = score_ranks(wave, CENTRALITY, degrees).values()
    return {
        **cells,
        "actual_top_degree_agent": top,
        "actual_top_degree": degrees[top],
        "centrality_mean_abs_rank_error": mean(error for one in scores for error in one.errors),
        "centrality_actual_top_mean_perceived_rank": mean(one.rank_of_top for one in scores),
        "centrality_top1_hit_rate": mean(one.hit(1) for one in scores),
        "centrality_top3_hit_rate": mean(one.hit(3) for one in scores),
        "self_position_mean_abs_rank_error": self_rank_error(ratings, degrees),
    }


def quality_cells(folder: SurveyFolder, wave: Wave) -> Row:
    cells: dict[str, Cell] = {"n_rows": len(wave.answers)}
    for question in _COUNTED_QUESTIONS:
        flags = failure_flags(wave, question)
        cells[f"n_{question}_rows"] = len(flags)
        cells[f"{question}_fail_safe_rate"] = mean(flags)
    calls = folder.retrievals(wave)
    if calls is None:
        return cells
    return {
        **cells,
        "retrieval_calls": len(calls.n_returned),
        "mean_n_candidates": mean(calls.n_candidates),
        "median_n_candidates": float(median(calls.n_candidates)),
        "mean_n_returned": mean(calls.n_returned),
        "median_n_returned": float(median(calls.n_returned)),
        "zero_return_rate": mean(n == 0 for n in calls.n_returned),
        "micro_query_target_mention_rate": ratio(calls.n_mentioning, calls.n_about_someone),
    }


def target_graph_cells(wave: Wave, scope: Scope, target: str, *, without_target: bool) -> Row:
    if wave.edges is None:
        return {}
    graph = wave.edges.graph(scope)
    if without_target:
        graph.remove_nodes_from([target])
    return {**describe(graph, scope), **renamed(position(graph, target), "target_{}")}


def failure_flags(wave: Wave, question: str) -> list[bool]:
    return [row.is_fail_safe for rows in wave.answers_to(question).values() for row in rows]
