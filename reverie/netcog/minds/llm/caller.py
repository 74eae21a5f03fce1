"""The one place where calls are sent: throttled, budgeted, retried and written in the ledger."""

import errno
import os
import random
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from netcog.core.errors import MindStoppedError
from netcog.minds.llm.budget import Budget
from netcog.minds.llm.calls import Charge, Price, ReplyBook, Usage
from netcog.minds.llm.failures import CallFailedError, Trouble
from netcog.minds.llm.throttle import Throttle
from netcog_analysis.base.errors import FEWER_FILES

T = TypeVar("T")

FIRST_WAIT_SECONDS = 0.25
_LONGEST_BACKOFF = 20
_LONGEST_RETRY_AFTER = 120
_MOST_TIMEOUTS = 3
_MOST_TRIES = {
    Trouble.UNREACHABLE: 3,
    Trouble.PASSING: 7,
    Trouble.BUSY: 30,
    Trouble.CROWDED: 12,  # Each try halves concurrency, so the last few go alone.
    Trouble.ADAPTED: 12,
}
_MOST_TRIES_BEFORE_ANY_SUCCESS = {**_MOST_TRIES, Trouble.PASSING: 4, Trouble.BUSY: 7}


@dataclass(frozen=True)
class Sent(Generic[T]):
    """A successful request: its value, and what to record in the `ReplyBook`."""

    value: T
    usage: Usage
    replies: Mapping[str, bytes] = field(default_factory=dict)
    fault: str | None = None
    dialect: str = ""


@dataclass
class Caller:
    mind: str
    address: str
    price: Price | None
    book: ReplyBook
    budget: Budget
    throttle: Throttle
    stopped: MindStoppedError | None = None
    """Once this is set, every call raises it without being sent."""
    _wake: threading.Event = field(default_factory=threading.Event)

    def stop(self, error: MindStoppedError) -> MindStoppedError:
        """Stop all further calls. Return the first error that caused a stop."""
        self.stopped = self.stopped or error
        self._wake.set()
        return self.stopped

    def call(
        self, purpose: str, step: int, send: Callable[[], Sent[T]], most: Callable[[], Usage]
    ) -> T:
        """Send with retries. Raise `CallFailedError`, or `MindStoppedError` if all would fail."""
        tries: Counter[tuple[Trouble, bool]] = Counter()
        while True:
            try:
                return self._send_once(purpose, step, send, most)
            except CallFailedError as failure:
                kind = (failure.trouble, failure.is_timeout)
                tries[kind] += 1
                self._wait_or_give_up(failure, tries[kind])

    def _send_once(
        self, purpose: str, step: int, send: Callable[[], Sent[T]], most: Callable[[], Usage]
    ) -> T:
        with self.throttle.slot():
            if self.stopped:
                raise self.stopped
            at_most = most()
            held = self._cost(at_most) or 0
            try:
                self.budget.reserve(held)
            except MindStoppedError as error:
                raise self.stop(error) from None
            charge: Charge | None = None
            sent_at = time.monotonic()
            try:
                sent = send()
                cost = self._cost(sent.usage)
                charge = Charge(self.mind, purpose, sent.usage, cost, sent.fault, sent.dialect)
                self.book.record(charge, sent.replies, step)
            except CallFailedError as failure:
                if charge := self._charge_for(failure, purpose, at_most):
                    self.book.record(charge, {}, step)
                # A local server that queues its requests shows it by timing out.
                if failure.trouble == Trouble.BUSY or failure.is_timeout:
                    self.throttle.pushed_back(sent_at)
                # The context will not grow, so cut concurrency for good: refilling breaks every
                # call.
                if failure.trouble == Trouble.CROWDED:
                    self.throttle.pushed_back(sent_at, for_good=True)
                if failure.trouble == Trouble.FATAL:
                    # Stop before the slot is freed, so that no other call goes out after this one.
                    raise self.stop(MindStoppedError(f"{self.address}: {failure}")) from None
                raise
            finally:
                self.budget.settle(
                    held, charge.cost_usd if charge else 0, was_sent=charge is not None
                )
            self.throttle.succeeded()
            return sent.value

    def _cost(self, usage: Usage) -> float | None:
        return None if self.price is None else self.price.of(usage)

    def _charge_for(self, failure: CallFailedError, purpose: str, most: Usage) -> Charge | None:
        if failure.trouble == Trouble.UNREACHABLE:
            return None
        if not failure.may_be_billed:
            return Charge(self.mind, purpose, Usage(), 0, str(failure))
        # The model may have run to its cap, though we never saw the reply.
        usage = replace(most, is_estimate=True)
        return Charge(self.mind, purpose, usage, self._cost(usage), str(failure))

    def _wait_or_give_up(self, failure: CallFailedError, tries: int) -> None:
        limits = _MOST_TRIES if self.throttle.has_succeeded else _MOST_TRIES_BEFORE_ANY_SUCCESS
        is_hopeless = tries >= (
            _MOST_TIMEOUTS if failure.is_timeout else limits.get(failure.trouble, 0)
        )
        if failure.trouble == Trouble.UNREACHABLE and is_hopeless:
            is_ours = os.strerror(errno.EMFILE) in str(failure)
            fix = FEWER_FILES if is_ours else "Check that the server is running, and the base URL."
            raise self.stop(MindStoppedError(f"Cannot reach {self.address} ({failure}). {fix}"))
        is_long_wait = (failure.retry_after or 0) > _LONGEST_RETRY_AFTER
        if failure.trouble == Trouble.BUSY and (is_hopeless or is_long_wait):
            fix = "Go on later, or with a lower --concurrency."
            raise self.stop(MindStoppedError(f"{self.address} stays busy ({failure}). {fix}"))
        if failure.trouble == Trouble.CROWDED and is_hopeless:
            cause = f"has no room in its context even for one call at a time ({failure})"
            fix = "Give it a larger context, stop its other users, or lower --context-tokens."
            raise self.stop(MindStoppedError(f"{self.address} {cause}. {fix}"))
        if is_hopeless:
            raise failure
        if failure.trouble == Trouble.CROWDED:
            self._wake.wait(FIRST_WAIT_SECONDS)
        elif failure.trouble != Trouble.ADAPTED:
            # Jitter changes when a reply arrives, which never changes a run.
            backoff = min(FIRST_WAIT_SECONDS * 2 ** (tries - 1), _LONGEST_BACKOFF)
            self._wake.wait(max(failure.retry_after or 0, backoff * random.uniform(0.75, 1.25)))
