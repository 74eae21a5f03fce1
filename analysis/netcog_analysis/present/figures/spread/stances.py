"""Figure 9: each group's stance, over time."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from netcog_analysis.base.table import Row, Table
from netcog_analysis.data.spread_history import History
from netcog_analysis.measures.spread.named import moments
from netcog_analysis.measures.spread.opinions import by_group
from netcog_analysis.present.figures import style
from netcog_analysis.present.figures.runs import Run
from netcog_analysis.present.figures.spread import panels

STEM = "fig9_stances"
NEEDS = "a run in which somebody has a stance on a policy"

_CAPTION = (
    "Stance on the policy, by group, among those who have heard of it. A line is the group's mean, "
    "and its band holds the middle 80% of the members: it shows their spread, and is no interval. "
    "A line also moves as more people hear. Beyond the six largest, groups are grey."
)
_COLUMNS = {
    **style.RUN_COLUMN,
    "group": "The group. Empty for those who have none",
    **panels.TIME_COLUMNS,
    "n_with_stance": "How many of it have a stance",
    "mean": "Their mean stance, from -1 (against) to 1 (for)",
    "low": "Its 10th percentile",
    "high": "Its 90th percentile",
}


class _Point(NamedTuple):
    step: int
    n_with_stance: int
    mean: float
    low: float
    high: float


def draw(runs: Sequence[Run], width: float) -> style.Plate | None:
    histories = panels.histories(runs)
    courses = {run: lines for run, history in histories.items() if (lines := _lines(history))}
    if not courses:
        return None
    shown = [*courses][: panels.MOST_PANELS]
    colours, legend = (
        panels.group_colours(histories.values()),
        panels.group_keys(histories.values()),
    )
    figure, grid, inches = panels.panel_grid(len(shown), width, 2.4, legend)
    for axes, run in zip(grid, shown, strict=True):
        axes.axhline(0, color=style.GREY, linewidth=0.5, linestyle=":")
        for group, points in courses[run].items():
            steps, _, means, lows, highs = zip(*points, strict=True)
            if colours and group not in colours:
                axes.plot(steps, means, color=panels.OTHER_GROUPS, linewidth=0.5, zorder=1)
                continue
            colour = colours.get(group, "#333333")
            axes.fill_between(steps, lows, highs, color=colour, alpha=0.14, linewidth=0)
            axes.plot(steps, means, color=colour, marker="o", markevery=[-1], markersize=2.5)
        axes.set_yticks([-1, -0.5, 0, 0.5, 1], ["against", "\u22120.5", "0", "0.5", "for"])
        axes.set(title=style.wrap(run.key, inches - 1), ylim=(-1.04, 1.04), ylabel="Stance")
        panels.clock_axis(axes, histories[run], 0, histories[run].step, inches - 0.7)
    rows: list[Row] = [
        {
            "run": run.label,
            "group": group,
            **point._asdict(),
            "sim_time": str(histories[run].time_at(point.step)),
        }
        for run, lines in courses.items()
        for group, points in lines.items()
        for point in points
    ]
    notes = panels.left_out(STEM, len(courses))
    return style.Plate(figure, Table(STEM, _CAPTION, _COLUMNS, rows), notes)


def _lines(history: History) -> dict[str, list[_Point]]:
    lines = defaultdict(list)
    for moment in moments(history):
        for group, held in by_group(moment.held("stance"), history.groups).items():
            low, high = map(float, np.percentile(held, (10, 90)))
            lines[group].append(_Point(moment.step, len(held), float(np.mean(held)), low, high))
    return dict(sorted(lines.items()))
