"""Figure 6: how many know each story, over time."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from netcog_analysis.base.table import Row, Table
from netcog_analysis.data.spread_history import History
from netcog_analysis.data.spread_rows import Story
from netcog_analysis.measures.spread.asked import claims_in
from netcog_analysis.present.figures import style
from netcog_analysis.present.figures.runs import Run
from netcog_analysis.present.figures.spread import panels

STEM = "fig6_news_curve"
NEEDS = "a run with news, a gathering or a policy"

_CAPTION = (
    "The share of the town that has heard each story, from the log. It is of all who have lived "
    "there, so it never falls. A ring is the share of a wave's respondents who said that they had "
    "heard it, and a grey band is the time of a gathering."
)
_COLUMNS = {
    **style.RUN_COLUMN,
    **panels.STORY_COLUMN,
    **panels.TIME_COLUMNS,
    "source": "log, or the wave in which they were asked",
    "n_knowers": "How many had heard it by then; in a wave, how many said so",
    "share": "The share that is drawn",
}
_BAND = "#E8E8E8"


def draw(runs: Sequence[Run], width: float) -> style.Plate | None:
    histories = panels.histories(runs)
    stories = {one.story: one for history in histories.values() for one in history.stories}
    if not stories:
        return None
    rows = [row for run, history in histories.items() for row in _rows(run, history)]
    legend = style.run_keys(histories, marker="")
    if any(row["source"] != "log" for row in rows):
        legend["said so in a survey"] = style.key_line(style.GREY, ls="", marker="o", mfc="white")
    shown = [*stories.values()][: panels.MOST_PANELS]
    figure, grid, inches = panels.panel_grid(len(shown), width, 1.75, legend)
    longest = max(histories.values(), key=lambda history: history.step)
    for axes, story in zip(grid, shown, strict=True):
        _draw_panel(axes, story, [*histories], rows)
        panels.clock_axis(axes, longest, 0, longest.step, inches - 0.6)
    notes = panels.left_out(STEM, len(stories))
    return style.Plate(figure, Table(STEM, _CAPTION, _COLUMNS, rows), notes)


def _rows(run: Run, history: History) -> list[Row]:
    points: list[tuple[str, int, str, int, float | None]] = []
    for story in history.stories:
        knowers = history.knowers(story.story).values()
        counts = {one.step: count for count, one in enumerate(knowers, start=1)}
        counts[history.step] = len(knowers)
        points += [(story.story, s, "log", n, n / len(history.groups)) for s, n in counts.items()]
    for wave in run.folder.main_waves:
        said = claims_in(run.folder, wave)
        points += [(one.label, wave.step, f"wave {wave.id}", one.n_yes, one.claims) for one in said]
    return [
        dict(
            zip(
                _COLUMNS,
                (run.label, label, step, str(history.time_at(step)), source, n, share),
                strict=True,
            )
        )
        for label, step, source, n, share in points
    ]


def _draw_panel(axes: Axes, story: Story, runs: Sequence[Run], rows: Sequence[Row]) -> None:
    if story.start_step is not None and story.end_step is not None:
        axes.axvspan(story.start_step, story.end_step, color=_BAND, linewidth=0)
    for run in runs:
        own = [row for row in rows if (row["run"], row["story"]) == (run.label, story.story)]
        logged, said = (
            [(row["step"], row["share"]) for row in own if (row["source"] == "log") == is_logged]
            for is_logged in (True, False)
        )
        if logged:
            line = zip((logged[0][0], 0), *logged, strict=True)
            axes.plot(*line, color=run.colour, drawstyle="steps-post")
        if said:
            rings = zip(*said, strict=True)
            axes.plot(*rings, color=run.colour, ls="", marker="o", mfc="white", clip_on=False)
    axes.set(title=story.story, ylim=(0, 1.03), ylabel="Have heard")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
