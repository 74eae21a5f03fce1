"""The report's tables of effects, checks and power."""

from collections.abc import Iterator, Sequence
from itertools import product

from netcog_analysis.base.numbers import UNDEFINED, count, number, p_value, percent
from netcog_analysis.base.table import Row
from netcog_analysis.experiment.catalogue import PLACES, REVISION
from netcog_analysis.experiment.effects import grouped
from netcog_analysis.experiment.outcome_names import ACCURACY_OUTCOMES
from netcog_analysis.experiment.study import Study
from netcog_analysis.present.experiment.findings import (
    interval,
    no_effect,
    signed,
    verdict,
    with_unit,
)
from netcog_analysis.present.report.page import Block, Grid
from netcog_analysis.present.report.sections.rows import grid
from netcog_analysis.stats.holm_and_power import POWER
from netcog_analysis.stats.sign_flip import ALPHA, DRAWS, MONTE_CARLO

TEST_HEADER = ("Effect", "95% interval", "p", "Holm's p", "Replicates")
_MOST_UNFOLDED = 2
_SHARE_HEADER = ("True effect", "Share of it perceived", "Share seen or heard of")
_EXPOSED_MEANING = (
    "The last column is what the exposed mind would reach, by reporting every true tie that came "
    "its way."
)


def cells_of(test: Row) -> list[str]:
    n, missing = count(test, "n_replicates"), count(test, "n_missing")
    return [
        signed(test, "estimate"),
        interval(test),
        p_value(test, "p"),
        p_value(test, "p_holm"),
        f"{n} of {n + missing}" if missing else str(n),
    ]


def _true_effect(study: Study, test: Row) -> list[str]:
    """Return the cell for the true effect, or no cell in a what-if experiment."""
    return [signed(study.true_beside(test), "estimate")] * (not study.is_what_if)


def _effect_header(study: Study) -> tuple[str, ...]:
    return TEST_HEADER if study.is_what_if else (*TEST_HEADER, "True effect")


def primary(study: Study) -> Iterator[Block]:
    """The small table that the report opens with."""
    if not study.primary_tests:
        return
    header = ["Contrast", "Finding", "Effect (95% interval)", "Holm's p"]
    rows = [
        [study.label(test), verdict(study, test), _effect(test), p_value(test, "p_holm")]
        for test in study.primary_tests
    ]
    caption = f"{with_unit(study.outcome)}."
    if study.is_what_if:
        header += ["First arm", "Second arm"]
        for row, test in zip(rows, study.primary_tests, strict=True):
            row += [number(test, "mean_arm"), number(test, "mean_against")]
    else:
        is_apart = study.outcome.is_third_party
        header += _SHARE_HEADER if is_apart else _SHARE_HEADER[:1]
        for row, test in zip(rows, study.primary_tests, strict=True):
            row += _share_cells(study, test) if is_apart else _true_effect(study, test)
        caption += f" {_EXPOSED_MEANING}" * is_apart
    yield Grid(header, rows, caption, 2)


def _effect(test: Row) -> str:
    ends = "" if test.get("ci_low") is None else f" ({interval(test)})"
    return signed(test, "estimate") + ends


def _share_cells(study: Study, test: Row) -> list[str]:
    shares = (percent(test, name) for name in ("share_of_true", "exposed_share_of_true"))
    return [signed(study.true_beside(test), "estimate"), *shares]


def beyond_own_ties(study: Study) -> Iterator[Block]:
    """Each perceived outcome, beside what a partial view or own ties alone would give."""
    degrees, ranks, revisions = [], [], []
    for primary, outcome in product(study.primary_tests, study.outcomes.values()):
        test = study.beside(primary, outcome.name)
        if study.is_what_if or not test.get("n_replicates"):
            continue
        start = [study.label(test), outcome.label, _effect(test), p_value(test, "p_holm")]
        if outcome.is_third_party:
            degrees.append([*start, *_share_cells(study, test)])
        elif outcome.stand_in:
            ego, beyond = study.beside(test, outcome.stand_in), study.confirming(test)
            ranks.append(
                [*start, signed(ego, "estimate"), _effect(beyond), p_value(beyond, "p_holm")]
            )
        elif outcome.name == REVISION:
            kept = (percent(test, f"mean_{level}") for level in ("arm", "against"))
            revisions.append([start[0], *kept, *start[2:], number(test, "n_replicates", 0)])
    yield from grid(
        f"The target's ties with third parties. {_EXPOSED_MEANING}",
        f"Contrast|Outcome|Effect (95% interval)|Holm's p|{'|'.join(_SHARE_HEADER)}",
        degrees,
        2,
        folded=len(degrees) > len(study.primary_tests) > _MOST_UNFOLDED,
    )
    yield from grid(
        "Rankings cannot be split by pair. So they stand beside the ego mind's, which knows only "
        "its own ties. Beyond own ties, the target's rank is set against those of the people who "
        "have the same tie to the respondent. Rank 1 is the top.",
        "Contrast|Outcome|Effect (95% interval)|Holm's p|Ego's effect|Beyond own ties|Its Holm's p",
        ranks,
        2,
    )
    yield from grid(
        "Revision. Of the third-party ties that a respondent rightly reported before the shock, "
        "these lapsed in the first arm and went on in the second. How many did they still report?",
        "Contrast|Where it lapsed|Where it went on|Difference (95% interval)|Holm's p|Replicates",
        revisions,
        1,
    )


