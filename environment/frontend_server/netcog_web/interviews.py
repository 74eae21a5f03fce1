"""The site's access to minds. Every interview shares it, and so shares one budget."""

import os
import threading
from pathlib import Path

from netcog.minds.access import Access
from netcog.minds.settings import read_choices
from netcog.store.storage import Storage
from netcog.survey.interview import Answer, interviewing

_access: list[Access] = []
_lock = threading.Lock()


def use(access: Access) -> None:
    _access[:] = [access]


def ask(run: str, agent: str, question: str, step: int) -> tuple[Answer, str]:
    """The answer, and the mind that gave it."""
    with _lock:
        if not _access:
            settings = os.environ.get("NETCOG_SETTINGS")
            use(Access(read_choices(Path(settings) if settings else None, {})))
    with interviewing(Storage.at(), run, agent, _access[0], at=step) as interviewer:
        return interviewer.ask(question), interviewer.mind.name
