"""Adding a post of any kind to a platform, and following the cascade that it is part of."""

from calendar import timegm

from netcog import ext
from netcog.contrib.feeds.board import REPLIES, Board, Post, PostKind, keep_latest

_NEWEST_KEPT = 40
_OWN_POSTS_KEPT = 3
_WAITING_KEPT = 3
_CLAIMS_KEPT = 20


def publish(
    board: Board,
    town: ext.Context,
    author: str,
    kind: PostKind,
    text: str = "",
    *,
    parent: Post | None = None,
    group: str = "",
) -> Post:
    """`parent` is what was shown to the author, and so may be a repost."""
    account, message = board.accounts[author], town.deliver(author, (), text) if text else None
    board.n_posts += 1
    post = Post(board.n_posts, kind, author, town.step, timegm(town.now.timetuple()), message)
    board.posts[post.id] = post
    board.count(f"{kind}s")
    for claim in message.claims if message else ():
        keep_latest(account.passed_on, claim.id, _CLAIMS_KEPT)
    if kind == "message":
        post.group = group
        keep_latest(board.groups[group], post.id, _WAITING_KEPT)
    elif parent and kind == "comment":
        _answer(board, town, post, board.posts[parent.content])
    else:
        keep_latest(account.posts, post.id, _OWN_POSTS_KEPT)
    if parent and kind in ("repost", "quote"):
        post.parent, post.origin, post.root = parent.id, parent.content, parent.root or parent.id
    if kind in ("post", "quote"):
        keep_latest(board.newest, post.id, _NEWEST_KEPT)
        board.stirred.append(post.id)
    if kind == "post" and board.plant_votes:
        post.planted = town.chance(author).between(-1, 1, f"plant {post.id}")
        post.likes, post.dislikes = int(post.planted > 0), int(post.planted < 0)
    links = {"parent": post.parent, "origin": post.origin, "root": post.root, "group": group}
    details = {key: value or None for key, value in links.items()}
    town.log("posts", author, post=post.id, kind=kind, text=text, **details, planted=post.planted)
    town.notice(
        author,
        f'{heading_of(board, post)}: "{board.posts[post.content].text}"',
        ties_in(board, post),
    )
    if parent and post.root:
        _spread(board, town, post, parent)
    return post


def heading_of(board: Board, post: Post) -> str:
    """How a memory of the post begins."""
    about = board.posts.get(post.origin or post.parent)
    whom = about.author if about else "someone"
    did = {
        "post": "posted",
        "comment": f"replied to {whom}",
        "repost": f"reposted {whom}'s words",
        "quote": f"quoted {whom}",
        "message": f"wrote to the group '{post.group}'",
    }
    return f"{post.author} {did[post.kind]} on the {board.name}"


def ties_in(board: Board, post: Post) -> list[ext.Tie]:
    parent = board.posts.get(post.parent) if post.kind == "comment" else None
    is_tie = parent and parent.author != post.author
    return [ext.Tie(REPLIES, post.author, parent.author)] if parent and is_tie else []


def has_passed_on(board: Board, name: str, shown: Post) -> bool:
    root = board.posts.get(shown.root or shown.id)
    return bool(root and (name == root.author or name in root.depths))


def size_of(root: Post) -> dict[str, int]:
    """A cascade's people with its root, its longest chain, and its largest level."""
    return {
        "scale": 1 + len(root.depths),
        "depth": len(root.levels),
        "breadth": max([1, *root.levels]),
    }


def _answer(board: Board, town: ext.Context, comment: Post, parent: Post) -> None:
    comment.parent = parent.id
    parent.comments.append(comment.id)
    replied_to = board.accounts[comment.author].replied_to
    for tie in ties_in(board, comment):
        keep_latest(board.accounts[tie.other].inbox, comment.id, _WAITING_KEPT)
        if tie.other not in replied_to:
            replied_to.append(tie.other)
            town.record_ties([tie])


def _spread(board: Board, town: ext.Context, post: Post, parent: Post) -> None:
    """Each person counts once in a cascade, at the depth at which they first passed it on."""
    root = board.posts.get(post.root)
    if root is None or has_passed_on(board, post.author, parent):
        return
    depth = root.depths[post.author] = root.depths.get(parent.author, 0) + 1
    root.levels += [0] * (depth - len(root.levels))
    root.levels[depth - 1] += 1
    town.log("cascades", post.author, post=root.id, source=parent.author, **size_of(root))
    for name, size in size_of(root).items():
        board.counts[f"largest_{name}"] = max(board.counts.get(f"largest_{name}", 0), size)
