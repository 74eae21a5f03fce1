"""What the figures have in common: type sizes, legends and points with error bars.

A figure is laid out at its printed width, so its type is the same size at any width. The names
of runs, and who answered, belong in its caption.
"""

import logging
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.lines import Line2D

from netcog_analysis.base.table import Row, Table
from netcog_analysis.present.figures.runs import Run
from netcog_analysis.stats.uncertainty import Estimate

FONT_SIZE = 7.0
SMALL_FONT_SIZE = 6.0
GREY = "#666666"
POINTS_PER_INCH = 72
_CHARACTER_WIDTH = 0.57  # in ems: a little over DejaVu Sans's mean, so that wrapped lines fit
# DejaVu Sans has no Chinese, Japanese or Korean. Matplotlib takes missing letters from these.
_FALLBACK_FONTS = {
    "Microsoft YaHei",
    "Hiragino Sans GB",
    "Arial Unicode MS",
    "WenQuanYi Micro Hei",
    "Noto Sans CJK JP",
}
# These fonts often have no bold face, and Matplotlib would log a warning about it.
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)

RC: dict[str, Any] = {
    "font.family": ["DejaVu Sans", *sorted(_FALLBACK_FONTS.intersection(get_font_names()))],
    "font.size": FONT_SIZE,
    "axes.titlesize": FONT_SIZE + 0.5,
    "axes.titlepad": 4,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.labelsize": FONT_SIZE - 0.5,
    "ytick.labelsize": FONT_SIZE - 0.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.8,
    "lines.markeredgewidth": 0.8,
    "legend.frameon": False,
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "pdf.fonttype": 42,  # publishers reject Type 3 fonts
    "savefig.dpi": 300,
}

ESTIMATE_COLUMNS = {
    "value": "The value that is drawn",
    "ci_low": "Lower end of its 95% interval",
    "ci_high": "Upper end of that interval",
    "n_respondents": "Respondents behind it",
}
RUN_COLUMN = {"run": "The run's name"}


@dataclass(frozen=True)
class Plate:
    """A figure and its data. The table's description is the figure's caption."""

    figure: Figure
    data: Table
    notes: tuple[str, ...] = ()


def new_figure(
    width: float, body_height: float, legend: Mapping[str, Artist], key_to_names: str = ""
) -> Figure:
    """A figure that has `body_height` inches free between its legend and any key to its names."""
    widest = max((text_width(label) + 0.45 for label in legend), default=width)
    n_rows = -(-len(legend) // max(1, int(width // widest)))
    labels = [wrap(label, width - 0.6) for label in legend]
    small_print = wrap(key_to_names, width - 0.1, SMALL_FONT_SIZE)
    legend_lines = n_rows + sum(label.count("\n") for label in labels)
    height = body_height + 0.15 * legend_lines + 0.1 * len(small_print.splitlines()) + 0.2
    figure = Figure(figsize=(width, height), layout="constrained")
    if legend:
        # Matplotlib may drop a label that starts with an underscore, so the texts are set later.
        key = figure.legend(
            list(legend.values()),
            ["-"] * len(legend),
            loc="outside upper center",
            ncols=-(-len(legend) // n_rows),
            columnspacing=1.2,
            handletextpad=0.5,
        )
        for text, label in zip(key.get_texts(), labels, strict=True):
            text.set_text(label)
    if small_print:
        figure.supxlabel(small_print, x=0.01, ha="left", fontsize=SMALL_FONT_SIZE, color="#444444")
    return figure


def text_width(text: str, size: float = FONT_SIZE) -> float:
    """Estimate the width of a text in inches."""
    return len(text) * size * _CHARACTER_WIDTH / POINTS_PER_INCH


def wrap(text: str, inches: float, size: float = FONT_SIZE) -> str:
    """Break at spaces and after underscores, which is where run and wave names come apart."""
    characters = max(8, int(inches / text_width("x", size)))
    lines = []
    for paragraph in text.splitlines():
        lines.append("")
        for piece in re.findall(rf"[^ _]{{1,{characters - 1}}}_* *|[ _]+", paragraph):
            if len(lines[-1] + piece.rstrip(" ")) > characters:
                lines.append("")
            lines[-1] += piece
    return "\n".join(line.rstrip(" ") for line in lines)


def key_line(colour: str, **style: Any) -> Line2D:
    return Line2D([], [], color=colour, **style)


def run_keys(runs: Iterable[Run], **look: Any) -> dict[str, Artist]:
    return {
        run.key: key_line(run.colour, **{"marker": run.marker, **look}) for run in runs if run.key
    }


def dodge(place: int, count: int, spread: float) -> float:
    """The offset that keeps one of `count` series clear of the others, within `spread` in all."""
    return (place - (count - 1) / 2) * spread / max(count, 3)


def draw_estimate(
    axes: Axes, at: float, estimate: Estimate, colour: str, *, sideways: bool = False, **style: Any
) -> None:
    """A point, with its interval if it has one."""
    if estimate.value is None:
        return
    order = -1 if sideways else 1
    if estimate.low is not None and estimate.high is not None:
        bar = ([at, at], [estimate.low, estimate.high])
        axes.plot(*bar[::order], color=colour, linewidth=0.8, solid_capstyle="butt")
    point = ([at], [estimate.value])
    axes.plot(*point[::order], color=colour, linestyle="", zorder=3, clip_on=False, **style)


def estimate_cells(estimate: Estimate) -> Row:
    return {
        "value": estimate.value,
        "ci_low": estimate.low,
        "ci_high": estimate.high,
        "n_respondents": estimate.n,
    }
