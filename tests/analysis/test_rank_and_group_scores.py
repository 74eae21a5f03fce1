"""Ranks, groups and self-position beside their chance levels."""

import math
from itertools import combinations
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy.stats import kendalltau, rankdata
from sklearn.metrics import adjusted_rand_score

from analysis.folders import (
    ANN,
    BOB,
    CAT,
    DAN,
    PATH_ORDER,
    ROSTER,
    Folder,
    cells_of,
    computed,
    failed,
    filled_in,
    groups,
    ranking,
)
from netcog_analysis.measures.groups import adjusted_rand
from netcog_analysis.measures.own_ties import ego_graph, ego_rank
from netcog_analysis.measures.partitions import Communities, modularity
from netcog_analysis.measures.rank_tests import TrueOrder
from netcog_analysis.measures.ranks import shared_ranks, tau_b, true_scores
from netcog_analysis.stats.relabelling import Relabellings
from netcog_analysis.tables.group_scores import group_notes, group_tables
from netcog_analysis.tables.rank_scores import rank_tables

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)
small = st.integers(0, 3)
NAMES = "abcdefghijkl"


def central(order):
    return ranking("centrality_rank", order)


@seeded
@given(st.lists(st.tuples(small, small), min_size=2, max_size=9))
def test_tau_b_is_scipys_under_every_relabelling(pairs):
    said, true = map(np.array, zip(*pairs, strict=True))
    names, relabellings = NAMES[: len(pairs)], Relabellings(len(pairs), 3, seed=1)
    scores = dict(zip(names, true.tolist(), strict=True))
    tested = TrueOrder(names, scores, relabellings).tau_b(dict(zip(names, said, strict=False)))
    assert list(shared_ranks(scores).values()) == list(rankdata(-true))
    if min(len(set(said)), len(set(true))) < 2:
        assert tested is tau_b(pairs) is None
    else:
        expected = [kendalltau(said, true[order]).statistic for order in relabellings.orders]
        assert [tested.value, *tested.draws] == approx(expected)
        assert tau_b(pairs) == approx(expected[0])


@seeded
@given(st.lists(st.tuples(small, small, small), min_size=2, max_size=9))
def test_ari_under_every_relabelling_is_scikit_learns(triples):
    said, *starts = map(np.array, zip(*triples, strict=True))
    names, relabellings = NAMES[: len(said)], Relabellings(len(said), 2, seed=1)
    communities = Communities(names, np.array(starts))
    assert communities.stability == approx(adjusted_rand_score(*starts))
    tested = communities.mean_ari(dict(zip(names, said, strict=True)), relabellings)
    trivial = {len(set(said))} & {1, len(said)}
    defined = [start for start in starts if len(set(start)) not in trivial]
    if not defined:
        assert tested is adjusted_rand(said, starts[0]) is None
        return
    each = [[adjusted_rand_score(said, s[order]) for s in defined] for order in relabellings.orders]
    assert [tested.value, *tested.draws] == approx(np.mean(each, axis=1))
    assert adjusted_rand(said, defined[0]) == approx(each[0][0])


