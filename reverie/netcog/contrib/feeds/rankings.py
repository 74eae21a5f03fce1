"""What a ranking is given, and the built-in ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from math import copysign, log10
from operator import attrgetter

import numpy as np
from more_itertools import chunked, roundrobin

from netcog import ext
from netcog.contrib.feeds.board import STEPS_PER_HOUR, Post

_FIRST_SECOND, _SECONDS_PER_DECADE_OF_SCORE = 1_134_028_003, 45_000
_HALF_LIFE_HOURS = 6
_FOLLOWED_IN_A_ROW, _SUGGESTED_IN_A_ROW = 3, 2


@dataclass(frozen=True)
class Reader:
    name: str
    on: str
    """ "feed" or "forum"."""
    follows: frozenset[str]
    chance: ext.Chance
    _profile: str
    _town: ext.Context

    def hours_old(self, post: Post) -> float:
        return (self._town.step - post.step) / STEPS_PER_HOUR

    def interest(self, posts: Sequence[Post]) -> list[float]:
        """For each post, the cosine of its words with the reader's biography and latest post."""
        return self._town.similarities(self._profile, [post.text for post in posts])


def hot_score(post: Post) -> float:
    """Reddit's: ten times the score is worth being twelve and a half hours newer."""
    return _hot(post.likes - post.dislikes, post.seconds)


@lru_cache(maxsize=4096)
def _hot(score: int, seconds: int) -> float:
    order = copysign(log10(max(abs(score), 1)), score)
    return round(order + (seconds - _FIRST_SECOND) / _SECONDS_PER_DECADE_OF_SCORE, 7)


@ext.ranking
def hot(posts: list[Post], reader: Reader) -> list[Post]:
    """By hot score, the same for everyone."""
    return sorted(posts, key=lambda post: (hot_score(post), post.id), reverse=True)


@ext.ranking
def chronological(posts: list[Post], reader: Reader) -> list[Post]:
    """Newest first. On the feed, only from those followed."""
    return [post for post in posts if reader.on != "feed" or post.author in reader.follows]


@ext.ranking
def recommended(posts: list[Post], reader: Reader) -> Iterator[Post]:
    """The three most liked from those followed, then two by interest and age, and so on."""
    followed = [one for one in posts if one.author in reader.follows]
    followed.sort(key=attrgetter("likes"), reverse=True)
    others = [one for one in posts if one.author not in reader.follows]
    hours = (reader._town.step - np.array([post.step for post in others])) / STEPS_PER_HOUR
    # A cosine can be below 0, where age would count in a post's favour.
    worth = (1 + np.array(reader.interest(others))) * 0.5 ** (hours / _HALF_LIFE_HOURS)
    suggested = map(others.__getitem__, (-worth.round(9)).argsort(kind="stable").tolist())
    in_runs = chunked(followed, _FOLLOWED_IN_A_ROW), chunked(suggested, _SUGGESTED_IN_A_ROW)
    return chain.from_iterable(roundrobin(*in_runs))


BUILT_IN = frozenset(one.__name__ for one in (hot, chronological, recommended))
