"""The reference study's five `analysis_*.csv` tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict

from netcog_analysis.base import network
from netcog_analysis.base.table import Row, Table
from netcog_analysis.base.vocabulary import ANY_TIE, BRIDGE, CONSTRUCTS, OBSERVED, OVERALL
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.groups import community_ids, score_groups
from netcog_analysis.measures.ranks import score_ranks
from netcog_analysis.measures.reference_ties import score_ties, total
from netcog_analysis.stats.uncertainty import mean
from netcog_analysis.tables import columns

_TIE_RULES = (
    "Each unordered pair counts once, the respondent's own pairs too. A pair is perceived as tied "
    "if the answer in either direction is 1. Failed and unsure answers are dropped, and a pair "
    "with no other answer is skipped. __overall__ sums the counts and then takes the ratios."
)
_MEAN_RULE = "__overall__ has the means of the defined values and the sum of n_fail_safe."
_TRUTH_DEFINITION = {"truth_definition": "The true graph: all conversations, or the last 8 hours"}
_EXPECTED = {"n_expected": "Agents on the roster"}
_NEEDS_EDGES = "with the edge file of its step"


def accuracy_tables(folder: SurveyFolder) -> list[Table]:
    any_tie = [row for wave in folder.full_waves for row in tie_rows(folder, wave, [ANY_TIE])]
    constructs = [row for wave in folder.full_waves for row in tie_rows(folder, wave, CONSTRUCTS)]
    any_truth = "a wave, and background ties or the edge file of its step"
    return [
        Table(
            "analysis_micro_tie_metrics",
            f"Answers on any connection ({ANY_TIE}) against who has talked. {_TIE_RULES}",
            {**columns.WAVE, **columns.RESPONDENT, **columns.TIE_SCORE},
            [row for row in any_tie if row["truth_layer"] == OBSERVED],
            needs=f"a wave {_NEEDS_EDGES}",
        ),
        Table(
            "analysis_micro_tie_metrics_by_truth",
            f"Answers on any connection ({ANY_TIE}) against each truth layer. {_TIE_RULES}",
            {
                **columns.WAVE,
                **columns.TRUTH_LAYER,
                "truth_file": "The files that the layer comes from, joined by +",
                **columns.RESPONDENT,
                **columns.TIE_SCORE,
            },
            any_tie,
            needs=any_truth,
        ),
        Table(
            "analysis_micro_tie_by_construct",
            "The three narrower tie questions against each truth layer. Interaction matches "
            "conversations, personal bond matches background ties, and same circle matches their "
            f"union. {_TIE_RULES}",
            {
                **columns.WAVE,
                **columns.CONSTRUCT,
                **columns.TRUTH_LAYER,
                **columns.RESPONDENT,
                **columns.CONSTRUCT_SCORE,
            },
            constructs,
            needs=any_truth,
        ),
        _bridge_table(folder),
        _community_table(folder),
    ]


def tie_rows(folder: SurveyFolder, wave: Wave, questions: Sequence[str]) -> Iterator[Row]:
    """A block for each question and layer: the respondents, then `__overall__`."""
    for question in questions:
        for layer in folder.layers(wave).values():
            scores = score_ties(wave, question, layer)
            for respondent, score in [*scores.items(), (OVERALL, total(scores.values()))]:
                yield {
                    "wave_id": wave.id,
                    "step": wave.step,
                    "construct": question,
                    "truth_layer": layer.name,
                    "truth_file": layer.files,
                    "respondent": respondent,
                    **score.cells(),
                }


def _bridge_table(folder: SurveyFolder) -> Table:
    rows: list[Row] = []
    for wave in folder.full_waves:
        if wave.edges is None:
            continue
        for scope in folder.scopes:
            truth = network.betweenness(wave.edges.graph(scope))
            top = network.ranking(truth)[0]
            scores = {
                respondent: {
                    "perceived_rank_of_actual_top_broker": score.rank_of_top,
                    "bridge_top1_hit": score.hit(1),
                    "bridge_top3_hit": score.hit(3),
                    "bridge_mean_abs_rank_error": score.mean_error,
                    "n_ranked": len(score.errors),
                    "n_fail_safe": score.n_fail_safe,
                }
                for respondent, score in score_ranks(wave, BRIDGE, truth).items()
            }
            facts: Row = {"actual_top_broker": top, "actual_top_betweenness": truth[top]}
            rows += _block(wave, scope.bridge_definition, facts, scores)
    return Table(
        "analysis_bridge_rank_metrics",
        "Rankings of who links separate groups, against true betweenness. Equal true scores are "
        f"ordered by name. Failed answers are dropped. {_MEAN_RULE}",
        {
            **columns.WAVE,
            **_TRUTH_DEFINITION,
            **columns.RESPONDENT,
            "actual_top_broker": "The agent of true rank 1, even when every score is 0",
            "actual_top_betweenness": "That agent's unweighted, normalised betweenness",
            "perceived_rank_of_actual_top_broker": "Where the respondent ranked that agent",
            "bridge_top1_hit": "1 if first",
            "bridge_top3_hit": "1 if among the first three",
            "bridge_mean_abs_rank_error": "Mean distance between perceived and true rank",
            "n_ranked": "Agents that the respondent ranked",
            **_EXPECTED,
            **columns.FAIL_SAFE,
        },
        rows,
        needs=f"a wave that asks bridge_rank, {_NEEDS_EDGES}",
    )


def _community_table(folder: SurveyFolder) -> Table:
    rows: list[Row] = []
    for wave in folder.full_waves:
        if wave.edges is None:
            continue
        for scope in folder.scopes:
            truth = community_ids(wave.edges.graph(scope))
            groups = score_groups(wave, truth, with_fail_safes=True)
            scores = {respondent: asdict(score) for respondent, score in groups.items()}
            facts = {"n_actual_groups": max(truth.values())}
            rows += _block(wave, scope.community_definition, facts, scores)
    return Table(
        "analysis_community_group_metrics",
        "Perceived groups against Louvain communities (seed 42, weighted by conversations). Names "
        "that were not placed are left out of both. A failed answer that was filled in as one "
        f"group is scored, as in the reference study; an empty one is not. {_MEAN_RULE}",
        {
            **columns.WAVE,
            **_TRUTH_DEFINITION,
            **columns.RESPONDENT,
            "n_perceived_groups": "Groups in the answer",
            "n_actual_groups": "Louvain communities; an isolate is one",
            "nmi": "Mutual information over the mean of the two entropies",
            "ari": "Adjusted Rand index: 0 is chance, 1 is the same partition",
            "n_agents_placed": "Agents that the respondent put in a group",
            **_EXPECTED,
            **columns.FAIL_SAFE,
        },
        rows,
        needs=f"a wave that asks community_group, {_NEEDS_EDGES}",
    )


def _block(
    wave: Wave, definition: str, facts: Row, scores: Mapping[str, Mapping[str, float | None]]
) -> list[Row]:
    """The respondents' rows and their `__overall__`. Nothing if the question was not asked."""
    if not scores:
        return []
    each = list(scores.values())
    overall = {column: mean(score[column] for score in each) for column in each[0]}
    overall["n_fail_safe"] = sum(score["n_fail_safe"] or 0 for score in each)
    shared: Row = {
        "wave_id": wave.id,
        "step": wave.step,
        "truth_definition": definition,
        "n_expected": len(wave.roster),
        **facts,
    }
    return [
        {**shared, "respondent": respondent, **score}
        for respondent, score in [*scores.items(), (OVERALL, overall)]
    ]
