"""Against a loopback server that misbehaves."""

import json
import time

import pytest

from netcog.store.status import status_of
from support.faults import BAD_REPLIES, EVERY_FAULT, PASSING, POISON, RECOVERABLE, inject
from support.mock_endpoint import KEY, MIND, Call, Response, chat, error
from support.runs import N3, N8, N15, contents_of, hash_of, query, read_rows


def start(cli, name="run", base=N3, steps=300, *flags):
    return cli("run", name, "--from", base, "--steps", steps, "--mind", MIND, *flags)


def test_a_run_and_a_wave_finish_with_every_fault_at_a_fifth_of_calls(storage, endpoint, cli):
    served = inject(endpoint, EVERY_FAULT, 0.2)
    few = ("--respondents", "Mei Lin,Ryan Park,Maria Lopez")
    outcomes = [start(cli, "run", N15, 1500), cli("survey", "run", "wave", *few)]
    assert [outcome.code for outcome in outcomes] == [0, 0]
    assert served.keys() == EVERY_FAULT.keys()
    assert 0.17 < served.total() / len(endpoint.calls) < 0.23

    status = status_of(storage, "run")
    assert (status["step"], status["model_calls"]) == (1500, len(endpoint.calls))
    assert status["conversations"] > 10
    assert POISON not in str(query(storage, "run", "SELECT data FROM memories"))
    assert POISON not in str(
        query(storage, "run", "SELECT data FROM events WHERE kind != 'fallback'")
    )
    files = contents_of(storage.survey_dir("run"))
    assert not any(POISON.encode() in content for content in files.values())
    rows = read_rows(storage.survey_dir("run") / "perception_survey_wave.csv")
    assert len(rows) == 3 * 13_305 // 15
    assert all(row["value"] == "" for row in rows if row["is_fail_safe"] == "1")
    assert not any(KEY.encode() in content for content in contents_of(storage.root).values())
    assert cli("replay", "run", "--json").json["waves"] == {"wave": "verified"}


def test_wrappers_and_passing_errors_leave_the_run_as_it_would_have_been(storage, endpoint, cli):
    start(cli, "clean", N3, 700)
    served = inject(endpoint, RECOVERABLE | PASSING, 0.4)
    start(cli, "rough", N3, 700)
    assert hash_of(storage, "rough") == hash_of(storage, "clean")
    assert served.total() > 10


@pytest.mark.parametrize("fault", BAD_REPLIES)
def test_with_all_replies_bad_a_wave_stops_early_and_fills_in_nothing(
    storage, endpoint, cli, fault
):
    cli("run", "run", "--from", N8, "--steps", 0)
    inject(endpoint, {fault: BAD_REPLIES[fault]}, 1)
    outcome = cli("survey", "run", "w", "--mind", MIND)
    assert outcome.code == 1
    assert "no usable reply" in outcome.err
    assert len(endpoint.calls) <= 3 * (8 + 17)
    assert contents_of(storage.survey_dir("run")) == {}


def test_after_a_stop_for_bad_replies_they_are_asked_again(storage, endpoint, cli):
    start(cli, "clean", N15, 100)
    endpoint.respond = lambda call: chat("No.")
    assert "Too many fallbacks" in start(cli, "run", N15, 100).err
    assert status_of(storage, "run")["fallbacks"] == 0
    endpoint.respond = Call.answer
    cli("run", "run", "--steps", 100 - status_of(storage, "run")["step"])
    assert hash_of(storage, "run") == hash_of(storage, "clean")


def test_a_bad_reply_is_asked_again_with_its_fault_named_and_then_counted(storage, endpoint, cli):
    def respond(call):
        if call.kind == "DayPlan" and "You are Maria Lopez" in call.prompt:
            return BAD_REPLIES["bad value"](call)
        return call.answer()

    endpoint.respond = respond
    assert start(cli, steps=20).code == 0
    asked = [
        c.prompt for c in endpoint.calls if c.kind == "DayPlan" and "You are Maria" in c.prompt
    ]
    assert ["is not written as HH:MM" in prompt for prompt in asked] == [
        False,
        True,
        True,
    ]
    assert status_of(storage, "run")["fallbacks"] == 1
    assert cli("run", "fork", "--from", "run@10", "--steps", 0).code == 0


