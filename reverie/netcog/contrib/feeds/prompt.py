"""A look in the words that a language model reads."""

from collections.abc import Sequence
from itertools import islice

from netcog.contrib.feeds.board import Account, Board
from netcog.contrib.feeds.looking import Item, in_quotes
from netcog.contrib.feeds.replies import MOST_ACTIONS

_NAMED = 3
_ON_POSTS = """\
- like, dislike, repost or report a post; follow or mute its author ("on" is the post's number)
- comment on a post, or quote it ("on" and "text")
"""
_ALWAYS = """\
- post something of your own ("text")
- search for words, or join a group chat by its name ("text")
- trends, or nothing
"""


def prompt_for(board: Board, account: Account, items: Sequence[Item]) -> str:
    lines = "\n".join(map(_line, items)) or "There is nothing new."
    return (
        f"You open {board.about}.\n{lines}\n\n"
        f"What do you do? Give up to {MOST_ACTIONS} actions. You can:\n"
        f"{_ON_POSTS * bool(items)}{_ALWAYS}{_at_hand(board, account, items)}"
        "Do only what you really would. Most often that is a like or a dislike. If you also write, "
        "say something new from your own life, in one short sentence."
    )


def _line(item: Item) -> str:
    about = ", ".join(filter(None, ("you follow them" * item.is_followed, item.why)))
    marks = (
        f"score {item.score}" * (item.score is not None),
        {1: "you liked it", -1: "you disliked it", 0: ""}[item.vote],
        f"warning: {item.label}" * bool(item.label),
    )
    shown = "; ".join(filter(None, marks))
    return (
        f"{item.number}. {item.author}{f' ({about})' * bool(about)}: {in_quotes(item.text)}"
        f"{f' Quoting {item.quoted}' * bool(item.quoted)}{f' [{shown}]' * bool(shown)}"
    )


def _at_hand(board: Board, account: Account, items: Sequence[Item]) -> str:
    """The actions that are open to this reader now. The rest would only lengthen the prompt."""
    undone = {
        "unlike": any(item.vote > 0 for item in items),
        "undislike": any(item.vote < 0 for item in items),
        "unfollow": any(item.is_followed for item in items),
    }
    lines = []
    if open_now := [verb for verb, is_open in undone.items() if is_open]:
        lines.append(f'- {" or ".join(open_now)} ("on")')
    if account.mutes:
        lines.append(f'- unmute {" or ".join(account.mutes[-_NAMED:])} ("text" is the name)')
    if account.groups:
        lines.append(f"- message your group '{account.groups[-1]}', or leave it by name (\"text\")")
    others = (name for name in reversed(board.groups) if name not in account.groups)
    if groups := [*islice(others, _NAMED)]:
        lines.append(f"Some group chats: {', '.join(groups)}.")
    return "".join(f"{line}\n" for line in lines)
