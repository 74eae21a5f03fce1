"""netcog's own two tables on a shock, which the note and figure 4 are made from."""

from collections.abc import Sequence

from netcog_analysis.sampled.wording import interval_caveat
from netcog_analysis.scores.accuracy import ACCURACY_MEANING
from netcog_analysis.scores.alignment import Alignment
from netcog_analysis.scores.changes import TARGET_MEANING, Change
from netcog_analysis.tables.shock_audit import ALIGNMENT_COLUMNS, alignment_cells
from netcog_analysis.tables.table import Cell, Row, Table

CHANGE_COLUMNS = {
    "measure": "What is measured",
    "source": "The question type that it comes from, or truth",
    "scored_against": "For an accuracy, the truth that it is scored against",
    **{
        name: meaning
        for phase, words in {"pre": "before", "post": "after", "delta": "post minus pre"}.items()
        for name, meaning in {
            phase: f"The value: {words}",
            f"{phase}_ci_low": "Lower end of its 95% interval",
            f"{phase}_ci_high": "Upper end of its 95% interval",
            f"{phase}_n": "Respondents behind it",
        }.items()
    },
}


def change_tables(
    alignment: Alignment, instruments: Sequence[Change], target: Sequence[Change]
) -> list[Table]:
    leading, caveat = alignment_cells(alignment), interval_caveat([alignment.folder])
    about_target = {name: text for name, text in CHANGE_COLUMNS.items() if name != "scored_against"}
    return [
        Table(
            "shock_change_by_instrument",
            f"Accuracy before and after the shock. {ACCURACY_MEANING} {caveat}",
            {**ALIGNMENT_COLUMNS, **CHANGE_COLUMNS},
            [{**leading, **change_cells(change)} for change in instruments],
        ),
        Table(
            "shock_change_of_target",
            f"The shocked agent, true and perceived. {TARGET_MEANING} The measure self_position "
            f"is the agent's own rating. {caveat}",
            {**ALIGNMENT_COLUMNS, **about_target},
            [{**leading, **change_cells(change)} for change in target],
        ),
    ]


def change_cells(change: Change) -> Row:
    cells: dict[str, Cell] = {
        "measure": change.measure,
        "source": change.source,
        "scored_against": change.scored_against,
    }
    if change.waves:
        cells["pre_wave"], cells["post_wave"] = change.waves
    for phase, estimate in {"pre": change.pre, "post": change.post, "delta": change.delta}.items():
        cells[phase] = estimate.value
        cells[f"{phase}_ci_low"] = estimate.low
        cells[f"{phase}_ci_high"] = estimate.high
        cells[f"{phase}_n"] = estimate.n or None
    return cells
