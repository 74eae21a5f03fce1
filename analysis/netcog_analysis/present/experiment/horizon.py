"""The figure and the table of a shock's effect by distance and by time."""

from collections.abc import Iterator, Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from netcog_analysis.base.numbers import count, number, p_value
from netcog_analysis.base.table import Row, Table
from netcog_analysis.data.prose import duration
from netcog_analysis.experiment.effects import defined_values, grouped
from netcog_analysis.experiment.horizon import HORIZON_COLUMNS, SERIES
from netcog_analysis.experiment.study import Study
from netcog_analysis.present.experiment.curves import STEPS_PER_HOUR
from netcog_analysis.present.experiment.findings import in_sentence, interval, signed
from netcog_analysis.present.experiment.plots import WIDTH, estimate_of, intervals
from netcog_analysis.present.figures import style
from netcog_analysis.present.figures.runs import COLOURS
from netcog_analysis.present.report.page import Block, Grid

STEM = "experiment_horizon"
_MOST_DRAWN, _MOST_UNFOLDED = 4, 12
_TITLES = {"1": "1 step from the target", "2": "2 steps", "3+": "3 steps or more"}
_BESIDE = {
    "exposed_estimate": ("Seen or heard of (exposed)", COLOURS[1], "s", "--"),
    "true_estimate": ("True", style.GREY, "_", ":"),
}


def figure(study: Study) -> style.Plate | None:
    """A row of plots for each contrast, with one plot for each distance."""
    if not (series := list(grouped(study.horizon, *SERIES).values())):
        return None
    legend: dict[str, Artist] = {"Perceived": style.key_line(COLOURS[0], marker="o")}
    for label, colour, marker, dashes in _BESIDE.values():
        legend[label] = style.key_line(colour, marker=marker, linestyle=dashes)
    drawn = series[:_MOST_DRAWN]
    plate = style.new_figure(WIDTH, 0.7 + 1.6 * len(drawn), legend)
    grid = plate.subplots(len(drawn), len(_TITLES), sharex=True, sharey=True, squeeze=False)
    for row_of_axes, rows in zip(grid, drawn, strict=True):
        row_of_axes[0].set_ylabel(style.wrap(f"{_label(study, rows[0])}: effect (ties)", 1.4))
        for axes, distance in zip(row_of_axes, _TITLES, strict=True):
            _draw(axes, [row for row in rows if row["distance"] == distance])
    for top, bottom, title in zip(grid[0], grid[-1], _TITLES.values(), strict=True):
        top.set_title(title)
        bottom.set_xlabel("Hours since the shock")
    outcome = study.outcomes[str(study.horizon[0]["outcome"])]
    caption = (
        f"The effect on the target's {in_sentence(outcome)}, by the respondent's distance from "
        f"the target before the shock. {intervals(study.horizon)}"
    )
    caption += " The table has the rest." * (len(series) > _MOST_DRAWN)
    return style.Plate(plate, Table(STEM, caption, HORIZON_COLUMNS, study.horizon))


def _draw(axes: Axes, rows: Sequence[Row]) -> None:
    def line(column: str, colour: str, marker: str, dashes: str) -> None:
        known = [row for row in rows if row[column] is not None]
        hours, heights = [*map(_hours, known)], defined_values(known, column)
        shown = slice(1, None)  # The arms are one town at the shock.
        axes.plot([0, *hours], [0, *heights], dashes, color=colour, marker=marker, markevery=shown)

    axes.axhline(0, color="#bbbbbb", linewidth=0.6, zorder=1)
    for column, (_, *look) in _BESIDE.items():
        line(column, *look)
    line("estimate", COLOURS[0], "", "-")
    for row in rows:
        style.draw_estimate(axes, _hours(row), estimate_of(row), COLOURS[0], marker="o")


def _hours(row: Row) -> float:
    return count(row, "steps_after") / STEPS_PER_HOUR


def _label(study: Study, row: Row) -> str:
    varied = [str(row[key]) for key in SERIES[1:] if len(grouped(study.horizon, key)) > 1]
    return study.contrast_label(row) + (f" ({', '.join(varied)})" if varied else "")


def table(study: Study) -> Iterator[Block]:
    rows = [
        [
            _label(study, row),
            duration(count(row, "steps_after")),
            str(row["distance"]),
            signed(row, "estimate"),
            interval(row),
            p_value(row, "p_holm"),
            signed(row, "exposed_estimate"),
            signed(row, "true_estimate"),
            number(row, "mean_respondents", 1),
            number(row, "n_replicates", 0),
        ]
        for row in study.horizon
    ]
    if rows:
        header = "Contrast|After|Distance|Effect|95% interval|Holm's p|Exposed|True|Respondents"
        caption = "The effect by distance and time. These tests are exploratory"
        yield Grid([*header.split("|"), "Replicates"], rows, caption, 3, len(rows) > _MOST_UNFOLDED)
        yield (
            "Nobody was assigned to a distance. Those near the target also share its places, so "
            "a difference between distances need not be caused by the network."
        )
