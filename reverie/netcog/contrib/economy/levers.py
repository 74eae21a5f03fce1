"""The act by which a policy reaches people's purses. A scenario's levers go through it too."""

from netcog import ext
from netcog.contrib.economy.books import Rule, dollars
from netcog.contrib.economy.opening import Census
from netcog.contrib.economy.system import Economy

_MOST_DOLLARS, _MOST_LISTED = 10**9, 30


@ext.act
class Lever(ext.Act):
    """Set a minimum wage, a tax, a charge, a subsidy or a transfer. An amount of 0 lifts it."""

    which: ext.LeverKind
    amount: float
    """Per cent for a tax, dollars an hour for a minimum wage, and else dollars `per` period."""
    on: str = ""
    per: ext.Period = "day"

    def __post_init__(self) -> None:
        most = 100 if self.which == "tax" else _MOST_DOLLARS
        if not 0 <= self.amount <= most:
            raise ext.NetcogError(f"Give the {self._name} an amount from 0 to {most:,}.")

    def check(self, town: ext.Context) -> None:
        self._target(town)

    def apply(self, town: ext.Context) -> None:
        economy, on = town.system(Economy), self._target(town)
        is_a_sum = self.which not in ("minimum_wage", "tax")
        new = Rule(self.which, on, float(self.amount), self.per if is_a_sum else "day")
        others = [one for one in economy.rules if (one.which, one.on) != (self.which, on)]
        economy.rules = [*others, *[new] * bool(self.amount)]

    def _target(self, town: ext.Context) -> str:
        people = [*town.people, *town.dormant]
        groups = sorted({town.persona(name).group for name in people} - {""})
        economy = town.system(Economy)
        businesses = [*economy.businesses] or Census(economy, town).businesses
        known = ["everyone", "businesses", *groups, *businesses]
        by_folded = {name.casefold(): name for name in (*people, *known)}
        if (found := by_folded.get(" ".join(self._whom.casefold().split()))) is None:
            raise ext.NetcogError(
                f"The {self._name} is on '{self.on[:60]}', which this town does not have. Give "
                f"someone's full name, or one of: {', '.join(known[:_MOST_LISTED])}."
            )
        return found

    @property
    def _name(self) -> str:
        return self.which.replace("_", " ")

    @property
    def _whom(self) -> str:
        return self.on.strip() or ("businesses" if self.which == "subsidy" else "everyone")

    def __str__(self) -> str:
        if not self.amount:
            return f"The {self._name} for {self._whom} is lifted"
        period = "an hour" if self.which == "minimum_wage" else f"a {self.per}"
        size = f"{dollars(100 * self.amount)} {period.replace('a once', 'once')}"
        size = f"{self.amount:g}%" if self.which == "tax" else size
        return f"A {self._name} of {size} is set for {self._whom}"
