"""The rules mind, given hand-made memories and personas."""

from datetime import datetime

import pytest

from netcog.core.chance import Key
from netcog.memory.records import Claim, Memory
from netcog.minds import survey_questions as survey
from netcog.minds.rules.mind import RulesMind
from netcog.minds.rules.routine import routine_of, sociability_of
from netcog.town.map.tiles import Place
from netcog.town.town import Persona

ROSTER = ("Fay", "Ed", "Di", "Cy", "Bo", "Ann")


def persona(lifestyle="", plan="", innate=""):
    return Persona("Ann", 30, innate, "", "", lifestyle, plan, "w:house:bedroom")


def answer(form, instrument, facts, **fields):
    memories = tuple(
        Memory(i, 0, "saw", "", ("", "", ""), i, (Claim(str(i), kind, (a, b), label, 0),))
        for i, (kind, a, b, label) in enumerate(facts, start=1)
    )
    question = form(
        key=Key(0, "", "Ann", instrument, 0),
        now=datetime(2023, 2, 13),
        persona=persona(),
        memories=memories,
        instrument=instrument,
        prompt="",
        **{"names": ROSTER} | fields,
    )
    return RulesMind().ask(question).result()


@pytest.mark.parametrize(
    ("instrument", "expected"),
    [
        ("micro_tie", {"Ann", "Cy", "Di", "Ed"}),
        ("micro_tie_interaction", {"Cy"}),
        ("micro_tie_social", {"Ann", "Di", "Ed"}),
        ("micro_tie_group", {"Ann", "Di", "Ed"}),
    ],
)
def test_each_tie_question_rests_on_its_own_kind_of_evidence(instrument, expected):
    facts = [
        ("talked", "Cy", "Bo", "outside"),
        ("bond", "Bo", "Di", "friend"),
        ("bond", "Ann", "Bo", "housemate"),
        ("bond", "Ann", "Ed", "housemate"),
    ]
    others = tuple(name for name in ROSTER if name != "Bo")
    reply = answer(survey.TieQuestion, instrument, facts, person="Bo", names=others)
    assert {name for name, is_tied in reply.items() if is_tied} == expected
    blank = answer(survey.TieQuestion, instrument, [], person="Bo", names=others)
    assert not any(blank.values())


def test_ranks_groups_and_position_come_from_the_remembered_network():
    pairs = ["Ann Bo", "Ann Cy", "Bo Cy", "Cy Di", "Di Ed", "Di Fay", "Ed Fay"]
    facts = [("talked", *pair.split(), "outside") for pair in pairs]
    assert answer(survey.RankQuestion, "bridge_rank", facts)[:3] == ("Di", "Cy", "Fay")
    assert answer(survey.RankQuestion, "centrality_rank", facts[:4])[0] == "Cy"
    assert answer(survey.RankQuestion, "centrality_rank", []) == ROSTER
    groups = answer(survey.GroupQuestion, "community_group", facts)
    assert groups == (("Ann", "Bo", "Cy"), ("Di", "Ed", "Fay"))
    assert answer(survey.ScaleQuestion, "self_position", facts[:2]) == 2
    assert answer(survey.ScaleQuestion, "self_position", facts[2:]) == 1


def test_a_routine_is_read_from_prose():
    places = [
        Place("w:house:bedroom", ("bed",), True),
        Place("w:The Blue Door Cafe:cafe", ("behind the counter", "cafe seating"), False),
    ]
    ann = persona(
        "Ann goes to bed around midnight, awakes up around 6:30am, eats dinner around 17:30pm.",
        "Ann opens Blue Door Cafe at 8am, and closes it at 3 pm.",
        "friendly, outgoing",
    )
    habits = {habit.activity: habit for habit in routine_of(ann, places)}
    assert (habits["sleeping"].start, habits["sleeping"].minutes) == (0, 390)
    assert habits["having dinner"].start == 17 * 60 + 30
    shift = habits["serving customers"]
    assert (shift.start, shift.minutes, shift.fixed) == (480, 420, True)
    assert shift.places == ("w:The Blue Door Cafe:cafe:behind the counter",)
    assert sociability_of(ann) > 0.5 > sociability_of(persona(innate="shy"))
