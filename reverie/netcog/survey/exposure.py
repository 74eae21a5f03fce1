"""Every occasion on which someone could have learnt of a tie, from the event log alone."""

from collections.abc import Collection, Iterator
from itertools import product
from typing import NamedTuple

from netcog.store.eventlog import Talk
from netcog.survey.logged_facts import Fact, Past
from netcog.survey.plan import WavePlan
from netcog_analysis.base.vocabulary import (
    BIOGRAPHY,
    IN_GROUP,
    OVERHEARD,
    PUBLIC,
    READ,
    SAW,
    TALK,
    TOLD,
    TOOK_PART,
)


class Exposure(NamedTuple):
    person: str
    fact: Fact
    route: str
    step: int
    event: int | None
    """The event's id. None if the source is the persona's biography."""
    method: str


def exposures(past: Past, respondents: Collection[str]) -> Iterator[Exposure]:
    theirs = set(respondents)
    for name in respondents:
        for fact in past.facts_in_biography(name):
            yield Exposure(name, fact, BIOGRAPHY, 0, None, "words")
    for event in (event for event in past.planted if event.agent in theirs):
        facts, method = past.saying(event.id)
        for fact in facts:
            yield Exposure(event.agent, fact, BIOGRAPHY, event.step, event.id, method)
    for event in past.public:
        facts, method = past.saying(event.id)
        for name, fact in product(respondents, facts):
            yield Exposure(name, fact, PUBLIC, event.step, event.id, method)
    for talk in past.talks:
        yield from _to_a_talk(talk, theirs)
        for line in talk.utterances:
            routes = dict.fromkeys(talk.others_than(line.agent), TOLD)
            routes |= dict.fromkeys(line.data.get("overheard_by", ()), OVERHEARD)
            for name in (name for name in routes if name in theirs):
                facts, method = past.saying(line.id)
                for fact in facts:
                    yield Exposure(name, fact, routes[name], line.step, line.id, method)
    for name in respondents:
        for reading, message in past.readings_of(name):
            facts, method = past.saying(message.id)
            route = f"{READ}:{message.data['channel']}"
            for fact in facts:
                yield Exposure(name, fact, route, reading.step, message.id, method)


def _to_a_talk(talk: Talk, theirs: Collection[str]) -> Iterator[Exposure]:
    """These people's occasions to know that the talk itself took place."""
    for pair in talk.pairs:
        talked = Fact(*pair, TALK, talk.step)
        for name in (name for name in talk.speakers if name in theirs):
            route = TOOK_PART if name in pair else IN_GROUP
            yield Exposure(name, talked, route, talk.step, talk.event, "log")
        for sighting in (one for one in talk.sightings if one.agent in theirs):
            yield Exposure(sighting.agent, talked, SAW, sighting.step, sighting.id, "log")
        for name, line in talk.overhearers.items():
            if name in theirs:
                yield Exposure(name, talked, OVERHEARD, line.step, line.id, "log")


def exposure_rows(past: Past, plan: WavePlan) -> list[tuple[object, ...]]:
    """Return the exposure file's rows, sorted by respondent, pair and event."""
    theirs = exposures(past, plan.respondents)
    return [
        (one.person, *one.fact, one.route, one.step, one.event, one.method)
        for one in sorted(theirs, key=lambda one: (one.person, one.fact.pair, one.event or 0))
    ]
