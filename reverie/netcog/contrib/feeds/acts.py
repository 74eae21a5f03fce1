"""What a researcher can do to a platform between steps."""

from contextlib import suppress
from typing import Literal

from netcog import ext
from netcog.contrib.feeds import actions, board
from netcog.contrib.feeds.platforms import Feed, Forum, Platform

_On = Literal["feed", "forum", "either"]
"""With "either", the one that is running."""
_LONGEST_LABEL = 80


def _platform(town: ext.Context, on: _On) -> Platform:
    running: list[Platform] = []
    for kind in (one for one in (Feed, Forum) if on in (one.name, "either")):
        with suppress(ext.NetcogError):
            running.append(town.system(kind))
    if not running:
        wanted = "feed" if on == "either" else on
        raise ext.NetcogError(f"This run has no {wanted}. Step it with --set {wanted}=true first.")
    if running[1:]:
        raise ext.NetcogError(
            "This run has both platforms. Say which, with --on feed or --on forum."
        )
    return running[0]


def _post(town: ext.Context, on: _On, named: str) -> tuple[Platform, board.Post]:
    """A post is named by its number, by the label that it was posted with, or as "top"."""
    platform, named = _platform(town, on), named.strip().casefold()
    is_number = named.isascii() and named.isdecimal() and len(named) < 16
    ids = [int(named) if is_number else platform.labelled.get(named, 0)]
    found = filter(None, map(platform.live, platform.hottest if named == "top" else ids))
    if (post := next(found, None)) is None:
        raise ext.NetcogError(
            f"The {platform.name} shows no post '{named[:40]}'. It may be yet to appear, too old, "
            "or taken down. Give a post's number from the site, its label, or top."
        )
    return platform, platform.posts[post.content]


def _where(on: _On) -> str:
    return "" if on == "either" else f" on the {on}"


def _check_text(text: str, longest: int) -> None:
    if not 0 < len(text.strip()) <= longest:
        raise ext.NetcogError(f"Give a text of 1 to {longest} characters, not {len(text.strip())}.")


@ext.act
class Post(ext.Act):
    """Post as someone. With a label, what it says is followed as news."""

    name: ext.Person
    text: str
    label: str = ""
    on: _On = "either"

    def __post_init__(self) -> None:
        _check_text(self.text, board.LONGEST_POST)

    def check(self, town: ext.Context) -> None:
        account = _platform(town, self.on).accounts.get(self.name)
        if self.name not in town.people or (account and account.is_banned):
            raise ext.NetcogError(f"{self.name} is banned or not in town. Name someone else.")
        if self.label == "top":
            raise ext.NetcogError("'top' stands for the hottest post. Choose another label.")
        if self.label:
            town.check_label(self.label)

    def apply(self, town: ext.Context) -> None:
        text = " ".join(self.text.split())
        if self.label:
            town.tell([self.name], text, label=self.label)
        _platform(town, self.on).waiting.append((self.name, text, self.label))

    def __str__(self) -> str:
        return f'{self.name} posts "{self.text}"{_where(self.on)}'


@ext.act
class PlantVote(ext.Act):
    """Give a post a like or a dislike that nobody cast."""

    post: str
    vote: Literal["like", "dislike"] = "like"
    on: _On = "either"

    def check(self, town: ext.Context) -> None:
        _post(town, self.on, self.post)

    def apply(self, town: ext.Context) -> None:
        platform, post = _post(town, self.on, self.post)
        actions.vote(platform, town.of(platform), post, 0, 1 if self.vote == "like" else -1, None)

    def __str__(self) -> str:
        return f"A {self.vote} is planted on post {self.post}{_where(self.on)}"


@ext.act
class Ban(ext.Act):
    """Ban an account: it no longer looks, and nobody is shown its posts."""

    name: ext.Person
    on: _On = "either"

    def check(self, town: ext.Context) -> None:
        account = _platform(town, self.on).accounts.get(self.name)
        if account is None or account.is_banned:
            how = "is banned already" if account else "has no account yet. Step the run first"
            raise ext.NetcogError(f"{self.name} {how}.")

    def apply(self, town: ext.Context) -> None:
        platform = _platform(town, self.on)
        platform.accounts[self.name].is_banned = True
        town.of(platform).log("moderation", self.name, banned=1)

    def __str__(self) -> str:
        return f"{self.name} is banned{_where(self.on)}"


@ext.act
class TakeDown(ext.Act):
    """Take a post down, with its reposts. Those who have read it still remember it."""

    post: str
    on: _On = "either"

    def check(self, town: ext.Context) -> None:
        _post(town, self.on, self.post)

    def apply(self, town: ext.Context) -> None:
        platform, post = _post(town, self.on, self.post)
        post.is_down = True
        town.of(platform).log("moderation", post=post.id, down=1)

    def __str__(self) -> str:
        return f"Post {self.post} is taken down{_where(self.on)}"


@ext.act
class LabelPost(ext.Act):
    """Put a warning on a post."""

    post: str
    warning: str = "This is disputed"
    on: _On = "either"

    def __post_init__(self) -> None:
        _check_text(self.warning, _LONGEST_LABEL)

    def check(self, town: ext.Context) -> None:
        _post(town, self.on, self.post)

    def apply(self, town: ext.Context) -> None:
        platform, post = _post(town, self.on, self.post)
        post.label = " ".join(self.warning.split())
        town.of(platform).log("moderation", post=post.id, label=post.label)

    def __str__(self) -> str:
        return f"Post {self.post} is labelled '{self.warning}'{_where(self.on)}"


@ext.act
class RankBy(ext.Act):
    """Change a platform's ranking."""

    ranking: ext.Ranking
    on: _On = "either"

    def check(self, town: ext.Context) -> None:
        _platform(town, self.on)

    def apply(self, town: ext.Context) -> None:
        _platform(town, self.on).changed_ranking = self.ranking

    def __str__(self) -> str:
        return f"The ranking becomes {self.ranking}{_where(self.on)}"
