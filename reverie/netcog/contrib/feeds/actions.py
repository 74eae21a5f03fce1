"""Doing what an agent has answered to a look."""

from itertools import islice
from typing import assert_never

from netcog import ext
from netcog.contrib.feeds.board import FOLLOWS, Board, Post, keep_latest
from netcog.contrib.feeds.posting import has_passed_on, publish
from netcog.contrib.feeds.replies import Action, Answer, Browse, Tap, Write

REPORTS_FOR_A_WARNING = 2
WARNING = "Readers have reported this"
_VOTES = {"like": 1, "dislike": -1}
_RESULTS, _SEARCHED = 3, 2000
_MOST_GROUPS, _LONGEST_GROUP_NAME = 3, 40
_FOLLOWERS_ANNOUNCED = 3


def do(board: Board, town: ext.Context, name: str, action: Action) -> None:
    """An action that cannot be done, such as one on a post that was not shown, is counted."""
    shown, post = board.accounts[name].shown, None
    if isinstance(action, Tap | Answer) and 0 < action.on <= len(shown):
        post = board.live(shown[action.on - 1])
    match action:
        case Tap():
            is_done = post is not None and _tap(board, town, name, action, post)
        case Answer():
            is_done = post is not None and _answer(board, town, name, action, post)
        case Write():
            is_done = _write(board, town, name, action)
        case Browse():
            is_done = True
            if action.do == "trends":
                board.accounts[name].asked_for = _trends(board)
        case _:
            assert_never(action)
    if not is_done:
        board.count("refused")
    text = getattr(action, "text", None)
    town.log("actions", name, do=action.do, post=post and post.id, text=text, done=int(is_done))


def vote(board: Board, town: ext.Context, post: Post, old: int, new: int, name: str | None) -> None:
    """Change a vote. One with no name is planted."""
    post.likes += (new > 0) - (old > 0)
    post.dislikes += (new < 0) - (old < 0)
    if post.kind in ("post", "quote"):
        board.stirred.append(post.id)
    town.log("votes", name, post=post.id, vote=new, likes=post.likes, dislikes=post.dislikes)


def _tap(board: Board, town: ext.Context, name: str, action: Tap, shown: Post) -> bool:
    post, account = board.posts[shown.content], board.accounts[name]
    if post.author == name:
        return False
    match action.do:
        case "like" | "dislike" | "unlike" | "undislike":
            old, new = post.votes.get(name, 0), _VOTES.get(action.do, 0)
            if old == new or (not new and old != _VOTES[action.do.removeprefix("un")]):
                return False
            post.votes[name] = new
            vote(board, town, post, old, new, name)
        case "repost":
            if post.group or has_passed_on(board, name, shown):
                return False
            publish(board, town, name, "repost", parent=shown)
        case "report":
            if name in post.reports:
                return False
            post.reports.append(name)
            if len(post.reports) == REPORTS_FOR_A_WARNING and not post.label:
                post.label = WARNING
                town.log("moderation", post=post.id, label=WARNING)
        case "follow":
            return _follow(board, town, name, post.author, holds=True)
        case "unfollow":
            # A repost is there because of the one who reposted it.
            other = shown.author if shown.author in account.follows else post.author
            return _follow(board, town, name, other, holds=False)
        case "mute":
            if post.author in account.mutes:
                return False
            account.mutes.append(post.author)
    return True


def _follow(board: Board, town: ext.Context, name: str, other: str, *, holds: bool) -> bool:
    follows = board.accounts[name].follows
    if (other in follows) == holds:
        return False
    if holds:
        follows.append(other)
        keep_latest(board.accounts[other].new_followers, name, _FOLLOWERS_ANNOUNCED)
    else:
        follows.remove(other)
    ties = [ext.Tie(FOLLOWS, name, other, holds)]
    town.record_ties(ties)
    did = "began to follow" if holds else "stopped following"
    town.notice(name, f"{name} {did} {other} on the {board.name}.", ties)
    return True


def _answer(board: Board, town: ext.Context, name: str, action: Answer, shown: Post) -> bool:
    if not shown.group:
        publish(board, town, name, action.do, action.text, parent=shown)
    elif action.do == "comment":
        publish(board, town, name, "message", action.text, group=shown.group)
    return not shown.group or action.do == "comment"


def _write(board: Board, town: ext.Context, name: str, action: Write) -> bool:
    account, text = board.accounts[name], action.text
    group = text.casefold().strip("'\"# ")[:_LONGEST_GROUP_NAME]
    match action.do:
        case "post":
            publish(board, town, name, "post", text)
        case "search":
            account.asked_for = _search(board, text)
        case "join":
            if group in account.groups:
                return False
            board.groups.setdefault(group, [])
            keep_latest(account.groups, group, _MOST_GROUPS)
        case "leave":
            if group not in account.groups:
                return False
            account.groups.remove(group)
        case "message":
            if not account.groups:
                return False
            publish(board, town, name, "message", text, group=account.groups[-1])
        case "unmute":
            muted = [one for one in account.mutes if one.casefold() == text.casefold()]
            if not muted:
                return False
            account.mutes.remove(muted[0])
    return True


def _search(board: Board, query: str) -> list[int]:
    """The newest public posts that have every word, in their text or their author's name."""
    words, found = query.casefold().split(), []
    for post in islice(reversed(board.posts.values()), _SEARCHED):
        searched = f"{post.author} {post.text}".casefold() if post.text and not post.group else ""
        if all(word in searched for word in words) and board.live(post.id):
            found.append(post.id)
            if len(found) == _RESULTS:
                break
    return found


def _trends(board: Board) -> list[int]:
    posts = filter(None, map(board.live, board.hottest))
    return [post.id for post in sorted(posts, key=lambda post: -post.likes)[:_RESULTS]]
