"""A generated person in words: their entry in cast.toml, and the statements of their history."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from netcog.town.sources.generated.characters import mbti_of
from netcog.town.sources.generated.districts import Building, District
from netcog.town.sources.generated.parts import parts
from netcog.town.sources.generated.people import Person
from netcog_analysis.base.vocabulary import TRAITS

_HOUR = 60
_MOST_HAUNTS = 3
"""The most places of each kind that one person visits regularly."""
_NO_BREAKS = str.maketrans(";\uff1b", ",,")
"""A semicolon would end a statement of a history file."""

Entry = dict[str, Any]


def cast_entry(person: Person) -> Entry:
    name, key, words = person.name, person.key, parts()
    wake = key.between(6 * 4, 7 * 4 + 1, "wake") * 15
    bed = wake + 16 * _HOUR
    workplaces = " in the morning and at ".join(job.workplace.name for job in person.jobs)
    workplaces += " in the afternoon" * person.is_broker
    trade = key.choose(person.jobs[0].workplace.design.trades, "trade")
    has_own_room = person.household.kinship in ("siblings", "housemates")
    is_at_the_back = (
        person.place_in_household % 2 if has_own_room else person.place_in_household > 1
    )
    districts = {one.name: one for one in (person.district, *(j.district for j in person.jobs))}
    lowest = 0.55 if "extraverted" in person.traits else 0.15
    return {
        "name": name,
        "age": person.age,
        "group": person.group_name,
        "job": f"{trade} at {' and '.join(job.workplace.name for job in person.jobs)}",
        **({} if person.leaning is None else {"leaning": person.leaning}),
        "innate": ", ".join(
            key.choose(words.traits[trait][trait not in person.traits], f"word for {trait}")
            for trait in TRAITS
        ),
        "learned": (
            f"{name} is {trade} who lives in {person.district.name}. {name} "
            f"{key.choose(words.backgrounds, 'background')}, and "
            f"{key.choose(words.hobbies, 'hobby')}.{_membership(person)}"
        ),
        "currently": f"{name} is {key.choose(words.projects, 'project')}.",
        "lifestyle": f"{name} wakes up around {_clock(wake)} and goes to bed around {_clock(bed)}.",
        "daily_plan_req": (
            f"On weekdays from 09:00 to 17:00, {name} works at {workplaces}, and has lunch nearby. "
            f"Free time is spent in {' and '.join(one.name for one in _free_time_in(person))}."
        ),
        "home": f"{person.household.house.name}:{'back bedroom' if is_at_the_back else 'bedroom'}",
        "knows": [
            building.name
            for district in districts.values()
            for kind in district.venues
            for building in _haunts(person, [district], kind)
        ],
        "sociability": round(lowest + 0.3 * key.unit("sociability"), 2),
        "sleep": f"{_clock(bed)}-{_clock(wake)}",
        "every_day": list(_every_day(person, wake)),
        "weekdays": list(_weekdays(person)),
        "weekends": [
            _outing(person, 10 * _HOUR, 90, "market", "cafe"),
            _outing(person, 14 * _HOUR, 120, "green", "cafe", "club"),
        ],
    }


def entry_among_characters(person: Person) -> Entry:
    """In a town with characters everyone has an MBTI label, and a character has their own life."""
    entry, label = cast_entry(person), f"MBTI: {mbti_of(person.traits)}."
    if (character := person.character) is None:
        return entry | {"learned": f"{entry['learned']} {label}"}
    job = character.job or entry["job"]
    interests = ", ".join(one.replace(".", "").replace(",", "") for one in character.interests)
    sentences = (
        f"{person.name} is {job}.",
        character.about,
        _membership(person).strip(),
        f"Interests: {interests}." * bool(interests),
        label,
    )
    # The generator's project would be news that the documents know nothing of.
    entry |= {"job": job, "learned": " ".join(filter(None, sentences)), "currently": ""}
    return {
        key: value for key, value in entry.items() if key != "age" or character.kind == "person"
    }


def _membership(person: Person) -> str:
    if person.group is None:
        return ""
    return f' {person.name} is in the group "{person.group.name}". {person.group.description}'


def _clock(minute: int) -> str:
    return f"{minute // _HOUR % 24:02}:{minute % _HOUR:02}"


def _habit(start: int, minutes: int, doing: str, at: str | list[str], **more: object) -> Entry:
    return {"time": f"{_clock(start)}-{_clock(start + minutes)}", "doing": doing, "at": at, **more}


def _free_time_in(person: Person) -> list[District]:
    return [job.district for job in person.jobs] if person.is_broker else [person.district]


def _haunts(person: Person, districts: Sequence[District], kind: str) -> list[Building]:
    return [
        venue
        for district in districts
        for venue in sorted(district.venues[kind], key=lambda one: person.key.unit(one.name))[
            :_MOST_HAUNTS
        ]
    ]


def _outing(person: Person, start: int, minutes: int, *kinds: str) -> Entry:
    """Build an outing. Open people go to any of these kinds of place; others keep to one."""
    if "open" not in person.traits:
        kinds = (person.key.choose(kinds, f"outing at {start}"),)
    places = [one.place for kind in kinds for one in _haunts(person, _free_time_in(person), kind)]
    doing = parts().venues[kinds[0]].doing if len(kinds) == 1 else "passing the time"
    return _habit(
        start, minutes, doing, places, chance=0.8 if "extraverted" in person.traits else 0.5
    )


def _every_day(person: Person, wake: int) -> Iterator[Entry]:
    yield _habit(wake + 10, 30, "having breakfast", "home:dining table")
    yield _habit(18 * _HOUR + 30, 45, "cooking and eating dinner", "home:dining table")
    yield _outing(person, 19 * _HOUR + 45, 100, "club")


def _weekdays(person: Person) -> Iterator[Entry]:
    morning, afternoon = person.jobs[0], person.jobs[-1]
    turns_up = 1 if "conscientious" in person.traits else 0.9
    for job, start, hours in ((morning, 9, 3), (afternoon, 13, 4)):
        doing, place = job.workplace.design.doing, job.workplace.place
        yield _habit(start * _HOUR, hours * _HOUR, doing, place, fixed=True, chance=turns_up)
    lunch = [
        one.place
        for kind in ("cafe", "green")
        for one in _haunts(person, [afternoon.district], kind)
    ]
    yield _habit(12 * _HOUR, _HOUR, "having lunch", lunch)
    yield _outing(person, 8 * _HOUR + 10, 40, "cafe")
    yield _outing(person, 17 * _HOUR + 15, 60, "market", "green")


def histories(people: Sequence[Person], background: Sequence[str]) -> dict[str, list[str]]:
    """Return each person's statements about their household, their colleagues and a friend.

    A character gets none of these, since their ties are those of the documents.
    """
    circles: dict[str, list[Person]] = defaultdict(list)
    for person in people:
        for place in (person.household.house, *(job.workplace for job in person.jobs)):
            circles[place.name].append(person)
    told: dict[str, list[str]] = {}
    for person in people:
        told[person.name] = statements = [one.translate(_NO_BREAKS) for one in background]
        for other in circles[person.household.house.name]:
            if other is not person and not (person.character or other.character):
                statements.append(f"{other.name} is your {_kin(person, other)}")
        for job in person.jobs:
            colleagues = (
                other
                for other in circles[job.workplace.name]
                if other is not person and not (person.character or other.character)
            )
            statements += (f"{other.name} is your colleague" for other in colleagues)
    # Pair friends from a list shuffled within districts, so no friendship crosses districts.
    shuffled = sorted(people, key=lambda one: (one.district.name, one.key.unit("friend")))
    for one, other in zip(shuffled[::2], shuffled[1::2], strict=False):
        if one.district is other.district and not (one.character or other.character):
            told[one.name].append(f"You and {other.name} are friends")
            told[other.name].append(f"You and {one.name} are friends")
    return told


def _kin(person: Person, other: Person) -> str:
    """What the other is to the person."""
    kinship = person.household.kinship
    if kinship in ("siblings", "housemates"):
        return kinship.removesuffix("s")
    is_parent, other_is_parent = person.place_in_household < 2, other.place_in_household < 2
    if is_parent:
        return "spouse" if other_is_parent else "child"
    return "parent" if other_is_parent else "sibling"
