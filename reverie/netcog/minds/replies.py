"""Waiting for a mind's reply and checking it, for the town and for surveys alike."""

from collections.abc import Callable
from concurrent.futures import Future, wait

from netcog.minds.interface import NoAnswerError, Question, Reply

_POLL_SECONDS = 0.1


def arrives(future: Future[Reply], should_stop: Callable[[], bool]) -> bool:
    """Wait for a reply. False if told to stop first."""
    while not future.done():
        if should_stop():
            return False
        wait([future], timeout=_POLL_SECONDS)
    return True


def checked_reply(question: Question[Reply], future: Future[Reply]) -> Reply:
    """The reply, or `NoAnswerError` if there is none or it does not fit the question."""
    reply = future.result()
    if fault := question.fault_in(reply):
        raise NoAnswerError(fault)
    return reply
