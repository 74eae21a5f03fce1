"""The array core: scores, aggregations and biases on cases that can be checked by hand."""

from statistics import NormalDist

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.css_cases import css_of, network, random_network
from netcog_analysis.measures import aggregations, biases
from netcog_analysis.stats.confusion import ALL, OWN, THIRD_PARTY, confusion
from netcog_analysis.stats.uncertainty import mean_of
from netcog_analysis.tables.ties.respondents import agreement
from netcog_analysis.tables.ties.rows import mean_cells

PATH = network(4, [(0, 1), (1, 2), (2, 3)])
UNANSWERED = np.full((4, 4), np.nan)


def test_scores_by_hand():
    css = css_of([network(4, [(0, 1), (1, 2), (1, 3)])])
    z = NormalDist().inv_cdf(2.5 / 4)
    assert confusion(css, PATH)[0].cells() == pytest.approx(
        {"tp": 2, "fp": 1, "fn": 1, "tn": 2, "hit_rate": 2 / 3, "false_alarm_rate": 1 / 3}
        | {"precision": 2 / 3, "accuracy": 2 / 3, "all_no_accuracy": 0.5, "mcc": 1 / 3}
        | {"balanced_accuracy": 2 / 3, "d_prime": 2 * z, "criterion": 0}
    )
    assert confusion(css, PATH, OWN).mcc == [1]
    assert confusion(css, PATH, THIRD_PARTY).mcc == [-0.5]
    chance = confusion(css, PATH).by_chance()
    assert (chance.tp, chance.precision, chance.mcc) == ([1.5], [0.5], [0])


def test_undefined_is_never_zero():
    counts = confusion(css_of([network(4, []), UNANSWERED]), PATH)
    all_no, silent = counts[0].cells(), counts[1].cells()
    assert (all_no["hit_rate"], all_no["precision"], all_no["mcc"]) == (0, None, None)
    assert {silent[name] for name in counts.scores()} == {None}
    assert confusion(css_of([PATH]), network(4, []))[0].cells()["d_prime"] is None


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.integers(3, 8), st.booleans(), st.sampled_from([0, 0.3]))
def test_mcc_is_pearson_and_the_scopes_add_up(seed, size, is_directed, missing):
    rng = np.random.default_rng(seed)
    truth, *views = (random_network(rng, size, 0.5, is_directed, missing) for _ in range(3))
    css = css_of(views, is_directed)
    whole, own, rest = (confusion(css, truth, scope) for scope in (ALL, OWN, THIRD_PARTY))
    for name, counts in whole.counts().items():
        assert np.array_equal(counts, own.counts()[name] + rest.counts()[name])
    for view, mcc in zip(views, whole.mcc, strict=True):
        known = ~np.isnan(view + truth)
        if len(set(view[known])) == len(set(truth[known])) == 2:
            assert mcc == pytest.approx(np.corrcoef(view[known], truth[known])[0, 1])
        else:
            assert np.isnan(mcc)


def test_the_las_needs_both_reports():
    views = [network(3, ties, True) for ties in ([(0, 1), (1, 0), (0, 2)], [(0, 1)])]
    found = aggregations.aggregations(css_of(views, is_directed=True))
    cells = {name: (matrix[0, 1], matrix[1, 0]) for name, matrix in found.items()}
    assert cells["las_intersection"] == cells["sender_report"] == (1, 0)
    assert cells["las_union"] == cells["receiver_report"] == (1, 1)
    assert np.isnan([found["las_union"][0, 2], found["las_intersection"][1, 2]]).all()


def test_exactly_half_is_a_consensus_and_ones_own_vote_is_left_out():
    css = css_of([network(4, [(2, 3)]), network(4, []), UNANSWERED])
    assert aggregations.consensus(css)[2, 3] == 1
    assert aggregations.consensus_of_others(css)[:, 2, 3].tolist() == [0, 1, 1]


def test_romney_batchelder_finds_what_a_reluctant_majority_hides():
    rng = np.random.default_rng(0)
    truth = random_network(rng, 14)
    css = css_of([truth * random_network(rng, 14, 0.45) for _ in range(14)])
    assert np.nansum(aggregations.consensus(css)) < 0.7 * np.nansum(truth)
    assert np.array_equal(aggregations.romney_batchelder(css), truth, equal_nan=True)


@pytest.mark.parametrize("view", [PATH, network(4, []), 1 - network(4, []), UNANSWERED])
def test_a_unanimous_view_is_every_aggregation(view):
    for matrix in aggregations.aggregations(css_of([view] * 4)).values():
        assert np.array_equal(matrix, view, equal_nan=True)


def test_biases_by_hand():
    inflated = network(4, [(0, 1), (1, 2), (2, 3), (0, 2), (0, 3)])
    found = biases.biases(css_of([inflated, PATH, PATH, PATH]), PATH)
    first = {name: values[0] for name, values in found.items()}
    assert (first["own_degree_rank"], first["degree_rank_by_others"]) == (1.5, 3.5)
    assert first["ego_bias"] == first["ego_bias_vs_truth"] == 2
    assert first["density_bias"] == pytest.approx(2 / 6)
    assert (first["transitivity"], first["true_transitivity"]) == (0.75, 0)
    assert first["false_alarms_common_neighbour"] == 0.5
    assert first["false_alarms_no_common_neighbour"] == 1
    assert np.isnan(first["reciprocity"])


def test_shapes_agree_with_networkx_and_thinning_scales_closure():
    rng = np.random.default_rng(1)
    mutual, directed = random_network(rng, 12), random_network(rng, 12, is_directed=True)
    closure = nx.transitivity(nx.Graph(np.nan_to_num(mutual)))
    assert biases.transitivity(mutual) == pytest.approx(closure)
    returned = nx.reciprocity(nx.DiGraph(np.nan_to_num(directed)))
    assert biases.reciprocity(directed) == pytest.approx(returned)
    halved = biases.at_density(mutual, aggregations.density(mutual) / 2)
    assert biases.transitivity(halved) == pytest.approx(closure / 2)
    assert aggregations.density(biases.at_density(mutual, np.array(0.8))) == pytest.approx(0.8)


def test_distance_is_to_the_nearer_member():
    truth = network(7, [(0, 1), (1, 2), (2, 3), (3, 4)])
    pairs = {key: one.n_pairs[0] for key, one in biases.by_distance(css_of([truth]), truth).items()}
    assert pairs == {"0": 6, "1": 5, "2": 4, "3+": 5, "unreachable": 1}


def test_agreement_by_hand():
    found = agreement(css_of([PATH, PATH, 1 - PATH, UNANSWERED]), ALL)
    assert (found["n_couples"], found["n_identical_respondents"]) == (3, 2)
    assert (found["mean_agreement"], found["mean_pairwise_mcc"]) == pytest.approx((1 / 3, -1 / 3))


def test_the_interval_is_the_one_that_other_tables_use():
    usual = mean_of({"a": 0.1, "b": 0.5, "c": None, "d": 0.6}).estimate(high=1)
    cells = mean_cells("x", np.array([0.1, 0.5, np.nan, 0.6]), high=1)
    assert list(cells.values()) == pytest.approx([usual.value, usual.low, usual.high, 1])
