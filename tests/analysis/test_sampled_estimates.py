"""The estimator against every possible sample of a tiny town, and many of a larger one."""

import statistics
from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netcog.core.chance import Key
from netcog.survey.sampling import Network, covering, draw_design, is_drawn_from
from netcog_analysis.base import network
from netcog_analysis.data.sample_design import Draw, Stratum
from netcog_analysis.stats.sample_estimates import share
from netcog_analysis.stats.sample_totals import Frame


def town(n, seed=0):
    """Circles of six, with a few ties between them."""
    graph = nx.relaxed_caveman_graph(n // 6, 6, 0.15, seed=seed)
    names = [f"P{node:03}" for node in sorted(graph)]
    return Network(names, [(names[min(e)], names[max(e)]) for e in graph.edges if e[0] != e[1]])


def answer(respondent, pair):
    return Key(0, "", respondent, "", 0).unit(str(pair))


def test_over_all_samples_of_people_the_total_and_its_variance_are_exactly_unbiased():
    far_ties, totals, variances = (("a", "v"), ("b", "w"), ("v", "w")), [], []
    for near, far, ties in product(
        combinations("abcde", 4), combinations("vwxyz", 4), combinations(far_ties, 2)
    ):
        strata = (Stratum("certain", 1, ("k",)), Stratum("near", 5, near), Stratum("far", 5, far))
        frame = Frame([Stratum("named", 1, ("k",))], {"k": Draw(strata, 3, ties, far_ties)})
        totals.append(frame.total(frame.of(answer)))
        variances.append(frame.variance(frame.of(answer))[0])
    everything = sum(answer("k", pair) for pair in combinations("abcdekvwxyz", 2))
    assert statistics.mean(totals) == pytest.approx(everything)
    assert statistics.mean(variances) == pytest.approx(statistics.pvariance(totals))


def test_over_all_samples_of_respondents_they_are_too():
    draw, totals, variances = Draw((Stratum("certain", 3, ("a", "b", "c")),)), [], []
    for drawn in combinations("vwxyz", 3):
        frame = Frame([Stratum("other", 5, drawn)], dict.fromkeys(drawn, draw))
        totals.append(frame.total(frame.of(answer)))
        variances.append(frame.variance(frame.of(answer))[0])
    everything = sum(answer(who, pair) for who in "vwxyz" for pair in combinations("abc", 2))
    assert statistics.mean(totals) == pytest.approx(everything)
    assert statistics.mean(variances) == pytest.approx(statistics.pvariance(totals))


def test_a_hit_rate_that_falls_with_distance_is_recovered_and_its_intervals_cover_it():
    net = town(60)
    ties, contacts = set(net.ties), {name: net.contacts_of([name]) for name in net.roster}
    known = {
        (who, pair)
        for who, pair in product(net.roster, ties)
        if answer(who, pair) < (0.05 if contacts[who].isdisjoint(pair) else 0.7)
    }
    true, found, plain = len(known) / (60 * len(ties)), [], []
    for seed in range(60):
        design = draw_design(net, Key(seed, "", "", "sample", 0), 12, 16, ["P000"])
        frame = Frame(design.respondents, design.draws)
        said, tied = frame.of(lambda *about: about in known), frame.of(lambda _, p: p in ties)
        found.append(share(frame, said, tied == 1).estimate())
        plain.append(said.sum() / tied.sum())
    values = [one.value for one in found]
    assert abs(statistics.mean(values) - true) < 3 * statistics.stdev(values) / 60**0.5
    assert sum(one.low <= true <= one.high for one in found) >= 52
    assert statistics.median(one.high - one.low for one in found) < 7 * statistics.stdev(values)
    assert statistics.mean(plain) > 1.5 * true  # So the weights matter here.


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.sampled_from([6, 18, 48]), st.integers(0, 99), st.integers(16, 24))
def test_a_late_target_leaves_the_sample_as_it_was_and_the_weights_still_add_up(n, seed, people):
    net = town(n, seed)
    first = draw_design(net, Key(seed, "", "", "sample", 0), 6, people, ["P000"])
    later = covering(first, net, [net.roster[-1]])
    assert is_drawn_from(later, net)
    assert not is_drawn_from(later, Network(net.roster, []))
    assert later.respondents == first.respondents
    assert sum(later.weights.values()) == pytest.approx(n)
    for name, draw in later.draws.items():
        assert set(draw.listed) >= {*first.draws[name].listed, net.roster[-1]}
        assert len(draw.people) <= len(first.draws[name].people) + 1
        assert sum(draw.weights.values()) == pytest.approx(n)
        assert draw.weights[name] == draw.weights["P000"] == draw.weights[net.roster[-1]] == 1


def test_betweenness_in_a_large_town_is_that_of_networkx():
    net = town(204)
    graph = network.tie_graph([*net.roster, "Alone"], dict.fromkeys(net.ties, 2))
    expected = nx.betweenness_centrality(graph)
    assert np.allclose([*network.betweenness(graph).values()], [*expected.values()], atol=1e-12)
