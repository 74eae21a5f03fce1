"""The town as a whole: ranks, groups, and who talked in each window."""

from collections.abc import Iterator, Sequence

from netcog_analysis.base.numbers import UNDEFINED, Tables, count, number, percent, with_interval
from netcog_analysis.base.table import Row
from netcog_analysis.data.prose import duration
from netcog_analysis.data.waves import Wave
from netcog_analysis.present.report.page import Block
from netcog_analysis.present.report.sections.rows import (
    grid,
    label_of,
    p_cell,
    rows_of_waves,
    truth_of,
)


def whole_town(tables: Tables, waves: Sequence[Wave]) -> Iterator[Block]:
    def top(row: Row, key: str) -> str:
        return f"{number(row, key)} [{number(row, f'{key}_chance')}]"

    yield from grid(
        "Rankings, by Kendall's tau-b. Chance is 0; that of the top places is in brackets. Where "
        "betweenness follows degree closely, hub and broker are one question. The ego mind knows "
        "only its own ties.",
        "Question|True ties are|tau-b|p|Ego's tau-b|p, beyond own ties|"
        "Best possible|Top 1|Top 3|Betweenness with degree|Answered",
        (
            [
                *(label_of(row), truth_of(row), with_interval(row, "tau_b"), p_cell(row, "tau_b")),
                *(number(row, "ego_tau_b"), p_cell(row, "own_ties")),
                *(number(row, "tau_b_best"), top(row, "top1"), top(row, "top3")),
                *(number(row, "betweenness_degree_correlation"), percent(row, "coverage")),
            ]
            for row in rows_of_waves(tables, "scores_ranks_summary", waves)
        ),
        2,
    )
    yield from grid(
        "Own position: how the self-ratings order the respondents, against their true degree.",
        "Wave|True ties are|tau-b|p|Mean rating|Answered",
        (
            [
                *(str(row["wave_id"]), truth_of(row), with_interval(row, "tau_b")),
                *(p_cell(row, "tau_b"), number(row, "mean_rating"), percent(row, "coverage")),
            ]
            for row in rows_of_waves(tables, "scores_self_position", waves)
        ),
        2,
    )
    yield from grid(
        "Groups, by mean adjusted Rand index (ARI) over many Louvain starts. Chance is 0. Where "
        "the starts disagree with each other, there is no truth to score.",
        "Wave|True ties are|True groups are|ARI|p|Ego's ARI|p, beyond own ties|"
        "ARI between starts|Answered",
        (
            [
                *(
                    str(row["wave_id"]),
                    truth_of(row),
                    str(row["community_truth"]).replace("_", " "),
                ),
                *(with_interval(row, "ari"), p_cell(row, "ari")),
                *(number(row, "ego_ari"), p_cell(row, "own_ties")),
                *(number(row, "mean_pairwise_ari"), percent(row, "coverage")),
            ]
            for row in rows_of_waves(tables, "scores_groups_summary", waves)
        ),
        3,
    )


def windows(tables: Tables) -> Iterator[Block]:
    yield from grid(
        "Who talked within a window before each wave. A cumulative network never loses a tie, so "
        "a shock shows only here. The shocked agent is the latest to be isolated before the wave, "
        "or else the first.",
        "Question|Window|Shocked agent|Their degree|Ties|MCC, others' ties",
        (
            [
                label_of(row) if row.get("question_type") else str(row["wave_id"]),
                duration(count(row, "window_steps"))
                + ", reaching back before an isolation" * count(row, "spans_shock")
                + ", with a release in it" * count(row, "spans_release"),
                str(row.get("target_agent") or UNDEFINED),
                *(number(row, "target_degree", 0), number(row, "n_ties", 0)),
                with_interval(row, "third_party_mcc"),
            ]
            for row in tables.where("scores_by_window")
        ),
        3,
    )
