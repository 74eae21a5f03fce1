"""The answer in plain words, made from the tables."""

from collections.abc import Iterator, Sequence

from netcog_analysis.base.numbers import (
    UNDEFINED,
    count,
    is_significant,
    number,
    p_value,
    percent,
    value,
)
from netcog_analysis.base.table import Row
from netcog_analysis.data.prose import duration
from netcog_analysis.experiment.catalogue import PLACES, REVISION, Outcome
from netcog_analysis.experiment.design import fewest_to_reject, smallest_p
from netcog_analysis.experiment.effects import is_clear_change
from netcog_analysis.experiment.study import Study
from netcog_analysis.present.report.page import Finding
from netcog_analysis.stats.sign_flip import FEWEST_TO_REJECT

NOT_A_FORECAST = (
    "This compares scenarios in a simulated town. It does not forecast what real people would do."
)
FOLLOWED = "moved with the truth"
BY_OWN_TIES = "changed, but own ties can explain it"
NOT_PARTICULAR = "changed, but not clearly more than for other people"
AGAINST_TRUTH = "changed, but not with the truth"
UNCORRECTED = "not significant after Holm's correction"
_OF_PERCEPTION = (FOLLOWED, NOT_PARTICULAR, BY_OWN_TIES, AGAINST_TRUTH)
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
    return "0" if found == 0 else f"{found:+.2f}" if abs(found) >= 0.0095 else f"{found:+.1g}"


def interval(test: Row) -> str:
    if value(test, "ci_low") is None:
        return UNDEFINED
    return f"{signed(test, 'ci_low')} to {signed(test, 'ci_high')}"


def answer(study: Study) -> Finding:
    tests = study.agents_tests
    if not study.done:
        return Finding("There is no result yet.", "No replicate is done.")
    if not tests:
        outcome = in_sentence(study.outcome).removeprefix("the ")
        detail = f"No replicate has the {outcome} in both arms of a contrast."
        return Finding("There is no result.", detail)
    most = max(count(test, "n_replicates") for test in tests)
    n_tests = max(count(test, "n_tests") for test in tests)
    claim = (
        "the arms differ on the primary outcome"
        if study.is_what_if
        else "agents perceived a change beyond their own ties"
    )
    if most < (fewest := fewest_to_reject(n_tests)):
        corrected = f" after correction for {n_tests} tests" * (n_tests > 1)
        return Finding(
            f"There are too few replicates to say whether {claim}.",
            f"With {counted(most, 'replicate')} no test could reject{corrected}: the smallest "
            f"possible p is {min(1, n_tests * smallest_p(most)):.3g}. It takes at least {fewest}.",
        )
    found = [test for test in tests if is_significant(test, "p_holm")]
    if not found:
        return Finding(
            f"This experiment does not show that {claim}.",
            f"No primary test{_apart(study)} is significant. A large p does not show that "
            f"{no_effect(study)}: the intervals say which effects remain possible.",
        )
    if study.is_what_if:
        higher = some([_compared(study, test) for test in found], "; ")
        return Finding(f"{study.outcome.label}: {higher}.", _how_many(study, found))
    return _of_perception(study, found)


def _of_perception(study: Study, found: Sequence[Row]) -> Finding:
    """What the significant tests show, from the strongest verdict that any of them has."""
    best = min((verdict(study, test) for test in found), key=_OF_PERCEPTION.index)
    alike = [test for test in found if verdict(study, test) == best]
    first = alike[0]
    alike = [test for test in alike if _has_same_sign(test, first)]
    rose = (value(first, "estimate") or 0) > 0
    what = f"ranked the target {'lower' if rose else 'higher'}"
    if study.outcome.unit != PLACES:
        ties = "ties with third parties" if best in (FOLLOWED, NOT_PARTICULAR) else "ties"
        what = f"reported {'more' if rose else 'fewer'} of the target's {ties}"
    how = {
        FOLLOWED: "which is the direction of the true change",
        NOT_PARTICULAR: "but a change in how often they say yes at all can explain that",
        BY_OWN_TIES: "but their own ties can explain that",
        AGAINST_TRUTH: "but the true network did not clearly change that way",
    }[best]
    detail = f"{_how_many(study, alike)} {_share_in_words(study, first)}".strip()
    return Finding(f"After the shock, {_agents(study, alike)} {what}, {how}.", detail)


def _agents(study: Study, found: Sequence[Row]) -> str:
    """Return "agents", adding their minds unless the finding holds for every mind tested."""
    minds = dict.fromkeys(str(test["mind"]) for test in found)
    if {test["mind"] for test in study.agents_tests} <= minds.keys():
        return "agents"
    return f"agents with the mind {' or '.join(minds)}"


def _apart(study: Study) -> str:
    has_controls = sum(bool(test["n_replicates"]) for test in study.primary_tests) > len(
        study.agents_tests
    )
    return ", other than of known-answer respondents," * has_controls


def _how_many(study: Study, found: Sequence[Row]) -> str:
    n = len(study.agents_tests)
    return f"That holds in {len(found)} of {n} primary tests{_apart(study).rstrip(',')}." * (n > 1)


def _share_in_words(study: Study, test: Row) -> str:
    apart = study.confirming(test)
    if value(apart, "share_of_true") is None:
        return ""
    sentences = [
        f"For {study.label(test)}, their change among third parties is "
        f"{percent(apart, 'share_of_true')} of the true one."
    ]
    if value(apart, "exposed_share_of_true") is not None:
        exposed = percent(apart, "exposed_share_of_true")
        sentences.append(f"Reporting all that they saw or heard would reach {exposed}.")
    return " ".join(sentences)


