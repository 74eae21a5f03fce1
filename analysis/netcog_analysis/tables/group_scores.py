"""Perceived groups against many Louvain starts, and whether those starts agree."""

from netcog_analysis.base import network
from netcog_analysis.base.table import Row, Table
from netcog_analysis.base.vocabulary import COMMUNITY
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.partitions import (
    LOUVAIN_STARTS,
    NO_TIES,
    REWIRINGS,
    STABLE,
    STABLE_ARI,
    STARTS_DISAGREE,
    modularity_against_rewirings,
)
from netcog_analysis.measures.ranks import degree_betweenness_correlation
from netcog_analysis.measures.scorer import Scorer, usable_answers, weight_matrix
from netcog_analysis.measures.truths import Truth
from netcog_analysis.stats.uncertainty import INTERVAL_CAVEAT, mean
from netcog_analysis.tables import scored

_LOUVAIN = (
    f"Louvain runs from {LOUVAIN_STARTS} random starts, weighted by conversations. Each isolate is "
    "a community of its own."
)
_ARI = (
    "Adjusted Rand index with each start, averaged, over the names that were placed. 0 is chance "
    "and 1 is the same partition"
)
_VERDICT = {
    "community_truth": f"{STABLE}; or there is no community truth to score, because the mean ARI "
    f"between starts is below {STABLE_ARI} ({STARTS_DISAGREE}) or nobody talked ({NO_TIES})"
}
_STABILITY = {"mean_pairwise_ari": "Mean ARI between two starts; 1 if all agree"}
_REASONS = {STARTS_DISAGREE: "the Louvain starts disagree", NO_TIES: "nobody talked"}


def group_tables(scorer: Scorer) -> list[Table]:
    rows: list[Row] = []
    summaries: list[Row] = []
    for wave, truth in scorer.waves_and_talk_truths(COMMUNITY):
        answers, scores = usable_answers(wave, COMMUNITY), scorer.group_scores(wave, truth)
        shared = {**scored.leading(scorer.folder, wave, truth), **_verdict(scorer, wave, truth)}
        n_groups = {name: len(set(groups.values())) or None for name, groups in answers.items()}
        rows += (
            {
                **shared,
                "respondent": respondent,
                "n_placed": len(groups),
                "n_missing": len(wave.roster) - len(groups),
                "n_groups": n_groups[respondent],
                **scored.score_cells("ari", scores[respondent], chance=0.0),
            }
            for respondent, groups in answers.items()
        )
        summaries.append(
            {
                **shared,
                **scored.coverage_cells(wave, answers),
                "mean_n_groups": mean(n_groups.values()),
                **scored.summary_cells("ari", scores, lowest=-1, chance=0.0),
                **scored.own_ties_cells(scorer, wave, truth, COMMUNITY),
            }
        )
    about = (
        f"Perceived groups against the true communities. {_LOUVAIN} Read no score as accuracy "
        f"unless community_truth is {STABLE}. {scored.null_statement(scorer.scoring)}"
    )
    return [
        Table(
            "scores_groups",
            about,
            {
                **scored.WAVE,
                **scored.TRUTH,
                **scored.RESPONDENT,
                "n_placed": "Names that were put in a group",
                "n_missing": "Names that were not",
                "n_groups": "Groups in the answer",
                "ari": _ARI,
                **scored.null_columns("ari"),
                **_VERDICT,
            },
            rows,
            needs=f"a wave that asks {COMMUNITY}, with the edge file of its step",
        ),
        Table(
            "scores_groups_summary",
            f"{about} {scored.MEAN_RULE} {INTERVAL_CAVEAT}",
            {
                **scored.WAVE,
                **scored.TRUTH,
                **scored.COVERAGE,
                "mean_n_groups": "Mean number of groups in an answer",
                **scored.summary_columns("ari", f"Mean over respondents. {_ARI}"),
                **_STABILITY,
                **_VERDICT,
                **scored.own_ties_columns("ari"),
            },
            summaries,
        ),
        _stability_table(scorer),
    ]


def group_notes(scorer: Scorer) -> list[str]:
    return [
        f"At step {wave.step} there is no community truth to score in "
        f"{f'the last {truth.window} steps' if truth.window else 'the conversations so far'}: "
        f"{_REASONS[verdict]}."
        for wave, truth in scorer.waves_and_talk_truths(COMMUNITY)
        if (verdict := scorer.communities(wave, truth).verdict) != STABLE
    ]


def _verdict(scorer: Scorer, wave: Wave, truth: Truth) -> Row:
    communities = scorer.communities(wave, truth)
    return {"mean_pairwise_ari": communities.stability, "community_truth": communities.verdict}


def _n_rewirings(scorer: Scorer) -> int:
    return min(REWIRINGS, scorer.scoring.permutations)


def _stability_table(scorer: Scorer) -> Table:
    distinct = {
        (wave.step, truth.window or 0): (wave, truth)
        for wave in scorer.folder.full_waves
        for truth in scorer.talk_truths(wave)
    }
    return Table(
        "truth_stability",
        f"Whether the true network of each surveyed step has communities to perceive. {_LOUVAIN} "
        f"The null is {_n_rewirings(scorer)} rewirings that keep every degree, with the counts "
        f"dealt out to their ties at random and one start each. The seed is {scorer.scoring.seed}.",
        {
            "step": "The step of one or more waves",
            **scored.TRUTH,
            "n_agents": "Agents on the roster",
            "n_ties": "Pairs that talked",
            "n_isolates": "Agents with no tie; each counts as a community",
            "mean_n_communities": "Mean over the starts, isolates included",
            **_STABILITY,
            **_VERDICT,
            "modularity": "Mean weighted modularity over the starts",
            "modularity_rewired": "Its mean in the rewired graphs",
            "modularity_p": "(b + 1) / (B + 1), where b of the B rewired graphs are as modular. If "
            "it is large, the degrees alone explain the communities",
            "betweenness_degree_correlation": "Spearman's correlation of the two true measures",
        },
        [_stability_row(scorer, *distinct[key]) for key in sorted(distinct)],
    )


def _stability_row(scorer: Scorer, wave: Wave, truth: Truth) -> Row:
    graph = network.tie_graph(wave.roster, truth.counts)
    starts = scorer.communities(wave, truth).labels
    weights = weight_matrix(wave.roster, truth.counts)
    tested = modularity_against_rewirings(
        weights, starts, _n_rewirings(scorer), scorer.scoring.seed
    )
    return {
        **scored.leading(scorer.folder, wave, truth),
        **_verdict(scorer, wave, truth),
        "n_agents": len(wave.roster),
        "n_ties": len(truth.counts),
        "n_isolates": list(network.degrees(graph).values()).count(0),
        "mean_n_communities": mean(len(set(labels)) for labels in starts),
        "modularity": tested.value if tested else None,
        "modularity_rewired": tested.chance if tested else None,
        "modularity_p": tested.p if tested else None,
        "betweenness_degree_correlation": degree_betweenness_correlation(graph),
    }
