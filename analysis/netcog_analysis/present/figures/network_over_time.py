"""Figure 1: the true network over time, in one fixed layout."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from netcog_analysis.base.network import tie_graph
from netcog_analysis.base.pairs import Pair
from netcog_analysis.base.table import Row, Table
from netcog_analysis.base.vocabulary import CUMULATIVE
from netcog_analysis.present.figures import style
from netcog_analysis.present.figures.layout import MOST_LABELLED, fixed_layout, node_labels
from netcog_analysis.present.figures.runs import SHARED, Run

STEM = "fig1_network_structure"
NEEDS = "an edge file"

_ENOUGH_STEPS = 3
_MAX_STEPS = 6
_ROOM_OF_A_CROWD = 25  # an unlabelled panel is sized as if for this many labels
_FRESH, _OLD, _TARGET = "#0072B2", "#B0B0B0", "#D55E00"
_CAPTION = (
    "Who has talked with whom, with every agent in the same place in every panel. A tie is blue if "
    "the pair talked since the run's previous panel, and grey if only before it; it is thicker "
    "the more often they have talked. A shocked agent is a square, filled while isolated or once "
    "removed. A panel that several forks have in common is drawn once. Steps before the first edge "
    "file are rebuilt from the times in the chat file."
)
_COLUMNS = {
    **style.RUN_COLUMN,
    "step": "The step of the panel",
    "kind": "agent or tie",
    "node_a": "The agent, or one end of the tie",
    "node_b": "The other end of the tie",
    "conversations": "The pair's conversations so far",
    "new_conversations": "Those since the run's previous panel",
    "label": "What is written on the agent's node",
    "x": "The agent's place in the layout, from -1 to 1",
    "y": "The same, upwards",
    "is_isolated": "1 if the agent was isolated or gone in the steps just before the panel",
}

Places = Mapping[str, tuple[float, float]]


@dataclass(frozen=True)
class _Panel:
    """Panels that would look the same compare equal."""

    step: int
    roster: tuple[str, ...]
    counts: Counter[Pair]
    added: Counter[Pair]
    isolated: frozenset[str]
    runs: tuple[Run, ...] = field(compare=False)


def draw(runs: Sequence[Run], width: float) -> style.Plate | None:
    each_run = [panel for run in runs for panel in _panels(run)]
    if not each_run:
        return None
    panels = _merge_copies(each_run)
    names = sorted({name for panel in panels for name in panel.roster})
    places = fixed_layout(tie_graph(names, {pair: 1 for one in panels for pair in one.counts}))
    labels = node_labels(names) if len(names) <= MOST_LABELLED else {}

    n_columns = _n_columns(len(panels), len(labels) or _ROOM_OF_A_CROWD, width)
    n_rows = math.ceil(len(panels) / n_columns)
    side = min(width / n_columns, 3.5)
    titles = [style.wrap(_title(panel, len(runs)), side - 0.15) for panel in panels]
    title_height = 0.13 * max(len(title.splitlines()) for title in titles)
    # No-break spaces keep each name on one line with its label.
    key = "   ".join(f"{labels[name]} {name}".replace(" ", "\xa0") for name in labels)
    figure = style.new_figure(width, n_rows * (side + title_height), _legend(runs), key)
    for place, (panel, title) in enumerate(zip(panels, titles, strict=True), start=1):
        axes = figure.add_subplot(n_rows, n_columns, place)
        _draw_panel(axes, panel, places, labels, side)
        axes.set_title(title, fontsize=style.FONT_SIZE)

    rows = [row for panel in each_run for row in _rows(panel, places, labels)]
    notes = tuple(
        f"Figure 1 shows {_MAX_STEPS} of the {len(run.folder.all_edges)} edge files of {run.label}."
        for run in runs
        if len(run.folder.all_edges) > _MAX_STEPS
    )
    return style.Plate(figure, Table(STEM, _CAPTION, _COLUMNS, rows), notes)


def _panels(run: Run) -> list[_Panel]:
    folder, shock = run.folder, run.folder.shock
    if not folder.all_edges:
        return []
    first = folder.all_edges[0]
    counts_at = {edges.step: +Counter(edges.counts[CUMULATIVE]) for edges in folder.all_edges}
    if len(counts_at) < _ENOUGH_STEPS and (chats := folder.chats_through(first.step)):
        for step in (first.step // 3, 2 * first.step // 3):
            if earlier := chats.counts(until=step):
                counts_at.setdefault(step, earlier)
    panels: list[_Panel] = []
    for step in _spread(sorted(counts_at), shock.step if shock else None):
        counts = counts_at[step]
        added = counts - panels[-1].counts if panels else counts
        isolated = frozenset(one.target for one in folder.shocks if one.is_in_force(step))
        roster = (folder.edges_at(step) or first).roster
        panels.append(_Panel(step, roster, counts, added, isolated, (run,)))
    return panels


def _spread(steps: list[int], shock_step: int | None) -> list[int]:
    """At most _MAX_STEPS: the ends, both sides of the shock, then whichever fill the gaps best."""
    kept = {steps[0], steps[-1]}
    if shock_step is not None:
        after = sum(step <= shock_step for step in steps)
        kept.update(steps[max(after - 1, 0) : after + 1])
    while len(kept) < min(_MAX_STEPS, len(steps)):
        kept.add(max(steps, key=lambda step: min(abs(step - other) for other in kept)))
    return sorted(kept)


def _merge_copies(panels: Sequence[_Panel]) -> list[_Panel]:
    merged: list[_Panel] = []
    for panel in sorted(panels, key=lambda panel: panel.step):
        if panel in merged:
            place = merged.index(panel)
            merged[place] = replace(panel, runs=merged[place].runs + panel.runs)
        else:
            merged.append(panel)
    return merged


def _n_columns(n_panels: int, n_agents: int, width: float) -> int:
    """Choose the most columns that leave room for the labels, then balance the rows."""
    root = math.sqrt(n_agents)
    most = min(int(width // max(1.7, 0.45 * root)), 4)
    # A single column of panels outgrows the page, so two are worth a tighter fit.
    most = max(most, 2 if width / 2 >= 0.34 * root else 1)
    return math.ceil(n_panels / math.ceil(n_panels / most))


def _title(panel: _Panel, n_runs: int) -> str:
    n_ties = len(panel.counts)
    lines = [f"Step {panel.step}: {n_ties} {'tie' if n_ties == 1 else 'ties'}"]
    if n_runs > 1:
        everyone = len(panel.runs) == n_runs
        lines.insert(0, SHARED if everyone else ", ".join(run.key for run in panel.runs))
    return "\n".join(lines)


def _legend(runs: Sequence[Run]) -> dict[str, Artist]:
    legend: dict[str, Artist] = {
        "talked since last panel": style.key_line(_FRESH),
        "talked only earlier": style.key_line(_OLD),
    }
    if shocks := [shock for run in runs for shock in run.folder.shocks]:
        states = {"once removed" if shock.is_removal else "while isolated" for shock in shocks}
        filled = " or ".join(sorted(states, reverse=True))
        for label, fill in {"target of a shock": "white", filled: _TARGET}.items():
            legend[label] = style.key_line(_TARGET, marker="s", ms=6, mfc=fill, linestyle="")
    return legend


def _draw_panel(
    axes: Axes, panel: _Panel, places: Places, labels: Mapping[str, str], side: float
) -> None:
    pairs = sorted(panel.counts, key=lambda pair: (pair in panel.added, pair))
    scale = 1 if labels else min(0.5, 4 / math.sqrt(len(places)))
    ties = LineCollection(
        [[places[name] for name in pair] for pair in pairs],
        colors=[_FRESH if pair in panel.added else _OLD for pair in pairs],
        linewidths=[scale * min(0.45 * math.sqrt(panel.counts[pair]), 1.8) for pair in pairs],
        zorder=1,
    )
    axes.add_collection(ties)
    points = side * style.POINTS_PER_INCH
    diameter = min(18, max(12.5, 0.34 * points / math.sqrt(len(places))))
    targets = {shock.target for run in panel.runs for shock in run.folder.shocks}
    if not labels:
        dots = zip(*(places[name] for name in panel.roster), strict=True)
        axes.plot(*dots, linestyle="", marker="o", markersize=4 * scale, mew=0, color="#333333")
        diameter = 6
    for name in (name for name in panel.roster if labels or name in targets):
        is_target, is_isolated = name in targets, name in panel.isolated
        axes.plot(
            *places[name],
            marker="s" if is_target else "o",
            markersize=diameter * (0.92 if is_target else 1),
            markerfacecolor=_TARGET if is_isolated else "white",
            markeredgecolor=_TARGET if is_target else "#333333",
            markeredgewidth=1.1 if is_target else 0.5,
        )
        axes.text(
            *places[name],
            labels.get(name, ""),
            ha="center",
            va="center_baseline",
            fontsize=diameter * (0.48 if len(labels.get(name, "")) < 3 else 0.41),
            color="white" if is_isolated else "black",
        )
    reach = 1 + 1.7 * diameter / points
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal", xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color="#DDDDDD")


def _rows(panel: _Panel, places: Places, labels: Mapping[str, str]) -> list[Row]:
    where: Row = {"run": panel.runs[0].label, "step": panel.step}
    agents: list[Row] = [
        {
            **where,
            "kind": "agent",
            "node_a": name,
            "label": labels.get(name),
            "x": places[name][0],
            "y": places[name][1],
            "is_isolated": int(name in panel.isolated),
        }
        for name in panel.roster
    ]
    ties: list[Row] = [
        {
            **where,
            "kind": "tie",
            "node_a": pair[0],
            "node_b": pair[1],
            "conversations": count,
            "new_conversations": panel.added[pair],
        }
        for pair, count in sorted(panel.counts.items())
    ]
    return agents + ties
