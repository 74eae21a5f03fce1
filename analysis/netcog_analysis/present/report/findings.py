"""The plain answers about each wave of a run. Every figure is a cell of some table."""

from collections.abc import Iterator

from netcog_analysis.base import numbers
from netcog_analysis.base.numbers import Tables, count, number, percent, value, with_interval
from netcog_analysis.base.table import Row
from netcog_analysis.base.vocabulary import (
    ALL_INSTRUMENT_LABELS,
    ALL_TIE_QUESTIONS,
    INTERACTION_TIE,
    OVERALL,
)
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures import attribution
from netcog_analysis.present.report.claims import (
    ABOVE,
    NOT_ABOVE,
    UNTESTABLE,
    biases_shown,
    town_scores,
)
from netcog_analysis.present.report.page import Finding, Findings
from netcog_analysis.stats.confusion import OWN, THIRD_PARTY

MISS_WORDS = {
    attribution.NEVER_EXPOSED: "never exposed",
    attribution.NOT_STORED: "not stored",
    attribution.NOT_RETRIEVED: "not retrieved",
    attribution.ANSWERED_WRONG: "answered wrong",
    attribution.EXPOSURE_UNKNOWN: "with exposure unknown",
}
FALSE_ALARM_WORDS = {
    attribution.WITHOUT_EVIDENCE: "without evidence",
    attribution.STALE: "on stale evidence",
    attribution.MISLEADING: "on misleading evidence",
}
GUESS_WORDS = {
    "affiliation": "Guessing by shared home or workplace",
    "contacts": "Guessing that one's own contacts are tied to each other",
}
_GUESS_VERDICTS = {
    1: "which is worse",
    0: "which is not clearly better or worse",
    -1: "which is better",
    None: "but too few respondents have both scores to say which is better",
}
_TOO_FEW = "there are too few permutations, or too few people and ties to relabel"
_GAP_MEASURES = {"mcc": "MCC", "balanced_accuracy": "balanced accuracy"}
_CAUSES = {
    attribution.NEVER_EXPOSED: "the town: these ties never came the respondents' way",
    attribution.EXPOSURE_UNKNOWN: "an unknown cause: the import lacks who had met these ties",
    attribution.NOT_STORED: "memory: the respondents met these ties and kept no record",
    attribution.NOT_RETRIEVED: "the instrument: the memories were there, and were not retrieved",
    attribution.ANSWERED_WRONG: "the answering: the evidence was in the prompt",
    attribution.WITHOUT_EVIDENCE: "the answering: ties are asserted with no evidence in the prompt",
    attribution.STALE: "dating: old conversations are taken for recent ones",
    attribution.MISLEADING: "inference: one kind of tie is taken for another",
}


def headline(tables: Tables, wave: Wave) -> Row:
    """Return a wave's third-party score row, for the question that has the firmest truth."""
    rows = (
        tables.first(
            "scores_ties_summary",
            wave_id=wave.id,
            question_type=question,
            is_matching_truth=1,
            pair_scope=THIRD_PARTY,
        )
        for question in (INTERACTION_TIE, *ALL_TIE_QUESTIONS)
    )
    return next(filter(None, rows), {})


def mean_auc(tables: Tables, row: Row, scope: str) -> Row:
    """Return the mean AUC row that matches `row`. Empty unless ties were asked pair by pair."""
    keys = {key: row[key] for key in ("wave_id", "question_type", "truth_layer")}
    return tables.first("tie_auc", respondent=OVERALL, pairs=scope, **keys)


def wave_findings(tables: Tables, wave: Wave) -> Findings:
    row, title = headline(tables, wave), f"Wave {wave.id}, step {wave.step}"
    findings = [Finding("No tie question can be scored.", "The last sections say what is missing.")]
    if tables.first("scores_system_ties", wave_id=wave.id):
        where = 'The other answers are scored under "Ties that systems make".'
        findings = [Finding("No question about talk or bonds can be scored.", where)]
    if row:
        question = ALL_INSTRUMENT_LABELS[str(row["question_type"])].lower()
        title += (
            f", {question}, asked of {count(row, 'n_respondents')} of {len(wave.roster)} agents"
        )
        findings = [
            _against_chance(row, tables.beside("scores_ties_summary", {**row, "pair_scope": OWN})),
            *_without_threshold(mean_auc(tables, row, THIRD_PARTY)),
            *_against_ceiling(tables.beside("scores_exposure_summary", row)),
            *_error_sources(tables.beside("error_attribution", row)),
        ]
    return Findings(title, [*findings, *_whole_town(tables, wave), *_biases(tables, row)])