def _compared(study: Study, test: Row) -> str:
    contrast, setting = study.contrast_of(test), study.setting(test)
    return (
        f"{verdict(study, test)} in {contrast.arm} ({number(test, 'mean_arm')}) than in "
        f"{contrast.against} ({number(test, 'mean_against')}){f', with {setting}' * bool(setting)}"
    )


def unconfirmed(study: Study) -> Iterator[Finding]:
    """Warn of a significant effect that a story's sources, or own ties, could explain alone."""
    doubtful = [
        study.label(test)
        for test in study.primary_tests
        if is_significant(test, "p_holm") and not _bears_out(study.confirming(test), test)
    ]
    if (
        study.is_what_if
        and doubtful
        and (other := study.outcomes.get(study.outcome.confirmed_by or ""))
    ):
        cause = (
            "A story's sources" if other.name.startswith("reached_") else "Respondents' own ties"
        )
        yield Finding(
            f"{cause} alone can make such a difference.",
            f'It is not shown on "{other.label}", which leaves them out, for '
            f"{some(doubtful, '; ')}.",
        )


def revision(study: Study) -> Iterator[Finding]:
    """Whether a change in perception is more than seeing fewer new talks."""
    each = (study.beside(test, REVISION) for test in study.agents_tests)
    tests = [test for test in each if test.get("n_replicates")]
    if study.is_what_if or not tests:
        return
    found = [test for test in tests if is_significant(test, "p_holm")]
    fell = [test for test in found if (value(test, "estimate") or 0) < 0]
    found = [test for test in fell if _bears_out(study.relative(test), test)]
    first = (found or fell or tests)[0]
    general = " But that fall is not clearly larger than for ties that went on in both arms."
    yield Finding(
        f"A{_agents(study, found)[1:]} gave up ties that had lapsed more often than ties that "
        "went on."
        if found
        else "It is not shown that agents gave up a tie because it had lapsed.",
        f"For {study.label(first)}, they still reported {percent(first, 'mean_arm')} of the "
        f"third-party ties that had lapsed, and {percent(first, 'mean_against')} of the same ties "
        f"where those went on ({counted(count(first, 'n_replicates'), 'replicate')}, Holm's p "
        f"{_is(p_value(first, 'p_holm'))}).{general * bool(fell and not found)} This test is "
        "exploratory.",
    )


def exploratory(study: Study) -> Iterator[Finding]:
    """Report significant secondary outcomes, since arms may differ beyond the primary one."""
    found = [
        f"{outcome.label}: {verdict(study, test)} in {study.label(test)}"
        for primary in study.primary_tests
        for outcome in study.secondary_outcomes
        if is_significant(test := study.beside(primary, outcome.name), "p_holm")
    ]
    if found and study.is_what_if:
        lead = f"They differ in {counted(len(found), 'exploratory test')}."
        yield Finding(lead, f"{some(found, '. ')}. These are not corrected across outcomes.")


def no_effect(study: Study) -> str:
    return "the arms are alike" if study.is_what_if else "agents fail to update"


def with_unit(outcome: Outcome) -> str:
    return outcome.label if outcome.unit in outcome.label else f"{outcome.label} ({outcome.unit})"


def _has_same_sign(one: Row, other: Row) -> bool:
    return (value(one, "estimate") or 0) * (value(other, "estimate") or 0) > 0


def _bears_out(stricter: Row, test: Row) -> bool:
    return is_significant(stricter, "p_holm") and _has_same_sign(test, stricter)


def plain_verdict(test: Row, otherwise: str = "no difference shown") -> str:
    """What a test shows by itself, with no claim about perception."""
    if (n := count(test, "n_replicates")) < FEWEST_TO_REJECT:
        return "too few replicates to test" if n else "no data"
    if is_significant(test, "p_holm"):
        return "higher" if (value(test, "estimate") or 0) > 0 else "lower"
    return UNCORRECTED if is_significant(test, "p") else otherwise


def verdict(study: Study, test: Row) -> str:
    if study.is_what_if:
        return plain_verdict(test)
    if count(test, "n_replicates") < FEWEST_TO_REJECT or not is_significant(test, "p_holm"):
        return plain_verdict(test, otherwise="no change shown")
    true = study.true_beside(test)
    if not (is_clear_change(true) and _has_same_sign(test, true)):
        return AGAINST_TRUTH
    if not _bears_out(study.confirming(test), test):
        return BY_OWN_TIES
    return FOLLOWED if _bears_out(study.relative(test), test) else NOT_PARTICULAR


def of_test(study: Study, test: Row) -> Finding:
    lead = f"{study.label(test)}: {verdict(study, test)}."
    n = count(test, "n_replicates")
    if n == 0:
        return Finding(lead)
    true = study.true_beside(test)
    evidence = evidence_of(test)
    if study.is_what_if:
        levels = f"{number(test, 'mean_arm')} against {number(test, 'mean_against')}"
        difference = f"a difference of {signed(test, 'estimate')} ({evidence})"
        return Finding(lead, f"{with_unit(study.outcome)}: {levels}, {difference}.")
    return Finding(
        lead,
        f"Perceived {signed(test, 'estimate')} {study.outcome.unit} ({evidence}); "
        f"true {signed(true, 'estimate')}.",
    )


def evidence_of(test: Row) -> str:
    parts = [counted(count(test, "n_replicates"), "replicate"), f"p {_is(p_value(test, 'p'))}"]
    if value(test, "ci_low") is not None:
        parts.insert(0, f"95% interval {interval(test)}")
    if count(test, "n_tests") > 1:
        parts.append(f"Holm's p {_is(p_value(test, 'p_holm'))}")
    return ", ".join(parts)


def _is(p: str) -> str:
    return p if p.startswith("<") else f"= {p}"


def meaning(study: Study) -> str:
    """Return a sentence that explains how to read the primary effects."""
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
