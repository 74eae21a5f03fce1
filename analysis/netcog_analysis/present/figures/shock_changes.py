"""Figure 4: what changed across each shock, beside the runs that had none."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.ticker import MaxNLocator

from netcog_analysis.base.table import Row, Table, pick
from netcog_analysis.base.vocabulary import (
    ALL_TIE_QUESTIONS,
    BRIDGE,
    CENTRALITY,
    INTERACTION_TIE,
    instrument_label,
)
from netcog_analysis.data.prose import duration
from netcog_analysis.measures.accuracy import ACCURACY_HEADING, ACCURACY_MEANING
from netcog_analysis.measures.alignment import STATUS_REASONS, Contrast, align
from netcog_analysis.measures.changes import (
    DEGREE,
    NAMED_WINDOW_DEGREE,
    TARGET_MEANING,
    TRUTH,
    WINDOW_DEGREE,
    Change,
    accuracy_changes,
    caveats,
    target_changes,
)
from netcog_analysis.measures.sampled.wording import interval_caveat
from netcog_analysis.present.figures import style
from netcog_analysis.present.figures.runs import Run, role_of
from netcog_analysis.stats.confusion import ALL, OWN, THIRD_PARTY
from netcog_analysis.stats.uncertainty import Estimate
from netcog_analysis.tables.reference.shock_audit import ALIGNMENT_COLUMNS
from netcog_analysis.tables.shock_changes import CHANGE_COLUMNS, change_cells

STEM = "fig4_shock_delta_summary"
NEEDS = "a run with a shock, a wave at or before it and a wave after it"

_TITLES = {
    (WINDOW_DEGREE, THIRD_PARTY): "Third-party ties\nin the window",
    (WINDOW_DEGREE, OWN): "Own ties\nin the window",
    (DEGREE, THIRD_PARTY): "Third-party ties\nso far",
    (DEGREE, OWN): "Own ties\nso far",
    (CENTRALITY, ALL): "Centrality\nrank",
    (BRIDGE, ALL): "Bridge\nrank",
}
_ONE_ROW_WIDTH, _TWO_ROW_WIDTH = 6.5, 4.5
_CAPTION = (
    "Changes across the shock. Above, for each shocked run: its target before and after, in truth "
    "(hollow) and as the others perceive it (filled), beside the same agent in any run that had no "
    "shock. Third-party ties are those that a respondent reports between the target and someone "
    "else. Own ties count the respondents who report a tie of their own with the target. Both are "
    "drawn from the question on interaction, or from the first tie question asked. Where both "
    "waves asked about recent talk, the first two panels show the window that they named. A "
    f"dotted line marks the rank expected by chance. {TARGET_MEANING} Below: each instrument's "
    f"score before (tick) and after (point), and the change. {ACCURACY_MEANING}"
)
_COLUMNS = {
    "panel": "target or accuracy",
    **style.RUN_COLUMN,
    "shocked_run": "The run whose shock sets the target and the steps; if it is not run, then "
    "run is a comparison",
    **pick(ALIGNMENT_COLUMNS, "target_agent", "shock_step", "pre_wave", "pre_step"),
    **pick(ALIGNMENT_COLUMNS, "post_wave", "post_step"),
    **CHANGE_COLUMNS,
}


@dataclass(frozen=True)
class _Arm:
    """One run's changes across the shock of `shocked`, which is the run itself or its sibling."""

    run: Run
    shocked: Run
    contrast: Contrast
    changes: list[Change]

    def rows(self, panel: str) -> list[Row]:
        contrast = self.contrast
        leading: Row = {
            "panel": panel,
            "run": self.run.label,
            "shocked_run": self.shocked.label,
            "target_agent": contrast.shock.target,
            "shock_step": contrast.shock.step,
            "pre_wave": contrast.pre.id,
            "pre_step": contrast.pre.step,
            "post_wave": contrast.post.id,
            "post_step": contrast.post.step,
        }
        return [{**leading, **change_cells(change)} for change in self.changes]


