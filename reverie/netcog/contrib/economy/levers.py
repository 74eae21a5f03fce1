"""The act by which a policy reaches people's purses. A scenario's levers go through it too."""

from netcog import ext
from netcog.contrib.economy.books import Rule, dollars
from netcog.contrib.economy.opening import Census
from netcog.contrib.economy.system import Economy

_MOST_LISTED = 30


@ext.act
class Lever(ext.Act, ext.Lever):
    """Set a minimum wage, a tax, a charge, a subsidy or a transfer. An amount of 0 lifts it."""

    def check(self, town: ext.Context) -> None:
        if not any(map(self._rule(town).replaces, town.system(Economy).rules)) and not self.amount:
            raise ext.NetcogError(f"There is no {self._name} on {self._whom} to lift.")

    def apply(self, town: ext.Context) -> None:
        economy, new = town.system(Economy), self._rule(town)
        others = [one for one in economy.rules if not new.replaces(one)]
        economy.rules = [*others, *[new] * bool(self.amount)]

    def _rule(self, town: ext.Context) -> Rule:
        economy, people = town.system(Economy), sorted([*town.people, *town.dormant])
        businesses = [*economy.businesses] or Census(economy, town).businesses
        groups: dict[str, list[str]] = {}
        for name in people:
            groups.setdefault(town.persona(name).group, []).append(name)
        known = {one: [one] for one in (*people, *businesses)} | groups
        # These words keep their meaning, even if a group has one for its name.
        known |= {"all": people, "everyone": people, "businesses": businesses}
        covered = {name.casefold(): its for name, its in known.items()}.get(self._whom.casefold())
        if covered is None:
            listed = ["everyone", "businesses", *filter(None, groups), *businesses][:_MOST_LISTED]
            raise ext.NetcogError(
                f"The {self._name} is on '{self.on[:60]}', which this town does not have. Give "
                f"someone's full name, or one of: {', '.join(listed)}."
            )
        return Rule(self.which, float(self.amount), self.per or "day", dict.fromkeys(covered))

    @property
    def _name(self) -> str:
        return self.which.replace("_", " ")

    @property
    def _whom(self) -> str:
        return " ".join(self.on.split()) or (
            "businesses" if self.which == "subsidy" else "everyone"
        )

    def __str__(self) -> str:
        if not self.amount:
            return f"The {self._name} for {self._whom} is lifted"
        period = "an hour" if self.which == "minimum_wage" else f"a {self.per or 'day'}"
        size = f"{dollars(100 * self.amount)} {period.replace('a once', 'once')}"
        size = f"{self.amount:g}%" if self.which == "tax" else size
        return f"A {self._name} of {size} is set for {self._whom}"
