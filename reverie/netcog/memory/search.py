"""What a retriever is given: one search of one agent's memory."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from netcog.core.chance import Key
from netcog.core.clock import STEPS_PER_HOUR
from netcog.memory.records import Memory
from netcog.memory.retrieval import IMPORTANCE_WEIGHT, RECENCY_WEIGHT, RELEVANCE_WEIGHT, best_among
from netcog.memory.stream import MemoryStream
from netcog.town.text.names import identified_in
from netcog.town.text.stated_ties import Tie, ties_told
from netcog.town.town import Faculties

Ids = NDArray[np.intp]


class Words(NamedTuple):
    """What a memory's text says of people. It never comes from the log."""

    people: tuple[str, ...]
    """Those whom it names, in order. A statement of the agent's history also names its owner."""
    ties: tuple[Tie, ...]
    """Each tie that it states, as "talk" or "bond" and the pair."""


class Index(Protocol):
    def add(self, memory: Memory, words: Words) -> None: ...


AnIndex = TypeVar("AnIndex", bound=Index)


class Table(NamedTuple):
    """Arrays with an entry for each of an agent's memories, oldest first."""

    id: Ids
    importance: NDArray[np.int8]
    hours_old: NDArray[np.float64]
    hours_unused: NDArray[np.float64]
    uses: NDArray[np.int32]
    """1 for being made, and 1 more for each time that it was recalled in the town."""
    is_history: NDArray[np.bool_]


class Search:
    """One search of one agent's memory."""

    query: str
    limit: int
    """How many memories are wanted. Any more are dropped."""
    chance: Key
    """The key for random draws. It also gives the `agent` and the `step`."""

    def __init__(
        self,
        stream: MemoryStream,
        query: str,
        limit: int,
        chance: Key,
        faculties: Faculties,
        roster: tuple[str, ...],
        *,
        include_chats: bool = True,
        among: Sequence[int] | None = None,
        up_to: int | None = None,
    ) -> None:
        self.query, self.limit, self.chance = query, limit, chance
        self._stream, self._faculties, self._roster = stream, faculties, roster
        self._include_chats, self._among = include_chats, among
        self._up_to = len(stream) if up_to is None else up_to

    @cached_property
    def memories(self) -> Sequence[Memory]:
        """The memories that the question is open to, oldest first."""
        memories = self._stream.memories
        return [memories[place] for place in self._is_wanted.nonzero()[0].tolist()]

    @cached_property
    def people(self) -> Sequence[str]:
        """Those whom the query names."""
        return identified_in(self.query, self._roster)

    @cached_property
    def table(self) -> Table:
        columns, extras, step = self._stream.columns, self._stream.extras, self.chance.step
        return Table(
            np.arange(1, len(columns) + 1),
            columns["importance"].copy(),
            (step - extras["step"]) / STEPS_PER_HOUR,
            (step - columns["last_access"]) / STEPS_PER_HOUR,
            extras["uses"].copy(),
            extras["is_history"].copy(),
        )

    def best(
        self,
        memories: Iterable[Memory] | Ids | None = None,
        *,
        recency: float = RECENCY_WEIGHT,
        relevance: float = RELEVANCE_WEIGHT,
        importance: float = IMPORTANCE_WEIGHT,
        decay: float | None = None,
    ) -> list[Memory]:
        """The best `limit` of `search.memories`, or of those of them that are given.

        They may be given as an array of ids. `decay` replaces the agent's own, per hour.
        """
        is_scored = self._is_wanted.copy()
        if memories is not None:
            ids = memories if isinstance(memories, np.ndarray) else [one.id for one in memories]
            is_given = np.zeros_like(is_scored)
            is_given[np.asarray(ids, np.intp) - 1] = True
            is_scored &= is_given
        n_wanted = int(np.count_nonzero(is_scored))
        # The lines of a conversation under way set the scale too, though they are not returned.
        is_scored[self._up_to :] = True
        own = self._faculties
        faculties = replace(
            own,
            recency_weight=own.recency_weight * (recency / RECENCY_WEIGHT),
            relevance_weight=own.relevance_weight * (relevance / RELEVANCE_WEIGHT),
            importance_weight=own.importance_weight * (importance / IMPORTANCE_WEIGHT),
            recency_decay=own.recency_decay if decay is None else decay,
        )
        (places,) = is_scored.nonzero()
        step = self.chance.step
        return best_among(self._stream, self.query, self.limit, step, faculties, places, n_wanted)

    def importance(self, memory: Memory) -> int:
        """Return a memory's importance, from 1 to 10."""
        return int(self._stream.columns["importance"][memory.id - 1])

    def hours_unused(self, memory: Memory) -> float:
        """Return the simulated hours since a memory was made or last retrieved in the town."""
        last_access = int(self._stream.columns["last_access"][memory.id - 1])
        return (self.chance.step - last_access) / STEPS_PER_HOUR

    def index(self, kind: type[AnIndex]) -> AnIndex:
        """The agent's own `kind()`, whose method `add(memory, words)` has seen every memory.

        It is kept between searches and never saved, so let nothing but `add` change it.
        """
        stream = self._stream
        # Taken out meanwhile, so that one whose `add` has raised is not used again.
        index, n_added = stream.indexes.pop(kind, None) or (kind(), 0)
        for memory in stream.memories[n_added:]:
            voices = memory.triple[::2] if memory.origin == "told" else (None, None)
            owner = self.chance.agent if memory.origin == "history" else None
            index.add(memory, _words_of(memory.text, self._roster, owner, *voices))
        stream.indexes[kind] = (index, len(stream))
        assert isinstance(index, kind)
        return index

    def _may_show(self, memory: object) -> bool:
        """Whether a retriever's choice may be shown. Another agent's memory is an error."""
        memories = self._stream.memories
        own = memories[memory.id - 1 : memory.id] if isinstance(memory, Memory) else []
        if not isinstance(memory, Memory) or memory not in own:
            raise ValueError(f"It returned {memory!r:.80}, which is not in search.memories.")
        return memory.id <= self._up_to and (self._include_chats or memory.kind != "chat")

    @cached_property
    def _is_wanted(self) -> NDArray[np.bool_]:
        is_wanted = np.full(len(self._stream), self._among is None)
        if self._among is not None:
            is_wanted[np.array(self._among, np.intp) - 1] = True
        if not self._include_chats:
            is_wanted &= ~self._stream.columns["is_chat"]
        is_wanted[self._up_to :] = False
        return is_wanted


@lru_cache(maxsize=20_000)  # Everyone in a room remembers a sight in the same words.
def _words_of(
    text: str, roster: tuple[str, ...], owner: str | None, speaker: str | None, listener: str | None
) -> Words:
    people = tuple(dict.fromkeys([*filter(None, [owner]), *identified_in(text, roster)]))
    if len(people) < 2:
        return Words(people, ())
    ties = ties_told(text, roster, speaker=speaker, listener=listener or owner)
    if speaker:  # Who spoke to whom stands before the quotation.
        ties += ties_told(text.partition('"')[0], roster)
    return Words(people, tuple(dict.fromkeys(ties)))
