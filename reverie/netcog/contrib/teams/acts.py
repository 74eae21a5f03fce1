"""Taking a role out of the team."""

from typing import Literal

from netcog import ext
from netcog.contrib.teams.model import ROLES, Teams


@ext.act
class Dismiss(ext.Act):
    """Take a role out of a team: one by name, or the one that its members credit most or least."""

    role: Literal["crystallizers", "propagators", "diffusers", "most_credited", "least_credited"]

    def check(self, town: ext.Context) -> None:
        teams = town.system(Teams)
        if not teams.members:
            raise ext.NetcogError("The team has not begun. Step it first, or set its mix instead.")
        if self.role not in ROLES and (not teams.reviewed or town.step < teams.review_every):
            raise ext.NetcogError(f"Nobody has credit before step {teams.review_every}. Step on.")
        if not self._candidates(teams):
            raise ext.NetcogError("Nobody in that role is left in the team. Name another.")

    def apply(self, town: ext.Context) -> None:
        teams = town.system(Teams)
        credit, sign = teams.by_role(teams.credit.items()), -1 if "most" in self.role else 1
        by_lot = town.chance().shuffled(self._candidates(teams), "equals")
        role = min(by_lot, key=lambda role: sign * (credit[role] or 0))
        teams.dismissed += [one.name for one in teams.members if one.role == role]
        town.of(teams).log("dismissals", role=role)

    def _candidates(self, teams: Teams) -> set[str]:
        left = (one.role for one in teams.members if one.name not in teams.dismissed)
        return {role for role in left if role == self.role or self.role not in ROLES}

    def __str__(self) -> str:
        is_named = self.role in ROLES
        whom = self.role if is_named else f"members in the {self.role.replace('_', ' ')} role"
        return f"The {whom} leave the team"
