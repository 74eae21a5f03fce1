"""A small crowd whose looks and answers a test decides."""

import json

from netcog.contrib.feeds import actions
from netcog.contrib.feeds.looking import look
from netcog.contrib.feeds.replies import Answer, Tap, Write
from netcog.engine.config import Config, Settings
from netcog.engine.context import Context
from netcog.engine.founding import found_world
from netcog.engine.loop import Loop
from netcog.memory.embedding import Vectors, WordLlamaEmbedder
from netcog.minds.rules.mind import RulesMind
from netcog.store.config_changes import settings_over
from netcog.store.creation import base_of


class Stage:
    """Nobody follows anyone at first, and nobody looks unless the test says so."""

    def __init__(self, on="feed", size=8, **settings):
        changes = {"crowd.size": size, on: {"looks_per_day": 0, "follows": 0} | settings}
        config = Config(settings=settings_over(Settings(), changes))
        self.world = found_world(*base_of("crowd", config), Vectors(WordLlamaEmbedder()))
        self._loop = Loop(self.world, RulesMind())
        self.people, self.town = self.world.roster, Context(self.world, on)
        self.board = self.world.systems.running[on]
        self.wait(1)

    def wait(self, minutes):
        for _ in range(6 * minutes):
            self._loop.advance()

    def look(self, name):
        return look(self.board, self.town, name)

    def texts(self, name):
        return [item.text for item in self.look(name)]

    def write(self, name, text, do="post"):
        actions.do(self.board, self.town, name, Write(do, text))
        return self.board.posts.get(self.board.n_posts)

    def act_on(self, name, post, do, text=None):
        """As if the post had just been shown. Returns the newest post."""
        self.board.accounts[name].shown = [post.id]
        actions.do(self.board, self.town, name, Answer(do, 1, text) if text else Tap(do, 1))
        return self.board.posts[self.board.n_posts]

    def logged(self, what):
        rows = (json.loads(one.data) for one in self.world.journal.events if one.kind == "logged")
        return [one["details"] for one in rows if one["what"] == what]

    @property
    def refused(self):
        return self.board.counts.get("refused", 0)
