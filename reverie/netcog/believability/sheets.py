"""Making blind ranking sheets, and reading back what people wrote in files."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import SystemRandom

from netcog.believability.questions import QUESTIONS, WITHHELD
from netcog.believability.study import Interview, Item, Ranking, Sheet, Study, checked_rater
from netcog.core.clock import Clock
from netcog.store.runfile import RunFile
from netcog.town.text.names import resolve_name
from netcog_analysis.base import cells
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.output import csv_text, write_text
from netcog_analysis.base.sheet import read_sheet
from netcog_analysis.base.text_files import read_text
from netcog_analysis.present.report import page

MOST_SHEETS, MOST_CONDITIONS = 2000, 8
INSTRUCTIONS = (
    "Read who this person is and what they remember. Then rank the answers to each question by "
    "how believable they are from this person: 1 for the most believable. Answers that you cannot "
    "tell apart may share a rank."
)
_LONGEST_ANSWER, _MOST_MEMORIES_SHOWN, _SHEET_MEGABYTES = 2000, 3000, 10
# Without this mark Excel garbles curly quotes, which would give away the answers that people wrote.
_FOR_EXCEL = "\ufeff"


def new_sheets(study: Study, count: int) -> list[Sheet]:
    """Each sheet has one agent, and one question of each kind. Agents take turns.

    A question that has an answer under more conditions comes first, and then one less used.
    """
    interviews, earlier = study.interviews(), study.sheets()
    if len(earlier) + count > MOST_SHEETS:
        raise NetcogError(f"A study has at most {MOST_SHEETS:,} sheets. Lower --count.")
    usable = [one for one in interviews.interviews if len(one.answers) > 1]
    if not usable:
        raise NetcogError("No question has two answers to rank. Begin another study.")
    # The order of the answers must not follow from anything that a rater can see, such as a seed.
    dice, agents = SystemRandom(), Counter(sheet.agent for sheet in earlier)
    used = Counter((sheet.agent, item.question) for sheet in earlier for item in sheet.items)

    def priority(one: Interview) -> tuple[float, ...]:
        return -len(one.answers), used[one.agent, one.question], dice.random()

    made = []
    for number in range(len(earlier) + 1, len(earlier) + count + 1):
        agent = min((one.agent for one in usable), key=agents.__getitem__)
        agents[agent] += 1
        items = []
        for kind in QUESTIONS:
            if options := [one for one in usable if (one.agent, one.kind) == (agent, kind)]:
                chosen = min(options, key=priority)
                used[agent, chosen.question] += 1
                order = dice.sample([*chosen.answers], len(chosen.answers))
                items.append(Item(chosen.question, order, [chosen.answers[one] for one in order]))
        made.append(study.add_sheet(number, agent, items))
    return made


def background_of(study: Study, agent: str) -> tuple[str, list[tuple[str, str]]]:
    """The agent's biography, and their latest memories up to the interview, each with its time."""
    with RunFile.open(study.storage.folder_of(study.run)) as file:
        memories = file.stream_of(agent, study.interviews().step).memories
        clock, persona = Clock(file.town.start), file.town.residents[file.town.roster.index(agent)]
    return persona.persona.biography, [
        ("Before" if one.origin == "history" else f"{clock.time_at(one.step):%a %H:%M}", one.text)
        for one in memories[-_MOST_MEMORIES_SHOWN:]
    ]


def export(study: Study, sheet: Sheet, folder: Path) -> None:
    """Write the sheet as a table to fill in, with a page of the agent's memories beside it."""
    path = folder / f"{(stem := f'sheet-{sheet.number:03}')}.csv"
    if path.exists():  # A rater may have filled it in.
        if sheet.code not in read_text(path, max_megabytes=_SHEET_MEGABYTES):
            raise NetcogError(f"{path} is another study's sheet. Give another folder as --out.")
        return
    biography, memories = background_of(study, sheet.agent)
    how = f"{INSTRUCTIONS} Write your ranks in {stem}.csv, and your name in its column rater."
    sections = [
        page.Section("What to do", [how]),
        page.Section(sheet.agent, [biography, page.Grid(["When", "Memory"], memories, "", 2)]),
    ]
    write_text(folder / f"{stem}.html", page.render(f"Sheet {sheet.number}", "", "", sections))
    rows = (
        (sheet.code, "", number, item.question, letter, answer, "")
        for number, item in enumerate(sheet.items, start=1)
        for letter, answer in item.lettered
    )
    columns = ("sheet", "rater", "item", "question", "letter", "answer", "rank")
    write_text(path, _FOR_EXCEL + csv_text(columns, rows))


