"""What these figures share: a grid of panels, the clock along the bottom, and groups' colours."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from netcog_analysis.base.formats import SECONDS_PER_STEP
from netcog_analysis.data.spread_history import History
from netcog_analysis.present.figures import style
from netcog_analysis.present.figures.runs import COLOURS, Run

MOST_PANELS = 8
OTHER_GROUPS = "#AAAAAA"
STORY_COLUMN = {"story": "The story's label"}
TIME_COLUMNS = {"step": "The step", "sim_time": "The town's time at that step"}

_LEAST_PANEL_WIDTH = 3.0
_TICK_WIDTH = 0.5
_TICK_MINUTES = (1, 5, 10, 30, 60, 120, 180, 360, 720, 1440)


def histories(runs: Sequence[Run]) -> dict[Run, History]:
    return {run: run.folder.history for run in runs if run.folder.history}


def panel_grid(
    count: int, width: float, height: float, legend: Mapping[str, Artist]
) -> tuple[Figure, list[Axes], float]:
    """Return a figure, its panels (at most two to a row) and a panel's width in inches."""
    n_columns = min(count, 2 if width >= 2 * _LEAST_PANEL_WIDTH else 1)
    n_rows = -(-count // n_columns)
    figure = style.new_figure(width, n_rows * height, legend)
    panels = [figure.add_subplot(n_rows, n_columns, place + 1) for place in range(count)]
    return figure, panels, width / n_columns


def left_out(stem: str, n_panels: int) -> tuple[str, ...]:
    note = f"{stem} shows the first {MOST_PANELS} of {n_panels} panels. Its CSV file has them all."
    return (note,) if n_panels > MOST_PANELS else ()


def clock_axis(axes: Axes, history: History, first: int, last: int, inches: float) -> None:
    """The x axis is in steps, and labelled with round times of the town's clock."""
    last = max(last, first + 60 // SECONDS_PER_STEP)
    least = (last - first) * SECONDS_PER_STEP / 60 / max(inches / _TICK_WIDTH - 1, 1)
    minutes = next((one for one in _TICK_MINUTES if one >= least), 1440 * (1 + int(least / 1440)))
    spacing, start = minutes * 60 // SECONDS_PER_STEP, history.start
    since_midnight = (3600 * start.hour + 60 * start.minute + start.second) // SECONDS_PER_STEP
    ticks = range(first + (-first - since_midnight) % spacing, last + 1, spacing)
    axes.set_xticks(ticks, [history.time_at(tick).strftime("%H:%M\n%a") for tick in ticks])
    margin = 0.02 * (last - first)
    axes.set_xlim(first - margin, last + margin)


def group_colours(towns: Iterable[History]) -> dict[str, str]:
    """Assign colours to the largest groups. The others are drawn in `OTHER_GROUPS`."""
    sizes = Counter(group for town in towns for group in town.groups.values() if group)
    largest = sorted(sizes, key=lambda group: (-sizes[group], group))[: len(COLOURS)]
    return dict(zip(sorted(largest), COLOURS, strict=False))


def group_keys(towns: Iterable[History], **look: object) -> dict[str, Artist]:
    towns = list(towns)
    colours = group_colours(towns)
    if colours and any(group not in colours for town in towns for group in town.groups.values()):
        colours["others"] = OTHER_GROUPS
    return {group: style.key_line(colour, **look) for group, colour in colours.items()}
