"""Respondents whose scores are known beforehand, for checking the instrument.

Some are given the truth, so they live here, out of reach of the minds that run a town.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from concurrent.futures import Future
from dataclasses import replace
from functools import cache, cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any

from netcog.core.chance import Key
from netcog.memory.records import ties_holding
from netcog.minds import survey_questions as asked
from netcog.minds.interface import Question, Reply
from netcog.minds.rules.answers import as_written
from netcog.survey.acquaintance import ways_to_know
from netcog.survey.exposure import exposures
from netcog.survey.logged_facts import Fact
from netcog.survey.plan import WavePlan
from netcog.survey.snapshot import Snapshot
from netcog_analysis.base import vocabulary as words
from netcog_analysis.base.pairs import Pair, pair_of

if TYPE_CHECKING:
    import networkx as nx

Asked = asked.SurveyQuestion[Any]
Talks = frozenset[tuple[Pair, int]]

_GROUPS = 3
_OF_EITHER_KIND = (words.UNION, words.CIRCLE)
_NO_VIEW = "I have no views of my own."


class KnownAnswers:
    def __init__(self, plan: WavePlan, snapshot: Snapshot) -> None:
        self.name, self._plan, self._past = plan.mind.name, plan, snapshot.past
        self._ways_to_know = lru_cache(maxsize=1)(partial(ways_to_know, snapshot))
        self._layer, self._in_layer = cache(self._past.layer), cache(self._known_in_layer)
        self._pictures: dict[tuple[str, str], Counter[Pair]] = {}

    def ask(self, question: Question[Reply]) -> Future[Reply]:
        assert isinstance(question, asked.SurveyQuestion)
        future: Future[Any] = Future()
        if isinstance(question, asked.OpenQuestion):
            future.set_result(_NO_VIEW)
        elif self.name == "random":
            future.set_result(by_chance(question, self._plan.arm))
        elif self.name == "echo":
            future.set_result(_by_order(question, question.names))
        else:
            future.set_result(self._from_the_truth(question))
        return future

    def close(self) -> None:
        """Do nothing: this mind has no pending calls."""

    def forget_failures(self, keys: Collection[Key]) -> None:
        """Do nothing: this mind records no replies."""

    def _from_the_truth(self, question: Asked) -> Any:
        me = question.persona.name
        if question.instrument in words.TRAIT_ITEMS:
            return as_written(question)
        if isinstance(question, asked.NewsQuestion):
            story = next(one.story for one in self._plan.statements if one.label == question.label)
            return bool(story) and me in self._past.stories[story].hearings
        if isinstance(question, asked.AcquaintanceQuestion):
            if self.name != "ego":
                return {name: name in self._ways_to_know(me) for name in question.names}
            tied = self._picture(question, words.UNION)
            return {name: pair_of(me, name) in tied for name in question.names}
        if isinstance(question, asked.TieQuestion) and question.layer:
            known = self._in_layer(me, question.layer)
            return {name: (question.person, name) in known for name in question.names}
        if isinstance(question, asked.TieQuestion | asked.PairQuestion):
            tied = self._picture(
                question, words.NATURAL_LAYER.get(question.instrument, words.UNION)
            )
            if isinstance(question, asked.PairQuestion):
                return float(pair_of(*question.names) in tied)
            return {name: pair_of(question.person, name) in tied for name in question.names}
        talks = self._picture(question, words.OBSERVED)
        return _from_a_network(question, self._past.roster, frozenset(talks.items()))

    def _known_in_layer(self, me: str, layer: str) -> set[Pair]:
        if self.name == "exposed":
            return self._layer(layer) & ties_holding(self._past.ties_shown_to(me), layer)
        ties = self._layer(layer)
        return {pair for pair in ties if me in pair} if self.name == "ego" else ties

    def _picture(self, question: Asked, layer: str) -> Counter[Pair]:
        """Return the true ties of a layer that this respondent reports, with their counts."""
        me = question.persona.name
        if (me, layer) not in self._pictures:
            ties = Counter(fact.pair for fact in self._truth if self._is_in(layer, fact))
            if layer == words.CIRCLE:
                bonds = {fact.pair for fact in self._truth if fact.kind == words.BOND}
                passing = {p for p, n in ties.items() if n < words.TALKS_IN_A_CIRCLE} - bonds
                ties = Counter({pair: n for pair, n in ties.items() if pair not in passing})
            known = set(ties)
            if self.name == "ego":
                known = {pair for pair in ties if me in pair}
            elif self.name == "exposed":
                # Where either kind of tie counts, any fact will do, even talk that is not logged.
                heard = self._exposure[me]
                known = {f.pair for f in heard if layer in _OF_EITHER_KIND or self._is_in(layer, f)}
            self._pictures[me, layer] = Counter({p: n for p, n in ties.items() if p in known})
        return self._pictures[me, layer]

    def _is_in(self, layer: str, fact: Fact) -> bool:
        if fact.kind == words.BOND:
            return layer in (words.BACKGROUND, *_OF_EITHER_KIND)
        if fact.talk_step is None or layer == words.BACKGROUND:
            return False
        return layer != words.WINDOWED or fact.talk_step > self._plan.step - (
            self._plan.window or 0
        )

    @cached_property
    def _truth(self) -> list[Fact]:
        bonds = (tie for tie in self._past.background if tie.tie_background)
        return [
            *(Fact(*pair, words.TALK, one.step) for one in self._past.talks for pair in one.pairs),
            *(Fact(tie.node_a, tie.node_b, words.BOND) for tie in bonds),
        ]

    @cached_property
    def _exposure(self) -> dict[str, list[Fact]]:
        facts = defaultdict(list)
        for exposure in exposures(self._past, self._plan.respondents):
            facts[exposure.person].append(exposure.fact)
        return facts


@lru_cache(maxsize=3)  # The oracle's network is the same for every respondent.
def _measured(
    measure: Callable[["nx.Graph[str]"], Any], roster: tuple[str, ...], talks: Talks
) -> Any:
    from netcog_analysis.base import network

    return measure(network.tie_graph(roster, dict(talks)))


def _from_a_network(question: Asked, roster: tuple[str, ...], talks: Talks) -> Any:
    """Answer from a network's measures. People with equal scores keep the order shown."""
    from netcog_analysis.base import network

    if isinstance(question, asked.GroupQuestion):
        return tuple(question.among_names(_measured(network.communities, roster, talks)))
    measure = network.betweenness if question.instrument == words.BRIDGE else network.degrees
    scores = _measured(measure, roster, talks)
    if isinstance(question, asked.ScaleQuestion):
        own = scores[question.persona.name]
        below = sum((score < own) + (score == own) / 2 for score in scores.values())
        return 1 + int(question.points * below / len(scores))
    return tuple(sorted(question.names, key=lambda name: -round(scores[name], 9)))


