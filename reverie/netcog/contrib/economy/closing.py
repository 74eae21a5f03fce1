"""The end of a day: every bill is paid, and whoever cannot pay bears what follows."""

from dataclasses import replace

from netcog import ext
from netcog.contrib.economy.books import COUNCIL, GOODS, OUTSIDE, WEEK, Books, Business, Household

_DAYS_IN = {"day": 1, "week": WEEK, "month": 30, "year": 365, "once": 1}
_LIVING_IF_CUT, _OUTINGS_IF_CUT = 0.7, 0.25
JOB_LOSS, _HARDSHIP = -0.5, -0.3
"""What each adds to a mood. Its end takes that back."""


def close_day(books: Books, town: ext.Context) -> None:
    present, jobless = set(town.people), set(books.jobless(town))
    for name, business in books.trading().items():
        _settle_business(books, town, name, business)
        if business.owner not in present:
            heirs = (job.person for job in business.jobs if job.person in present)
            business.owner = next(heirs, business.owner)
    for name in town.people:
        person = books.people[name]
        person.idle_days = person.idle_days + 1 if name in jobless else 0
        if not person.is_worker:
            books.earn(town, OUTSIDE, name, 100 * books.other_income, "other income")
        elif name in jobless:
            books.earn(town, COUNCIL, name, 100 * books.benefit, "benefit")
        owed = _owed(books, name, person.incomes[-1])
        books.earn(town, COUNCIL, name, _granted(books, name), "grants")
        person.incomes[-1] -= books.pay(town, name, COUNCIL, owed, "taxes and charges")
        person.incomes = [*person.incomes[-WEEK:], 0]
    for home, household in books.households.items():
        if here := [name for name in household.people if name in present]:
            _settle_household(books, town, home, household, here)
    books.rules = [rule for rule in books.rules if rule.per != "once"]


def _owed(books: Books, name: str, income: int) -> int:
    taxes = sum(rule.amount / 100 * income for rule in books.rules_on("tax", name))
    charges = sum(100 * one.amount / _DAYS_IN[one.per] for one in books.rules_on("charge", name))
    return round(taxes + charges)


def _granted(books: Books, name: str) -> int:
    rules = books.rules_on("subsidy", name) + books.rules_on("transfer", name)
    return round(sum(100 * rule.amount / _DAYS_IN[rule.per] for rule in rules))


def _settle_business(books: Books, town: ext.Context, name: str, business: Business) -> None:
    trade = sum(books.hourly_sales(business, job) * job.minutes / 60 for job in business.jobs)
    business.sales = business.takings + books.pay(town, OUTSIDE, name, trade, "sales")
    granted = books.pay(town, COUNCIL, name, _granted(books, name), "grants")
    wages = {
        one.person: round(books.hourly_cost(name, one) * one.minutes / 60) for one in business.jobs
    }
    costs = business.overhead + round(GOODS * business.ticket * len(business.visits))
    levies = _owed(books, name, business.sales)
    due = sum(wages.values()) + costs + levies
    paid = sum(books.earn(town, name, one, wage, "wages") for one, wage in wages.items())
    paid += books.pay(town, name, OUTSIDE, costs, "costs")
    paid += books.pay(town, name, COUNCIL, levies, "taxes and charges")
    business.profit, cash = business.sales + granted - due, books.balances.get(name, 0)
    town.log(
        "businesses",
        business=name,
        sales=business.sales,
        profit=business.profit,
        cash=cash,
        price=business.price,
        staff=len(business.jobs),
    )
    if paid < due:
        _go_bankrupt(books, town, name, business)
    else:
        books.earn(town, name, business.owner, max(cash - business.reserve, 0), "profit")
    business.takings, business.visits = 0, []
    business.jobs = [replace(job, minutes=0) for job in business.jobs]


def _go_bankrupt(books: Books, town: ext.Context, name: str, business: Business) -> None:
    business.is_bankrupt, staff = True, [job.person for job in business.jobs]
    town.close(name, "Bankrupt")
    for person in staff:
        end_job(books, town, name, person, f"You lost your job when {name} went bankrupt.")
    if business.owner not in staff:
        town.feel(business.owner, JOB_LOSS)
    news = f"{name} has gone bankrupt, and has closed for good."
    knowers = sorted({business.owner, *staff, *business.visits})
    try:
        town.tell(knowers, news, label=f"bankruptcy{[*books.businesses].index(name) + 1}")
    except ext.NetcogError:  # The run follows as many stories as it can, or has this label.
        for person in knowers:
            town.remember(person, news)


def end_job(books: Books, town: ext.Context, name: str, person: str, words: str) -> None:
    business = books.businesses[name]
    business.jobs = [job for job in business.jobs if job.person != person]
    town.remember(person, words)
    town.feel(person, JOB_LOSS)
    town.log("jobs", person, business=name, change="ended")
    set_routine(books, town, person, has_changed_jobs=True)


def set_routine(books: Books, town: ext.Context, name: str, *, has_changed_jobs: bool) -> None:
    """Their shifts and their habits, with fewer outings to shops while they cut back."""
    person, shops = books.people[name], {key for key, one in books.businesses.items() if one.ticket}
    share = _OUTINGS_IF_CUT if books.households[person.home].is_cutting_back else 1
    habits = [
        replace(one, chance=one.chance * share)
        if shops & {*map(town.building_of, one.places)}
        else one
        for one in person.habits
    ]
    jobs = {
        key: job for key, one in books.businesses.items() for job in one.jobs if job.person == name
    }
    shifts = [shift for job in jobs.values() for shift in job.shifts]
    title = f"on the staff of {' and '.join(jobs)}" if jobs else "out of work"
    town.change_routine(name, [*habits, *shifts], title if has_changed_jobs else None)


def living_costs(household: Household) -> int:
    return round(household.living * (_LIVING_IF_CUT if household.is_cutting_back else 1))


def _settle_household(
    books: Books, town: ext.Context, home: str, household: Household, here: list[str]
) -> None:
    share = len(here) / len(household.people)
    bills = {"rent": household.rent, "living": round(share * living_costs(household))}
    paid = sum(books.pay(town, home, OUTSIDE, cents, why) for why, cents in bills.items())
    if (is_short := paid < sum(bills.values())) != household.is_in_hardship:
        household.is_in_hardship = is_short
        how = "has run out of money, and cannot" if is_short else "can once more"
        for name in here:
            town.remember(name, f"Your household {how} pay its rent and bills.")
            town.feel(name, _HARDSHIP if is_short else -_HARDSHIP)