def tests_in_full(study: Study) -> Iterator[Block]:
    if not study.primary_tests:
        return
    rows = [
        [study.label(test), *cells_of(test), *_true_effect(study, test)]
        for test in study.primary_tests
    ]
    yield Grid(("Contrast", *_effect_header(study)), rows, "The primary tests")
    is_sampled = any(test["p_method"] == MONTE_CARLO for test in study.primary_tests)
    kind = f"from {DRAWS:,} seeded draws where there are many" if is_sampled else "exact"
    yield (
        f"The unit is the replicate, and p is from the two-sided sign-flip test of the replicates "
        f"({kind}). Holm's correction is over all contrasts, conditions and minds. A large p does "
        f"not show that {no_effect(study)}."
    )


def over_time(study: Study) -> Iterator[Block]:
    rows = [
        [
            study.label(test),
            number(one, "steps_after", 0),
            *cells_of(one),
            *_true_effect(study, one),
        ]
        for test in study.primary_tests
        for one in study.course_of(test)
    ]
    if len(rows) > len(study.primary_tests):
        header = ("Contrast", "Steps after", *_effect_header(study))
        yield Grid(header, rows, "The figures at each post-wave", is_folded=True)


def conditions(study: Study) -> Iterator[Block]:
    if not (study.is_swept and study.primary_tests):
        return
    columns = list(grouped(study.primary_tests, "contrast", "wave").values())
    several_minds = len(study.design.panels) > 1
    header = [
        study.contrast_label(test) + (f" ({study.panel_name(test)})" if several_minds else "")
        for test, *_ in columns
    ]
    rows = [
        [
            str(tests[0]["condition"]),
            *(
                f"{signed(test, 'estimate')} ({interval(test)})"
                + "".join(f", true\u00a0{true}" for true in _true_effect(study, test))
                if test["n_replicates"]
                else UNDEFINED
                for test in tests
            ),
        ]
        for tests in zip(*columns, strict=True)
    ]
    caption = f"{with_unit(study.outcome)}: the effect and its 95% interval"
    yield Grid(("Condition", *header), rows, caption, 1 + len(header))
    yield (
        "An effect that is shown in one condition and not in another does not show that they "
        "differ. The comparisons below test that."
    )


def manipulation(study: Study) -> Iterator[Block]:
    def share(row: Row, part: str, whole: str, places: int = 0) -> str:
        if row[part] is None:
            return UNDEFINED
        return f"{number(row, part, places)} of {number(row, whole, places)}"

    rows = [
        [
            study.contrast_label(row) + (f" ({row['condition']})" if study.is_swept else ""),
            number(row, "steps_after", 0),
            share(row, "n_fell", "n_replicates"),
            number(row, "n_rose", 0),
            f"{number(row, 'mean_degree_arm', 1)} against {number(row, 'mean_degree_against', 1)}",
            share(row, "n_isolated_who_talked", "n_isolated"),
            share(row, "mean_could_notice", "mean_respondents", 1),
            number(row, "n_none_could_notice", 0),
        ]
        for same in grouped(study.checks, "contrast", "condition").values()
        for row in same
    ]
    if not rows:
        return
    header = (
        "Contrast",
        "Steps after",
        "Replicates in which degree fell",
        "Rose",
        "Mean degree",
        "Kept apart, and yet talked",
        "Respondents who could notice",
        "Replicates in which none could",
    )
    yield Grid(header, rows, "The target's true degree in the window, in both arms")
    yield (
        "A respondent could have noticed if, in the arm compared against, they took part in, saw "
        "or were told of a talk of the target within the window. That is known only of waves "
        "taken with diagnostics. No replicate is dropped on the basis of this check."
    )
    if any(arm.pair and not arm.target for one in study.done for arm in one.arms.values()):
        yield (
            "Where an arm is about a pair, the degree is the number of their conversations, and a "
            "respondent could notice if what they saw or heard of it differs between the arms."
        )


def secondary(study: Study) -> Iterator[Block]:
    tests = [test for test in study.primary_tests if test["n_replicates"]] or study.primary_tests
    if not tests:
        return
    shown = [study.outcomes[str(name)] for (name,) in grouped(study.tests, "outcome")]
    yield (
        "These are exploratory: Holm's correction is within each outcome, and not across them. "
        + "Rank 1 is the top. " * any(outcome.unit == PLACES for outcome in shown)
        + (
            "d', c and MCC are over third-party pairs, against each arm's own truth; a rise in c "
            "is more reluctance to say yes, and a rise in d' is sharper perception."
        )
        * any(outcome.name in ACCURACY_OUTCOMES for outcome in shown)
    )
    header = ("Outcome", "Before", "First arm", "Second arm", *TEST_HEADER)
    for place, test in enumerate(tests):
        others = (study.beside(test, one.name) for one in study.secondary_outcomes)
        rows = [
            _secondary_cells(study, one)
            for one in others
            if one and (one["n_replicates"] or not study.is_what_if)
        ]
        yield Grid(header, rows, study.label(test), is_folded=place >= _MOST_UNFOLDED)


def _secondary_cells(study: Study, test: Row) -> Sequence[str]:
    levels = (number(test, f"mean_{level}") for level in ("pre", "arm", "against"))
    return [study.outcomes[str(test["outcome"])].label, *levels, *cells_of(test)]


def power(study: Study) -> Iterator[Block]:
    rows = [
        [
            study.label(test),
            signed(test, "estimate"),
            number(test, "sd"),
            number(test, "n_replicates", 0),
            number(test, "replicates_for_80_power", 0),
        ]
        for test in study.primary_tests
        if test["sd"] is not None
    ]
    if not rows:
        return
    header = ("Contrast", "Effect", "SD of d", "Replicates", "Replicates needed")
    yield Grid(header, rows, f"For {POWER:.0%} power at the observed effect")
    yield (
        f"This is for one unadjusted test at {ALPHA}; Holm's correction needs more. It takes the "
        "observed effect and SD for the truth, so it is itself a noisy estimate: use it to plan a "
        "new experiment, and not to judge this one. No number of replicates finds an effect of 0."
    )
