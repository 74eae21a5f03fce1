"""A what-if experiment's figure of each arm over time."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from netcog_analysis.base.formats import SECONDS_PER_STEP
from netcog_analysis.base.numbers import value
from netcog_analysis.base.table import Row, Table
from netcog_analysis.experiment.catalogue import Outcome
from netcog_analysis.experiment.effects import defined_values, grouped
from netcog_analysis.experiment.levels import LEVEL_COLUMNS, course_rows
from netcog_analysis.experiment.outcome_names import TOWN_TIES
from netcog_analysis.experiment.study import Study
from netcog_analysis.present.experiment.plots import WIDTH, intervals
from netcog_analysis.present.figures import style
from netcog_analysis.present.figures.runs import COLOURS, MARKERS
from netcog_analysis.stats.uncertainty import Estimate

STEM = "experiment_arms"
_MOST_PLOTS, _ACROSS = 12, 3
STEPS_PER_HOUR = 3600 / SECONDS_PER_STEP
_OF_STANCE = ("stance_", "mean_stance")  # these plots share a scale, to compare groups
_DASHES = ("-", "--", "-.", ":")
_LEFT_TO_THE_TABLES = (
    "knew_",
    "reached_",
    "claims_",
    "invented_",
    "denied_",
    "bimodality",
    "extremity",
    "assortativity_leaning",
    "assortativity_perceived_third_party",
    "between_groups",
    "talk_criterion",
    "recent_criterion",
    TOWN_TIES,
)

_Plot = tuple[str, Outcome, Sequence[Row]]


def arms_over_time(study: Study) -> style.Plate | None:
    """A plot for each outcome that varies. In a sweep, the primary one's in each condition."""
    if not (plots := list(islice(_plots(study), None if study.is_swept else _MOST_PLOTS))):
        return None
    arms = study.design.arms
    looks = dict(zip(arms, zip(cycle(COLOURS), cycle(MARKERS), cycle(_DASHES)), strict=False))
    legend: dict[str, Artist] = {
        arm: style.key_line(colour, marker=marker, linestyle=dashes)
        for arm, (colour, marker, dashes) in looks.items()
    }
    down = -(-len(plots) // _ACROSS)
    across = -(-len(plots) // down)
    figure = style.new_figure(WIDTH, 1.7 * down + 0.3, legend)
    grid = list(figure.subplots(down, across, sharey=study.is_swept, squeeze=False).flat)
    steps = max(study.design.panels[0].post)
    unit, length = ("Hours", STEPS_PER_HOUR) if steps >= STEPS_PER_HOUR else ("Steps", 1)
    span = steps / length
    alike = [row for _, one, rows in plots if one.name.startswith(_OF_STANCE) for row in rows]
    stances = [end for key in ("mean", "ci_low", "ci_high") for end in defined_values(alike, key)]
    for place, (axes, (title, outcome, rows)) in enumerate(zip(grid, plots, strict=False)):
        for (arm,), own in grouped(rows, "arm").items():
            shift = style.dodge(arms.index(str(arm)), len(arms), 0.1 * span)
            _draw(axes, own, length, shift, *looks[str(arm)])
        axes.set_title(style.wrap(title, WIDTH / across - 0.4))
        axes.set_ylabel(outcome.unit)
        # Include 0 on the axis, or a constant mean would be drawn as magnified rounding error.
        axes.update_datalim([(0, 0)])
        if outcome.name.startswith(_OF_STANCE):
            axes.update_datalim([(0, end) for end in stances])
        axes.autoscale_view()
        axes.set_xlim(-0.07 * span, 1.07 * span)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 3, 6, 10]))
        if place >= len(plots) - across:
            axes.set_xlabel(f"{unit} since the arms parted")
    for axes in grid[len(plots) :]:
        axes.remove()
    drawn = [row for _, _, rows in plots for row in rows]
    caption = (
        "Each arm's mean over the replicates. A curve is read from the log, and its band is an "
        "interval like the bars. Points with bars, set a little apart, are known only at the waves"
        f"{', and are those of the first mind' * (len(study.design.panels) > 1)}. "
        f"{intervals(drawn)}"
    )
    return style.Plate(figure, Table(STEM, caption, LEVEL_COLUMNS, drawn))


def _plots(study: Study) -> Iterator[_Plot]:
    panel = study.design.panels[0]
    levels = [row for row in study.levels if row["wave"] in (panel.pre, *panel.post.values())]
    at_waves = grouped(levels, "condition", "outcome")
    others = [
        one
        for one in study.outcomes.values()
        if one is not study.outcome and not one.name.startswith(_LEFT_TO_THE_TABLES)
    ]
    for condition in dict.fromkeys(one.condition for one in study.done):
        for outcome in (study.outcome, *(() if study.is_swept else others)):
            points = at_waves.get((condition, outcome.name), [])
            if any(row["steps_after"] and row["n_replicates"] for row in points):
                rows = list(course_rows(study.design, study.measured, condition, outcome)) or points
                known = [row for row in rows if row["n_replicates"]]
                if outcome is study.outcome or len({row["mean"] for row in known}) > 1:
                    yield f"{outcome.label}\n{condition}".strip(), outcome, known


def _draw(
    axes: Axes,
    rows: Sequence[Row],
    unit: float,
    shift: float,
    colour: str,
    marker: str,
    dashes: str,
) -> None:
    times = [steps / unit for steps in defined_values(rows, "steps_after")]
    means = defined_values(rows, "mean")
    if "wave" in rows[0]:
        times = [at + shift for at in times]
        axes.plot(times, means, color=colour, linestyle=dashes, linewidth=0.5)
        for at, row in zip(times, rows, strict=True):
            level = Estimate(value(row, "mean"), value(row, "ci_low"), value(row, "ci_high"))
            style.draw_estimate(axes, at, level, colour, marker=marker)
        return
    axes.plot(times, means, color=colour, linestyle=dashes)
    banded = [row["ci_low"] is not None for row in rows]
    low, high = ([value(row, end) or 0 for row in rows] for end in ("ci_low", "ci_high"))
    axes.fill_between(times, low, high, where=banded, color=colour, alpha=0.15, linewidth=0)
