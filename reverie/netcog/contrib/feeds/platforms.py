"""The two systems, and a platform's turn."""

from dataclasses import dataclass
from heapq import nlargest
from itertools import takewhile
from typing import Annotated, ClassVar

from pydantic import Field

from netcog import ext
from netcog.contrib.feeds import accounts, actions, measures
from netcog.contrib.feeds.board import FOLLOWS, REPLIES, STEPS_PER_HOUR, Board
from netcog.contrib.feeds.looking import look
from netcog.contrib.feeds.posting import publish
from netcog.contrib.feeds.prompt import prompt_for
from netcog.contrib.feeds.rankings import hot_score
from netcog.contrib.feeds.replies import Actions
from netcog.contrib.feeds.rule import by_rule

_HOTTEST_KEPT = 200
_MEMORIES = 3
_WORTH_POSTING = "news that I have, and who has been talking with whom"


@dataclass(slots=True, kw_only=True)
class Platform(Board):
    def step(self, town: ext.Context) -> None:
        if town.step >= self.planned_until:
            self._begin_hour(town)
        present = set(town.people if self.waiting else ())
        for author, text, label in (one for one in self.waiting if one[0] in present):
            post = publish(self, town, author, "post", text)
            self.labelled |= {label: post.id} if label else {}
        self.waiting.clear()
        if self.stirred:
            posts = filter(None, map(self.live, {*self.hottest, *self.stirred}))
            hottest = nlargest(_HOTTEST_KEPT, posts, key=lambda post: (hot_score(post), post.id))
            self.hottest, self.stirred = [post.id for post in hottest], []
        for name in self.due.pop(town.step, ()):
            if town.is_free(name) and not self.accounts[name].is_banned:
                self._ask(town, name)
        self.measured |= {name: float(self.counts.get(name, 0)) for name in measures.COUNTS}

    def look(self, town: ext.Context, name: str, answer: Actions) -> None:
        account = self.accounts[name]
        for action in () if account.is_banned else dict.fromkeys(answer):
            actions.do(self, town, name, action)
        account.shown = []

    def measure(self) -> measures.Measures:
        return self.measured or measures.unmeasured(self) | dict.fromkeys(measures.COUNTS, 0)

    def _begin_hour(self, town: ext.Context) -> None:
        people = town.people
        accounts.open_accounts(self, town, people)
        accounts.plan_hour(self, town, people)
        oldest = town.step - self.lifetime_hours * STEPS_PER_HOUR
        expired = list(takewhile(lambda post: post.step < oldest, self.posts.values()))
        self.retired = measures.tallied(self.retired, expired)
        for post in expired:
            del self.posts[post.id]
        joined = {group for account in self.accounts.values() for group in account.groups}
        self.groups = {group: ids for group, ids in self.groups.items() if group in joined}
        self.measured = measures.hourly(self, town)

    def _ask(self, town: ext.Context, name: str) -> None:
        account = self.accounts[name]
        untold = [
            memory
            for memory in town.news(name)
            if any(one.kind == "news" and one.id not in account.passed_on for one in memory.claims)
        ]
        memories = [*dict.fromkeys([*untold, *town.recall(name, _WORTH_POSTING, _MEMORIES)])]
        memories, items = memories[:_MEMORIES], look(self, town, name)
        town.ask(
            name,
            prompt_for(self, account, items),
            memories=memories,
            by_rule=by_rule(self, town, name, items, memories),
            # The rule's tendencies must never pass for a model's.
            fallback=[],
            then=self.look,
        )


def _layers(name: str) -> dict[str, str]:
    return {
        FOLLOWS: f"Whom does {{person}} follow on the {name}?",
        REPLIES: f"To whom has {{person}} replied on the {name}?",
    }


@ext.system
class Feed(Platform):
    """A follow feed: the posts of those followed, and recommendations by interest and age."""

    name: ClassVar[str] = "feed"
    about: ClassVar[str] = "the feed, a site where people post short messages for their followers"
    layers = _layers("feed")

    ranking: ext.Setting[ext.Ranking] = "recommended"
    follows: ext.Setting[Annotated[float, Field(ge=0, le=100)]] = 10


@ext.system
class Forum(Platform):
    """A forum that everyone shares, ranked by hot score."""

    name: ClassVar[str] = "forum"
    about: ClassVar[str] = "the forum, a site where everyone reads, votes on and discusses posts"
    layers = _layers("forum")

    ranking: ext.Setting[ext.Ranking] = "hot"
