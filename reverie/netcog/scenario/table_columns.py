"""Telling which columns of a table of trends hold periods, figures and the names of series."""

import re
from collections.abc import Sequence
from functools import cache

from netcog.scenario import table_cells
from netcog.scenario.table_cells import amount, moments
from netcog.scenario.table_layout import PERIOD_WORD, SHAPES, NoTrendError
from netcog_analysis.base.raw_tables import HEADER_SEARCH_LINES, RawTable

# The second line lists the bookkeeping columns of SDMX and Statistics Canada files.
_ASIDE_COLUMN = re.compile(
    r"(?:.*[ _])?(?:id|code|(?:foot)?notes?|comments?|remarks?|source|flags?|status)|#|row"
    r"|last.update|freq|structure|action|decimals|dguid|vector|coordinate|symbol|terminated"
    r"|base.per|reference.period"
)
# Such a column may be all that tells two series apart, as "Energy source" does.
_MAY_NAME_SERIES = re.compile(r"(?!obs|conf).+[ _](?:id|code|source|status)")
_COMMENT_COLUMN = re.compile(
    r"quality|info|caveat|method|licen[cs]e|url|link|download|update|release|retriev|extract"
    r"|version|publish|citation|contact"
)
_COMMENT = re.compile(
    r"\d:\d\d|://|\w{4}\.$|^(?:provisional|preliminary|estimated?|revised|final)\b"
)
MULTIPLE_COLUMN = re.compile("unit.mult|scalar.factor")


def roles(
    raw: RawTable, header: list[str], filled: dict[int, list[str]]
) -> tuple[list[int], list[int], list[int]]:
    """The columns of periods, of figures, and of the words that tell series apart."""
    # Column names are compared without any unit in brackets.
    names, amount_of = [name.casefold().partition(" (")[0] for name in header], cache(amount)
    columns = {at: texts for at, texts in filled.items() if not _ASIDE_COLUMN.fullmatch(names[at])}
    numeric = [
        at
        for at, texts in columns.items()
        if _are_most(list(map(amount_of, texts))) and not MULTIPLE_COLUMN.fullmatch(names[at])
    ]
    across = [at for at in columns if any(moments(header[at]))]
    down = [] if len(across) > 1 else _period_columns(raw, header, columns)
    repeated = [at for at in numeric if down and columns[at] == columns[down[0]]]
    measures = [at for at in numeric if at not in (*down, *repeated)] if down else across
    measures = [at for at in measures if header[at]] or measures[-1:]
    words = [at for at in columns if at not in (*numeric, *measures, *down)]
    # A workbook from Eurostat has the flags in columns of their own, with no name.
    words = [at for at in words if header[at] or not all(map(table_cells.is_flag, columns[at]))]
    words = [at for at in words if not (down and columns[at] == columns[down[0]])]
    if down:
        named = [columns[at] for at in words]
        figures = [at for at in measures if not _is_id(columns[at], at < min(down), named)]
        measures = figures or measures
    keys = [
        at
        for at in words
        if len(set(columns[at])) > 1 or not _is_comment(names[at], columns[at][0])
    ]
    if all(len(set(columns[at])) == 1 for at in keys):
        spare = [at for at in filled if _MAY_NAME_SERIES.fullmatch(names[at])]
        keys += [
            at for at in spare if 1 < len(set(filled[at])) <= len(filled[at]) / (1 + bool(down))
        ][:1]
    return down, measures, keys


def _is_comment(column: str, text: str) -> bool:
    """Whether a text that every row shares is a comment, and not a subject or a place."""
    is_prose = len(text.split()) > 12 and column != "dataset"
    return is_prose or bool(_COMMENT_COLUMN.search(column) or _COMMENT.search(text.casefold()))


def _is_id(texts: list[str], is_first: bool, names: Sequence[list[str]]) -> bool:
    """Whether these numbers only count the rows, or stand for the words in one of `names`."""
    if not all(map(str.isdecimal, texts)):
        return False
    counts = ([str(start + n) for n in range(len(texts))] for start in (0, 1))
    if is_first and len(texts) > 2 and texts in counts:
        return True
    n_ids = len(set(texts))
    return 1 < n_ids <= len(texts) / 2 and any(
        len(words) == len(texts)
        and len(set(words)) == len(set(zip(words, texts, strict=True))) == n_ids
        for words in names
    )


def _are_most(found: Sequence[object]) -> bool:
    return 2 * sum(map(bool, found)) >= len(found)


def _period_columns(raw: RawTable, header: list[str], columns: dict[int, list[str]]) -> list[int]:
    """Find the period column, or else a year column and a month or quarter column."""
    names = {at: header[at].casefold().replace("_", " ") for at in columns}
    by_name = {name: at for at, name in names.items()}
    if (year := by_name.get("year")) is not None:
        for part in (by_name[name] for name in ("month", "quarter", "period") if name in by_name):
            if names[part] != "period" or any(moments(f"2000 {columns[part][0]}")):
                return [year, part]
    named = [at for at in columns if PERIOD_WORD.search(names[at])]
    for at in (*named, *list(columns)[:2]):
        if _are_most([any(moments(text)) for text in columns[at][:HEADER_SEARCH_LINES]]):
            return [at]
    if named:
        return named[:1]
    raise NoTrendError(f"{raw.path} has no years or dates that can be read. {SHAPES}")
