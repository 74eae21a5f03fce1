"""A memory that is a graph of who did what with whom, and of when each fact held.

It is built from the words of the agent's own memories, so it knows nothing that the agent does not.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, repeat
from math import log
from typing import Annotated

import numpy as np
from more_itertools import roundrobin
from pydantic import Field

from netcog import ext

TALK, BOND, BREAK, MENTION, DOING = "talk", "bond", "break", "mention", "doing"
_BREAK = re.compile(
    r"\b(?:no longer|not (?:friends|together|speaking)|(?:fell|fallen) out|(?:broke|broken|split)"
    r" up|divorced|stopped (?:seeing|speaking|talking))\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"\w{3,}")
_MOST_IN_A_MENTION = 5
_SEEDS = 3


@dataclass(slots=True)
class Fact:
    kind: str
    memory: ext.Memory
    since: int
    until: int | None = None
    """The step at which a newer fact ended it. None while it holds."""


class Graph:
    def __init__(self) -> None:
        self.links: dict[str, dict[str, dict[str, list[Fact]]]] = defaultdict(dict)
        """By person, other person and kind: facts, oldest first. The newest link comes last."""
        self.activity: dict[str, Fact] = {}
        """What each person was last seen to be doing."""
        self.named: dict[str, tuple[str, ...]] = {}
        self.outdated: set[int] = set()
        """The memories of bonds that have been broken since."""
        self._numbers: dict[str, int] = {}
        self._latest = array("q")
        """For each distinct text, the id of its newest memory."""
        self._texts_with: dict[str, array[int]] = defaultdict(lambda: array("q"))

    def add(self, memory: ext.Memory, words: ext.Words) -> None:
        self._file_text(memory, words)
        kinds = defaultdict(list)
        for kind, pair in words.ties:
            kinds[pair].append(kind)
        has_break = len(words.people) > 1 and _BREAK.search(memory.text)
        for pair in combinations(sorted(words.people[:_MOST_IN_A_MENTION]), 2):
            # In 'A told B: "C and D fell out"', A and B have not.
            if has_break and TALK not in kinds[pair] and set(pair) <= _about(memory, words):
                kinds[pair] = [BREAK]
            kinds[pair] = kinds[pair] or [MENTION]
        facts = [(pair, self._link(pair, kind, memory)) for pair in kinds for kind in kinds[pair]]
        if memory.origin in ("did", "saw") and words.people:
            talks = [(name, fact) for pair, fact in facts if fact.kind == TALK for name in pair]
            for name, fact in talks or [(words.people[0], Fact(DOING, memory, memory.step))]:
                if (earlier := self.activity.get(name)) and earlier.memory is not memory:
                    _end(earlier, memory)
                self.activity[name] = fact

    def _file_text(self, memory: ext.Memory, words: ext.Words) -> None:
        if memory.text not in self._numbers:
            self._numbers[memory.text] = len(self._latest)
            for word in set(_WORD.findall(memory.text.casefold())):
                self._texts_with[word].append(len(self._latest))
            self._latest.append(0)
            self.named[memory.text] = words.people
        self._latest[self._numbers[memory.text]] = memory.id

    def _link(self, pair: tuple[str, str], kind: str, memory: ext.Memory) -> Fact:
        one, other = pair
        link = self.links[one].pop(other, None) or {}
        self.links[other].pop(one, None)
        self.links[one][other] = self.links[other][one] = link
        # A break ends the pair's bonds, and a bond that is stated again ends their break.
        for ended in link.pop({BREAK: BOND, BOND: BREAK}.get(kind, ""), ()):
            _end(ended, memory)
            self.outdated.add(ended.memory.id)
        link.setdefault(kind, []).append(fact := Fact(kind, memory, memory.step))
        return fact

    def facts_between(self, one: str, other: str) -> Iterator[ext.Memory]:
        """The newest of each kind first. One that still holds comes before one that has ended."""
        kinds = sorted(
            self.links.get(one, {}).get(other, {}).values(),
            key=lambda facts: (facts[-1].kind == MENTION, facts[-1].until is not None),
        )
        return (fact.memory for fact in roundrobin(*map(reversed, kinds)))

    def neighbours(self, name: str) -> list[str]:
        return list(reversed(self.links.get(name, {})))

    def newest_ids(self) -> np.ndarray:
        return np.array(self._latest, np.intp)

    def ids_by_words(self, query: str, limit: int) -> np.ndarray:
        """The memories that share most words with the query. A rare word counts for more."""
        scores = np.zeros(len(self._latest))
        for word in sorted(set(_WORD.findall(query.casefold())) & self._texts_with.keys()):
            texts = np.array(self._texts_with[word])
            scores[texts] += round(log(len(scores) / len(texts)), 6)
        (found,) = scores.nonzero()
        return self.newest_ids()[found[scores[found].argsort(kind="stable")[::-1][:limit]]]


@ext.retriever
def graph(
    search: ext.Search, *, links: Annotated[int, Field(ge=1, le=2)] = 2
) -> Iterator[ext.Memory]:
    """Searches a graph of who did what with whom: by name, by words and by meaning."""
    known = search.index(Graph)
    if people := search.people:
        found = _around(known, people, _matches(known, search), links)
    else:
        # A query that names nobody starts from the people in its best matches.
        matches = list(_matches(known, search))
        seeds = [*dict.fromkeys(name for one in matches for name in known.named[one.text])][:_SEEDS]
        found = roundrobin(matches, _around(known, seeds, [], links))
    return (memory for memory in found if memory.id not in known.outdated)


def _matches(known: Graph, search: ext.Search) -> Iterator[ext.Memory]:
    by_words = search.best(known.ids_by_words(search.query, search.limit))
    by_meaning = search.best(known.newest_ids(), recency=0, importance=0)
    yield from roundrobin(by_words, by_meaning)


def _around(
    known: Graph, people: Sequence[str], matches: Iterable[ext.Memory], links: int
) -> Iterator[ext.Memory]:
    """The newest fact of each of these people's links, and then the rest in turn.

    It is lazy, because most searches reach their limit long before the end.
    """

    def newest(pairs: Iterable[tuple[str, str]]) -> Iterator[ext.Memory]:
        return (memory for pair in pairs for memory in islice(known.facts_between(*pair), 1))

    def links_of(names: Iterable[str]) -> Iterator[tuple[str, str]]:
        return roundrobin(*(zip(repeat(name), known.neighbours(name)) for name in names))

    between = list(combinations(people, 2))
    yield from newest(between)
    for one, other in between if links > 1 else ():
        middles = (name for name in known.neighbours(one) if name in known.links.get(other, {}))
        yield from newest((end, middle) for middle in middles for end in (one, other))
    yield from newest(links_of(people))
    yield from (known.activity[name].memory for name in people if name in known.activity)
    older = roundrobin(*(islice(known.facts_between(*pair), 1, None) for pair in links_of(people)))
    second = links_of(middle for _, middle in links_of(people) if links > 1)
    yield from roundrobin(older, matches, newest(second))


def _about(memory: ext.Memory, words: ext.Words) -> set[str]:
    """Whom a text is about. Hearsay of two others is not about its teller or its listener."""
    others = set(words.people) - set(memory.triple[::2] if memory.origin == "told" else ())
    return others if len(others) > 1 else set(words.people)


def _end(fact: Fact, newer: ext.Memory) -> None:
    fact.until = newer.step if fact.until is None else fact.until
