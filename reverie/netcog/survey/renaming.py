"""Showing a mind unrelated names, so that what it has read of the real ones cannot help it.

Only the prompt changes: retrieval is done first, and the answers are given their real names back.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from concurrent.futures import Future
from dataclasses import replace
from functools import lru_cache
from itertools import cycle
from typing import Any

from netcog.core.chance import Key
from netcog.memory.records import Memory
from netcog.minds.interface import Mind, Question, Reply
from netcog.minds.survey_questions import NewsQuestion, SurveyQuestion, TieQuestion
from netcog.survey.reading_check import PURPOSE
from netcog.town.text.invented_names import invented_names
from netcog.town.town import Town
from netcog_analysis.base.spelling import name_pattern

_PERSONA_TEXTS = (
    *("name", "innate", "learned", "currently"),
    *("lifestyle", "daily_plan_req", "home", "job"),
)


class _Substitution:
    def __init__(self, new_by_old: Mapping[str, str]) -> None:
        self._new_by_old, self._pattern = new_by_old, name_pattern(new_by_old)

    def __call__(self, text: str) -> str:
        return self._pattern.sub(lambda found: self._new_by_old[found[0]], text)


class Aliases:
    def __init__(self, town: Town, seed: int) -> None:
        taken = {part for name in town.roster for part in name.split()}
        invented = cycle(invented_names(seed, taken))
        drawn = dict(zip(town.roster, invented, strict=False))
        self.full_names = {name: " ".join(parts) for name, parts in drawn.items()}
        bearers: dict[tuple[str, int], list[str]] = defaultdict(list)
        # Keep a surname that is also on the map, so that "Johnson Park" is not renamed.
        map_words = set(re.findall(r"\w+", " ".join(town.map.addresses)))
        for name in town.roster:
            first, *others = name.split()
            bearers[first, 0].append(name)
            if others and others[-1].lower() not in map_words:
                bearers[others[-1], 1].append(name)
        # A part that several people share, as in "the Lin family", gets a name that nobody has.
        parts = {
            part: (drawn[names[0]] if len(names) == 1 else next(invented))[place]
            for (part, place), names in bearers.items()
        }
        self._rename = _Substitution(parts | self.full_names)
        self._restore = _Substitution({new: old for old, new in self.full_names.items()})
        self._memory = lru_cache(maxsize=4096)(self._renamed_memory)

    def disguise(self, question: SurveyQuestion[Any]) -> SurveyQuestion[Any]:
        rename, persona = self._rename, question.persona
        texts: dict[str, Any] = {key: rename(getattr(persona, key)) for key in _PERSONA_TEXTS}
        if isinstance(question, TieQuestion):
            question = replace(question, person=rename(question.person))
        elif isinstance(question, NewsQuestion):
            question = replace(question, statement=rename(question.statement))
        return replace(
            question,
            persona=replace(persona, routine=(), **texts),
            memories=tuple(map(self._memory, question.memories)),
            prompt=rename(question.prompt),
            names=tuple(map(rename, question.names)),
            menu=tuple(map(rename, question.menu)),
            unsampled=tuple(map(rename, question.unsampled)),
        )

    def restored(self, reply: Any) -> Any:
        if isinstance(reply, dict):
            return {self._restore(name): value for name, value in reply.items()}
        if isinstance(reply, tuple):
            return tuple(map(self.restored, reply))
        return self._restore(reply) if isinstance(reply, str) else reply

    def _renamed_memory(self, memory: Memory) -> Memory:
        rename = self._rename
        claims = tuple(
            replace(claim, people=tuple(map(rename, claim.people)), detail=rename(claim.detail))
            for claim in memory.claims
        )
        subject, predicate, object_ = map(rename, memory.triple)
        return replace(
            memory, text=rename(memory.text), triple=(subject, predicate, object_), claims=claims
        )


class Renamed:
    """A mind that is shown the aliases, and answers in the real names."""

    def __init__(self, mind: Mind, aliases: Aliases) -> None:
        self.name, self._mind, self._aliases = mind.name, mind, aliases

    def ask(self, question: Question[Reply]) -> Future[Reply]:
        assert isinstance(question, SurveyQuestion)
        if question.instrument == PURPOSE:  # The reading check's names are already invented.
            return self._mind.ask(question)
        answer: Future[Reply] = Future()

        def relay(asked: Future[Any]) -> None:
            if asked.cancelled():
                answer.cancel()
            elif error := asked.exception():
                answer.set_exception(error)
            else:
                answer.set_result(self._aliases.restored(asked.result()))

        self._mind.ask(self._aliases.disguise(question)).add_done_callback(relay)
        return answer

    def close(self) -> None:
        self._mind.close()

    def forget_failures(self, keys: Collection[Key]) -> None:
        self._mind.forget_failures(keys)
