"""Who lives in a generated town: their names, traits, homes and jobs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, cycle

from netcog.core.chance import Key
from netcog.town.sources.generated.characters import Character
from netcog.town.sources.generated.districts import Building, District, Household
from netcog.town.sources.generated.groups import groups_of, leaning_in
from netcog.town.sources.generated.parts import parts
from netcog.town.sources.generated.recipe import Group, Recipe
from netcog.town.sources.generated.streets import grid_place
from netcog.town.text.invented_names import invented_names
from netcog.town.text.relations import fold
from netcog_analysis.base.vocabulary import TRAITS

_NEAREST = 8
"""Commuters work in one of this many nearest districts, so commutes stay short in any town."""


@dataclass(frozen=True)
class Job:
    district: District
    workplace: Building


@dataclass
class Person:
    name: str
    age: int
    district: District
    household: Household
    place_in_household: int
    key: Key
    """The key for this person's random draws."""
    traits: set[str] = field(default_factory=set)
    jobs: list[Job] = field(default_factory=list)
    """A broker has two: one for the morning and one for the afternoon."""
    group: Group | None = None
    leaning: float | None = None
    character: Character | None = None

    @property
    def group_name(self) -> str:
        """In a town with no stakeholder groups, the communities are the groups."""
        return (self.group or self.district).name

    @property
    def is_broker(self) -> bool:
        return len(self.jobs) > 1

    @property
    def role(self) -> str:
        if self.is_broker:
            return "broker"
        return "local" if self.jobs[0].district is self.district else "commuter"


def populate(recipe: Recipe, districts: Sequence[District]) -> list[Person]:
    people = list(_residents(recipe, districts))
    for trait in TRAITS:
        # Take the first in a fixed order, so that raising the share only adds people.
        for person in _in_order(people, trait)[: recipe.count_of(getattr(recipe, trait))]:
            person.traits.add(trait)
    _employ(recipe, districts, people)
    if recipe.groups:
        groups = groups_of(recipe, [person.key for person in people])
        for person, group in zip(people, groups, strict=True):
            person.group = group
            person.leaning = leaning_in(group, recipe.leaning_spread, person.key)
    return people


def cast_as(characters: Sequence[Character], people: Sequence[Person]) -> None:
    """Put each character in the place of a resident. A namesake is always the one to go."""
    namesakes = {fold(one.name): one for one in people}
    names = {fold(one.name) for one in characters}
    others = (one for one in _in_order(people, "character") if fold(one.name) not in names)
    for character in characters:
        person = namesakes.get(fold(character.name)) or next(others)
        person.character, person.name = character, character.name
        person.age = person.age if character.age is None else character.age
        person.traits = person.traits if character.traits is None else set(character.traits)


def _in_order(people: Sequence[Person], label: str) -> list[Person]:
    return sorted(people, key=lambda person: person.key.unit(label))


def _residents(recipe: Recipe, districts: Sequence[District]) -> Iterator[Person]:
    numbers, names = count(), _Names(recipe)
    for district in districts:
        for household in district.households:
            keys = [recipe.key("person", next(numbers)) for _ in range(household.size)]
            members = zip(keys, names.of(household), _ages(household, keys), strict=True)
            for place, (key, name, age) in enumerate(members):
                yield Person(name, age, district, household, place, key)


def _ages(household: Household, keys: Sequence[Key]) -> list[int]:
    """Draw a household's ages. In a family, the first two are the parents of the rest."""
    is_family = household.kinship == "family"
    eldest = keys[0].between(50 if is_family else 24, 68, "eldest")
    return [
        eldest - key.between(*((24, 31) if is_family and place > 1 else (0, 4)), "younger by")
        for place, key in enumerate(keys)
    ]


class _Names:
    """Draws names. A part repeats only once its list is used up, and a full name never."""

    def __init__(self, recipe: Recipe) -> None:
        key = recipe.key("names")
        self._invented = invented_names(recipe.seed) if recipe.neutral_names else None
        self._first_names = cycle(key.shuffled(parts().first_names, "first"))
        self._surnames = cycle(key.shuffled(parts().surnames, "last"))
        self._taken: set[str] = set()

    def of(self, household: Household) -> Iterator[str]:
        family_name = None if household.kinship == "housemates" else next(self._surnames)
        for _ in range(household.size):
            if self._invented:
                yield " ".join(next(self._invented))
            else:
                surname = family_name or next(self._surnames)
                options = (f"{first} {surname}" for first in self._first_names)
                self._taken.add(name := next(one for one in options if one not in self._taken))
                yield name


def _employ(recipe: Recipe, districts: Sequence[District], people: Sequence[Person]) -> None:
    """Assign jobs. All start near home, so that changing `mixing` moves only the commuters."""
    staff: Counter[str] = Counter()

    def job_in(district: District) -> Job:
        workplace = min(district.workplaces, key=lambda building: staff[building.name])
        staff[workplace.name] += 1
        return Job(district, workplace)

    by_district: dict[str, list[Person]] = {district.name: [] for district in districts}
    for person in _in_order(people, "job"):
        person.jobs = [job_in(person.district)]
        by_district[person.district.name].append(person)
    # One from each district in turn, so that all are joined to the rest about equally.
    in_turn = [
        (number, locals_[place])
        for place in range(max(map(len, by_district.values())))
        for number, locals_ in enumerate(by_district.values())
        if place < len(locals_)
    ]
    for number, person in in_turn[: recipe.brokers]:
        person.jobs.append(job_in(_elsewhere(districts, number, person.key)))
    for number, person in in_turn[::-1][: recipe.n_commuters]:
        person.jobs = [job_in(_elsewhere(districts, number, person.key))]


def _elsewhere(districts: Sequence[District], home: int, key: Key) -> District:
    x, y = grid_place(home, len(districts))

    def distance(number: int) -> int:
        column, row = grid_place(number, len(districts))
        return (column - x) ** 2 + (row - y) ** 2

    _, *others = sorted(range(len(districts)), key=distance)
    return districts[key.choose(others[:_NEAREST], "elsewhere")]
