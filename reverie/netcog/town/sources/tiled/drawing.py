"""What the layers of a Tiled map mark, by their names: kinds of ground, and named areas."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from netcog.town.map.tiles import Tile
from netcog.town.sources.map_toml import MAX_COATS
from netcog.town.sources.problems import Findings, SourceError
from netcog.town.sources.tiled.document import (
    GID_BITS,
    Layer,
    Shape,
    Template,
    TiledMap,
    Tileset,
    painted,
    read_part,
)
from netcog.town.sources.tiled.shapes import Corner, covered, extent, outline
from netcog.town.sources.toml_files import MAX_MAP_SIDE, Model, checked_name
from netcog.town.text.relations import fold
from netcog_analysis.base.errors import NetcogError

AREAS = ("building", "room", "object")
_GROUNDS = ("floor", "water", "path", "tree", "wall", "door")
_ROLES = {role: role for role in (*AREAS, *_GROUNDS)} | {
    "collision": "wall",
    "road": "path",
    "street": "path",
    "sector": "building",
    "arena": "room",
}
_LAYER_NAME = re.compile(rf"({'|'.join(_ROLES)})s?[ _-]?\d*")
_UNKNOWN_LAYER = (
    "it is not named buildings, rooms, objects, walls, doors, floors, paths, trees or water"
)
_TOO_LARGE = f"A map may have {MAX_MAP_SIDE:,} tiles a side"


@dataclass
class Area:
    name: str
    place: str
    """In the file, as in "layer 'rooms', object 12"."""
    tiles: set[Tile]


@dataclass
class Drawing:
    """What a Tiled map marks. Coordinates are Tiled's, so an infinite map's may be negative."""

    world: str
    columns: range
    rows: range
    ground: dict[str, set[Tile]] = field(default_factory=lambda: defaultdict(set))
    areas: dict[str, list[Area]] = field(default_factory=lambda: defaultdict(list))


def read_drawing(path: Path, findings: Findings) -> Drawing:
    source = read_part(path, TiledMap)
    if source.orientation != "orthogonal":
        raise SourceError(
            f"the map is {source.orientation}. In Map > Map Properties, set Orientation to "
            "Orthogonal, and check that the objects are still in place"
        )
    if not source.infinite and not min(source.width, source.height) > 0:
        raise SourceError("the map has no tiles. Use Map > Resize Map")
    if not source.infinite and max(source.width, source.height) > MAX_MAP_SIDE:
        raise SourceError(f"the map is {source.width} by {source.height}. {_TOO_LARGE}")
    world = next((str(one.value) for one in source.properties if fold(one.name) == "world"), "")
    drawing = Drawing(
        checked_name(world or path.parent.name), range(source.width), range(source.height)
    )
    reader = _Reader(path, source, drawing, findings)
    for layer in source.layers:
        reader.read(layer, "", (0, 0))
    if source.infinite:
        _fit(drawing)
    return drawing


def _fit(drawing: Drawing) -> None:
    """An infinite map is cut to what is drawn, with a margin so that outer doors lead somewhere."""
    areas = (area.tiles for named in drawing.areas.values() for area in named)
    xs, ys = zip(*set().union(*drawing.ground.values(), *areas) or [(0, 0)], strict=True)
    width, height = max(xs) - min(xs) + 3, max(ys) - min(ys) + 3
    if max(width, height) > MAX_MAP_SIDE:
        raise SourceError(f"what is drawn spans {width} by {height} tiles. {_TOO_LARGE}")
    drawing.columns, drawing.rows = range(min(xs) - 1, max(xs) + 2), range(min(ys) - 1, max(ys) + 2)


class _Reader:
    def __init__(self, path: Path, source: TiledMap, drawing: Drawing, findings: Findings) -> None:
        self._path, self._source, self._drawing, self._findings = path, source, drawing, findings
        self._tiles_left = MAX_COATS * MAX_MAP_SIDE**2
        self._tile, self._template = cache(self._read_tile), cache(self._read_template)
        self._tileset = cache(lambda relative: self._linked(relative, Tileset))

    def read(self, layer: Layer, role: str, offset: Corner) -> None:
        """Read a layer, even a hidden one: walls are often hidden to show the art beneath."""
        names = (_LAYER_NAME.fullmatch(fold(name)) for name in (layer.kind, layer.name))
        role = next((_ROLES[name[1]] for name in names if name), role)
        offset = offset[0] + layer.offsetx, offset[1] + layer.offsety
        place = f"layer '{layer.name[:80]}'"
        if layer.type == "group":
            for inner in layer.layers:
                self.read(inner, role, offset)
        elif not role or (role in AREAS and layer.type != "objectgroup"):
            why = f"{role}s need an object layer" if role else _UNKNOWN_LAYER
            self._findings.note(self._path, place, f"this is taken for decoration, as {why}")
        elif layer.type == "tilelayer":
            with self._findings.at(self._path, place):
                self._read_tiles(layer, role, offset)
        else:
            for shape in layer.objects:
                with self._findings.at(self._path, f"{place}, object {shape.id}"):
                    self._read_shape(shape, role, offset, f"{place}, object {shape.id}")

    def _read_tiles(self, layer: Layer, role: str, offset: Corner) -> None:
        left, top = map(round, self._in_tiles(offset))
        chunks = layer.chunks or ([layer] if layer.data or not self._source.infinite else [])
        for chunk in chunks:
            self._spend(chunk.width * chunk.height, max(chunk.width, chunk.height))
            x, y, width = left + chunk.x, top + chunk.y, chunk.width
            tiles = ((x + at % width, y + at // width) for at in painted(layer, chunk))
            self._drawing.ground[role].update(tiles)

    def _read_shape(self, shape: Shape, role: str, offset: Corner, place: str) -> None:
        alignment, tile_kind = self._tile(shape.gid & GID_BITS) if shape.gid else ("", "")
        if shape.template:
            template, tile = self._template(shape.template)
            alignment, tile_kind = (alignment, tile_kind) if shape.gid else tile
            own = {key: getattr(shape, key) for key in shape.model_fields_set}
            shape = template.model_copy(update=own)
        if shape.text is not None:
            return
        pixels = outline(shape, alignment)
        corners = [self._in_tiles((x + offset[0], y + offset[1])) for x, y in pixels]
        width, height = extent(corners)
        self._spend((width + len(corners)) * (height + 1), max(width, height) / 2)
        tiles = covered(corners)
        if role not in AREAS:
            self._drawing.ground[role] |= tiles
        elif name := shape.name.strip() or shape.kind.strip() or tile_kind.strip():
            self._drawing.areas[role].append(Area(checked_name(name), place, tiles))
        elif role == "object":
            self._findings.note(self._path, place, "this has no name, so it is left out")
        else:
            raise SourceError(f"the {role} at tile {list(min(tiles))} has no name. Give it one")

    def _in_tiles(self, pixels: Corner) -> Corner:
        return pixels[0] / self._source.tilewidth, pixels[1] / self._source.tileheight

    def _spend(self, tiles: float, side: float) -> None:
        if side > MAX_MAP_SIDE:
            raise SourceError(f"this is too large. {_TOO_LARGE}")
        self._tiles_left -= int(tiles)
        if self._tiles_left < 0:
            raise SourceError(
                f"the layers that are read add up to over {MAX_COATS * MAX_MAP_SIDE**2:,} tiles. "
                "Merge or remove some"
            )

    def _read_tile(self, gid: int) -> tuple[str, str]:
        before = (one for one in self._source.tilesets if one.firstgid <= gid)
        return self._tile_in(max(before, key=lambda one: one.firstgid, default=Tileset()), gid)

    def _tile_in(self, listed: Tileset, gid: int, folder: Path = Path()) -> tuple[str, str]:
        """A tile's alignment, and its class."""
        external = self._tileset(str(folder / listed.source)) if listed.source else None
        tileset = external or listed
        kinds = (tile.kind for tile in tileset.tiles if tile.id == gid - listed.firstgid)
        return tileset.objectalignment, next(kinds, "")

    def _read_template(self, relative: str) -> tuple[Shape, tuple[str, str]]:
        """Read a template's object and its tile, which is numbered in its own tileset."""
        if template := self._linked(relative, Template):
            tileset, gid = template.tileset or Tileset(), template.object.gid & GID_BITS
            return template.object, self._tile_in(tileset, gid, Path(relative).parent)
        raise SourceError(
            f"its template '{relative[:200]}' cannot be read. Put that file in place, "
            "or right-click the object and choose Detach"
        )

    def _linked(self, relative: str, model: type[Model]) -> Model | None:
        path = self._path.parent / relative
        try:
            return read_part(path, model) if path.is_file() else None
        except (OSError, SourceError, NetcogError):
            return None
