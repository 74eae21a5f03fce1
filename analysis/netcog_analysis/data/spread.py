"""Reading the files on stories and opinions, and on who could have known of whom."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

from netcog_analysis.base import cells, formats
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.json_files import read_record
from netcog_analysis.base.sheet import read_sheet
from netcog_analysis.data import spread_rows
from netcog_analysis.data.spread_history import History

Kind = TypeVar("Kind", bound=spread_rows.AnyRow)
Parser = Callable[[str], Any]

_WRITE_AGAIN = "'netcog analyze' on the run itself writes this file again"
_NAMING = ("agent_name", "told_by", "node_a", "node_b", "speaker", "listener")


def read_heading(survey_dir: Path) -> spread_rows.Heading | None:
    path = spread_rows.heading_path(survey_dir)
    return read_record(path, spread_rows.Heading) if path.exists() else None


def read_history(
    survey_dir: Path, heading: spread_rows.Heading, acts: list[spread_rows.Act]
) -> History:
    groups = dict(read_rows(survey_dir, spread_rows.Agent, {"agent_name": cells.name}))
    stories = read_rows(survey_dir, spread_rows.Story)
    known: dict[str, Parser] = {
        **dict.fromkeys(_NAMING, _one_of(groups, "agents.csv")),
        "told_by": _one_of(["", *groups], "agents.csv"),
        "story": _one_of([story.story for story in stories], "stories.csv"),
    }
    return History(
        heading.step,
        heading.start,
        heading.town_mind,
        groups,
        acts,
        stories,
        read_rows(survey_dir, spread_rows.Hearing, known),
        read_rows(survey_dir, spread_rows.Guest, known),
        read_rows(survey_dir, spread_rows.Opinion, known),
        read_rows(survey_dir, spread_rows.Tie, known),
    )


def read_rows(
    survey_dir: Path, kind: type[Kind], parsers: Mapping[str, Parser] | None = None
) -> list[Kind]:
    """Read the rows of one spread file in event-log order, however the file is sorted."""
    path, types = spread_rows.rows_path(survey_dir, kind), get_type_hints(kind)
    if not path.exists():
        raise NetcogError(f"{path} is missing. Restore it; {_WRITE_AGAIN}.")
    # Files of an earlier release lack the columns that have a default.
    sheet = read_sheet(path, [name for name in types if name not in kind._field_defaults])
    types = {name: hint for name, hint in types.items() if name in sheet.header}
    sheet.check_length(spread_rows.heading_path(survey_dir), f"n_{path.stem}")
    given = {
        name: _one_of(words, f"({', '.join(words)})") for name, words in spread_rows.CHOICES.items()
    }
    given |= parsers or {}
    columns = [sheet.column(name, given.get(name, _PARSERS[hint])) for name, hint in types.items()]
    make: Callable[..., Kind] = kind
    return sorted(map(make, *columns), key=lambda row: getattr(row, "event", 0))


def read_known_of(survey_dir: Path, wave_id: str) -> set[tuple[str, str]] | None:
    """Read the (respondent, person) pairs in which the respondent could know of the person."""
    path = formats.known_of_path(survey_dir, wave_id)
    if not path.exists():
        return None
    sheet = read_sheet(path, ("respondent", "target"))
    sheet.check_length(formats.provenance_path(survey_dir, wave_id), "n_known_of_rows")
    ends = (sheet.column(name, cells.name) for name in ("respondent", "target"))
    return {(respondent, target) for respondent, target in zip(*ends, strict=True)}


def _one_of(names: Collection[str], where: str) -> Parser:
    by_folded = {name.casefold(): name for name in names}

    def parse(text: str) -> str:
        for spelling in (text, cells.optional_name(text)):
            if spelling.casefold() in by_folded:
                return by_folded[spelling.casefold()]
        raise ValueError(f"is not in {where}. Correct it; {_WRITE_AGAIN}")

    return parse


def _on_the_scale(text: str) -> float:
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = float("nan")
    if not -1 <= number <= 1:
        raise ValueError(f"must be a number from -1 to 1. Correct it; {_WRITE_AGAIN}")
    return number


def _optional(parse: Parser) -> Parser:
    return lambda text: None if cells.is_missing(text) else parse(text)


_PARSERS: dict[object, Parser] = {
    str: str,
    int: cells.count,
    int | None: _optional(cells.count),
    float: _on_the_scale,
    float | None: _optional(_on_the_scale),
}
