"""What each respondent could have learnt of each pair, and what they remembered of it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from netcog_analysis.base import cells
from netcog_analysis.base.errors import NetcogError, did_you_mean
from netcog_analysis.base.formats import SYSTEM_TIE_COLUMNS
from netcog_analysis.base.pairs import Pair, pair_of
from netcog_analysis.base.sheet import Sheet, read_sheet
from netcog_analysis.base.vocabulary import ALL_TIE_QUESTIONS, BOND, ROUTES, TALK
from netcog_analysis.data.waves import Wave

T = TypeVar("T")
About = tuple[str, Pair]
"""A respondent and a pair."""
SystemLayer = Mapping[Pair, frozenset[str]]
"""Each directed tie, with the respondents who had an occasion to learn of it."""

METHODS = ("log", "claim", "words")
_SHARED = ("step", "respondent", "node_a", "node_b", "fact", "talk_step")


class Fact(NamedTuple):
    kind: str
    """TALK or BOND."""
    talk_step: int | None = None
    """When the conversation began. None for a bond, and for talk that is not in the log."""


class Exposure(NamedTuple):
    fact: Fact
    route: str
    method: str = "log"
    channel: str = ""
    """The system on which it was read."""


class TieMemory(NamedTuple):
    fact: Fact
    memory: str
    retrieved_for: frozenset[str] = frozenset()
    """The tie questions whose prompt about this pair included the memory."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """One wave's exposures and tie memories. `memories` is None if its file is missing."""

    exposures: Mapping[About, Sequence[Exposure]]
    memories: Mapping[About, Sequence[TieMemory]] | None
    unlogged_pairs: frozenset[Pair] = frozenset()
    """Pairs tied before the run was imported. Some exposures to them may be unrecorded."""


def read_exposures(path: Path, wave: Wave, provenance: Path) -> dict[About, list[Exposure]]:
    sheet = _read(path, "route", "method")
    sheet.check_length(provenance, "n_exposure_rows")
    known = _one_of(ROUTES)
    routes = sheet.column("route", lambda text: known(text.partition(":")[0]))
    channels = sheet.column("route", lambda text: text.partition(":")[2].casefold())
    methods = sheet.column("method", _one_of(METHODS))
    return _by_pair(sheet, wave, map(Exposure, _facts(sheet, wave), routes, methods, channels))


def read_tie_memories(path: Path, wave: Wave, provenance: Path) -> dict[About, list[TieMemory]]:
    sheet = _read(path, "memory", "retrieved_for")
    sheet.check_length(provenance, "n_tie_memory_rows")
    question = _one_of(sorted({*ALL_TIE_QUESTIONS, *wave.question_types}))
    questions = sheet.column(
        "retrieved_for", lambda text: frozenset(map(question, cells.optional_name(text).split()))
    )
    memories = sheet.column("memory", _memory_id)
    return _by_pair(sheet, wave, map(TieMemory, _facts(sheet, wave), memories, questions))


def read_system_ties(path: Path, wave: Wave, provenance: Path) -> dict[str, SystemLayer]:
    sheet = read_sheet(path, SYSTEM_TIE_COLUMNS)
    sheet.check_length(provenance, "n_system_tie_rows")
    name = _one_of(wave.roster, "on the town's roster") if wave.edges else cells.name

    def names(text: str) -> frozenset[str]:
        return frozenset(name(one.strip()) for one in cells.optional_name(text).split(";") if one)

    parsers = (str.casefold, name, name, names)
    columns = (sheet.column(*one) for one in zip(SYSTEM_TIE_COLUMNS, parsers, strict=True))
    layers: dict[str, dict[Pair, frozenset[str]]] = defaultdict(dict)
    for layer, sender, receiver, shown_to in zip(*columns, strict=True):
        layers[layer][sender, receiver] = shown_to
    return dict(layers)


def _read(path: Path, *columns: str) -> Sheet:
    # A file with only a header means that nobody was exposed. A zero-byte file is damaged.
    if path.stat().st_size == 0:
        raise NetcogError(f"{path}, line 1: the file is empty. Restore it, or delete it.")
    return read_sheet(path, (*_SHARED, *columns))


def _facts(sheet: Sheet, wave: Wave) -> list[Fact]:
    def check_step(text: str) -> None:
        if cells.count(text) != wave.step:
            raise ValueError(f"must be {wave.step}, the step of wave {wave.id}. Restore the file")

    def talk_step(text: str) -> int | None:
        step = None if cells.is_missing(text) else cells.count(text)
        if step is not None and step > wave.step:
            raise ValueError(f"cannot be after the wave, at step {wave.step}. Correct it")
        return step

    sheet.column("step", check_step)
    kinds = sheet.column("fact", _one_of((TALK, BOND)))
    return list(map(Fact, kinds, sheet.column("talk_step", talk_step)))


def _by_pair(sheet: Sheet, wave: Wave, records: Iterable[T]) -> dict[About, list[T]]:
    # Without an edge file the roster is only the names in the answers, which may be too few.
    name = _one_of(wave.roster, "on the town's roster") if wave.edges else cells.name
    names = (sheet.column(column, name) for column in ("respondent", "node_a", "node_b"))
    found: dict[About, list[T]] = defaultdict(list)
    for row, (respondent, one, other, record) in enumerate(zip(*names, records, strict=True)):
        if one == other:
            raise sheet.error(row, f"node_a and node_b are both '{one}'. Delete the row")
        found[respondent, pair_of(one, other)].append(record)
    return dict(found)


def _one_of(choices: Sequence[str], described: str = "") -> Callable[[str], str]:
    exact, by_folded = set(choices), {choice.casefold(): choice for choice in choices}

    def parse(text: str) -> str:
        if text in exact:
            return text
        if text.casefold() not in by_folded:
            expected = described or f"one of {', '.join(choices)}"
            raise ValueError(f"must be {expected}.{did_you_mean(text, choices)} Correct it")
        return by_folded[text.casefold()]

    return parse


def _memory_id(text: str) -> str:
    number = cells.small_number(text)
    return cells.name(text).casefold() if number is None else str(number)
