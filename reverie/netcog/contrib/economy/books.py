"""The economy's settings and state, and the one way in which money moves. All sums are cents."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field

from netcog import ext

COUNCIL, OUTSIDE = "the council", "the world outside"
GOODS = 0.4
"""The share of a visit's starting price that the business pays for what it sells."""
WEEK = 7

_Dollars = Annotated[float, Field(ge=0, le=100_000)]
_Days = Annotated[float, Field(ge=0, le=1000)]
_Share = Annotated[float, Field(ge=0, le=1)]


@dataclass(slots=True)
class Job:
    person: str
    wage: int
    """For an hour, before any minimum wage."""
    shifts: list[ext.Habit]
    minutes: int = 0
    """Worked since the books were last closed."""


@dataclass(slots=True)
class Business:
    owner: str
    ticket: int
    """What a visit costs at the starting price. It is 0 if the place takes no customers."""
    overhead: int
    markup: float
    """What an hour's work sells for to the world outside, as a multiple of the worker's wage."""
    reserve: int
    """The cash that it starts with. Any more goes to the owner."""
    posts: int
    jobs: list[Job]
    price: int = 100
    """In per cent of the starting price."""
    takings: int = 0
    visits: list[str] = field(default_factory=list)
    """Both since the books were last closed."""
    sales: int = 0
    profit: int = 0
    """Both of the day that was last closed."""
    is_bankrupt: bool = False


@dataclass(slots=True)
class Household:
    people: list[str]
    """The eldest first, who answers for it."""
    rent: int
    living: int
    cushion: int
    """The savings that it starts with."""
    is_cutting_back: bool = False
    is_in_hardship: bool = False


@dataclass(slots=True)
class Person:
    home: str
    group: str
    wage: int
    is_worker: bool
    """Whether they began with a job. The others have an income from outside."""
    habits: list[ext.Habit]
    """Their routine without any shifts, and before any cutting back."""
    at: str = ""
    idle_days: int = 0
    incomes: list[int] = field(default_factory=lambda: [0])
    """After taxes and charges, for each day of the last week and then for today."""


@dataclass(slots=True)
class Rule:
    """A lever that is in force."""

    which: str
    amount: float
    per: str
    covers: dict[str, None]
    """People or businesses. It is a set, in the form that can be saved."""

    def replaces(self, other: "Rule") -> bool:
        is_alike = (self.which, self.covers) == (other.which, other.covers)
        return is_alike and "once" not in (self.per, other.per)


@dataclass(slots=True, kw_only=True)
class Books(ext.System):
    wage: ext.Setting[Annotated[float, Field(ge=0.01, le=1000)]] = 16
    wage_spread: ext.Setting[Annotated[float, Field(ge=0, le=0.9)]] = 0.4
    other_income: ext.Setting[_Dollars] = 70
    benefit: ext.Setting[_Dollars] = 35
    visit_price: ext.Setting[_Dollars] = 6
    rent_share: ext.Setting[Annotated[float, Field(ge=0, le=0.9)]] = 0.3
    savings_days: ext.Setting[_Days] = 10
    reserve_days: ext.Setting[_Days] = 5
    search_days: ext.Setting[_Days] = 2
    margin: ext.Setting[_Share] = 0.1
    price_sensitivity: ext.Setting[Annotated[float, Field(ge=0, le=2)]] = 0.5
    shops: ext.Setting[str] = "cafe pub bar club restaurant market store shop pharmacy bakery"

    balances: dict[str, int] = field(default_factory=dict)
    """By account: a household's home, a business's building, the council and the world outside."""
    businesses: dict[str, Business] = field(default_factory=dict)
    households: dict[str, Household] = field(default_factory=dict)
    people: dict[str, Person] = field(default_factory=dict)
    rules: list[Rule] = field(default_factory=list)

    def pay(self, town: ext.Context, payer: str, payee: str, cents: float, why: str) -> int:
        """Move what is asked for, or what the payer has, and return it.

        A person pays and is paid through their household. Only the council and the world outside
        can go into debt.
        """
        ends = [self.people[one].home if one in self.people else one for one in (payer, payee)]
        has = self.balances.get(ends[0], 0)
        paid = round(cents) if payer in (COUNCIL, OUTSIDE) else min(round(cents), has)
        if paid:
            self.balances[ends[0]] = has - paid
            self.balances[ends[1]] = self.balances.get(ends[1], 0) + paid
            person = next((one for one in (payer, payee) if one in self.people), None)
            town.log("payments", person, payer=ends[0], payee=ends[1], cents=paid, why=why)
        return paid

    def earn(self, town: ext.Context, payer: str, name: str, cents: float, why: str) -> int:
        """Pay someone a part of their income."""
        paid = self.pay(town, payer, name, cents, why)
        self.people[name].incomes[-1] += paid
        return paid

    def rules_on(self, which: str, *names: str) -> list[Rule]:
        """The levers of one kind that apply to any of these people or businesses."""
        return [one for one in self.rules if one.which == which and one.covers.keys() & names]

    def hourly_cost(self, name: str, job: Job) -> int:
        if job.person == self.businesses[name].owner:  # No minimum binds what they pay themselves.
            return job.wage
        floors = (
            round(100 * one.amount) for one in self.rules_on("minimum_wage", name, job.person)
        )
        return max([job.wage, *floors])

    def hourly_sales(self, business: Business, job: Job) -> int:
        return round(job.wage * business.markup * self.revenue_at(business.price))

    def revenue_at(self, price: int) -> float:
        """As a share of that at the starting price. The world outside buys less as it rises."""
        return price / 100 * max(1 - self.price_sensitivity * (price / 100 - 1), 0)

    def trading(self) -> dict[str, Business]:
        return {name: one for name, one in self.businesses.items() if not one.is_bankrupt}

    def jobless(self, town: ext.Context) -> list[str]:
        employed = {job.person for one in self.businesses.values() for job in one.jobs}
        return [one for one in town.people if self.people[one].is_worker and one not in employed]


def dollars(cents: float) -> str:
    return f"${cents / 100:,.2f}".removesuffix(".00")
