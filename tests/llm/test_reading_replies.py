"""From a model's text to a reply, one known failure at a time."""

import json
import math
from contextlib import nullcontext
from dataclasses import replace
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic_core import to_json

from netcog.minds.llm.calls import Completion
from netcog.minds.llm.parsing import BadReplyError, parse, pick
from netcog.minds.llm.prompting import Prompter
from netcog.minds.llm.responses import completion_in
from netcog.minds.llm.town_replies import Entry
from netcog.minds.settings import MindSettings
from netcog.world.agenda import SLEEPING
from netcog.world.clock import minutes
from support.mock_endpoint import Call

GOOD = '{"hour": 7, "minute": 0, "activity": "a {curly} walk", "place": "home"}'
PROMPT = "Plan one person's day in a small town, as they would really live it, please."


@pytest.mark.parametrize(
    "text",
    [
        GOOD,
        f"Sure! {GOOD} Hope that {{helps}}.",
        f"```json\n{GOOD}\n```",
        f'<think>{{"hour": 5}}?</think>{GOOD}',
        f'{{"hour": 5}}</think>\n{GOOD}',
        f"{GOOD}\n{GOOD}",
        GOOD.replace("7", '"7"'),
    ],
)
def test_the_one_whole_object_is_taken(text):
    entry = parse(Completion(text), PROMPT, Entry)
    assert (entry.hour, entry.activity) == (7, "a {curly} walk")


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (f"<think>{GOOD}", "cut off"),
        (GOOD[:-1], "broken or incomplete"),
        (f'{{"plan": [{GOOD}, {{"hou', "broken or incomplete"),
        (GOOD + GOOD.replace("7", "8"), "more than one"),
        ("null", "empty"),
        ("I can't role-play.", "refusal"),
        (f"{PROMPT} {GOOD}", "repeated the question"),
        (GOOD.replace("7", "25"), "'hour': input should be less than or equal to 23"),
        (GOOD.replace("7", '"7/10"'), "'hour': input should be a valid integer"),
        (GOOD.replace("7", "7.5"), "'hour': input should be a valid integer"),
        (GOOD.replace("7", "NaN"), "NaN is not a number"),
        (GOOD.replace("7", "true"), "must be a number"),
        (GOOD.replace('"minute"', '"hour"'), "'hour' appears twice"),
        (GOOD.replace("walk", "bye bye " * 20), "repeats itself"),
        (GOOD.replace("a {curly} walk", "As an AI, I do not walk"), "out of the role"),
        (GOOD.replace("a {curly} walk", "..."), "no words"),
        ('{"a":' * 100_000, "broken"),
    ],
    ids=lambda value: value[:30],
)
def test_each_fault_is_named(text, fault):
    with pytest.raises(BadReplyError, match=fault):
        parse(Completion(text), PROMPT, Entry)


def test_a_reply_that_hit_the_cap_is_not_used_even_if_it_parses():
    with pytest.raises(BadReplyError, match="cut off"):
        parse(Completion(GOOD, "cut off"), PROMPT, Entry)


def test_choices_fold_case_and_quotes_but_are_never_searched_for():
    options = ["Hobbs Cafe: cafe", "study", "yes", "no"]
    assert pick(' "hobbs cafe:CAFE". ', options) == "Hobbs Cafe: cafe"
    for said in ("study or attic", "Zed", "I would not say yes", "Hobbs"):
        with pytest.raises(BadReplyError, match="not one of the choices"):
            pick(said, options)


@pytest.fixture(scope="module")
def samples(two_days):
    """One question of each kind, from the first night on."""
    return {q.kind: q for q in reversed(two_days[1]) if q.key.step > 6000}


def read(question, value):
    return Prompter(MindSettings()).task_for(question).read(Completion(json.dumps(value)))


