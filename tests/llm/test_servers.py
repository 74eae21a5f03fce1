"""Habits of particular providers, as their docs and their users report them, on a mock."""

import json

import pytest

import netcog
from netcog.store.status import status_of
from netcog_analysis.base import formats
from support.mock_endpoint import KEY, MIND, Call, Response, chat, error
from support.runs import N3, N8, N15, contents_of, hash_of, query

PRICES = ("--price-in", 1, "--price-out", 10)


def start(cli, *flags, name="run", base=N3, steps=400):
    return cli("run", name, "--from", base, "--steps", steps, "--mind", MIND, *flags)


def with_usage(**usage):
    def respond(call):
        response = call.answer()
        response.body["usage"] = usage
        return response

    return respond


@pytest.mark.parametrize("thinking", [93, 2000])
def test_thinking_that_is_only_in_the_total_is_billed_and_the_budget_holds(
    storage, endpoint, cli, thinking
):
    endpoint.respond = with_usage(prompt_tokens=9, completion_tokens=3, total_tokens=12 + thinking)
    endpoint.delay = lambda call: 0.01
    outcome = start(cli, *PRICES, "--max-cost", 0.1, "--concurrency", 64, base=N15, steps=1800)
    billed = len(endpoint.calls) * (9 + 10 * (3 + thinking)) / 1e6
    assert (outcome.code, "budget is used up" in outcome.err) == (1, True)
    assert 0.05 < billed <= 0.1
    assert status_of(storage, "run")["cost_usd"] == pytest.approx(billed)


@pytest.mark.parametrize(
    "out_of_room",
    [
        chat("", "length"),
        chat('{"', "length"),
        Response({"choices": [{"index": 0, "finish_reason": "length"}]}),
        error(
            400,
            "Could not finish the message because max_tokens or model output limit was reached.",
        ),
    ],
    ids=["empty", "barely begun", "no message", "as a 400"],
)
@pytest.mark.parametrize("thinking", [1500, 6000])
def test_a_cap_used_up_on_unseen_thinking_is_raised(storage, endpoint, cli, out_of_room, thinking):
    start(cli, name="clean")
    endpoint.calls.clear()
    endpoint.respond = lambda c: c.answer() if c.body["max_tokens"] > thinking else out_of_room
    outcome = start(cli)
    assert (outcome.code, status_of(storage, "run")["fallbacks"]) == (0, 0)
    assert "room for thinking" in outcome.err
    assert all("json_schema" in call.body["response_format"] for call in endpoint.calls)


def test_room_for_thinking_that_the_model_cannot_have_is_taken_back(storage, endpoint, cli):
    def respond(call):
        if call.body["max_tokens"] > 4096:
            return error(400, "max_tokens is too large. This model supports at most 4096")
        return call.answer() if call.body["max_tokens"] > 1000 else chat("", "length")

    endpoint.respond = respond
    assert (start(cli, steps=30).code, status_of(storage, "run")["fallbacks"]) == (0, 0)


def test_a_400_for_a_reached_cap_is_charged_at_that_cap(storage, endpoint, cli):
    reached = error(400, "max_tokens or model output limit was reached")
    endpoint.respond = lambda call: call.answer() if endpoint.calls[1:] else reached
    start(cli, *PRICES, steps=1)
    cli("run", "run", "--steps", 6)
    first = query(storage, "run", "SELECT tokens_out, is_estimate FROM ledger")[0]
    assert first == (endpoint.calls[0].body["max_tokens"], 1)


@pytest.mark.parametrize(
    ("flags", "most"),
    [((), 6), (("--tie-form", "checklist"), 40), (("--tie-form", "checklist", "--sample"), 30)],
)
def test_a_wave_sends_few_distinct_schemas(morning, endpoint, cli, flags, most):
    some = ("--respondents", "Mei Lin,Ryan Park,Maria Lopez")
    assert cli("survey", "morning", "w", "--mind", MIND, *some, *flags).code == 0
    assert (
        len({json.dumps(call.schema) for call in endpoint.calls}) <= most < len(endpoint.calls) / 3
    )


def test_the_town_sends_one_schema_for_each_kind_of_question(storage, endpoint, cli):
    start(cli, base=N8, steps=1200)
    kinds = {call.kind for call in endpoint.calls}
    assert kinds >= {"DayPlan", "Actions", "Decision", "Turn", "Afterthought", "Ratings"}
    assert len({json.dumps(call.schema) for call in endpoint.calls}) == len(kinds)


