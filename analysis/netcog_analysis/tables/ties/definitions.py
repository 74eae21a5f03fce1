"""The tie tables: what each is about, and its columns after the keys."""

from collections.abc import Sequence

from netcog_analysis.base.table import Columns, Row, Table
from netcog_analysis.tables.ties import columns

_INTERVALS = "Intervals are over respondents, who share one network, so they describe it alone."
_TABLES: dict[str, tuple[str, Columns]] = {
    "ties": (
        "Each respondent's answers against a truth, beside what chance gives. For own and "
        "third-party pairs, QAP holds the respondent in place.",
        columns.TIES,
    ),
    "ties_summary": (
        "Tie scores over all respondents. The headline is the mean mcc on third-party pairs. In "
        "each draw of a null model everyone is scored against the same truth, so its p holds "
        f"however alike their answers are. {_INTERVALS}",
        columns.TIES_SUMMARY,
    ),
    "respondent_flags": (
        "Each respondent's missing answers, and patterns that show no knowledge of the network.",
        columns.FLAGS,
    ),
    "agreement": (
        "How alike the respondents' answers are. Those who share a source share its errors, so "
        "agreement is not accuracy.",
        columns.AGREEMENT,
    ),
    "aggregations": (
        "Networks made of everyone's answers, each scored against a truth.",
        columns.AGGREGATIONS,
    ),
    "biases": ("How each respondent's network differs in shape from a truth.", columns.BIASES),
    "biases_summary": (f"The biases over all respondents. {_INTERVALS}", columns.BIASES_SUMMARY),
    "by_distance": (
        "Accuracy by social distance, with the counts of all respondents summed.",
        columns.BY_DISTANCE,
    ),
}


def tie_table(name: str, keys: Columns, rows: Sequence[Row], prefix: str = "scores_") -> Table:
    about, rest = _TABLES[name]
    return Table(prefix + name, about, {**keys, **rest}, rows)
