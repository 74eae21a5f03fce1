"""A copy of the town at one step. Measuring works on this, so it cannot change the run."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property, partial

from netcog.core.chance import Key
from netcog.core.clock import Clock
from netcog.memory.embedding import Vectors
from netcog.memory.records import Origin
from netcog.memory.retrieval import Recall, retrieve
from netcog.memory.retrievers import STANDARD, retrieved_by
from netcog.memory.search import Search
from netcog.memory.stream import MemoryStream
from netcog.minds.factory import MindFactory
from netcog.store.runfile import RunFile
from netcog.survey.logged_facts import Fact, Past
from netcog.survey.plan import WavePlan
from netcog.town.town import Resident


class Snapshot:
    """The town at a wave's step, read lazily from the run's tables with no replay."""

    def __init__(self, file: RunFile, plan: WavePlan, factory: MindFactory) -> None:
        self.town, self.step = file.town, plan.step
        self.past = Past(file, plan.step, plan.last_planted)
        self._file, self._plan, self._factory = file, plan, factory
        self.withheld: frozenset[Origin] = frozenset()
        """The kinds of memory that `recall` never returns."""
        self._facts: dict[str, dict[int, list[Fact]]] = {}

    @cached_property
    def vectors(self) -> Vectors:
        return Vectors(self._factory.embedder(self._plan.embedder, self._file.book))

    @cached_property
    def streams(self) -> dict[str, MemoryStream]:
        """The memory streams of the respondents only."""
        plan = self._plan
        return self._file.streams_at(plan.step, plan.last_planted, self.vectors, plan.respondents)

    @property
    def now(self) -> datetime:
        return Clock(self.town.start).time_at(self.step)

    def resident(self, name: str) -> Resident:
        return self.town.residents[self.town.roster.index(name)]

    def recall(
        self,
        resident: Resident,
        query: str,
        limit: int,
        *,
        chats: bool,
        among: Sequence[int] | None = None,
        retriever: str = "",
    ) -> Recall:
        """Retrieve memories with the wave's retriever, unless another is named."""
        name, plan, faculties = resident.persona.name, self._plan, resident.faculties
        stream, choice = self.streams[name], retriever or plan.retriever
        if self.withheld:
            open_to = range(1, len(stream) + 1) if among is None else among
            among = [id_ for id_ in open_to if stream[id_].origin not in self.withheld]
        ranked = partial(
            retrieve, stream, query, step=self.step, faculties=faculties, include_chats=chats
        )
        if choice == STANDARD:
            return ranked(limit, among=among)
        about = (
            Key(plan.seed, plan.stream, name, "recall", self.step),
            faculties,
            self.town.roster,
        )
        search = Search(stream, query, limit, *about, include_chats=chats, among=among)
        ids = [one.id for one in retrieved_by(choice, search) if one.origin not in self.withheld]
        # The retrieval log has the standard scores, whichever retriever chose.
        scored = ranked(len(stream), among=None if among is None else sorted({*among, *ids}))
        place_of = {memory.id: place for place, memory in enumerate(scored.memories)}
        return scored.only([place_of[id_] for id_ in ids])

    def facts_held_by(self, name: str) -> dict[int, list[Fact]]:
        """By id, the memories that say something of a tie."""
        if name not in self._facts:
            memories = self.streams[name].memories
            found = {memory.id: self.past.facts_in(memory, name) for memory in memories}
            self._facts[name] = {id_: facts for id_, facts in found.items() if facts}
        return self._facts[name]
