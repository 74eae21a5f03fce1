"""The tables that the analysis wrote, read back with their types."""

import re
from pathlib import Path

import pandas as pd

from netcog_analysis.base import cells, formats
from netcog_analysis.base.errors import NetcogError, did_you_mean
from netcog_analysis.base.sheet import Sheet, read_sheet
from netcog_analysis.base.text_files import read_text

_README_MEGABYTES = 1
_DESCRIBED_COLUMN = re.compile(r"^\| ([a-z0-9_]+) \|", re.MULTILINE)
# Runs, waves and agents may be called 1 or NA, and must still be text.
_NAMING_COLUMN = re.compile(
    r"(.+_)?(wave_id|agent|run)|(pre|post)_wave|survey_dir|respondent|node_[ab]|agent_name"
    r"|(pre_|post_)?(hub|broker)|actual_top_broker|control_of"
)
_WHOLE = re.compile(r"-?\d{1,18}")
_DECIMAL = re.compile(r"-?\d+([.,]\d+)?([eE][+-]?\d+)?")


def read_table(survey_dir: Path, name: str) -> pd.DataFrame:
    written = _written_tables(survey_dir)
    stem = name.removesuffix(".csv")
    if not written:
        raise NetcogError(f"{survey_dir} holds no tables yet. Run 'netcog analyze' on it first.")
    if stem not in written:
        raise NetcogError(
            f"{survey_dir} has no table '{stem}'.{did_you_mean(stem, written)} "
            f"Its tables: {', '.join(written)}."
        )
    path, readme = written[stem]
    described = ["agent_name", "community_id"]
    if readme:
        described = _DESCRIBED_COLUMN.findall(read_text(readme, max_megabytes=_README_MEGABYTES))
    if not described:
        raise NetcogError(f"{readme} lists no columns. Run 'netcog analyze' again.")
    sheet = read_sheet(path, described)
    return pd.DataFrame({column: _typed(sheet, column) for column in described})


def _written_tables(survey_dir: Path) -> dict[str, tuple[Path, Path | None]]:
    """Return each output CSV and its README, by stem. The communities files have no README."""
    found: dict[str, tuple[Path, Path | None]] = {}
    for readme in sorted([*survey_dir.glob("*_README.md"), *survey_dir.glob("*/*_README.md")]):
        path = readme.with_name(readme.name.removesuffix("_README.md") + ".csv")
        if path.is_file():
            found.setdefault(path.stem, (path, readme))
    communities = formats.ground_truth_dir(survey_dir).glob("ground_truth_communities_*.csv")
    return found | {path.stem: (path, None) for path in sorted(communities)}


def _typed(sheet: Sheet, column: str) -> pd.Series:
    texts = sheet.column(column, str)
    given = {text for text in set(texts) if not cells.is_missing(text)}
    if _NAMING_COLUMN.fullmatch(column) or not all(map(_DECIMAL.fullmatch, given)):
        return pd.Series([text or None for text in texts], dtype="string")
    if given and all(map(_WHOLE.fullmatch, given)):
        return pd.Series([int(text) if text in given else None for text in texts], dtype="Int64")
    numbers = [float(text.replace(",", ".")) if text in given else None for text in texts]
    return pd.Series(numbers, dtype=float)
