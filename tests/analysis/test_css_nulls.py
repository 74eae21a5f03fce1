"""The null models: that they draw what they claim to, and keep their false-positive rate."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.css_cases import css_of, network, random_network
from netcog_analysis.stats.confusion import ALL, OWN, PAIR_SCOPES, THIRD_PARTY, confusion
from netcog_analysis.stats.nulls import QAP, REWIRED, Nulls, p_value
from netcog_analysis.stats.rewiring import rewirings

CASES = (st.integers(0, 10**6), st.booleans(), st.sampled_from([0, 0.2]))


def test_p_counts_equals_and_skips_undefined_draws():
    draws = np.array([[0.3 - 1e-15, 0], [0.1, 0], [np.nan, 0], [0.2, 0]])
    assert p_value(np.array([0.3, np.nan]), draws) == pytest.approx([2 / 4, np.nan], nan_ok=True)


@settings(max_examples=15)
@given(*CASES)
def test_qap_equals_relabelling_and_rescoring(seed, is_directed, missing):
    rng = np.random.default_rng(seed)
    truth, *views = (random_network(rng, 7, 0.5, is_directed, missing) for _ in range(4))
    css, nulls = css_of(views, is_directed), Nulls(truth, 4, seed)
    tests = nulls.test(css)

    def mcc(order, scope):
        return pytest.approx(confusion(css, truth[np.ix_(order, order)], scope).mcc, nan_ok=True)

    for draw, order in enumerate(nulls._orders):
        for scope in PAIR_SCOPES:
            assert tests[QAP, scope].shared[draw] == mcc(order, scope)
        for k in range(3):
            held = np.where(order == k, order[k], order)
            held[k] = k
            for scope in (OWN, THIRD_PARTY):
                expected = mcc(held, scope).expected[k]
                assert tests[QAP, scope].each[draw, k] == pytest.approx(expected, nan_ok=True)


@settings(max_examples=25)
@given(*CASES, st.sampled_from([0, 0.3, 0.8, 1]))
def test_rewirings_keep_degrees_reciprocity_and_unknown_pairs(seed, is_directed, missing, density):
    rng = np.random.default_rng(seed)
    truth = random_network(rng, 8, density, is_directed, missing)
    tied, drawn = truth == 1, rewirings(truth, 5, rng)
    assert (drawn.sum(axis=1) == tied.sum(axis=0)).all()
    assert (drawn.sum(axis=2) == tied.sum(axis=1)).all()
    assert ((drawn & drawn.mT).sum(axis=(1, 2)) == (tied & tied.T).sum()).all()
    assert not (drawn & np.isnan(truth)).any()


def test_rewirings_are_uniform():
    """Six people can be paired off in 15 ways."""
    drawn = rewirings(network(6, [(0, 1), (2, 3), (4, 5)]), 3000, np.random.default_rng(0))
    seen = Counter(one.tobytes() for one in drawn)
    assert len(seen) == 15
    assert all(150 < times < 250 for times in seen.values())


@pytest.mark.parametrize("answer_alike", [False, True])
def test_respondents_who_know_nothing_beat_the_nulls_one_time_in_twenty(answer_alike):
    trials, rng, rejections = 200, np.random.default_rng(0), Counter()
    for trial in range(trials):
        views = [random_network(rng, 8) for _ in range(8)]
        css = css_of(views[:1] * 8 if answer_alike else views)
        for key, test in Nulls(random_network(rng, 8), 39, trial).test(css).items():
            rejections[key] += test.p_mean <= 0.05
    assert 0 < max(rejections.values()) <= 0.08 * trials


def test_knowing_who_is_popular_beats_qap_but_not_the_rewirings():
    rng = np.random.default_rng(2)
    reach = np.linspace(0.05, 1, 20) ** 1.5
    truth = random_network(rng, 20, np.outer(reach, reach))
    popular = random_network(rng, 20, np.outer(reach, reach) > 0.3)
    nulls = Nulls(truth, 199, 0)
    guessing, knowing = (nulls.test(css_of([view] * 20)) for view in (popular, truth))
    assert guessing[QAP, THIRD_PARTY].p_mean == 1 / 200
    assert guessing[REWIRED, THIRD_PARTY].p_mean > 0.05
    assert knowing[REWIRED, THIRD_PARTY].p_mean == 1 / 200


def test_truths_that_differ_by_perceiver_share_their_relabellings():
    rng = np.random.default_rng(0)
    truth, *views = (random_network(rng, 7) for _ in range(4))
    one, each = (Nulls(t, 20, 0).test(css_of(views)) for t in (truth, np.stack([truth] * 3)))
    assert np.array_equal(one[QAP, ALL].shared, each[QAP, ALL].shared, equal_nan=True)
    assert (REWIRED, ALL) not in each
