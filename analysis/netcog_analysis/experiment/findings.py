"""The answer in plain words, made from the tables."""

from collections.abc import Iterator, Sequence

from netcog_analysis.experiment.catalogue import PLACES, Outcome
from netcog_analysis.experiment.design import fewest_to_reject, smallest_p
from netcog_analysis.experiment.sign_flip import FEWEST_TO_REJECT
from netcog_analysis.experiment.study import Study
from netcog_analysis.prose import duration
from netcog_analysis.report.cells import UNDEFINED, count, is_significant, number, p_value, value
from netcog_analysis.report.page import Finding
from netcog_analysis.tables.table import Row

NOT_A_FORECAST = (
    "This compares scenarios in a simulated town. It does not forecast what real people would do."
)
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
    claim = "the arms differ on the primary outcome" if study.is_what_if else "perceptions updated"
    if most < (fewest := fewest_to_reject(n_tests)):
        corrected = f" after correction for {n_tests} tests" * (n_tests > 1)
        return Finding(
            f"There are too few replicates to say whether {claim}.",
            f"With {counted(most, 'replicate')} no test could reject{corrected}: the smallest "
            f"possible p is {min(1, n_tests * smallest_p(most)):.3g}. It takes at least {fewest}. "
            f"{_sizes(study, tests)}",
        )
    found = [test for test in tests if is_significant(test, "p_holm")]
    if not found:
        return Finding(
            f"This experiment does not show that {claim}.",
            f"{_sizes(study, tests)} No primary test rejects chance, but a large p does not show "
            f"that {no_effect(study)}: the intervals say which effects remain possible.",
        )
    if study.is_what_if:
        share = f", in {len(found)} of {len(tests)} primary tests" * (len(found) < len(tests))
        return Finding(f"The arms differ on the primary outcome{share}.", _sizes(study, found))
    following = [test for test in found if _follows_truth(study, test)]
    lead = "Perceptions updated" if following else "Perceptions changed, but not with the truth"
    shown = following or found
    if len(shown) < len(tests):
        lead += f"{'' if following else ','} in {len(shown)} of {len(tests)} primary tests"
    return Finding(f"{lead}.", _sizes(study, shown))


def exploratory(study: Study) -> Iterator[Finding]:
    """So that arms which are alike on the primary outcome are not taken to be alike in all."""
    found = [
        f"{study.outcomes[str(test['outcome'])].label}: {verdict(study, test)} in "
        f"{study.label(test)}"
        for primary in study.primary_tests
        for name in study.outcomes
        if name != study.outcome.name
        and is_significant(test := study.beside(primary, name), "p_holm")
    ]
    if found and study.is_what_if:
        lead = f"They differ in {counted(len(found), 'exploratory test')}."
        yield Finding(lead, f"{some(found, '. ')}. These are not corrected across outcomes.")


def no_effect(study: Study) -> str:
    return "the arms are alike" if study.is_what_if else "agents fail to update"


def with_unit(outcome: Outcome) -> str:
    return outcome.label if outcome.unit in outcome.label else f"{outcome.label} ({outcome.unit})"


def _both_levels(study: Study, test: Row) -> str:
    contrast, setting = study.contrast_of(test), study.setting(test)
    return (
        f"{number(test, 'mean_arm')} in {contrast.arm} against {number(test, 'mean_against')} in "
        f"{contrast.against}{f' ({setting})' * bool(setting)}"
    )


def _sizes(study: Study, tests: Sequence[Row]) -> str:
    if study.is_what_if:
        levels = [_both_levels(study, test) for test in tests]
        return f"{with_unit(study.outcome)}: {some(levels, '; ')}."
    sizes = [
        f"{signed(test, 'estimate')} {study.outcome.unit} for {study.label(test)}, beside a true "
        f"{signed(study.beside(test, study.true_outcome.name), 'estimate')}"
        for test in tests
    ]
    return f"The effect on the target's {in_sentence(study.outcome)} was {some(sizes, '; ')}."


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
        if study.is_what_if:
            return "higher" if (value(test, "estimate") or 0) > 0 else "lower"
        return "updated" if _follows_truth(study, test) else "changed, but not with the truth"
    if is_significant(test, "p"):
        return "not shown after correction"
    return "no difference shown" if study.is_what_if else "no change shown"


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
    if study.is_what_if:
        return Finding(
            lead, f"The difference is {signed(test, 'estimate')} ({', '.join(evidence)})."
        )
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
    if study.is_what_if:
        return f"Each effect is the first arm minus the second, {when} after they parted."
    ranks = " Rank 1 is the top, so a positive effect is a loss of standing."
    return (
        f"Each effect is the first arm minus the second, {when} after they parted, in the "
        f"{in_sentence(study.outcome)} of the first arm's target. Beside it is the effect on the "
        f"{in_sentence(study.true_outcome)}.{ranks if study.outcome.unit == PLACES else ''}"
    )


def some(items: Sequence[str], separator: str, most: int = _MOST_NAMED) -> str:
    rest = len(items) - most
    more = f"{'And' if separator == '. ' else 'and'} {rest} more"
    return separator.join([*items[:most], more] if rest > 1 else items)
