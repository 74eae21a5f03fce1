"""What a report says before any finding, if the instrument may have failed."""

from collections.abc import Iterable, Iterator, Sequence

from netcog_analysis.base.vocabulary import ALL_INSTRUMENT_LABELS
from netcog_analysis.data.reading_check import LEAST_MCC
from netcog_analysis.measures.instrument_checks import MANY_FAILED, InstrumentCheck, forms_used
from netcog_analysis.present.report.page import Finding

_FORMS = {
    "recall": "by recall (a list of names for each person)",
    "checklist": "by checklist (yes, no or unsure for each name)",
    "pairwise": "pair by pair (the probability of yes)",
}


def instrument_warnings(checks: Sequence[InstrumentCheck]) -> Iterator[Finding]:
    """Yield each warning once, though an experiment repeats a wave in every arm and replicate."""
    failed = [one for one in checks if one.reading and not one.reading.passed]
    for mind, form in dict.fromkeys((one.mind, one.tie_form) for one in failed):
        these = [one for one in failed if (one.mind, one.tie_form) == (mind, form)]
        yield Finding(
            f"{mind} could not do the task in the {form} form.",
            f"It failed the reading check of {_named(these)}, whose questions have all their "
            f"evidence in the prompt: {these[0].reading}, where passing takes an MCC of "
            f"{LEAST_MCC}. So low scores say nothing of what the agents know. 'netcog doctor' "
            "tries each form.",
        )
    alike = [(one, overlap) for one in checks for overlap in one.overlaps if overlap.is_same_list]
    if alike:
        most = max((overlap for _, overlap in alike), key=lambda overlap: overlap.given)
        yield Finding(
            "Respondents gave much the same list for everyone.",
            f"In {_named(one for one, _ in alike)}, one respondent's lists for two different "
            f"people share {most.given:.0%} of their names, where the true lists share "
            f'{most.true:.0%} (question: {_label(most.question)}). They may be answering "whom '
            'do I know?", and not about the person named.',
        )
    failures = [(one, *each) for one in checks for each in one.failed_shares.items()]
    if blank := [(one, question) for one, question, share in failures if share == 1]:
        yield Finding(
            "Some questions got no usable answer at all.",
            f"In {_named(one for one, _ in blank)}, every answer failed for: "
            f"{', '.join(dict.fromkeys(_label(question) for _, question in blank))}.",
        )
    if many := [failure for failure in failures if MANY_FAILED <= failure[2] < 1]:
        _, question, most_failed = max(many, key=lambda failure: failure[2])
        yield Finding(
            "Many answers failed.",
            f"In {_named(one for one, _, _ in many)}, up to {most_failed:.0%} of the answers to a "
            f"question failed ({_label(question)}). They are left out of the scores, which "
            "mislead if the hard questions were the ones that failed. 'netcog survey RUN WAVE "
            "--retry-failed' asks them again.",
        )
    if len(forms := forms_used(checks)) > 1:
        each = "; ".join(f"{form} in {', '.join(waves)}" for form, waves in forms.items())
        yield Finding(
            "The waves differ in the form of their tie questions.",
            f"They are {each}. A form changes the scores, so a difference between such waves "
            "need not come from the town or the mind.",
        )


def how_ties_were_asked(checks: Sequence[InstrumentCheck]) -> str:
    """Describe the tie forms and the reading checks. Empty if no wave records them."""
    forms = " and ".join(_FORMS.get(form, form) for form in forms_used(checks))
    readings = [one.reading for one in checks if one.reading]
    sentences = [f"Ties were asked {forms}."] if forms else []
    if unsure := max((one.unsure_share for one in checks), default=0):
        sentences.append(
            f'Up to {unsure:.0%} of a wave\'s answers were "unsure", which counts as no.'
        )
    if readings and all(one.passed for one in readings):
        worst = min(readings, key=lambda one: one.mcc or 0)
        lowest = "at its lowest, " if len(set(readings)) > 1 else ""
        sentences.append(f"The reading check was passed ({lowest}{worst}).")
    return " ".join(sentences)


def _label(question: str) -> str:
    return ALL_INSTRUMENT_LABELS.get(question, question).lower()


def _named(checks: Iterable[InstrumentCheck]) -> str:
    waves = list(dict.fromkeys(one.wave for one in checks))
    return f"wave{'s' * (len(waves) > 1)} {', '.join(waves)}"
