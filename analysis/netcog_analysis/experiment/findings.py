"""The answer in plain words, made from the tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from netcog_analysis.experiment.catalogue import PLACES, Outcome
from netcog_analysis.experiment.checks import absent_arms
from netcog_analysis.experiment.design import Replicate, fewest_to_reject, smallest_p
from netcog_analysis.experiment.effects import grouped
from netcog_analysis.experiment.sign_flip import ALPHA, FEWEST_TO_REJECT, STUDENT
from netcog_analysis.experiment.study import Study
from netcog_analysis.prose import duration
from netcog_analysis.report.cells import UNDEFINED, count, is_significant, p_value, value
from netcog_analysis.report.page import Finding
from netcog_analysis.tables.table import Row

_MOST_NAMED = 3


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def in_sentence(outcome: Outcome) -> str:
    return outcome.label[0].lower() + outcome.label[1:]


def signed(row: Row, column: str) -> str:
    found = value(row, column)
    if found is None:
        return UNDEFINED
    # A small effect must not read as none at all.
    return "0" if found == 0 else f"{found:+.2f}" if abs(found) >= 0.005 else f"{found:+.1g}"


def interval(test: Row) -> str:
    if value(test, "ci_low") is None:
        return UNDEFINED
    return f"{signed(test, 'ci_low')} to {signed(test, 'ci_high')}"


def answer(study: Study) -> Finding:
    """Over all the primary tests."""
    tests = [test for test in study.primary_tests if test["n_replicates"]]
    if not study.done:
        return Finding("There is no result yet.", "No replicate is done.")
    if not tests:
        detail = f"No replicate has the {in_sentence(study.outcome)} in both arms of a contrast."
        return Finding("There is no result.", detail)
    most = max(count(test, "n_replicates") for test in tests)
    n_tests = max(count(test, "n_tests") for test in tests)
    if most < (fewest := fewest_to_reject(n_tests)):
        corrected = f" after correction for {n_tests} tests" * (n_tests > 1)
        return Finding(
            "There are too few replicates to say whether perceptions updated.",
            f"With {counted(most, 'replicate')} no test could reject{corrected}: the smallest "
            f"possible p is {min(1, n_tests * smallest_p(most)):.3g}. It takes at least {fewest}. "
            f"{_sizes(study, tests)}",
        )
    found = [test for test in tests if is_significant(test, "p_holm")]
    if not found:
        return Finding(
            "This experiment does not show that perceptions updated.",
            f"{_sizes(study, tests)} No primary test rejects chance, but a large p does not show "
            "that agents fail to update: the intervals say which effects remain possible.",
        )
    following = [test for test in found if _follows_truth(study, test)]
    lead = "Perceptions updated" if following else "Perceptions changed, but not with the truth"
    shown = following or found
    if len(shown) < len(tests):
        lead += f"{'' if following else ','} in {len(shown)} of {len(tests)} primary tests"
    return Finding(f"{lead}.", _sizes(study, shown))


def _sizes(study: Study, tests: Sequence[Row]) -> str:
    sizes = [
        f"{signed(test, 'estimate')} {study.outcome.unit} for {study.label(test)}, beside a true "
        f"{signed(study.beside(test, study.true_outcome.name), 'estimate')}"
        for test in tests
    ]
    return f"The effect on the target's {in_sentence(study.outcome)} was {_some(sizes, '; ')}."


def _follows_truth(study: Study, test: Row) -> bool:
    true = value(study.beside(test, study.true_outcome.name), "estimate") or 0
    return true * (value(test, "estimate") or 0) > 0


def verdict(study: Study, test: Row) -> str:
    n = count(test, "n_replicates")
    if n == 0:
        return "no data"
    if n < FEWEST_TO_REJECT:
        return "too few replicates to test"
    if is_significant(test, "p_holm"):
        return "updated" if _follows_truth(study, test) else "changed, but not with the truth"
    return "not shown after correction" if is_significant(test, "p") else "no change shown"


def of_test(study: Study, test: Row) -> Finding:
    lead = f"{study.label(test)}: {verdict(study, test)}."
    n = count(test, "n_replicates")
    if n == 0:
        return Finding(lead)
    true = study.beside(test, study.true_outcome.name)
    evidence = [counted(n, "replicate"), f"p {_is(p_value(test, 'p'))}"]
    if value(test, "ci_low") is not None:
        evidence.insert(0, f"95% interval {interval(test)}")
    if count(test, "n_tests") > 1:
        evidence.append(f"Holm's p {_is(p_value(test, 'p_holm'))}")
    return Finding(
        lead,
        f"Perceived {signed(test, 'estimate')} {study.outcome.unit} ({', '.join(evidence)}); "
        f"true {signed(true, 'estimate')}.",
    )


def _is(p: str) -> str:
    return p if p.startswith("<") else f"= {p}"


def meaning(study: Study) -> str:
    """What the figures of the primary tests are."""
    steps = sorted({count(test, "steps_after") for test in study.primary_tests})
    when = " or ".join(f"{one:,} steps ({duration(one)})" for one in steps)
    ranks = " Rank 1 is the top, so a positive effect is a loss of standing."
    return (
        f"Each effect is the first arm minus the second, {when} after they parted, in the "
        f"{in_sentence(study.outcome)} of the first arm's target. Beside it is the effect on the "
        f"{in_sentence(study.true_outcome)}.{ranks if study.outcome.unit == PLACES else ''}"
    )


def gaps(study: Study) -> Iterator[Finding]:
    """What was planned and is not in the result."""
    planned = counted(len(study.replicates), "replicate")
    for status, verbs in (
        ("failed", ("failed",) * 2),
        ("unfinished", ("is unfinished", "are unfinished")),
    ):
        by_problem = defaultdict(list)
        for one in study.replicates:
            if one.status == status:
                by_problem[one.problem.strip().rstrip(".")].append(one)
        if n := sum(map(len, by_problem.values())):
            reasons = [
                f"{_named(these)}: {problem}" if problem else _named(these)
                for problem, these in by_problem.items()
            ]
            yield Finding(f"{n} of {planned} {verbs[n > 1]}.", f"{_some(reasons, '. ')}.")
    by_arm = defaultdict(list)
    for one in study.done:
        for arm in absent_arms(study.design, one):
            by_arm[arm].append(one)
    for arm, these in by_arm.items():
        yield Finding(
            f"The {arm} arm had no eligible target in {len(these)} of {planned}.",
            f"{_named(these)} cannot count in its contrasts.",
        )
    undefined = [
        f"{counted(count(test, 'n_undefined'), 'replicate')} of {study.label(test)}"
        for test in study.primary_tests
        if test["n_undefined"]
    ]
    if undefined:
        yield Finding(
            "The primary outcome is sometimes undefined.",
            f"It has no value in both arms in {_some(undefined, '; ')}.",
        )


def cautions(study: Study) -> Iterator[Finding]:
    """What a reader must know before trusting the answer."""
    tests = [test for test in study.primary_tests if test["n_replicates"]]
    if not tests:
        return
    most = max(count(test, "n_replicates") for test in tests)
    family = min(count(test, "n_tests") for test in tests)
    if most >= FEWEST_TO_REJECT and family * smallest_p(most) > ALPHA:
        enough = next(n for n in range(most, most + family + 1) if family * smallest_p(n) <= ALPHA)
        yield Finding(
            "No test could reject after Holm's correction.",
            f"Over {family} tests, that takes at least {enough} replicates.",
        )
    if blunt := [study.label(test) for test in tests if _has_too_many_zeros(test)]:
        yield Finding(
            "Many replicates had an effect of exactly 0.",
            f"A zero has no sign to flip, and fewer than {FEWEST_TO_REJECT} others are left, so "
            f"no test could reject for {_some(blunt, '; ')}.",
        )
    if any(test["interval_method"] == STUDENT for test in tests):
        yield Finding(
            f"Below {FEWEST_TO_REJECT} replicates the intervals are Student's t.",
            "They assume normal differences, and may exclude 0 although no test could reject.",
        )
    if any(verdict(study, test) == "not shown after correction" for test in tests):
        yield Finding(
            "The intervals are not corrected for the number of tests.",
            "So one can exclude 0 while Holm's p is above 0.05.",
        )
    steps = max(count(test, "steps_after") for test in tests)
    if (window := max(one.window for one in study.done)) > steps:
        yield Finding(
            "The window reaches back before the shock.",
            f"It is {window:,} steps long and the last wave came after {steps:,}, so the arms "
            "share some of their recent talk.",
        )
    last = [row for row in study.checks if row["steps_after"] == steps]
    if talked := [row for row in last if row["n_isolated_who_talked"]]:
        yield Finding(
            "An isolated target had new conversations.",
            f"See the manipulation check of {_contrasts(study, talked)}.",
        )
    if idle := [row for row in last if row["n_isolated"] and row["n_fell"] == 0]:
        yield Finding(
            "A shock never lowered its target's true degree.",
            f"In {_contrasts(study, idle)} there may have been nothing to notice.",
        )
    yield from added_replicates(study)


def _has_too_many_zeros(test: Row) -> bool:
    n_signed = count(test, "n_negative") + count(test, "n_positive")
    return n_signed < FEWEST_TO_REJECT <= count(test, "n_replicates")


def added_replicates(study: Study) -> Iterator[Finding]:
    if added := [one for one in study.design.record.get("amendments") or () if _adds(one)]:
        yield Finding(
            "Replicates were added after the experiment began.",
            f"They went from {added[0]['from']} to {added[-1]['to']}. If that was decided on "
            "seeing results, the p-values are too small and the intervals too narrow.",
        )


def _adds(amendment: Row) -> bool:
    return str(amendment.get("key")).rpartition(".")[2] == "replicates"


def _contrasts(study: Study, rows: Iterable[Row]) -> str:
    return _some(
        [study.contrast_label(same[0]) for same in grouped(rows, "contrast").values()], ", "
    )


def _named(replicates: Sequence[Replicate]) -> str:
    by_condition = defaultdict(list)
    for one in replicates:
        by_condition[one.condition].append(str(one.number))
    lists = [
        _some(numbers, ", ", 10) + (f" ({condition})" if condition else "")
        for condition, numbers in by_condition.items()
    ]
    return f"Replicate{'s' if len(replicates) > 1 else ''} {_some(lists, '; ')}"


def _some(items: Sequence[str], separator: str, most: int = _MOST_NAMED) -> str:
    rest = len(items) - most
    more = f"{'And' if separator == '. ' else 'and'} {rest} more"
    return separator.join([*items[:most], more] if rest > 1 else items)


def sentences(study: Study) -> list[str]:
    """For the terminal."""
    each = [of_test(study, test) for test in study.primary_tests]
    found = [answer(study), *gaps(study), *each, *cautions(study)]
    lines = [f"{one.lead} {one.detail}".strip() for one in found]
    return [*lines, *filter(None, [study.minds])]
