"""What is to be done to a run, and when. It is plain data, so that it can travel to a worker."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from netcog.engine.acts import Act, Isolate, Release, people_in
from netcog.minds.settings import MindSettings
from netcog.survey.request import WaveRequest


@dataclass(frozen=True)
class Survey:
    step: int
    wave: str
    mind: MindSettings
    request: WaveRequest


@dataclass(frozen=True)
class TimedAct:
    step: int
    act: Act
    """Its people may be roles, which the job's targets fill."""


Task = Survey | TimedAct


@dataclass(frozen=True)
class Script:
    run: str
    start: int
    end: int
    actions: tuple[Task, ...]
    parent: str | None = None
    """None for a job's first run, which is there before the job begins."""
    after_shocks: bool = False
    """Whether it has the shocks that its parent was given at the very step of the fork."""
    arm: str = ""
    target: str | None = None
    """Whom the arm is about: a role or a name."""
    focus: Act | None = None
    """The first of the arm's own acts that names anyone. Outcomes can be about its people."""
    stream: str = ""
    town_settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def isolates_its_target(self) -> bool:
        """Whether its target, or its focus, is kept from talking from its start to its end."""
        if self.focus and not self.target:
            undone = any(one.act.kind in ("restore", "release_group") for one in self.acts)
            is_at_start = TimedAct(self.start, self.focus) in self.acts
            return self.focus.kind in ("cut", "isolate_group") and is_at_start and not undone
        changes = [
            (one.step, one.act.name) for one in self.acts if isinstance(one.act, Isolate | Release)
        ]
        return changes == [(self.start, self.target)]

    @property
    def acts(self) -> list[TimedAct]:
        return [action for action in self.actions if isinstance(action, TimedAct)]

    def people(self) -> Iterator[str]:
        """The names and roles that it needs. If nobody fills such a role, the run is not made."""
        if self.target:
            yield self.target
        for one in self.acts:
            yield from people_in(one.act)
