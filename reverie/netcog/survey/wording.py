"""Filling a survey's prompt with a respondent, their memories and the times that it names."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime

from netcog.core.clock import STEPS_PER_HOUR, Clock
from netcog.memory.records import Memory
from netcog.minds.templates import Templates, memory_line, shorten
from netcog.survey.plan import WavePlan
from netcog.town.map.tiles import building_of
from netcog.town.text.names import identified_in
from netcog.town.town import Persona
from netcog_analysis.data.prose import spoken_duration

_LONGEST_MEMORY = 400
_LONGEST_BIOGRAPHY = 2000
_LONGEST_JOB = 80
_WEEK = 7 * 24 * STEPS_PER_HOUR
_SENTENCE_BREAK = re.compile(r"(?<=[.!?]) +|(?<=[\u3002\uff01\uff1f])")


class Wording:
    def __init__(self, plan: WavePlan, start: datetime, step: int) -> None:
        """`start` is when the run began, and `step` is when the questions are asked."""
        self.templates = Templates(plan.mind.overrides)
        self._options, self._clock, self._step = plan.options, Clock(start), step
        self._now = self._clock.time_at(step)

    def prompt(
        self, file: str, persona: Persona, memories: Sequence[Memory], slots: Mapping[str, object]
    ) -> str:
        options = self._options
        lines = (
            memory_line(memory, self._clock.time_at(memory.step) if options.times else None)
            for memory in sorted(memories, key=lambda memory: memory.id)
        )
        # Past a week, the name of a day no longer says which one.
        has_day = options.times and self._step < _WEEK
        start, ago = self._clock.time_at(0), f"{spoken_duration(self._step) or 'a moment'} ago"
        return self.templates.render(
            file,
            name=persona.name,
            biography=shorten(persona.biography, _LONGEST_BIOGRAPHY) if options.biography else "",
            now=f"{self._now:%A %H:%M}" if options.times else "",
            start=f"{start:%A %H:%M}" if has_day else ago,
            has_memories=options.memories,
            memories=[shorten(line, _LONGEST_MEMORY) for line in lines],
            **slots,
        )

    def window(self, since: int) -> str:
        """Describe a window, as in "in the last 5 hours (since Monday 13:00)"."""
        when = f" (since {self._clock.time_at(since):%A %H:%M})" if self._options.times else ""
        return f"in the last {spoken_duration(self._step - since)}{when}"

    def background(self, persona: Persona, person: str, roster: Sequence[str]) -> list[str]:
        """The sentences of the respondent's biography that name `person` and anyone else."""
        sentences = _SENTENCE_BREAK.split(persona.biography) if self._options.biography else ()
        named = ((one, {persona.name, *identified_in(one, roster)}) for one in sentences)
        return [shorten(one, _LONGEST_MEMORY) for one, names in named if {person} < names]


def roster_line(persona: Persona) -> str:
    """Describe a person's job and home. With no job, name the place of their longest duty."""
    home = building_of(persona.home)
    duties = [one for one in persona.routine if one.fixed and building_of(one.places[0]) != home]
    longest = max(duties, key=lambda habit: habit.minutes, default=None)
    job = persona.job or (f"often at {building_of(longest.places[0])}" if longest else "")
    facts = filter(None, (shorten(job, _LONGEST_JOB), f"lives at {home}"))
    return f"{persona.name}: {', '.join(facts)}"