FULL = error(500, "Context size has been exceeded.", type="server_error")


def test_slots_that_share_a_context_get_fewer_calls_at_once(morning, endpoint, cli):
    refused = []

    def respond(call):
        if endpoint.in_flight <= 3:
            return call.answer()
        refused.append(call)
        return FULL

    endpoint.respond, endpoint.delay = respond, lambda call: 0.005
    flags = ("--mind", MIND, "--concurrency", 32, "--instruments", "micro_tie", "--json")
    assert cli("survey", "morning", "w", *flags).json["n_fail_safe"] == 0
    assert 0 < len(refused) <= 32 + 16 + 8 + 4


def test_a_context_too_small_for_one_call_is_blamed_on_the_context(storage, endpoint, cli):
    endpoint.respond = lambda call: FULL
    outcome = start(cli)
    assert (outcome.code, status_of(storage, "run")["fallbacks"]) == (1, 0)
    assert "even for one call at a time (HTTP 500: Context size has been exceeded.)" in outcome.err


def through_openrouter(words):
    raw = json.dumps({"type": "error", "error": {"type": "invalid_request", "message": words}})
    return error(400, "Provider returned error", code=400, metadata={"raw": raw})


def test_bounds_that_a_provider_behind_openrouter_refuses_are_dropped(morning, endpoint, cli):
    refusal = through_openrouter("For 'array' type, 'minItems' other than 0 or 1 is not supported")
    endpoint.respond = lambda c: refusal if "minItems" in json.dumps(c.schema) else c.answer()
    outcome = cli("survey", "morning", "w", "--mind", MIND, "--respondents", "Mei Lin", "--json")
    assert outcome.json["n_fail_safe"] == 0
    assert "JSON schema without bounds" in outcome.err


@pytest.mark.parametrize(
    "refusal",
    [
        through_openrouter(f"Ranking people is forbidden for {KEY}"),
        Response([{"error": {"code": 400, "message": "Ranking people is forbidden"}}], 400),
        chat(None, refusal="Ranking people is forbidden"),
    ],
    ids=["OpenRouter", "Gemini", "a refusal"],
)
def test_a_wave_that_lost_an_instrument_says_why_and_is_no_success(morning, endpoint, cli, refusal):
    endpoint.respond = lambda call: refusal if call.kind == "Ranking" else call.answer()
    wave = ("survey", "morning", "w", "--mind", MIND, "--respondents", "Mei Lin,Ryan Park")
    outcome = cli(*wave)
    assert outcome.code == 1
    assert "Every 'bridge_rank' question failed (2 asked)" in outcome.err
    assert "Ranking people is forbidden" in outcome.err
    assert KEY not in outcome.err
    assert not any(KEY.encode() in content for content in contents_of(morning.root).values())
    cli("analyze", "morning", "--permutations", 0)
    report = (morning.survey_dir("morning") / "report.html").read_text()
    assert "every answer failed for: bridge rank, centrality rank" in report.replace(
        "centrality rank, bridge rank", "bridge rank, centrality rank"
    )

    endpoint.respond = Call.answer
    endpoint.calls.clear()
    assert (cli(*wave, "--retry-failed").code, len(endpoint.calls)) == (0, 4)


@pytest.mark.parametrize(("base", "steps", "stops_early"), [(N3, 200, False), (N15, 1800, True)])
def test_a_run_in_which_one_kind_always_failed_is_no_success(
    storage, endpoint, cli, base, steps, stops_early
):
    endpoint.respond = lambda call: chat("No.") if call.kind == "Decision" else call.answer()
    outcome = start(cli, "--max-fallback-share", 0.9, base=base, steps=steps)
    assert (outcome.code, "Every 'react' question failed" in outcome.err) == (1, True)
    assert (status_of(storage, "run")["step"] < steps) == stops_early


def test_python_is_warned_of_a_kind_that_always_failed(storage, endpoint, caplog):
    endpoint.respond = lambda call: chat("No.") if call.kind == "Actions" else call.answer()
    with netcog.start_run("run", N3, settings={"mind": MIND, "max_fallback_share": 1}) as run:
        run.step(30)
    assert "Every 'break_down' question failed" in caplog.text


def as_hosted_qwen(call):
    if call.body.get("enable_thinking") is False:
        return call.answer()
    return error(400, "parameter.enable_thinking must be set to false for non-streaming calls")


