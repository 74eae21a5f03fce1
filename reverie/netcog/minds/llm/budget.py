"""Limits on calls and money that hold with any number of calls in flight."""

import threading

from netcog.core.errors import MindStoppedError


class BudgetReachedError(MindStoppedError):
    def __init__(self, flag: str, used: str, limit: str) -> None:
        self.flag, self.spent = flag, f"{used} of {flag} {limit}, and the next call could pass it"
        super().__init__(
            f"The budget is used up: {self.spent}. "
            "Every reply that was paid for is kept. Go on with a new budget, or with none."
        )


class Budget:
    """The calls and money that one command, or one interactive session, may spend."""

    def __init__(self, max_cost: float | None, max_calls: int | None) -> None:
        self.max_cost, self.max_calls = max_cost, max_calls
        self.calls, self.cost, self.unpriced_calls = 0, 0.0, 0
        self._holds: list[float] = []
        self._changed = threading.Condition()

    def reserve(self, most: float) -> None:
        """Reserve a call's highest possible cost, waiting for other calls if that frees enough."""
        with self._changed:
            while self.max_cost is not None and self.cost + sum(self._holds) + most > self.max_cost:
                if not self._holds:
                    raise BudgetReachedError(
                        "--max-cost", f"${self.cost:.4f}", f"{self.max_cost:g}"
                    )
                self._changed.wait()
            if self.max_calls is not None and self.calls >= self.max_calls:
                raise BudgetReachedError("--max-calls", f"{self.calls} calls", str(self.max_calls))
            self.calls += 1
            self._holds.append(most)

    def settle(self, held: float, cost: float | None, *, was_sent: bool = True) -> None:
        with self._changed:
            self._holds.remove(held)
            self.calls -= not was_sent
            self.cost += cost or 0
            self.unpriced_calls += cost is None and was_sent
            self._changed.notify_all()
