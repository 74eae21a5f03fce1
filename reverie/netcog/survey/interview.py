"""Free questions to one agent, who does not remember being asked."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from netcog.memory.records import Memory
from netcog.minds.catalog import make_mind
from netcog.minds.interface import Mind, NoAnswerError
from netcog.minds.replies import checked_reply
from netcog.minds.survey_questions import Interview
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage
from netcog.survey.snapshot import Snapshot, take_snapshot
from netcog.world.names import resolve_name
from netcog_analysis.errors import NetcogError

_MEMORIES = 20
_LONGEST_QUESTION = 4000


@dataclass(frozen=True)
class Answer:
    text: str
    memories: tuple[Memory, ...]


class Interviewer:
    def __init__(self, snapshot: Snapshot, name: str, mind: Mind) -> None:
        roster = snapshot.town.roster
        self.name = resolve_name(name, roster)
        self._snapshot, self.mind = snapshot, mind
        self._resident = snapshot.town.residents[roster.index(self.name)]
        self._exchanges: list[tuple[str, str]] = []

    def ask(self, text: str) -> Answer:
        if not 0 < len(text.strip()) <= _LONGEST_QUESTION:
            raise NetcogError(f"Ask a question of 1 to {_LONGEST_QUESTION:,} characters.")
        question = Interview(
            key=self._snapshot.key("interview", self.name, f"question {len(self._exchanges)}"),
            now=self._snapshot.now,
            persona=self._resident.persona,
            memories=self._snapshot.recall(self._resident, text, _MEMORIES).memories,
            text=text,
            earlier=tuple(self._exchanges),
        )
        try:
            reply = checked_reply(question, self.mind.ask(question))
        except NoAnswerError as error:
            raise NetcogError(f"{self.name} gave no usable answer: {error}. Ask again.") from error
        self._exchanges.append((text, reply))
        return Answer(reply, question.memories)


@contextmanager
def interviewing(
    storage: Storage, run: str, name: str, *, at: int | None = None, mind: str | None = None
) -> Iterator[Interviewer]:
    with RunFile.open(storage.folder_of(run)) as file:
        snapshot = take_snapshot(file, at)
    with closing(make_mind(mind or snapshot.config.mind)) as respondent:
        yield Interviewer(snapshot, name, respondent)
