"""The memories that a `recall` question shows: those that name the person asked about.

They are chosen by their words alone. Their claims and the event log are never consulted, because
that would be answering for the respondent.
"""

from collections import defaultdict
from itertools import zip_longest

from netcog.memory.records import Memory
from netcog.memory.retrieval import Recall
from netcog.survey.snapshot import Snapshot
from netcog.world.names import identified_in

_MOST_ALONE = 2
"""Memories that name nobody else. They say where someone has been, which helps to guess."""


class Mentions:
    """One respondent's memories, indexed by the people whom they name."""

    def __init__(self, snapshot: Snapshot, respondent: str) -> None:
        self._snapshot, self._resident = snapshot, snapshot.resident(respondent)
        self._people: dict[int, set[str]] = {}
        self._naming: dict[str, list[int]] = defaultdict(list)
        # A text that comes again, as a daily sight does, is kept with its latest time.
        latest = {one.text: one for one in snapshot.streams[respondent].memories}
        for memory in sorted(latest.values(), key=lambda memory: memory.id):
            self._people[memory.id] = self._named_in(memory)
            for name in self._people[memory.id]:
                self._naming[name].append(memory.id)

    def _named_in(self, memory: Memory) -> set[str]:
        """History speaks to its owner as "you", which names them too."""
        named = set(identified_in(memory.text, self._snapshot.town.roster))
        return named | {self._resident.persona.name} if memory.origin == "history" else named

    def recall(self, person: str, query: str, limit: int, *, chats: bool) -> Recall:
        """The best memory of `person` with each other person comes before anyone's second best.

        So a long list, or a prompt that is cut to fit, does not drop anybody altogether.
        """
        naming = self._naming[person]
        alone = [id_ for id_ in naming if len(self._people[id_]) == 1][-_MOST_ALONE:]
        among = sorted([*alone, *(id_ for id_ in naming if len(self._people[id_]) > 1)])
        found = self._snapshot.recall(self._resident, query, len(among), chats=chats, among=among)
        places_by_other: dict[str, list[int]] = defaultdict(list)
        for place, memory in enumerate(found.memories):
            for other in sorted(self._people[memory.id] - {person}):
                places_by_other[other].append(place)
        rounds = zip_longest(*places_by_other.values())
        in_company = [place for places in rounds for place in places if place is not None]
        return found.only([*dict.fromkeys([*in_company, *range(len(found.memories))])][:limit])
