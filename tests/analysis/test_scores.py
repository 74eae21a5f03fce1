"""Each measure on a path of four, where the answers can be checked by hand."""

import tempfile
from itertools import combinations, permutations
from pathlib import Path
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from analysis.folders import (
    ANN,
    BOB,
    CAT,
    DAN,
    PATH,
    PATH_ORDER,
    ROSTER,
    Folder,
    failed,
    filled_in,
    groups,
    ranking,
    read_rows,
    row_where,
)
from netcog_analysis import analyze, score_wave
from netcog_analysis.measures.ranks import chance_rank_error, shared_ranks, tau_b
from netcog_analysis.stats.uncertainty import change, mean_of, pooled, proportion

COUNTS = ["tp", "fp", "fn", "tn"]


def line(path, first_column, **where):
    """A row's cells from `first_column` on, as they are in the file."""
    row = row_where(path, **where)
    return ",".join(list(row.values())[list(row).index(first_column) :])


def test_either_direction_makes_a_tie_and_no_answer_is_not_a_no(path_town):
    answers = [
        ("micro_tie", ANN, BOB, 0, 0),
        ("micro_tie", BOB, ANN, 1, 0),  # a hit
        ("micro_tie", ANN, CAT, 1, 0),  # a false alarm
        ("micro_tie", BOB, CAT, 0, 0),  # a miss: the yes below is flagged
        ("micro_tie", CAT, BOB, 1, 1),
        ("micro_tie", CAT, DAN, None, 0),  # skipped
        ("micro_tie", ANN, DAN, 0, 0),
        ("micro_tie", BOB, DAN, 0, 0),
    ]
    path_town.wave("w", 100, {ANN: answers, BOB: path_town.ties(PATH), CAT: failed(answers)})
    analyze(path_town.path)
    table = path_town / "analysis_micro_tie_metrics.csv"
    assert line(table, "tp", respondent=ANN) == (
        "1,1,1,2,0.500000,0.500000,0.333333,0.500000,0.600000,1,5"
    )
    assert line(table, "tp", respondent=CAT) == "0,0,0,0,,,,,,8,0"
    assert line(table, "tp", respondent="__overall__") == (
        "4,1,1,5,0.800000,0.800000,0.166667,0.200000,0.818182,9,11"
    )
    unasked = read_rows(path_town / "analysis_micro_tie_by_construct.csv")
    assert [(row["respondent"], row["n_pairs"]) for row in unasked] == [("__overall__", "0")] * 3


def test_without_the_edges_of_its_exact_step_a_wave_has_only_background_rows(path_town):
    path_town.background([(ANN, BOB), (ANN, CAT)])
    path_town.wave("w", 101, {ANN: path_town.ties(PATH)})
    outputs = analyze(path_town.path)
    scores = score_wave(path_town.path, "w")
    assert scores[["truth_layer", *COUNTS]].values.tolist() == [
        ["background_social_tie", 1, 2, 1, 2]
    ]
    assert not (path_town / "analysis_micro_tie_metrics.csv").exists()
    assert any("no edge file for step 101" in note for note in outputs.notes)


def test_the_recent_graph_is_scored_once_it_differs(path_town):
    answers = {ANN: path_town.everything(PATH, PATH_ORDER, 2)}
    path_town.wave("early", 100, answers)
    assert set(score_wave(path_town.path, "early").truth_layer) == {"observed_interaction"}
    path_town.truth(4000, [(10, PATH[0]), (3000, PATH[1]), (3000, PATH[2])])
    path_town.wave("late", 4000, answers)
    analyze(path_town.path)
    ties = path_town / "analysis_micro_tie_metrics_by_truth.csv"
    where = {"wave_id": "late", "respondent": ANN}
    assert line(ties, "tp", truth_layer="observed_interaction_recent", **where).startswith(
        "2,1,0,3"
    )
    bridge = path_town / "analysis_bridge_rank_metrics.csv"
    recent = row_where(
        bridge, truth_definition="observed_interaction_recent_betweenness_rank", **where
    )
    assert recent["actual_top_broker"] == CAT


