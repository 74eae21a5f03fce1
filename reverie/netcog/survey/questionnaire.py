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
from netcog.survey.instruments import RECENT_TALK, Instrument
from netcog.survey.plan import WavePlan
from netcog.survey.renaming import Aliases
from netcog.survey.snapshot import Snapshot
from netcog.survey.tie_memories import relevant_first
from netcog.world.chance import Key
from netcog.world.clock import Clock, spoken_duration
from netcog.world.town import Persona, Resident
from netcog_analysis.vocabulary import KNOWN_ANSWER_MINDS

Question = asked.SurveyQuestion[Any]

_LONGEST_MEMORY = 400
_LONGEST_BIOGRAPHY = 2000


@dataclass(frozen=True)
class Item:
    """One retrieval, as far as it reached the prompts, and the questions that share it."""

    about: tuple[str, ...]
    """A pair, one person or nobody."""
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
                _query(instrument, about)
                for instrument in self.plan.instruments
                for about in self._subjects(instrument)
            )
        for name in self.plan.respondents:
            resident = self.snapshot.resident(name)
            for _, run in groupby(
                self.plan.instruments, lambda i: (i.form == "tie" and i.name) or i.query
            ):
                instruments = list(run)
                for about in self._subjects(instruments[0]):
                    yield self.item(resident, instruments, about)

    def count(self) -> int:
        each = sum(len(self._subjects(instrument)) for instrument in self.plan.instruments)
        return each * len(self.plan.respondents)

    def _subjects(self, instrument: Instrument) -> list[tuple[str, ...]]:
        """Whom each of an instrument's questions is about: a pair, one person or nobody."""
        roster = self.snapshot.town.roster
        if instrument.form != "tie":
            return [()]
        size = 2 if self.plan.options.pairwise else 1
        return list(combinations(roster, size)) if len(roster) > 1 else []

    def item(
        self,
        resident: Resident,
        instruments: Sequence[Instrument],
        about: tuple[str, ...],
        **slots: object,
    ) -> Item:
        """The least relevant memories are dropped until every prompt fits the model's context."""
        context = self.plan.mind.context_tokens
        found = self._recall(resident, _query(instruments[0], about), about)
        for share in SHARES:
            recall = found.only(range(round(len(found.memories) * share)))
            questions = [self._question(resident, one, about, recall, slots) for one in instruments]
            sent = map(self.as_shown, questions if self.plan.mind.model else ())
            if not (overlong := [t for t in map(survey_task, sent) if t.tokens_needed > context]):
                return Item(about, recall, questions)
        raise too_long(overlong[0], context)

    def as_shown(self, question: Question) -> Question:
        return self.aliases.disguise(question) if self.aliases else question

    def _recall(self, resident: Resident, query: str, about: tuple[str, ...]) -> Recall:
        if not self._retrieves:
            return Recall(query, 0)
        options, snapshot, name = self.plan.options, self.snapshot, resident.persona.name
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
        recall: Recall,
        extra_slots: dict[str, object],
    ) -> Question:
        plan, snapshot, persona = self.plan, self.snapshot, resident.persona
        # Each wave draws from a stream of its own, so a repeated wave shares no reply.
        purpose = ":".join((instrument.name, *about))
        key = Key(plan.seed, f"{plan.stream}/wave:{plan.wave}", persona.name, purpose, plan.step)
        is_pair = len(about) == 2
        others = about if is_pair else (n for n in snapshot.town.roster if n not in about)
        # A fresh order for each question, so that echoing the list scores at chance.
        names = key.shuffled(others, "order")
        people = dict(zip(("person", "other"), names if is_pair else about, strict=False))
        wording = instrument.pair_question if is_pair else instrument.question
        for slot, name in people.items():
            wording = wording.replace(f"{{{slot}}}", name)
        since = plan.step - plan.window if plan.window and instrument == RECENT_TALK else None
        slots: dict[str, object] = {
            "names": names,
            "question": wording,
            "points": instrument.points,
        }
        slots |= people | extra_slots | ({} if since is None else {"window": self._window(since)})
        file = instrument.file_for(is_pair=is_pair, is_paraphrase=plan.options.paraphrase)
        return _question_type(instrument, about)(
            key=key,
            now=snapshot.now,
            persona=persona,
            memories=recall.memories,
            instrument=instrument.name,
            prompt=self._prompt(file, persona, recall, slots) if self._is_read else "",
            names=names,
            since=since,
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


def _query(instrument: Instrument, about: tuple[str, ...]) -> str:
    return instrument.query.replace("{person}", " and ".join(about)) if about else instrument.query


def _question_type(instrument: Instrument, about: tuple[str, ...]) -> Callable[..., Question]:
    if instrument.form == "tie":
        return (
            asked.PairQuestion if len(about) == 2 else partial(asked.TieQuestion, person=about[0])
        )
    types: dict[str, Callable[..., Question]] = {
        "rank": asked.RankQuestion,
        "scale": partial(asked.ScaleQuestion, points=instrument.points),
        "group": asked.GroupQuestion,
        "open": asked.OpenQuestion,
    }
    return types[instrument.form]
