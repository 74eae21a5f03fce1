"""The tiles that a Tiled object covers."""

import math
from collections.abc import Iterator

from netcog.town.map.tiles import Tile
from netcog.town.sources.problems import SourceError
from netcog.town.sources.tiled.document import Shape

Corner = tuple[float, float]
_ELLIPSE_CORNERS = 48


def outline(shape: Shape, alignment: str) -> list[Corner]:
    """Return a shape's corners in layer pixels. `alignment` comes from a tile's tileset."""
    if shape.polyline is not None:
        raise SourceError("a line covers no tiles. Close it into a polygon, or draw a rectangle")
    width, height = shape.width, shape.height
    if shape.polygon:
        corners = [(point.x, point.y) for point in shape.polygon]
    elif shape.ellipse:
        turns = (math.tau * step / _ELLIPSE_CORNERS for step in range(_ELLIPSE_CORNERS))
        corners = [(width * (1 + math.cos(a)) / 2, height * (1 + math.sin(a)) / 2) for a in turns]
    else:
        left, top = _anchor(alignment) if shape.gid else (0, 0)
        square = ((0, 0), (1, 0), (1, 1), (0, 1))
        corners = [((x - left) * width, (y - top) * height) for x, y in square]
    cos, sin = math.cos(math.radians(shape.rotation)), math.sin(math.radians(shape.rotation))
    return [(shape.x + x * cos - y * sin, shape.y + x * sin + y * cos) for x, y in corners]


def _anchor(alignment: str) -> Corner:
    """Where in its picture a tile object's position lies."""
    if alignment in ("", "unspecified"):
        return 0, 1
    x = 0 if "left" in alignment else 1 if "right" in alignment else 0.5
    return x, 0 if "top" in alignment else 1 if "bottom" in alignment else 0.5


def extent(corners: list[Corner]) -> tuple[float, float]:
    xs, ys = zip(*corners, strict=True)
    return max(xs) - min(xs), max(ys) - min(ys)


def covered(corners: list[Corner]) -> set[Tile]:
    """The tiles whose centres lie inside, or else the one in the middle. Corners are in tiles."""
    xs, ys = zip(*corners, strict=True)
    rows = range(_first_centre(min(ys)), _first_centre(max(ys)))
    tiles = {(x, y) for y in rows for x in _columns(corners, y + 0.5)}
    return tiles or {(math.floor(sum(xs) / len(xs)), math.floor(sum(ys) / len(ys)))}


def _columns(corners: list[Corner], y: float) -> Iterator[int]:
    edges = zip(corners, [*corners[1:], corners[0]], strict=True)
    crossings = sorted(
        x1 + (y - y1) * (x2 - x1) / (y2 - y1)
        for (x1, y1), (x2, y2) in edges
        if (y1 <= y) != (y2 <= y)
    )
    for left, right in zip(crossings[::2], crossings[1::2], strict=True):
        yield from range(_first_centre(left), _first_centre(right))


def _first_centre(edge: float) -> int:
    return math.ceil(edge - 0.5)
