"""Each community's households and buildings."""

from dataclasses import dataclass
from itertools import count, islice, product
from math import ceil
from typing import Literal

from netcog.town.sources.generated.parts import BuildingDesign, parts
from netcog.town.sources.generated.recipe import USUAL_COMMUNITY_SIZE, Recipe

Kinship = Literal["alone", "couple", "family", "siblings", "housemates"]

# Each kind of household is repeated in proportion to its probability.
_HOUSEHOLDS: tuple[tuple[Kinship, int], ...] = (
    ("alone", 1),
    ("alone", 1),
    ("couple", 2),
    ("couple", 2),
    ("couple", 2),
    ("siblings", 2),
    ("family", 3),
    ("family", 4),
    ("housemates", 3),
    ("housemates", 4),
)
_STAFF = 6


@dataclass(frozen=True)
class Building:
    name: str
    design: BuildingDesign

    @property
    def place(self) -> str:
        """Where a routine sends someone, as cast.toml writes it."""
        return f"{self.name}:{self.design.at or self.design.rooms['1']}"


@dataclass(frozen=True)
class Household:
    kinship: Kinship
    size: int
    house: Building


@dataclass(frozen=True)
class District:
    name: str
    households: list[Household]
    venues: dict[str, list[Building]]
    """By kind."""
    workplaces: list[Building]

    @property
    def public_buildings(self) -> list[Building]:
        return [*(one for kind in self.venues.values() for one in kind), *self.workplaces]


def districts_of(recipe: Recipe) -> list[District]:
    """Divide the town into districts of nearly equal size."""
    every_name = map("".join, product(parts().place_openings, parts().place_endings))
    names = recipe.key("places").shuffled(every_name, "names")[: recipe.n_communities]
    smaller, n_larger = divmod(recipe.agents, len(names))
    return [
        _district(recipe, number, name, smaller + (number < n_larger))
        for number, name in enumerate(names)
    ]


def _district(recipe: Recipe, number: int, name: str, size: int) -> District:
    key, households, unhoused = recipe.key("district", number), list[Household](), size
    while unhoused:
        label = str(len(households) + 1)
        kinship, people = key.choose([one for one in _HOUSEHOLDS if one[1] <= unhoused], label)
        house = Building(f"{label} {name} Road", key.choose(parts().homes, f"house {label}"))
        households.append(Household(kinship, people, house))
        unhoused -= people

    def nth(design: BuildingDesign, index: int) -> Building:
        return Building(f"{name} {design.title}{f' {index + 1}' if index else ''}", design)

    n_of_each = max(round(size / USUAL_COMMUNITY_SIZE), 1)
    venues = {
        kind: [nth(design, index) for index in range(n_of_each)]
        for kind, design in parts().venues.items()
    }
    designs = sorted(parts().workplaces, key=lambda design: key.unit(design.title))
    workplaces = (nth(design, index) for index in count() for design in designs)
    return District(name, households, venues, list(islice(workplaces, ceil(size / _STAFF))))
