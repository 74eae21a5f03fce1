"""The questions that a respondent gets, each with its memories and its filled-in prompt."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, groupby
from typing import Any

from netcog.memory.retrieval import Recall
from netcog.minds import survey_questions as asked
from netcog.minds.llm.prompting import SHARES, survey_task, too_long
from netcog.minds.templates import Templates, memory_line, shorten
from netcog.survey.instruments import Instrument
from netcog.survey.plan import WavePlan
from netcog.survey.snapshot import Snapshot
from netcog.world.chance import Key
from netcog.world.clock import Clock
from netcog.world.town import Resident

Question = asked.SurveyQuestion[Any]

_LONGEST_MEMORY = 400
_LONGEST_BIOGRAPHY = 2000


@dataclass(frozen=True)
class Item:
    """One retrieval, as far as it reached the prompts, and the questions that share it."""

    person: str | None
    recall: Recall
    questions: Sequence[Question]


class QuestionWriter:
    def __init__(self, snapshot: Snapshot, plan: WavePlan) -> None:
        self.snapshot, self.plan = snapshot, plan
        self.templates = Templates(plan.mind.overrides)

    def items(self) -> Iterator[Item]:
        """In the order of the wave's file. Made as they are needed, to overlap with the waiting."""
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
        options, context = self.plan.options, self.plan.mind.context_tokens
        limits = (
            options.memories_for_overview,
            options.memories_per_person,
            options.memories_per_pair,
        )
        query = _query(instruments[0], about)
        found = Recall(query, 0)
        if options.memories:
            found = self.snapshot.recall(
                resident, query, limits[len(about)], chats=options.conversations
            )
        for share in SHARES:
            kept = round(len(found.memories) * share)
            recall = replace(found, memories=found.memories[:kept], scores=found.scores[:kept])
            questions = [self._question(resident, one, about, recall, slots) for one in instruments]
            tasks = map(survey_task, questions if self.plan.mind.model else ())
            if not (overlong := [task for task in tasks if task.tokens_needed > context]):
                return Item(about[0] if about else None, recall, questions)
        raise too_long(overlong[0], context)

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
        clock, times = Clock(snapshot.town.start), plan.options.times
        prompt = self.templates.render(
            instrument.pair_prompt_file if is_pair else instrument.prompt_file,
            name=persona.name,
            biography=shorten(persona.biography, _LONGEST_BIOGRAPHY)
            if plan.options.biography
            else "",
            now=f"{snapshot.now:%A %H:%M}" if times else "",
            memories=[
                shorten(memory_line(m, clock.time_at(m.step) if times else None), _LONGEST_MEMORY)
                for m in sorted(recall.memories, key=lambda memory: memory.id)
            ],
            names=names,
            question=wording,
            points=instrument.points,
            **people,
            **extra_slots,
        )
        return _question_type(instrument, about)(
            key=key,
            now=snapshot.now,
            persona=persona,
            memories=recall.memories,
            instrument=instrument.name,
            prompt=prompt,
            names=names,
        )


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
