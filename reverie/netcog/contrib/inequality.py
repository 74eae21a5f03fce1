"""How unequally something is shared out, for the systems that measure that."""

from collections.abc import Sequence


def gini(amounts: Sequence[float]) -> float | None:
    """Gini's coefficient of amounts that are 0 or more. None if there is nothing to share."""
    count, total = len(amounts), sum(amounts)
    weighted = sum((2 * rank - count - 1) * one for rank, one in enumerate(sorted(amounts), 1))
    return weighted / (count * total) if total else None
