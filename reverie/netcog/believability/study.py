"""A study's files: its answers, its sheets and its rankings.

They lie beside the run's survey folder and not in it, so the site never offers them to a rater.
Each sheet and each ranking is a file of its own, written once, so none can overwrite another.
"""

import re
import secrets
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from string import ascii_uppercase

from netcog.store.storage import Storage, check_name
from netcog_analysis.base.errors import NetcogError, did_you_mean
from netcog_analysis.base.json_files import check_format, read_record
from netcog_analysis.base.output import write_json

FORMAT_VERSION = 1
SHEET_CODE = re.compile("s[0-9a-f]{24}")
LONGEST_RATER = 80


@dataclass(frozen=True)
class Interview:
    """One question to one agent, with its answer under each condition that gave one."""

    agent: str
    number: int
    kind: str
    question: str
    answers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Interviews:
    step: int
    mind: str
    interviews: list[Interview]
    written_by_people: list[str] = field(default_factory=list)
    """The conditions that were added from a file."""
    format_version: int = FORMAT_VERSION

    @property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys(name for one in self.interviews for name in one.answers))


@dataclass(frozen=True)
class Item:
    """One question of a sheet. The answers are copied, so that a ranking keeps its meaning."""

    question: str
    conditions: list[str]
    answers: list[str]

    @property
    def lettered(self) -> list[tuple[str, str]]:
        return list(zip(ascii_uppercase, self.answers, strict=False))


@dataclass(frozen=True)
class Sheet:
    code: str
    """Random, and long enough that only someone who was given it can open the sheet."""
    number: int
    agent: str
    items: list[Item]


@dataclass(frozen=True)
class Ranking:
    sheet: str
    item: int
    """Counts from 1."""
    rater: str
    ranks: list[int]
    """As they were given, in the order of the letters. 1 is the most believable."""
    is_model: bool = False


@dataclass(frozen=True)
class Study:
    storage: Storage
    run: str
    name: str

    @property
    def folder(self) -> Path:
        return self.storage.folder_of(self.run) / "believability" / check_name(self.name, "study")

    @property
    def exists(self) -> bool:
        return (self.folder / "interviews.json").is_file()

    def interviews(self) -> Interviews:
        if not self.exists:
            hint = did_you_mean(self.name, (one.name for one in self.folder.parent.glob("*")))
            raise NetcogError(
                f"The run '{self.run}' has no study '{self.name}'.{hint} Begin it with: "
                f"netcog believability ask {self.run} {self.name}"
            )
        path = self.folder / "interviews.json"
        check_format(path, FORMAT_VERSION)
        return read_record(path, Interviews)

    def save(self, interviews: Interviews) -> None:
        write_json(self.folder / "interviews.json", asdict(interviews))

    def sheets(self) -> list[Sheet]:
        found = (read_record(path, Sheet) for path in self.folder.glob("sheets/*.json"))
        return sorted(found, key=lambda sheet: (sheet.number, sheet.code))

    def sheet(self, code: str) -> Sheet | None:
        path = self.folder / "sheets" / f"{code}.json"
        return read_record(path, Sheet) if SHEET_CODE.fullmatch(code) and path.is_file() else None

    def add_sheet(self, number: int, agent: str, items: list[Item]) -> Sheet:
        sheet = Sheet(f"s{secrets.token_hex(12)}", number, agent, items)
        write_json(self.folder / "sheets" / f"{sheet.code}.json", asdict(sheet))
        return sheet

    def rankings(self, code: str = "*") -> list[Ranking]:
        """Each rater's latest ranking of each item. Their earlier ones stay on the disk."""
        paths = sorted(self.folder.glob(f"rankings/{code}/*.json"))
        given = (read_record(path, Ranking) for path in paths)
        latest = {(one.sheet, one.item, one.rater.casefold(), one.is_model): one for one in given}
        return list(latest.values())

    def add_ranking(self, ranking: Ranking) -> bool:
        """Store a ranking. False if it is the rater's latest already."""
        if ranking in self.rankings(ranking.sheet):
            return False
        folder = self.folder / "rankings" / ranking.sheet
        name = f"{len([*folder.glob('*.json')]):06}-{secrets.token_hex(4)}.json"
        write_json(folder / name, asdict(ranking) | {"time": f"{datetime.now(UTC):%FT%TZ}"})
        return True


def checked_rater(typed: str) -> str:
    rater = " ".join(typed.split())
    if not (0 < len(rater) <= LONGEST_RATER and rater.isprintable()):
        raise NetcogError(f"Give the rater a name or a code of 1 to {LONGEST_RATER} characters")
    return rater
