"""Interviews on the site. They and the analyst share one factory, and so one budget."""

import os
import threading
from pathlib import Path

from netcog.minds.factory import MindFactory
from netcog.minds.settings import read_choices
from netcog.store.storage import Storage
from netcog.survey.interview import Answer, interviewing

_factory: list[MindFactory] = []
_lock = threading.Lock()


def use(factory: MindFactory) -> None:
    _factory[:] = [factory]


def factory() -> MindFactory:
    with _lock:
        if not _factory:
            settings = os.environ.get("NETCOG_SETTINGS")
            use(MindFactory(read_choices(Path(settings) if settings else None, {})))
    return _factory[0]


def ask(run: str, agent: str, question: str, step: int) -> tuple[Answer, str]:
    """The answer, and the mind that gave it."""
    with interviewing(Storage.at(), run, agent, factory(), at=step) as interviewer:
        return interviewer.ask(question), interviewer.mind.name
