"""Interviewing agents under each condition, and having a model judge the answers."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

from netcog.believability.questions import QUESTIONS, WITHHELD
from netcog.believability.study import Interview, Interviews, Ranking, Sheet, Study
from netcog.checks.estimate import Estimate, estimate_questions
from netcog.minds.factory import MindFactory
from netcog.minds.polling import Poll
from netcog.minds.survey_questions import RankQuestion, SurveyQuestion
from netcog.store.runfile import RunFile
from netcog.survey.instruments import Instrument
from netcog.survey.options import WaveOptions
from netcog.survey.plan import WavePlan, plan_at
from netcog.survey.questionnaire import QuestionWriter
from netcog.survey.snapshot import Snapshot
from netcog.town.text.invented_names import invented_names
from netcog.town.text.names import resolve_names
from netcog_analysis.base.errors import NetcogError

MOST_AGENTS = 50
_MEMORIES = 15

Question = SurveyQuestion[Any]
Progress = Callable[[int, int], None]


class _Asker:
    questions: list[Question]

    def __init__(
        self,
        study: Study,
        file: RunFile,
        factory: MindFactory,
        step: int | None,
        agents: Sequence[str],
    ) -> None:
        # No wave can have this name, so the study's draws and replies are its own.
        plan = plan_at(file, f"(believability {study.name})", step, factory, agents)
        self.plan: WavePlan = replace(plan, options=WaveOptions(memories_for_overview=_MEMORIES))
        self._file, self._factory = file, factory
        self._snapshot = Snapshot(file, self.plan, factory)
        self._writer = QuestionWriter(self._snapshot, self.plan)

    def estimate(self) -> Estimate:
        distinct = {(one.key, one.prompt): one for one in self.questions}
        return estimate_questions(distinct.values(), self.plan.mind, self._factory, self._file)

    def _replies(self, on_progress: Progress) -> Iterator[Any]:
        """In the order of the questions. Equal prompts are put once, and get equal replies."""
        distinct = {(one.key, one.prompt): one for one in self.questions}
        choices, replies = self._factory.choices, dict[object, Any]()
        with closing(self._factory.mind(self.plan.mind, self._file.book)) as mind:
            poll = Poll(mind, choices.concurrency, choices.max_fallback_share, "The study")
            for question, reply in poll.replies_to(distinct.values()):
                replies[question.key, question.prompt] = reply
                on_progress(len(replies), len(distinct))
        return (replies[one.key, one.prompt] for one in self.questions)

    def _question(self, agent: str, text: str, file: str, label: str, **slots: object) -> Question:
        instrument = Instrument("believability", "open", file, query=text, question=text)
        resident = self._snapshot.resident(agent)
        (question,) = self._writer.item(resident, [instrument], (), **slots).questions
        return replace(question, key=replace(question.key, purpose=f"believability:{label}"))


class Interviewer(_Asker):
    def __init__(
        self,
        study: Study,
        file: RunFile,
        factory: MindFactory,
        step: int | None,
        agents: Sequence[str],
    ) -> None:
        super().__init__(
            study, file, factory, step, sorted({*resolve_names(agents, file.town.roster)})
        )
        if len(self.plan.respondents) > MOST_AGENTS:
            raise NetcogError(f"A study has at most {MOST_AGENTS} agents. Name some with --agents.")
        self._interviews = [
            Interview(agent, number, kind, text.format(**people))
            for agent in self.plan.respondents
            for people in [self._people_for(agent)]
            for number, (kind, text) in enumerate(
                ((kind, text) for kind, texts in QUESTIONS.items() for text in texts), start=1
            )
        ]
        self._asked, self.questions = [], []
        for interview in self._interviews:
            for condition, withheld in WITHHELD.items():
                self._snapshot.withheld = withheld
                about = (interview.agent, interview.question, "interview.txt")
                self.questions.append(self._question(*about, str(interview.number), earlier=[]))
                self._asked.append((interview, condition))

    def _people_for(self, agent: str) -> dict[str, str]:
        """An agent who has talked with nobody is asked about any others."""
        roster = self._file.town.roster
        talks = (talk for talk in self._snapshot.past.talks if agent in talk.speakers)
        partners = [name for talk in talks for name in talk.others_than(agent)]
        partners = partners or [name for name in roster if name != agent] or ["your neighbour"]
        taken = {part for name in roster for part in name.split()}
        return {
            "often": Counter(partners).most_common(1)[0][0],
            "lately": partners[-1],
            "nobody": " ".join(next(invented_names(self.plan.seed, taken))),
        }

    def interviews(self, on_progress: Progress) -> Interviews:
        replies = self._replies(on_progress)
        for (interview, condition), reply in zip(self._asked, replies, strict=True):
            if reply is not None:
                interview.answers[condition] = reply
        return Interviews(self.plan.step, self.plan.mind.name, self._interviews)


class Judge(_Asker):
    def __init__(
        self, study: Study, file: RunFile, factory: MindFactory, step: int, sheets: Sequence[Sheet]
    ) -> None:
        super().__init__(study, file, factory, step, sorted({sheet.agent for sheet in sheets}))
        if not (factory.choices.mind and self.plan.mind.model):
            raise NetcogError("A judge is a language model. Name one: --mind openai:MODEL")
        self._places, self.questions = [], []
        for sheet in sheets:
            for number, item in enumerate(sheet.items, start=1):
                about = (sheet.agent, item.question, "believability_judge.txt", "judge")
                open_ = self._question(*about, answers=item.lettered)
                letters = tuple(letter for letter, _ in item.lettered)
                given: dict[str, Any] = {**vars(open_), "names": letters, "menu": letters}
                self.questions.append(RankQuestion(**given))
                self._places.append((sheet.code, number, letters))

    def judge(self, study: Study, on_progress: Progress) -> int:
        """Store the rankings, and return how many were usable."""
        n_usable = 0
        for (code, number, letters), order in zip(
            self._places, self._replies(on_progress), strict=True
        ):
            if order is not None:
                ranks = [1 + order.index(letter) for letter in letters]
                study.add_ranking(Ranking(code, number, self.plan.mind.name, ranks, is_model=True))
                n_usable += 1
        return n_usable
