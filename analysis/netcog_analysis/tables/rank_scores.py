"""Rankings and self-ratings against true degree and betweenness, each beside chance."""

from netcog_analysis.base import network
from netcog_analysis.base.table import Row, Table
from netcog_analysis.base.vocabulary import BRIDGE, CENTRALITY, SELF_POSITION
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.ranks import degree_betweenness_correlation, self_ratings
from netcog_analysis.measures.scorer import Scorer, self_position_sample, usable_answers
from netcog_analysis.measures.truths import Truth
from netcog_analysis.stats.uncertainty import INTERVAL_CAVEAT, mean
from netcog_analysis.tables import scored

_ABOUT = (
    "centrality_rank against true degree, and bridge_rank against unweighted betweenness. Equal "
    "true values stay equal: none is ordered by name."
)
_LEADING = {**scored.WAVE, **scored.QUESTION, **scored.TRUTH}
_SCORES = {
    "tau_b": "Kendall's tau-b, over the names that were ranked; undefined if a side is constant",
    "top1": "1 if the first name has the highest true value",
    "top3": "Share of the first three names that can be among the true first three",
}
_BEST = {"tau_b_best": "The highest tau-b that a full ranking without ties can reach"}
_NEEDS = "a wave that asks {}, with the edge file of its step"


def rank_tables(scorer: Scorer) -> list[Table]:
    rows: list[Row] = []
    summaries: list[Row] = []
    for wave in scorer.folder.full_waves:
        for question in filter(wave.answers_to, (CENTRALITY, BRIDGE)):
            for truth in scorer.talk_truths(wave):
                each, summary = _rank_rows(scorer, wave, truth, question)
                rows += each
                summaries.append(summary)
    about = f"{_ABOUT} {scored.null_statement(scorer.scoring)}"
    by_respondent: dict[str, str] = {}
    of_mean: dict[str, str] = {}
    for name, meaning in _SCORES.items():
        by_respondent |= {name: meaning, **scored.null_columns(name)}
        of_mean |= scored.summary_columns(name, f"Mean over respondents. {meaning}")
    return [
        Table(
            "scores_ranks",
            about,
            {
                **_LEADING,
                **scored.RESPONDENT,
                "n_ranked": "Names with a usable rank",
                "n_missing": "Names without one",
                **by_respondent,
                **_BEST,
            },
            rows,
            needs=_NEEDS.format(f"{CENTRALITY} or {BRIDGE}"),
        ),
        Table(
            "scores_ranks_summary",
            f"{about} {scored.MEAN_RULE} {INTERVAL_CAVEAT}",
            {
                **_LEADING,
                **scored.COVERAGE,
                **of_mean,
                **_BEST,
                "n_tied_for_first": "Agents who share the highest true value",
                "betweenness_degree_correlation": "Spearman's correlation of the two true "
                "measures. If it is high, hub and broker are one question",
                **scored.own_ties_columns("tau_b"),
            },
            summaries,
        ),
        _self_position_table(scorer),
    ]


def _rank_rows(scorer: Scorer, wave: Wave, truth: Truth, question: str) -> tuple[list[Row], Row]:
    order, answers = scorer.true_order(wave, truth, question), usable_answers(wave, question)
    scores = {
        "tau_b": scorer.rank_scores(wave, truth, question),
        "top1": {respondent: order.top(1, ranks) for respondent, ranks in answers.items()},
        "top3": {respondent: order.top(3, ranks) for respondent, ranks in answers.items()},
    }
    exact_chance = {"tau_b": 0.0, "top1": order.n_tied_for_first / len(wave.roster)}
    shared: Row = {
        **scored.leading(scorer.folder, wave, truth),
        "question_type": question,
        "tau_b_best": order.best_tau_b,
    }
    rows: list[Row] = []
    for respondent, ranks in answers.items():
        row = {**shared, "respondent": respondent, "n_ranked": len(ranks)}
        row["n_missing"] = len(wave.roster) - len(ranks)
        for name, each in scores.items():
            row |= scored.score_cells(name, each[respondent], exact_chance.get(name))
        rows.append(row)
    graph = network.tie_graph(wave.roster, truth.counts)
    summary = {
        **shared,
        **scored.coverage_cells(wave, answers),
        "n_tied_for_first": order.n_tied_for_first,
        "betweenness_degree_correlation": degree_betweenness_correlation(graph),
        **scored.own_ties_cells(scorer, wave, truth, question),
    }
    for name, each in scores.items():
        lowest = -1 if name == "tau_b" else 0
        summary |= scored.summary_cells(name, each, lowest, exact_chance.get(name))
    return rows, summary


def _self_position_table(scorer: Scorer) -> Table:
    rows: list[Row] = []
    for wave, truth in scorer.waves_and_talk_truths(SELF_POSITION):
        ratings, asked = self_ratings(wave), len(wave.answers_to(SELF_POSITION))
        tested = scorer.true_order(wave, truth, SELF_POSITION).tau_b(ratings)
        rows.append(
            {
                **scored.leading(scorer.folder, wave, truth),
                "n_respondents": asked,
                "n_failed": asked - len(ratings),
                "coverage": len(ratings) / asked,
                "mean_rating": mean(ratings.values()),
                "n_distinct_ratings": len(set(ratings.values())),
                **scored.score_cells("tau_b", tested, chance=0.0),
                **scored.interval_cells("tau_b", self_position_sample(wave, truth).estimate(-1, 1)),
            }
        )
    return Table(
        "scores_self_position",
        "Whether those who rate themselves as better connected have more ties. "
        f"{scored.null_statement(scorer.scoring)} {INTERVAL_CAVEAT}",
        {
            **scored.WAVE,
            **scored.TRUTH,
            **scored.COVERAGE,
            "coverage": "Share of the respondents with a usable rating",
            "mean_rating": "Mean self-rating, from 1 to 5 (most connected)",
            "n_distinct_ratings": "Different ratings that were given",
            **scored.interval_columns(
                "tau_b",
                "Kendall's tau-b between rating and true degree; undefined if either is the same "
                "for everyone",
            ),
            **scored.null_columns("tau_b"),
        },
        rows,
        needs=_NEEDS.format(SELF_POSITION),
    )
