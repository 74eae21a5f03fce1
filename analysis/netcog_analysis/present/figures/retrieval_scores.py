"""Figure 5: the scores of the memories that the survey questions retrieved."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from netcog_analysis.base.table import Row, Table
from netcog_analysis.data.diagnostics import SCORE_KEYS
from netcog_analysis.data.waves import Wave
from netcog_analysis.present.figures import style
from netcog_analysis.present.figures.runs import SHARED, SHARED_COLOUR, Run, slots
from netcog_analysis.stats.uncertainty import Estimate
from netcog_analysis.tables import columns

STEM = "fig5_retrieval_diagnostics"
NEEDS = "a wave with retrieval diagnostics in which some memory was returned"

_BINS = 25
_TITLES = dict(zip(SCORE_KEYS, ("Recency", "Relevance", "Importance", "Final score"), strict=True))
_ONE_ROW_WIDTH = 5.5
_CAPTION = (
    "The scores of all memories that a wave's questions retrieved. Recency, relevance and "
    "importance are each scaled from 0 to 1 among the respondent's candidate memories, and the "
    "final score is their weighted sum. Each histogram shows shares of the wave's memories, on one "
    "scale within a panel. Under it, the point is the median and the line spans the middle half. "
    "A wave that all runs have in common is drawn once."
)
_COLUMNS = {
    **style.RUN_COLUMN,
    **columns.WAVE,
    "score": ", ".join(SCORE_KEYS),
    "n_memories": "Memories returned in the wave, counted once for each question",
    "lower_quartile": "A quarter of the wave's scores are below this",
    "median": "Half are below this",
    "upper_quartile": "Three quarters are below this",
    "bin_low": "Where the bin starts",
    "bin_high": "Where it ends",
    "share": "Share of the wave's memories in the bin",
}


@dataclass(frozen=True, eq=False)
class _Ridge:
    runs: tuple[Run, ...]
    wave: Wave
    scores: NDArray[np.float64]


def draw(runs: Sequence[Run], width: float) -> style.Plate | None:
    ridges = _ridges(runs)
    if not ridges:
        return None
    legend = style.run_keys([run for run in runs if any((run,) == one.runs for one in ridges)])
    if any(len(ridge.runs) > 1 for ridge in ridges):
        legend[f"wave shared by {SHARED}"] = style.key_line(SHARED_COLOUR, marker="o")
    n_rows = 1 if width >= _ONE_ROW_WIDTH else 2
    height = n_rows * (0.5 + max(0.9, 0.42 * len(ridges)))
    figure = style.new_figure(width, height, legend)
    grid = figure.subplots(n_rows, len(SCORE_KEYS) // n_rows, sharey=True, squeeze=False)
    rows = [
        row
        for key, axes in zip(SCORE_KEYS, grid.flat, strict=True)
        for row in _draw_panel(axes, key, ridges)
    ]
    labels = [f"{style.wrap(one.wave.id, 0.8)}\n(step {one.wave.step})" for one in ridges]
    grid[0, 0].set_yticks([0.3 - place for place in range(len(ridges))], labels)
    grid[0, 0].set_ylim(0.75 - len(ridges), 0.8)
    notes = tuple(
        f"Figure 5 leaves out wave {wave.id} of {run.label}: it has no retrieved memories on file."
        for run in runs
        for wave in run.folder.main_waves
        if _scores(run, wave) is None
    )
    return style.Plate(figure, Table(STEM, _CAPTION, _COLUMNS, rows), notes)


def _scores(run: Run, wave: Wave) -> NDArray[np.float64] | None:
    calls = run.folder.retrievals(wave)
    return calls.scores if calls and len(calls.scores) else None


def _ridges(runs: Sequence[Run]) -> list[_Ridge]:
    ridges = []
    for slot in slots(runs):
        each = [
            _Ridge((run,), wave, scores)
            for run, wave in slot.waves.items()
            if (scores := _scores(run, wave)) is not None
        ]
        if (
            slot.is_shared
            and each
            and all(np.array_equal(one.scores, each[0].scores) for one in each)
        ):
            each = [_Ridge(tuple(one.runs[0] for one in each), each[0].wave, each[0].scores)]
        ridges += each
    return ridges


def _draw_panel(axes: Axes, key: str, ridges: Sequence[_Ridge]) -> list[Row]:
    """Draw one score's histograms, and return the numbers that were drawn."""
    samples = [ridge.scores[:, SCORE_KEYS.index(key)] for ridge in ridges]
    low, high = min(0, *map(np.min, samples)), max(1, *map(np.max, samples))
    edges = np.linspace(low, high, _BINS + 1)
    histograms = [np.histogram(sample, edges)[0] / len(sample) for sample in samples]
    scale = 0.72 / max(map(np.max, histograms))
    rows: list[Row] = []
    for place, (ridge, sample, shares) in enumerate(zip(ridges, samples, histograms, strict=True)):
        run = ridge.runs[0]
        colour, marker = (SHARED_COLOUR, "o") if len(ridge.runs) > 1 else (run.colour, run.marker)
        lower, median, upper = map(float, np.quantile(sample, [0.25, 0.5, 0.75]))
        axes.stairs(shares * scale - place, edges, baseline=-place, fill=True, fc=colour, alpha=0.6)
        axes.axhline(-place, color="#CCCCCC", linewidth=0.4, zorder=0)
        spread = Estimate(median, lower, upper)
        style.draw_estimate(axes, -place - 0.11, spread, colour, sideways=True, marker=marker, ms=3)
        rows += [
            {
                "run": run.label,
                "wave_id": ridge.wave.id,
                "step": ridge.wave.step,
                "score": key,
                "n_memories": len(sample),
                "lower_quartile": lower,
                "median": median,
                "upper_quartile": upper,
                "bin_low": float(start),
                "bin_high": float(end),
                "share": float(share),
            }
            for run in ridge.runs
            for (start, end), share in zip(pairwise(edges), shares, strict=True)
        ]
    axes.set_title(_TITLES[key])
    axes.set_xlim(low - 0.02 * (high - low), high + 0.02 * (high - low))
    axes.locator_params(axis="x", nbins=3, steps=[1, 2, 5, 10])
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    return rows
