"""What a run, and every fork of it, records of having been imported from Smallville."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from netcog.engine.journal import EventKind
from netcog.store.runfile import Checkpoint, RunFile

_SMALLVILLE_MIND = "Smallville (model not recorded)"


@dataclass(frozen=True)
class Imported:
    """The record of an import. Up to `step`, the log has only what the folder could give."""

    step: int
    source: str
    memories: int
    conversations: int
    sightings: int
    """Times that an onlooker remembered a conversation."""
    positions_from: int
    """The first step at which anyone's position is known."""
    pairs: list[list[str]]
    """Those who had talked, or of whom the history says a bond."""
    doubts: list[str] = field(default_factory=list)
    """Signs that the folder had lost something."""


def import_of(file: RunFile) -> Imported | None:
    rows = file.query("SELECT data FROM events WHERE kind = ?", EventKind.IMPORT)
    return Imported(**json.loads(rows[0][0])) if rows else None


def import_provenance(file: RunFile, lived: Sequence[Checkpoint], step: int) -> dict[str, object]:
    """The keys that an import adds to, or corrects in, the provenance of a wave at `step`."""
    imported = import_of(file)
    if imported is None:
        return {}
    since = (one.config.mind.name for one in lived if imported.step <= one.step < step)
    minds = dict.fromkeys([_SMALLVILLE_MIND, *since])
    return {"town_mind": ", then ".join(minds), "imported": asdict(imported)}
