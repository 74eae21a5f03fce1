"""The label of every miss and every yes, and their counts."""

from collections import Counter
from collections.abc import Sequence

from netcog_analysis.base.table import Row, Table
from netcog_analysis.data.css import Css, css_of_wave, tie_matrix
from netcog_analysis.measures.attribution import (
    FALSE_ALARM,
    HIT,
    LABELS,
    MISS,
    OUTCOME_OF,
    Labelled,
    label_wave,
)
from netcog_analysis.measures.exposure import questions_and_truths
from netcog_analysis.measures.scorer import Scorer
from netcog_analysis.measures.truths import Truth
from netcog_analysis.stats.confusion import PAIR_SCOPES, confusion, scope_mask
from netcog_analysis.tables import scored

_LEADING = {**scored.WAVE, **scored.QUESTION, **scored.TRUTH}
_TOTALS = {
    MISS: ("misses", "True ties that got a no"),
    FALSE_ALARM: ("false_alarms", "Untied pairs that got a yes"),
    HIT: ("hits", "True ties that got a yes"),
}
_RULE = (
    "A miss gets the first label that fits. Its exposures and memories count only if they support "
    "a tie in the truth layer: a conversation in the log (within the window, if there is one), a "
    "bond for background ties, or any fact for their union."
)


def error_tables(scorer: Scorer) -> list[Table]:
    folder = scorer.folder
    rows: list[Row] = []
    counts: list[Row] = []
    for wave in folder.full_waves:
        evidence = folder.evidence(wave)
        if evidence is None or evidence.memories is None:
            continue
        for asked in questions_and_truths(scorer, wave):
            start = {**scored.leading(folder, wave, asked.truth), "question_type": asked.question}
            labelled = list(label_wave(wave, asked, evidence))
            css = css_of_wave(wave, asked.question)
            rows += ({**start, **_label_cells(one)} for one in labelled)
            counts += (
                {**start, **_count_cells(css, asked.truth, scope, labelled)}
                for scope in PAIR_SCOPES
            )
    count_columns = {}
    for outcome, (total, meaning) in _TOTALS.items():
        count_columns[total] = f"{meaning}: the sum of the next {len(LABELS[outcome])} columns"
        count_columns |= {label: f"Of those: {why}" for label, why in LABELS[outcome].items()}
    return [
        Table(
            "error_labels",
            f"One row for each miss and each yes. {_RULE}",
            {
                **_LEADING,
                **scored.RESPONDENT,
                "node_a": "One of the pair",
                "node_b": "The other",
                "is_own": "1 if the respondent is one of the pair",
                "outcome": ", ".join(LABELS),
                "label": " ".join(
                    f"{label}: {why}." for each in LABELS.values() for label, why in each.items()
                ),
                "routes": "How the respondent was exposed to the tie, separated by spaces. For a "
                "false alarm, how they were exposed to any fact about the pair",
            },
            rows,
        ),
        Table(
            "error_attribution",
            f"Where the errors come from, summed over respondents. {_RULE}",
            {
                **_LEADING,
                **scored.SCOPE,
                "n_answered": "Pairs with a usable answer",
                "n_missing": "Pairs without one, which get no label",
                **count_columns,
            },
            counts,
        ),
    ]


def _label_cells(labelled: Labelled) -> Row:
    return {
        "respondent": labelled.respondent,
        "node_a": labelled.pair[0],
        "node_b": labelled.pair[1],
        "is_own": int(labelled.is_own),
        "outcome": OUTCOME_OF[labelled.label],
        "label": labelled.label,
        "routes": " ".join(labelled.routes),
    }


def _count_cells(css: Css, truth: Truth, scope: str, labelled: Sequence[Labelled]) -> Row:
    # The totals come from the tie scores and not from the labels, so each checks the other.
    totals = confusion(css, tie_matrix(css.roster, truth.counts), scope).pooled()
    labels = Counter(one.label for one in labelled if one.is_in(scope))
    return {
        "pair_scope": scope,
        "n_answered": int(totals.n_pairs),
        "n_missing": int(scope_mask(css, scope).sum() - totals.n_pairs),
        "misses": int(totals.fn),
        "false_alarms": int(totals.fp),
        "hits": int(totals.tp),
        **{label: labels[label] for label in OUTCOME_OF},
    }
