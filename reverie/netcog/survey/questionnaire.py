"""The questions that a respondent gets, each with its memories and its filled-in prompt."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import combinations, groupby
from typing import Any

from netcog.core.chance import Key
from netcog.memory.retrieval import Recall
from netcog.memory.retrievers import STANDARD, is_unlimited
from netcog.minds import survey_questions as asked
from netcog.minds.llm.prompting import SHARES, survey_task, too_long
from netcog.survey import acquaintance
from netcog.survey.instruments import ACQUAINTANCE, NEWS, RECENT_TALK, TRAIT_STATEMENTS, Instrument
from netcog.survey.mentions import Mentions
from netcog.survey.options import WaveOptions
from netcog.survey.plan import WavePlan
from netcog.survey.renaming import Aliases
from netcog.survey.snapshot import Snapshot
from netcog.survey.tie_memories import relevant_first
from netcog.survey.wording import Wording, roster_line
from netcog.town.text.names import identified_in
from netcog.town.town import Resident
from netcog_analysis.base.vocabulary import GROUP_TIE, KNOWN_ANSWER_MINDS

Question = asked.SurveyQuestion[Any]

LONGEST_LIST = 35
"""The most names in one checklist."""


@dataclass(frozen=True)
class Item:
    """One retrieval, cut to what fits the prompts, and the questions that share it."""

    about: tuple[str, ...]
    """A pair, one person or nobody. Only a tie question is about anyone."""
    recall: Recall
    questions: Sequence[Question]


class QuestionWriter:
    def __init__(self, snapshot: Snapshot, plan: WavePlan) -> None:
        self.snapshot, self.plan = snapshot, plan
        self.wording = Wording(plan, snapshot.town.start, plan.step)
        self.aliases = Aliases(snapshot.town, plan.seed) if plan.options.renamed else None
        # A known-answer respondent reads nothing, so only the diagnostics would need retrieval.
        self._is_read = plan.mind.name not in KNOWN_ANSWER_MINDS
        self._retrieves = plan.options.memories and (self._is_read or plan.options.diagnostics)
        self._form = plan.options.tie_form
        # Respondents are asked one after another, so only the latest is worth keeping.
        self._mentions_of = lru_cache(maxsize=1)(partial(Mentions, snapshot))
        self._shown_people = lru_cache(maxsize=8)(self._in_order_shown)
        self._menu_for = lru_cache(maxsize=64)(self._menu)

    def items(self) -> Iterator[Item]:
        """Yield the items lazily, so that building them overlaps with waiting for replies.

        A respondent gets all the questions about one person in a row. Those prompts begin alike,
        so a server reads their beginning once.
        """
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
            for _, run in groupby(self.plan.instruments, _asked_together):
                instruments = list(run)
                is_tie = instruments[0].form == "tie"
                for about in self._subjects(instruments[0], name):
                    for sharing in ([one] for one in instruments) if is_tie else [instruments]:
                        yield self.item(resident, sharing, about)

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
        if self._form == "pairwise":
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
        """The names of each prompt. Only a checklist is ever split."""
        if instrument == NEWS:
            return [()]
        if instrument == ACQUAINTANCE or len(about) == 2:
            return [about]
        names = [name for name in self._people(instrument, respondent) if name not in about]
        parts = -(-len(names) // LONGEST_LIST) if about and self._form == "checklist" else 1
        return [names[part::parts] for part in range(parts)]

    def item(
        self,
        resident: Resident,
        instruments: Sequence[Instrument],
        about: tuple[str, ...],
        **slots: object,
    ) -> Item:
        """Build an item, dropping the least relevant memories until every prompt fits."""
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
        if is_unlimited(self.plan.retriever):
            limit = len(snapshot.streams[name])
        chats, is_recall = options.conversations, len(about) == 1 and self._form == "recall"
        # Repeated meetings matter for the question on social circles, and may for a user's own.
        repeats = instrument.name == GROUP_TIE or bool(instrument.question)
        usual = (
            self._mentions_of(name).recall(about[0], query, limit, chats=chats, repeats=repeats)
            if is_recall
            else snapshot.recall(resident, query, limit, chats=chats)
        )
        if not options.all_relevant:
            return usual
        # `all_relevant` supplies all the evidence, even what the wave's retriever would drop.
        n_memories = len(snapshot.streams[name])
        everything = snapshot.recall(resident, query, n_memories, chats=chats, retriever=STANDARD)
        return relevant_first(everything, usual, snapshot.facts_held_by(name), about, limit)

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
        purpose = ":".join((instrument.name, *about, *([str(part + 1)] if part else [])))
        key, is_tie = self._key(persona.name, purpose), instrument.form == "tie"
        is_pair = self._form == "pairwise" and bool(about)
        is_recall = self._form == "recall" and is_tie
        town_size = len(snapshot.town.roster) if plan.sample else None
        shown = self._shown_people(persona.name, instrument)
        # A random order, so that echoing the list scores at chance.
        names = (
            tuple(name for name in shown if name not in about)
            if is_recall
            else self._shuffled(others, persona.name, purpose, "order")
        )
        people = dict(zip(("person", "other"), names if is_pair else about, strict=False))
        wording = instrument.pair_question if is_pair else instrument.question
        if instrument == NEWS:
            people, wording = {}, recall.query
        for slot, name in people.items():
            wording = wording.replace(f"{{{slot}}}", name)
        since = plan.step - plan.window if plan.window and instrument == RECENT_TALK else None
        prompt = ""
        if self._is_read:
            # Showing the roster would give away the answer to the acquaintance question.
            has_roster = plan.options.roster and instrument != ACQUAINTANCE
            slots: dict[str, object] = {
                "names": names,
                "roster": [roster_line(snapshot.resident(n).persona) for n in shown if has_roster],
                "question": TRAIT_STATEMENTS.get(instrument.name, wording),
                "points": instrument.points,
                "town_size": town_size,
                **people,
                **extra_slots,
            }
            if since is not None:
                slots["window"] = self.wording.window(since)
            if is_recall:
                roster = snapshot.town.roster
                slots["background"] = self.wording.background(persona, about[0], roster)
            file = instrument.file_for(self._form, is_paraphrase=plan.options.paraphrase)
            prompt = self.wording.prompt(file, persona, recall.memories, slots)
        named = identified_in(prompt, snapshot.town.roster) if plan.sample and is_recall else ()
        return _question_type(instrument, about, wording, is_recall=is_recall)(
            key=key,
            now=snapshot.now,
            persona=persona,
            memories=recall.memories,
            instrument=instrument.name,
            prompt=prompt,
            names=names,
            menu=self._menu_for(about[0] if is_tie and self._form == "checklist" else ""),
            unsampled=tuple(name for name in named if name not in shown),
            since=since,
            town_size=town_size,
            is_by_probability=is_pair,
        )

    def _key(self, respondent: str, purpose: str, wave: str | None = None) -> Key:
        """Return a question's key. Each wave has its own stream, so repeats share no reply."""
        plan = self.plan
        stream = f"{plan.stream}/wave:{wave or plan.wave}"
        return Key(plan.seed, stream, respondent, purpose, plan.step)

    def _shuffled(
        self, names: Sequence[str], respondent: str, purpose: str, label: str = ""
    ) -> tuple[str, ...]:
        return self._key(respondent, purpose, self.plan.order_of).shuffled(names, label)

    def _in_order_shown(self, respondent: str, instrument: Instrument) -> tuple[str, ...]:
        """One order for all of a respondent's prompts, so that they begin alike."""
        return self._shuffled(self._people(instrument, respondent), respondent, "people")

    def _menu(self, person: str) -> tuple[str, ...]:
        """Return the order in which a checklist is answered, shuffled for each person."""
        roster = self.snapshot.town.roster
        is_fixed = self.plan.sample is None and len(roster) <= LONGEST_LIST + 1
        return self._shuffled(roster, "", f"menu:{person}") if is_fixed else ()


