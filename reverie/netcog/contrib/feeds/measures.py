"""The measures that take a pass over a whole platform: attention, echo chambers and herding."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from netcog import ext
from netcog.contrib.feeds.board import Board, Post, Tally
from netcog.contrib.inequality import gini

_REWIRINGS = 20
_PLACES = 6
_TREATMENTS = {1: "liked", 0: "untouched", -1: "disliked"}
COUNTS = (
    "looks",
    "posts",
    "comments",
    "reposts",
    "refused",
    "largest_scale",
    "largest_depth",
    "largest_breadth",
)

Measures = dict[str, float | None]


def hourly(board: Board, town: ext.Context) -> Measures:
    each = ((name, board.accounts[name]) for name in town.people)
    accounts = {name: one for name, one in each if not one.is_banned}
    place = {name: at for at, name in enumerate(accounts)}
    tied = (one.follows if board.name == "feed" else one.replied_to for one in accounts.values())
    ties = [[place[other] for other in others if other in place] for others in tied]
    senders = np.repeat(np.arange(len(ties)), [*map(len, ties)])
    receivers = np.array([other for others in ties for other in others], dtype=np.intp)
    leanings = np.array([town.opinion(name).leaning for name in accounts])
    seed = town.chance().between(0, 2**32 - 1, "rewiring")
    found = herding(tallied(board.retired, board.posts.values())) if board.plant_votes else {}
    found |= attention([one.readings for one in accounts.values()])
    found |= echo(leanings, senders, receivers, seed)
    return {name: one and round(float(one), _PLACES) for name, one in found.items()}


def unmeasured(board: Board) -> Measures:
    nobody = np.zeros(0, dtype=np.intp)
    of_votes = herding({}) if board.plant_votes else {}
    return of_votes | attention([]) | echo(np.zeros(0), nobody, nobody, 0)


def attention(readings: Sequence[int]) -> Measures:
    """How unequally people are read: Gini's coefficient, and the share of the most read tenth."""
    rising, count, total = sorted(readings), len(readings), sum(readings)
    return {
        "attention_gini": gini(rising),
        "attention_top_tenth": _ratio(sum(rising[-max(count // 10, 1) :]), total),
    }


def echo(
    leanings: NDArray[np.float64], senders: NDArray[np.intp], receivers: NDArray[np.intp], seed: int
) -> Measures:
    """The correlation of leanings across ties, against networks with the same degrees."""

    def correlation(others: NDArray[np.intp]) -> float:
        is_tie = senders != others  # A rewiring can tie someone to themselves.
        ends = leanings[senders[is_tie]], leanings[others[is_tie]]
        if is_tie.sum() < 3 or not all(map(np.ptp, ends)):
            return float("nan")
        return float(np.corrcoef(*ends)[0, 1])

    # Unlike its successor, this generator will give the same draws in every release of NumPy.
    rewire = np.random.RandomState(seed).permutation
    observed, *drawn = map(
        correlation, (receivers, *(rewire(receivers) for _ in range(_REWIRINGS)))
    )
    null = [one for one in drawn if np.isfinite(one)]
    if len(null) < 2 or not np.isfinite(observed):
        return {"echo_excess": None, "echo_z": None}
    excess = observed - float(np.mean(null))
    return {"echo_excess": excess, "echo_z": _ratio(excess, round(float(np.std(null, ddof=1)), 9))}


def tallied(before: Mapping[int, Tally], posts: Iterable[Post]) -> dict[int, Tally]:
    tallies = {vote: replace(tally) for vote, tally in before.items()}
    for post in posts:
        if post.planted is not None:
            tally = tallies.setdefault(post.planted, Tally())
            tally.posts += 1
            tally.score += sum(post.votes.values())
            tally.read += bool(post.first_reader)
            tally.first_likes += post.votes.get(post.first_reader) == 1
    return tallies


def herding(tallies: Mapping[int, Tally]) -> Measures:
    """All leave out the planted vote, but for the mean scores that are named `final_`."""
    each = {vote: tallies.get(vote, Tally()) for vote in _TREATMENTS}
    scores = {vote: _ratio(one.score, one.posts) for vote, one in each.items()}
    # Dividing by a small count would show a rise where there is none. Adding 1 cancels that.
    usual = (each[0].first_likes + 1) / (each[0].read + 1) if each[0].read else None

    def less(one: float | None, other: float | None) -> float | None:
        return None if one is None or other is None else one - other

    return {
        "herding": less(scores[1], scores[-1]),
        "like_effect": less(scores[1], scores[0]),
        "dislike_effect": less(scores[-1], scores[0]),
        **{f"final_{name}": less(scores[vote], -vote) for vote, name in _TREATMENTS.items()},
        "score_rise": _ratio(less(scores[1], scores[0]), max(scores[0] or 0, 0)),
        "first_like_rise": _ratio(less(_ratio(each[1].first_likes, each[1].read), usual), usual),
    }


def _ratio(part: float | None, whole: float | None) -> float | None:
    return part / whole if part is not None and whole else None
