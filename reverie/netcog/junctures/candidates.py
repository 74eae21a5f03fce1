"""The tellings, posts and tellers on which most of a cascade hung, in the run as it happened."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

import networkx as nx
from more_itertools import roundrobin, take, unique_everseen

from netcog.store import eventlog
from netcog.store.runfile import RunFile
from netcog.store.spread import Hearing, Spread
from netcog.town.text.names import listed
from netcog_analysis.base.vocabulary import TALK

_FEWEST_HUNG, _MOST_WEIGHED = 2, 100
_ORIGIN = ""
"""A node that is joined to every source."""


@dataclass(frozen=True)
class Candidate:
    kind: Literal["telling", "post", "teller"]
    teller: str
    step: int
    """When the words were said or posted. For a teller, just after they heard."""
    event: int
    says: str
    hung: tuple[Hearing, ...]
    """Everyone who heard by way of it, directly or not."""


def candidates_in(file: RunFile, story: Spread, most: int) -> list[Candidate]:
    """Up to `most` tellings and posts, and up to `most` tellers."""
    below = {name: [hearing] for name, hearing in story.hearings.items()}
    by_words, by_teller = defaultdict(list), defaultdict(list)
    for hearing in reversed(story.hearings.values()):
        if hearing.source and hearing.utterance:
            below[hearing.source] += below[hearing.name]
            by_words[hearing.utterance].append(hearing)
            by_teller[hearing.source].append(hearing)

    def hung_on(hearings: list[Hearing]) -> tuple[Hearing, ...]:
        return tuple(dict.fromkeys(one for hearing in hearings for one in below[hearing.name]))

    last = max(one.step for one in story.hearings.values())
    talks = nx.Graph([*eventlog.count_by_pair(eventlog.conversations(file, last))])
    talks.add_edges_from((_ORIGIN, name) for name in story.sources)
    talks.add_edges_from((one.source, one.name) for one in story.hearings.values() if one.source)

    def cut_off(hearings: list[Hearing]) -> int:
        """How many of those who hung on it have no chain of talk to a source but by its teller."""
        if (teller := hearings[0].source) in story.sources:
            return 0
        reached = nx.node_connected_component(nx.restricted_view(talks, [teller], []), _ORIGIN)
        return sum(one.name not in reached for one in hung_on(hearings))

    def chosen(groups: list[list[Hearing]]) -> list[list[Hearing]]:
        """The largest are all near the source, so they alone would miss a crossing further on."""
        enough = (one for one in groups if len(hung_on(one)) >= _FEWEST_HUNG)
        largest = sorted(enough, key=lambda one: (-len(hung_on(one)), one[-1].event))
        narrowest = sorted(largest[:_MOST_WEIGHED], key=cut_off, reverse=True)
        return take(most, unique_everseen(roundrobin(largest, narrowest), key=id))

    found = []
    for hearings in chosen([*by_words.values()]):
        words = eventlog.event_numbered(file, hearings[0].utterance or 0)
        is_talk, names = hearings[0].channel == TALK, sorted(one.name for one in hearings)
        did = f"tells {listed(names)}" if is_talk else f"posts on the {hearings[0].channel}"
        kind: Literal["telling", "post"] = "telling" if is_talk else "post"
        says = f"{words.agent} {did}"
        found.append(Candidate(kind, words.agent, words.step, words.id, says, hung_on(hearings)))
    # A source is left out: that nothing spreads without its only source needs no test.
    for hearings in chosen([one for name, one in by_teller.items() if name not in story.sources]):
        own, teller = story.hearings[hearings[0].source or ""], hearings[0].source or ""
        says = f"{teller} passes it on at all"
        found.append(Candidate("teller", teller, own.step + 1, own.event, says, hung_on(hearings)))
    return found
