"""What is to be done to a run, and when. It is plain data, so that it can travel to a worker."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from netcog.engine.acts import Act, Announce, Gather, Remove, Tell
from netcog.engine.journal import EventKind
from netcog.minds.settings import MindSettings
from netcog.survey.plan import WaveRequest


@dataclass(frozen=True)
class Survey:
    step: int
    wave: str
    mind: MindSettings
    request: WaveRequest


@dataclass(frozen=True)
class Shock:
    step: int
    kind: str
    """A release, or one of the isolations in `shocks.SHOCKS`."""
    name: str | None = None
    """Or a role."""
    initiate_only: bool = False

    @property
    def logged_as(self) -> EventKind:
        return EventKind.RELEASE if self.kind == "release" else EventKind.ISOLATE


@dataclass(frozen=True)
class Deed:
    step: int
    act: Act
    """Its people may be roles, which the job's targets fill."""

    @property
    def logged_as(self) -> EventKind:
        return self.act.kind


Action = Survey | Shock | Deed


@dataclass(frozen=True)
class Script:
    run: str
    start: int
    end: int
    actions: tuple[Action, ...]
    parent: str | None = None
    """None for a job's first run, which is there before the job begins."""
    after_shocks: bool = False
    """Whether it has the shocks that its parent was given at the very step of the fork."""
    arm: str = ""
    target: str | None = None
    """Whom the arm is about: a role or a name."""
    stream: str = ""
    town_settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def isolates_its_target(self) -> bool:
        """From its start to its end."""
        shocks = [(one.step, one.name) for one in self.actions if isinstance(one, Shock)]
        return shocks == [(self.start, self.target)]

    def people(self) -> Iterator[str]:
        """Its names and roles. If the rule fills one of those with nobody, the run is not made."""
        if self.target:
            yield self.target
        for action in self.actions:
            if isinstance(action, Deed):
                yield from people_in(action.act)
            elif isinstance(action, Shock) and action.name:
                yield action.name


def people_in(act: Act) -> tuple[str, ...]:
    match act:
        case Tell() | Announce():
            return act.to
        case Gather():
            return (act.host,)
        case Remove():
            return (act.name,)
    return ()


def with_names(act: Act, name_of: Callable[[str], str]) -> Act:
    match act:
        case Tell() | Announce():
            return replace(act, to=tuple(sorted(set(map(name_of, act.to)))))
        case Gather():
            return replace(act, host=name_of(act.host))
        case Remove():
            return Remove(name_of(act.name))
    return act
