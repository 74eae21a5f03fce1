"""How many calls are in flight: fewer when the server pushes back, and more again later."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Throttle:
    def __init__(self, most: int) -> None:
        self._most = most
        # Send one call first, so that a bad key or a refused feature is discovered only once.
        self.limit = 1.0
        self.has_succeeded = False
        self._in_flight = 0
        self._last_cut = float("-inf")
        self._changed = threading.Condition()

    @contextmanager
    def slot(self) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: self._in_flight < int(self.limit))
            self._in_flight += 1
        try:
            yield
        finally:
            with self._changed:
                self._in_flight -= 1
                self._changed.notify(int(self.limit) - self._in_flight)

    def succeeded(self) -> None:
        """Record a success. The first opens all slots; later, each round adds one back."""
        with self._changed:
            grown = self.limit + 1 / self.limit if self.has_succeeded else self._most
            self.limit, self.has_succeeded = min(grown, self._most), True

    def pushed_back(self, sent_at: float, *, for_good: bool = False) -> None:
        """Halve the slots, unless the refused call went out before the last halving."""
        with self._changed:
            if sent_at >= self._last_cut:
                self.limit, self._last_cut = max(self.limit / 2, 1), time.monotonic()
                if for_good:
                    self._most = int(self.limit)
