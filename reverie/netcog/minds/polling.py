"""Putting many survey questions to a mind at once, and stopping if too many of them fail."""

import threading
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Future
from typing import Any

from netcog.core.chance import Key
from netcog.core.errors import MindStoppedError, NoAnswerError
from netcog.minds.interface import Mind
from netcog.minds.replies import FaultWatch, checked_reply
from netcog.minds.survey_questions import SurveyQuestion

Question = SurveyQuestion[Any]

_FAILED_SHARE = 0.5
_FAILURES_TO_BEGIN_WITH = 8


class Poll:
    def __init__(self, mind: Mind, concurrency: int, failed_share: float | None, what: str) -> None:
        """`what` names the work in the error that stops it, as in "The wave"."""
        share = _FAILED_SHARE if failed_share is None else failed_share
        self.watch = FaultWatch(share, _FAILURES_TO_BEGIN_WITH)
        self._mind, self._concurrency, self._what = mind, concurrency, what

    def replies_to(
        self, questions: Iterable[Question], settled: Collection[Key] = ()
    ) -> Iterator[tuple[Question, Any]]:
        """Yield each question with its reply, in order. The reply is None if none was usable.

        The failures of `settled` questions stay on record, and do not count toward a stop.
        """
        waiting: deque[tuple[Question, Future[Any]]] = deque()
        keys: list[Key] = []
        unanswered = threading.Semaphore(2 * self._concurrency)
        n_good = 0

        def take_next() -> Iterator[tuple[Question, Any]]:
            nonlocal n_good
            question, future = waiting.popleft()
            try:
                reply, fault = checked_reply(question, future), None
                n_good += 1
            except NoAnswerError as error:
                reply, fault = None, str(error) or "no answer"
            yield question, reply
            if question.key in settled:
                return
            if complaint := self.watch.complaint_after([(question.instrument, fault)]):
                self._mind.forget_failures([key for key in keys if key not in settled])
                raise MindStoppedError(
                    f"{self._what} was stopped, and nothing filled in: {complaint}"
                )

        for question in questions:
            keys.append(question.key)
            # Preparing questions in a burst would starve the threads that are reading replies.
            unanswered.acquire()
            future = self._mind.ask(question)
            future.add_done_callback(lambda _: unanswered.release())
            waiting.append((question, future))
            # The queue grows with the good answers, so a model that gives none costs little.
            ahead = self._concurrency + 2 * n_good
            while waiting and (len(waiting) > ahead or waiting[0][1].done()):
                yield from take_next()
        while waiting:
            yield from take_next()
