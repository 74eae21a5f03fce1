"""Figure 11: what a run's systems have measured, over time."""

from collections.abc import Sequence

from netcog_analysis.base.measure_names import label_of
from netcog_analysis.base.table import Row, Table
from netcog_analysis.present.figures import style
from netcog_analysis.present.figures.runs import Run
from netcog_analysis.present.figures.spread import panels

STEM = "fig11_system_measures"
NEEDS = ""

_CAPTION = "What each system measured. A value holds until it next changes."
_COLUMNS = {
    **style.RUN_COLUMN,
    "measure": "The system's name, then the measure's",
    "step": "A step at which it changed, or the run's last",
    "value": "Its value from then on",
}


def draw(runs: Sequence[Run], width: float) -> style.Plate | None:
    histories = {
        run: one for run, one in panels.histories(runs).items() if run.folder.system_measures
    }
    if not histories:
        return None
    names = [*dict.fromkeys(name for run in histories for name in run.folder.system_measures)]
    shown, legend = names[: panels.MOST_PANELS], style.run_keys(histories, marker="")
    figure, grid, inches = panels.panel_grid(len(shown), width, 1.75, legend)
    axes_of = dict(zip(shown, grid, strict=True))
    rows: list[Row] = []
    for run, history in histories.items():
        for name, course in run.folder.system_measures.items():
            points = dict(course) | {history.step: course[-1][1]}
            rows += [
                dict(zip(_COLUMNS, (run.label, name, *one), strict=True)) for one in points.items()
            ]
            if name in axes_of:
                values = [float("nan") if one is None else one for one in points.values()]
                axes_of[name].plot([*points], values, color=run.colour, drawstyle="steps-post")
    longest = max(histories.values(), key=lambda history: history.step)
    for name, axes in axes_of.items():
        axes.set_title(label_of(name))
        panels.clock_axis(axes, longest, 0, longest.step, inches - 0.6)
    notes = panels.left_out(STEM, len(names))
    return style.Plate(figure, Table(STEM, _CAPTION, _COLUMNS, rows), notes)
