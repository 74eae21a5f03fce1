"""Testing conditions and survey minds against each other. They share seeds, so replicates pair."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations, product
from typing import NamedTuple

from netcog_analysis.base.table import Cell, Row, Table, pick
from netcog_analysis.experiment.design import SURVEY_MIND, Design, Replicate, short_name
from netcog_analysis.experiment.effects import (
    COLUMNS,
    CONTRAST_COLUMNS,
    Measured,
    add_holm,
    grouped,
    summary_of,
    tidy,
)
from netcog_analysis.experiment.outcomes import Measurements

COMPARISONS, BY_REPLICATE = "comparisons", "comparisons_by_replicate"
KEYS = ("factor", "level", "against", "within", "outcome", "contrast", "arm", "steps_after")
"""The columns that link a test to the rows of its replicates."""

_WHAT = {
    "factor": f"The swept key, or {SURVEY_MIND}",
    "level": "One of its values",
    "against": "A value that the protocol lists before that one",
    **pick(COLUMNS, "outcome"),
}
_WHERE = {
    "within": "The values of the other factors, which are the same on both sides",
    "contrast": "If given, this contrast's effect is compared, and not the outcome's level",
    "arm": "The arm whose level is compared. Empty for the wave that ends the burn-in",
    "steps_after": "Steps from the end of the burn-in to the wave",
}
_TEST_COLUMNS = {
    **_WHAT,
    **pick(CONTRAST_COLUMNS, "n_replicates", "estimate", "ci_low", "ci_high", "p"),
    "p_holm": "p after Holm's correction over the tests of this outcome and steps_after. Levels "
    "and effects are corrected apart",
    **_WHERE,
    "is_primary": "1 for the primary outcome at the last wave, if the experiment has no contrast "
    "of arms. The rest are exploratory",
    "mean_level": "The mean of y_level, over the replicates in which d is defined",
    "mean_against": "The same of y_against",
    **pick(CONTRAST_COLUMNS, "n_missing", "n_undefined", "n_negative", "n_positive", "sd"),
    **pick(CONTRAST_COLUMNS, "p_method", "interval_method", "n_tests", "replicates_for_80_power"),
}
BY_REPLICATE_COLUMNS = {
    **pick(COLUMNS, "replicate"),
    **_WHAT,
    "d": "y_level - y_against",
    **_WHERE,
    "y_level": "The outcome, or the contrast's effect on it, under level",
    "y_against": "The same under against",
}

_Cell = tuple[str, ...]
"""A value of each of the design's factors."""


class _Quantity(NamedTuple):
    outcome: str
    contrast: str
    arm: str
    steps_after: int


def comparison_tables(design: Design, measured: Measured, n_planned: int) -> tuple[Table, Table]:
    values: dict[_Cell, dict[_Quantity, dict[int, float | None]]] = defaultdict(
        lambda: defaultdict(dict)
    )
    for replicate, measurements in measured:
        for panel, quantity, found in _quantities(design, measurements):
            values[_cell_of(design, replicate, panel)][quantity][replicate.number] = found
    each: list[Row] = [
        {
            "replicate": number,
            **about,
            **quantity._asdict(),
            "d": None if one is None or other is None else tidy(one - other),
            "y_level": tidy(one),
            "y_against": tidy(other),
        }
        for about, level, against in _pairs(design.factors)
        for quantity, by_number in values[level].items()
        for number, one in sorted(by_number.items())
        if number in values[against][quantity]
        for other in [values[against][quantity][number]]
    ]
    tests: list[dict[str, Cell]] = [
        {
            **dict(zip(KEYS, key, strict=True)),
            **summary_of(rows, n_planned, ("level", "against")),
            "is_primary": int(not design.contrasts and is_headline(design, rows[0])),
        }
        for key, rows in grouped(each, *KEYS).items()
    ]
    add_holm(tests, lambda test: (test["outcome"], test["steps_after"], bool(test["contrast"])))
    tests.sort(key=lambda test: not is_headline(design, test))
    about = (
        "Each two values of a factor, tested against each other with the replicate as the unit. "
        "The estimate is level less against."
    )
    about_each = "The difference between two values of a factor, in each replicate that has both."
    return (
        Table(COMPARISONS, about, _TEST_COLUMNS, tests, pads_floats=False, is_always_written=True),
        Table(
            BY_REPLICATE,
            about_each,
            BY_REPLICATE_COLUMNS,
            each,
            pads_floats=False,
            is_always_written=True,
        ),
    )


def is_headline(design: Design, test: Row) -> bool:
    """Whether it is on the primary outcome at the last wave, and of an effect if there are any."""
    is_last = test["steps_after"] == max(design.panels[0].post, default=0)
    is_of_the_question = bool(test["contrast"]) == bool(design.contrasts)
    return test["outcome"] == design.primary_outcome and is_last and is_of_the_question


def _quantities(
    design: Design, measurements: Measurements
) -> Iterator[tuple[int, _Quantity, float | None]]:
    """Levels at the end of the burn-in, and levels and effects at the last wave, by panel."""
    last = max(design.panels[0].post, default=0)
    for level in measurements.arm_levels:
        if level.steps_after == 0 and measurements.parting:
            yield level.panel, _Quantity(level.outcome, "", "", 0), level.value
        elif level.steps_after == last:
            yield level.panel, _Quantity(level.outcome, "", level.arm, last), level.value
    for one in measurements.effects:
        for outcome, levels in one.levels.items() if one.steps_after == last else ():
            yield one.panel, _Quantity(outcome, one.contrast.name, "", last), levels.d


def _cell_of(design: Design, replicate: Replicate, panel: int) -> _Cell:
    return tuple(
        levels[panel] if factor == SURVEY_MIND else replicate.levels[factor]
        for factor, levels in design.factors.items()
    )


def _pairs(factors: Mapping[str, tuple[str, ...]]) -> Iterator[tuple[Row, _Cell, _Cell]]:
    """Each two cells that differ in one factor alone, with the columns that name them."""
    for factor, levels in factors.items():
        others = [name for name in factors if name != factor]
        for held, (against, level) in product(
            product(*map(factors.__getitem__, others)), combinations(levels, 2)
        ):
            fixed = dict(zip(others, held, strict=True))
            within = ", ".join(f"{short_name(name)}={value}" for name, value in fixed.items())
            yield (
                {"factor": factor, "level": level, "against": against, "within": within},
                tuple(fixed.get(name, level) for name in factors),
                tuple(fixed.get(name, against) for name in factors),
            )
