"""A copy of the town at one step. Measuring works on this, so it cannot change the run."""

from dataclasses import dataclass
from datetime import datetime

from netcog.engine.config import Config
from netcog.memory.retrieval import Recall, retrieve
from netcog.memory.stream import MemoryStream
from netcog.store import eventlog
from netcog.store.runfile import RunFile
from netcog.world.chance import Key
from netcog.world.clock import Clock
from netcog.world.town import Resident, Town


@dataclass(frozen=True)
class Snapshot:
    run: str
    town: Town
    config: Config
    step: int
    state_hash: str | None
    """None for a step that has no checkpoint."""
    streams: dict[str, MemoryStream]

    @property
    def now(self) -> datetime:
        return Clock(self.town.start).time_at(self.step)

    def key(self, occasion: str, respondent: str, purpose: str) -> Key:
        """Each wave and interview draws from a stream of its own."""
        stream = f"{self.config.stream}/{occasion}"
        return Key(self.config.seed, stream, respondent, purpose, self.step)

    def recall(self, resident: Resident, query: str, limit: int, *, chats: bool = True) -> Recall:
        return retrieve(
            self.streams[resident.persona.name],
            query,
            step=self.step,
            faculties=resident.faculties,
            limit=limit,
            include_chats=chats,
        )


def take_snapshot(file: RunFile, step: int | None = None) -> Snapshot:
    """As last saved, or at an earlier step. It is read from the tables, with no replay."""
    with file.frozen():
        if step is None:
            step = file.checkpoint().step
        eventlog.check_reached(file, step)
        checkpoint = file.checkpoint(step)
        state_hash = checkpoint.summary.state_hash if checkpoint.step == step else None
        streams = file.streams_at(step)
    return Snapshot(file.path.parent.name, file.town, checkpoint.config, step, state_hash, streams)
