"""A town's folder: finding its map, cast, history and ties in whatever form, and reading them."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from netcog.town.knowledge import KnowledgeGraph
from netcog.town.map.tiles import TownMap
from netcog.town.sources.cast import Cast, entries_in_grid, entries_in_toml, read_cast
from netcog.town.sources.declared_ties import PAIR_COLUMNS, declared_in, pair_columns
from netcog.town.sources.graph_file import read_graph
from netcog.town.sources.history import has_history, history_in_file, history_in_grids
from netcog.town.sources.map_matrix import read_matrix, walkable_map
from netcog.town.sources.map_toml import read_map
from netcog.town.sources.problems import Findings, SourceError
from netcog.town.sources.sheets import Grid, read_grids
from netcog.town.sources.tiled.town_map import read_tiled
from netcog.town.town import Statement
from netcog_analysis.base.raw_tables import UNREAD_WORKBOOKS, is_workbook

_TABLES = (".csv", ".tsv", ".xlsx")
_SUFFIXES = {
    "map": (".toml", ".tmx", ".tmj", ".json"),
    "cast": (".toml", *_TABLES),
    "history": _TABLES,
    "ties": _TABLES,
    "graph": (".json",),
}
# If no file is named after the part, any file with one of these suffixes is used.
_TELLING_SUFFIXES = {"map": (".tmx", ".tmj"), "cast": (".xlsx",)}


def _files_in(folder: Path) -> list[Path]:
    # Office programs keep a lock file, such as ~$cast.xlsx, beside an open one.
    return [path for path in sorted(folder.glob("[!.~]*.*")) if path.is_file()]


def stray_files(folder: Path) -> list[Path]:
    """List the tables and maps that go unread because of their names, such as ties.csv.csv."""
    kinds = {*_TABLES, *UNREAD_WORKBOOKS, ".tmx", ".tmj", ".json"}
    read = {path for part in _SUFFIXES for path in files_for(part, folder)}
    return [one for one in _files_in(folder) if one.suffix.casefold() in kinds and one not in read]


def files_for(part: str, folder: Path) -> list[Path]:
    """The files that could be the folder's map, cast, history or ties."""
    files = _files_in(folder)
    named = [
        path
        for path in files
        if path.stem.casefold() == part and path.suffix.casefold() in _SUFFIXES[part]
    ]
    return named or [
        path
        for path in files
        if path.suffix.casefold() in _TELLING_SUFFIXES.get(part, ())
        and path.stem.casefold() not in _SUFFIXES
    ]


class TownFolder:
    """A town's files. Each part comes from the first of `folders` that has it."""

    def __init__(self, folders: Sequence[Path], findings: Findings) -> None:
        self._folders = [folder for folder in folders if folder.is_dir()]
        self._findings = findings
        self._cast_grids: list[Grid] = []
        self.path = self._folders[0]
        self.map = self._read_map()
        self.cast_path = self._file("cast")
        self.cast = self._read_cast()

    def _file(self, part: str) -> Path | None:
        for folder in self._folders:
            if files := files_for(part, folder):
                if len(files) > 1:
                    names = " and ".join(path.name for path in files)
                    self._findings.add(folder, "", f"{names} could each be the {part}. Keep one")
                return files[0]
        return None

    def _read_map(self) -> TownMap | None:
        findings = self._findings
        if path := self._file("map"):
            with findings.at(path):
                is_toml = path.suffix.casefold() == ".toml"
                return read_map(path, findings) if is_toml else read_tiled(path, findings)
        # A matrix is tried last: Stanford's the_ville may be here only for imports.
        elif matrix := next(filter(Path.is_dir, (one / "matrix" for one in self._folders)), None):
            with findings.at(matrix):
                return walkable_map(read_matrix(matrix), matrix, findings)
        else:
            findings.add(
                self.path, "", "there is no map. Add map.tmx, map.tmj, map.toml or matrix/"
            )
        return None

    def _read_cast(self) -> Cast | None:
        findings, path = self._findings, self.cast_path
        if path is None:
            unread = [one for one in self.path.iterdir() if one.suffix in UNREAD_WORKBOOKS]
            fix = f"Save {unread[0].name} as" if unread else "Add cast.csv, cast.toml or"
            findings.add(self.path, "", f"there is no cast. {fix} cast.xlsx")
            return None
        with findings.at(path):
            if path.suffix.casefold() == ".toml":
                return read_cast(path, entries_in_toml(path), self.map, findings)
            self._cast_grids = read_grids(
                path, [*PAIR_COLUMNS] if is_workbook(path) else ["name", "home"]
            )
            grid = _cast_among(self._cast_grids)
            self._note_unread(one for one in self._cast_grids if one is not grid)
            self._cast_grids = [one for one in self._cast_grids if one is grid or not _is_cast(one)]
            return read_cast(path, entries_in_grid(grid, findings), self.map, findings)
        return None

    def _note_unread(self, grids: Iterable[Grid]) -> None:
        for grid in grids:
            if grid.title.casefold() == "history" and not has_history(grid):
                problem = "the header needs the columns Name and History"
                self._findings.add(grid.path, grid.place, problem)
            elif _is_cast(grid) or not (has_history(grid) or _is_ties(grid)):
                problem = "this is not the cast, a history or ties, so it is not read"
                self._findings.note(grid.path, grid.place, problem)

    @cached_property
    def _roster(self) -> tuple[str, ...]:
        return tuple(self.cast.names if self.cast else ())

    def history(self, path: Path | None) -> list[Statement]:
        """From the given file, or else from the cast's own file and a file named history."""
        grids = [] if path else filter(has_history, self._cast_grids)
        statements = history_in_grids(grids, self._roster, self._findings)
        if path := path or self._file("history"):
            statements += history_in_file(path, self._roster, self._findings)
        return statements

    def ties(self, path: Path | None) -> list[Statement]:
        """From the given file, or else from the cast's workbook and a file named ties."""
        grids = [] if path else list(filter(_is_ties, self._cast_grids))
        if path := path or self._file("ties"):
            grids += tie_grids(path, self._findings)
        return declared_in(grids, self._roster, self._findings)

    def graph(self) -> KnowledgeGraph | None:
        if path := self._file("graph"):
            with self._findings.at(path):
                return read_graph(path)
        return None


def tie_grids(path: Path, findings: Findings) -> list[Grid]:
    with findings.at(path):
        sheets = read_grids(path, list(PAIR_COLUMNS))
        return list(filter(_is_ties, sheets)) or sheets[:1]
    return []


def _is_cast(grid: Grid) -> bool:
    return {"name", "home"} <= set(grid.columns)


def _is_ties(grid: Grid) -> bool:
    return grid.title.casefold() == "ties" or bool(pair_columns(grid) and not _is_cast(grid))


def _cast_among(grids: list[Grid]) -> Grid:
    named = [grid for grid in grids if grid.title.casefold() == "cast"]
    found = named or list(filter(_is_cast, grids))
    if not found:
        raise SourceError("a cast needs a header with the columns Name and Home")
    if len(found) > 1:
        titles = " and ".join(f"'{grid.title}'" for grid in found)
        raise SourceError(f"the sheets {titles} could each be the cast. Rename one to 'cast'")
    return found[0]
