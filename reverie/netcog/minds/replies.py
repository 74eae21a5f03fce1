"""Waiting for a mind's reply and checking it, for the town and for surveys alike."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future, wait

from netcog.core.errors import NoAnswerError
from netcog.minds.interface import Question, Reply

_POLL_SECONDS = 0.1
_REPLIES_WATCHED = 40
_REMEDY = (
    "Try 'netcog doctor', another model or other prompts (for replies that are cut off, a higher "
    "--max-tokens), and they will be asked again; or raise --max-fallback-share."
)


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
    """Notices when unusable replies become common, or when no reply has been usable."""

    def __init__(self, share: float, fewest: int, fewest_of_a_kind: int | None = None) -> None:
        """With `fewest_of_a_kind`, it also trips when that many of one kind have all failed."""
        self._share, self._fewest, self._fewest_of_a_kind = share, fewest, fewest_of_a_kind
        self._recent: deque[str | None] = deque(maxlen=_REPLIES_WATCHED)
        self._answered: set[str] = set()
        self.always_failed: dict[str, list[str]] = {}
        """The faults of each kind of question that has had no usable reply yet."""

    def complaint_after(self, outcomes: Iterable[tuple[str, str | None]]) -> str | None:
        """Count each question's kind and fault. Returns a complaint if too many failed."""
        for kind, fault in outcomes:
            self._recent.append(fault)
            if fault is None:
                self._answered.add(kind)
                self.always_failed.pop(kind, None)
            elif kind not in self._answered:
                self.always_failed.setdefault(kind, []).append(fault)
        if self._share >= 1:
            return None
        failed = list(filter(None, self._recent))
        is_all = len(failed) == len(self._recent) >= self._fewest
        if is_all or len(failed) > self._share * _REPLIES_WATCHED:
            return (
                f"{len(failed)} of the last {len(self._recent)} questions got no usable reply. "
                f"The last fault: {failed[-1]}. {_REMEDY}"
            )
        most_of_a_kind = max(map(len, self.always_failed.values()), default=0)
        if self._fewest_of_a_kind and most_of_a_kind >= self._fewest_of_a_kind:
            return f"{describe_failures(self.always_failed)} {_REMEDY}"
        return None


def describe_failures(always_failed: Mapping[str, Sequence[str]]) -> str:
    return " ".join(
        f"Every '{kind}' question failed ({len(faults)} asked). The last fault: {faults[-1]}."
        for kind, faults in always_failed.items()
    )
