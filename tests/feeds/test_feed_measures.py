import numpy as np
import pytest

from netcog.contrib.feeds.board import Tally
from netcog.contrib.feeds.measures import attention, echo, herding


@pytest.mark.parametrize(
    ("readings", "gini", "top"),
    [([3] * 10, 0, 0.1), ([0] * 9 + [7], 0.9, 1), ([4, 1, 3, 2], 0.25, 0.4), ([0, 0], None, None)],
)
def test_attention_is_as_worked_out_by_hand(readings, gini, top):
    assert attention(readings) == {"attention_gini": gini, "attention_top_tenth": top}


def test_two_closed_camps_are_an_echo_chamber_and_fame_alone_is_not():
    leanings, senders = np.repeat([-1.0, 1.0], 50), np.repeat(np.arange(100), 5)
    within = senders // 50 * 50 + (senders + np.tile(np.arange(1, 6), 100)) % 50
    camps = echo(leanings, senders, within, 0)
    assert camps["echo_excess"] == pytest.approx(1, abs=0.05)
    assert camps["echo_z"] > 10
    # One camp gets most of the follows, from both camps alike.
    fame, draw = np.repeat([0.018, 0.002], 50), np.random.default_rng(0)
    scores = [
        echo(leanings, senders, draw.choice(100, 500, p=fame), n)["echo_z"] for n in range(60)
    ]
    assert abs(np.mean(scores)) < 0.4
    assert np.mean(np.abs(scores) > 2) < 0.15


def test_herding_is_as_worked_out_by_hand():
    found = herding({1: Tally(4, 10, 4, 3), 0: Tally(5, 10, 4, 2), -1: Tally(2, 1, 2, 0)})
    assert found == {
        **{"herding": 2, "like_effect": 0.5, "dislike_effect": -1.5},
        **{"final_liked": 3.5, "final_untouched": 2, "final_disliked": -0.5},
        **{"score_rise": 0.25, "first_like_rise": pytest.approx((3 / 4) / (3 / 5) - 1)},
    }
    assert set(herding({}).values()) == {None}