def test_modularity_is_networkxs():
    graph = nx.karate_club_graph()
    halves = [set(range(17)), set(range(17, 34))]
    found = modularity(nx.to_numpy_array(graph), np.arange(34) // 17)
    assert found == approx(nx.community.modularity(graph, halves))


def test_true_ties_are_never_broken_by_name(path_town):
    answers = {ANN: central(PATH_ORDER), BOB: central((CAT, BOB, DAN, ANN)), CAT: central(ROSTER)}
    answers |= {DAN: filled_in(central(PATH_ORDER))}
    path_town.wave("w", 100, answers)
    tables = rank_tables(path_town.scorer())
    best = 4 / math.sqrt(6 * 4)
    for name in (ANN, BOB):
        row = computed(tables, "scores_ranks", respondent=name)
        assert cells_of(row, "tau_b tau_b_best top1 top1_chance top3") == approx(
            [best, best, 1, 0.5, 1]
        )
        assert row["tau_b_p"] == approx(4 / 24, abs=0.04)
        assert row["top3_chance"] == approx(5 / 6, abs=0.02)
    assert cells_of(computed(tables, "scores_ranks", respondent=CAT), "tau_b top1") == [0, 0]
    unscored = computed(tables, "scores_ranks", respondent=DAN)
    assert cells_of(unscored, "tau_b top1 n_missing") == [None, None, 4]
    summary = computed(tables, "scores_ranks_summary")
    assert cells_of(
        summary, "tau_b n_failed coverage tau_b_n_undefined betweenness_degree_correlation"
    ) == approx([2 * best / 3, 1, 0.75, 1, 1])


def test_top_three_gives_equals_only_the_open_places():
    scores = dict(zip("abcde", (5, 4, 1 + 1e-12, 1, 1), strict=True))
    order = TrueOrder("abcde", scores, Relabellings(5, 0, seed=0))
    assert order.top(3, {"c": 1, "d": 2, "e": 3}).value == approx(1 / 3)
    assert order.top(3, {"a": 1, "b": 2, "e": 3}).value == 1
    assert order.top(3, {"a": 1, "b": 2}) is None
    assert order.top(1, {"a": 1}).p is None


def test_a_partial_ranking_is_permuted_among_its_own_names():
    order = TrueOrder("abcd", {"a": 1, "b": 9, "c": 2, "d": 3}, Relabellings(4, 999, seed=0))
    tested = order.tau_b({"a": 1, "c": 2, "d": 3})
    assert (tested.value, tested.p) == approx((1, 1 / 6), abs=0.04)


def test_copies_of_one_answer_are_no_more_significant_than_the_one(path_town):
    path_town.wave("w", 100, dict.fromkeys(ROSTER, central(PATH_ORDER)))
    tables = rank_tables(path_town.scorer())
    one = computed(tables, "scores_ranks", respondent=ANN)
    assert computed(tables, "scores_ranks_summary")["tau_b_p"] == one["tau_b_p"] > 0.1


def test_self_position_is_scored_on_those_who_answered(path_town):
    rows = {name: [("self_position", "", "", n, 0)] for name, n in {ANN: 1, BOB: 4, CAT: 5}.items()}
    path_town.wave("w", 100, {**rows, DAN: [("self_position", "", "", 3, 1)]})
    row = computed(rank_tables(path_town.scorer()), "scores_self_position")
    assert cells_of(row, "tau_b n_failed coverage") == approx([2 / math.sqrt(6), 1, 0.75])
    assert row["tau_b_p"] == approx(1 / 3, abs=0.05)


def test_two_cliques_and_an_isolate_are_a_stable_truth(tmp_path):
    folder = Folder(tmp_path, NAMES[:9])
    cliques = (NAMES[:4], NAMES[4:8])
    folder.truth(100, [(10, pair) for clique in cliques for pair in combinations(clique, 2)])
    answers = {"a": groups(*cliques, "i"), "b": groups(NAMES[:9]), "c": filled_in(groups("abc"))}
    folder.wave("w", 100, answers)
    scorer = folder.scorer(windows=[50])
    tables = group_tables(scorer)
    rows = [computed(tables, "scores_groups", respondent=one, window_steps=None) for one in "abc"]
    assert [row["ari"] for row in rows] == approx([1, 0, None])
    assert rows[0]["ari_p"] < 0.02
    truth = computed(tables, "truth_stability", window_steps=None)
    assert cells_of(truth, "n_isolates mean_n_communities mean_pairwise_ari modularity") == approx(
        [1, 3, 1, 0.5]
    )
    assert truth["community_truth"] == "stable"
    assert truth["modularity_rewired"] < 0.35
    quiet = computed(tables, "scores_groups_summary", window_steps=50)
    assert cells_of(quiet, "ari ari_n_undefined community_truth") == [None, 3, "no_ties"]
    assert group_notes(scorer) == [
        "At step 100 there is no community truth to score in the last 50 steps: nobody talked."
    ]


def test_a_ring_has_no_community_truth(tmp_path):
    folder = Folder(tmp_path, NAMES)
    folder.truth(100, [(10, (NAMES[place - 1], name)) for place, name in enumerate(NAMES)])
    folder.wave("w", 100, {"a": groups(NAMES[:6], NAMES[6:])})
    [note] = group_notes(folder.scorer())
    assert note.endswith("the Louvain starts disagree.")


@pytest.mark.parametrize("roster", [ROSTER, (ANN, BOB)])
def test_when_everyone_fails_only_the_counts_are_given(tmp_path, roster):
    folder = Folder(tmp_path, roster)
    folder.truth(100, [(10, (ANN, BOB))])
    folder.wave("w", 100, dict.fromkeys(roster, failed(folder.everything([], roster, 3))))
    scorer = folder.scorer()
    tables = rank_tables(scorer) + group_tables(scorer)
    for row, score in (
        (computed(tables, "scores_ranks_summary", question_type="bridge_rank"), "tau_b"),
        (computed(tables, "scores_self_position"), "tau_b"),
        (computed(tables, "scores_groups_summary"), "ari"),
    ):
        assert cells_of(row, f"{score} {score}_p n_failed coverage") == [None, None, len(roster), 0]


@given(
    talks=st.sets(st.sampled_from(list(combinations(ROSTER, 2)))),
    question=st.sampled_from(["centrality_rank", "bridge_rank"]),
)
def test_the_shortcut_to_egos_rank_is_the_rank_in_egos_graph(talks, question):
    wave, talks = SimpleNamespace(roster=ROSTER), dict.fromkeys(talks, 1)
    ranks = shared_ranks(true_scores(ego_graph(wave, talks, ANN), question))
    assert [ego_rank(wave, talks, ANN, question, name) for name in ROSTER[1:]] == [
        ranks[name] for name in ROSTER[1:]
    ]
