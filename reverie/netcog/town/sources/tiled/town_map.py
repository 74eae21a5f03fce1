"""A town's map from a Tiled drawing: buildings hold rooms, and rooms hold objects."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from netcog.town.map.flood_fill import neighbours, regions
from netcog.town.map.tiles import BLOCKED_GROUND, Ground, Tile, TownMap, building_of
from netcog.town.sources.map_matrix import walkable_map
from netcog.town.sources.map_toml import assemble_map
from netcog.town.sources.problems import Findings, SourceError
from netcog.town.sources.tiled.drawing import Area, Drawing, read_drawing
from netcog.town.text.relations import fold

# Later kinds of ground cover earlier ones, whatever the layer order, so a path bridges water.
_COATS = {
    "floor": Ground.FLOOR,
    "water": Ground.WATER,
    "path": Ground.PATH,
    "tree": Ground.TREE,
    "wall": Ground.WALL,
    "door": Ground.FLOOR,
}


def read_tiled(path: Path, findings: Findings) -> TownMap:
    drawing = read_drawing(path, findings)
    if not drawing.areas["building"]:
        raise SourceError(
            "the map has no buildings. Add an object layer named 'buildings', and draw a named "
            "rectangle for each"
        )
    site = _Site(path, drawing, findings)
    site.add_buildings()
    site.add_rooms()
    site.add_objects()
    site.lay_floors()
    site.take_walls_out_of_rooms()
    tiles = [(x, y) for y in drawing.rows for x in drawing.columns]
    ground = "".join(site.ground.get(tile, Ground.GRASS) for tile in tiles)
    addresses = [site.addresses.get(tile, drawing.world) for tile in tiles]
    town_map = assemble_map(drawing.world, len(drawing.columns), ground, addresses)
    return walkable_map(town_map, path, findings, origin=tiles[0])


class _Site:
    def __init__(self, path: Path, drawing: Drawing, findings: Findings) -> None:
        self._path, self._drawing, self._findings = path, drawing, findings
        self.ground = {tile: kind for role, kind in _COATS.items() for tile in drawing.ground[role]}
        self.addresses: dict[Tile, str] = {}
        self._buildings: dict[str, Area] = {}

    def add_buildings(self) -> None:
        for area in self._joined(self._drawing.areas["building"], "building"):
            shared = [tile for tile in self._open(area.tiles) if tile in self.addresses]
            if shared:
                other = building_of(self.addresses[min(shared)])
                self._refuse(area, f"overlaps '{other}'", "Move one of them", min(shared))
            elif not self._open(area.tiles):
                self._refuse(area, "has no open tile on the map", "Move or enlarge it")
            else:
                address = f"{self._drawing.world}:{area.name}"
                self._buildings[address] = area
                self.addresses |= dict.fromkeys(filter(self._is_on_map, area.tiles), address)
                continue
            self._findings.unbuilt.add(fold(area.name))

    def add_rooms(self) -> None:
        within: dict[str, list[Area]] = defaultdict(list)
        for area in self._drawing.areas["room"]:
            if address := self._mostly_in(area.tiles, self.addresses):
                area.tiles = {tile for tile in area.tiles if self.addresses.get(tile) == address}
                within[address].append(area)
            elif not self._findings.unbuilt:
                self._refuse(area, "lies in no building", "Draw a building around it")
        for address, building in self._buildings.items():
            own = {tile for tile in building.tiles if self.addresses.get(tile) == address}
            rooms = self._joined(within[address], "room") or [Area(building.name, "", own)]
            # A small room may be drawn on top of a large one.
            for room in sorted(rooms, key=lambda room: -len(room.tiles)):
                self.addresses |= dict.fromkeys(room.tiles, f"{address}:{room.name}")
            left = {self.addresses[tile] for tile in self._open(own)}
            for room in rooms:
                if f"{address}:{room.name}" not in left:
                    self._refuse(room, "is covered by walls or other rooms", "Move or enlarge it")

    def add_objects(self) -> None:
        rooms = {tile: room for tile, room in self.addresses.items() if room.count(":") == 2}
        spellings = {"bed": "bed"}
        for area in sorted(self._drawing.areas["object"], key=lambda area: -len(area.tiles)):
            tiles = self._open(area.tiles)
            if room := self._mostly_in(tiles, rooms):
                name = spellings.setdefault(fold(area.name), area.name)
                inside = (tile for tile in tiles if rooms.get(tile) == room)
                self.addresses |= dict.fromkeys(inside, f"{room}:{name}")
            else:
                why = "lies in no room" if tiles else "has no open tile to stand on"
                problem = f"'{area.name}' at tile {list(min(area.tiles))} {why}, so it is left out"
                self._findings.note(self._path, area.place, problem)

    def lay_floors(self) -> None:
        """Give each building a floor, except a park, which has no wall and no bed."""
        for area in self._buildings.values():
            has_bed = any(self.addresses.get(tile, "").endswith(":bed") for tile in area.tiles)
            near = (beside for tile in area.tiles for beside in neighbours(tile))
            if has_bed or not self._drawing.ground["wall"].isdisjoint(near):
                for tile in area.tiles:
                    self.ground.setdefault(tile, Ground.FLOOR)

    def take_walls_out_of_rooms(self) -> None:
        """Remove walls from rooms, since the site draws a room's blocked tiles as furniture."""
        for tile, address in self.addresses.items():
            if self.ground.get(tile) == Ground.WALL:
                self.addresses[tile] = f"{self._drawing.world}:{building_of(address)}"

    def _joined(self, areas: list[Area], kind: str) -> list[Area]:
        """Shapes of one name make one area if they touch, as two rectangles make an L."""
        by_name: dict[str, list[Area]] = defaultdict(list)
        for area in areas:
            by_name[fold(area.name)].append(area)
        joined = []
        for first, *others in by_name.values():
            tiles = first.tiles.union(*(area.tiles for area in others))
            if others and len(parts := regions(tiles)) > 1:
                own = next(part for part in parts if min(first.tiles) in part)
                for area in others:
                    if area.tiles.isdisjoint(own):
                        problem = f"has the name of another {kind}, at tile {list(min(own))}"
                        self._refuse(area, problem, "Rename one of them")
            joined.append(Area(first.name, first.place, tiles))
        return joined

    def _is_on_map(self, tile: Tile) -> bool:
        return tile[0] in self._drawing.columns and tile[1] in self._drawing.rows

    def _open(self, tiles: Iterable[Tile]) -> list[Tile]:
        on_map = filter(self._is_on_map, tiles)
        return [tile for tile in on_map if self.ground.get(tile) not in BLOCKED_GROUND]

    @staticmethod
    def _mostly_in(tiles: Iterable[Tile], addresses: Mapping[Tile, str]) -> str | None:
        counts = Counter(addresses[tile] for tile in tiles if tile in addresses)
        return max(sorted(counts), key=counts.__getitem__, default=None)

    def _refuse(self, area: Area, problem: str, fix: str, tile: Tile | None = None) -> None:
        at = list(tile or min(area.tiles))
        self._findings.add(self._path, area.place, f"'{area.name}' at tile {at} {problem}. {fix}")
