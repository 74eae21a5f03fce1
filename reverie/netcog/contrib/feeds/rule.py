"""How the `rules` mind answers a look. It uses only the screen, its persona and its memories.

Two tendencies are put in: readers favour posts of their own side, and follow a visible score.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from netcog import ext
from netcog.contrib.feeds.board import LONGEST_POST, Account, Board
from netcog.contrib.feeds.looking import Item
from netcog.contrib.feeds.replies import MOST_ACTIONS, Action, Answer, Browse, Tap, Write

TOPICS = (
    *("gardening", "chess", "cycling", "baking", "football", "astronomy", "jazz", "birdwatching"),
    *("history", "films", "hiking", "pottery"),
)
INTERESTS = "Interests: {}."
"""How a biography gives them, with commas between."""

_INTERESTS = re.compile(r"Interests: ([^.]+)\.")
_CHATTER = (
    "Spent an hour on {} today, and it flew by.",
    "Is anyone else keen on {}?",
    "I have a lot to learn about {}.",
    "Nothing clears the head like {}.",
)
_VIEWS = {
    -1: ("Public services are worth paying for.", "Rents should have a limit."),
    1: ("People spend their own money best.", "There are too many rules on small firms."),
}
_SIDES = {view: side for side, views in _VIEWS.items() for view in views}
_ANSWERS = {1: ("Well said.", "Same here.", "Good to know."), -1: ("I doubt that.", "Not so.")}

# Each is a chance for one look, or for one post. They are fitted to nothing.
_TO_POST, _TO_POST_NEWS, _TO_SHARE_A_TIE, _TO_STATE_A_VIEW = 0.25, 0.6, 0.5, 0.3
_TO_LIKE, _TO_DISLIKE, _APPEAL = 0.15, 0.04, 2
_IF_LIKED = {"repost": 0.15, "comment": 0.15, "follow": 0.1, "quote": 0.03}
_IF_DISLIKED = {"comment": 0.15, "unfollow": 0.1, "mute": 0.03, "report": 0.03}
_NOW_AND_THEN = 0.02


@dataclass(frozen=True)
class _Self:
    account: Account
    chance: ext.Chance
    interests: Sequence[str]
    side: int


def by_rule(
    board: Board,
    town: ext.Context,
    name: str,
    items: Sequence[Item],
    memories: Sequence[ext.Memory],
) -> list[Action]:
    chance, leaning = town.chance(name), town.opinion(name).leaning
    stated = _INTERESTS.search(town.persona(name).biography)
    interests = stated[1].split(", ") if stated else interests_of(name)
    me = _Self(board.accounts[name], chance, interests, -1 if leaning < 0 else 1)
    # News that is on this platform already is passed on by reposting it, and not written anew.
    news = town.news(name)
    read_here = [one for one in news if f" on the {board.name}" in one.text.partition(': "')[0]]
    heard = {claim.id for one in news if one not in read_here for claim in one.claims}
    actions: list[Action] = [*islice(_own_words(town, name, me, memories, heard), 1)]
    for item in (one for one in items if not one.is_own):
        is_news = not item.is_in_group and any(f'"{item.text}"' in one.text for one in read_here)
        if is_news and chance.happens(_TO_POST_NEWS / (1 + bool(item.label)), "pass on"):
            actions.append(Tap("repost", item.number))
        actions += _reactions(me, item, board.conformity)
    return [*dict.fromkeys([*actions, *_browsing(me)])][:MOST_ACTIONS]


def interests_of(name: str) -> tuple[str, ...]:
    """Two topics, which depend on the name alone."""
    draw = ext.Chance(0, "", name, "interests", 0)
    first = draw.choose(TOPICS, "first")
    return first, draw.choose([one for one in TOPICS if one != first], "second")


def _own_words(
    town: ext.Context, name: str, me: _Self, memories: Sequence[ext.Memory], heard: set[str]
) -> Iterator[Write]:
    """What they might post, the most pressing first."""
    claims = [one for memory in memories for one in memory.claims if not one.private]
    untold = [one for one in claims if one.id not in me.account.passed_on]
    news = [one for one in untold if one.kind == "news" and one.id in heard]
    ties = [one for one in untold if one.kind != "news"]
    if news and me.chance.happens(_TO_POST_NEWS, "news"):
        yield Write("post", town.retell(name, news[0])[:LONGEST_POST])
    if not me.chance.happens(_TO_POST, "post"):
        return
    if ties and me.chance.happens(_TO_SHARE_A_TIE, "tie"):
        yield Write("post", town.retell(name, me.chance.choose(ties, "which"))[:LONGEST_POST])
    if me.chance.happens(_TO_STATE_A_VIEW, "view"):
        yield Write("post", me.chance.choose(_VIEWS[me.side], "words"))
    yield Write("post", _chatter(me))


def _chatter(me: _Self) -> str:
    topic = me.chance.choose(me.interests, "topic")
    return me.chance.choose(_CHATTER, "words").format(topic)[:LONGEST_POST]


def _reactions(me: _Self, item: Item, conformity: float) -> Iterator[Action]:
    agreement = _SIDES.get(item.text, 0) * me.side
    appeals = agreement > 0 or any(topic in item.text for topic in me.interests)
    score = item.score or 0
    pull = conformity * score / (1 + abs(score))
    like = _TO_LIKE * (_APPEAL if appeals else agreement == 0) * (1 + pull) / (1 + bool(item.label))
    dislike = (_TO_LIKE if agreement < 0 else _TO_DISLIKE * (not appeals)) * (1 - pull)
    draw = me.chance.unit(f"vote {item.number}")
    vote = (draw < like) - (draw > 1 - dislike)
    if item.vote or not vote:
        return
    yield Tap("like" if vote > 0 else "dislike", item.number)
    ruled_out = {"follow" if item.is_followed else "unfollow"}
    ruled_out |= {"repost", "quote"} if item.is_in_group else set()
    for verb, chance in (_IF_LIKED if vote > 0 else _IF_DISLIKED).items():
        if verb not in ruled_out and me.chance.happens(chance, f"{verb} {item.number}"):
            words = me.chance.choose(_ANSWERS[vote], f"words {item.number}")
            is_said = verb in ("comment", "quote")
            yield Answer(verb, item.number, words) if is_said else Tap(verb, item.number)  # type: ignore[arg-type]


def _browsing(me: _Self) -> Iterator[Action]:
    account, topic = me.account, me.interests[0][:LONGEST_POST]
    open_to_them: list[Action] = [Browse("trends"), Write("search", topic)]
    open_to_them.append(Write("message", _chatter(me)) if account.groups else Write("join", topic))
    open_to_them += [Write("unmute", name) for name in account.mutes[:1]]
    return (one for one in open_to_them if me.chance.happens(_NOW_AND_THEN, one.do))
