"""From a protocol's events to what is done to each run, and to whom."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from pathlib import Path

from netcog.acts.arguments import ActReader
from netcog.core.chance import Key
from netcog.core.clock import Clock
from netcog.engine.acts import Act
from netcog.experiment.execution.scripts import TimedAct
from netcog.experiment.protocols.events import Event
from netcog.experiment.targets import ROLES
from netcog.scenario.schema import Scenario
from netcog.town.moments import read_moment
from netcog.town.text.names import people_named, resolve_name
from netcog.town.text.relations import fold
from netcog.town.town import Town
from netcog_analysis.base.errors import NetcogError, did_you_mean

_STORY_KINDS = {"tell": "news", "gather": "gathering"}
_EVERYONE = ("all", "everyone")
_SOMEONE = re.compile(r"someone(?: (?:of|in|from) (.+))?")
_NUMBERED_GROUP = re.compile(r"group (\d{1,4})")


class Timeline:
    """The acts of one replicate, with their steps. Place the common events first."""

    def __init__(
        self,
        town: Town,
        seed: int,
        steps: range,
        parting: int,
        scenario_in: Callable[[Path], Scenario],
    ) -> None:
        self.town, self.clock, self.scenario_in = town, Clock(town.start), scenario_in
        self._key, self._steps, self._parting = Key(seed, "", "", "someone", 0), steps, parting
        self._labels: dict[tuple[str, str], str] = {}
        self._drawn_early: dict[str, str] = {}
        self.lots: dict[str, tuple[str, ...]] = {}
        """For each "someone" who is drawn once the roles are known, the candidates in order."""

    def reserve_labels(self, events: Iterable[Event], inherited: Iterable[str]) -> None:
        """Label the unlabelled stories, so that each has the same label in every arm."""
        stories = [
            (_story_of(one), one.arguments.get("label", ""))
            for one in events
            if one.kind in _STORY_KINDS
        ]
        taken = {*inherited, *(label.strip().casefold() for _, label in stories)}
        for story, label in sorted(stories, key=lambda one: not one[1]):
            if story not in self._labels:
                names = (f"{story[0]}{number if number > 1 else ''}" for number in count(1))
                self._labels[story] = label or next(n for n in names if n not in taken)
                taken.add(self._labels[story])

    def placed(self, events: Sequence[Event], arm: str = "") -> list[TimedAct]:
        """The events as timed acts, in the order in which they happen."""

        def located(number: int, error: NetcogError) -> NetcogError:
            return NetcogError(f"{f'arm {arm}, ' * bool(arm)}event {number}: {error}")

        timed, done = [], []
        for number, event in enumerate(events, start=1):
            try:
                timed.append((self._step_of(event.at, is_own=bool(arm)), number, event))
            except NetcogError as error:
                raise located(number, error) from None
        for step, number, event in sorted(timed, key=lambda one: one[:2]):
            try:
                done.append(TimedAct(step, self._act(event, step)))
            except NetcogError as error:
                raise located(number, error) from None
        return done

    def _step_of(self, at: int | str | None, *, is_own: bool) -> int:
        clock, steps = self.clock, self._steps
        if isinstance(at, str):
            at = clock.step_at(read_moment(at, self.town.start, clock.time_at(steps.start)))
        step = self._parting if at is None else at
        if step >= steps.stop:
            raise NetcogError(
                f"{self._told(step)} is not before the last wave, at {self._told(steps.stop)}, so "
                "nothing would show of it. Make it earlier, or add a later one to post_waves."
            )
        if step < steps.start:
            raise NetcogError(
                f"{self._told(step)} is before the start, at {self._told(steps.start)}. Make it "
                "later."
            )
        if is_own and step < self._parting:
            raise NetcogError(
                f"{self._told(step)} is before the arms part, at {self._told(self._parting)}. Make "
                "it later or common to all arms, or shorten burn_in."
            )
        return step

    def _told(self, step: int) -> str:
        time = self.clock.time_at(step)
        return f"step {step} (day {(time.date() - self.town.start.date()).days + 1} {time:%H:%M})"

    def _act(self, event: Event, step: int) -> Act:
        labelled = {"label": self._labels[_story_of(event)]} if event.kind in _STORY_KINDS else {}
        given = labelled | {key: value for key, value in event.arguments.items() if value != ""}
        return _ReaderOfRoles(self, step).act(event.kind, event.arguments | given)

    def people(self, typed: Sequence[str], step: int) -> tuple[str, ...]:
        if any(fold(one) in _EVERYONE for one in typed):
            return self.town.roster
        stand_ins = [one for one in typed if fold(one) in ROLES or _SOMEONE.fullmatch(fold(one))]
        others = [self._spelt_out(one) for one in typed if one not in stand_ins]
        named = people_named(self.town, others) if others or not stand_ins else ()
        return (*named, *(self.person(one, step) for one in stand_ins))

    def person(self, typed: str, step: int) -> str:
        """Resolve a name. A role or a "someone" is kept, and filled when the arms part."""
        if (role := fold(typed)) in ROLES:
            if step < self._parting or not self._parting:
                raise NetcogError(
                    f"the {role} is chosen from the burn-in's conversations, so is not known at "
                    f"{self._told(step)}. Have a burn_in that ends by then, or name someone."
                )
            return role
        if not (match := _SOMEONE.fullmatch(fold(typed))):
            return resolve_name(typed, self.town.roster)
        group = match[1] and self._group(match[1])
        phrase = f"someone of {group}" if group else "someone"
        members = people_named(self.town, [group]) if group else self.town.roster
        in_order = tuple(self._key.shuffled(members, phrase))
        if step < self._parting:
            self._drawn_early[phrase] = in_order[0]
        if phrase not in self._drawn_early:
            self.lots[phrase] = in_order
        return self._drawn_early.get(phrase, phrase)

    def _spelt_out(self, typed: str) -> str:
        return self._group(typed) if _NUMBERED_GROUP.fullmatch(fold(typed)) else typed

    def _group(self, typed: str) -> str:
        groups = groups_of(self.town)
        known = {f"group {number}": name for number, name in enumerate(groups, start=1)}
        known |= {fold(name): name for name in groups}
        if fold(typed) in known:
            return known[fold(typed)]
        listed = f"Its groups are {', '.join(groups)}." if groups else "Give its cast a 'group'."
        raise NetcogError(
            f"this town has no group '{typed}'.{did_you_mean(typed, groups)} {listed}"
        )


class _ReaderOfRoles(ActReader):
    """In a protocol, a person may be known only by their role."""

    def __init__(self, timeline: Timeline, step: int) -> None:
        super().__init__(timeline.town, timeline.clock.time_at(step))
        self._timeline, self._step = timeline, step

    def person(self, typed: str) -> str:
        return self._timeline.person(typed, self._step)

    def people(self, typed: Sequence[str]) -> tuple[str, ...]:
        return self._timeline.people(typed, self._step)

    def scenario(self, path: Path) -> Scenario:
        return self._timeline.scenario_in(path)


def groups_of(town: Town) -> list[str]:
    return sorted({one.persona.group for one in town.residents} - {""}, key=fold)


def _story_of(event: Event) -> tuple[str, str]:
    return _STORY_KINDS[event.kind], " ".join(getattr(event, event.kind).split())
