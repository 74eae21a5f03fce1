"""Free questions to one agent, who does not remember being asked."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from netcog.core.errors import NoAnswerError
from netcog.memory.records import Memory
from netcog.minds.factory import MindFactory
from netcog.minds.interface import Mind
from netcog.minds.replies import checked_reply
from netcog.minds.templates import shorten
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage
from netcog.survey.instruments import Instrument
from netcog.survey.plan import plan_at
from netcog.survey.questionnaire import QuestionWriter
from netcog.survey.snapshot import Snapshot
from netcog.town.text.names import resolve_name
from netcog_analysis.base.errors import NetcogError

_LONGEST_QUESTION = 2000
_EXCHANGES_SHOWN = 4
_LONGEST_EARLIER_TEXT = 300
# No wave can have this name, so an interview's draws and replies are its own.
_OCCASION = "(interview)"


@dataclass(frozen=True)
class Answer:
    text: str
    memories: tuple[Memory, ...]


class Interviewer:
    def __init__(self, writer: QuestionWriter, name: str, mind: Mind) -> None:
        self.name, self.mind, self._writer = name, mind, writer
        self._exchanges: list[tuple[str, str]] = []

    def ask(self, text: str) -> Answer:
        text = text.encode(errors="replace").decode().strip()
        if not 0 < len(text) <= _LONGEST_QUESTION:
            raise NetcogError(f"Ask a question of 1 to {_LONGEST_QUESTION:,} characters.")
        instrument = Instrument("interview", "open", "interview.txt", query=text, question=text)
        resident = self._writer.snapshot.resident(self.name)
        earlier = self._exchanges[-_EXCHANGES_SHOWN:]
        (question,) = self._writer.item(resident, [instrument], (), earlier=earlier).questions
        try:
            reply = checked_reply(question, self.mind.ask(question))
        except NoAnswerError as error:
            raise NetcogError(
                f"{self.name} gave no usable answer: {error}. Put the question another way."
            ) from error
        self._exchanges.append(
            (shorten(text, _LONGEST_EARLIER_TEXT), shorten(reply, _LONGEST_EARLIER_TEXT))
        )
        return Answer(reply, question.memories)


@contextmanager
def interviewing(
    storage: Storage, run: str, name: str, factory: MindFactory, *, at: int | None = None
) -> Iterator[Interviewer]:
    with (
        RunFile.open(storage.folder_of(run)) as file,
        interviewer_in(file, name, factory, at) as interviewer,
    ):
        yield interviewer


@contextmanager
def interviewer_in(
    file: RunFile, name: str, factory: MindFactory, at: int | None = None
) -> Iterator[Interviewer]:
    name = resolve_name(name, file.town.roster)
    plan = plan_at(file, _OCCASION, at, factory, [name])
    with closing(factory.mind(plan.mind, file.book)) as mind:
        yield Interviewer(QuestionWriter(Snapshot(file, plan, factory), plan), name, mind)
