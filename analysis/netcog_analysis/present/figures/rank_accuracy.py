"""Figure 3: how well the respondents rank the town by centrality and by bridging."""

from collections.abc import Iterator, Sequence

from netcog_analysis.base.table import Table
from netcog_analysis.base.vocabulary import BRIDGE, CENTRALITY
from netcog_analysis.measures.ranks import chance_rank_error, score_ranks, true_scores
from netcog_analysis.measures.sampled.people import ranking_tau
from netcog_analysis.measures.sampled.wording import interval_caveat
from netcog_analysis.present.figures import style
from netcog_analysis.present.figures.over_waves import Metric, Point, draw_grid
from netcog_analysis.present.figures.runs import Run
from netcog_analysis.stats.uncertainty import mean_of, proportion
from netcog_analysis.tables import columns

STEM = "fig3_centrality_bridge"
NEEDS = "a wave with centrality or bridge rankings, and the edge file of its step"

_QUESTIONS = {CENTRALITY: "Centrality (degree)", BRIDGE: "Bridge (betweenness)"}
_METRICS = {
    "mean_abs_rank_error": Metric("Mean rank error", is_share=False),
    "top1_hit_rate": Metric("Top agent ranked 1st"),
    "top3_hit_rate": Metric("Top agent in first 3"),
    "tau_b": Metric("Kendall's tau-b", is_signed=True),
}
_CAPTION = (
    "Perceived centrality against true degree, and perceived bridging against true betweenness, "
    "in the graph of all conversations so far: the mean distance between perceived and true rank "
    "(lower is better), and the share of respondents who put the truly top agent first, or among "
    "the first three. This is the reference study's scoring, so equal true scores are ordered by "
    "name. Dashes mark chance, the score of a random order. Knowing one's own ties is enough to "
    "beat it: scores_ranks_summary.csv tests for more. A sampled wave ranks only some names, so "
    "it shows Kendall's "
    "tau-b with the true order instead, where chance is 0."
)
_COLUMNS = {
    **style.RUN_COLUMN,
    **columns.WAVE,
    "question_type": " or ".join(_QUESTIONS),
    "metric": ", ".join(_METRICS),
    **style.ESTIMATE_COLUMNS,
    "chance": "The expected value for a random order",
}


def draw(runs: Sequence[Run], width: float) -> style.Plate | None:
    points = [point for run in runs for question in _QUESTIONS for point in _points(run, question)]
    if not points:
        return None
    metrics = {name: one for name, one in _METRICS.items() if any(p.metric == name for p in points)}
    caption = f"{_CAPTION} {interval_caveat(run.folder for run in runs)}"
    return style.Plate(
        draw_grid(runs, points, _QUESTIONS, metrics, width),
        Table(STEM, caption, _COLUMNS, [point.cells("question_type") for point in points]),
    )


def _points(run: Run, question: str) -> Iterator[Point]:
    for wave in run.folder.main_waves:
        if wave.edges is None:
            continue
        n, truth = len(wave.roster), true_scores(wave.edges.graph(), question)
        if wave.sample:
            if (tau := ranking_tau(wave, question, truth)).value is not None:
                yield Point(run, wave, question, "tau_b", tau.estimate(-1, 1), 0)
            continue
        scores = score_ranks(wave, question, truth)
        errors = mean_of({name: score.mean_error for name, score in scores.items()})
        if not errors.observations:
            continue
        error = errors.estimate(0, n - 1)
        yield Point(run, wave, question, "mean_abs_rank_error", error, chance_rank_error(n))
        for k in (1, 3):
            hits = proportion(score.hit(k) for score in scores.values())
            yield Point(run, wave, question, f"top{k}_hit_rate", hits, min(1.0, k / n))
