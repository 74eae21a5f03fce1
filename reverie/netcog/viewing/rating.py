"""The page on which a rater ranks one sheet. Nothing that it is given names a condition."""

from contextlib import suppress

from netcog.believability.sheets import INSTRUCTIONS, background_of
from netcog.believability.study import LONGEST_RATER, Ranking, Sheet, Study, checked_rater
from netcog.store.storage import Storage
from netcog.viewing import catalog
from netcog.viewing.query import Json, NotFoundError, Query
from netcog_analysis.base.errors import NetcogError


def rating_page(run: str, study: str, code: str, query: Query, form: Query | None) -> Json:
    """With a `form`, store its ranking first. If it is faulty, the page shows it as it was sent."""
    found, sheet = _find(run, study, code)
    given = query if form is None else form
    rater, problem = (given.get("rater") or "").strip(), ""
    if form is not None:
        try:
            found.add_ranking(_ranking_in(form, sheet))
            return {"is_stored": True, "rater": rater}
        except NetcogError as error:
            problem = f"{error}."
    people = (one for one in found.rankings(code) if not one.is_model)
    done = {one.item: one.ranks for one in people if one.rater.casefold() == rater.casefold()}
    numbers = range(1, len(sheet.items) + 1)
    to_do = [number for number in numbers if number not in done]
    number = next((one for one in numbers if str(one) == given.get("item")), [*to_do, 0][0])
    biography, memories = background_of(found, sheet.agent)
    page = {
        **{"is_stored": False, "problem": problem, "rater": rater, "number": number},
        **{"agent": sheet.agent, "biography": biography, "memories": memories},
        **{"instructions": INSTRUCTIONS, "longest_rater": LONGEST_RATER},
        "progress": [(one, one in done) for one in numbers],
    }
    if not number:
        return page
    item = sheet.items[number - 1]
    earlier = dict(zip((letter for letter, _ in item.lettered), done.get(number, ()), strict=False))
    return page | {
        "question": item.question,
        "ranks": [str(rank) for rank in range(1, len(item.answers) + 1)],
        "answers": [
            (letter, text, given.get(letter) or str(earlier.get(letter, "")))
            for letter, text in item.lettered
        ],
    }


def _find(run: str, study: str, code: str) -> tuple[Study, Sheet]:
    """A rater needs no token, so a wrong address must not say what else is in storage."""
    with suppress(NetcogError):
        found = Study(Storage.at(), catalog.find(run, "run").name, study)
        if sheet := found.sheet(code):
            return found, sheet
    raise NotFoundError("There is no such sheet. Check the address that you were given.")


def _ranking_in(form: Query, sheet: Sheet) -> Ranking:
    rater, items = checked_rater(form.get("rater") or ""), enumerate(sheet.items, start=1)
    for number, item in (one for one in items if str(one[0]) == form.get("item")):
        ranks = [form.get(letter) or "" for letter, _ in item.lettered]
        if set(ranks) <= {str(rank) for rank in range(1, len(ranks) + 1)}:
            return Ranking(sheet.code, number, rater, [*map(int, ranks)])
    raise NetcogError("Give every answer a rank")
