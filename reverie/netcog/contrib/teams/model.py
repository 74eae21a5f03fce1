"""The model: its step and its measures."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import field
from math import dist
from statistics import fmean
from typing import Annotated, get_args

from pydantic import Field

from netcog import ext
from netcog.contrib.teams import credit
from netcog.contrib.teams.work import Member, Problem, Role, Workplace

ROLES: tuple[Role, ...] = get_args(Role)
_STEPS_TO_ANSWER = 6


@ext.model
class Teams(Workplace):
    """Crystallizers, propagators and diffusers work on problems in a square space.

    Their work follows fixed rules, whatever the mind. A mind only ranks who contributes.
    """

    backlog_below: ext.Setting[Annotated[float, Field(ge=0, le=1)]] = 0.3
    backlog_after: ext.Setting[Annotated[int, Field(ge=0)]] = 5
    sight: ext.Setting[Annotated[float, Field(ge=0)]] = 4
    review_every: ext.Setting[Annotated[int, Field(ge=10)]] = 50

    dismissed: list[str] = field(default_factory=list)
    rankings: dict[str, list[str]] = field(default_factory=dict)
    reviewed: list[str] = field(default_factory=list)
    """Who was in the team at the latest review."""
    credit: dict[str, float] = field(default_factory=dict)
    solved: int = 0
    backlogs: int = 0
    """The sum of the backlog at the start of each step."""
    steps: int = 0

    def cast(self) -> dict[str, str]:
        """Roles are not part of it, so that arms can differ in their mix."""
        if (size := len(self.roles)) < 2:
            raise ext.NetcogError("A team needs two members or more. Raise teams.crystallizers.")
        names = (f"Member {number:0{len(str(size))}}" for number in range(1, size + 1))
        return dict.fromkeys(names, "")

    @property
    def roles(self) -> list[Role]:
        """One for each of `members`."""
        return [role for role in ROLES for _ in range(getattr(self, role))]

    def step(self, town: ext.Context) -> None:
        chance = town.chance()
        if not self.members:
            everyone = sorted([*town.people, *town.dormant])
            staff = zip(everyone, self.roles, strict=True)
            self.members = [Member(name, role, self._place(chance, name)) for name, role in staff]
            self._top_up(chance, "first")
        if [one.role for one in self.members] != self.roles:
            raise ext.NetcogError(
                "A team's mix cannot change once it has begun. Set it back, and use the act "
                "dismiss. For arms that differ in their mix, give burn_in = 0."
            )
        self.backlogs, self.steps = self.backlogs + self._backlog(), self.steps + 1
        for problem in self.tasks:
            problem.untouched += 1
        present = {*town.people} - {*self.dismissed}
        team = [one for one in self.members if one.name in present]
        by_name = {one.name: one for one in team}
        for me in (by_name[name] for name in chance.shuffled(by_name, "turns")):
            if deed := self.take_turn(me, team):
                for one in team:
                    if one is not me and dist(one.at, me.at) < self.sight:
                        deeds = one.seen.setdefault(me.name, {})
                        deeds[deed] = deeds.get(deed, 0) + 1
        self.solved += sum(one.is_solved for one in self.tasks)
        self._top_up(chance, "new")
        if (town.step + _STEPS_TO_ANSWER) % self.review_every == 0:
            self._review(town, team)
        marks = [ext.Mark("problems", *one.at, "", round(one.definition, 2)) for one in self.tasks]
        marks += (ext.Mark(one.role, *one.at, one.name) for one in team)
        town.draw(self.space, marks)

    def rank(self, town: ext.Context, name: str, ranking: list[str]) -> None:
        town.log("rankings", name, ranking="; ".join(ranking))
        if ranking:
            self.rankings[name] = [*dict.fromkeys(ranking)]
            self.credit = credit.credit_of(self.reviewed, self.rankings)

    def measure(self) -> dict[str, ext.Measure]:
        return {
            "solved": self.solved,
            "backlog": self._backlog(),
            "mean_backlog": self.backlogs / self.steps if self.steps else None,
            "definition": fmean([one.definition for one in self.tasks]) if self.tasks else None,
            "contribution": self.by_role((one.name, one.score) for one in self.members),
            "credit": self.by_role(self.credit.items()),
        }

    def by_role(self, values: Iterable[tuple[str, float]]) -> dict[str, float | None]:
        role_of, found = {one.name: one.role for one in self.members}, defaultdict(list)
        for name, value in values:
            found[role_of[name]].append(value)
        return {role: fmean(found[role]) if found[role] else None for role in ROLES}

    def _backlog(self) -> int:
        vague = (one for one in self.tasks if one.definition < self.backlog_below)
        return sum(one.untouched > self.backlog_after for one in vague)

    def _review(self, town: ext.Context, team: list[Member]) -> None:
        self.reviewed, self.rankings = [one.name for one in team], {}
        for me in team:
            me.seen = {name: deeds for name, deeds in me.seen.items() if name in self.reviewed}
            if me.seen:
                chance = town.chance(me.name)
                ranking = credit.by_rule(me, chance)
                prompt = credit.prompt_for(me, chance.shuffled(ranking, "order"))
                town.ask(
                    me.name, prompt, options=ranking, by_rule=ranking, fallback=[], then=self.rank
                )

    def _top_up(self, chance: ext.Chance, label: str) -> None:
        self.tasks = [one for one in self.tasks if not one.is_solved]
        labels = (f"{label} {number}" for number in range(self.problems - len(self.tasks)))
        self.tasks += [Problem(self._place(chance, one), chance.unit(one)) for one in labels]

    def _place(self, chance: ext.Chance, label: str) -> tuple[float, float]:
        return self.space * chance.unit(f"{label} x"), self.space * chance.unit(f"{label} y")
