"""What a run has paid for, summed from its ledger."""

from dataclasses import dataclass
from pathlib import Path

from netcog.store import schema
from netcog.store.runfile import RunFile
from netcog_analysis.base.scratch import scratch_path

CALLS_FILE = "calls.sqlite"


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


def open_calls(folder: Path) -> RunFile:
    """The ledger of what is no run, such as an experiment. It has a run file's tables."""
    path = folder / CALLS_FILE
    with schema.explained(path):
        if not path.exists():
            # In a folder of its own, since SQLite keeps other files beside an open one.
            with scratch_path(folder) as draft:
                draft.mkdir()
                schema.create(draft / CALLS_FILE).close()
                (draft / CALLS_FILE).rename(path)
        return RunFile(path, schema.connect(path))


def spending_in(folder: Path) -> list[Spending]:
    if not (folder / CALLS_FILE).exists():
        return []
    with open_calls(folder) as calls:
        return spending_of(calls)
