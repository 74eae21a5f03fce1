import csv
from dataclasses import astuple, fields

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netcog.town.text.names import identified_in
from netcog.town.text.relations import BackgroundTie, background_ties, named_in
from netcog.town.text.tie_cues import STRONG_LABELS, cues
from netcog.town.town import Statement

ROSTER = ("Ann Lee", "Bob Ray", "Mary Ann Lee", "Seán O'Neil", "Zoë Weiß", "王明", "王明华")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("bob ray met ANN LEE, and Bob Ray left", ["Bob Ray", "Ann Lee"]),
        ("Ann Leeson, Joann Lee, Jo-Ann Lee, Ann Lee-Smith and Ann", []),
        ("Mary Ann Lee", ["Mary Ann Lee"]),
        ("Mary Ann Lee and Ann Lee's dog", ["Mary Ann Lee", "Ann Lee"]),
        ("Sea\u0301n  O\u2019Neil\u2019s hat", ["Seán O'Neil"]),
        ("ZOË WEISS--yes", ["Zoë Weiß"]),
        ("你和王明华是朋友", ["王明华"]),
        ("王明认识Ann Lee吗", ["王明", "Ann Lee"]),
    ],
)
def test_whole_names_are_found_in_order(text, expected):
    assert named_in(text, ROSTER) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ann says that Jean-Luc will ask D'Arcy", ["Ann Lee", "Jean-Luc Roy", "D'Arcy Poe"]),
        ("Ann Leeson met Mary Ann Lee and Will", ["Mary Ann Lee", "Will"]),
        ("Bob and Jean saw रामा", []),
    ],
)
def test_a_first_name_counts_if_it_can_be_only_one_person(text, expected):
    others = ("Jean-Luc Roy", "D'Arcy Poe", "Will", "Bob Kay", "राम")
    assert identified_in(text, ROSTER + others) == expected


def test_an_empty_roster_names_nobody():
    assert named_in("Ann Lee", []) == []


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.permutations(ROSTER), st.sampled_from([", ", " and ", "'s (", " @ "]))
def test_a_list_of_names_is_read_back(names, joint):
    assert named_in(joint.join(names), ROSTER) == names


@pytest.mark.parametrize(
    ("text", "strong"),
    [
        ("You and Ann Lee are friends", "friend"),
        ("YOU AND ANN LEE ARE FRIENDS", "friend"),
        ("You and Ann Lee are Friends", "friend"),
        ("You, Ann Lee and Bob Ray are room-mates", "housemate"),
        ("Ann Lee and Bob Ray are your neighbours", "neighbor"),
        ("You are close with Ann Lee", "close"),
        ("You\u2019ve known Ann Lee for years", "known"),
        ("You know Ann Lee as the baker", "knows_as_role"),
        ("Ann Lee is your younger sister", "family"),
        ("You are Ann Lee's colleague", "colleague"),
        ("You do not like Ann Lee", "antagonism"),
        ("You talk to Ann Lee every day", "talks_often"),
        ("You are not rich, but Ann Lee is a friend", "friend"),
        ("Ann Lee is not only a friend", "friend"),
    ],
)
def test_strong_cues(text, strong):
    assert cues(text) & STRONG_LABELS == {strong}


@pytest.mark.parametrize(
    "text",
    [
        "You and Ann Lee are not friends",
        "You and Ann Lee aren't really close",
        "Ann Lee is no longer your housemate",
        "Ann Lee is your ex-colleague",
        "You want to be friends with Ann Lee",
        "You don't often talk to Ann Lee",
        "Ann Lee is friendly",
        "Ann Lee lives close to the park",
        "You have seen Glenn Close and Rupert Friend",
        "You saw Ann Lee at the Good Neighbor Cafe",
        "You heard that Ann Lee and Bob Ray are friends",
        "Ann Lee and Bob Ray have known each other for years",
        "Ann Lee has a crush on Bob Ray",
        "Ann Lee is a friend of Bob Ray",
        "Ann Lee is Bob Ray's best friend",
        "Ann Lee is your sister's friend",
        "Ann Lee brings her friends to the park",
        "You have seen Ann Lee out with friends",
        "Ann Lee is a frequent customer",
    ],
)
def test_what_makes_no_tie(text):
    assert not cues(text) & STRONG_LABELS


def test_the_roster_hides_names_that_have_no_capitals():
    text = "you have seen rupert friend"
    assert cues(text) == {"seen", "friend"}
    assert cues(text, ["Rupert Friend"]) == {"seen"}


def test_meeting_without_talking():
    assert cues("You met Ann Lee but haven't really talked") == {
        "met",
        "met_not_talked",
        "not_talked",
    }
    assert cues("You have never met Ann Lee") == set()


def test_a_row_for_each_pair():
    said = [
        ("Bo", "Al is your friend"),
        ("Bo", "You have hardly talked to Al lately"),
        ("Al", "You have met Cy"),
        ("Al", "You have met Cy"),
        ("Di", "Cy owns a boat"),
        ("Di", "You, Di, have no friends"),
    ]
    ties = background_ties(["Di", "Cy", "Bo", "Al"], [Statement(*s, "past.csv") for s in said])
    assert [astuple(tie)[:7] for tie in ties] == [
        ("Al", "Bo", 1, 1, "friend;not_talked", "", f"{said[0][1]} || {said[1][1]}"),
        ("Al", "Cy", 0, 1, "met", "You have met Cy", ""),
        ("Al", "Di", 0, 0, "", "", ""),
        ("Bo", "Cy", 0, 0, "", "", ""),
        ("Bo", "Di", 0, 0, "", "", ""),
        ("Cy", "Di", 0, 1, "name_mention_without_relation_cue", "", "Cy owns a boat"),
    ]
    assert {tie.source_file for tie in ties} == {"past.csv"}


def test_the_reference_studys_ties_are_found_from_its_evidence(outside_data):
    path = outside_data("reference-study/*broker*/survey/ground_truth/background_social_edges.csv")
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    statements = [
        Statement(row[f"node_{side}"], text, row["source_file"])
        for row in rows
        for side in "ab"
        for text in filter(None, row[f"evidence_{side}"].split(" || "))
    ]
    roster = sorted({row[column] for row in rows for column in ("node_a", "node_b")})
    ties = background_ties(roster, statements)

    assert [field.name for field in fields(BackgroundTie)] == list(rows[0])
    assert sum(tie.tie_background for tie in ties) == 34
    label_differences = {}
    for row, tie in zip(rows, ties, strict=True):
        theirs = set(row.pop("relation_types").split(";"))
        if difference := theirs ^ set(tie.relation_types.split(";")):
            label_differences[tie.node_a, tie.node_b] = difference
        for column, value in row.items():
            ours = str(getattr(tie, column))
            assert sorted(ours.split(" || ")) == sorted(value.split(" || "))
    assert label_differences == {
        # They count "would rather not see" as seeing.
        ("Carlos Gomez", "Giorgio Rossi"): {"seen"},
        # They count the fight between Carlos and Giorgio against Ryan, who only hears of it.
        ("Carlos Gomez", "Ryan Park"): {"antagonism"},
        ("Giorgio Rossi", "Ryan Park"): {"antagonism"},
        # They read "frequent customer" as weak for one pair, and as strong too for this one.
        ("Hailey Johnson", "Isabella Rodriguez"): {"customer"},
        # We read "visits your cafe" as sharing a place.
        ("Isabella Rodriguez", "Ryan Park"): {"location_overlap"},
    }