def test_a_reply_that_is_cut_off_gets_a_higher_cap(storage, endpoint, cli):
    cut_off = chat("{" + '"word", ' * 100, "length")
    endpoint.respond = lambda call: call.answer() if call.body["max_tokens"] > 300 else cut_off
    assert start(cli, steps=7).code == 0
    assert {c.body["max_tokens"] for c in endpoint.calls if c.kind == "DayPlan"} == {300, 600}


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (error(401, f"Incorrect API key provided: {KEY}"), "refused the key"),
        (error(403, "Project has no access"), "refused the key"),
        (error(402, "Insufficient credits"), "no credit"),
        (error(429, "Quota", type="insufficient_quota"), "no credit"),
        (error(429, "Empty", code="credit_balance_exhausted"), "no credit"),
        (error(429, "Over", code="organization_spend_limit_exceeded"), "no credit"),
        (error(200, "Insufficient credits", code=402), "no credit"),
        (error(404, "The model does not exist"), "no such model"),
        (error(400, "Too long", code="context_length_exceeded"), "--context-tokens"),
        (error(429, "Slow down", {"Retry-After": 3600}), "stays busy"),
    ],
)
def test_a_fatal_error_stops_at_once_with_its_cause(storage, endpoint, cli, response, cause):
    endpoint.respond = lambda call: response
    outcome = start(cli, base=N15)
    assert (outcome.code, status_of(storage, "run")["fallbacks"]) == (1, 0)
    assert len(endpoint.calls) == 1
    assert cause in outcome.err
    assert KEY not in outcome.err
    assert not any(KEY.encode() in content for content in contents_of(storage.root).values())


def test_an_account_that_runs_dry_loses_nothing(storage, endpoint, cli):
    start(cli, "clean", N3, 900)
    n_needed, answered = len(endpoint.calls), []

    def respond(call):
        if len(answered) >= n_needed // 2:
            return error(429, "Quota", code="insufficient_quota")
        answered.append(call)
        return call.answer()

    endpoint.respond = respond
    assert "Stopped at step" in start(cli, "run", N3, 900).err
    step = status_of(storage, "run")["step"]
    endpoint.respond = lambda call: answered.append(call) or call.answer()
    cli("run", "run", "--steps", 900 - step)
    assert 7 < step < 900
    assert hash_of(storage, "run") == hash_of(storage, "clean")
    assert len({json.dumps(call.body) for call in answered}) == len(answered)


def test_a_dead_server_is_named_and_nothing_is_billed(storage, endpoint, cli):
    endpoint.shut_down()
    assert f"Cannot reach {endpoint.url}" in start(cli).err
    assert status_of(storage, "run")["model_calls"] == 0


@pytest.mark.parametrize("fault", ["500", "HTML", "hang up"])
def test_a_server_that_only_fails_stops_the_run_without_fallbacks(storage, endpoint, cli, fault):
    start(cli, steps=30)
    endpoint.respond = PASSING[fault]
    assert f"{endpoint.url} fails" in cli("run", "run", "--steps", 900).err
    assert status_of(storage, "run")["fallbacks"] == 0


def test_a_server_that_hangs_times_out(storage, endpoint, cli):
    endpoint.delay = lambda call: 1
    assert "Raise --timeout" in start(cli, "run", N3, 30, "--timeout", 0.05).err
    assert query(storage, "run", "SELECT min(is_estimate), min(tokens_in) > 0 FROM ledger") == [
        (1, 1)
    ]


@pytest.mark.parametrize("status", [400, 500])
def test_one_prompt_that_breaks_the_server_costs_one_fallback(storage, endpoint, cli, status):
    def respond(call):
        is_poison = call.kind == "DayPlan" and "You are Maria" in call.prompt
        return error(status, "oops") if is_poison else call.answer()

    endpoint.respond = respond
    assert start(cli, "run", N3, 30, "--concurrency", 1).code == 0
    assert status_of(storage, "run")["fallbacks"] == 1


def test_a_rate_limit_is_waited_out_for_as_long_as_the_server_asks(storage, endpoint, cli):
    times = []

    def respond(call):
        times.append(time.monotonic())
        return (
            error(429, "Slow down", {"retry-after-ms": 300}) if len(times) == 1 else call.answer()
        )

    cli("run", "run", "--from", N3, "--steps", 0)
    endpoint.respond = respond
    assert cli("ask", "run", "Maria Lopez", "Well?", "--mind", MIND).code == 0
    assert times[1] - times[0] >= 0.3


def test_a_server_that_takes_few_calls_at_once_gets_few(morning, endpoint, cli):
    refused = []

    def respond(call):
        if endpoint.in_flight <= 6:
            return call.answer()
        refused.append(call)
        return error(429, "Slow down")

    endpoint.respond, endpoint.delay = respond, lambda call: 0.05
    flags = ("--mind", MIND, "--concurrency", 64, "--instruments", "micro_tie", "--json")
    assert cli("survey", "morning", "w", *flags).json["n_fail_safe"] == 0
    assert 0 < len(refused) < 225


