"""The ground-truth files: edges, conversations and background ties."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import combinations
from pathlib import Path
from typing import NamedTuple, TypeVar

import networkx as nx

from netcog_analysis.base import cells
from netcog_analysis.base.errors import NetcogError, did_you_mean
from netcog_analysis.base.formats import SECONDS_PER_STEP, listing_path
from netcog_analysis.base.network import tie_graph
from netcog_analysis.base.pairs import Pair, pair_of
from netcog_analysis.base.sheet import Sheet, read_sheet
from netcog_analysis.base.vocabulary import CUMULATIVE, RECENT, SCOPES, Scope
from netcog_analysis.data.listing import read_listing

T = TypeVar("T")


def unknown_name(name: str, roster: Sequence[str]) -> str:
    return f"'{name}' is not on the town's roster.{did_you_mean(name, roster)} Correct the name"


@dataclass(frozen=True)
class Edges:
    """How often each pair had talked by one step."""

    step: int
    sim_time: datetime
    roster: tuple[str, ...]
    counts: Mapping[Scope, Mapping[Pair, int]]

    def graph(self, scope: Scope = CUMULATIVE) -> nx.Graph[str]:
        return tie_graph(self.roster, self.counts[scope])

    def ties(self, scope: Scope = CUMULATIVE) -> frozenset[Pair]:
        return frozenset(pair for pair, count in self.counts[scope].items() if count)

    @property
    def recent_differs(self) -> bool:
        return self.counts[RECENT] != self.counts[CUMULATIVE]


@dataclass(frozen=True)
class Background:
    """Who knew whom before the run began."""

    roster: tuple[str, ...]
    ties: frozenset[Pair]
    n_doubtful: int = 0
    """Pairs that a statement speaks of, with no tie recognised."""


class Chat(NamedTuple):
    step: float
    pair: Pair


@dataclass(frozen=True)
class ChatLog:
    """Every conversation up to one step."""

    chats: tuple[Chat, ...]
    lost_seconds: bool = False

    def counts(self, after: float = float("-inf"), until: float = float("inf")) -> Counter[Pair]:
        """Conversations of each pair in the steps (after, until]."""
        return Counter(chat.pair for chat in self.chats if after < chat.step <= until)


def read_edges(path: Path, step: int) -> Edges | None:
    """Read an edge file. Return None if it has no rows."""
    numbers = [name for scope in SCOPES for name in (scope.tie_column, scope.count_column)]
    sheet = read_sheet(path, ("sim_time", "node_a", "node_b", *numbers))
    listing = read_listing(sheet)
    if not (sheet.rows or listing):
        return None
    counts = {scope: _by_pair(sheet, _agreed_counts(sheet, scope)) for scope in SCOPES}
    if listing:
        return Edges(step, listing.time(sheet.path), _checked_roster(sheet, listing.roster), counts)
    [times] = sheet.times("sim_time")
    return Edges(step, times[0], _roster(sheet, counts[CUMULATIVE]), counts)


def read_background(path: Path) -> Background | None:
    """Read a file of background ties. Return None if it has no rows."""
    sheet = read_sheet(path, ("node_a", "node_b", "tie_background"))
    listing = read_listing(sheet)
    if not (sheet.rows or listing):
        return None
    is_tied = _by_pair(sheet, sheet.column("tie_background", cells.flag))
    roster = _checked_roster(sheet, listing.roster) if listing else _roster(sheet, is_tied)
    marks = (
        sheet.column("needs_review", cells.small_number) if "needs_review" in sheet.header else []
    )
    doubtful = {pair for pair, mark in zip(_pairs(sheet), marks, strict=False) if mark}
    ties = frozenset(filter(is_tied.__getitem__, is_tied))
    return Background(roster, ties, len(doubtful - ties))


def read_chats(path: Path, step: int, roster: Sequence[str] | None = None) -> ChatLog:
    """Read a chat file. A conversation listed twice counts twice, as in the edge files."""
    sheet = read_sheet(path, ("sim_time", "created", "node_a", "node_b"))
    pairs = _pairs(sheet)
    if roster:
        _checked_roster(sheet, roster)
    written, created = sheet.times("sim_time", "created")
    chats = tuple(
        Chat(step - (now - then).total_seconds() / SECONDS_PER_STEP, pair)
        for now, then, pair in zip(written, created, pairs, strict=True)
    )
    return ChatLog(chats, any(sheet.column("created", lambda text: text.count(":") == 1)))


def _pairs(sheet: Sheet) -> list[Pair]:
    ends = zip(sheet.column("node_a", cells.name), sheet.column("node_b", cells.name), strict=True)
    pairs = [pair_of(one, other) for one, other in ends]
    for row, (one, other) in enumerate(pairs):
        if one == other:
            raise sheet.error(row, f"node_a and node_b are both '{one}'. Delete the row")
    return pairs


def _checked_roster(sheet: Sheet, roster: Sequence[str]) -> tuple[str, ...]:
    known = set(roster)
    for row, pair in enumerate(_pairs(sheet)):
        if strangers := [name for name in pair if name not in known]:
            raise sheet.error(row, unknown_name(strangers[0], roster))
    return tuple(roster)


def _agreed_counts(sheet: Sheet, scope: Scope) -> list[int]:
    counts = sheet.column(scope.count_column, cells.count)
    for row, is_tied in enumerate(sheet.column(scope.tie_column, cells.flag)):
        if is_tied != (counts[row] > 0):
            raise sheet.error(
                row,
                f"{scope.tie_column} is {is_tied:d} but {scope.count_column} is {counts[row]}. "
                "A tie means a count above 0, so correct one of them",
            )
    return counts


def _by_pair(sheet: Sheet, values: Sequence[T]) -> dict[Pair, T]:
    first_row: dict[Pair, int] = {}
    for row, pair in enumerate(_pairs(sheet)):
        first = first_row.setdefault(pair, row)
        if values[first] != values[row]:
            raise sheet.error(
                row,
                f"{pair[0]} and {pair[1]} have other values on line {sheet.lines[first]}. "
                "Delete the row that is wrong",
            )
    return {pair: values[row] for pair, row in first_row.items()}


def _roster(sheet: Sheet, by_pair: Mapping[Pair, object]) -> tuple[str, ...]:
    """Return the names in a pair file. Raise if a pair is missing, as after a cut or a typo."""
    appearances = Counter(name for pair in by_pair for name in pair)
    roster = tuple(sorted(appearances))
    absent = next((pair for pair in combinations(roster, 2) if pair not in by_pair), None)
    if absent is None:
        return roster
    rarest, commonest = min(appearances, key=appearances.__getitem__), max(appearances.values())
    others = [name for name in roster if name != rarest]
    if appearances[rarest] == 1 and commonest > 2 and did_you_mean(rarest, others):
        row = next(row for row, pair in enumerate(_pairs(sheet)) if rarest in pair)
        raise sheet.error(row, unknown_name(rarest, others))
    raise NetcogError(
        f"{sheet.path} ends at line {sheet.lines[-1]} without a row for {absent[0]} and "
        f"{absent[1]}. It must list every pair, tied or not. Restore the missing rows, or "
        "correct a misspelt name; or restore "
        f"{listing_path(sheet.path).name}, if this is a large town's list of ties alone."
    )