def test_a_field_that_the_server_demands_can_be_added_and_stays_with_the_run(
    storage, endpoint, cli
):
    endpoint.respond = as_hosted_qwen
    refused = start(cli, steps=20)
    assert refused.code == 1
    assert "enable_thinking must be set to false" in refused.err
    assert "--extra-body" in refused.err

    extra = ("--extra-body", '{"enable_thinking": false}')
    assert start(cli, *extra, name="qwen", steps=20).code == 0
    assert cli("run", "qwen", "--steps", 100).code == cli("survey", "qwen", "w").code == 0
    record = json.loads(formats.provenance_path(storage.survey_dir("qwen"), "w").read_text())
    assert record["sampling"]["extra_body"] == {"enable_thinking": False}
    assert cli("replay", "qwen").code == 0

    endpoint.respond = Call.answer
    cli("ask", "qwen", "Maria Lopez", "Well?", "--mind", "openai:other")
    assert "enable_thinking" not in endpoint.calls[-1].body


def test_extra_fields_come_from_a_settings_file_or_a_protocol(storage, endpoint, cli, tmp_path):
    endpoint.respond = as_hosted_qwen
    (settings := tmp_path / "model.toml").write_text("[extra_body]\nenable_thinking = false\n")
    assert start(cli, "--settings", settings, steps=7).code == 0
    scripted = f'mind = "{MIND}"\nmodel.extra_body.enable_thinking = false\n'
    scripted += f'[[run]]\nname = "one"\nsource = "{N3}"\ndo = ["run 7"]\n'
    (protocol := tmp_path / "qwen.toml").write_text(scripted)
    assert cli("experiment", protocol, "--jobs", 1).code == 0
    assert hash_of(storage, "one") == hash_of(storage, "run")


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ("enable_thinking=false", "write it as JSON"),
        ("[1]", "dictionary"),
        ('{"max_tokens": 9}', "netcog decides 'max_tokens'"),
        ('{"provider": {"api_key": "abc"}}', "cannot hold a key"),
        ('{"hf_token": "abc"}', "cannot hold a key"),
        ('{"aws_secret_access_key": "abc"}', "cannot hold a key"),
        (json.dumps({"note": KEY}), "cannot hold a key"),
        (json.dumps({"note": "x" * 10_000}), "at most 10,000"),
    ],
    ids=range(8),
)
def test_extra_fields_that_would_do_harm_are_refused(storage, endpoint, cli, fields, complaint):
    outcome = start(cli, "--extra-body", fields)
    assert (outcome.code, storage.run_names()) == (1, [])
    assert "--extra-body" in outcome.err
    assert complaint in outcome.err
    assert KEY not in outcome.err


@pytest.mark.parametrize("most", [100, 10])
def test_embeddings_go_in_batches_that_the_server_takes(storage, endpoint, cli, most):
    flags = ("--from", "base_the_ville_n25", "--steps", 10, "--embedder", "openai:embed")
    cli("run", "clean", *flags)

    def respond(call):
        if len(call.body.get("input", ())) > most:
            return error(400, f"batch size is invalid, it should not be larger than {most}")
        response = call.answer()
        for item in response.body.get("data", ()):
            if item["index"] == 0:
                del item["index"]
        return response

    assert max(len(call.body["input"]) for call in endpoint.calls) > most
    endpoint.respond = respond
    endpoint.calls.clear()
    assert cli("run", "run", *flags).code == 0
    assert hash_of(storage, "run") == hash_of(storage, "clean")
    assert sum(len(call.body["input"]) > most for call in endpoint.calls) <= 5


@pytest.mark.parametrize("is_priced_later", [False, True])
def test_cache_writes_cost_a_quarter_more(storage, endpoint, cli, is_priced_later):
    details = {"cached_tokens": 100, "cache_write_tokens": 400}
    endpoint.respond = with_usage(
        prompt_tokens=600, completion_tokens=50, prompt_tokens_details=details
    )
    prices = (*PRICES, "--price-cached", 0.1)
    start(cli, *(() if is_priced_later else prices), steps=20)
    cli("run", "run", "--steps", 1, *prices)
    each = (100 * 0.1 + 400 * 1.25 + 100 + 50 * 10) / 1e6
    assert status_of(storage, "run")["cost_usd"] == pytest.approx(len(endpoint.calls) * each)