def draw(runs: Sequence[Run], width: float) -> style.Plate | None:
    groups = [arms for run in runs if (arms := _target_arms(run, runs))]
    if not groups:
        return None
    accuracy = _accuracy_arms(groups, runs)
    with_target = [arms for arms in groups if any(arm.changes for arm in arms)]

    drawn = [run for run in runs if any(arm.run is run for arm in accuracy)]
    legend = style.run_keys(drawn)
    legend["true"] = style.key_line(style.GREY, marker="o", mfc="white", ls="--", linewidth=0.8)
    legend["perceived"] = style.key_line(style.GREY, marker="o")
    n_rows = 1 + (width < _ONE_ROW_WIDTH) + (width < _TWO_ROW_WIDTH)
    headings = [style.wrap(_heading(arms[0]), width / 1.2) for arms in with_target]
    panel_height = min(1.8, max(1.25, 0.2 * width))
    heights = [n_rows * panel_height + 0.14 * len(text.splitlines()) + 0.1 for text in headings]
    heights.append(0.85 + len(_instruments(accuracy)) * max(0.17, 0.075 * len(accuracy)))
    figure = style.new_figure(width, sum(heights), legend)
    *above, below = figure.subfigures(len(heights), 1, height_ratios=heights, squeeze=False).flat
    for part, heading, arms in zip(above, headings, with_target, strict=True):
        _head(part, heading)
        grid = part.subplots(n_rows, len(_TITLES) // n_rows, squeeze=False)
        # The panels come in pairs, which share a column if there are two rows.
        panels = grid.T if n_rows == 2 else grid
        for axes, (measure, scope) in zip(panels.flat, _TITLES, strict=True):
            _draw_target(axes, measure, scope, arms)
    _draw_accuracy(below, accuracy)

    rows = [row for arms in groups for arm in arms for row in arm.rows("target")]
    rows += [row for arm in accuracy for row in arm.rows("accuracy")]
    notes = [
        f"{arms[0].run.label}: {text}" for arms in groups for text in caveats(arms[0].contrast)
    ]
    notes += [_why_left_out(run) for run in runs if run not in drawn]
    return style.Plate(
        figure,
        Table(STEM, f"{_CAPTION} {interval_caveat(run.folder for run in runs)}", _COLUMNS, rows),
        tuple(notes),
    )


def _target_arms(shocked: Run, runs: Sequence[Run]) -> list[_Arm]:
    """The shocked run first, then those that can stand as its control."""
    contrast = align(shocked.folder).contrast
    if contrast is None:
        return []
    mirrors = {run: contrast.mirrored_in(run.folder) for run in runs if run is not shocked}
    arms = {shocked: contrast, **mirrors}.items()
    return [_Arm(run, shocked, one, target_changes(one)) for run, one in arms if one]


def _accuracy_arms(groups: Sequence[Sequence[_Arm]], runs: Sequence[Run]) -> list[_Arm]:
    """Return the accuracy panels' arms. A control that serves two shocks appears once."""
    distinct: dict[object, _Arm] = {}
    for arm in (arm for arms in groups for arm in arms):
        distinct.setdefault((arm.contrast.pre, arm.contrast.post), arm)
    return [
        _Arm(arm.run, arm.shocked, arm.contrast, accuracy_changes(arm.contrast))
        for arm in sorted(distinct.values(), key=lambda arm: runs.index(arm.run))
    ]


def _why_left_out(run: Run) -> str:
    reason = (
        STATUS_REASONS[align(run.folder).status]
        if run.folder.shock
        else "it has no shock, and no waves of the same town at the steps of a shocked run"
    )
    return f"Figure 4 leaves out {run.label}: {reason}."


def _heading(arm: _Arm) -> str:
    shock = arm.contrast.shock
    window = f"(window: {duration(arm.contrast.window_steps)})".replace(" ", "\xa0")
    done = "removed" if shock.is_removal else "isolated"
    who = f"{shock.target}, the {role}," if (role := role_of(shock)) else shock.target
    # A key is numbered only if the shock does not tell the runs apart.
    number = f", in {arm.run.key.partition(':')[0]}" * arm.run.key.startswith("run ")
    return f"{who} {done} at step {shock.step}{number} {window}"


def _head(part: SubFigure, text: str) -> None:
    part.suptitle(text, x=0.01, ha="left", fontsize=style.FONT_SIZE + 0.5, fontweight="bold")


def _draw_target(axes: Axes, measure: str, scope: str, arms: Sequence[_Arm]) -> None:
    axes.set_title(_TITLES[measure, scope])
    if measure == WINDOW_DEGREE and any(
        change.measure == NAMED_WINDOW_DEGREE for change in arms[0].changes
    ):
        measure = NAMED_WINDOW_DEGREE  # the one window in which the degree is also perceived
    by_preference = (INTERACTION_TIE, *ALL_TIE_QUESTIONS, CENTRALITY, BRIDGE)
    sources = {change.source for change in arms[0].changes if change.measure == measure}
    perceived = next((source for source in by_preference if source in sources), None)
    # Everyone's own ties with the target add up to its whole true degree.
    shown = {(perceived, scope), (TRUTH, ALL if scope == OWN else scope)}
    for place, arm in enumerate(arms):
        for change in arm.changes:
            if change.measure == measure and (change.source, change.scope) in shown:
                # True values stand left of perceived ones, so that neither hides the other.
                slot = place + len(arms) * (change.source != TRUTH)
                offset = style.dodge(slot, 2 * len(arms), 0.62)
                _draw_change(axes, offset, change, arm.run)
    axes.set_xlim(-0.4, 1.4)
    axes.set_xticks([0, 1], ["before", "after"])
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    if not axes.lines:
        axes.set_yticks([])
        axes.text(0.5, 0.5, "no data", ha="center", color=style.GREY)
    elif measure in (CENTRALITY, BRIDGE):
        n = len(arms[0].contrast.post.roster)
        axes.axhline((n + 1) / 2, color=style.GREY, linestyle=":", linewidth=0.8, zorder=0)
        axes.set_yticks(sorted({1, math.ceil(n / 2), n}))
        axes.set_ylim(n + 0.04 * n, 1 - 0.06 * n)
    else:
        top = max(1, axes.dataLim.ymax)
        axes.set_ylim(-0.06 * top, 1.1 * top)


def _draw_change(axes: Axes, offset: float, change: Change, run: Run) -> None:
    is_true = change.source == TRUTH
    places = (offset, 1 + offset)
    if change.pre.value is not None and change.post.value is not None:
        dashes, weight = ("--", 0.8) if is_true else ("-", 1.1)
        axes.plot(places, (change.pre.value, change.post.value), dashes, lw=weight, c=run.colour)
    fill = "white" if is_true else run.colour
    for x, estimate in zip(places, (change.pre, change.post), strict=True):
        style.draw_estimate(axes, x, estimate, run.colour, marker=run.marker, mfc=fill)


def _instruments(arms: Sequence[_Arm]) -> list[str]:
    """The rows of the accuracy panels. The optional instrument is last in the arms that have it."""
    return list(dict.fromkeys(_label(change) for arm in arms for change in arm.changes))


def _label(change: Change) -> str:
    return instrument_label(change.source, change.scope)


def _draw_accuracy(part: SubFigure, arms: Sequence[_Arm]) -> None:
    instruments = _instruments(arms)
    _head(part, ACCURACY_HEADING)
    levels, deltas = part.subplots(1, 2, sharey=True)
    for place, arm in enumerate(arms):
        point = partial(
            style.draw_estimate, colour=arm.run.colour, marker=arm.run.marker, sideways=True
        )
        for row, change in enumerate(arm.changes):
            y = row + style.dodge(place, len(arms), 0.85)
            ends = (change.pre.value, change.post.value)
            if None not in ends:
                levels.plot(ends, (y, y), color=arm.run.colour, linewidth=0.8)
            point(levels, y, Estimate(change.pre.value), marker="|", markersize=5)
            point(levels, y, Estimate(change.post.value))
            point(deltas, y, change.delta)
    for row, instrument in enumerate(instruments):
        changes = [change for arm in arms for change in arm.changes if _label(change) == instrument]
        for axes, known in (
            (levels, [change.is_known for change in changes]),
            (deltas, [change.delta.value is not None for change in changes]),
        ):
            if row % 2 == 0:
                axes.axhspan(row - 0.5, row + 0.5, color="#F2F2F2", linewidth=0, zorder=0)
            if not any(known):
                at_right = axes.get_yaxis_transform()
                axes.text(
                    0.98,
                    row,
                    "no score",
                    transform=at_right,
                    ha="right",
                    va="center",
                    color=style.GREY,
                )
    for axes in (levels, deltas):
        axes.axvline(0, color=style.GREY, linestyle=":", linewidth=0.8, zorder=1)
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.tick_params(axis="y", length=0)
    levels.set_yticks(range(len(instruments)), instruments)
    levels.set_ylim(len(instruments) - 0.5, -0.5)
    levels.set_xlim(min(0, levels.dataLim.xmin) - 0.04, max(0.3, levels.dataLim.xmax) + 0.05)
    levels.set_xlabel("Before (tick),\nafter (point)")
    reach = 1.1 * max(0.1, -deltas.dataLim.xmin, deltas.dataLim.xmax)
    deltas.set_xlim(-reach, reach)
    deltas.set_xlabel("Change")
