"""What a run has paid for, summed from its ledger."""

from dataclasses import dataclass

from netcog.store.runfile import RunFile


@dataclass(frozen=True)
class Spending:
    mind: str
    purpose: str
    calls: int
    failed_calls: int
    """Errors, and replies that could not be used."""
    tokens_in: int
    tokens_cached: int
    tokens_out: int
    estimated_calls: int
    """Those for which the server gave no token counts."""
    cost_usd: float | None
    """None if any of the calls has no known price."""


def spending_of(file: RunFile) -> list[Spending]:
    """The ledger's sums by mind and kind of prompt. A fork's ledger starts empty."""
    rows = file.query(
        "SELECT mind, purpose, count(*), count(fault), sum(tokens_in), sum(tokens_cached), "
        "sum(tokens_out), sum(is_estimate), iif(count(cost_usd) = count(*), sum(cost_usd), NULL) "
        "FROM ledger GROUP BY mind, purpose ORDER BY mind, count(*) DESC"
    )
    return [Spending(*row) for row in rows]


def total_cost(spending: list[Spending]) -> float | None:
    costs = [line.cost_usd for line in spending if line.cost_usd is not None]
    return float(sum(costs)) if len(costs) == len(spending) else None
