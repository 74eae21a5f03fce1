"""Figure 2: precision and recall of perceived ties, by truth layer and kind of pair."""

from collections.abc import Iterator, Sequence
from itertools import product

from netcog_analysis.base.table import Table
from netcog_analysis.base.vocabulary import INSTRUMENT_LABELS, LAYER_LABELS, TIE_QUESTIONS
from netcog_analysis.data.css import css_of_wave, tie_matrix
from netcog_analysis.data.folder import Layer
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.sampled.ties import TieAnswers
from netcog_analysis.measures.sampled.wording import interval_caveat
from netcog_analysis.present.figures import style
from netcog_analysis.present.figures.over_waves import Metric, Point, draw_grid
from netcog_analysis.present.figures.runs import Run
from netcog_analysis.stats.confusion import ALL, OWN, PAIR_SCOPES, THIRD_PARTY, confusion
from netcog_analysis.stats.uncertainty import Estimate, pooled
from netcog_analysis.tables import columns

STEM = "fig2_micro_tie_accuracy"
NEEDS = "a wave with tie answers, and background ties or the edge file of its step"

_Scores = Iterator[tuple[str, Estimate, float | None]]
"""Each metric, with its chance level."""
_SCOPES = {THIRD_PARTY: "third-party pairs", OWN: "own pairs"}
_METRICS = {
    f"{metric}_{scope}": Metric(f"{metric.capitalize()},\n{pairs}")
    for scope, pairs in _SCOPES.items()
    for metric in ("precision", "recall")
}


def draw(runs: Sequence[Run], width: float) -> style.Plate | None:
    """Draw the figure for the first of TIE_QUESTIONS that has scores."""
    for question in TIE_QUESTIONS:
        if points := [point for run in runs for point in _points(run, question)]:
            break
    else:
        return None
    asked = f"Question: {INSTRUMENT_LABELS[question].lower()}."
    caption = (
        f"Precision and recall of perceived ties against each truth layer. {asked} Own pairs "
        "include the respondent, and third-party pairs do not. Counts are pooled over "
        "respondents, and unsure counts as no. Dashes mark chance: "
        "the score if each respondent's yeses fell at random on the pairs that they answered. "
        f"{interval_caveat(run.folder for run in runs)}"
    )
    meanings = {
        **style.RUN_COLUMN,
        **columns.WAVE,
        **columns.TRUTH_LAYER,
        "metric": "precision or recall, with _third_party or _own after it. Without either, it is "
        "over all pairs and is not drawn",
        **style.ESTIMATE_COLUMNS,
        "chance": "The expected value if the same number of yeses fell at random",
    }
    return style.Plate(
        draw_grid(runs, points, LAYER_LABELS, _METRICS, width),
        Table(STEM, caption, meanings, [point.cells("truth_layer") for point in points]),
    )


def _points(run: Run, question: str) -> Iterator[Point]:
    for wave in (wave for wave in run.folder.main_waves if wave.answers_to(question)):
        score = _weighted if wave.sample else _pooled
        for layer, scope in product(run.folder.layers(wave).values(), PAIR_SCOPES):
            for metric, estimate, chance in score(wave, question, layer, scope):
                name = metric if scope == ALL else f"{metric}_{scope}"
                yield Point(run, wave, layer.name, name, estimate, chance)


def _weighted(wave: Wave, question: str, layer: Layer, scope: str) -> _Scores:
    scores = TieAnswers(wave, question, layer.ties).scores(scope)
    for metric, score, chance in (
        ("precision", scores["precision"], scores["density"].value),
        ("recall", scores["hit_rate"], scores["perceived_density"].value),
    ):
        if chance is not None:
            yield metric, score.estimate(), chance


def _pooled(wave: Wave, question: str, layer: Layer, scope: str) -> _Scores:
    css = css_of_wave(wave, question)
    counts = confusion(css, tie_matrix(css.roster, layer.ties), scope)
    if not counts.n_pairs.any():
        return
    for metric, whole in {
        "precision": counts.tp + counts.fp,
        "recall": counts.tp + counts.fn,
    }.items():
        hits, guess = (
            pooled({name: (part[row], whole[row]) for row, name in enumerate(css.perceivers)})
            for part in (counts.tp, counts.by_chance().tp)
        )
        yield metric, hits.estimate(0, 1), guess.value()
