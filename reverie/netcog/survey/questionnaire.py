"""The questions that one respondent gets in a wave."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from netcog.memory.retrieval import Recall
from netcog.minds.survey_questions import (
    GroupQuestion,
    RankQuestion,
    ScaleQuestion,
    SurveyQuestion,
    TieQuestion,
)
from netcog.minds.templates import Templates
from netcog.store.storage import checkout_root
from netcog.survey.instruments import INSTRUMENTS, OVERVIEW_QUERY, Instrument
from netcog.survey.snapshot import Snapshot
from netcog.world.clock import Clock
from netcog.world.town import Resident

_WHOLE_TOWN_QUESTIONS: dict[str, type[SurveyQuestion[Any]]] = {
    "rank": RankQuestion,
    "scale": ScaleQuestion,
    "group": GroupQuestion,
}


@dataclass(frozen=True)
class WaveOptions:
    biography: bool = True
    """Show the respondent their own biography."""
    times: bool = True
    """Show the time now, and the time of each memory."""
    conversations: bool = True
    """Retrieve memories of the respondent's conversations, as well as events and thoughts."""
    memories_per_person: int = 30
    memories_for_overview: int = 50


@dataclass(frozen=True)
class Questionnaire:
    questions: list[SurveyQuestion[Any]]
    recalls: list[tuple[str | None, Recall]]
    """Each retrieval, with the person that it was about."""


def survey_templates() -> Templates:
    root = checkout_root()
    overrides = [root / "reverie/backend_server/persona/prompt_template/v3_ChatGPT"] if root else []
    return Templates([*overrides, Path(__file__).parent / "prompts"])


@dataclass(frozen=True)
class QuestionWriter:
    snapshot: Snapshot
    wave: str
    options: WaveOptions
    templates: Templates

    def questionnaire_for(self, resident: Resident) -> Questionnaire:
        overview = self._recall(resident, OVERVIEW_QUERY, self.options.memories_for_overview)
        asked = [
            (person, recall, self._question(resident, instrument, person, recall))
            for instrument in INSTRUMENTS
            for person, recall in self._occasions(resident, instrument, overview)
        ]
        recalls = [(person, recall) for person, recall, _ in asked if person is not None]
        return Questionnaire([question for *_, question in asked], [*recalls, (None, overview)])

    def _occasions(
        self, resident: Resident, instrument: Instrument, overview: Recall
    ) -> Iterator[tuple[str | None, Recall]]:
        if instrument.form != "tie":
            yield None, overview
            return
        for person in self.snapshot.town.roster:
            query = instrument.query.format(person=person)
            yield person, self._recall(resident, query, self.options.memories_per_person)

    def _recall(self, resident: Resident, query: str, limit: int) -> Recall:
        return self.snapshot.recall(resident, query, limit, chats=self.options.conversations)

    def _question(
        self, resident: Resident, instrument: Instrument, person: str | None, recall: Recall
    ) -> SurveyQuestion[Any]:
        snapshot, persona = self.snapshot, resident.persona
        purpose = instrument.name if person is None else f"{instrument.name}:{person}"
        key = snapshot.key(f"wave:{self.wave}", persona.name, purpose)
        # A fresh order for each question, so that echoing the list scores at chance.
        names = key.shuffled((name for name in snapshot.town.roster if name != person), "order")
        about = {} if person is None else {"person": person}
        prompt = self.templates.render(
            instrument.prompt_file,
            name=persona.name,
            biography=persona.biography if self.options.biography else "",
            now=f"{snapshot.now:%A %H:%M}" if self.options.times else "",
            memories=self._memory_lines(recall),
            names=names,
            **about,
        )
        form = _WHOLE_TOWN_QUESTIONS.get(instrument.form, TieQuestion)
        return form(
            key=key,
            now=snapshot.now,
            persona=persona,
            memories=recall.memories,
            instrument=instrument.name,
            prompt=prompt,
            names=names,
            **about,
        )

    def _memory_lines(self, recall: Recall) -> list[str]:
        """Oldest first. What the respondent knew before the run began has no time."""
        clock = Clock(self.snapshot.town.start)
        return [
            f"[{clock.time_at(memory.step):%A %H:%M}] {memory.text}"
            if self.options.times and memory.origin != "history"
            else memory.text
            for memory in sorted(recall.memories, key=lambda memory: memory.id)
        ]
