"""netcog's own tables on a shock, which the note and figure 4 are made from."""

from collections.abc import Sequence

from netcog_analysis.base.table import Cell, Row, Table
from netcog_analysis.measures.accuracy import ACCURACY_MEANING
from netcog_analysis.measures.alignment import Alignment
from netcog_analysis.measures.changes import TARGET_MEANING, Change, accuracy_changes
from netcog_analysis.measures.sampled.wording import interval_caveat
from netcog_analysis.stats.confusion import ALL
from netcog_analysis.tables.reference.shock_audit import ALIGNMENT_COLUMNS, alignment_cells

CHANGE_COLUMNS = {
    "measure": "What is measured. With _third_party or _own after it, over those pairs alone",
    "source": "The question type that it comes from, or truth",
    "scored_against": "For a score, the truth that it is scored against",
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
    pooled = accuracy_changes(alignment.contrast, [ALL]) if alignment.contrast else []
    leading, caveat = alignment_cells(alignment), interval_caveat([alignment.folder])
    about_target = {name: text for name, text in CHANGE_COLUMNS.items() if name != "scored_against"}
    return [
        Table(
            "shock_change_by_instrument",
            "Each instrument's score before and after the shock, with own and third-party pairs "
            f"pooled. shock_change_by_scope.csv has them apart. {ACCURACY_MEANING} {caveat}",
            {**ALIGNMENT_COLUMNS, **CHANGE_COLUMNS},
            [{**leading, **change_cells(change)} for change in pooled],
        ),
        Table(
            "shock_change_by_scope",
            "Each tie question's score, and the shocked agent's degree, before and after the "
            "shock: on third-party pairs and on the respondents' own. "
            f"{ACCURACY_MEANING} {TARGET_MEANING} {caveat}",
            {**ALIGNMENT_COLUMNS, **CHANGE_COLUMNS},
            [
                {**leading, **change_cells(one)}
                for one in (*instruments, *target)
                if one.scope != ALL
            ],
        ),
        Table(
            "shock_change_of_target",
            "The shocked agent, true and perceived, with own and third-party pairs pooled. "
            f"{TARGET_MEANING} The measure self_position is the agent's own rating. {caveat}",
            {**ALIGNMENT_COLUMNS, **about_target},
            [{**leading, **change_cells(change)} for change in target if change.scope == ALL],
        ),
    ]


def change_cells(change: Change) -> Row:
    cells: dict[str, Cell] = {
        "measure": change.measure + f"_{change.scope}" * (change.scope != ALL),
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
