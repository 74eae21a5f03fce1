"""What a report says of conditions and survey minds that were tested against each other."""

from collections.abc import Iterator, Sequence

from netcog_analysis.base.numbers import count, is_significant, number, p_value, value
from netcog_analysis.base.table import Row
from netcog_analysis.experiment.comparisons import KEYS
from netcog_analysis.experiment.design import fewest_to_reject, short_name
from netcog_analysis.experiment.study import Study
from netcog_analysis.present.experiment.findings import (
    counted,
    evidence_of,
    interval,
    plain_verdict,
    signed,
    some,
    with_unit,
)
from netcog_analysis.present.report.page import Block, Finding, Grid


def label(test: Row) -> str:
    """As in "max_memories=50 against 5, for gossip=false"."""
    return f"{_first(test)} against {test['against']}{_where(test)}"


def _first(test: Row) -> str:
    return f"{short_name(str(test['factor']))}={test['level']}"


def _where(test: Row) -> str:
    where = ", ".join(str(test[key]) for key in ("contrast", "arm", "within") if test[key])
    return f", for {where}" if where else ""


def _levels(test: Row) -> list[str]:
    """The two means, with enough decimals to show a small difference."""
    places = 3 if 0 < abs(value(test, "estimate") or 0) < 0.01 else 2
    return [number(test, f"mean_{side}", places) for side in ("level", "against")]


def subject(study: Study) -> str:
    name = with_unit(study.outcome)
    return f"The effect on {name[0].lower()}{name[1:]}" if study.design.contrasts else name


def answer(study: Study) -> Finding:
    """The headline comparisons, in a sentence."""
    tests = [test for test in study.compared if test["n_replicates"]]
    if not tests:
        return Finding("There is no result.", "No replicate has the outcome on both sides.")
    what = "the effect" if study.design.contrasts else "the primary outcome"
    factors = " or ".join(dict.fromkeys(short_name(str(test["factor"])) for test in tests))
    status = " These tests are exploratory." * bool(study.design.contrasts)
    most, n_tests = max(count(test, "n_replicates") for test in tests), len(tests)
    if most < (fewest := fewest_to_reject(n_tests)):
        return Finding(
            f"There are too few replicates to say whether {factors} changes {what}.",
            f"With {counted(n_tests, 'test')}, it takes at least {fewest}.",
        )
    if not (found := [test for test in tests if is_significant(test, "p_holm")]):
        return Finding(
            f"This experiment does not show that {factors} changes {what}.",
            "A large p does not show that they are alike: the intervals say which differences "
            f"remain possible.{status}",
        )
    # Of equally large differences, the first is kept.
    largest = max(found, key=lambda test: abs(value(test, "estimate") or 0))
    first, second = _levels(largest)
    share = f"Of {n_tests} comparisons, a difference is shown in {len(found)}. This is the largest."
    return Finding(
        f"{subject(study)} is {plain_verdict(largest)} with {_first(largest)} ({first}) than with "
        f"{largest['against']} ({second}){_where(largest)}.",
        f"{share * (n_tests > 1)}{status}".strip(),
    )


def of_test(test: Row) -> Finding:
    lead = f"{label(test)}: {plain_verdict(test)}."
    if not test["n_replicates"]:
        return Finding(lead)
    levels = " against ".join(_levels(test))
    return Finding(
        lead, f"{levels}, a difference of {signed(test, 'estimate')} ({evidence_of(test)})."
    )


def cautions(study: Study) -> Iterator[Finding]:
    if undefined := [label(test) for test in study.compared if test["n_undefined"]]:
        yield Finding(
            "The compared outcome is sometimes undefined.",
            f"Some replicates do not count in {some(undefined, '; ')}.",
        )
    if study.outcome.skips_silent_respondents and not study.design.contrasts:
        yield Finding(
            "Respondents who name no tie of others are left out of this outcome.",
            "That flatters a condition in which many name none. The pooled MCC counts everyone.",
        )
    if {(test["sd"], test["estimate"]) for test in study.compared} == {(0, 0)}:
        yield Finding(
            "Every difference was exactly 0.",
            "The factor may have no way to reach this outcome. The rules mind, for one, does "
            "not read prompts.",
        )


def headline_table(study: Study) -> Iterator[Block]:
    if study.compared:
        yield _grid(study, study.compared, f"{subject(study)}, compared within each replicate")


def other_tables(study: Study) -> Iterator[Block]:
    headlines = {tuple(test[key] for key in KEYS) for test in study.compared}
    others = [
        test
        for test in study.comparisons
        if test["n_replicates"]
        and tuple(test[key] for key in KEYS) not in headlines
        and not study.outcomes[str(test["outcome"])].is_baseline
    ]
    found = [test for test in others if is_significant(test, "p_holm")]
    if others:
        yield (
            f"Of {counted(len(others), 'other comparison')}, {len(found)} are significant. They "
            "are exploratory, and are not corrected across outcomes. comparisons.csv has them all."
        )
    if found:
        yield _grid(study, found, "The significant ones", with_outcome=True)


def _grid(study: Study, tests: Sequence[Row], caption: str, *, with_outcome: bool = False) -> Grid:
    header = ["Comparison", "First", "Second", "Difference", "95% interval", "Holm's p"]
    rows = [
        [
            *[study.outcomes[str(test["outcome"])].label] * with_outcome,
            label(test),
            *_levels(test),
            signed(test, "estimate"),
            interval(test),
            p_value(test, "p_holm"),
        ]
        for test in tests
    ]
    n_labels = 1 + with_outcome
    return Grid(["Outcome"] * with_outcome + header, rows, caption, n_labels, len(rows) > 16)
