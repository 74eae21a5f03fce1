"""The plain answers that a run's report opens with. Every figure is a cell of some table."""

from collections.abc import Iterator

from netcog_analysis.css.confusion import OWN, THIRD_PARTY
from netcog_analysis.reading.folder import SurveyFolder
from netcog_analysis.reading.waves import Wave
from netcog_analysis.report import cells
from netcog_analysis.report.cells import Tables, count, number, percent, value, with_interval
from netcog_analysis.report.page import Finding, Findings
from netcog_analysis.scores import attribution
from netcog_analysis.tables.table import Row
from netcog_analysis.vocabulary import (
    ALL_INSTRUMENT_LABELS,
    ALL_TIE_QUESTIONS,
    BRIDGE,
    CENTRALITY,
    INTERACTION_TIE,
    OBSERVED,
    RECENT_TIE,
)

MISS_WORDS = {
    attribution.NEVER_EXPOSED: "never exposed",
    attribution.NOT_STORED: "not stored",
    attribution.NOT_RETRIEVED: "not retrieved",
    attribution.ANSWERED_WRONG: "answered wrong",
}
FALSE_ALARM_WORDS = {
    attribution.WITHOUT_EVIDENCE: "without evidence",
    attribution.STALE: "on stale evidence",
    attribution.MISLEADING: "on misleading evidence",
}
_CAUSES = {
    attribution.NEVER_EXPOSED: "the town: these ties never came the respondents' way",
    attribution.NOT_STORED: "memory: the respondents met these ties and kept no record",
    attribution.NOT_RETRIEVED: "the instrument: the memories were there, and were not retrieved",
    attribution.ANSWERED_WRONG: "the answering: the evidence was in the prompt",
    attribution.WITHOUT_EVIDENCE: "the answering: ties are asserted with no evidence in the prompt",
    attribution.STALE: "dating: old conversations are taken for recent ones",
    attribution.MISLEADING: "inference: one kind of tie is taken for another",
}


def headline(tables: Tables, wave: Wave) -> Row:
    """Third-party pairs, on the question with the firmest truth among those asked."""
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


def wave_findings(tables: Tables, wave: Wave) -> Findings:
    row, title = headline(tables, wave), f"Wave {wave.id}, step {wave.step}"
    findings = [Finding("No tie question can be scored.", "The last sections say what is missing.")]
    if row:
        question = ALL_INSTRUMENT_LABELS[str(row["question_type"])].lower()
        title += (
            f", {question}, asked of {count(row, 'n_respondents')} of {len(wave.roster)} agents"
        )
        findings = [
            _against_chance(row, tables.beside("scores_ties_summary", {**row, "pair_scope": OWN})),
            *_against_ceiling(tables.beside("scores_exposure_summary", row)),
            *_error_sources(tables.beside("error_attribution", row)),
        ]
    return Findings(title, [*findings, *_whole_town(tables, wave)])


def _against_chance(row: Row, own: Row) -> Finding:
    answered = f"{percent(row, 'coverage')} of these pairs were answered."
    if value(row, "mcc") is None:
        return Finding(
            "Other people's ties: cannot be scored.",
            "MCC is undefined for everyone: each respondent gave one answer throughout, or none, "
            f"or the truth has no variation. {answered}",
        )
    scores = (
        f"Mean MCC (the correlation of answers with truth) is {with_interval(row, 'mcc')}, "
        f"where guessing gives 0. On their own ties it is {number(own, 'mcc')}."
    )
    if undefined := count(row, "mcc_n_undefined"):
        scores += f" It is undefined for {undefined} of {count(row, 'n_respondents')} respondents."
    if value(row, "qap_p") is None:
        return Finding("Other people's ties: not tested against chance.", f"{scores} {answered}")
    tests = f"Against relabelled names, p = {cells.p_value(row, 'qap_p')}."
    if not cells.is_significant(row, "qap_p"):
        return Finding("Other people's ties: not above chance.", f"{scores} {tests} {answered}")
    if value(row, "rewired_p") is not None:
        could = "cannot" if cells.is_significant(row, "rewired_p") else "could"
        tests += (
            f" Knowing who is popular {could} explain it (p = {cells.p_value(row, 'rewired_p')})."
        )
    if value(row, "mcc_over_affiliation") is not None:
        does = ("about as well", "worse", "better")[cells.sign_of(row, "mcc_over_affiliation")]
        score = number(row, "affiliation_mcc")
        tests += f" Guessing by shared home or workplace does {does} ({score})."
    return Finding("Other people's ties: above chance.", f"{scores} {tests} {answered}")


