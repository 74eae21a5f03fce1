"""What has spread through a run, as of any step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from math import inf
from typing import TypeVar

from netcog_analysis.base.formats import SECONDS_PER_STEP
from netcog_analysis.base.pairs import Pair
from netcog_analysis.data import spread_rows
from netcog_analysis.data.spread_rows import Act, Guest, Hearing, Opinion, Story, Tie

Dated = TypeVar("Dated", Act, Story, Hearing, Guest, Opinion, Tie)


@dataclass(frozen=True)
class Funnel:
    """Attendance at a gathering. `accepted` and `present` are subsets of `invited`."""

    invited: frozenset[str]
    accepted: frozenset[str]
    present: frozenset[str]
    in_room: frozenset[str]
    """Everyone in the room, including the hosts and anyone there by chance."""
    taking_part: frozenset[str]
    """Those in the room who meant to go, hosts included."""


@dataclass(frozen=True, eq=False)
class History:
    """A run's stories, opinions and acts up to `step`. Rows are in event-log order."""

    step: int
    start: datetime
    town_mind: str
    groups: dict[str, str]
    """The group of everyone who has lived in the town. Empty for someone with no group."""
    acts: Sequence[Act] = ()
    stories: Sequence[Story] = ()
    hearings: Sequence[Hearing] = ()
    guests: Sequence[Guest] = ()
    opinions: Sequence[Opinion] = ()
    ties: Sequence[Tie] = ()

    def as_of(self, step: int, last_planted: int | None = None) -> "History":
        """Return the history up to `step`, cut at the first planting after `last_planted`."""
        plantings = (act.event for act in self.acts if act.act in spread_rows.PLANTINGS)
        later = (event for event in plantings if last_planted is not None and event > last_planted)
        end = next(later, inf)

        def cut(dated: Sequence[Dated]) -> list[Dated]:
            return [row for row in dated if row.step <= step and row.event < end]

        return replace(
            self,
            step=step,
            acts=cut(self.acts),
            stories=cut(self.stories),
            hearings=cut(self.hearings),
            guests=cut(self.guests),
            opinions=cut(self.opinions),
            ties=cut(self.ties),
        )

    def time_at(self, step: int) -> datetime:
        return self.start + timedelta(seconds=step * SECONDS_PER_STEP)

    @cached_property
    def residents(self) -> frozenset[str]:
        """The people in the town. Someone removed at this very step still counts."""
        gone = {
            act.target
            for act in self.acts
            if act.act == spread_rows.REMOVE and act.step < self.step
        }
        return frozenset(self.groups.keys() - gone)

    @property
    def pairs(self) -> list[Pair]:
        return [(tie.node_a, tie.node_b) for tie in self.ties]

    def knowers(self, label: str) -> dict[str, Hearing]:
        """Return who has heard a story, in order of hearing, including people since removed."""
        return {one.agent_name: one for one in self.hearings if one.story == label}

    def funnel(self, label: str) -> Funnel:
        invited, accepted, in_room = (
            frozenset(
                one.agent_name for one in self.guests if (one.story, one.status) == (label, status)
            )
            for status in (spread_rows.INVITED, spread_rows.ACCEPTED, spread_rows.PRESENT)
        )
        return Funnel(invited, invited & accepted, invited & in_room, in_room, accepted & in_room)

    def held(self, part: str) -> dict[str, float]:
        """The "leaning", "stance" or "mood" of each resident who has one."""
        values = ((name, getattr(one, part)) for name, one in self._latest_opinions.items())
        return {name: value for name, value in values if value is not None}

    @property
    def first_stances(self) -> dict[str, float]:
        """Each resident's stance when they first weighed the policy, before any talk moved it."""
        return {
            one.agent_name: one.stance
            for one in reversed(self.opinions)
            if one.stance is not None and one.agent_name in self.residents
        }

    @cached_property
    def _latest_opinions(self) -> dict[str, Opinion]:
        return {one.agent_name: one for one in self.opinions if one.agent_name in self.residents}
