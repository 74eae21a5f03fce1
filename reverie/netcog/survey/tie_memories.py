"""Which memories bear on which ties, and which of them reached a prompt."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from more_itertools import roundrobin

from netcog.memory.retrieval import Recall
from netcog.minds.survey_questions import SurveyQuestion
from netcog.survey.logged_facts import Fact
from netcog.survey.plan import WavePlan
from netcog.survey.snapshot import Snapshot
from netcog_analysis.base.vocabulary import BIOGRAPHY


class TieMemories:
    def __init__(self, snapshot: Snapshot, plan: WavePlan) -> None:
        self._snapshot, self._plan = snapshot, plan
        self._shown_for: dict[tuple[str, int, Fact], set[str]] = defaultdict(set)

    def note(self, question: SurveyQuestion[Any], about: tuple[str, ...]) -> None:
        """Record which memories a prompt showed, for the pairs that its question asked about."""
        name = question.persona.name
        held = self._snapshot.facts_held_by(name)
        for memory in question.memories:
            for fact in _bearing_on(about, held.get(memory.id, ())):
                self._shown_for[name, memory.id, fact].add(question.instrument)

    def rows(self) -> Iterator[tuple[object, ...]]:
        plan = self._plan
        every_question = " ".join(sorted(one.name for one in plan.instruments if one.form == "tie"))
        for name in plan.respondents:
            for fact in self._snapshot.past.facts_in_biography(name):
                yield name, *fact, BIOGRAPHY, every_question if plan.options.biography else ""
            for memory_id, facts in self._snapshot.facts_held_by(name).items():
                for fact in facts:
                    shown_for = self._shown_for.get((name, memory_id, fact), ())
                    yield name, *fact, memory_id, " ".join(sorted(shown_for))


def relevant_first(
    everything: Recall,
    usual: Recall,
    held: Mapping[int, Sequence[Fact]],
    about: tuple[str, ...],
    limit: int,
) -> Recall:
    """All the memories of the ties asked about, then the `usual` others up to `limit`.

    Each tie's latest evidence comes before any tie's second, so a prompt that must be cut to fit
    loses the least.
    """
    by_tie: dict[tuple[str, ...], list[tuple[int, int]]] = defaultdict(list)
    for place, memory in enumerate(everything.memories):
        for fact in _bearing_on(about, held.get(memory.id, ())):
            by_tie[*fact.pair, fact.kind].append((-(fact.talk_step or 0), place))
    relevant = dict.fromkeys(place for _, place in roundrobin(*map(sorted, by_tie.values())))
    place_of = {memory.id: place for place, memory in enumerate(everything.memories)}
    places = [*(relevant | dict.fromkeys(place_of[memory.id] for memory in usual.memories))]
    return everything.only(places[: max(limit, len(relevant))])


def _bearing_on(about: tuple[str, ...], facts: Sequence[Fact]) -> Iterator[Fact]:
    return (fact for fact in facts if all(name in fact.pair for name in about))
