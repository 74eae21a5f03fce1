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

from netcog.core.clock import minutes
from netcog.memory.records import Claim, Memory
from netcog.minds.llm.calls import Completion
from netcog.minds.llm.parsing import BadReplyError, parse, pick
from netcog.minds.llm.prompting import Prompter
from netcog.minds.llm.responses import completion_in
from netcog.minds.llm.town_replies import Outing
from netcog.minds.settings import MindSettings
from netcog.minds.town_questions import Line, Reaction
from netcog.town.agenda import SLEEPING
from support.mock_endpoint import Call

GOOD = '{"hour": 7, "minute": 0, "activity": "a {curly} walk", "place": "home", "minutes": 5}'
RAMBLING = (
    "heating the pan until it is hot enough to cook with the right texture and an even colour"
)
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
    entry = parse(Completion(text), PROMPT, Outing)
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
        parse(Completion(text), PROMPT, Outing)


def test_a_reply_that_hit_the_cap_is_not_used_even_if_it_parses():
    with pytest.raises(BadReplyError, match="cut off"):
        parse(Completion(GOOD, "cut off"), PROMPT, Outing)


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


def test_a_plan_is_filled_out_to_the_whole_day(samples):
    question = samples["plan"]
    plan = ["7:00 Having breakfast @ HOME", "09:15 I am painting @ hobbs cafe: cafe"]
    day = read(question, {"plan": [*plan, "01:30 Going to bed. @ home"]})
    assert question.fault_in(day) is None
    assert [(block.start, block.activity) for block in day] == [
        (datetime(2023, 2, 14, 4), SLEEPING),
        (datetime(2023, 2, 14, 7), "having breakfast"),
        (datetime(2023, 2, 14, 9, 15), "painting"),
        (datetime(2023, 2, 15, 1, 30), SLEEPING),
    ]
    assert day[0].place == f"{question.persona.home}:bed"
    assert day[2].place.endswith("Hobbs Cafe:cafe")

    bedtime = next(one.start for one in question.persona.routine if one.activity == SLEEPING)
    last = read(question, {"plan": plan})[-1]
    assert (last.activity, last.start) == (SLEEPING, datetime(2023, 2, 14) + minutes(bedtime))


@pytest.mark.parametrize(
    ("entry", "fault"),
    [
        ("08:00 having lunch @ home", "08:00 comes after 09:00"),
        ("10:00 reading @ the moon", "not one of the choices"),
        ("10:00 reading at home", "not written as HH:MM"),
    ],
)
def test_a_plan_out_of_order_or_off_the_map_is_asked_again(samples, entry, fault):
    with pytest.raises(BadReplyError, match=fault):
        read(samples["plan"], {"plan": ["09:00 working @ home", entry]})


@pytest.mark.parametrize(
    ("plan", "hours"),
    [
        (["00:00 sleeping", "07:00 baking", "22:00 sleeping"], [4, 7, 22]),
        (["03:30 baking", "20:00 sleeping"], [4, 20]),
        (["13:00 baking", "04:30 sleeping"], [4, 13]),
    ],
)
def test_a_plan_may_begin_or_end_in_the_small_hours(samples, plan, hours):
    day = read(samples["plan"], {"plan": [f"{entry} @ home" for entry in plan]})
    assert [block.start.hour for block in day] == hours
    assert "baking" in {block.activity for block in day}


def test_a_rating_prompt_of_ones_own_may_still_ask_for_a_number_for_each(samples):
    question = samples["rate"]
    prompter = Prompter(MindSettings(prompts={"town_rate.txt": "Rate each from 1 to 10."}))
    ratings = [1 + place % 10 for place in range(len(question.memories))]
    reply = prompter.task_for(question).read(Completion(json.dumps({"ratings": ratings})))
    assert reply == tuple(ratings)


def test_the_routine_is_shown_as_entries_that_can_be_copied(two_days):
    for question in (one for one in two_days[1] if one.kind == "plan"):
        prompt = Prompter(MindSettings()).task_for(question).text
        usual = prompt.partition("A usual day of yours:\n")[2].partition("\n\n")[0].splitlines()
        day = read(question, {"plan": usual})
        assert question.fault_in(day) is None
        for shift in (one for one in question.persona.routine if one.fixed):
            is_today = shift.is_kept_on(question.start) and shift.start >= 8 * 60
            assert not is_today or shift.activity in {block.activity for block in day}


