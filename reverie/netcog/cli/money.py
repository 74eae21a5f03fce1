"""Ledgers and estimates as tables."""

from dataclasses import asdict

from netcog.checks.estimate import Estimate
from netcog.cli.terminal import dollars, say, say_json, say_table
from netcog.minds.llm.budget import Budget
from netcog.store.ledger import Spending, total_cost


def report_spending(spending: list[Spending]) -> None:
    if not spending:
        say("No model calls have been paid for.")
        return
    fields = ("calls", "failed_calls", "tokens_in", "tokens_cached", "tokens_out")
    rows = [
        (
            line.mind,
            line.purpose,
            *(f"{getattr(line, f):,}" for f in fields),
            dollars(line.cost_usd),
        )
        for line in spending
    ]
    totals = (f"{sum(getattr(line, field) for line in spending):,}" for field in fields)
    header = ("mind", "prompt", "calls", "failed", "tokens in", "cached", "tokens out", "cost")
    say_table([header, *rows, ("total", "", *totals, dollars(total_cost(spending)))])
    if estimated := sum(line.estimated_calls for line in spending):
        say(f"The tokens of {estimated:,} calls are estimates: the server did not count them.")


def show_estimate(estimate: Estimate, *, as_json: bool) -> None:
    if as_json:
        say_json(asdict(estimate))
    else:
        report_estimate(estimate)


def report_estimate(estimate: Estimate) -> None:
    say(f"Estimate for {estimate.mind}. Nothing was sent or changed.")
    lines = [*estimate.lines, estimate.total, *([estimate.high] if estimate.lines else [])]
    rows = [
        (x.purpose, f"{x.calls:,}", f"{x.tokens_in:,}", f"{x.tokens_out:,}", dollars(x.cost_usd))
        for x in lines
    ]
    say_table([("prompt", "calls", "tokens in", "tokens out", "cost"), *rows])
    if estimate.lines:
        say("'high' is if every reply is as long, and a town as talkative, as it is allowed to be.")
    for note in estimate.notes:
        say(note)


def report_budget(budget: Budget) -> None:
    calls = "no limit" if budget.max_calls is None else f"limit {budget.max_calls:,}"
    cost = "no limit" if budget.max_cost is None else f"limit {dollars(budget.max_cost)}"
    spent = dollars(None if budget.unpriced_calls else budget.cost)
    say(f"Since the budget was set: {budget.calls:,} calls ({calls}), cost {spent} ({cost}).")
