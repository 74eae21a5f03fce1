"""A grid of scores over the waves, with chance levels: the form of figures 2 and 3."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, product

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from netcog_analysis.base.table import Row
from netcog_analysis.data.waves import Wave
from netcog_analysis.present.figures import style
from netcog_analysis.present.figures.runs import SHARED, SHARED_COLOUR, Run, Slot, slots
from netcog_analysis.stats.uncertainty import Estimate

_MIN_PANEL_WIDTH = 1.5
_SPREAD = 0.7  # the share of a slot that its runs are spread over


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
    is_signed: bool = False


def draw_grid(
    runs: Sequence[Run],
    points: Sequence[Point],
    subjects: Mapping[str, str],
    metrics: Mapping[str, Metric],
    width: float,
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
    figure = style.new_figure(width, height, legend)
    grid = figure.subplots(n_rows, n_columns, sharex=True, squeeze=False)

    for (i, subject), (j, metric) in product(enumerate(shown), enumerate(metrics)):
        axes = grid[j, i] if subjects_across else grid[i, j]
        of_metric = [point for point in points if point.metric == metric]
        of_panel = [point for point in of_metric if point.subject == subject]
        _draw_panel(axes, runs, timeline, of_panel)
        _draw_chance(axes, runs, timeline, of_panel)
        for place in shocks:
            axes.axvline(place, color=style.GREY, linestyle=":", linewidth=0.8, zorder=0)
        axes.set_ylim(_limits(metrics[metric], of_metric))
        if j == 0 or not subjects_across:
            axes.set_title(style.wrap(subjects[subject], panel_width + 0.1))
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
        offset = style.dodge(place, len(runs), _SPREAD)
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


def _draw_chance(
    axes: Axes, runs: Sequence[Run], timeline: Sequence[Slot], points: Sequence[Point]
) -> None:
    """Draw the chance level: one line if all waves share it, or else separate dashes."""
    chances = {point.wave: point.chance for point in points if point.chance is not None}
    dashes = partial(axes.hlines, linestyles="dashed", linewidths=0.7, zorder=1)
    if len(set(chances.values())) == 1:
        dashes(max(chances.values()), -0.5, len(timeline) - 0.5, colors=style.GREY)
        return
    share = _SPREAD / max(len(runs), 3)
    for x, slot in enumerate(timeline):
        here = {run: chances[wave] for run, wave in slot.waves.items() if wave in chances}
        if len(set(here.values())) == 1:
            dashes(max(here.values()), x - 0.35, x + 0.35, colors=style.GREY)
            continue
        for run, chance in here.items():
            middle = x + style.dodge(runs.index(run), len(runs), _SPREAD)
            dashes(chance, middle - share / 2, middle + share / 2, colors=run.colour)


def _numbers(*values: float | None) -> list[float]:
    return [math.nan if value is None else value for value in values]


def _limits(metric: Metric, points: Sequence[Point]) -> tuple[float, float]:
    if metric.is_signed:
        return min(-0.05, *(1.1 * (point.estimate.low or 0) for point in points)), max(
            0.05, 1.1 * _highest(points)
        )
    # In a large town a share can be too small to see on the whole scale.
    is_whole_scale = metric.is_share and not all(point.wave.sample for point in points)
    return 0, 1.06 if is_whole_scale else 1.1 * _highest(points)


def _highest(points: Sequence[Point]) -> float:
    drawn = ((point.estimate.value, point.estimate.high, point.chance) for point in points)
    return max((value for values in drawn for value in values if value), default=1)


def _shock_places(runs: Sequence[Run], timeline: Sequence[Slot]) -> set[float]:
    """Return the x position of each shock that falls between two waves."""
    steps = {shock.step for run in runs for shock in run.folder.shocks}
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
