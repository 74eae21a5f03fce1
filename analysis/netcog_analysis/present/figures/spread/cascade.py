"""Figure 7: who told whom, and when."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from netcog_analysis.base.table import Row, Table
from netcog_analysis.data.spread_history import History
from netcog_analysis.data.spread_rows import Hearing
from netcog_analysis.present.figures import style
from netcog_analysis.present.figures.runs import Run
from netcog_analysis.present.figures.spread import panels

STEM = "fig7_news_cascade"
NEEDS = "a story that somebody passed on"

_MOST_NAMED = 36
_ROW_HEIGHT = 0.095
_CAPTION = (
    "Who first told whom, and when. Each person has a row, with a dot at the time of hearing, "
    "which hangs from the row of the teller. A square is a source; those who told nobody are left "
    f"out. Rows are named where there are at most {_MOST_NAMED}."
)
_COLUMNS = {
    **style.RUN_COLUMN,
    **panels.STORY_COLUMN,
    **panels.TIME_COLUMNS,
    "agent_name": "Who heard it",
    "group": "Their group",
    "told_by": "From whom. Empty for a source",
    "hops": "The conversations between them and a source",
    "row": "Their row, from the top",
}


def draw(runs: Sequence[Run], width: float) -> style.Plate | None:
    histories = panels.histories(runs)
    trees = [
        (run, history, tree)
        for run, history in histories.items()
        for story in history.stories
        if (tree := _depth_first(history.knowers(story.story)))
    ]
    if not trees:
        return None
    # By story, so that the runs' cascades of one story are side by side.
    labels = [tree[0].story for _, _, tree in trees]
    trees.sort(key=lambda one: labels.index(one[2][0].story))
    shown = trees[: panels.MOST_PANELS]
    height = 0.8 + _ROW_HEIGHT * min(max(len(tree) for _, _, tree in shown), _MOST_NAMED)
    legend = panels.group_keys(histories.values(), ls="", marker="o")
    figure, grid, inches = panels.panel_grid(len(shown), width, height, legend)
    colours = panels.group_colours(histories.values())
    for axes, (run, history, tree) in zip(grid, shown, strict=True):
        _draw_tree(axes, history, tree, colours, inches)
        title = tree[0].story if len(runs) == 1 else f"{tree[0].story}, {run.key}"
        axes.set_title(style.wrap(title, inches - 1))
    rows = [row for one in trees for row in _rows(*one)]
    notes = panels.left_out(STEM, len(trees))
    return style.Plate(figure, Table(STEM, _CAPTION, _COLUMNS, rows), notes)


def _depth_first(knowers: Mapping[str, Hearing]) -> list[Hearing]:
    """Order people depth first, with a teller's latest hearer first, so that no lines cross."""
    told = defaultdict(list)
    for one in knowers.values():
        told[one.told_by].append(one)
    order, waiting = [], [source for source in reversed(told[""]) if source.agent_name in told]
    while waiting:
        order.append(waiting.pop())
        waiting += told[order[-1].agent_name]
    return order


def _draw_tree(
    axes: Axes, history: History, tree: Sequence[Hearing], colours: Mapping[str, str], inches: float
) -> None:
    places = {one.agent_name: (one.step, row) for row, one in enumerate(tree)}
    elbows = [
        [places[one.told_by], (one.step, places[one.told_by][1]), places[one.agent_name]]
        for one in tree
        if one.told_by
    ]
    scale = min(1, max(0.3, (_MOST_NAMED / len(tree)) ** 0.4))
    axes.add_collection(LineCollection(elbows, colors="#999999", linewidths=0.6 * scale, zorder=1))
    otherwise = panels.OTHER_GROUPS if colours else "#333333"
    for marker, is_source in (("o", False), ("s", True)):
        names = [one.agent_name for one in tree if (not one.told_by) == is_source]
        fills = [colours.get(history.groups[name], otherwise) for name in names]
        steps, rows = zip(*map(places.__getitem__, names), strict=True)
        axes.scatter(steps, rows, s=(4.2 * scale) ** 2, c=fills, marker=marker, linewidths=0)
    is_named = len(tree) <= _MOST_NAMED
    named = [*places] if is_named else []
    axes.set_yticks(range(len(named)), [name[:24] for name in named], size=style.SMALL_FONT_SIZE)
    axes.set(ylim=(len(tree) * 1.02, -1 - 0.01 * len(tree)))
    axes.set_ylabel("" if is_named else f"{len(tree):,} people")
    axes.grid(axis="y", color="#F0F0F0", linewidth=0.4)
    axes.set_axisbelow(True)
    steps = tuple(one.step for one in tree)
    panels.clock_axis(axes, history, min(steps), max(steps), inches - (1.1 if is_named else 0.4))


def _rows(run: Run, history: History, tree: Sequence[Hearing]) -> list[Row]:
    return [
        {
            **one._asdict(),
            "run": run.label,
            "sim_time": str(history.time_at(one.step)),
            "group": history.groups[one.agent_name],
            "row": row,
        }
        for row, one in enumerate(tree, start=1)
    ]
