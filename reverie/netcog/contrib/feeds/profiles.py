"""Reading people from OASIS's Twitter CSV or Reddit JSON, and follows from an edge list."""

import ast
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import shorten

from netcog import ext
from netcog.contrib.feeds.board import LONGEST_POST
from netcog.contrib.feeds.rule import INTERESTS

MOST_PEOPLE = 200_000
_EARLIER_POSTS = 3
_LONGEST_NAME, _LONGEST_ABOUT = 60, 1000
_NOTHING = ("", "NA", "nan", "None")
_EDGE_COLUMNS = (("follower", "followee"), ("follower_id", "followee_id"), ("source", "target"))
_FACTS = {"gender": "Gender", "mbti": "MBTI", "country": "Country", "profession": "Work"}


@dataclass
class Person:
    name: str
    described: dict[str, object]
    posts: list[str]
    follows: list[str] = field(default_factory=list)


def read_people(profiles: Path, edges: Path | None) -> list[Person]:
    rows = ext.read_rows(profiles, "username")
    if not 1 < len(rows) <= MOST_PEOPLE:
        raise ext.NetcogError(
            f"A crowd has 2 to {MOST_PEOPLE:,} people, and {profiles} has {len(rows):,}."
        )
    people = [_person(*one) for one in zip(rows, _names(rows), strict=True)]
    # OASIS numbers its agents by their rows, whatever their user_id.
    numbered = {str(number): person for number, person in enumerate(people)}
    for row, person in zip(rows, people, strict=True):
        for number in map(str, _listed(row, "following_agentid_list")):
            if number not in numbered:
                raise row.error(
                    f"it follows agent {number[:20]}, but the agents are numbered by their rows, "
                    f"from 0 to {len(rows) - 1}. Correct following_agentid_list"
                )
            person.follows.append(numbered[number].name)
    if edges:
        _add_edges(edges, rows, people)
    return people


def _names(rows: list[ext.Row]) -> list[str]:
    """Real names where they tell people apart, and else with the username."""

    def plain(text: str) -> str:
        return " ".join(re.sub(r"[:;\x00-\x1f\x7f-\x9f]", " ", text).split())[
            :_LONGEST_NAME
        ].strip()

    real = [plain(_cell(row, "name") or _cell(row, "realname") or row["username"]) for row in rows]
    counts, names = Counter(map(str.casefold, real)), dict[str, str]()
    for row, name in zip(rows, real, strict=True):
        unique = name if counts[name.casefold()] == 1 else plain(f"{name[:30]} @{row['username']}")
        if not name or unique.casefold() in names:
            problem = "is there twice" if name else "is empty"
            raise row.error(f"the username '{row['username'][:60]}' {problem}. Give each their own")
        names[unique.casefold()] = unique
    return [*names.values()]


def _person(row: ext.Row, name: str) -> Person:
    character = (_cell(row, key) for key in ("persona", "user_char", "bio", "description"))
    about = [shorten(" ".join(dict.fromkeys(character)), _LONGEST_ABOUT, placeholder=" ...")]
    about += (f"{word}: {_cell(row, key)[:80]}." for key, word in _FACTS.items() if _cell(row, key))
    topics = (re.sub(r"[.,]", "", str(one)).casefold() for one in _listed(row, "interested_topics"))
    if interests := [one[:40].strip() for one in topics if any(map(str.isalnum, one[:40]))][:5]:
        about.append(INTERESTS.format(", ".join(interests)))
    if (age := _cell(row, "age").removesuffix(".0")) and not (age.isdecimal() and len(age) < 4):
        raise row.error(f"age is '{age[:20]}', but it must be a whole number. Correct it")
    texts = (" ".join(str(one).split())[:LONGEST_POST] for one in _listed(row, "previous_tweets"))
    described: dict[str, object] = {
        "about": " ".join(about).strip(),
        "age": int(age) if age else None,
    }
    return Person(name, described, [*filter(None, texts)][-_EARLIER_POSTS:])


def _cell(row: ext.Row, column: str) -> str:
    return "" if (text := row.get(column, "")) in _NOTHING else text


def _listed(row: ext.Row, column: str) -> list[object]:
    try:
        value = ast.literal_eval(_cell(row, column) or "[]")
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        value = None
    if not isinstance(value, list):
        raise row.error(f'{column} must be a list, as in [1, 2] or ["a", "b"]. Correct it')
    return value


def _add_edges(path: Path, rows: list[ext.Row], people: list[Person]) -> None:
    """A person is given by username, name or user_id; or by row number, if there is no user_id."""
    known: dict[str, Person] = {}
    for number, (row, person) in enumerate(zip(rows, people, strict=True)):
        known |= {
            person.name.casefold(): person,
            row.get("user_id", str(number)).removesuffix(".0"): person,
        }
    known |= {row["username"].casefold(): one for row, one in zip(rows, people, strict=True)}
    # A spreadsheet may save the id 7 as 7.0.
    known = {f"{key}.0": one for key, one in known.items() if key.isdecimal()} | known
    columns, edges = _edge_rows(path)
    if not edges:
        raise ext.NetcogError(f"{path} lists no follows. Add some, or leave out crowd.edges.")
    for edge in edges:
        if unknown := [edge[key] for key in columns if edge[key].casefold() not in known]:
            raise edge.error(f"'{unknown[0][:60]}' is no username, name or user_id in the profiles")
        follower, followee = (known[edge[key].casefold()] for key in columns)
        follower.follows.append(followee.name)


def _edge_rows(path: Path) -> tuple[tuple[str, str], list[ext.Row]]:
    errors = []
    for columns in _EDGE_COLUMNS:
        try:
            return columns, ext.read_rows(path, *columns)
        except ext.NetcogError as error:
            errors.append(error)
    raise next((one for one in errors if "lacks" not in str(one)), errors[0])