def _against_ceiling(row: Row) -> Iterator[Finding]:
    if not row:
        yield Finding(
            "What they could have known cannot be computed.",
            "The exposure ceiling and the causes of errors need an event log, and this wave has "
            "no exposure files made from one.",
        )
        return
    exposed = (
        f"They had been exposed to {count(row, 'n_exposed'):,} of the {count(row, 'n_ties'):,} "
        "true ties that they were asked about, counted over respondents."
    )
    gap = value(row, "gap_mcc")
    if gap is None:
        yield Finding("The exposure ceiling cannot be compared by MCC.", exposed)
        return
    side = "below" if gap > 0 else "above"
    lead = f"{abs(gap):.2f} {side} the ceiling." if round(gap, 2) else "At the ceiling."
    yield Finding(
        lead,
        f"{exposed} Saying yes to just those scores {number(row, 'ceiling_mcc')}; the gap is "
        f"{with_interval(row, 'gap_mcc')}. They named {percent(row, 'recall_exposed')} of the "
        f"exposed ties and {percent(row, 'recall_unexposed')} of the others.",
    )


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
    where = {"wave_id": wave.id, "truth_layer": OBSERVED}
    groups = tables.first("scores_groups_summary", **where)
    measures = {
        "centrality": (
            tables.first("scores_ranks_summary", question_type=CENTRALITY, **where),
            "tau_b",
        ),
        "bridging": (tables.first("scores_ranks_summary", question_type=BRIDGE, **where), "tau_b"),
        "own position": (tables.first("scores_self_position", **where), "tau_b"),
        "groups": (groups if groups.get("community_truth") == "stable" else {}, "ari"),
    }
    tested = {name: (row, key) for name, (row, key) in measures.items() if value(row, f"{key}_p")}
    above = [name for name, (row, key) in tested.items() if cells.is_significant(row, f"{key}_p")]
    if tested:
        scores = (
            f"{name} {number(row, key)} (p = {cells.p_value(row, f'{key}_p')})"
            for name, (row, key) in tested.items()
        )
        yield Finding(
            f"The town as a whole: above chance on {', '.join(above)}."
            if above
            else "The town as a whole: not above chance.",
            f"Against who has talked, with 0 for guessing: {', '.join(scores)}.",
        )


def shock_findings(folder: SurveyFolder, tables: Tables) -> Iterator[Findings]:
    def change(**wanted: object) -> Row:
        return tables.first("shock_change_of_target", **wanted)

    true = change(measure="named_window_degree", source="truth") or change(measure="window_degree")
    if not (true and folder.shock):
        return
    findings = [
        Finding(
            f"{folder.shock.target}'s partners in the window went from {number(true, 'pre', 0)} "
            f"to {number(true, 'post', 0)}."
        )
    ]
    if seen := change(source=RECENT_TIE):
        moved = ("did not clearly change", "rose", "fell")[cells.sign_of(seen, "delta")]
        detail = (
            f"It went from {number(seen, 'pre')} to {number(seen, 'post')}, a change of "
            f"{with_interval(seen, 'delta')}."
        )
        findings.append(Finding(f"The number that the others perceived {moved}.", detail))
    else:
        detail = f"Ask {RECENT_TIE} before and after: the other questions are about all time."
        findings.append(Finding("Whether the others noticed cannot show.", detail))
    caveat = "Whoever is picked for being highest tends to fall anyway. That takes replicated arms."
    findings.append(Finding("One run cannot show that the shock was the cause.", caveat))
    yield Findings(f"The shock at step {folder.shock.step}", findings)
