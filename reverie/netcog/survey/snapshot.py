"""A copy of the town at one step. Measuring works on this, so it cannot change the run."""

from dataclasses import dataclass
from datetime import datetime

from netcog.memory.embedding import Vectors
from netcog.memory.retrieval import Recall, retrieve
from netcog.memory.stream import MemoryStream
from netcog.minds.access import Access
from netcog.store.runfile import RunFile
from netcog.survey.plan import WavePlan
from netcog.world.clock import Clock
from netcog.world.town import Resident, Town


@dataclass(frozen=True)
class Snapshot:
    town: Town
    step: int
    streams: dict[str, MemoryStream]
    vectors: Vectors

    @property
    def now(self) -> datetime:
        return Clock(self.town.start).time_at(self.step)

    def resident(self, name: str) -> Resident:
        return self.town.residents[self.town.roster.index(name)]

    def recall(self, resident: Resident, query: str, limit: int, *, chats: bool) -> Recall:
        return retrieve(
            self.streams[resident.persona.name],
            query,
            step=self.step,
            faculties=resident.faculties,
            limit=limit,
            include_chats=chats,
        )


def take_snapshot(file: RunFile, plan: WavePlan, access: Access) -> Snapshot:
    """Read from the tables, with no replay."""
    with file.frozen():
        vectors = file.load_vectors(access.embedder(plan.embedder, file.book))
        streams = file.streams_at(plan.step, plan.last_planted, vectors)
    return Snapshot(file.town, plan.step, streams, vectors)
