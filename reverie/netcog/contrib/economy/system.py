"""The economy's turn, what it does with answers, and its measures."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import field
from statistics import fmean

from netcog import ext
from netcog.contrib.economy import closing, questions
from netcog.contrib.economy.books import COUNCIL, Books, Job
from netcog.contrib.economy.opening import open_books
from netcog.contrib.inequality import gini

_MINUTES_A_TURN = 10
_OPENING_HOUR, _CLOSING_HOUR = 9, 22


@ext.system
class Economy(Books):
    """Households, businesses and the council keep accounts, in whole cents.

    Its starting values and its rules are fitted to nothing, and forecast nothing. Income is in
    dollars a day for one person, over the last week. Inequality is its Gini coefficient.
    """

    asked_of: dict[str, str] = field(default_factory=dict)
    """The business that each owner is being asked about."""
    waiting: list[str] = field(default_factory=list)
    """Businesses whose owner has yet to be asked tonight. Someone may own several."""
    unemployment: float | None = None
    incomes: dict[str, float] = field(default_factory=dict)
    """Of those in town, in dollars a day."""

    every = 6 * _MINUTES_A_TURN

    def step(self, town: ext.Context) -> None:
        is_closing = town.now.hour == _CLOSING_HOUR and town.now.minute < _MINUTES_A_TURN
        if not self.people:
            # Part of a day's sales would have to meet a whole day's bills.
            if _OPENING_HOUR <= town.now.hour < _CLOSING_HOUR:
                return
            open_books(self, town)
            is_closing = False
        self._see_who_is_where(town)
        if is_closing:
            closing.close_day(self, town)
            self.waiting = [*self.trading()]
            self.incomes = {one: fmean(self.people[one].incomes[:-1]) / 100 for one in town.people}
            self._ask_households(town)
        self._ask_owners(town)
        workers = sum(self.people[name].is_worker for name in town.people)
        self.unemployment = len(self.jobless(town)) / workers if workers else None

    def manage(self, town: ext.Context, owner: str, choice: str) -> None:
        business = self.businesses[name := self.asked_of[owner]]
        town.log("choices", owner, account=name, choice=choice)
        if choice in (questions.RAISE, questions.CUT):
            business.price += questions.PRICE_STEP * (1 if choice == questions.RAISE else -1)
        elif (person := choice.removeprefix(questions.LAY_OFF)) != choice:
            closing.end_job(self, town, name, person, f"{owner} laid you off from {name}.")
            town.remember(owner, f"You laid {person} off from {name}.")
        elif (person := choice.removeprefix(questions.HIRE)) in self.jobless(town):
            business.jobs.append(Job(person, self.people[person].wage, business.jobs[0].shifts))
            town.remember(person, f"{owner} has given you a job at {name}.")
            town.feel(person, -closing.JOB_LOSS)
            town.log("jobs", person, business=name, change="began")
            closing.set_routine(self, town, person, has_changed_jobs=True)

    def budget(self, town: ext.Context, name: str, choice: str) -> None:
        household = self.households[home := self.people[name].home]
        town.log("choices", name, account=home, choice=choice)
        if (is_cutting_back := choice == questions.CUT_BACK) != household.is_cutting_back:
            household.is_cutting_back = is_cutting_back
            how = "is going out less, to save money" if is_cutting_back else "spends as usual again"
            for one in household.people:
                town.remember(one, f"Your household {how}.")
                closing.set_routine(self, town, one, has_changed_jobs=False)

    def measure(self) -> dict[str, ext.Measure]:
        by_group, homes = defaultdict(list), self.households.values()
        for name, income in self.incomes.items():
            by_group[self.people[name].group].append(income)
        inequality = gini([max(one, 0) for one in self.incomes.values()])
        return {
            "prices": _mean([one.price for one in self.trading().values()]),
            "unemployment": self.unemployment,
            "business_survival": _mean([not one.is_bankrupt for one in self.businesses.values()]),
            "income": _mean([*self.incomes.values()]),
            "inequality": inequality and round(inequality, 6),
            "council_balance": self.balances.get(COUNCIL, 0) / 100,
            "cutting_back": _mean([one.is_cutting_back for one in homes]),
            "hardship": _mean([one.is_in_hardship for one in homes]),
            "income_of": {group: _mean(incomes) for group, incomes in by_group.items()},
        }

    def _see_who_is_where(self, town: ext.Context) -> None:
        trading = self.trading()
        for name in town.people:
            person, building = self.people[name], town.building_of(town.room_of(name))
            if business := trading.get(building):
                if job := next((one for one in business.jobs if one.person == name), None):
                    job.minutes += _MINUTES_A_TURN
                elif person.at != building and business.ticket:
                    cost = business.ticket * business.price / 100
                    business.takings += self.pay(town, name, building, cost, "visit")
                    business.visits.append(name)
            person.at = building

    def _ask_owners(self, town: ext.Context) -> None:
        waiting, self.waiting, self.asked_of = self.waiting, [], {}
        jobless = self.jobless(town) if waiting else []
        seeking = [one for one in jobless if self.people[one].idle_days >= self.search_days]
        for name in waiting:
            business = self.businesses[name]
            if business.owner in self.asked_of:
                self.waiting.append(name)
            elif business.sales:  # A day on which it was shut tells its owner nothing.
                self.asked_of[business.owner] = name
                asked = questions.for_owner(self, name, business, seeking)
                self._ask(town, business.owner, asked, questions.KEEP, self.manage)

    def _ask_households(self, town: ext.Context) -> None:
        present, jobless = set(town.people), self.jobless(town)
        for home, household in self.households.items():
            head = next((name for name in household.people if name in present), None)
            if head and (asked := questions.for_household(self, home, household, jobless)):
                as_it_is = questions.CUT_BACK if household.is_cutting_back else questions.AS_USUAL
                self._ask(town, head, asked, as_it_is, self.budget)

    def _ask(
        self,
        town: ext.Context,
        name: str,
        asked: questions.Question,
        fallback: str,
        then: Callable[..., None],
    ) -> None:
        town.ask(
            name,
            asked.prompt,
            options=asked.options,
            by_rule=asked.by_rule,
            fallback=fallback,
            then=then,
        )


def _mean(values: Sequence[float]) -> float | None:
    return round(fmean(values), 6) if values else None
