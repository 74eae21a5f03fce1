import json

import pytest

import netcog
from netcog import NetcogError
from netcog.store.status import status_of
from support.mock_endpoint import MIND, chat
from support.runs import N3, N15, contents_of, hash_of

# With the mock's 500 tokens in and 50 out, a call costs a tenth of a cent.
PRICES = ("--price-in", 1, "--price-out", 10)


def start(cli, name, *flags, base=N3, steps=400):
    return cli("run", name, "--from", base, "--steps", steps, "--mind", MIND, *flags)


def test_the_ledger_has_calls_tokens_and_cost_by_kind(storage, endpoint, cli):
    def with_cache(call):
        response = call.answer()
        response.body["usage"]["prompt_tokens_details"] = {"cached_tokens": 400}
        return response

    endpoint.respond = with_cache
    start(cli, "run", *PRICES, "--price-cached", 0.5)
    cli("survey", "run", "w")  # The run remembers the price.
    ledger = cli("cost", "run", "--json").json
    plan = next(line for line in ledger["lines"] if line["purpose"] == "plan")
    counts = [plan[key] for key in ("calls", "tokens_in", "tokens_cached", "tokens_out")]
    assert counts == [3, 1500, 1200, 150]
    assert ledger["cost_usd"] == pytest.approx(len(endpoint.calls) * (100 + 200 + 500) / 1e6)
    assert status_of(storage, "run")["cost_usd"] == ledger["cost_usd"]
    assert "micro_tie_social" in cli("cost", "run").out


def test_an_unknown_price_is_said_and_never_taken_as_zero(storage, endpoint, cli):
    assert "cannot be kept" in start(cli, "run", "--max-cost", 1).err
    assert (storage.run_names(), endpoint.calls) == ([], [])
    assert start(cli, "run", "--estimate", "--json").json["total"]["cost_usd"] is None
    assert "is unknown" in start(cli, "run").err
    assert status_of(storage, "run")["cost_usd"] is None
    assert "unknown" in cli("runs").out

    cli("run", "run", "--steps", 1, *PRICES)
    assert status_of(storage, "run")["cost_usd"] == pytest.approx(len(endpoint.calls) / 1000)


def test_missing_usage_is_estimated_and_flagged(storage, endpoint, cli):
    endpoint.respond = lambda call: chat(json.dumps(call.value()), usage=False)
    start(cli, "run", *PRICES, steps=20)
    assert status_of(storage, "run")["cost_usd"] > len(endpoint.calls) / 2000
    assert f"{len(endpoint.calls)} calls are estimates" in cli("cost", "run").out


@pytest.mark.parametrize(
    ("flag", "limit", "most"), [("--max-calls", 40, 40), ("--max-cost", 0.05, 50)]
)
def test_a_budget_holds_under_concurrency_and_the_run_goes_on(
    storage, endpoint, cli, flag, limit, most
):
    start(cli, "whole", base=N15)
    endpoint.calls.clear()
    endpoint.delay = lambda call: 0.01
    outcome = start(cli, "run", *PRICES, flag, limit, "--concurrency", 64, base=N15)
    assert outcome.code == 1
    assert f"of {flag} {limit}" in outcome.err
    assert 0.7 * most < len(endpoint.calls) <= most

    cli("run", "run", "--steps", 400 - status_of(storage, "run")["step"])
    assert hash_of(storage, "run") == hash_of(storage, "whole")
    assert len({json.dumps(call.body) for call in endpoint.calls}) == len(endpoint.calls)


def test_a_wave_stops_at_its_budget_and_finishes_later(storage, endpoint, cli):
    cli("run", "run", "--from", N3, "--steps", 10)
    codes = [cli("survey", "run", "w", "--mind", MIND, "--max-calls", 25).code for _ in range(3)]
    assert (codes, len(endpoint.calls)) == ([1, 1, 0], 48 + 20)


def test_an_estimate_sends_and_changes_nothing_and_brackets_the_real_calls(morning, endpoint, cli):
    before = contents_of(morning.root)
    run = start(cli, "new", *PRICES, "--estimate", "--json", base=N15, steps=900).json
    wave = cli("survey", "morning", "w", "--mind", MIND, *PRICES, "--estimate", "--json").json
    assert (
        "Nothing was sent" in cli("run", "morning", "--steps", 50, "--mind", MIND, "--estimate").out
    )
    assert (endpoint.calls, contents_of(morning.root)) == ([], before)

    total = wave["total"]
    assert total["calls"] == 960 + 20
    assert total["cost_usd"] == pytest.approx((total["tokens_in"] + 10 * total["tokens_out"]) / 1e6)
    start(cli, "new", base=N15, steps=900)
    assert run["total"]["calls"] / 2 < len(endpoint.calls) < 1.5 * run["high"]["calls"]


def test_calls_that_time_out_count_against_the_budget_in_full(storage, endpoint, cli):
    endpoint.delay = lambda call: 0.5
    outcome = start(
        cli, "run", "--timeout", 0.05, "--price-in", 0, "--price-out", 10, "--max-cost", 0.004
    )
    assert "budget is used up" in outcome.err
    assert status_of(storage, "run")["cost_usd"] == pytest.approx(300 * 10 / 1e6)


def test_one_models_price_is_never_taken_for_anothers(storage, endpoint, cli):
    start(cli, "run", steps=0)
    settings = {"price_in": 1, "price_out": 2, "max_cost": 1}
    with (
        netcog.open_run("run", settings=settings) as run,
        pytest.raises(NetcogError, match="not known"),
    ):
        run.survey("w", mind="openai:huge")
