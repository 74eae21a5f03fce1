"""A platform at a step, as everyone or as one agent saw it, with a post's thread and cascade."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from typing import Any

from netcog.core.clock import Clock
from netcog.engine.journal import EventKind
from netcog.store.runfile import RunFile
from netcog.viewing import catalog
from netcog.viewing.query import Json, NotFoundError, Query

_POSTS_LISTED = 30
_MOST_ROWS = 300
_MOST_NAMES_OFFERED = 500
_DEEPEST_INDENT = 8


@dataclass
class _Post:
    id: int
    author: str
    time: datetime
    kind: str
    text: str
    parent: int | None
    origin: int | None
    root: int | None
    group: str | None
    planted: int | None
    likes: int = 0
    dislikes: int = 0
    label: str = ""
    is_down: bool = False
    is_banned: bool = False
    comments: list["_Post"] = field(default_factory=list)
    passings: list["_Post"] = field(default_factory=list)
    """The reposts and quotes that were made on seeing it."""
    quoted: "_Post | None" = None
    sizes: list[Json] = field(default_factory=list)
    """Its cascade's, each time that it grew."""

    @property
    def score(self) -> int:
        return self.likes - self.dislikes


def feeds_page(run: str, query: Query) -> Json:
    with catalog.opened(run) as file:
        if not (platforms := catalog.platforms_in(file)):
            raise NotFoundError(f"The run '{run}' has no feed. Step it with --set feed=true.")
        if (on := query.get("on") or platforms[0]) not in platforms:
            raise NotFoundError(
                f"The run '{run}' has no {on[:40]}. Choose {' or '.join(platforms)}."
            )
        step, clock = catalog.step_of(file, query.get("step")), Clock(file.town.start)
        typed, roster = (query.get("name") or "").strip(), file.town.roster
        name = catalog.agent_of(roster, typed) if typed else ""
        posts = _posts(file, on, clock, "step <= ?", step)
        page: Json = {
            "entry": catalog.find(run, "run"),
            "tab": "feeds",
            "platforms": platforms,
            "on": on,
            "step": step,
            "last_step": file.checkpoint().step,
            "now": clock.time_at(step),
            "mind": file.checkpoint(step).config.mind,
            "name": name,
            "names": roster[:_MOST_NAMES_OFFERED],
        }
        if number := query.get("post"):
            return page | _one_post(posts, number, f"At step {step} the {on}")
        return page | (_look_of(file, on, clock, name, step) if name else _overview(posts))


def _logged(
    file: RunFile, on: str, condition: str, *values: object
) -> Iterator[tuple[int, int, str, str, dict[str, Any]]]:
    sql = (
        "SELECT id, step, agent, data FROM events WHERE kind = ? "
        f"AND json_extract(data, '$.by') = ? AND {condition} ORDER BY id"
    )
    for event, step, agent, text in file.query(sql, EventKind.LOGGED, on, *values):
        data = json.loads(text)
        yield event, step, agent, data["what"], data["details"]


def _posts(file: RunFile, on: str, clock: Clock, condition: str, bound: int) -> dict[int, _Post]:
    posts, by_author = dict[int, _Post](), defaultdict(list)
    wanted = f"{condition} AND json_extract(data, '$.what') NOT IN ('looks', 'actions')"
    for _, step, agent, what, details in _logged(file, on, wanted, bound):
        number = details.pop("post", None)
        if what == "posts":
            post = posts[number] = _Post(number, agent, clock.time_at(step), **details)
            by_author[agent].append(post)
            post.likes, post.dislikes = int(post.planted == 1), int(post.planted == -1)
            post.quoted = posts.get(post.origin or 0)
            if parent := posts.get(post.parent or 0):
                (parent.comments if post.kind == "comment" else parent.passings).append(post)
        elif what == "votes":
            posts[number].likes, posts[number].dislikes = details["likes"], details["dislikes"]
        elif what == "cascades":
            posts[number].sizes.append({"time": clock.time_at(step), "name": agent, **details})
        elif "banned" in details:
            for post in by_author[agent]:
                post.is_banned = True
        else:
            posts[number].label = details.get("label", posts[number].label)
            posts[number].is_down |= "down" in details
    return posts


def _overview(posts: dict[int, _Post]) -> Json:
    public = [one for one in reversed(posts.values()) if one.kind in ("post", "quote")]
    passed_on = sorted((one for one in public if one.sizes), key=lambda one: -len(one.sizes))
    return {
        "is_overview": True,
        "counts": Counter(one.kind for one in posts.values()),
        "newest": public[:_POSTS_LISTED],
        "best": sorted(public, key=lambda one: -one.score)[:5],
        "passed_on": passed_on[:5],
    }


def _look_of(file: RunFile, on: str, clock: Clock, name: str, step: int) -> Json:
    """The agent's last look, with every score as it was then."""
    own = list(_logged(file, on, "agent = ?", name))
    looks = [one for one in own if one[3] == "looks"]
    past = [one for one in looks if one[1] <= step]
    later = looks[len(past) :]
    found: Json = {
        "earlier": past[-2][1] if past[1:] else None,
        "later": later[0][1] if later else None,
    }
    if not past:
        return found
    event, when, _, _, look = past[-1]
    posts = _posts(file, on, clock, "id < ?", event)
    until = later[0][0] if later else float("inf")
    done = (one for id_, _, _, what, one in own if what == "actions" and event < id_ < until)
    shown = [posts[number] for number in look["posts"]]
    return found | {
        "looked_at": clock.time_at(when),
        "shown": [
            {"post": post.quoted if post.kind == "repost" else post, "why": why}
            for post, why in zip(shown, look["why"], strict=True)
        ],
        "done": list(done),
        "hides_scores": file.checkpoint(when).config.settings.systems.get(on, {}).get("show_scores")
        is False,
    }


def _one_post(posts: dict[int, _Post], typed: str, where: str) -> Json:
    if not (catalog.is_number(typed) and (post := posts.get(int(typed)))):
        raise NotFoundError(f"{where} has no post {typed[:20]}. It has {len(posts):,}, from 1 on.")
    post = post.quoted if post.kind == "repost" and post.quoted else post
    top = post
    while top.kind == "comment" and top.parent:
        top = posts[top.parent]
    root = posts[post.root or post.id]
    return {
        "post": post,
        "thread": list(islice(_tree(top, "comments"), _MOST_ROWS)),
        "cascade": list(islice(_tree(root, "passings"), _MOST_ROWS)) if root.sizes else [],
        "sizes": root.sizes[-_MOST_ROWS:],
        "most_rows": _MOST_ROWS,
    }


def _tree(top: _Post, children: str) -> Iterator[Json]:
    """Depth first, without recursion, since a thread can be any length."""
    waiting = [(top, 0)]
    while waiting:
        post, depth = waiting.pop()
        yield {"post": post, "depth": depth, "indent": range(min(depth, _DEEPEST_INDENT))}
        waiting += ((child, depth + 1) for child in reversed(getattr(post, children)))
