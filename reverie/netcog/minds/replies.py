"""Waiting for a mind's reply and checking it, for the town and for surveys alike."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait

from netcog.minds.interface import NoAnswerError, Question, Reply

_POLL_SECONDS = 0.1
_REPLIES_WATCHED = 40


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


class FaultWatch:
    """Trips when unusable replies become common, or are all that there has been."""

    def __init__(self, share: float, fewest: int) -> None:
        self._share, self._fewest = share, fewest
        self._recent: deque[str | None] = deque(maxlen=_REPLIES_WATCHED)

    def complaint_after(self, faults: Iterable[str | None]) -> str | None:
        """Take note of some outcomes, None for each good one. Says what is wrong, if anything."""
        self._recent.extend(faults)
        failed = list(filter(None, self._recent))
        is_all = len(failed) == len(self._recent) >= self._fewest and self._share < 1
        if not (is_all or len(failed) > self._share * _REPLIES_WATCHED):
            return None
        return (
            f"{len(failed)} of the last {len(self._recent)} questions got no usable reply. "
            f"The last fault: {failed[-1]}. Try 'netcog doctor', another model or other prompts "
            "(for replies that are cut off, a higher --max-tokens), "
            "and they will be asked again; or raise --max-fallback-share."
        )
