"""Each wave's reading check, and how alike its lists are."""

from collections.abc import Sequence

from netcog_analysis.base.table import Row, Table, pick
from netcog_analysis.data.reading_check import LEAST_MCC, MOST_FAILED_SHARE
from netcog_analysis.measures.instrument_checks import (
    LEAST_EXCESS_OVERLAP,
    LEAST_OVERLAP,
    InstrumentCheck,
)
from netcog_analysis.tables import columns

_WAVE = {**pick(columns.WAVE, "wave_id"), "tie_form": "recall, checklist or pairwise"}
_READING = {
    "mind": "Who answered",
    "n_items": "Planted tie questions, each with its whole evidence in the prompt",
    "n_right": "Those answered exactly right, for every name",
    "n_failed": "Those with no usable answer",
    "mcc": "The correlation of the answers with the planted ties; unsure counts as no",
    "auc": "For the pairwise form, how often a tie got a higher probability than an untied pair",
    "passed": f"1 if mcc is at least {LEAST_MCC}, and at most {MOST_FAILED_SHARE:.0%} failed",
}
_OVERLAP = {
    "question_type": "The tie question",
    "overlap": "Of the names in a respondent's lists for two different people, the share that is "
    "in both (Jaccard). It is a mean over each two people with any name listed, and then over "
    "respondents. The respondent is left out of the lists",
    "true_overlap": "The same for the true lists",
    "is_same_list": f"1 if overlap is at least {LEAST_OVERLAP}, and at least "
    f"{LEAST_EXCESS_OVERLAP} above true_overlap",
}


def instrument_tables(checks: Sequence[InstrumentCheck]) -> list[Table]:
    readings: list[Row] = [
        {"wave_id": one.wave, "mind": one.mind, **vars(reading), "passed": int(reading.passed)}
        for one in checks
        if (reading := one.reading)
    ]
    overlaps: list[Row] = [
        {
            **{"wave_id": one.wave, "tie_form": one.tie_form, "question_type": overlap.question},
            **{"overlap": overlap.given, "true_overlap": overlap.true},
            "is_same_list": int(overlap.is_same_list),
        }
        for one in checks
        for overlap in one.overlaps
    ]
    return [
        Table(
            "scores_reading_check",
            "Whether the model could answer tie questions when all the evidence was before it.",
            {**_WAVE, **_READING},
            readings,
        ),
        Table(
            "scores_list_overlap",
            "Whether respondents gave much the same list whoever they were asked about.",
            {**_WAVE, **_OVERLAP},
            overlaps,
        ),
    ]
