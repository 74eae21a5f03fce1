"""The measures of opinion and of spread, on cases small enough to check by hand."""

from dataclasses import replace
from datetime import datetime
from types import SimpleNamespace

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netcog_analysis.base.measure_names import names_by_group
from netcog_analysis.data.sample_design import Draw, SampleDesign, Stratum
from netcog_analysis.data.spread_history import History
from netcog_analysis.data.spread_rows import Act, Guest, Hearing, Opinion, Story, Tie
from netcog_analysis.data.waves import Answer, Wave
from netcog_analysis.measures.spread import asked, opinions
from netcog_analysis.measures.spread.named import courses, logged

START = datetime(2023, 2, 13, 8)
GROUPS = {"A": "Old Town", "B": "Old Town", "C": "Quay", "D": "Quay"}
CAMPS = {"A": -1, "B": -1, "C": 1, "D": 1}
HISTORY = History(
    100,
    START,
    "rules",
    GROUPS,
    acts=[Act(10, 5, "gather", "party"), Act(60, 50, "remove", "D")],
    stories=[Story(10, 6, "party", "gathering", "A party.", "Inn:bar", 40, 50)],
    hearings=[
        Hearing(10, 7, "party", "A", "", 0, None, None),
        Hearing(20, 11, "party", "B", "A", 1, 1, 10),
        Hearing(30, 21, "party", "C", "B", 2, 2, 20),
    ],
    guests=[
        Guest(step, step, "party", name, status)
        for step, name, status in [
            *[(11, "A", "accepted"), (20, "B", "invited"), (25, "B", "accepted")],
            *[(30, "C", "invited"), (35, "C", "declined")],
            *[(42, name, "present") for name in "ABD"],
        ]
    ],
    opinions=[Opinion(1, 1, name, GROUPS[name], 0, x, x / 2, "news") for name, x in CAMPS.items()],
    ties=[Tie(19, 9, "A", "B"), Tie(29, 19, "B", "C"), Tie(29, 19, "C", "D")],
)


def test_polarisation_and_its_companions():
    assert opinions.polarisation([0.3, 0.3, None]) == 0
    assert opinions.polarisation(CAMPS.values()) == 1
    assert opinions.polarisation([-1, 0, 1]) == pytest.approx(2 / 3)
    assert opinions.polarisation([0.5, None]) is None
    assert opinions.bimodality([0.1, 0.1, 0.1, 0.2]) == pytest.approx(1)
    assert opinions.bimodality([-1, 0, 0, 0, 0, 1]) == pytest.approx(1 / 3)
    assert opinions.bimodality([0.1] * 3) is None
    assert opinions.between_groups(CAMPS, GROUPS) == 1
    assert opinions.between_groups({"A": -1, "B": 1, "C": -1, "D": 1}, GROUPS) == 0
    assert opinions.between_groups({"A": -1, "B": 0, "C": 0, "D": 1}, GROUPS) == 0.5
    assert opinions.between_groups(CAMPS, dict.fromkeys(CAMPS, "")) is None


def test_assortativity_by_hand():
    assert opinions.assortativity(CAMPS, [("A", "B"), ("C", "D"), ("A", "nobody")]) == 1
    assert opinions.assortativity(CAMPS, [("A", "C"), ("B", "D")]) == -1
    assert opinions.assortativity(CAMPS, {("A", "B"): 1, ("C", "D"): 1, ("B", "C"): 2}) == 0
    assert opinions.assortativity(CAMPS, [("A", "B")]) is None
    assert opinions.assortativity(CAMPS, []) is None


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.lists(st.integers(-9, 9), min_size=7, max_size=7, unique=True))
def test_assortativity_agrees_with_networkx(seed, values):
    graph, by_node = nx.gnm_random_graph(7, 9, seed), dict(enumerate(values))
    nx.set_node_attributes(graph, by_node, "x")
    expected = nx.numeric_assortativity_coefficient(graph, "x")
    assert opinions.assortativity(by_node, list(graph.edges)) == pytest.approx(expected)


def values_at(step, last_planted=None):
    return {name: one.value for name, one in logged(HISTORY.as_of(step, last_planted)).items()}


