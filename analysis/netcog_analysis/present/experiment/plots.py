"""The experiment's figures: every replicate, and the course over time."""

from collections import Counter
from collections.abc import Sequence
from itertools import cycle

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from netcog_analysis.base.numbers import count, value
from netcog_analysis.base.table import Row, Table, pick
from netcog_analysis.experiment.comparisons import BY_REPLICATE_COLUMNS
from netcog_analysis.experiment.effects import COLUMNS, defined_values, grouped
from netcog_analysis.experiment.study import Study
from netcog_analysis.present.experiment import comparisons
from netcog_analysis.present.experiment.findings import counted, in_sentence, meaning
from netcog_analysis.present.figures import style
from netcog_analysis.present.figures.runs import COLOURS, MARKERS
from netcog_analysis.stats.sign_flip import FEWEST_TO_REJECT, STUDENT
from netcog_analysis.stats.uncertainty import Estimate

EVERY_REPLICATE, OVER_TIME = "experiment_replicates", "experiment_over_time"
EVERY_COMPARISON = "experiment_comparisons"
WIDTH = 7.0

_PLACE = pick(COLUMNS, "contrast", "outcome", "condition", "mind", "steps_after")
_MEAN = {
    "estimate": "The mean of d over the replicates",
    "ci_low": "Lower end of its 95% interval",
    "ci_high": "Upper end of that interval",
    "n_replicates": "Replicates behind it",
}
_MOST_ACROSS, _MOST_BANDS = 3, 24
_MOST_LEGIBLE = 3  # the most points with the same d that can be told apart


def every_replicate(study: Study) -> style.Plate | None:
    """Plot each replicate's effect in each primary test, with the true one under the perceived."""
    if not any(test["n_replicates"] for test in study.primary_tests):
        return None
    tests = [test for same in grouped(study.primary_tests, "contrast").values() for test in same]
    outcomes = [study.outcome] if study.is_what_if else [study.outcome, study.true_outcome]
    series = list(zip(outcomes, COLOURS, MARKERS, strict=False))
    offsets = (-0.1,) if study.is_what_if else (-0.28, 0.18)
    legend: dict[str, Artist] = {
        outcome.label: style.key_line(colour, marker=marker, linestyle="")
        for outcome, colour, marker in series
    }
    legend["Mean and 95% interval"] = style.key_line("black", marker="D")
    figure = style.new_figure(WIDTH, 0.45 + 0.68 * len(tests), legend)
    axes = figure.add_subplot()
    rows: list[Row] = []
    for band, primary in enumerate(tests):
        for (outcome, colour, marker), offset in zip(series, offsets, strict=True):
            at = band + offset
            test = study.beside(primary, outcome.name)
            each = [row for row in study.replicates_of(test) if row["d"] is not None]
            _swarm(axes, defined_values(each, "d"), at, colour, marker)
            style.draw_estimate(
                axes, at + 0.18, estimate_of(test), "black", sideways=True, marker="D"
            )
            rows += [{**test, **row} for row in each]
    labels = [
        style.wrap(
            f"{study.contrast_label(test)}\n{study.setting(test)}\n"
            f"{counted(count(test, 'n_replicates'), 'replicate')}".replace("\n\n", "\n"),
            2.2,
        )
        for test in tests
    ]
    _label_bands(axes, labels)
    effect = "Difference between the arms" if study.is_what_if else "Effect of the shock"
    axes.set_xlabel(f"{effect}, d ({study.outcome.unit})".removesuffix(" ()"))
    caption = f"Each coloured point is one replicate. {meaning(study)} {intervals(rows)}"
    columns = {**pick(COLUMNS, "replicate"), **_PLACE, "d": "The replicate's effect", **_MEAN}
    return style.Plate(figure, Table(EVERY_REPLICATE, caption, columns, rows))


def every_comparison(study: Study) -> style.Plate | None:
    """Plot each replicate's difference in each headline comparison."""
    if not (tests := [test for test in study.compared if test["n_replicates"]][:_MOST_BANDS]):
        return None
    legend: dict[str, Artist] = {
        "One replicate": style.key_line(COLOURS[0], marker=MARKERS[0], linestyle=""),
        "Mean and 95% interval": style.key_line("black", marker="D"),
    }
    figure = style.new_figure(WIDTH, 0.6 + 0.5 * len(tests), legend)
    axes = figure.add_subplot()
    rows: list[Row] = []
    for band, test in enumerate(tests):
        each = [row for row in study.replicates_compared(test) if row["d"] is not None]
        _swarm(axes, defined_values(each, "d"), band - 0.12, COLOURS[0], MARKERS[0])
        style.draw_estimate(
            axes, band + 0.16, estimate_of(test), "black", sideways=True, marker="D"
        )
        rows += [{**test, **row} for row in each]
    _label_bands(axes, [style.wrap(comparisons.label(test), 2.2) for test in tests])
    axes.set_xlabel(style.wrap(f"{comparisons.subject(study)}: the first less the second", 4.4))
    caption = f"Each coloured point is the difference within one replicate. {intervals(rows)}"
    if len(study.compared) > _MOST_BANDS:
        caption += f" Only the first {_MOST_BANDS} comparisons are drawn."
    columns = {**BY_REPLICATE_COLUMNS, **_MEAN}
    return style.Plate(figure, Table(EVERY_COMPARISON, caption, columns, rows))


