"""The memories that a `recall` question shows: those that name the person asked about.

They are chosen by their words alone. Their claims and the event log are never consulted, because
that would be answering for the respondent.
"""

from collections import defaultdict

from more_itertools import roundrobin

from netcog.memory.records import Memory
from netcog.memory.retrieval import Recall
from netcog.survey.snapshot import Snapshot
from netcog.town.text.names import identified_in

_MOST_ALONE = 2
"""The most memories shown that name nobody else. They give the person's whereabouts."""


class Mentions:
    """One respondent's memories, indexed by the people whom they name."""

    def __init__(self, snapshot: Snapshot, respondent: str) -> None:
        self._snapshot, self._resident = snapshot, snapshot.resident(respondent)
        self._people: dict[int, set[str]] = {}
        self._naming: dict[str, list[int]] = defaultdict(list)
        memories = snapshot.streams[respondent].memories
        latest = {memory.text: memory for memory in memories}
        self._latest = {memory.id for memory in latest.values()}
        people_by_text = {text: self._named_in(memory) for text, memory in latest.items()}
        for memory in memories:
            self._people[memory.id] = people_by_text[memory.text]
            for name in self._people[memory.id]:
                self._naming[name].append(memory.id)

    def _named_in(self, memory: Memory) -> set[str]:
        """Return the people whom a memory names. A history statement also names its owner."""
        named = set(identified_in(memory.text, self._snapshot.town.roster))
        return named | {self._resident.persona.name} if memory.origin == "history" else named

    def recall(self, person: str, query: str, limit: int, *, chats: bool, repeats: bool) -> Recall:
        """Retrieve memories of `person`: the best with each other person first, then second bests.

        So a long list, or a prompt that is cut to fit, does not drop anybody altogether. Without
        `repeats`, a text that comes again is shown once, with its latest time.
        """
        naming = self._naming[person]
        distinct = [id_ for id_ in naming if id_ in self._latest]
        alone = [id_ for id_ in distinct if len(self._people[id_]) == 1][-_MOST_ALONE:]
        shared = (id_ for id_ in (naming if repeats else distinct) if len(self._people[id_]) > 1)
        among = sorted([*alone, *shared])
        most = max(len(among), limit)
        found = self._snapshot.recall(self._resident, query, most, chats=chats, among=among)
        places_by_other: dict[str, list[int]] = defaultdict(list)
        for place, memory in enumerate(found.memories):
            # A retriever may add memories that do not name the person. Those come last.
            people = self._people[memory.id]
            for other in sorted(people - {person}) if person in people else ():
                places_by_other[other].append(place)
        in_company = roundrobin(*places_by_other.values())
        return found.only([*dict.fromkeys([*in_company, *range(len(found.memories))])][:limit])
