"""Figure 2: precision and recall of perceived ties, by truth layer."""

from collections.abc import Iterator, Sequence

from netcog_analysis.css.confusion import ALL
from netcog_analysis.figures import style
from netcog_analysis.figures.over_waves import Metric, Point, draw_grid
from netcog_analysis.figures.runs import Run
from netcog_analysis.reading.folder import Layer
from netcog_analysis.reading.waves import Wave
from netcog_analysis.sampled.ties import TieAnswers
from netcog_analysis.sampled.wording import bars, interval_caveat
from netcog_analysis.scores.ties import score_ties
from netcog_analysis.scores.uncertainty import pooled
from netcog_analysis.tables import columns
from netcog_analysis.tables.table import Table
from netcog_analysis.vocabulary import INSTRUMENT_LABELS, LAYER_LABELS, TIE_QUESTIONS

STEM = "fig2_micro_tie_accuracy"
NEEDS = "a wave with tie answers, and background ties or the edge file of its step"

_METRICS = {"precision": Metric("Precision"), "recall": Metric("Recall")}


def draw(runs: Sequence[Run], width: float, minds: str) -> style.Plate | None:
    """Of the question on any connection, or else of the first tie question that was asked."""
    for question in TIE_QUESTIONS:
        if points := [point for run in runs for point in _points(run, question)]:
            break
    else:
        return None
    asked = f"Question: {INSTRUMENT_LABELS[question].lower()}."
    footer = f"{asked} {bars(run.folder for run in runs)}. {minds}"
    caption = (
        f"Precision and recall of perceived ties against each truth layer. {asked} Counts are "
        "pooled over respondents, as in the __overall__ rows of the tables. Dashes mark chance: "
        "the score if each respondent's yeses fell at random on the pairs that they answered. "
        f"{interval_caveat(run.folder for run in runs)}"
    )
    meanings = {
        **style.RUN_COLUMN,
        **columns.WAVE,
        **columns.TRUTH_LAYER,
        "metric": "precision or recall",
        **style.ESTIMATE_COLUMNS,
        "chance": "The expected value if the same number of yeses fell at random",
    }
    return style.Plate(
        draw_grid(runs, points, LAYER_LABELS, _METRICS, width, footer),
        Table(STEM, caption, meanings, [point.cells("truth_layer") for point in points]),
    )


def _weighted_points(run: Run, wave: Wave, question: str, layer: Layer) -> Iterator[Point]:
    scores = TieAnswers(wave, question, layer.ties).scores(ALL)
    for metric, score, chance in (
        ("precision", scores["precision"], scores["density"].value),
        ("recall", scores["hit_rate"], scores["perceived_density"].value),
    ):
        if chance is not None:
            yield Point(run, wave, layer.name, metric, score.estimate(), chance)


def _points(run: Run, question: str) -> Iterator[Point]:
    for wave in run.folder.main_waves:
        for layer in run.folder.layers(wave).values():
            if wave.sample:
                yield from _weighted_points(run, wave, question, layer)
                continue
            scores = score_ties(wave, question, layer)
            if not any(score.n_pairs for score in scores.values()):
                continue
            for metric, wholes in {
                "precision": {name: one.tp + one.fp for name, one in scores.items()},
                "recall": {name: one.tp + one.fn for name, one in scores.items()},
            }.items():
                hits = pooled({name: (scores[name].tp, n) for name, n in wholes.items()})
                guess = pooled({name: (scores[name].guessed_tp, n) for name, n in wholes.items()})
                yield Point(run, wave, layer.name, metric, hits.estimate(0, 1), guess.value())
