"""Everything that `netcog css` and `score_css` compute."""

from __future__ import annotations

from numbers import Integral
from typing import TYPE_CHECKING

from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.table import Row, Table
from netcog_analysis.data.css_layouts import Reading
from netcog_analysis.measures.aggregations import aggregations
from netcog_analysis.present.css.result import CssResult
from netcog_analysis.stats.confusion import ALL, THIRD_PARTY
from netcog_analysis.stats.nulls import Nulls
from netcog_analysis.tables.ties.css_inputs import read_study
from netcog_analysis.tables.ties.definitions import tie_table
from netcog_analysis.tables.ties.respondents import agreement, flag_rows
from netcog_analysis.tables.ties.rows import aggregation_rows, bias_rows, distance_rows, tie_rows
from netcog_analysis.tables.ties.summary import summarize

if TYPE_CHECKING:
    from netcog_analysis.data.css_sheets import Source

MAX_PERMUTATIONS = 10_000

# Columns with these words in their names need data that only a survey folder has.
_FOLDER_ONLY = {"affiliation", "contacts", "failed", "sure", "exposed", "excess"}


def assess(
    source: Source,
    truth: Source,
    directed: bool | None,
    reading: Reading,
    permutations: int,
    seed: int,
) -> CssResult:
    if not _is_whole(permutations) or permutations > MAX_PERMUTATIONS:
        raise NetcogError(
            f"permutations is {permutations!r}. Give a whole number from 0 to {MAX_PERMUTATIONS:,}."
        )
    if not _is_whole(seed):
        raise NetcogError(f"The seed is {seed!r}. Give a whole number, 0 or more.")
    study = read_study(source, truth, directed, reading)
    css, against = study.responses.css, study.scored_against
    networks = aggregations(css)
    tests = Nulls(against, permutations, seed).test(css)
    ties, ties_summary = tie_rows(study.responses, against, tests)
    biases, biases_summary = bias_rows(css, against)
    rows: dict[str, list[Row]] = {
        "ties": ties,
        "ties_summary": ties_summary,
        "respondent_flags": flag_rows(study.responses),
        "agreement": [{"pair_scope": one, **agreement(css, one)} for one in (ALL, THIRD_PARTY)],
        "aggregations": aggregation_rows(css, networks, study.truth),
        "biases": biases,
        "biases_summary": [biases_summary],
        "by_distance": distance_rows(css, against),
    }
    tables = {name: _plain_table(name, some) for name, some in rows.items()}
    summary = summarize(study, networks, tables, int(permutations), int(seed))
    return CssResult(summary, list(tables.values()), css, {"truth": study.truth, **networks})


def _is_whole(number: object) -> bool:
    return isinstance(number, Integral) and int(number) >= 0


def _plain_table(name: str, rows: list[Row]) -> Table:
    table = tie_table(name, {}, rows, prefix="")
    columns = {
        column: meaning
        for column, meaning in table.columns.items()
        if _FOLDER_ONLY.isdisjoint(column.split("_"))
    }
    return Table(
        name, table.about, columns, [{key: row.get(key) for key in columns} for row in rows]
    )
