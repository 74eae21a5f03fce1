"""Each arm's outcomes: their levels at every wave, and their time series between waves."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache

from netcog_analysis.base.table import Row, Table, pick
from netcog_analysis.experiment.catalogue import Outcome
from netcog_analysis.experiment.design import Design
from netcog_analysis.experiment.effects import COLUMNS, Measured, defined_values, grouped, tidy
from netcog_analysis.experiment.outcomes import Course
from netcog_analysis.stats.sign_flip import FEWEST_TO_REJECT, infer

_KEYS = {
    "arm": "The arm",
    **pick(COLUMNS, "outcome", "condition", "mind"),
    "wave": "The wave. All arms share the first",
    "steps_after": "Steps since the arms parted",
}
LEVEL_COLUMNS = {
    **_KEYS,
    "n_replicates": "Replicates in which the outcome is defined",
    "mean": "Its mean over them",
    "ci_low": "Lower end of its 95% interval",
    "ci_high": "Upper end of that interval",
    "interval_method": "sign_flip, as for an effect; or t, Student's, below "
    f"{FEWEST_TO_REJECT} replicates",
}


def level_tables(design: Design, measured: Measured) -> tuple[Table, Table]:
    each: list[Row] = [
        {
            "replicate": replicate.number,
            "arm": level.arm,
            "outcome": level.outcome,
            "condition": replicate.condition,
            "mind": measurements.minds[level.panel].mind,
            "wave": (panel := design.panels[level.panel]).post.get(level.steps_after, panel.pre),
            "steps_after": level.steps_after,
            "value": tidy(level.value),
        }
        for replicate, measurements in measured
        for level in measurements.arm_levels
    ]
    means: list[Row] = [
        {**same[0], **_summary(tuple(defined_values(same, "value")))}
        for same in grouped(each, "arm", "outcome", "condition", "wave").values()
    ]
    about = (
        "Each arm's own level, with the replicate as the unit. Arms are paired, so compare them by "
        "contrasts.csv, and not by whether these intervals overlap."
    )
    columns = {**pick(COLUMNS, "replicate"), **_KEYS, "value": "The outcome"}
    return (
        Table("arms", about, LEVEL_COLUMNS, means, pads_floats=False, is_always_written=True),
        Table(
            "arms_by_replicate",
            "Each arm's own level in each replicate.",
            columns,
            each,
            pads_floats=False,
            is_always_written=True,
        ),
    )


@lru_cache(maxsize=256)  # Values repeat, because nothing changes overnight.
def _summary(values: tuple[float, ...]) -> Row:
    found = infer(values)
    return {
        "n_replicates": len(values),
        "mean": tidy(found.estimate),
        "ci_low": tidy(found.low),
        "ci_high": tidy(found.high),
        "interval_method": found.interval_method,
    }


def course_rows(
    design: Design, measured: Measured, condition: str, outcome: Outcome
) -> Iterator[Row]:
    """Yield an outcome's time series from the fork on. Only logged outcomes have one."""
    runs = [
        (arm, one.parting, courses.get(outcome.name, ()))
        for replicate, one in measured
        if replicate.condition == condition
        for arm, courses in one.courses.items()
    ]
    if not (known := [(parting, course) for _, parting, course in runs if course]):
        return
    parting, longest = max(known, key=lambda one: len(one[1]))
    steps = sorted({max(step - parting, 0) for step, _ in longest})
    for arm in design.arms:
        own = [(at, course) for of, at, course in runs if of == arm]
        for step in steps:
            values = (_value_at(course, at + step, outcome) for at, course in own)
            place: Row = {"arm": arm, "outcome": outcome.name, "condition": condition}
            defined = tuple(one for one in values if one is not None)
            yield {**place, "steps_after": step, **_summary(defined)}


def _value_at(course: Course, step: int, outcome: Outcome) -> float | None:
    place = bisect_right(course, step, key=lambda point: point[0])
    return course[place - 1][1] if place else outcome.absent