def rankings_in(study: Study, path: Path, rater: str | None) -> Iterator[Ranking]:
    """Read a filled sheet. A question that has no rank at all is passed over."""
    table = read_sheet(path, ("sheet", "item", "letter", "rank"))
    if not table.rows:
        raise NetcogError(f"{path} has no rows. Give a sheet that a rater has filled in.")
    codes, numbers = table.column("sheet", str.casefold), table.column("item", cells.count)
    letters, ranks = table.column("letter", str.upper), table.column("rank", _rank)
    named = table.column("rater", str) if "rater" in table.header else [""] * len(codes)
    rows_of: dict[tuple[str, int], list[int]] = defaultdict(list)
    for row, key in enumerate(zip(codes, numbers, strict=True)):
        rows_of[key].append(row)
    for (code, number), rows in rows_of.items():
        sheet = study.sheet(code)
        if sheet is None or not 1 <= number <= len(sheet.items):
            problem = f"the study '{study.name}' has no such sheet and item. Name the right study"
            raise table.error(rows[0], f"{problem}, and leave those two columns as they were")
        wanted = [letter for letter, _ in sheet.items[number - 1].lettered]
        if sorted(letters[row] for row in rows) != wanted:
            problem = f"item {number} needs one row for each of {', '.join(wanted)}"
            raise table.error(rows[0], f"{problem}. Keep each rater's sheet in a file of its own")
        if all(ranks[row] is None for row in rows):
            continue
        for row in rows:
            if not 1 <= (ranks[row] or 0) <= len(wanted):
                raise table.error(row, f"the rank must be from 1 to {len(wanted)}. Fill it in")
        raters = {
            name.casefold(): name
            for name, its in zip(named, codes, strict=True)
            if name and its == code
        }
        if len(raters) > 1 or not (raters or rater):
            problem = "the sheet must name one rater. Write the name in its column rater"
            raise table.error(rows[0], f"{problem}, or leave that empty and give --rater")
        by_letter = [ranks[row] or 0 for row in sorted(rows, key=letters.__getitem__)]
        try:
            yield Ranking(
                code, number, checked_rater([*raters.values(), rater or ""][0]), by_letter
            )
        except NetcogError as error:
            raise table.error(rows[0], str(error)) from None


def _rank(text: str) -> int | None:
    try:
        return None if cells.is_missing(text) else cells.count(text)
    except ValueError:
        raise ValueError("must be a whole number, with 1 for the most believable") from None


def write_blank(study: Study, interviews: Sequence[Interview]) -> Path:
    """The table in which people can write answers of their own."""
    rows = ((one.agent, one.number, one.question, "") for one in interviews)
    text = csv_text(("agent", "number", "question", "answer"), rows)
    write_text(path := study.folder / "blank.csv", _FOR_EXCEL + text)
    return path


def add_condition(study: Study, path: Path, condition: str) -> int:
    """Add or replace a condition that people wrote. Return how many answers it has."""
    saved = study.interviews()
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", condition) or condition in WITHHELD:
        raise NetcogError(
            f"'{condition}' cannot name this condition. Use up to 40 of a to z, 0 to 9 and '_', "
            f"and none of {', '.join(WITHHELD)}."
        )
    if len({*saved.conditions, condition}) > MOST_CONDITIONS:
        raise NetcogError(f"A study has at most {MOST_CONDITIONS} conditions. Begin another.")
    table = read_sheet(path, ("agent", "number", "answer"))
    by_key = {(one.agent, one.number): one for one in saved.interviews}
    agents, given = sorted({agent for agent, _ in by_key}), dict[tuple[str, int], str]()
    columns = (table.column(name, str) for name in ("agent", "answer"))
    for row, (typed, answer, number) in enumerate(
        zip(*columns, table.column("number", cells.count), strict=True)
    ):
        if not answer:
            continue
        try:
            key = (resolve_name(str(typed), agents), int(number))
        except NetcogError as error:
            raise table.error(row, str(error).removesuffix(".")) from None
        if key not in by_key or key in given:
            raise table.error(row, "give each agent's questions once, numbered as in blank.csv")
        if len(str(answer)) > _LONGEST_ANSWER:
            raise table.error(row, f"the answer has over {_LONGEST_ANSWER:,} characters. Cut it")
        given[key] = str(answer)
    if not given:
        raise NetcogError(f"{path} has no answers. Write them in its column answer.")
    for key, interview in by_key.items():
        interview.answers.pop(condition, None)
        interview.answers.update({condition: given[key]} if key in given else {})
    study.save(replace(saved, written_by_people=sorted({*saved.written_by_people, condition})))
    return len(given)
