"""Picking and labelling the rows that the sections show."""

from collections.abc import Iterable, Iterator, Sequence

from netcog_analysis.base.numbers import Tables, can_reject, count, p_value, value
from netcog_analysis.base.table import Row
from netcog_analysis.base.vocabulary import ALL_INSTRUMENT_LABELS, ALL_LAYER_LABELS
from netcog_analysis.data.prose import duration
from netcog_analysis.data.waves import Wave
from netcog_analysis.present.report.page import Grid


def _question(row: Row) -> str:
    name = str(row["question_type"])
    return ALL_INSTRUMENT_LABELS.get(name, name)


def label_of(row: Row) -> str:
    return f"{row['wave_id']}: {_question(row).lower()}"


def truth_of(row: Row) -> str:
    window = count(row, "window_steps")
    return f"Talk, last {duration(window)}" if window else ALL_LAYER_LABELS[str(row["truth_layer"])]


def p_cell(row: Row, test: str) -> str:
    """Format a p-value, or say "cannot be tested" if no score could have been significant."""
    is_moot = value(row, f"{test}_p") is not None and not can_reject(row, test)
    return "cannot be tested" if is_moot else p_value(row, f"{test}_p")


def rows_of_waves(tables: Tables, stem: str, waves: Sequence[Wave], **wanted: object) -> list[Row]:
    return [row for wave in waves for row in tables.where(stem, wave_id=wave.id, **wanted)]


def matching_rows(tables: Tables, waves: Sequence[Wave], scope: str) -> list[Row]:
    return rows_of_waves(
        tables, "scores_ties_summary", waves, is_matching_truth=1, pair_scope=scope
    )


def grid(
    caption: str, header: str, rows: Iterable[Sequence[str]], n_labels: int, *, folded: bool = False
) -> Iterator[Grid]:
    """Yield a table, unless there are no rows. `header` separates its cells with "|"."""
    if listed := list(rows):
        yield Grid(header.split("|"), listed, caption, n_labels, folded)
