"""What owners and households are asked each evening: in words for a model, and by a rule."""

from statistics import fmean
from typing import NamedTuple

from netcog.contrib.economy.books import Books, Business, Household, Job, dollars
from netcog.contrib.economy.closing import living_costs

KEEP, RAISE, CUT, LAY_OFF, HIRE = (
    "change nothing",
    "raise prices",
    "cut prices",
    "lay off ",
    "hire ",
)
AS_USUAL, CUT_BACK = "spend as usual", "cut back"
PRICE_STEP = 5
_LOWEST_PRICE, _HIGHEST_PRICE, _PRICE_BEFORE_LAYOFFS = 50, 150, 110
_MOST_NAMED = 2
_HEALTHY_MARGIN = 0.05


class Question(NamedTuple):
    prompt: str
    options: list[str]
    by_rule: str


def for_owner(books: Books, name: str, business: Business, jobless: list[str]) -> Question:
    def gain(job: Job) -> int:
        return books.hourly_sales(business, job) - books.hourly_cost(name, job)

    def effect(doing: str, cents: float, per: str) -> str:
        return f"{doing} would {'earn' if cents >= 0 else 'lose'} you {dollars(abs(cents))} {per}."

    def repriced(step: int) -> float:
        """As if all its custom fell off as the world outside's does."""
        now, then = map(books.revenue_at, (business.price, business.price + step))
        return round(business.sales * (then / now - 1), -2) if now else 0

    staff = sorted((one for one in business.jobs if one.person != business.owner), key=gain)
    has_room = 0 < len(business.jobs) < business.posts
    seeking = [Job(one, books.people[one].wage, []) for one in jobless if has_room]
    staff, seeking = staff[:_MOST_NAMED], sorted(seeking, key=gain, reverse=True)[:_MOST_NAMED]
    options = [KEEP, *[RAISE] * (business.price < _HIGHEST_PRICE)]
    options += [CUT] * (business.price > _LOWEST_PRICE)
    options += [*(LAY_OFF + one.person for one in staff), *(HIRE + one.person for one in seeking)]

    cash, choice = books.balances.get(name, 0), KEEP
    is_short = 2 * cash < business.reserve
    if business.profit < 0 or is_short:
        if staff and gain(staff[0]) < 0 and (is_short or business.price >= _PRICE_BEFORE_LAYOFFS):
            choice = LAY_OFF + staff[0].person
        elif RAISE in options:
            choice = RAISE
    elif cash >= business.reserve and business.profit > _HEALTHY_MARGIN * business.sales:
        if seeking and gain(seeking[0]) > 0:
            choice = HIRE + seeking[0].person
        elif business.price > 100:
            choice = CUT

    result = f"a {'loss' if business.profit < 0 else 'profit'} of {dollars(abs(business.profit))}"
    lines = [
        f"You own {name}. Today it sold {dollars(business.sales)} and made {result}.",
        f"It has {dollars(cash)} in cash, and usually keeps {dollars(business.reserve)}.",
        "If it cannot pay its bills, it closes for good.",
        f"Your prices are {business.price}% of their usual level.",
        effect("Raising them", repriced(PRICE_STEP), "a day"),
        effect("Cutting them", repriced(-PRICE_STEP), "a day"),
        *(effect(f"Laying off {one.person}", -gain(one), "an hour") for one in staff),
        *(effect(f"Hiring {one.person}, who has no job,", gain(one), "an hour") for one in seeking),
        "What do you do tomorrow?",
    ]
    return Question(" ".join(lines), options, choice)


def for_household(
    books: Books, home: str, household: Household, jobless: list[str]
) -> Question | None:
    """One that is comfortable, and spends as usual, is not asked."""
    savings, idle = books.balances.get(home, 0), [one for one in household.people if one in jobless]
    is_strained = bool(idle) or household.is_in_hardship or 2 * savings < household.cushion
    if not (is_strained or household.is_cutting_back):
        return None
    income = sum(fmean(books.people[name].incomes[:-1] or [0]) for name in household.people)
    lines = [
        f"Your household has {dollars(savings)} saved.",
        f"It began with {dollars(household.cushion)}.",
        f"It has lately had {dollars(round(income))} a day coming in. Its rent and bills are "
        f"{dollars(household.rent + living_costs(household))} a day.",
        *(f"{name} is out of work." for name in idle),
        *["You are cutting back at present."] * household.is_cutting_back,
        "To cut back is to buy less, and to go out to shops and cafes much less often. "
        "What does your household do?",
    ]
    # It waits for more than the savings that alarmed it, or it would change its mind daily.
    has_recovered = not is_strained and 4 * savings >= 3 * household.cushion
    return Question(" ".join(lines), [AS_USUAL, CUT_BACK], AS_USUAL if has_recovered else CUT_BACK)