def test_bridge_ranks_leave_out_failed_answers_of_both_kinds(path_town):
    right, backwards = ranking("bridge_rank", PATH_ORDER), ranking("bridge_rank", PATH_ORDER[::-1])
    path_town.wave(
        "w", 100, {ANN: right, BOB: backwards, CAT: failed(right), DAN: filled_in(right)}
    )
    analyze(path_town.path)
    table = path_town / "analysis_bridge_rank_metrics.csv"
    assert {
        name: line(table, "actual_top_betweenness", respondent=name, actual_top_broker=BOB)
        for name in (*ROSTER, "__overall__")
    } == {
        ANN: "0.666667,1,1,1,0.000000,4,4,0",
        BOB: "0.666667,4,0,0,2.000000,4,4,0",
        CAT: "0.666667,,,,,0,4,4",
        DAN: "0.666667,,,,,0,4,4",
        "__overall__": "0.666667,2.500000,0.500000,0.500000,1.000000,2.000000,4,8",
    }


def test_groups_score_a_filled_in_failure_but_never_an_empty_one(path_town):
    answers = {
        ANN: groups([DAN, CAT], [ANN]),
        BOB: groups([ANN, CAT], [BOB, DAN]),
        CAT: failed(groups(ROSTER)),
        DAN: filled_in(groups(ROSTER)),
    }
    path_town.wave("w", 100, answers)
    analyze(path_town.path)
    table = path_town / "analysis_community_group_metrics.csv"
    assert [
        line(table, "n_perceived_groups", respondent=name) for name in (*ROSTER, "__overall__")
    ] == [
        "2,2,1.000000,1.000000,3,4,0",
        "2,2,0.000000,-0.500000,4,4,0",
        ",2,,,0,4,4",
        "1,2,0.000000,0.000000,4,4,4",
        "1.666667,2,0.333333,0.166667,2.750000,4,8",
    ]


@pytest.mark.parametrize("n", [2, 3, 6])
def test_the_chance_rank_error_is_the_mean_over_all_orders(n):
    errors = [
        abs(place - rank) for order in permutations(range(n)) for place, rank in enumerate(order)
    ]
    assert chance_rank_error(n) == pytest.approx(fmean(errors))


def test_scores_that_differ_only_by_rounding_are_tied():
    assert shared_ranks({"a": 0.1 + 0.2, "b": 0.3, "c": 0}) == {"a": 1.5, "b": 1.5, "c": 3}
    assert tau_b([(1, 0.1 + 0.2), (2, 0.3)]) is None
    assert tau_b([(1, 1), (2, 1), (3, 2)]) == pytest.approx(2 / 6**0.5)


def test_intervals_of_means_are_the_ordinary_and_the_paired_t_intervals():
    before, after = [1, 4, 2, 8, 5], [2, 6, 2, 11, 6]
    pre, post = (mean_of(dict(zip("abcde", side, strict=True))) for side in (before, after))
    one, paired = pre.estimate(), change(pre, post)
    assert (one.low, one.high) == pytest.approx(stats.ttest_1samp(before, 0).confidence_interval())
    assert (paired.low, paired.high) == pytest.approx(
        stats.ttest_rel(after, before).confidence_interval()
    )


def test_intervals_at_the_edges():
    assert pooled({"a": (1, 1), "b": (0, 3), "c": (0, 0)}).estimate(0, 1).__dict__ == {
        "value": 0.25,
        "low": 0,
        "high": 1,
        "n": 2,
    }
    assert mean_of({"a": 3, "b": None}).estimate().low is None
    assert proportion([0] * 15 + [None]).high == pytest.approx(1.96**2 / (15 + 1.96**2), abs=1e-4)


@settings(max_examples=30)
@given(
    truth=st.sets(st.sampled_from(list(combinations(ROSTER, 2)))),
    rows=st.lists(
        st.tuples(st.sampled_from([0, 1, None]), st.booleans()), min_size=12, max_size=12
    ),
    order=st.permutations(range(12)),
)
def test_counts_match_set_arithmetic_whatever_the_order_of_the_rows(truth, rows, order):
    answers = [
        ("micro_tie", *pair, value, int(flagged))
        for pair, (value, flagged) in zip(permutations(ROSTER, 2), rows, strict=True)
    ]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Folder(Path(scratch))
        folder.truth(9, [(1, pair) for pair in truth])
        folder.wave("w", 9, {ANN: [answers[place] for place in order]})
        [counts] = score_wave(folder.path, "w")[COUNTS].values.tolist()
    yes, no = (
        {tuple(sorted(row[1:3])) for row in answers if row[3:] == (value, 0)} for value in (1, 0)
    )
    no -= yes
    assert counts == [len(yes & truth), len(yes - truth), len(no & truth), len(no - truth)]