def _against_chance(row: Row, own: Row) -> Finding:
    answered = f"{percent(row, 'coverage')} of the pairs of other people were answered."
    if value(row, "mcc") is None:
        return Finding(
            "Other people's ties: cannot be scored.",
            "MCC is undefined for everyone: each respondent gave one answer throughout, or none, "
            f"or the truth has no variation. {answered}",
        )
    verdict, tests = tests_against_chance(row)
    sentences = [
        f"Mean MCC (the correlation of answers with truth) is {with_interval(row, 'mcc')}"
        f"{_over_whom(row, 'mcc')}, where guessing gives 0.",
        *tests,
        answered,
    ]
    if value(own, "mcc") is not None:
        sentences.append(f"On their own ties MCC is {number(own, 'mcc')}{_over_whom(own, 'mcc')}.")
    return Finding(f"Other people's ties: {verdict}.", " ".join(sentences))


def _over_whom(row: Row, column: str) -> str:
    """Say how many respondents a mean covers, or return "" if it covers them all."""
    asked, n = count(row, "n_respondents"), n_defined(row, column)
    return f" over the {n} of {asked} respondents for whom it is defined" if n < asked else ""


def n_defined(row: Row, column: str) -> int:
    return count(row, "n_respondents") - count(row, f"{column}_n_undefined")


def tests_against_chance(row: Row) -> tuple[str, list[str]]:
    """The verdict against chance, and the sentences behind it."""
    if value(row, "qap_p") is None:
        return "not tested against chance", []
    if not numbers.can_reject(row, "qap"):
        return UNTESTABLE, [
            f"No score could get a p below {numbers.p_value(row, 'qap_smallest_p')}: {_TOO_FEW}."
        ]
    sentences = [f"Against relabelled names, {_p(row, 'qap')}."]
    if not numbers.is_significant(row, "qap_p"):
        return NOT_ABOVE, sentences
    if numbers.can_reject(row, "rewired"):
        could = "cannot" if numbers.is_significant(row, "rewired_p") else "could"
        sentences.append(f"Knowing who is popular {could} explain it ({_p(row, 'rewired')}).")
    elif value(row, "rewired_p") is not None:
        sentences.append(
            "Whether knowing who is popular explains it cannot be tested: too few other networks "
            "have the same degrees."
        )
    sentences += (
        f"{words} scores {number(row, f'{guess}_mcc')}, "
        f"{_GUESS_VERDICTS[numbers.sign_of(row, f'mcc_over_{guess}')]}."
        for guess, words in GUESS_WORDS.items()
        if value(row, f"mcc_over_{guess}") is not None
    )
    return ABOVE, sentences


def _p(row: Row, test: str) -> str:
    text = numbers.p_value(row, f"{test}_p")
    return f"p {text}" if text.startswith("<") else f"p = {text}"


def _without_threshold(row: Row) -> Iterator[Finding]:
    if value(row, "auc") is not None:
        yield Finding(
            f"Asked pair by pair, the AUC is {with_interval(row, 'auc')}.",
            "That is how often a true tie between other people gets a higher probability than an "
            "untied pair, where guessing gives 0.5. Unlike MCC, it needs no threshold for yes.",
        )


