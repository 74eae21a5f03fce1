import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import permutation_test

from netcog_analysis.stats import sign_flip
from netcog_analysis.stats.holm_and_power import holm, replicates_for_power
from netcog_analysis.stats.sign_flip import infer

few = settings(max_examples=40, deadline=None)


def exact_p(ds):
    patterns = list(product((1, -1), repeat=len(ds)))
    sums = (sum(map(math.prod, zip(signs, ds, strict=True))) for signs in patterns)
    return Fraction(sum(abs(one) >= abs(sum(ds)) for one in sums), len(patterns))


def normal(n, mean=0.4):
    return list(np.random.default_rng(n).normal(mean, 1, n))


@few
@given(st.lists(st.integers(-6, 6), min_size=1, max_size=9), st.sampled_from([1, 10, 14, 1e9]))
def test_p_is_that_of_whole_number_arithmetic_whatever_the_rounding(ds, divisor):
    assert infer([d / divisor for d in ds]).p == exact_p(ds)


@few
@given(st.lists(st.integers(-99, 99), min_size=2, max_size=8))
def test_p_is_scipys(ds):
    theirs = permutation_test((np.array(ds, float),), np.sum, permutation_type="samples")
    assert infer(ds).p == pytest.approx(theirs.pvalue)


@few
@given(st.lists(st.integers(-3, 9), min_size=6, max_size=20))
def test_the_interval_excludes_zero_just_when_the_test_rejects(ds):
    found = infer([d / 14 for d in ds])
    assert (found.low > 0 or found.high < 0) == (found.p <= 0.05)


@pytest.mark.parametrize("n", [6, 9, 19, 40])
def test_the_interval_ends_where_the_test_begins_to_reject(n):
    ds = normal(n)
    found = infer(ds)
    for end, outward in ((found.low, -1e-6), (found.high, 1e-6)):
        assert infer([d - end - outward for d in ds]).p <= 0.05
        assert infer([d - end + outward for d in ds]).p > 0.05


@pytest.mark.parametrize("n", [18, 26])
def test_meeting_in_the_middle_gives_the_binomial_p_of_equal_sizes(n):
    found = infer([0.1] * (n - 5) + [-0.1] * 5)
    assert found.p == 2 * sum(math.comb(n, k) for k in range(6)) / 2**n
    assert found.p_method == "exact"


def test_many_replicates_are_sampled_the_same_way_in_any_order(monkeypatch):
    ds = normal(27, 0.2)
    sampled = infer(ds)
    assert sampled.p_method == "monte_carlo"
    assert infer(ds[::-1]) == sampled
    assert infer([1.0] * 60).p == 1 / (sign_flip.DRAWS + 1)
    monkeypatch.setattr(sign_flip, "MOST_EXACT", 27)
    exact = infer(ds)
    assert (sampled.p, sampled.low, sampled.high) == pytest.approx(
        (exact.p, exact.low, exact.high), abs=0.01
    )


def test_few_or_equal_replicates():
    assert infer([]).p is None
    assert (infer([2]).estimate, infer([2]).p, infer([2]).low) == (2, 1, None)
    three = infer([1, 2, 3])
    assert (three.p, three.interval_method) == (0.25, "t")
    assert three.high == pytest.approx(2 + 4.3027 / math.sqrt(3), abs=1e-4)
    six = infer([1, 2, 3, 4, 5, 6])
    assert (six.p, six.low, six.high, six.interval_method) == (1 / 32, 1, 6, "sign_flip")
    for n in (8, 20, 30):
        nothing = infer([0.0] * n)
        assert (nothing.p, nothing.low, nothing.high) == (1, 0, 0)


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.6]) == [1, 1]
    assert holm([]) == []


@pytest.mark.parametrize(
    ("effect", "sd", "needed"),
    [(1, 1, 10), (-1, 2, 34), (0.2, 1, 199), (1.6, 1, 7), (2, 1, 6), (1, 0, 6)],
)
def test_replicates_for_power(effect, sd, needed):
    assert replicates_for_power(effect, sd) == needed


@pytest.mark.parametrize(("effect", "sd"), [(0, 1), (0, 0), (1e-12, 1)])
def test_no_number_of_replicates_finds_no_effect(effect, sd):
    assert replicates_for_power(effect, sd) is None


def test_the_sign_flip_test_has_about_the_power_promised():
    draws = np.random.default_rng(0).normal(1, 1, (600, replicates_for_power(1, 1)))
    assert np.mean([infer(list(ds)).p <= 0.05 for ds in draws]) == pytest.approx(0.8, abs=0.05)
