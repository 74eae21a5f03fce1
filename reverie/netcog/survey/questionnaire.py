"""The questions that a respondent gets, each with its memories and its filled-in prompt."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, groupby
from typing import Any

from netcog.memory.retrieval import Recall
from netcog.minds import survey_questions as asked
from netcog.minds.llm.prompting import SHARES, survey_task, too_long
from netcog.minds.templates import Templates, memory_line, shorten
from netcog.survey import acquaintance
from netcog.survey.instruments import ACQUAINTANCE, NEWS, RECENT_TALK, Instrument
from netcog.survey.plan import WaveOptions, WavePlan
from netcog.survey.renaming import Aliases
from netcog.survey.snapshot import Snapshot
from netcog.survey.tie_memories import relevant_first
from netcog.world.chance import Key
from netcog.world.clock import Clock
from netcog.world.town import Persona, Resident
from netcog_analysis.prose import spoken_duration
from netcog_analysis.vocabulary import KNOWN_ANSWER_MINDS

Question = asked.SurveyQuestion[Any]

_LONGEST_MEMORY = 400
_LONGEST_BIOGRAPHY = 2000
LONGEST_LIST = 35
"""The most names in one tie prompt."""
_WITH_SUBJECTS = ("tie", "heard", "known")


@dataclass(frozen=True)
class Item:
    """One retrieval, as far as it reached the prompts, and the questions that share it."""

    about: tuple[str, ...]
    """A pair, one person or nobody. Only a tie question is about anyone."""
    recall: Recall
    questions: Sequence[Question]


class QuestionWriter:
    def __init__(self, snapshot: Snapshot, plan: WavePlan) -> None:
        self.snapshot, self.plan = snapshot, plan
        self.templates = Templates(plan.mind.overrides)
        self.aliases = Aliases(snapshot.town, plan.seed) if plan.options.renamed else None
        # A known-answer respondent reads nothing, so only the diagnostics would need retrieval.
        self._is_read = plan.mind.name not in KNOWN_ANSWER_MINDS
        self._retrieves = plan.options.memories and (self._is_read or plan.options.diagnostics)

    def items(self) -> Iterator[Item]:
        """In the order of the wave's file. Made as they are needed, to overlap with the waiting."""
        if self._retrieves:
            self.snapshot.vectors.expect(
                query
                for instrument in self.plan.instruments
                for about in dict.fromkeys(
                    one
                    for name in self.plan.respondents
                    for one in self._subjects(instrument, name)
                )
                for query in (
                    about if instrument == ACQUAINTANCE else [self._query(instrument, about)]
                )
            )
        for name in self.plan.respondents:
            resident = self.snapshot.resident(name)
            for _, run in groupby(
                self.plan.instruments, lambda i: i.name if i.form in _WITH_SUBJECTS else i.query
            ):
                instruments = list(run)
                for about in self._subjects(instruments[0], name):
                    yield self.item(resident, instruments, about)

    def count(self) -> int:
        return sum(
            len(self._lists(instrument, name, about))
            for name in self.plan.respondents
            for instrument in self.plan.instruments
            for about in self._subjects(instrument, name)
        )

    def _subjects(self, instrument: Instrument, respondent: str) -> list[tuple[str, ...]]:
        """What each question is about: a pair, a person, nobody, a list, or a story's label."""
        if instrument == NEWS:
            return [(statement.label,) for statement in self.plan.statements]
        if instrument == ACQUAINTANCE:
            return acquaintance.lists_for(self.plan, self.snapshot.town.roster, respondent)
        if instrument.form != "tie":
            return [()]
        people, sample = self._people(instrument, respondent), self.plan.sample
        if self.plan.options.pairwise:
            return [*(sample.draws[respondent].pairs if sample else combinations(people, 2))]
        return [(name,) for name in people] if len(people) > 1 else []

    def _people(self, instrument: Instrument, respondent: str) -> Sequence[str]:
        if self.plan.sample is None:
            return self.snapshot.town.roster
        draw = self.plan.sample.draws[respondent]
        return draw.listed if instrument.form == "tie" else draw.people

    def _lists(
        self, instrument: Instrument, respondent: str, about: tuple[str, ...]
    ) -> list[Sequence[str]]:
        """The names of each prompt. A ranking cannot be split, and a tie question's list can."""
        if instrument == NEWS:
            return [()]
        if instrument == ACQUAINTANCE or len(about) == 2:
            return [about]
        names = [name for name in self._people(instrument, respondent) if name not in about]
        parts = -(-len(names) // LONGEST_LIST) if about else 1
        return [names[part::parts] for part in range(parts)]

    def item(
        self,
        resident: Resident,
        instruments: Sequence[Instrument],
        about: tuple[str, ...],
        **slots: object,
    ) -> Item:
        """The least relevant memories are dropped until every prompt fits the model's context."""
        context = self.plan.mind.context_tokens
        found = self._recall(resident, instruments[0], about)
        for share in SHARES:
            recall = found.only(range(round(len(found.memories) * share)))
            questions = [
                self._question(resident, one, about, part, names, recall, slots)
                for one in instruments
                for part, names in enumerate(self._lists(one, resident.persona.name, about))
            ]
            sent = map(self.as_shown, questions if self.plan.mind.model else ())
            if not (overlong := [t for t in map(survey_task, sent) if t.tokens_needed > context]):
                return Item(about if instruments[0].form == "tie" else (), recall, questions)
        raise too_long(overlong[0], context)

    def as_shown(self, question: Question) -> Question:
        return self.aliases.disguise(question) if self.aliases else question

    def _query(self, instrument: Instrument, about: tuple[str, ...]) -> str:
        if instrument == NEWS:
            return next(one.text for one in self.plan.statements if (one.label,) == about)
        return (
            instrument.query.replace("{person}", " and ".join(about)) if about else instrument.query
        )

    def _recall(self, resident: Resident, instrument: Instrument, about: tuple[str, ...]) -> Recall:
        query = self._query(instrument, about)
        if not self._retrieves:
            return Recall(query, 0)
        options, snapshot, name = self.plan.options, self.snapshot, resident.persona.name
        if instrument == ACQUAINTANCE:
            return acquaintance.recall_of(snapshot, resident, about, query, options)
        if instrument == NEWS:
            return _recall_of_news(snapshot, resident, query, options)
        limit = (
            options.memories_for_overview,
            options.memories_per_person,
            options.memories_per_pair,
        )[len(about)]
        if not options.all_relevant:
            return snapshot.recall(resident, query, limit, chats=options.conversations)
        everything = snapshot.recall(
            resident, query, len(snapshot.streams[name]), chats=options.conversations
        )
        return relevant_first(everything, snapshot.facts_held_by(name), about, limit)

    def _question(
        self,
        resident: Resident,
        instrument: Instrument,
        about: tuple[str, ...],
        part: int,
        others: Sequence[str],
        recall: Recall,
        extra_slots: dict[str, object],
    ) -> Question:
        plan, snapshot, persona = self.plan, self.snapshot, resident.persona
        # Each wave draws from a stream of its own, so a repeated wave shares no reply.
        purpose = ":".join((instrument.name, *about, *([str(part + 1)] if part else [])))
        key = Key(plan.seed, f"{plan.stream}/wave:{plan.wave}", persona.name, purpose, plan.step)
        is_pair = (
            len(about) == 2 if instrument.form == "tie" else plan.options.pairwise and bool(about)
        )
        town_size = len(snapshot.town.roster) if plan.sample else None
        # A fresh order for each question, so that echoing the list scores at chance.
        names = key.shuffled(others, "order")
        people = dict(zip(("person", "other"), names if is_pair else about, strict=False))
        wording = instrument.pair_question if is_pair else instrument.question
        if instrument == NEWS:
            people, wording = {}, recall.query
        for slot, name in people.items():
            wording = wording.replace(f"{{{slot}}}", name)
        since = plan.step - plan.window if plan.window and instrument == RECENT_TALK else None
        slots: dict[str, object] = {
            "names": names,
            "question": wording,
            "points": instrument.points,
            "town_size": town_size,
        }
        slots |= people | extra_slots | ({} if since is None else {"window": self._window(since)})
        file = instrument.file_for(is_pair=is_pair, is_paraphrase=plan.options.paraphrase)
        return _question_type(instrument, about, wording)(
            key=key,
            now=snapshot.now,
            persona=persona,
            memories=recall.memories,
            instrument=instrument.name,
            prompt=self._prompt(file, persona, recall, slots) if self._is_read else "",
            names=names,
            since=since,
            town_size=town_size,
            is_by_probability=is_pair,
        )

    def _prompt(self, file: str, persona: Persona, recall: Recall, slots: Mapping[str, Any]) -> str:
        clock, options = Clock(self.snapshot.town.start), self.plan.options
        lines = (
            memory_line(memory, clock.time_at(memory.step) if options.times else None)
            for memory in sorted(recall.memories, key=lambda memory: memory.id)
        )
        return self.templates.render(
            file,
            name=persona.name,
            biography=shorten(persona.biography, _LONGEST_BIOGRAPHY) if options.biography else "",
            now=f"{self.snapshot.now:%A %H:%M}" if options.times else "",
            memories=[shorten(line, _LONGEST_MEMORY) for line in lines],
            **slots,
        )

    def _window(self, since: int) -> str:
        """As in "in the last 5 hours (since Monday 13:00)"."""
        start = Clock(self.snapshot.town.start).time_at(since)
        when = f" (since {start:%A %H:%M})" if self.plan.options.times else ""
        return f"in the last {spoken_duration(self.plan.step - since)}{when}"


def _recall_of_news(
    snapshot: Snapshot, resident: Resident, statement: str, options: WaveOptions
) -> Recall:
    """With `all_relevant`, the memories that carry the story come first."""
    limit = options.memories_per_pair
    searched = len(snapshot.streams[resident.persona.name]) if options.all_relevant else limit
    found = snapshot.recall(resident, statement, searched, chats=options.conversations)
    lacks_it = [all(one.detail != statement for one in memory.claims) for memory in found.memories]
    places = range(len(lacks_it))
    return (
        found.only(sorted(places, key=lacks_it.__getitem__)[:limit])
        if options.all_relevant
        else found
    )


def _question_type(
    instrument: Instrument, about: tuple[str, ...], wording: str
) -> Callable[..., Question]:
    if instrument == NEWS:
        return partial(asked.NewsQuestion, label=about[0], statement=wording)
    if instrument.form == "tie":
        return (
            asked.PairQuestion if len(about) == 2 else partial(asked.TieQuestion, person=about[0])
        )
    types: dict[str, Callable[..., Question]] = {
        "rank": asked.RankQuestion,
        "scale": partial(asked.ScaleQuestion, points=instrument.points),
        "group": asked.GroupQuestion,
        "known": asked.AcquaintanceQuestion,
        "open": asked.OpenQuestion,
    }
    return types[instrument.form]