def by_chance(question: Asked, arm: str) -> Any:
    """Answer at random. A pair gets one coin toss, whichever member the question is about."""
    key = replace(question.key, purpose=f"{question.instrument}/{arm}")
    if isinstance(question, asked.TieQuestion):
        return {n: key.happens(0.5, str(pair_of(question.person, n))) for n in question.names}
    if isinstance(question, asked.AcquaintanceQuestion):
        return {name: key.happens(0.5, name) for name in question.names}
    if isinstance(question, asked.NewsQuestion):
        return key.happens(0.5, question.label)
    if isinstance(question, asked.PairQuestion):
        return key.unit(str(pair_of(*question.names)))
    if isinstance(question, asked.ScaleQuestion):
        return key.between(1, question.points, "point")
    return _by_order(question, key.shuffled(question.names, "guess"))


def _by_order(question: Asked, names: tuple[str, ...]) -> Any:
    """Answer by list order: the first half is tied, the first rank top, neighbours are grouped."""
    if isinstance(question, asked.NewsQuestion):
        return True
    if isinstance(question, asked.TieQuestion | asked.AcquaintanceQuestion):
        return {name: 2 * place < len(names) for place, name in enumerate(names)}
    if isinstance(question, asked.PairQuestion):
        return 1.0
    if isinstance(question, asked.ScaleQuestion):
        return question.points - question.points * names.index(question.persona.name) // len(names)
    if isinstance(question, asked.GroupQuestion):
        size = -(-len(names) // _GROUPS)
        return tuple(names[start : start + size] for start in range(0, len(names), size))
    return names
