"""A Tiled map's file, in either format, as the parts of Tiled's JSON that a town needs."""

import base64
import struct
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, field_validator

from netcog.town.sources.problems import SourceError
from netcog.town.sources.toml_files import MAX_JSON_MEGABYTES, Model, read_json, validated
from netcog_analysis.base.text_files import read_text

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

GID_BITS = 0x0FFFFFFF
"""The top four bits of a tile's id say how it is flipped."""
_XML_SUFFIXES = (".tmx", ".tsx", ".tx")
_XML_LAYERS = {"layer": "tilelayer", "objectgroup": "objectgroup", "group": "group"}
_DEEPEST_GROUP = 20
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS

_Pixels = Annotated[float, Field(ge=-1e8, le=1e8)]


class _Part(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Point(_Part):
    x: _Pixels = 0
    y: _Pixels = 0


class Shape(Point):
    id: int = 0
    name: str = ""
    kind: str = Field(default="", validation_alias=AliasChoices("class", "type"))
    width: _Pixels = 0
    height: _Pixels = 0
    rotation: _Pixels = 0
    gid: int = 0
    ellipse: bool = False
    polygon: list[Point] | None = None
    polyline: Any = None
    text: Any = None
    template: str = ""


class Chunk(_Part):
    x: int = 0
    y: int = 0
    width: int = Field(default=0, ge=0)
    height: int = Field(default=0, ge=0)
    data: Any = None
    """Checked only when decoded, so that decorative layers cost nothing."""


class Layer(Chunk):
    type: str
    name: str = ""
    kind: str = Field(default="", validation_alias="class")
    offsetx: _Pixels = 0
    offsety: _Pixels = 0
    encoding: str = ""
    compression: str = ""
    chunks: list[Chunk] | None = None
    objects: list[Shape] = Field(default_factory=list)
    layers: list["Layer"] = Field(default_factory=list)


class _Tile(_Part):
    id: int = 0
    kind: str = Field(default="", validation_alias=AliasChoices("class", "type"))


class Tileset(_Part):
    firstgid: int = 1
    source: str = ""
    objectalignment: str = ""
    tiles: list[_Tile] = Field(default_factory=list)

    @field_validator("tiles", mode="before")
    @classmethod
    def _as_a_list(cls, tiles: Any) -> Any:
        """Convert tiles keyed by id, as in Tiled's JSON before version 1.2, to a list."""
        is_by_id = isinstance(tiles, dict) and all(isinstance(one, dict) for one in tiles.values())
        return [tile | {"id": id_} for id_, tile in tiles.items()] if is_by_id else tiles


class Template(_Part):
    object: Shape
    tileset: Tileset | None = None


class _Property(_Part):
    name: str
    value: Any = ""


class TiledMap(_Part):
    orientation: str
    width: int
    height: int
    tilewidth: int = Field(ge=1)
    tileheight: int = Field(ge=1)
    infinite: bool = False
    layers: list[Layer]
    tilesets: list[Tileset] = Field(default_factory=list)
    properties: list[_Property] = Field(default_factory=list)


def read_part(path: Path, model: type[Model]) -> Model:
    """A map, a tileset or a template."""
    if path.suffix.casefold() not in _XML_SUFFIXES:
        return read_json(path, model)
    from defusedxml import DefusedXmlException, ElementTree

    try:
        root = ElementTree.fromstring(read_text(path, max_megabytes=MAX_JSON_MEGABYTES))
    except (ElementTree.ParseError, DefusedXmlException) as error:
        raise SourceError(
            f"this is not XML as Tiled writes it ({error!s:.100}). Save it again from Tiled"
        ) from error
    return validated(path, _from_xml(root), model)


def _from_xml(root: "Element") -> dict[str, Any]:
    document = _with_tiles(root) | {"layers": _layers_in(root, depth=0)}
    document["tilesets"] = [*map(_with_tiles, root.findall("tileset"))]
    document["tileset"] = next(iter(document["tilesets"]), None)
    document["properties"] = [one.attrib for one in root.findall("properties/property")]
    if (shape := root.find("object")) is not None:
        document["object"] = _shape(shape)
    return document


def _with_tiles(element: "Element") -> dict[str, Any]:
    return {**element.attrib, "tiles": [tile.attrib for tile in element.findall("tile")]}


def _layers_in(parent: "Element", depth: int) -> list[dict[str, Any]]:
    if depth > _DEEPEST_GROUP:
        raise SourceError(f"groups lie over {_DEEPEST_GROUP} deep. Move the layers up")
    layers = []
    for element in parent:
        if element.tag not in _XML_LAYERS:
            continue
        layer: dict[str, Any] = {**element.attrib, "type": _XML_LAYERS[element.tag]}
        layer["layers"] = _layers_in(element, depth + 1)
        layer["objects"] = [_shape(shape) for shape in element.findall("object")]
        if (data := element.find("data")) is not None:
            layer |= {**data.attrib, "data": _tiles_in(data)}
            if chunks := data.findall("chunk"):
                layer["chunks"] = [{**chunk.attrib, "data": _tiles_in(chunk)} for chunk in chunks]
        layers.append(layer)
    return layers


def _tiles_in(data: "Element") -> object:
    return [tile.get("gid", 0) for tile in data.findall("tile")] or (data.text or "").strip()


def _shape(element: "Element") -> dict[str, Any]:
    shape: dict[str, Any] = dict(element.attrib)
    shape |= {child.tag: True for child in element if child.tag in ("ellipse", "polyline", "text")}
    if (polygon := element.find("polygon")) is not None:
        points = polygon.get("points", "").split()
        shape["polygon"] = [dict(zip("xy", point.split(","), strict=False)) for point in points]
    return shape


def painted(layer: Layer, chunk: Chunk) -> list[int]:
    """The positions in a chunk, row by row, that hold a tile. The caller has bounded its size."""
    count = chunk.width * chunk.height
    if layer.compression not in ("", "zlib", "gzip"):
        raise SourceError(
            f"its tiles are compressed with {layer.compression}. In Map > Map Properties, "
            "set Tile Layer Format to CSV, and save again"
        )
    try:
        gids = _decoded(layer, chunk.data, count)
    except (ValueError, TypeError, OverflowError, zlib.error, struct.error):
        gids = []
    if len(gids) != count:
        raise SourceError(
            f"it does not hold {chunk.width} by {chunk.height} tiles. Save the map again from Tiled"
        )
    return [position for position, gid in enumerate(gids) if gid & GID_BITS]


def _decoded(layer: Layer, data: Any, count: int) -> list[int]:
    if not isinstance(data, str):
        return list(map(int, data))
    if layer.encoding != "base64":
        return list(map(int, data.split(",")))
    raw = base64.b64decode(data)
    if layer.compression:
        # Never unpacks more than the layer can hold.
        raw = zlib.decompressobj(_GZIP_OR_ZLIB).decompress(raw, 4 * count + 1)
    return list(struct.unpack(f"<{count}I", raw))
