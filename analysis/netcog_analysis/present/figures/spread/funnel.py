"""Figure 8: how many were invited to each gathering, accepted and came."""

from collections.abc import Sequence

from matplotlib.ticker import MaxNLocator

from netcog_analysis.base.table import Row, Table
from netcog_analysis.present.figures import style
from netcog_analysis.present.figures.runs import Run
from netcog_analysis.present.figures.spread import panels

STEM = "fig8_gatherings"
NEEDS = "a run with a gathering or a protest"

_STAGES = {
    "invited": "Invited",
    "accepted": "Of those, accepted",
    "present": "Of the invited, came",
    "in_room": "All in the room",
}
_CAPTION = (
    "Each gathering and protest. The invited are those who were told of it before it was over. "
    "Those who came stopped in its room while it was on, whether or not they had accepted. All "
    "in the room takes in the hosts, and those who were there by chance."
)
_COLUMNS = {
    **style.RUN_COLUMN,
    **panels.STORY_COLUMN,
    "stage": ", ".join(_STAGES),
    "people": "How many",
    "is_over": "1 if the run has come to the gathering's end",
}


def draw(runs: Sequence[Run], width: float) -> style.Plate | None:
    histories = panels.histories(runs)
    counts: dict[str, dict[Run, list[int]]] = {}
    rows: list[Row] = []
    for run, history in histories.items():
        for story in (one for one in history.stories if one.room):
            funnel, is_over = history.funnel(story.story), history.step >= (story.end_step or 0)
            sizes = [len(getattr(funnel, stage)) for stage in _STAGES]
            counts.setdefault(story.story, {})[run] = sizes
            cells = (
                (run.label, story.story, *one, int(is_over))
                for one in zip(_STAGES, sizes, strict=True)
            )
            rows += [dict(zip(_COLUMNS, one, strict=True)) for one in cells]
    if not counts:
        return None
    shown = [*counts][: panels.MOST_PANELS]
    legend = style.run_keys(histories, marker="", linewidth=4)
    height = 0.9 + 0.4 * len(histories)
    figure, grid, _ = panels.panel_grid(len(shown), width, height, legend)
    for axes, label in zip(grid, shown, strict=True):
        thickness = 0.75 / len(counts[label])
        for place, (run, sizes) in enumerate(counts[label].items()):
            offset = (place - (len(counts[label]) - 1) / 2) * thickness
            at = [stage + offset for stage in range(len(_STAGES))]
            axes.bar_label(axes.barh(at, sizes, thickness, color=run.colour), padding=2)
        is_over = all(row["is_over"] for row in rows if row["story"] == label)
        axes.set_yticks(range(len(_STAGES)), [*_STAGES.values()])
        axes.set(title=label if is_over else f"{label} (not over yet)", xlabel="People")
        axes.set(xlim=(0, 1.12 * max(1, *map(max, counts[label].values()))))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.invert_yaxis()
    notes = panels.left_out(STEM, len(counts))
    return style.Plate(figure, Table(STEM, _CAPTION, _COLUMNS, rows), notes)
