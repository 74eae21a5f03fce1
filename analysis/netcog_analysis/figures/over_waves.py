"""A grid of scores over the waves, with chance levels: the form of figures 2 and 3."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from netcog_analysis.figures import style
from netcog_analysis.figures.runs import SHARED, SHARED_COLOUR, Run, Slot, slots
from netcog_analysis.reading.waves import Wave
from netcog_analysis.scores.uncertainty import Estimate
from netcog_analysis.tables.table import Row

_MIN_PANEL_WIDTH = 1.5


@dataclass(frozen=True)
class Point:
    run: Run
    wave: Wave
    subject: str
    metric: str
    estimate: Estimate
    chance: float | None

    def cells(self, subject_column: str) -> Row:
        return {
            "run": self.run.label,
            "wave_id": self.wave.id,
            "step": self.wave.step,
            subject_column: self.subject,
            "metric": self.metric,
            **style.estimate_cells(self.estimate),
            "chance": self.chance,
        }


@dataclass(frozen=True)
class Metric:
    label: str
    is_share: bool = True


def draw_grid(
    runs: Sequence[Run],
    points: Sequence[Point],
    subjects: Mapping[str, str],
    metrics: Mapping[str, Metric],
    width: float,
    footer: str,
) -> Figure:
    """A panel for each subject and metric. The longer side of the grid runs across if it fits."""
    drawn = {point.wave for point in points}
    timeline = [slot for slot in slots(runs) if drawn & set(slot.waves.values())]
    shown = [name for name in subjects if any(point.subject == name for point in points)]
    few, many = sorted((len(shown), len(metrics)))
    n_columns = many if width / many >= _MIN_PANEL_WIDTH else few
    n_rows = len(shown) * len(metrics) // n_columns
    subjects_across = n_columns == len(shown)
    panel_width = width / n_columns - 0.45

    legend = style.run_keys([run for run in runs if any(point.run is run for point in points)])
    if any(slot.is_shared for slot in timeline):
        legend[f"wave shared by {SHARED}"] = style.key_line(SHARED_COLOUR, marker="o", ls="")
    legend["chance"] = style.key_line(style.GREY, linestyle="--", linewidth=0.8)
    shocks = _shock_places(runs, timeline)
    if shocks:
        legend["shock"] = style.key_line(style.GREY, linestyle=":", linewidth=0.8)
    labels, is_slanted = _tick_labels(timeline, panel_width)
    height = n_rows * min(2.0, max(1.35, 0.9 * panel_width)) + (0.6 if is_slanted else 0.3)
    figure = style.new_figure(width, height, legend, footer)
    grid = figure.subplots(n_rows, n_columns, sharex=True, squeeze=False)

    for (i, subject), (j, metric) in product(enumerate(shown), enumerate(metrics)):
        axes = grid[j, i] if subjects_across else grid[i, j]
        of_metric = [point for point in points if point.metric == metric]
        _draw_panel(axes, runs, timeline, [one for one in of_metric if one.subject == subject])
        for place in shocks:
            axes.axvline(place, color=style.GREY, linestyle=":", linewidth=0.8, zorder=0)
        axes.set_ylim(0, 1 if metrics[metric].is_share else 1.1 * _highest(of_metric))
        if j == 0 or not subjects_across:
            axes.set_title(style.wrap(subjects[subject], panel_width + 0.2))
        if i == 0 or not subjects_across:
            axes.set_ylabel(metrics[metric].label)
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if is_slanted else {}
    for axes in grid[-1]:
        axes.set_xlim(-0.5, len(timeline) - 0.5)
        axes.set_xticks(range(len(timeline)), labels, **slant)
        axes.set_xlabel("Wave (step)")
    figure.align_ylabels()
    return figure


def _draw_panel(
    axes: Axes, runs: Sequence[Run], timeline: Sequence[Slot], points: Sequence[Point]
) -> None:
    by_wave = {point.wave: point for point in points}
    for place, run in enumerate(runs):
        offset = style.dodge(place, len(runs), 0.5)
        series = [
            (x if slot.is_shared else x + offset, slot.is_shared, by_wave[slot.waves[run]])
            for x, slot in enumerate(timeline)
            if slot.waves.get(run) in by_wave
        ]
        for (x0, _, earlier), (x1, is_shared, later) in pairwise(series):
            colour = SHARED_COLOUR if is_shared else run.colour
            axes.plot(
                [x0, x1], _numbers(earlier.estimate.value, later.estimate.value), color=colour
            )
        for x, is_shared, point in series:
            colour, marker = (SHARED_COLOUR, "o") if is_shared else (run.colour, run.marker)
            style.draw_estimate(axes, x, point.estimate, colour, marker=marker)
            # Chance depends on the wave's truth and answers, so each wave has a line of its own.
            middle = round(x)
            axes.plot(
                [middle - 0.4, middle + 0.4],
                _numbers(point.chance, point.chance),
                color=colour,
                linestyle=(3 * place * (not is_shared), (3, 2)),
                linewidth=0.7,
                zorder=1,
            )


def _numbers(*values: float | None) -> list[float]:
    return [math.nan if value is None else value for value in values]


def _highest(points: Sequence[Point]) -> float:
    drawn = ((point.estimate.value, point.estimate.high, point.chance) for point in points)
    return max((value for values in drawn for value in values if value), default=1)


def _shock_places(runs: Sequence[Run], timeline: Sequence[Slot]) -> set[float]:
    """Just after the last wave that precedes each shock, if a wave follows it."""
    steps = {run.folder.shock.step for run in runs if run.folder.shock}
    counts = {sum(slot.step <= step for slot in timeline) for step in steps}
    return {count - 0.5 for count in counts if 0 < count < len(timeline)}


def _tick_labels(timeline: Sequence[Slot], panel_width: float) -> tuple[list[str], bool]:
    """The labels, and whether they must be slanted. Steps alone stand in for crowded names."""
    room = panel_width / len(timeline)
    steps = [str(slot.step) for slot in timeline]
    named = [
        step if slot.label == step else f"{slot.label}\n({step})"
        for slot, step in zip(timeline, steps, strict=True)
    ]
    for labels in (named, steps):
        if all(style.text_width(line) <= room for one in labels for line in one.splitlines()):
            return labels, False
    stride = math.ceil(0.13 / room)
    return [step if place % stride == 0 else "" for place, step in enumerate(steps)], True