@pytest.mark.parametrize(
    ("said", "stored"),
    [
        ("is brewing coffee", "brewing coffee"),
        ("Quietly reading.", "quietly reading"),
        ("drinks tea", 'seeing to "drinks tea"'),
        ("Ask how Abigail is doing", 'seeing to "Ask how Abigail is doing"'),
        ("morning exercise", 'seeing to "morning exercise"'),
        ("At work", "spending time at work"),
        ("Bedtime", SLEEPING),
        ("Going to Bed", SLEEPING),
        ("SLEEPING", SLEEPING),
    ],
)
def test_an_activity_completes_its_sentence(samples, said, stored):
    change = {"activity": said, "place": "home", "minutes": 20}
    assert read(samples["react"], {"talk_to": None, "change": change}).change.activity == stored


def test_a_change_of_plan_beside_a_talk_is_dropped(samples):
    name = next(person.name for person in samples["react"].in_view if person.approachable)
    change = {"activity": "asking how they are", "place": "home", "minutes": 20}
    assert read(samples["react"], {"talk_to": name, "change": change}) == Reaction(name)


def test_steps_share_their_block_and_use_the_objects_that_they_name(samples):
    block, (room,) = samples["break_down"].block, samples["break_down"].places
    question = replace(samples["break_down"], block=replace(block, end=block.start + minutes(61)))
    steps = [
        "getting ready",
        f"wiping the {room.objects[0]}",
        RAMBLING,
    ]
    blocks = read(question, {"steps": steps})
    assert question.fault_in(blocks) is None
    assert [(b.end - b.start) / minutes(1) for b in blocks] == [30, 31]
    assert [b.place for b in blocks] == [block.place, f"{room.address}:{room.objects[0]}"]


def test_ratings_follow_the_memory_and_not_its_place_in_the_list(two_days):
    questions = [one for one in two_days[1] if one.kind == "rate" and len(one.memories) >= 10]
    places = []
    for question in questions:
        prompt = Prompter(MindSettings()).task_for(question).text
        ratings = read(question, {"important": [1], "worth_remembering": [1, 2]})
        assert sorted(ratings)[-2:] == [6, 8]
        assert sum(a != b for a, b in zip(ratings, question.provisional, strict=True)) == 2
        assert f"\n1. {question.memories[ratings.index(8)].text[:100]}" in prompt
        places.append(ratings.index(8) / (len(ratings) - 1))
    assert len(places) > 50
    assert 0.4 < sum(places) / len(places) < 0.6


def speaking(samples, say, *earlier, move="keep talking"):
    lines = tuple(Line(samples["speak"].partner, text) for text in earlier)
    return read(replace(samples["speak"], lines=lines), {"move": move, "say": say})


@pytest.mark.parametrize(
    "line",
    ["I saw her at the cafe. She said that the ro", "Well, as I was saying,", RAMBLING],
)
def test_a_line_that_breaks_off_is_never_stored(samples, line):
    with pytest.raises(BadReplyError, match="breaks off"):
        speaking(samples, line)


@pytest.mark.parametrize(
    "line",
    ["See you later", "Hi! See you at 5", 'He said "no".', "\u4f60\u597d\u3002", "Wait... what?!"],
)
def test_a_whole_line_is_stored_as_it_is(samples, line):
    assert speaking(samples, f"{samples['speak'].persona.name}: {line}").text == line


def test_a_line_that_was_said_before_is_caught_whoever_said_it(samples):
    earlier = ("Good morning!", "I hope that the seminar goes well for you today.")
    with pytest.raises(BadReplyError, match="said already"):
        speaking(samples, "I hope the seminar goes well for you today!", *earlier)
    assert not speaking(samples, "Good morning!", *earlier).ends
    with pytest.raises(BadReplyError, match="said already"):
        speaking(samples, *["\u4eca\u5929\u5929\u6c14\u5f88\u597d\u3002"] * 2)
    assert speaking(samples, "I hope so too. Bye!", *earlier, move="Say goodbye").ends


def test_a_line_passes_on_the_tie_that_its_words_state(samples):
    def memory(number, *people):
        claim = Claim(str(number), "talked", people, "outside", 0)
        return Memory(number, 0, "saw", "", ("", "", ""), 0, (claim,))

    memories = (memory(1, "Ann Lee", "Bo Day"), memory(2, "Ann Lee", "Cy Orr"))
    question = replace(samples["speak"], memories=memories, prompted=(), fresh=(), lines=())
    said = {"move": "keep talking", "say": "Cy Orr was chatting with Ann. Is Bo Day about?"}
    assert read(question, said).cites == (2,)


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
        assert read(samples["speak"], {"say": line, "move": "keep talking"}).text == line


def test_the_model_is_told_its_bounds_and_no_text_has_a_length_to_be_cut_at(samples):
    tasks = {kind: Prompter(MindSettings()).task_for(one) for kind, one in samples.items()}
    assert '"hour": <0 to 23>' in tasks["speak"].text
    assert all("maxLength" not in json.dumps(task.schema) for task in tasks.values())
