"""What a run's engine is doing, for those who watch it from another process.

It is a small file beside the run. Trying the writer's lock instead could turn a writer away.
"""

import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.output import write_json

State = Literal["running", "waiting", "stopped"]

_FILE = ".activity.json"
_BEAT_SECONDS = 0.5
_SILENCE_SECONDS = 10


@dataclass(frozen=True)
class Activity:
    state: State
    why: str
    at: float | None = None
    """When the engine last said so."""


@contextmanager
def announcing(folder: Path, waiting_for: Callable[[], str | None]) -> Iterator[None]:
    """Keep the activity file fresh while the block steps the run, then record why it stopped."""
    is_over = threading.Event()

    def tell(state: State, why: str) -> None:
        with suppress(OSError):  # Watchers are never a reason to stop a run.
            write_json(folder / _FILE, {"state": state, "why": why, "at": time.time()})

    def beat() -> None:
        while True:
            awaited = waiting_for()
            tell("waiting" if awaited else "running", awaited or "")
            if is_over.wait(_BEAT_SECONDS):
                return

    (heart := threading.Thread(target=beat, daemon=True)).start()
    why = "It took the steps that it was asked for."
    try:
        yield
    except BaseException as error:
        why = "It was interrupted." if isinstance(error, KeyboardInterrupt) else _cause_of(error)
        raise
    finally:
        is_over.set()
        heart.join()
        tell("stopped", why)


def _cause_of(error: BaseException) -> str:
    return str(error) if isinstance(error, NetcogError) else f"It failed: {type(error).__name__}."


def activity_in(folder: Path) -> Activity:
    try:
        told = json.loads((folder / _FILE).read_bytes())
        state, why, at = told["state"], str(told["why"]), float(told["at"])
    except (OSError, ValueError, LookupError, TypeError):
        return Activity("stopped", "Nothing is stepping it.")
    if state not in ("running", "waiting"):
        return Activity("stopped", why, at)
    if time.time() - at > _SILENCE_SECONDS:
        return Activity("stopped", "Its process was killed or suspended. It is as last saved.", at)
    return Activity(state, why, at)
