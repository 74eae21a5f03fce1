"""A figure of estimates with intervals: a panel for each measure, and a row for each label."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path

import matplotlib.style

from netcog_analysis.base.numbers import value
from netcog_analysis.base.results import Outputs, combine
from netcog_analysis.base.table import Table
from netcog_analysis.present.figures import style
from netcog_analysis.present.figures.runs import COLOURS
from netcog_analysis.present.figures.saving import image_paths, save
from netcog_analysis.present.report.page import Picture
from netcog_analysis.stats.uncertainty import Estimate

_WIDTH, _LABEL_WIDTH = 7.0, 1.7
_ROUNDING_ERROR = 1e-9


def write_dot_panels(
    directory: Path,
    table: Table,
    titles: Mapping[str, str],
    *,
    per_row: int = 4,
    limits: tuple[float, float] | None = None,
    zero: float = 0,
    same_scale: Sequence[Sequence[str]] = (),
) -> Outputs:
    """Write the figure and its table, whose rows have label, measure, value, ci_low and ci_high.

    `titles` names the measures that are drawn. A grey line marks `zero`. The measures in each
    group of `same_scale` share an axis.
    """
    labels = list(dict.fromkeys(str(row["label"]) for row in table.rows))
    n_columns, n_rows = min(per_row, len(titles)), -(-len(titles) // per_row)
    with matplotlib.style.context(["default", style.RC]):
        figure = style.new_figure(_WIDTH, n_rows * (0.55 + 0.22 * len(labels)), {})
        grid = figure.subplots(n_rows, n_columns, sharey=True, squeeze=False).flatten()
        for axes in grid[len(titles) :]:
            axes.set_axis_off()
        panels = dict(zip(titles, grid, strict=False))
        for first, *others in same_scale:
            for other in others:
                panels[other].sharex(panels[first])
        for measure, axes in panels.items():
            axes.set_title(style.wrap(titles[measure], (_WIDTH - _LABEL_WIDTH) / n_columns))
            axes.axvline(zero, color="#bbbbbb", linewidth=0.6, zorder=1)
            axes.set_yticks(range(len(labels)), [style.wrap(x, _LABEL_WIDTH) for x in labels])
            axes.set_ylim(len(labels) - 0.5, -0.5)
            for row in (row for row in table.rows if row["measure"] == measure):
                place = labels.index(str(row["label"]))
                estimate = Estimate(
                    value(row, "value"), value(row, "ci_low"), value(row, "ci_high")
                )
                colour = style.GREY if row.get("is_baseline") else COLOURS[0]
                style.draw_estimate(axes, place, estimate, colour, sideways=True, marker="o")
            if limits:
                axes.set_xlim(limits)
            elif axes.dataLim.width < _ROUNDING_ERROR:
                axes.set_xlim(zero - 0.05, zero + 0.05, auto=None)
        images = save(style.Plate(figure, table), image_paths(directory, table.stem))
    return combine([images, table.write(directory)])


def picture_of(directory: Path, table: Table) -> Picture:
    """A figure that has been written, for a page."""
    png = (directory / f"{table.stem}.png").read_bytes()
    return Picture(table.about, base64.b64encode(png).decode("ascii"))