def _against_ceiling(row: Row) -> Iterator[Finding]:
    if not row:
        yield Finding(
            "What they could have known cannot be computed.",
            "The exposure ceiling and the causes of errors need an event log, and this wave has "
            "no exposure files made from one.",
        )
        return
    exposed = (
        f"Counted over all respondents, they had been exposed to {count(row, 'n_exposed'):,} of "
        f"the {count(row, 'n_ties'):,} true ties that they were asked about."
    )
    if count(row, "n_exposed") and count(row, "n_unexposed"):
        exposed += (
            f" They named {percent(row, 'recall_exposed')} of the exposed ties and "
            f"{percent(row, 'recall_unexposed')} of the others."
        )
    # Where nobody has both MCCs, balanced accuracy is still defined for all-no answers.
    measure = next((one for one in _GAP_MEASURES if value(row, f"gap_{one}") is not None), None)
    if measure is None:
        yield Finding("No score can be compared with the exposure ceiling.", exposed)
        return
    gap, words = value(row, f"gap_{measure}") or 0, _GAP_MEASURES[measure]
    side = "below" if gap > 0 else "above"
    lead = f"{abs(gap):.2f} {side} the ceiling" if round(gap, 2) else "At the ceiling"
    asked, n = count(row, "n_respondents"), n_defined(row, f"gap_{measure}")
    whom = f", for {n} of {asked} respondents" if n < asked else ""
    scores = (
        f"Their mean {words} is {number(row, f'paired_{measure}')}, and saying yes to just the "
        f"ties that they were exposed to scores {number(row, f'paired_ceiling_{measure}')}; the "
        f"gap is {with_interval(row, f'gap_{measure}')}."
    )
    if n < asked:
        scores += (
            " The rest lack one of the two scores, as does anyone who was exposed to nothing or "
            "gave one answer throughout."
            if measure == "mcc"
            else " The rest did not answer about both tied and untied pairs."
        )
    yield Finding(f"{lead} in {words}{whom}.", f"{scores} {exposed}")


def _error_sources(row: Row) -> Iterator[Finding]:
    if not row:
        return
    errors = count(row, "misses") + count(row, "false_alarms")
    if not errors:
        yield Finding("There are no errors.")
        return

    def split(total: str, noun: str, words: dict[str, str]) -> str:
        parts = [f"{count(row, key):,} {text}" for key, text in words.items() if count(row, key)]
        return f"{noun}: {', '.join(parts) if count(row, total) else 'none'}."

    commonest = max(_CAUSES, key=lambda label: count(row, label))
    yield Finding(
        f"{count(row, commonest):,} of {errors:,} errors come from {_CAUSES[commonest]}.",
        f"{split('misses', 'Misses', MISS_WORDS)} "
        f"{split('false_alarms', 'False alarms', FALSE_ALARM_WORDS)}",
    )


def _whole_town(tables: Tables, wave: Wave) -> Iterator[Finding]:
    for one in town_scores(tables, wave):
        sentences = [f"The score is {number(one.row, one.measure)}, where guessing gives 0."]
        if numbers.can_reject(one.row, one.measure):
            sentences.append(f"Against relabelled names, {_p(one.row, one.measure)}.")
        else:
            sentences.append(f"No score could get a p of 0.05: {_TOO_FEW}.")
        if value(one.row, f"ego_{one.measure}") is not None:
            ego = number(one.row, f"ego_{one.measure}")
            sentences.append(f"The ego mind, which knows only its own ties, scores {ego}.")
        if numbers.can_reject(one.row, "own_ties"):
            sentences.append(f"Against what own ties explain, {_p(one.row, 'own_ties')}.")
        yield Finding(f"{one.ability}: {one.verdict}.", " ".join(sentences))


def _biases(tables: Tables, ties: Row) -> Iterator[Finding]:
    row = tables.beside("scores_biases_summary", {**ties, "pair_scope": None}) if ties else {}
    if value(row, "density_bias_excess") is None:
        return
    shown = biases_shown(row)
    if not shown:
        yield Finding("No bias is shown beyond what a partial view of the town gives.")
    for column, words in shown.items():
        yield Finding(
            f"Bias beyond exposure: {words}.",
            f"It is {number(row, column)}, against {number(row, f'exposed_{column}')} for "
            f"reporting just what one saw or heard: an excess of "
            f"{with_interval(row, f'{column}_excess')}.",
        )
