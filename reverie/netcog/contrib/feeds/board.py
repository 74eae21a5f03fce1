"""All that a platform holds: its settings, its accounts and its posts."""

from dataclasses import dataclass, field
from typing import Annotated, ClassVar, Literal, TypeVar

from pydantic import Field

from netcog import ext

STEPS_PER_MINUTE = 6
STEPS_PER_HOUR = 60 * STEPS_PER_MINUTE
LONGEST_POST = 280
FOLLOWS, REPLIES = "follows", "replies"

T = TypeVar("T")
PostKind = Literal["post", "comment", "repost", "quote", "message"]
_Share = Annotated[float, Field(ge=0, le=1)]


@dataclass(slots=True)
class Post:
    id: int
    kind: PostKind
    author: str
    step: int
    seconds: int
    """When it was written, in seconds since 1970."""
    message: ext.Message | None = None
    """None for a repost, which shows its `origin`."""
    parent: int = 0
    """What it answers or passes on."""
    origin: int = 0
    """The words that a repost or a quote shows."""
    root: int = 0
    """The post that began the cascade of a repost or a quote."""
    group: str = ""
    likes: int = 0
    dislikes: int = 0
    """Both include planted votes."""
    votes: dict[str, int] = field(default_factory=dict)
    comments: list[int] = field(default_factory=list)
    depths: dict[str, int] = field(default_factory=dict)
    """On a cascade's root: everyone who passed it on, and in how many hops it reached them."""
    levels: list[int] = field(default_factory=list)
    """How many of them are at each depth, from 1 on."""
    reports: list[str] = field(default_factory=list)
    label: str = ""
    is_down: bool = False
    planted: int | None = None
    """The vote that it was given at random, if it is part of that experiment."""
    first_reader: str = ""

    @property
    def text(self) -> str:
        return self.message.text if self.message else ""

    @property
    def score(self) -> int:
        return self.likes - self.dislikes

    @property
    def content(self) -> int:
        """The post whose words it shows, and which gets the votes and the comments."""
        return self.origin if self.kind == "repost" else self.id


@dataclass(slots=True)
class Account:
    keenness: float
    """How often they look, as a multiple of `looks_per_day`."""
    shift: int
    """By how many hours their day is later than the usual one."""
    follows: list[str] = field(default_factory=list)
    mutes: list[str] = field(default_factory=list)
    replied_to: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    posts: list[int] = field(default_factory=list)
    """Their latest, which their followers may be shown."""
    seen: list[int] = field(default_factory=list)
    shown: list[int] = field(default_factory=list)
    """In the look that they have yet to answer."""
    inbox: list[int] = field(default_factory=list)
    """Replies to them."""
    asked_for: list[int] = field(default_factory=list)
    """What a search or the trends gave."""
    new_followers: list[str] = field(default_factory=list)
    passed_on: list[str] = field(default_factory=list)
    """The ids of the claims that they have lately posted."""
    readings: int = 0
    """How often others have read their words."""
    is_banned: bool = False


@dataclass(slots=True)
class Tally:
    """How the posts with one planted vote have fared."""

    posts: int = 0
    score: int = 0
    """Without the planted votes."""
    read: int = 0
    first_likes: int = 0


@dataclass(slots=True, kw_only=True)
class Board(ext.System):
    name: ClassVar[str]
    about: ClassVar[str]
    """Completes "You open ..."."""

    ranking: ext.Setting[ext.Ranking] = ""
    follows: ext.Setting[Annotated[float, Field(ge=0, le=100)]] = 0
    looks_per_day: ext.Setting[Annotated[float, Field(ge=0, le=200)]] = 6
    posts_shown: ext.Setting[Annotated[int, Field(ge=1, le=20)]] = 5
    lifetime_hours: ext.Setting[Annotated[int, Field(ge=1, le=1000)]] = 24
    show_scores: ext.Setting[bool] = True
    plant_votes: ext.Setting[bool] = False
    conformity: ext.Setting[_Share] = 0.5

    accounts: dict[str, Account] = field(default_factory=dict)
    posts: dict[int, Post] = field(default_factory=dict)
    """Those within their lifetime, oldest first."""
    newest: list[int] = field(default_factory=list)
    hottest: list[int] = field(default_factory=list)
    """Anyone may be shown the posts on these two lists."""
    stirred: list[int] = field(default_factory=list)
    """Posts that have been written or voted on since `hottest` was sorted."""
    groups: dict[str, list[int]] = field(default_factory=dict)
    """Each group chat's latest messages."""
    labelled: dict[str, int] = field(default_factory=dict)
    """The posts that a researcher made, by their labels."""
    waiting: list[tuple[str, str, str]] = field(default_factory=list)
    """The author, text and label of each post to make at the next turn."""
    due: dict[int, list[str]] = field(default_factory=dict)
    """Who will look at each step of this hour."""
    planned_until: int = 0
    changed_ranking: str = ""
    n_posts: int = 0
    counts: dict[str, int] = field(default_factory=dict)
    measured: dict[str, float | None] = field(default_factory=dict)
    """The counts as of the last turn, and the other measures as of the last full hour."""
    retired: dict[int, Tally] = field(default_factory=dict)
    """By planted vote, the posts that have outlived their lifetime."""

    every = STEPS_PER_MINUTE

    def count(self, what: str) -> None:
        self.counts[what] = self.counts.get(what, 0) + 1

    def live(self, id_: int) -> Post | None:
        """The post, unless it or its words are too old, taken down or a banned account's."""
        post = self.posts.get(id_)
        if post is None or post.is_down or self.accounts[post.author].is_banned:
            return None
        return post if post.kind != "repost" or self.live(post.origin) else None


def keep_latest(items: list[T], new: T, most: int) -> None:
    items.append(new)
    del items[:-most]
