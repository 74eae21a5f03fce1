"""Figure 10: who has talked with whom, coloured by opinion."""

from collections.abc import Mapping, Sequence
from math import sqrt

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize

from netcog_analysis.base.network import tie_graph
from netcog_analysis.base.table import Row, Table
from netcog_analysis.data.spread_history import History
from netcog_analysis.measures.spread.opinions import assortativity
from netcog_analysis.present.figures import style
from netcog_analysis.present.figures.layout import MOST_LABELLED, fixed_layout, node_labels
from netcog_analysis.present.figures.runs import Run
from netcog_analysis.present.figures.spread import panels

STEM = "fig10_stance_network"
NEEDS = "a run whose people have opinions"

Places = Mapping[str, tuple[float, float]]

_CAPTION = (
    "Everyone still in the town at the run's last step, tied to those with whom they have talked, "
    "and coloured by stance on the policy or by political leaning. A square has no stance. r is "
    "the assortativity: the correlation of the values at the two ends of a tie."
)
_COLUMNS = {
    **style.RUN_COLUMN,
    "step": "The run's last step",
    "kind": "agent or tie",
    "node_a": "The agent, or one end of the tie",
    "node_b": "The other end",
    "label": "What is written on the node",
    "group": "The agent's group",
    "stance": "From -1 (against) to 1 (for)",
    "leaning": "From -1 (left) to 1 (right)",
    "x": "Where the node is drawn, from left to right",
    "y": "And from bottom to top",
}
_SCALE = ScalarMappable(Normalize(-1, 1), colormaps["PuOr"])
_ENDS = {"stance": ("against", "for"), "leaning": ("left", "right")}


def draw(runs: Sequence[Run], width: float) -> style.Plate | None:
    """Draw a panel for each kind of opinion in a single run, or one panel for each of several."""
    histories = {run: one for run, one in panels.histories(runs).items() if one.opinions}
    if not histories:
        return None
    views = [
        (run, part)
        for run, history in histories.items()
        for part in [*filter(history.held, _ENDS)][: 2 if len(histories) == 1 else 1]
    ]
    names = sorted({name for history in histories.values() for name in history.groups})
    pairs = (pair for history in histories.values() for pair in history.pairs)
    places = fixed_layout(tie_graph(names, dict.fromkeys(pairs, 1)))
    labels = node_labels(names) if len(names) <= MOST_LABELLED else {}
    shown = views[: panels.MOST_PANELS]
    figure, grid, inches = panels.panel_grid(len(shown), width, min(width, 3.5) + 0.5, {})
    for axes, (run, part) in zip(grid, shown, strict=True):
        history = histories[run]
        _draw_network(axes, history, history.held(part), places, labels)
        r = assortativity(history.held(part), history.pairs)
        title = f"{run.key}: {part}".removeprefix(": ") + ("" if r is None else f", r = {r:z.2f}")
        axes.set_title(style.wrap(title, inches - 0.2))
        bar = figure.colorbar(_SCALE, ax=axes, location="bottom", shrink=0.5, aspect=30, pad=0.01)
        bar.set_ticks([-1, 0, 1], labels=[_ENDS[part][0], "0", _ENDS[part][1]])
    rows = [row for run, one in histories.items() for row in _rows(run, one, places, labels)]
    notes = panels.left_out(STEM, len(views))
    return style.Plate(figure, Table(STEM, _CAPTION, _COLUMNS, rows), notes)


def _draw_network(
    axes: Axes,
    history: History,
    values: Mapping[str, float],
    places: Places,
    labels: Mapping[str, str],
) -> None:
    ties = [[places[name] for name in pair] for pair in _ties_of(history)]
    thickness = min(0.5, 6 / sqrt(1 + len(ties)))
    axes.add_collection(LineCollection(ties, colors="#BBBBBB", linewidths=thickness, zorder=1))
    diameter = 13 if labels else max(2.5, 62 / sqrt(len(places)))
    for marker, has_value in (("o", True), ("s", False)):
        if names := sorted(one for one in history.residents if (one in values) == has_value):
            fills = (
                [_SCALE.cmap((values[name] + 1) / 2) for name in names] if has_value else "white"
            )
            xs, ys = zip(*map(places.__getitem__, names), strict=True)
            size = (diameter * (1 if has_value else 0.85)) ** 2
            axes.scatter(
                xs, ys, size, fills, marker=marker, edgecolors="#333333", linewidths=diameter / 30
            )
    for name in sorted(history.residents & labels.keys()):
        ink = "white" if abs(values.get(name, 0)) > 0.55 else "black"
        axes.text(*places[name], labels[name], ha="center", va="center_baseline", size=5.5, c=ink)
    axes.set(xlim=(-1.1, 1.1), ylim=(-1.1, 1.1), aspect="equal", xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color="#DDDDDD")


def _ties_of(history: History) -> list[tuple[str, str]]:
    return sorted(filter(history.residents.issuperset, history.pairs))


def _rows(run: Run, history: History, places: Places, labels: Mapping[str, str]) -> list[Row]:
    where: Row = {"run": run.label, "step": history.step}
    held = {part: history.held(part) for part in _ENDS}
    agents: list[Row] = [
        {
            **where,
            "kind": "agent",
            "node_a": name,
            "label": labels.get(name),
            "group": history.groups[name],
            **{part: values.get(name) for part, values in held.items()},
            **dict(zip("xy", places[name], strict=True)),
        }
        for name in sorted(history.residents)
    ]
    return agents + [
        {**where, "kind": "tie", "node_a": a, "node_b": b} for a, b in _ties_of(history)
    ]
