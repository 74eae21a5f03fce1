"""Going through what is to be done to a run, so that what could not be done is refused at once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

from netcog.engine.acts import (
    POLICY_LABEL,
    Act,
    Announce,
    Close,
    Gather,
    Isolate,
    Release,
    Remove,
    Reopen,
    Tell,
    people_in,
)
from netcog.engine.stories import MOST_STORIES
from netcog.experiment.execution.scripts import Task, TimedAct
from netcog.town.map.tiles import building_of
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.vocabulary import NEWS


@dataclass
class DryRun:
    """Tries a run's acts in order, with no town. It cannot tell that a role is a named person."""

    n_people: int
    stories: dict[str, Tell | Gather | Announce] = field(default_factory=dict)
    gone: set[str] = field(default_factory=set)
    closed: set[str] = field(default_factory=set)
    isolation: Isolate | None = None

    def through(self, actions: Iterable[Task]) -> Self:
        for action in actions:
            try:
                if isinstance(action, TimedAct):
                    self._do(action.act)
                elif list(action.request.instruments) == [NEWS] and not self.stories:
                    raise NetcogError("there is no news to ask about. Tell some first.")
            except NetcogError as error:
                raise NetcogError(f"at step {action.step}, {error}") from None
        return self

    def _do(self, act: Act) -> None:
        """An act that is not named here is checked only when it is done."""
        self._check_present(people_in(act))
        match act:
            case Release():
                if self.isolation is None:
                    raise NetcogError("nobody is isolated, so there is nobody to release.")
                self.isolation = None
            case Isolate():
                if act.name and self.isolation == act:
                    raise NetcogError(f"{act.name} is isolated already. Release them first.")
                self.isolation = act
            case Remove():
                self.gone.add(act.name)
                if len(self.gone) >= self.n_people:
                    raise NetcogError(f"{act.name} is the last in the town, and has to stay.")
            case Close():
                if self.closed.issuperset(act.rooms):
                    raise NetcogError(f"{building_of(act.rooms[0])} is closed already.")
                self.closed.update(act.rooms)
            case Reopen():
                if self.closed.isdisjoint(act.rooms):
                    raise NetcogError(f"{building_of(act.rooms[0])} is not closed. Close it first.")
                self.closed.difference_update(act.rooms)
            case Tell() | Gather() | Announce():
                self._begin(act)

    def _begin(self, act: Tell | Gather | Announce) -> None:
        # A story that a script leaves unlabelled gets a free label when it is told.
        label = POLICY_LABEL if isinstance(act, Announce) else act.label or repr(act)
        match self.stories.get(label), act:
            case None, _:
                self.stories[label] = act
            case Tell(text=earlier), Tell(text=text) if earlier == text:
                pass
            case Announce(policy=first), Announce(policy=policy):
                if first != policy:
                    raise NetcogError("there is a policy already. Give each an arm of its own.")
            case _:
                raise NetcogError(f"the label '{label}' is another story's. Choose another.")
        if len(self.stories) > MOST_STORIES:
            raise NetcogError(f"there are more than the {MOST_STORIES} stories that a run follows.")

    def _check_present(self, names: Sequence[str]) -> None:
        if names and self.gone.issuperset(names):
            raise NetcogError(f"{', '.join(names)} has been removed. Choose someone else.")
