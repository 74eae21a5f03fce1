"""Opening accounts with their first follows, and deciding when each person looks."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice
from math import log

from more_itertools import chunked, unique_everseen

from netcog import ext
from netcog.contrib.feeds.board import FOLLOWS, STEPS_PER_HOUR, STEPS_PER_MINUTE, Account, Board
from netcog.contrib.feeds.crowd import Crowd

_BY_HOUR = (2, 1, 0.5, 0.5, 0.5, 1, 3, 6, 7, 6, 5, 6, 8, 7, 5, 5, 6, 7, 8, 10, 11, 10, 8, 4)
"""How much of a day's looking falls in each hour. It is invented, with a peak in the evening."""
_LATEST_SHIFT = 2
_FAME_EXPONENT = 1.5
_MOST_OF_THE_OTHERS = 1 / 3
_DRAWS_FOR_A_FOLLOW = 10
"""The famous are drawn again and again, so the search for others must end somewhere."""
_NAMES_IN_A_MEMORY = 15


def open_accounts(board: Board, town: ext.Context, people: Sequence[str]) -> None:
    """Give an account to each of these people who has none."""
    if not (new := [name for name in people if name not in board.accounts]):
        return
    for name in new:
        draw = town.chance(name)
        shift = draw.between(-_LATEST_SHIFT, _LATEST_SHIFT, "shift")
        board.accounts[name] = Account(round(0.25 + 1.5 * draw.unit("keenness"), 3), shift)
    crowd = _crowd_of(town)
    given = crowd.follows if crowd and crowd.has_follows and board.follows else None
    # Pareto's law, so a few people get most of the followers.
    draws = (1 - town.chance(name).unit("fame") for name in people)
    fame = list(accumulate(round(draw ** (-1 / _FAME_EXPONENT), 6) for draw in draws))
    for name in new:
        chosen = _drawn(board, town, name, people, fame) if given is None else given.get(name, ())
        _start_following(board, town, name, [*dict.fromkeys(chosen)])
        for text in crowd.posts.get(name, ()) if crowd else ():
            board.waiting.append((name, text, ""))


def plan_hour(board: Board, town: ext.Context, people: Sequence[str]) -> None:
    """Decide who looks in each of the minutes that are left of this hour."""
    start = town.step - town.step % STEPS_PER_HOUR
    board.planned_until, board.due, hour = start + STEPS_PER_HOUR, {}, town.now.hour
    shares = [share * board.looks_per_day / sum(_BY_HOUR) for share in _BY_HOUR]
    for name in people:
        account, draw = board.accounts[name], town.chance(name)
        expected = account.keenness * shares[(hour - account.shift) % 24]
        count = int(expected + draw.unit("looks"))
        for minute in sorted({draw.between(0, 59, f"look {one}") for one in range(count)}):
            if (step := start + minute * STEPS_PER_MINUTE) >= town.step:
                board.due.setdefault(step, []).append(name)


def _crowd_of(town: ext.Context) -> Crowd | None:
    try:
        return town.system(Crowd)
    except ext.NetcogError:
        return None


def _drawn(
    board: Board, town: ext.Context, name: str, people: Sequence[str], fame: Sequence[float]
) -> Iterator[str]:
    """Those with whom they remember a bond, and then strangers in proportion to their fame."""
    if not board.follows:
        return
    claims = (claim for memory in town.memories(name) for claim in memory.claims)
    bonds = (one.people for one in claims if one.kind == "bond" and name in one.people)
    yield from (other for pair in bonds for other in pair if other in board.accounts)
    draw, mean = town.chance(name), min(board.follows, len(people) * _MOST_OF_THE_OTHERS)
    wanted = 1 + round(-max(mean - 1, 0) * log(1 - draw.unit("follows")))
    draws = (draw.unit(f"follow {number}") for number in range(_DRAWS_FOR_A_FOLLOW * wanted))
    drawn = unique_everseen(people[bisect(fame, one * fame[-1])] for one in draws)
    yield from islice((other for other in drawn if other != name), wanted)


def _start_following(board: Board, town: ext.Context, name: str, chosen: Sequence[str]) -> None:
    follows = [other for other in chosen if other != name and other in board.accounts]
    board.accounts[name].follows = follows
    for some in chunked(follows, _NAMES_IN_A_MEMORY):
        ties = [ext.Tie(FOLLOWS, name, other) for other in some]
        town.record_ties(ties)
        town.notice(name, f"On the {board.name}, {name} follows {', '.join(some)}.", ties)
