"""A table that knows what its columns mean, and so can write its own README."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from netcog_analysis.base.markdown import document, escape, markdown_table
from netcog_analysis.base.output import write_csv, write_text
from netcog_analysis.base.results import Outputs

Cell = str | int | float | None
Row = Mapping[str, Cell]
Columns = Mapping[str, str]  # name to meaning, in the order of the file

T = TypeVar("T")

PLACES = 6


@dataclass(frozen=True)
class Table:
    """An output table. A row's missing columns are left empty, and extra ones are ignored."""

    stem: str
    about: str
    columns: Columns
    rows: Sequence[Row]
    needs: str = ""  # what the folder must hold for there to be rows, if no other note says so
    pads_floats: bool = True
    is_always_written: bool = False  # as a header alone, if there are no rows

    def write(self, directory: Path, *remarks: str) -> Outputs:
        """Write the CSV and its README. With no rows, remove those of an earlier analysis."""
        csv_path, readme_path = table_paths(directory, self.stem)
        if not (self.rows or self.is_always_written):
            return skip(csv_path.name, self.needs, [csv_path, readme_path])
        cells = ([self._text(row.get(name)) for name in self.columns] for row in self.rows)
        write_csv(csv_path, list(self.columns), cells)
        readme = document(
            f"# {escape(csv_path.name)}",
            *map(escape, (self.about, *remarks)),
            markdown_table(("Column", "Meaning"), self.columns.items()),
            "An empty cell means that the value is undefined.",
        )
        write_text(readme_path, readme)
        return Outputs(files=(csv_path, readme_path))

    def _text(self, cell: Cell) -> Cell:
        if isinstance(cell, float) and self.pads_floats:
            return f"{cell:z.{PLACES}f}"
        return cell


def table_paths(directory: Path, stem: str) -> tuple[Path, Path]:
    return directory / f"{stem}.csv", directory / f"{stem}_README.md"


def skip(name: str, needs: str, paths: Iterable[Path]) -> Outputs:
    """Say why an output is not written, and remove an old copy that could pass for a new one."""
    stale = [path for path in paths if path.exists()]
    for path in stale:
        path.unlink()
    notes = [f"{name} is not written: it needs {needs}."] if needs else []
    if stale:
        notes.append(f"Removed {name}, which was left from an earlier analysis.")
    return Outputs(notes=tuple(notes))


def renamed(cells: Mapping[str, T], pattern: str) -> dict[str, T]:
    """Rename each key by putting it in place of `{}` in `pattern`."""
    return {pattern.format(name): value for name, value in cells.items()}


def pick(columns: Columns, *names: str) -> dict[str, str]:
    return {name: columns[name] for name in names}
