"""The address of a place as a cast names it, such as "Hobbs Cafe:cafe table" or "home:desk"."""

from collections import Counter, defaultdict

from netcog.town.map.tiles import TownMap, building_of, room_of
from netcog.town.sources.problems import Findings, SourceError
from netcog.town.text.names import unquoted
from netcog.town.text.relations import fold
from netcog_analysis.base.errors import NetcogError

_PLACES_LISTED = 20


class UncheckableError(Exception):
    """A place cannot be checked: a map mistake, already reported, left out its building."""


class Directory:
    def __init__(self, town_map: TownMap, findings: Findings) -> None:
        self._map, self._findings = town_map, findings
        self._addresses: dict[str, list[str]] = defaultdict(list)
        self._rooms: dict[str, list[str]] = defaultdict(list)
        self._spellings: list[str] = []
        self._lodgers: Counter[str] = Counter()
        for address in sorted(town_map.tiles_of):
            _, building, room, *thing = address.split(":")
            forms = [address, ":".join([building, room, *thing])]
            # An object named like a room, such as a garden in a garden, needs its full address.
            short = ":".join([building, *thing])
            if f"{town_map.world}:{short}" not in town_map.places:
                forms.append(short)
            self._spellings += forms[1:]
            for form in forms:
                self._addresses[fold(form)].append(address)
            if not thing:
                self._rooms[fold(building)].append(address)

    def find(self, typed: str, home: str = "") -> str:
        parts = [part.strip() for part in typed.replace("\uff1a", ":").split(":")]
        forms = [parts]
        if home and fold(parts[0]) == "home":
            # One's own desk comes before the other desks in the house.
            forms = [[home, *parts[1:]], [building_of(home), *parts[1:]]]
        for form in forms:
            found = self._addresses.get(fold(":".join(form)), [])
            if len(found) == 1:
                return found[0]
            if found:
                choices = ", ".join(f"'{address.split(':', 1)[1]}'" for address in found)
                raise SourceError(f"'{typed}' could be several places. Write one of {choices}")
        raise self._unknown(
            typed, forms[-1], "Write building:room, building:object or building:room:object"
        )

    def rooms_in(self, building: str) -> list[str]:
        if rooms := self._rooms.get(fold(building)):
            return rooms
        raise self._unknown(building, [building], "Name a building")

    def lodge(self, typed: str) -> str:
        """Assign a bedroom. People who name only a building get its bedrooms in turn."""
        rooms = self._rooms.get(fold(typed)) or [room_of(self.find(typed))]
        bedrooms = [room for room in rooms if "bed" in self._map.places[room].objects]
        if not bedrooms:
            raise SourceError(
                f"the home '{typed}' has no object named 'bed'. "
                "Name the room they sleep in, or put a bed there"
            )
        room = min(bedrooms, key=self._lodgers.__getitem__)
        self._lodgers[room] += 1
        return room

    def _unknown(self, typed: str, parts: list[str], advice: str) -> Exception:
        if self._findings.unbuilt.intersection(map(fold, parts[:2])):
            return UncheckableError()
        hint = self._findings.hint(":".join(parts), self._spellings)
        return SourceError(f"there is no place '{typed}' on the map.{hint} {advice}")


def rooms_named(town_map: TownMap, typed: str) -> tuple[str, ...]:
    """Return all the rooms of a building, or the single room named as BUILDING:ROOM."""
    directory, places = Directory(town_map, Findings()), town_map.places
    if not any(fold(typed) in fold(room) for room in places):  # A name may end in an apostrophe.
        typed = unquoted(typed)
    try:
        return (
            (room_of(directory.find(typed)),) if ":" in typed else tuple(directory.rooms_in(typed))
        )
    except SourceError as error:
        public = sorted({building_of(room) for room in places if not places[room].residential})
        listed = ", ".join(public[:_PLACES_LISTED]) + ", .." * (len(public) > _PLACES_LISTED)
        hint = f" The public buildings are {listed}." if public else ""
        raise NetcogError(f"{str(error)[0].upper()}{str(error)[1:]}.{hint}") from None