def _asked_together(instrument: Instrument) -> str:
    """Return the key that groups instruments. Whole-town ones share one retrieval."""
    is_about_the_town = instrument.form not in ("tie", "heard", "known")
    return instrument.query if is_about_the_town else instrument.form


def _recall_of_news(
    snapshot: Snapshot, resident: Resident, statement: str, options: WaveOptions
) -> Recall:
    """Retrieve memories of a statement. With `all_relevant`, those that carry it come first."""
    limit = options.memories_per_pair
    searched = len(snapshot.streams[resident.persona.name]) if options.all_relevant else limit
    retriever = STANDARD if options.all_relevant else ""
    found = snapshot.recall(
        resident, statement, searched, chats=options.conversations, retriever=retriever
    )
    lacks_it = [all(one.detail != statement for one in memory.claims) for memory in found.memories]
    places = range(len(lacks_it))
    return (
        found.only(sorted(places, key=lacks_it.__getitem__)[:limit])
        if options.all_relevant
        else found
    )


def _question_type(
    instrument: Instrument, about: tuple[str, ...], wording: str, *, is_recall: bool
) -> Callable[..., Question]:
    if instrument == NEWS:
        return partial(asked.NewsQuestion, label=about[0], statement=wording)
    if instrument.form == "tie":
        if len(about) == 2:
            return asked.PairQuestion
        return partial(
            asked.TieQuestion, person=about[0], is_recall=is_recall, layer=instrument.layer
        )
    types: dict[str, Callable[..., Question]] = {
        "rank": asked.RankQuestion,
        "scale": partial(asked.ScaleQuestion, points=instrument.points),
        "group": asked.GroupQuestion,
        "known": asked.AcquaintanceQuestion,
        "open": asked.OpenQuestion,
    }
    return types[instrument.form]
