import pytest
from hypothesis import given
from hypothesis import strategies as st

from netcog.town.text.invented_names import invented_names
from netcog.town.text.stated_ties import ties_told

ANN, BOB, CY, DEE = ROSTER = ("Ann Lee", "Bob Ray", "Cy Young", "Dee Leeson")


def told(text):
    return set(ties_told(text, ROSTER, speaker=ANN, listener=BOB))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("I saw Cy Young chatting with Dee Leeson.", {("talk", (CY, DEE))}),
        ("Cy and Dee were talking at the cafe.", {("talk", (CY, DEE))}),
        ("I had lunch with Cy Young.", {("talk", (ANN, CY))}),
        ("Cy Young came by. He told me a joke.", {("talk", (ANN, CY))}),
        ("Did you know Cy Young and Dee Leeson are cousins?", {("bond", (CY, DEE))}),
        ("My housemate Dee Leeson snores.", {("bond", (ANN, DEE))}),
        ("Cy Young is your professor, I think.", {("bond", (BOB, CY))}),
        ("Cy Young said Dee Leeson is his sister.", {("talk", (ANN, CY)), ("bond", (CY, DEE))}),
    ],
)
def test_a_line_that_states_a_tie_tells_of_it(line, expected):
    assert told(line) == expected


@pytest.mark.parametrize(
    "line",
    [
        "Cy Young and Dee Leeson were both at the market.",
        "Cy Young likes tea, and Dee Leeson likes coffee.",
        "Have Cy Young and Dee Leeson talked?",
        "Cy Young has never spoken to Dee Leeson.",
        "I wish Cy Young and Dee Leeson were friends.",
        "I'm going to have lunch with Cy Young.",
        "I saw Cy Young in the park.",
        "You and I talked yesterday.",
        "",
    ],
)
def test_names_questions_wishes_and_denials_tell_of_nothing(line):
    assert told(line) == set()


def test_a_biography_speaks_of_its_subject():
    text = "Ann Lee is a baker. She lives with her husband, Cy Young."
    assert ties_told(text, ROSTER, subject=ANN) == [("bond", (ANN, CY))]


WORDS = ["I", "you", "and", "with", "talked", "friend", "'s", "she", "we", ",", ".", "\ue001", "ß"]


@given(st.lists(st.sampled_from([*WORDS, *ROSTER]) | st.text(max_size=5), max_size=30))
def test_any_text_gives_only_pairs_of_two_people_on_the_roster(words):
    for _, (one, other) in told(" ".join(words)):
        assert one < other
        assert {one, other} <= set(ROSTER)
        assert {one, other} != {ANN, BOB}


def test_invented_names_share_no_part_and_avoid_those_taken():
    (first, last), *_ = invented_names(3)
    names = list(invented_names(3, taken={first, last}))
    parts = [part for name in names for part in name]
    assert len(names) > 1000
    assert len(set(parts)) == len(parts)
    assert not {first, last} & set(parts)
    assert names != list(invented_names(4, taken={first, last}))
