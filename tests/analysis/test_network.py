from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from netcog_analysis.base import network
from netcog_analysis.base.vocabulary import CUMULATIVE, RECENT
from netcog_analysis.measures.network_shape import cohesion, describe, position


def graph_of(roster, *ties):
    return network.tie_graph(list(roster), {tuple(tie): 1 for tie in ties})


def test_isolates_count_in_the_scale_of_betweenness():
    assert network.betweenness(graph_of("abc", "ab", "bc"))["b"] == 1
    assert network.betweenness(graph_of("abcde", "ab", "bc"))["b"] == pytest.approx(1 / 6)


def test_the_cumulative_hub_is_met_first_and_the_recent_one_comes_first_by_name():
    graph = graph_of("abcde", "ae", "bc", "bd", "ce")  # b, c and e have two ties each
    assert network.hub(graph) == describe(graph, CUMULATIVE)["hub"] == "e"
    assert describe(graph, RECENT)["hub"] == "b"


def test_equal_brokers_go_by_name_and_a_triangle_has_none():
    assert network.broker(graph_of("abcd", "ac", "bc", "bd")) == "b"
    assert network.broker(graph_of("abc", "ab", "ac", "bc")) is None


def test_a_town_without_ties():
    graph = network.tie_graph("abc", {("a", "b"): 0})
    assert (network.hub(graph), network.broker(graph), network.modularity(graph)) == (None,) * 3
    assert network.communities(graph) == [["a"], ["b"], ["c"]]
    assert list(cohesion(graph).values()) == [0.0, 0.0, None, 0, None, None]
    measures = describe(graph, CUMULATIVE)
    assert (measures["hub_eq_broker"], measures["top3_degree"]) == (0, "")
    assert measures["betweenness_top_share"] is measures["diameter_reachable"] is None


def test_communities_follow_the_counts():
    ring = {("a", "b"): 1, ("b", "c"): 9, ("c", "d"): 1, ("a", "d"): 9}
    graph = network.tie_graph("abcd", ring)
    assert network.communities(graph) == [["a", "d"], ["b", "c"]]
    assert network.modularity(graph) == pytest.approx(18 / 20 - 2 * 0.5**2)


def test_a_triangle_with_a_tail_and_an_isolate():
    graph = graph_of("abcde", "ab", "ac", "bc", "cd")
    measures = describe(graph, CUMULATIVE)
    assert measures["top3_degree"] == "c=3; a=2; b=2"
    assert measures["top3_betweenness"] == "c=0.3333"
    assert measures["reachable_pair_fraction"] == 0.6
    assert measures["mean_reachable_shortest_path_length"] == pytest.approx(8 / 6)
    assert (measures["component_count"], measures["bridge_edge_count"]) == (2, 1)
    assert position(graph, "c")["incident_bridge_edges"] == 1
    assert position(graph, "d")["betweenness_rank"] == 4


@given(st.dictionaries(st.sampled_from(list(combinations("abcdefg", 2))), st.integers(0, 4)))
def test_the_order_in_which_counts_are_given_changes_nothing(counts):
    flipped = {pair[::-1]: count for pair, count in reversed(counts.items())}
    one, other = network.tie_graph("abcdefg", counts), network.tie_graph("abcdefg", flipped)
    for measure in (network.hub, network.betweenness, network.communities, network.modularity):
        assert measure(one) == measure(other)
