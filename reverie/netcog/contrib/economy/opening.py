"""Starting values, from the cast's routines and the settings. They are fitted to nothing."""

import re
from collections import Counter, defaultdict

from netcog import ext
from netcog.contrib.economy.books import (
    GOODS,
    OUTSIDE,
    WEEK,
    Books,
    Business,
    Household,
    Job,
    Person,
)

_SHARE_OF_DAYS = {"every day": 1, "weekdays": 5 / WEEK, "weekends": 2 / WEEK}
_OVERHEAD = 0.25
"""A business's fixed costs, as a share of its usual wages and takings."""
_SPENT = 0.9
"""The share of its usual income that a household spends."""
_OWNS = re.compile(r"\b(owner|keeper|manager|head)\b", re.IGNORECASE)


class Census:
    """Who works where, and who visits where how often, by their routines."""

    def __init__(self, books: Books, town: ext.Context) -> None:
        self.shifts: dict[str, dict[str, list[ext.Habit]]] = defaultdict(dict)
        self.visits: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        self.habits: dict[str, list[ext.Habit]] = defaultdict(list)
        public, words = set(town.public_buildings), set(books.shops.casefold().split())
        self.shops = {one for one in public if words & {*re.findall(r"\w+", one.casefold())}}
        for name in sorted([*town.people, *town.dormant]):
            # A student's seminars are commitments too, but nobody pays for them.
            is_student = "student" in town.persona(name).job.casefold()
            for habit in town.routine(name):
                buildings = [town.building_of(place) for place in habit.places]
                if habit.fixed and buildings[0] in public and not is_student:
                    self.shifts[buildings[0]].setdefault(name, []).append(habit)
                    continue
                self.habits[name].append(habit)
                for shop in (one for one in buildings if one in self.shops):
                    self.visits[shop][name] += _times_a_day(habit) / len(buildings)
        self.businesses = sorted({*self.shifts, *self.visits})


def open_books(books: Books, town: ext.Context) -> None:
    census, incomes = Census(books, town), Counter[str]()
    public = set(town.public_buildings)
    workers = {name for staff in census.shifts.values() for name in staff}
    eldest_first = sorted(census.habits, key=lambda name: -(town.persona(name).age or 0))
    for name in eldest_first:
        persona, draw = town.persona(name), town.chance(name).unit("wage")
        wage = round(100 * books.wage * (1 + books.wage_spread * (2 * draw - 1)))
        house = town.building_of(persona.home)
        # The people of a model have no homes, and so each keeps their own purse.
        home = f"the household of {name}" if house in public else f"the household at {house}"
        books.people[name] = Person(home, persona.group, wage, name in workers, census.habits[name])
        books.households.setdefault(home, Household([], 0, 0, 0)).people.append(name)
        incomes[name] = 0 if name in workers else round(100 * books.other_income)
    for name in census.businesses:
        staff, visits = census.shifts[name], census.visits[name]
        jobs = [Job(one, books.people[one].wage, shifts) for one, shifts in staff.items()]
        incomes.update(pay := {job.person: round(job.wage * hours_a_day(job)) for job in jobs})
        ticket = round(100 * books.visit_price) * (name in census.shops)
        takings = ticket * sum(often for one, often in visits.items() if one not in staff)
        wages = sum(pay.values())
        overhead = round(_OVERHEAD * (wages + takings))
        costs = wages + GOODS * takings + overhead
        # Whatever its visitors leave short of the margin, its staff sell to the world outside.
        markup = round(max(costs * (1 + books.margin) - takings, 0) / (wages or 1), 6)
        candidates = [one for one in eldest_first if one in (staff or visits)]
        owner = max(
            candidates, key=lambda one: one in staff and bool(_OWNS.search(town.persona(one).job))
        )
        reserve, posts = round(books.reserve_days * costs), len(jobs) + -(-len(jobs) // 4)
        books.businesses[name] = Business(owner, ticket, overhead, markup, reserve, posts, jobs)
        books.pay(town, OUTSIDE, name, reserve, "opening")
    for home, household in books.households.items():
        income = sum(incomes[name] for name in household.people)
        outings = sum(one[name] for one in census.visits.values() for name in household.people)
        household.rent = round(books.rent_share * income)
        left = _SPENT * income - household.rent - 100 * books.visit_price * outings
        household.living, household.cushion = (
            max(round(left), 0),
            round(books.savings_days * income),
        )
        books.pay(town, OUTSIDE, home, household.cushion, "opening")
    for name in census.habits:
        town.feel(name, 0)  # So that a mean of moods is over everyone from the start.


def hours_a_day(job: Job) -> float:
    return sum(_times_a_day(shift) * shift.minutes / 60 for shift in job.shifts)


def _times_a_day(habit: ext.Habit) -> float:
    return habit.chance * _SHARE_OF_DAYS[habit.days]
