"""The published rules: a space with problems in it, and what each role does in its turn."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import dist
from typing import Annotated, Literal, TypeVar

from pydantic import Field

from netcog import ext

Role = Literal["crystallizers", "propagators", "diffusers"]
Deed = Literal["sharpened a problem", "developed a problem", "helped someone who was stuck"]

_Count = Annotated[int, Field(ge=0, le=100)]
_Share = Annotated[float, Field(ge=0, le=1)]
_Length = Annotated[float, Field(ge=0, le=1000)]
_SOOTHED_AT_ONCE, _RELIEF, _SCORE_FOR_WAITING = 4, 3, 0.3


@dataclass(slots=True)
class Problem:
    at: tuple[float, float]
    definition: float
    untouched: int = 0
    is_solved: bool = False


@dataclass(slots=True)
class Member:
    name: str
    role: Role
    at: tuple[float, float]
    stuck: int = 0
    score: float = 0.0
    seen: dict[str, dict[Deed, int]] = field(default_factory=dict)
    """How often they have seen each of the others do each thing."""


_Target = TypeVar("_Target", Problem, Member)


@dataclass(slots=True, kw_only=True)
class Workplace(ext.System):
    crystallizers: ext.Setting[_Count] = 5
    propagators: ext.Setting[_Count] = 5
    diffusers: ext.Setting[_Count] = 5
    problems: ext.Setting[Annotated[int, Field(ge=1, le=1000)]] = 30
    space: ext.Setting[Annotated[float, Field(ge=1, le=1000)]] = 20
    reach: ext.Setting[_Length] = 2
    soothing_reach: ext.Setting[_Length] = 3
    vague_below: ext.Setting[_Share] = 0.4
    promising_above: ext.Setting[_Share] = 0.3
    promising_below: ext.Setting[_Share] = 0.7
    solved_at: ext.Setting[_Share] = 0.95
    sharpening: ext.Setting[_Share] = 0.25
    developing: ext.Setting[_Share] = 0.15
    stuck_after: ext.Setting[_Count] = 5
    strained_after: ext.Setting[_Count] = 3
    stuck_pace: ext.Setting[_Share] = 1
    """How far someone who is stuck moves in a turn. In the original they are not slowed."""

    members: list[Member] = field(default_factory=list)
    tasks: list[Problem] = field(default_factory=list)

    def take_turn(self, me: Member, team: Sequence[Member]) -> Deed | None:
        others = [one for one in team if one is not me]
        if me.role == "diffusers":
            return self._diffuse(me, others)
        if me.role == "crystallizers":
            vague = [one for one in self.tasks if one.definition < self.vague_below]
            return "sharpened a problem" if self._work(me, vague, self.sharpening) else None
        if stuck := _nearest(me, [one for one in others if one.stuck > self.stuck_after]):
            if not self._reaches(me, stuck):
                return None
            stuck.stuck = me.stuck = 0
            me.score += 1
            return "helped someone who was stuck"
        low, high = self.promising_above, self.promising_below
        promising = [one for one in self.tasks if low < one.definition < high]
        return "developed a problem" if self._work(me, promising, self.developing) else None

    def _work(self, me: Member, preferred: Iterable[Problem], gain: float) -> bool:
        unsolved = [one for one in preferred if not one.is_solved]
        problem = _nearest(me, unsolved or [one for one in self.tasks if not one.is_solved])
        if problem is None or not self._reaches(me, problem):
            return False
        problem.definition = min(problem.definition + gain, 1.0)
        problem.untouched, problem.is_solved = 0, problem.definition >= self.solved_at
        me.stuck, me.score = 0, me.score + 1
        return True

    def _diffuse(self, me: Member, others: Sequence[Member]) -> Deed | None:
        strained = _nearest(me, [one for one in others if one.stuck > self.strained_after])
        if strained is None:
            me.stuck, me.score = 0, me.score + _SCORE_FOR_WAITING
        if strained is None or not self._reaches(me, strained):
            return None
        near = [one for one in others if dist(me.at, one.at) <= self.soothing_reach]
        helped = [one for one in near[:_SOOTHED_AT_ONCE] if one.stuck]
        for one in helped:
            one.stuck = max(one.stuck - _RELIEF, 0)
        me.stuck, me.score = (0, me.score + 1) if helped else (me.stuck + 1, me.score)
        return "helped someone who was stuck" if helped else None

    def _reaches(self, me: Member, target: Problem | Member) -> bool:
        """Whether the target is within reach. If not, the turn is spent in moving toward it."""
        if (distance := dist(me.at, target.at)) <= self.reach:
            return True
        share = min((self.stuck_pace if me.stuck > self.stuck_after else 1) / distance, 1)
        (x, y), (far_x, far_y) = me.at, target.at
        # Rounded, because the last bit of a distance may differ between machines.
        me.at = round(x + (far_x - x) * share, 6), round(y + (far_y - y) * share, 6)
        me.stuck += 1
        return False


def _nearest(me: Member, targets: Sequence[_Target]) -> _Target | None:
    return min(targets, key=lambda one: dist(me.at, one.at), default=None)