def _label_bands(axes: Axes, labels: Sequence[str]) -> None:
    """One horizontal band for each test, from the top, with a line at 0."""
    for band in range(0, len(labels), 2):
        axes.axhspan(band - 0.5, band + 0.5, color="#f4f6f8", linewidth=0, zorder=0)
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.axvline(0, color=style.GREY, linewidth=0.6, zorder=1)


def _swarm(axes: Axes, ds: Sequence[float], at: float, colour: str, marker: str) -> None:
    """Plot one point for each replicate. Equal ones are spread out, and counted if crowded."""
    totals, seen = Counter(round(d, 2) for d in ds), Counter[float]()
    heights = []
    for d in ds:
        n = totals[round(d, 2)]
        heights.append(at + (seen[round(d, 2)] - (n - 1) / 2) * min(0.07, 0.24 / n))
        seen[round(d, 2)] += 1
    axes.plot(ds, heights, marker, color=colour, alpha=0.6, markeredgewidth=0, markersize=3.6)
    has_room = all(d.is_integer() for d in totals)  # Fractions lie too close for labels.
    for d, n in totals.items():
        if has_room and n > _MOST_LEGIBLE:
            axes.annotate(
                f"\u00d7{n}",
                (d, at),
                xytext=(3, 0),
                textcoords="offset points",
                va="center",
                fontsize=style.SMALL_FONT_SIZE,
                annotation_clip=False,
            )


def over_time(study: Study) -> style.Plate | None:
    """A plot for each contrast, with a line for each condition and mind."""
    tests = [test for test in study.primary_tests if test["n_replicates"]]
    if study.is_what_if or not any(len(study.course_of(test)) > 1 for test in tests):
        return None
    settings = dict.fromkeys(map(study.setting, tests))
    looks = dict(zip(settings, zip(cycle(COLOURS), cycle(MARKERS)), strict=False))
    legend: dict[str, Artist] = {
        f"Perceived: {setting}" if setting else "Perceived": style.key_line(colour, marker=marker)
        for setting, (colour, marker) in looks.items()
    }
    legend["True"] = style.key_line(style.GREY, linestyle="--")
    by_contrast = list(grouped(tests, "contrast").values())
    down = -(-len(by_contrast) // _MOST_ACROSS)
    across = -(-len(by_contrast) // down)
    figure = style.new_figure(WIDTH, 2.0 * down, legend)
    grid = list(figure.subplots(down, across, sharey=True, squeeze=False).flat)
    rows: list[Row] = []
    for place, (axes, same) in enumerate(zip(grid, by_contrast, strict=False)):
        last = max(count(test, "steps_after") for test in same)
        for index, test in enumerate(same):
            colour, marker = looks[study.setting(test)]
            shift = style.dodge(index, len(same), 0.07 * last)
            rows += _course(axes, study.course_of(test), shift, colour, marker)
        # The minds of one condition answer about the same town, so they share a truth.
        for test, *_ in grouped(same, "condition").values():
            course = study.course_of({**test, "outcome": study.true_outcome.name})
            colour = looks[study.setting(test)][0] if study.is_swept else style.GREY
            rows += _course(axes, course, 0, colour, None)
        axes.axhline(0, color="#bbbbbb", linewidth=0.6, zorder=1)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.set_title(style.wrap(study.contrast_label(same[0]), WIDTH / across - 0.4))
        axes.set_xlabel("Steps since the arms parted")
        if place % across == 0:
            axes.set_ylabel(f"Effect, d ({study.outcome.unit})")
    for axes in grid[len(by_contrast) :]:
        axes.remove()
    caption = (
        f"The mean effect on the target's {in_sentence(study.outcome)} at each post-wave, and "
        f"dashed, on the {in_sentence(study.true_outcome)}. The arms are one town at step 0. Only "
        f"the last wave is a primary test. {intervals(rows)}"
    )
    return style.Plate(figure, Table(OVER_TIME, caption, {**_PLACE, **_MEAN}, rows))


def _course(
    axes: Axes, tests: Sequence[Row], shift: float, colour: str, marker: str | None
) -> list[Row]:
    """Plot effects over time. With no marker, draw a dashed line and no intervals."""
    known = [test for test in tests if test.get("estimate") is not None]
    steps = [count(test, "steps_after") + shift for test in known]
    heights = defined_values(known, "estimate")
    axes.plot([0, *steps], [0, *heights], "-" if marker else "--", color=colour)
    if marker:
        for at, test in zip(steps, known, strict=True):
            style.draw_estimate(axes, at, estimate_of(test), colour, marker=marker)
    return known


def estimate_of(test: Row) -> Estimate:
    return Estimate(value(test, "estimate"), value(test, "ci_low"), value(test, "ci_high"))


def intervals(rows: Sequence[Row]) -> str:
    methods = {row.get("interval_method") for row in rows} - {None}
    if not methods:
        return "One replicate gives no interval."
    if methods == {STUDENT}:
        return "Bars are unadjusted 95% intervals over replicates, by Student's t."
    few = f", or by Student's t below {FEWEST_TO_REJECT} replicates" if STUDENT in methods else ""
    return f"Bars are unadjusted 95% intervals over replicates, from the sign-flip test{few}."
