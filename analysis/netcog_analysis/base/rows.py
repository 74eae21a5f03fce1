"""The rows of a table that a plug-in's user gives: a CSV file, a workbook or a list in JSON."""

import json
from os import PathLike
from pathlib import Path

from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.sheet import MAX_MEGABYTES, Sheet, column_name, read_sheet, tidy_cell
from netcog_analysis.base.text_files import read_text


class Row(dict[str, str]):
    """Cells by their columns' names, which are in lower case with "_" between words."""

    def __init__(self, sheet: Sheet, place: int) -> None:
        super().__init__(zip(sheet.header, map(tidy_cell, sheet.rows[place]), strict=False))
        self._sheet, self._place = sheet, place

    def error(self, problem: str) -> NetcogError:
        """An error to raise, which names the file and this row."""
        return self._sheet.error(self._place, problem)


def read_rows(path: str | PathLike[str], *required: str) -> list[Row]:
    """Read a table that has at least the `required` columns."""
    path = Path(path).expanduser()
    is_json = path.suffix.casefold() == ".json"
    sheet = _sheet_of_json(path, required) if is_json else read_sheet(path, required)
    return [Row(sheet, place) for place in range(len(sheet.rows))]


def _sheet_of_json(path: Path, required: tuple[str, ...]) -> Sheet:
    """A value that is not text, such as a list, stays in JSON."""
    try:
        entries = json.loads(read_text(path, max_megabytes=MAX_MEGABYTES))
    except (ValueError, RecursionError) as error:
        raise NetcogError(f"{path} is not valid JSON: {error}. Correct it.") from None
    if not (isinstance(entries, list) and all(isinstance(one, dict) for one in entries)):
        raise NetcogError(f"{path} must be a list of objects, as in [{{...}}, {{...}}].")
    named = [{column_name(key): _as_text(value) for key, value in one.items()} for one in entries]
    header = [*dict.fromkeys(key for one in named for key in one)]
    rows = [[one.get(key, "") for key in header] for one in named]
    sheet = Sheet(path, header, rows, [*range(1, len(rows) + 1)], name_line="entry {}".format)
    for place, entry in enumerate(named):
        if lacking := [key for key in required if key not in entry]:
            raise sheet.error(place, f"it lacks {', '.join(lacking)}. Add that")
    return sheet


def _as_text(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return "" if value is None else text.encode(errors="replace").decode()