def test_the_log_is_read_as_of_a_step():
    assert "knows_party" not in values_at(10, last_planted=4)
    assert values_at(10, last_planted=5)["knows_party"] == 0.25
    expected = {
        **{"knows_party": 0.75, "crossed_party": 0.5, "knew_party": (51 + 41 + 31) / (4 * 51)},
        **{"invited_party": 2, "accepted_party": 1, "present_party": 1},
        **{"stance_old_town": -1, "stance_quay": 1, "mean_mood": 0, "polarisation": 1},
        **{"assortativity_true": 1 / 3, "assortativity_leaning": None, "protesters": 0},
    }
    assert {name: values_at(60)[name] for name in expected} == pytest.approx(expected)
    without_d = values_at(61)
    assert (without_d["knows_party"], without_d["crossed_party"]) == (1, 1)
    assert without_d["mean_stance"] == pytest.approx(-1 / 3)


def test_protesters_are_those_who_meant_to_go_and_went():
    protest = replace(HISTORY, stories=[HISTORY.stories[0]._replace(kind="protest")])
    assert logged(protest)["protesters"].value == 2  # D was only there by chance.


def test_a_course_is_at_its_absent_value_until_the_story_is_told():
    found = courses(SimpleNamespace(history=HISTORY, system_measures={}))
    assert found["knows_party"][:3] == [(0, 0), (6, 0), (12, 0.25)]
    assert found["knows_party"][-1] == (100, 1)
    assert found["mean_stance"][0] == (6, 0)


def test_groups_that_are_spelt_alike_get_names_of_their_own():
    assert len(set(names_by_group("stance", ("Old Town", "old-town", "")).values())) == 2


def wave_of(answers, sample=None):
    rows = tuple(Answer(*row, row[-1] is None) for row in answers)
    return Wave("w", 60, START, tuple(GROUPS), rows, None, (), sample)


def sample_of(*strata):
    everyone = Draw((Stratum("far", 4, tuple(GROUPS)),))
    draws = {name: everyone for stratum in strata for name in stratum.drawn}
    return SampleDesign(60, 5, 3, 4, (), (), strata, draws)


SAMPLE = sample_of(Stratum("certain", 1, ("A",)), Stratum("other", 3, ("B", "D")))


def test_claims_are_set_against_the_log_and_weighted(tmp_path):
    provenance = SimpleNamespace(last_planted=5, stories_asked={"party": "party"})
    folder = SimpleNamespace(history=HISTORY, provenance={"w": provenance}, path=tmp_path)
    said = [
        (name, "news:party", "", "", value) for name, value in zip("ABD", (1, 0, 1), strict=True)
    ]
    (full,) = asked.claims_in(folder, wave_of([*said, ("C", "news:party", "", "", None)]))
    assert (full.n_asked, full.n_answered, full.n_invented, full.n_denied) == (4, 3, 1, 1)
    assert (full.claims, full.invented) == pytest.approx((2 / 3, 1 / 3))
    (sampled,) = asked.claims_in(folder, wave_of(said, SAMPLE))
    assert (sampled.claims, sampled.invented, sampled.denied) == (2.5 / 4, 1.5 / 4, 1.5 / 4)
    folder.history = None
    assert list(asked.claims_in(folder, wave_of(said))) == []


def test_mutual_acquaintance_needs_both_yeses_and_is_weighted_by_pair(tmp_path):
    (tmp_path / "ground_truth").mkdir()
    (tmp_path / "ground_truth/known_of_w.csv").write_text("respondent,target\nA,B\nB,D\nD,B\n")
    yeses = {"AB": 1, "BA": 0, "AD": 1, "DA": 0, "BD": 1, "DB": 1}
    said = [(one, "acquaintance", "", other, value) for (one, other), value in yeses.items()]
    folder = SimpleNamespace(path=tmp_path)
    full = asked.acquaintance_in(folder, wave_of(said))
    assert (full.mutual, full.invented) == pytest.approx((1 / 3, 1 / 4))
    # B and D stand for the three pairs among three people, and each with A for one and a half.
    assert asked.acquaintance_in(folder, wave_of(said, SAMPLE)).mutual == 3 / 6


def test_a_perceived_tie_weighs_as_much_as_those_who_report_it():
    said = [("A", "micro_tie", "A", "B", 1), ("A", "micro_tie", "B", "A", 1)]
    said += [("B", "micro_tie", "A", "B", 1), ("D", "micro_tie", "D", "C", 1)]
    said += [("D", "micro_tie", "A", "C", 0), ("D", "micro_tie", "A", "D", None)]
    assert asked.perceived_ties(wave_of(said), "micro_tie") == {("A", "B"): 2, ("C", "D"): 1}
    weighted = asked.perceived_ties(wave_of(said, SAMPLE), "micro_tie")
    assert weighted == {("A", "B"): 2.5, ("C", "D"): 1.5}
