"""What is missing from an experiment's answer, and what to know before trusting it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from netcog_analysis.base.numbers import count
from netcog_analysis.base.table import Row
from netcog_analysis.data.provenance import import_caveats
from netcog_analysis.experiment.checks import absent_arms
from netcog_analysis.experiment.design import Replicate, smallest_p
from netcog_analysis.experiment.effects import grouped
from netcog_analysis.experiment.study import Study
from netcog_analysis.present.experiment import comparisons
from netcog_analysis.present.experiment.findings import (
    FOLLOWED,
    NOT_A_FORECAST,
    UNCORRECTED,
    answer,
    counted,
    exploratory,
    of_test,
    revision,
    some,
    unconfirmed,
    verdict,
)
from netcog_analysis.present.report.instrument_warnings import instrument_warnings
from netcog_analysis.present.report.page import Finding
from netcog_analysis.stats.sign_flip import ALPHA, FEWEST_TO_REJECT, STUDENT


def headline(study: Study) -> Finding:
    """About the arms if any are contrasted, and otherwise about the conditions or the minds."""
    return answer(study) if study.design.contrasts or not study.done else comparisons.answer(study)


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
            yield Finding(f"{n} of {planned} {verbs[n > 1]}.", f"{some(reasons, '. ')}.")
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
            f"It has no value in both arms in {some(undefined, '; ')}.",
        )


def cautions(study: Study) -> Iterator[Finding]:
    """What a reader must know before trusting the answer."""
    if notes := dict.fromkeys(note for one in study.provenances for note in one.input_notes):
        yield Finding("Not all of the input was read as it stands.", " ".join(notes))
    tests = [test for test in study.primary_tests if test["n_replicates"]]
    if not study.design.contrasts:
        yield from (*comparisons.cautions(study), *late_changes(study))
    if not tests:
        return
    yield from unconfirmed(study)
    if study.outcome.confirmed_by and not study.is_what_if:
        yield Finding(
            "The primary outcome moves with the respondents' own ties.",
            "Someone who knows only whom they talked to themselves would show an effect on it. So "
            "a change counts as perceived only if it also shows with own ties set aside.",
        )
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
            f"no test could reject for {some(blunt, '; ')}.",
        )
    if any(test["interval_method"] == STUDENT for test in tests):
        yield Finding(
            f"Below {FEWEST_TO_REJECT} replicates the intervals are Student's t.",
            "They assume normal differences, and may exclude 0 although no test could reject.",
        )
    if any(verdict(study, test) == UNCORRECTED for test in tests):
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
            "A shock never lowered the true talk that it was aimed at.",
            f"In {_contrasts(study, idle)} there may have been nothing to notice.",
        )
    yield from late_changes(study)
    for caveat in import_caveats(study.provenances):
        yield Finding("A burn-in came from Smallville.", caveat)
    if any(verdict(study, test) == FOLLOWED for test in tests):
        yield Finding(
            "Agents may have inferred it from their own ties.",
            "Someone who stops meeting the target may suppose that others have too. To tell, run "
            "the same protocol with --set gossip=false --set witnessing=false.",
        )


def standing_limits(study: Study) -> Iterator[Finding]:
    """Yield the limitations that apply to every experiment."""
    if study.done:
        yield Finding(
            "The replicates differ only by chance.",
            f"{'Within a condition, they' if study.is_swept else 'They'} share one design and one "
            "set of prompts, so the result need not hold in another town, or for another mind.",
        )


def _has_too_many_zeros(test: Row) -> bool:
    n_signed = count(test, "n_negative") + count(test, "n_positive")
    return n_signed < FEWEST_TO_REJECT <= count(test, "n_replicates")


def late_changes(study: Study) -> Iterator[Finding]:
    if added := [one for one in study.design.record.get("amendments") or () if _adds(one)]:
        yield Finding(
            "Replicates were added after the experiment began.",
            f"They went from {added[0]['from']} to {added[-1]['to']}. If that was decided on "
            "seeing results, the p-values are too small and the intervals too narrow.",
        )
    changes = (str(one.get("key")) for one in study.design.record.get("amendments") or ())
    if any(f"the outcome '{study.outcome.name}'" in key for key in changes):
        yield Finding(
            "The primary outcome's code was edited after the experiment began.",
            "If that was decided on seeing results, the p-values are too small.",
        )


def _adds(amendment: Row) -> bool:
    return str(amendment.get("key")).rpartition(".")[2] == "replicates"


def _contrasts(study: Study, rows: Iterable[Row]) -> str:
    return some(
        [study.contrast_label(same[0]) for same in grouped(rows, "contrast").values()], ", "
    )


def _named(replicates: Sequence[Replicate]) -> str:
    by_condition = defaultdict(list)
    for one in replicates:
        by_condition[one.condition].append(str(one.number))
    lists = [
        some(numbers, ", ", 10) + (f" ({condition})" if condition else "")
        for condition, numbers in by_condition.items()
    ]
    return f"Replicate{'s' if len(replicates) > 1 else ''} {some(lists, '; ')}"


def sentences(study: Study) -> list[str]:
    """Return the findings and caveats as sentences for the terminal."""
    each = [of_test(study, test) for test in study.primary_tests]
    found = [headline(study), *gaps(study), *each, *revision(study), *exploratory(study)]
    if study.compared and study.design.contrasts:
        found.append(comparisons.answer(study))
    elif not study.design.contrasts:
        found += map(comparisons.of_test, study.compared)
    found += cautions(study)
    found = [*instrument_warnings(study.instrument_checks), *found]
    lines = [f"{one.lead} {one.detail}".strip() for one in found]
    return [*lines, *[NOT_A_FORECAST] * study.has_scenarios, *filter(None, [study.minds])]
