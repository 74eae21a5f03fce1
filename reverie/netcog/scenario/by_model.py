"""Having a model read a policy: each part for its provisions, and then the whole for groups."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any, TypeVar

from netcog.core.errors import NoAnswerError
from netcog.minds.factory import MindFactory
from netcog.minds.interface import Mind
from netcog.minds.llm.forms import FormQuestion
from netcog.minds.llm.mind import NotRecordedError
from netcog.minds.settings import MindSettings
from netcog.scenario.model_forms import Asking, Questions
from netcog.scenario.reading import Material, Reading
from netcog.scenario.schema import MOST_PROVISIONS, Provision
from netcog.store import schema
from netcog.store.replybook import FileBook
from netcog.store.storage import Storage
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.output import replacing

T = TypeVar("T")

REPLIES_FILE = ".documents.sqlite"
"""Caches model replies for all the scenarios in storage, so no document is paid for twice."""


@contextmanager
def reply_book(storage: Storage) -> Iterator[FileBook]:
    path = storage.root / REPLIES_FILE
    if not path.exists():
        with replacing(path) as scratch:
            schema.create(scratch).close()
    with closing(FileBook(path)) as book:
        yield book


def read_by_model(
    material: Material,
    factory: MindFactory,
    book: FileBook,
    on_progress: Callable[[int, int], None],
) -> Reading:
    settings = factory.settings_over(MindSettings())
    questions, provisions = Questions(settings), list[Provision]()
    parts = [one for document in material.documents for one in questions.on_provisions(document)]
    with closing(factory.mind(settings, book)) as mind:
        futures = [mind.ask(question) for question, _ in parts]
        for done, (part, future) in enumerate(zip(parts, futures, strict=True)):
            on_progress(done, len(parts) + 1)
            provisions += _outcome(mind, part, future)
        if not provisions:
            mind.forget_failures([question.key for question, _ in parts])
            raise NetcogError(
                f"{settings.name} found no provision that it could quote from the documents. Try "
                "another model, or leave out --mind to have them read plainly."
            )
        provisions = list(dict.fromkeys(provisions))
        last = questions.on_groups(
            material.documents, provisions[:MOST_PROVISIONS], material.trends
        )
        scenario = _outcome(mind, last, mind.ask(last[0]))
    left_out = {
        "Provisions left out": sum(checked.misquoted for _, checked in parts),
        "Groups left without a passage": last[1].misquoted,
    }
    notes = [
        f"{what}, because the model's quotation is not in the documents: {count}."
        for what, count in left_out.items()
        if count
    ]
    reading = material.reading(scenario.model_copy(update={"provision": provisions}), settings.name)
    return replace(reading, notes=[*reading.notes, *notes])


def _outcome(mind: Mind, asking: Asking[T], future: Future[T]) -> T:
    question, checked = asking
    try:
        return future.result()
    except NoAnswerError as error:
        if checked.value is not None:
            return checked.value
        mind.forget_failures([question.key])
        raise NetcogError(
            f"{mind.name} gave no usable {question.key.purpose}: {error}. Its good replies are "
            "kept, so the same command asks only for the rest. Or try 'netcog doctor', a higher "
            "--max-tokens or another model."
        ) from None


def unanswered(
    material: Material, settings: MindSettings, book: FileBook
) -> list[FormQuestion[Any]]:
    """List the questions with no cached reply. Rule-based provisions stand in for unread parts."""
    questions, provisions = Questions(settings), list[Provision]()
    waiting: list[FormQuestion[Any]] = []
    with closing(MindFactory(is_offline=True).mind(settings, book)) as recorded:

        def is_recorded(question: FormQuestion[Any]) -> bool:
            return not isinstance(recorded.ask(question).exception(), NotRecordedError)

        for document in material.documents:
            for question, checked in questions.on_provisions(document):
                waiting += [] if is_recorded(question) else [question]
                provisions += checked.value or []
        provisions = list(dict.fromkeys(provisions))[:MOST_PROVISIONS]
        if waiting:
            provisions = material.read_plainly().scenario.provision
        last, _ = questions.on_groups(material.documents, provisions, material.trends)
        return [*waiting, last] if waiting or not is_recorded(last) else []
