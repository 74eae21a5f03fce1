"""What a retriever is given, and how its choice is checked."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from netcog.core import registry
from netcog.core.chance import Key
from netcog.core.clock import STEPS_PER_HOUR
from netcog.memory.records import Memory
from netcog.memory.retrieval import Recall
from netcog.memory.stream import MemoryStream

STANDARD = "standard"


class Search:
    """One search of one agent's memory."""

    query: str
    limit: int
    """How many memories are wanted. Any more are dropped."""
    chance: Key
    """The key for random draws. It also gives the `agent` and the `step`."""

    def __init__(self, stream: MemoryStream, ranked: Recall, limit: int, chance: Key) -> None:
        self.query, self.limit, self.chance = ranked.query, limit, chance
        self._stream, self._ranked = stream, ranked

    @cached_property
    def memories(self) -> Sequence[Memory]:
        """The memories that may be returned, oldest first."""
        return sorted(self._ranked.memories, key=lambda memory: memory.id)

    def best(self, memories: Iterable[Memory]) -> list[Memory]:
        """The best `limit` of these by recency, relevance and importance, as netcog ranks them."""
        ids = {memory.id for memory in memories}
        return [memory for memory in self._ranked.memories if memory.id in ids][: self.limit]

    def importance(self, memory: Memory) -> int:
        """Return a memory's importance, from 1 to 10."""
        return int(self._stream.columns["importance"][memory.id - 1])

    def hours_unused(self, memory: Memory) -> float:
        """Return the simulated hours since a memory was made or last retrieved in the town."""
        last_access = int(self._stream.columns["last_access"][memory.id - 1])
        return (self.chance.step - last_access) / STEPS_PER_HOUR


def standard(search: Search) -> list[Memory]:
    """By recency, relevance and importance (Park et al. 2023)."""
    return search.best(search.memories)


registry.register("retriever", standard)


def retrieved_by(
    name: str, stream: MemoryStream, rank: Callable[[int], Recall], limit: int, chance: Key
) -> Recall:
    """Run the named retriever. `rank(n)` gives the best n candidates by the standard ranking."""
    if name == STANDARD:
        return rank(limit)  # The same result, without sorting every memory.
    retriever, ranked = registry.find("retriever", name), rank(len(stream))
    place_of = {memory.id: place for place, memory in enumerate(ranked.memories)}
    with retriever.running():
        chosen = retriever.target(Search(stream, ranked, limit, chance))
        if not isinstance(chosen, Iterable) or isinstance(chosen, set | frozenset):
            raise TypeError(f"It must return a list of memories, best first, not {chosen!r:.60}.")
        places = []
        for memory in chosen:
            place = place_of.get(getattr(memory, "id", 0))
            if place is None or ranked.memories[place] != memory:
                raise ValueError(f"It returned {memory!r:.80}, which is not in search.memories.")
            places.append(place)
    return ranked.only([*dict.fromkeys(places)][:limit])
