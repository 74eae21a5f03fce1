"""One look: choosing what an agent is shown, and having them read it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from netcog import ext
from netcog.contrib.feeds.board import FOLLOWS, LONGEST_POST, Board, Post
from netcog.contrib.feeds.posting import heading_of, ties_in
from netcog.contrib.feeds.rankings import BUILT_IN, Reader

_FOLLOWS_SCANNED = 150
_HOTTEST_OFFERED = 100
_BESIDE_THE_RANKED = 2
"""The most replies to the reader, and the most messages of their groups."""
_OF_THE_WORDS = ("message", "likes", "dislikes", "comments", "reports", "label")


@dataclass(slots=True)
class Item:
    """A post as one reader sees it. It has nothing that the screen would not show."""

    number: int
    author: str
    text: str
    why: str
    """How it comes to be there, as in "reposted by Ann"."""
    is_own: bool
    is_followed: bool
    is_in_group: bool
    score: int | None
    """None if scores are hidden."""
    vote: int
    label: str
    quoted: str


def in_quotes(text: str) -> str:
    """Escaped, so that a post cannot pass off its words as a score or as another post."""
    return json.dumps(text, ensure_ascii=False)


def look(board: Board, town: ext.Context, name: str) -> list[Item]:
    account, items = board.accounts[name], list[Item]()
    account.seen = [id_ for id_ in account.seen if id_ in board.posts]
    for follower in account.new_followers:
        text = f"{follower} began to follow {name} on the {board.name}."
        if name in board.accounts[follower].follows:
            town.notice(name, text, [ext.Tie(FOLLOWS, follower, name)])
    # The prompt's length is bounded by leaving out whole posts, and never by cutting one.
    room, shown = LONGEST_POST * board.posts_shown, dict[int, int]()
    for post, why in _chosen(board, town, name):
        item = _as_seen(board, name, post, why, len(items) + 1)
        length = len(item.author + item.text + item.why + item.label + item.quoted)
        if post.content not in shown and (length <= room or not items):
            room -= length
            shown[post.content] = post.id
            item.why = _read(board, town, name, post) or item.why
            items.append(item)
    account.shown = [*shown.values()]
    for waiting in (account.new_followers, account.inbox, account.asked_for):
        waiting.clear()
    board.count("looks")
    town.log("looks", name, posts=account.shown, why=[item.why for item in items])
    return items


def _chosen(board: Board, town: ext.Context, name: str) -> Iterator[tuple[Post, str]]:
    account = board.accounts[name]
    seen, unwanted = set(account.seen), {name, *account.mutes}

    def new(ids: list[int]) -> Iterator[Post]:
        """Newest first."""
        for post in filter(None, map(board.live, sorted(set(ids) - seen, reverse=True))):
            if post.author in unwanted:
                continue
            if post.origin:
                writer = board.posts.get(post.origin, post).author
                is_unwanted = writer in (account.mutes if post.kind == "quote" else unwanted)
                if is_unwanted or post.content in seen:
                    continue
            yield post

    for post in filter(None, map(board.live, account.asked_for)):
        if post.author not in account.mutes:
            yield post, "you looked this up"
    for post in islice(new(account.inbox), _BESIDE_THE_RANKED):
        yield post, "a reply to you"
    messages = [id_ for group in account.groups for id_ in board.groups[group]]
    for post in islice(new(messages), _BESIDE_THE_RANKED):
        yield post, f"in your group '{post.group}'"
    followed = (board.accounts[other] for other in account.follows[-_FOLLOWS_SCANNED:])
    offered = [id_ for other in followed for id_ in other.posts]
    offered += board.newest + board.hottest[: _HOTTEST_OFFERED if board.name == "forum" else 20]
    for post in _ranked(board, town, name, list(new(offered))):
        yield post, f"reposted by {post.author}" * (post.kind == "repost")
        content = board.posts[post.content]
        if content.comments and (comment := next(new(content.comments[-3:]), None)):
            yield comment, f"a reply to {content.author}"


def _ranked(board: Board, town: ext.Context, name: str, offered: list[Post]) -> Iterator[Post]:
    """A ranking sees a repost with the words and the votes of the post that it shows."""
    account, by_content = board.accounts[name], dict[int, Post]()
    for post in offered:
        if post.kind == "repost":
            words = board.posts[post.origin]
            post = replace(post, **{key: getattr(words, key) for key in _OF_THE_WORDS})
        by_content.setdefault(post.content, post)
    own = (board.posts.get(id_) for id_ in reversed(account.posts))
    latest = next((post.text for post in own if post and post.text), "")
    profile = f"{town.persona(name).biography} {latest}"
    reader = Reader(name, board.name, frozenset(account.follows), town.chance(name), profile, town)
    ranking, posts = board.changed_ranking or board.ranking, [*by_content.values()]
    posts = posts if ranking in BUILT_IN else [*map(_copy, posts)]
    return (board.posts[post.id] for post in town.rank(ranking, posts, reader, board.posts_shown))


def _copy(post: Post) -> Post:
    """A user's ranking gets copies, so that it cannot change the platform."""
    parts = {
        key: getattr(post, key).copy()
        for key in ("votes", "comments", "depths", "levels", "reports")
    }
    return replace(post, **parts)


def _as_seen(board: Board, name: str, shown: Post, why: str, number: int) -> Item:
    post = board.posts[shown.content]
    quoted = board.live(post.origin) if post.kind == "quote" else None
    return Item(
        number,
        post.author,
        post.text,
        why,
        is_own=post.author == name,
        is_followed=post.author in board.accounts[name].follows,
        is_in_group=bool(post.group),
        score=post.score if board.show_scores and not post.group else None,
        vote=post.votes.get(name, 0),
        label=post.label,
        quoted=f"{quoted.author}: {in_quotes(quoted.text)}" if quoted else "",
    )


def _read(board: Board, town: ext.Context, name: str, shown: Post) -> str:
    """Put the post in the reader's memory. Returns who is shown to follow a stranger, if any."""
    account, post = board.accounts[name], board.posts[shown.content]
    if post.kind == "quote" and (quoted := board.live(post.origin)):
        heading = f"{post.author} quoted {quoted.author}'s words on the {board.name}"
        _take_in(board, town, name, quoted, heading, via=post.author)
    _take_in(board, town, name, post, heading_of(board, shown), via=shown.author)
    if shown.kind != "post" or post.author in (name, *account.follows):
        return ""
    followed = account.follows[-_FOLLOWS_SCANNED:]
    mutual = next((one for one in followed if post.author in board.accounts[one].follows), None)
    if mutual is None:
        return ""
    text = f"{mutual} follows {post.author} on the {board.name}."
    town.notice(name, text, [ext.Tie(FOLLOWS, mutual, post.author)])
    return f"followed by {mutual}"


def _take_in(
    board: Board, town: ext.Context, name: str, post: Post, heading: str, via: str
) -> None:
    seen = board.accounts[name].seen
    if post.id in seen or post.author == name or post.message is None:
        return
    seen.append(post.id)
    board.accounts[post.author].readings += 1
    post.first_reader = post.first_reader or name
    labelled = f" (with the warning '{post.label}')" * bool(post.label)
    town.show(name, post.message, heading=heading + labelled, via=via, ties=ties_in(board, post))
