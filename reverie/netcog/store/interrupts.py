"""Holding Ctrl-C back until the work in hand is whole."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def deferred_interrupt() -> Iterator[Callable[[], bool]]:
    """Yield a test for "a stop was asked for", and deliver the signal when the block is done."""
    if threading.current_thread() is not threading.main_thread():
        yield lambda: False  # Only the main thread gets signals.
        return
    received: list[int] = []

    def hold(number: int, _: object) -> None:
        received.append(number)
        if len(received) > 1:  # Someone who insists should not have to wait for a slow server.
            raise KeyboardInterrupt

    earlier = {
        number: signal.signal(number, hold)
        for number in (signal.SIGINT, signal.SIGTERM)
        if signal.getsignal(number) not in (signal.SIG_IGN, None)
    }
    try:
        yield lambda: bool(received)
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
    if received:
        signal.raise_signal(received[0])
