"""The event log up to a wave, and what each line, statement and memory says of a tie."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property, partial
from typing import NamedTuple

from netcog.engine.journal import PLANTINGS, EventKind
from netcog.memory.records import Claim, Memory, Tie, ties_holding
from netcog.store import eventlog, spread
from netcog.store.eventlog import Event, Talk
from netcog.store.imported import import_of
from netcog.store.runfile import RunFile
from netcog.town.text.relations import BackgroundTie, bonds_in, denied_pairs, named_in, stated_ties
from netcog.town.text.stated_ties import ties_told
from netcog.town.town import Statement
from netcog_analysis.base.pairs import Pair
from netcog_analysis.base.vocabulary import BOND, TALK


class Fact(NamedTuple):
    node_a: str
    node_b: str
    kind: str
    """`TALK` or `BOND`."""
    talk_step: int | None = None
    """When the conversation began. None for a bond, and for talk that is not in the log."""

    @property
    def pair(self) -> Pair:
        return self.node_a, self.node_b


class Saying(NamedTuple):
    """The facts in a line or a statement, and how they were found."""

    facts: list[Fact]
    method: str


class Past:
    def __init__(self, file: RunFile, step: int, last_planted: int) -> None:
        self.town, self.step, self.last_planted = file.town, step, last_planted
        self.roster, self._file = file.town.roster, file
        self._sayings: dict[int, Saying] = {}
        # A crowd writes far more messages than a sample reads, so they are fetched one by one.
        self._message = cache(partial(eventlog.event_numbered, file))

    @cached_property
    def talks(self) -> list[Talk]:
        return eventlog.conversations(self._file, until=self.step)

    @cached_property
    def stories(self) -> dict[str, spread.Spread]:
        return spread.stories(self._file, self.step, self.last_planted)

    @cached_property
    def history(self) -> list[Statement]:
        return eventlog.statements(self._file, self.step, self.last_planted)

    @cached_property
    def background(self) -> list[BackgroundTie]:
        """The background ties of the pairs that some history statement mentions."""
        return stated_ties(self.roster, self.history)

    @cached_property
    def planted(self) -> list[Event]:
        """The events that planted a memory in an agent from outside the simulation."""
        kinds = (EventKind.HISTORY, EventKind.NEWS, *PLANTINGS)
        given = eventlog.events(self._file, *kinds, until=self.step)
        return [one for event in given if event.id <= self.last_planted for one in _to_each(event)]

    @cached_property
    def public(self) -> list[Event]:
        """The facts of the town's graph, which everyone knows from the start."""
        return eventlog.events(self._file, EventKind.PUBLIC, until=0)

    def readings_of(self, name: str) -> list[tuple[Event, Event]]:
        """Each time that the agent read something on a channel: that event, and the message's."""
        readings = eventlog.events(self._file, EventKind.READ, until=self.step, agent=name)
        return [(one, self._message(one.data["message"])) for one in readings]

    @cached_property
    def system_ties(self) -> list[Tie]:
        """Each beginning and end of a tie that a system made, in order."""
        return eventlog.ties_in(eventlog.events(self._file, EventKind.TIE, until=self.step))

    def layer(self, name: str) -> set[Pair]:
        """A layer's ties, each from its first person to its second."""
        return ties_holding(self.system_ties, name)

    def ties_shown_to(self, name: str) -> list[Tie]:
        """Each beginning and end of a system's tie that the agent had an occasion to learn of."""
        kinds = (EventKind.READ, EventKind.NOTICE)
        return eventlog.ties_in(eventlog.events(self._file, *kinds, until=self.step, agent=name))

    def saying(self, event_id: int) -> Saying:
        """Return the facts in an utterance, delivery or planted statement, parsed on demand."""
        if event_id not in self._sayings:
            talk, event = self._said.get(event_id) or (None, self._message(event_id))
            found = self._in_line(talk, event) if talk else self._in_statement(event)
            self._sayings[event_id] = found
        return self._sayings[event_id]

    @cached_property
    def _said(self) -> dict[int, tuple[Talk | None, Event]]:
        lines = {line.id: (talk, line) for talk in self.talks for line in talk.utterances}
        return {**{event.id: (None, event) for event in self.planted}, **lines}

    @cached_property
    def _denied(self) -> set[Pair]:
        return denied_pairs(self.history)

    def facts_in_biography(self, name: str) -> list[Fact]:
        persona = self.town.residents[self.roster.index(name)].persona
        return self._in_words(persona.biography, step=-1, subject=name)

    def facts_in(self, memory: Memory, owner: str) -> list[Fact]:
        if memory.origin in ("told", "history"):
            return self.saying(memory.event).facts
        claimed = _facts_of(memory.claims)
        if memory.origin not in ("talk", "reflection") or not self._is_by_a_model(memory.step):
            return claimed
        worded = self._in_words(memory.text, memory.step, claimed, speaker=owner, subject=owner)
        return list(dict.fromkeys([*claimed, *worded])) if memory.origin == "talk" else worded

    def _in_statement(self, event: Event) -> Saying:
        """Find a statement's facts. The owner's own ties use the same cues as background ties."""
        owner, text = event.agent, event.data["text"]
        if event.kind == EventKind.PUBLIC:
            return Saying([_fact(pair, BOND)] if (pair := event.data["bond"]) else [], "claim")
        if event.kind == EventKind.DELIVERY:
            claimed = _facts_of(Claim(**cited["claim"]) for cited in event.data["claims"])
            return Saying(self._in_words(text, event.step, claimed, speaker=owner), "words")
        if event.kind == EventKind.NEWS:
            return Saying(self._in_words(text, step=-1, listener=owner), "words")
        others = [name for name in named_in(text, self.roster) if name != owner]
        bonds = bonds_in(eventlog.statement_of(event), self.roster, self._denied)
        facts = [_fact((owner, other), BOND) for other in bonds]
        if len(others) > 1:
            worded = self._in_words(text, step=-1, listener=owner)
            facts += [fact for fact in worded if owner not in fact.pair]
        return Saying(facts, "words")

    def _in_line(self, talk: Talk, line: Event) -> Saying:
        """Find a spoken line's facts: from its claims if templated, or else from its words."""
        claims = [Claim(**cited["claim"]) for cited in line.data["claims"]]
        claimed = _facts_of(claims)
        if not self._is_by_a_model(line.step) and all(one.kind != "news" for one in claims):
            return Saying(claimed, "claim")
        speaker, listener = line.agent, talk.others_than(line.agent)[0]
        text = line.data["text"]
        worded = self._in_words(text, line.step, claimed, speaker=speaker, listener=listener)
        return Saying([fact for fact in worded if fact.pair not in talk.pairs], "words")

    def _in_words(
        self, text: str, step: int, claimed: Iterable[Fact] = (), **voices: str
    ) -> list[Fact]:
        """Find the facts in a text. A talk means a cited one, or else the pair's latest."""
        facts = []
        for kind, pair in ties_told(text, self.roster, **voices):
            cited = [fact for fact in claimed if (fact.pair, fact.kind) == (pair, kind)]
            earlier = (began for began in self._talk_steps.get(pair, ()) if began <= step)
            facts += cited or [
                _fact(pair, kind, max(earlier, default=None) if kind == TALK else None)
            ]
        return facts

    @cached_property
    def _talk_steps(self) -> dict[Pair, list[int]]:
        steps = defaultdict(list)
        for talk in self.talks:
            for pair in talk.pairs:
                steps[pair].append(talk.step)
        return steps

    def _is_by_a_model(self, step: int) -> bool:
        """Whether a language model ran this step, going by the last checkpoint before it."""
        return next((is_model for since, is_model in self._minds if since < step), False)

    @cached_property
    def _minds(self) -> list[tuple[int, bool]]:
        """Each checkpoint's step and whether its mind is a language model, latest first."""
        checkpoints = reversed(self._file.checkpoints())
        minds = [(one.step, bool(one.config.mind.model)) for one in checkpoints]
        if imported := import_of(self._file):
            return [*(mind for mind in minds if mind[0] >= imported.step), (-1, True)]
        return minds


def _to_each(event: Event) -> list[Event]:
    """Turn a planting act into a news event for each recipient. Only a `tell` has any text."""
    if event.kind not in PLANTINGS:
        return [event]
    names, said = event.data.get("to") or [event.data["host"]], event.data.get("text", "")
    return [Event(event.id, event.step, EventKind.NEWS, name, {"text": said}) for name in names]


def _fact(people: Iterable[str], kind: str, talk_step: int | None = None) -> Fact:
    node_a, node_b = sorted(people)
    return Fact(node_a, node_b, kind, talk_step)


def _facts_of(claims: Iterable[Claim]) -> list[Fact]:
    facts = (
        _fact(claim.people, *((TALK, claim.step) if claim.kind == "talked" else (BOND, None)))
        for claim in claims
        if claim.kind in ("talked", "bond")
    )
    return list(dict.fromkeys(facts))