def refusing(test, response):
    return lambda call: response if test(call.body) else call.answer()


def thinking_in_a_small_context(call):
    if len(call.prompt) // 4 + call.body["max_tokens"] > 4096:
        return error(400, "This model's maximum context length is 4096 tokens")
    return call.answer() if call.body["max_tokens"] > 2000 else chat("Okay, so first", "length")


def format_of(body):
    return body.get("response_format", {}).get("type")


@pytest.mark.parametrize(
    ("respond", "dialect"),
    [
        (
            refusing(
                lambda body: "minItems" in json.dumps(body.get("response_format")),
                error(400, "Invalid schema: 'minItems' is not permitted"),
            ),
            "JSON schema without bounds",
        ),
        (
            refusing(
                lambda body: format_of(body) == "json_schema",
                error(400, "response_format value as json_schema needs a later API version"),
            ),
            "JSON mode",
        ),
        (refusing(format_of, Response("Unprocessable", 422)), "plain text"),
        (
            refusing(
                lambda body: "max_tokens" in body,
                error(400, "Unsupported. Use 'max_completion_tokens'.", param="max_tokens"),
            ),
            "max_completion_tokens",
        ),
        (
            refusing(lambda body: "temperature" in body, error(400, "No", param="temperature")),
            "no temperature",
        ),
        (
            refusing(lambda body: body["max_tokens"] < 4000, chat("", "length", reasoning="Hm")),
            "room for thinking",
        ),
        (thinking_in_a_small_context, "room for thinking, within the context"),
    ],
)
def test_requests_step_down_to_what_the_server_takes(storage, endpoint, cli, respond, dialect):
    endpoint.respond = respond
    outcome = start(cli, "run", N3, 200, "--temperature", 0.5)
    assert (outcome.code, status_of(storage, "run")["fallbacks"]) == (0, 0)
    assert dialect in outcome.err
    assert query(storage, "run", "SELECT dialect FROM ledger ORDER BY id DESC")[0] == (dialect,)
    assert query(storage, "run", "SELECT count(fault) FROM ledger")[0][0] <= 6


def test_azures_query_and_header(storage, endpoint, cli):
    start(cli, "run", N3, 7, "--base-url", f"{endpoint.url}/deployments/d?api-version=2024-10-21")
    call = endpoint.calls[0]
    assert call.path == "/v1/deployments/d/chat/completions?api-version=2024-10-21"
    assert call.headers["api-key"] == KEY


def test_the_organisation_and_project_are_sent_only_if_set(storage, endpoint, cli, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-lab")
    monkeypatch.delenv("OPENAI_PROJECT_ID", raising=False)
    start(cli, "run", N3, 7)
    assert endpoint.calls[0].headers["openai-organization"] == "org-lab"
    assert not {"openai-project", "api-key"} & set(endpoint.calls[0].headers)


def test_a_town_asleep_all_day_is_reported_early(storage, endpoint, cli):
    bed = {"plan": ["04:00 sleeping @ home"]}
    endpoint.respond = lambda call: (
        chat(json.dumps(bed)) if call.kind == "DayPlan" else call.answer()
    )
    notes = start(cli, steps=1500).err
    assert "step 60: nobody plans to leave home" in notes
    assert "step 720: nobody has talked" in notes
    assert "step 1440: most agents are asleep" in notes
    endpoint.respond = Call.answer
    assert "gone dead" not in start(cli, "lively", N15, 800).err


def test_a_key_that_is_a_plain_word_does_not_censor_replies(storage, endpoint, cli, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "anything")
    endpoint.respond = lambda call: chat('{"answer": "I did not hear anything."}')
    cli("run", "run", "--from", N3, "--steps", 0)
    assert "hear anything." in cli("ask", "run", "Maria Lopez", "Well?", "--mind", MIND).out


def test_a_wave_that_stops_keeps_the_answers_that_took_a_second_try(morning, endpoint, cli):
    def respond(call):
        is_good = "could not be used" in call.prompt and "Just having met" not in call.prompt
        return call.answer() if is_good else chat("No.")

    endpoint.respond = respond
    flags = ("--mind", MIND, "--respondents", "Mei Lin", "--max-fallback-share", 0.2)
    flags += ("--no-reading-check",)
    assert cli("survey", "morning", "w", *flags).code == 1
    endpoint.respond = Call.answer
    endpoint.calls.clear()
    assert cli("survey", "morning", "w").code == 0
    assert 15 <= len(endpoint.calls) <= 64 - 20