def test_a_plan_is_sorted_and_filled_out_to_the_whole_day(samples):
    question = samples["plan"]
    entries = [(1, 30, "Going to bed."), (7, 0, "Having breakfast"), (9, 15, "I am painting")]
    plan = [{"hour": h, "minute": m, "activity": a, "place": "HOME"} for h, m, a in entries]
    day = read(question, {"plan": plan})
    assert question.fault_in(day) is None
    assert [(block.start, block.activity) for block in day] == [
        (datetime(2023, 2, 14, 4), SLEEPING),
        (datetime(2023, 2, 14, 7), "having breakfast"),
        (datetime(2023, 2, 14, 9, 15), "painting"),
        (datetime(2023, 2, 15, 1, 30), SLEEPING),
    ]
    assert day[0].place == f"{question.persona.home}:bed"


def test_actions_with_a_bad_total_are_refitted_to_their_slot(samples):
    block = samples["break_down"].block
    question = replace(samples["break_down"], block=replace(block, end=block.start + minutes(60)))
    actions = [{"doing": f"step {n}", "object": "none", "minutes": n} for n in (19, 76)]
    blocks = read(question, {"actions": actions})
    assert [(b.end - b.start) / minutes(1) for b in blocks] == [12, 48]


_JUNK = st.one_of(
    st.none(), st.booleans(), st.integers(-2, 500), st.floats(), st.just([]), st.just({}),
    st.text(st.sampled_from("a é\0\n\ud83d{}:"), max_size=5),
)  # fmt: skip


def mutated(value, data):
    if isinstance(value, dict) and value and data.draw(st.integers(0, 9)):
        key = data.draw(st.sampled_from(sorted(value)))
        return {**value, key: mutated(value[key], data)}
    if isinstance(value, list) and value and data.draw(st.integers(0, 9)):
        return [mutated(value[0], data), *value[1:]]
    return data.draw(_JUNK)


@given(data=st.data())
def test_any_reply_is_refused_by_name_or_is_one_that_can_be_saved(samples, data):
    for question in samples.values():
        task = Prompter(MindSettings()).task_for(question)
        body = {
            "seed": data.draw(st.integers(0, 99)),
            "messages": [{"content": task.text}],
            "response_format": {"json_schema": {"schema": task.schema}},
        }
        text = json.dumps(mutated(Call("", body, {}, 0).value(), data))
        try:
            reply = task.read(Completion(text))
            outcome = question.fault_in(reply) or reply
        except BadReplyError as fault:
            outcome = str(fault)
        assert to_json(outcome)


@pytest.mark.parametrize(
    ("top", "expected"),
    [
        ({"Yes": 0.3, " yes": 0.3, "No": 0.2, "Yesterday": 0.1}, 0.75),
        ({"NO": 0.9, "Well": 0.09, "I": 0.01}, 0.01 / 0.91),
        ({"Well": 0.9, "Not": 0.1}, None),
        ({"<think>": 0.999, "Yes": 1e-4, "No": 1e-6}, None),
    ],
)
def test_the_probability_of_yes_is_taken_against_no(top, expected):
    listed = [{"token": token, "logprob": math.log(p)} for token, p in top.items()]
    logprobs = {"content": [listed[0] | {"top_logprobs": listed}]}
    body = {"choices": [{"message": {"content": "x"}, "logprobs": logprobs}]}
    assert completion_in(body, yes_or_no=True)[0].p_yes == pytest.approx(expected)


@pytest.mark.parametrize(
    ("line", "is_in_role"),
    [
        ("As an AI researcher, I find that fascinating.", True),
        ("Sorry Tom, I can't assist with that today, I'm at the pharmacy.", True),
        ("I'm sorry, but I can't help with that request.", False),
        ("I'm just an AI, so I have no friends.", False),
    ],
)
def test_refusals_are_told_from_ordinary_speech(samples, line, is_in_role):
    with nullcontext() if is_in_role else pytest.raises(BadReplyError, match="out of the role"):
        assert read(samples["speak"], {"say": line, "ends": False}).text == line


def test_the_model_is_told_the_bounds_that_it_is_held_to(samples):
    plan, rate = (Prompter(MindSettings()).task_for(samples[kind]) for kind in ("plan", "rate"))
    assert '"hour": <0 to 23>' in plan.text
    assert rate.schema["properties"]["ratings"]["items"] == {
        "type": "integer",
        "minimum": 1,
        "maximum": 10,
    }
