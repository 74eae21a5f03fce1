"""A `perceiver,sender,receiver,value` table from any source, and a truth to go with it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING

import numpy as np

from netcog_analysis.base.errors import did_you_mean
from netcog_analysis.base.sheet import Sheet
from netcog_analysis.data.css import Floats, Indices, Mask
from netcog_analysis.data.css_sheets import fill, open_sheet, read_names, read_values

if TYPE_CHECKING:
    from netcog_analysis.data.css_sheets import Source

NAME_COLUMNS = ("perceiver", "sender", "receiver")
LONG_COLUMNS = (*NAME_COLUMNS, "value")
UNLISTED_NO, UNLISTED_MISSING = "no", "missing"

_RARE = 5  # a name with under a fifth of the usual number of rows is taken for a typo
_ROW_NAME_COLUMNS = {"", "x", "_1", "unnamed:_0", "index"}


@dataclass(frozen=True, eq=False)
class Listing:
    """What a table says, cell by cell. The arrays end in [sender, receiver]."""

    label: str
    values: Floats
    is_listed: Mask
    unlisted: str
    """What a pair without a row means."""

    @property
    def lists_both_orders(self) -> bool:
        return bool((self.is_listed & self.is_listed.mT).any())

    @property
    def has_direction(self) -> bool:
        """Whether some pair differs between its two orders. False if pairs are listed once."""
        filled = self.filled()
        return self.lists_both_orders and bool(((filled == 1) & (filled.mT == 0)).any())

    def filled(self, is_directed: bool = True) -> Floats:
        """The values, with 0 for the unlisted pairs if that is what they mean."""
        if self.unlisted == UNLISTED_MISSING:
            return self.values
        is_listed = self.is_listed if is_directed else self.is_listed | self.is_listed.mT
        return np.where(is_listed | np.eye(self.values.shape[-1], dtype=bool), self.values, 0)


@dataclass(frozen=True, eq=False)
class CssTable:
    roster: tuple[str, ...]
    perceivers: tuple[str, ...]
    """The people who gave at least one answer."""
    answers: Listing


def read_long_table(sheet: Sheet, unlisted: str | None) -> CssTable:
    values = read_values(sheet)
    roster, places = read_names(sheet, NAME_COLUMNS)
    answers, row_of = fill(sheet, places, values, (len(roster),) * 3)
    meaning = unlisted or (UNLISTED_MISSING if (answers == 0).any() else UNLISTED_NO)
    _check_names(sheet, roster, places, lists_every_pair=meaning == UNLISTED_MISSING)
    # Where only ties are listed, a row about a self-pair is how to say "I name nobody".
    counts_as_answer = (places[:, 1] != places[:, 2]) | (meaning == UNLISTED_NO)
    answered = np.unique(places[~np.isnan(values) & counts_as_answer, 0])
    if not answered.size:
        raise sheet.error(0, "no row holds an answer about two people. Fill in the value column")
    if unlisted is None and meaning == UNLISTED_MISSING:
        _check_ending(sheet, roster, places)
    listing = Listing(sheet.path.name, answers[answered], row_of[answered] >= 0, meaning)
    return CssTable(roster, tuple(roster[k] for k in answered), listing)


def _check_names(
    sheet: Sheet, roster: Sequence[str], places: Indices, lists_every_pair: bool
) -> None:
    """Raise on a name so rare that it is probably a typo. There is no roster to check against."""
    rated = np.bincount(places[:, 1:].ravel(), minlength=len(roster))
    named = rated + np.bincount(places[:, 0], minlength=len(roster))
    declared = set(places[(places == places[:, :1]).all(axis=1), 0].tolist())
    is_rare = rated * _RARE < np.median(rated[rated > 0]) if lists_every_pair else named == 1
    usual = [name for name, rare in zip(roster, is_rare, strict=True) if not rare]
    for index in np.flatnonzero(is_rare).tolist():
        name = roster[index]
        # In a list of ties a real person may be named once, so the name must also resemble another.
        if index not in declared and (lists_every_pair or _is_slip_of(name, usual)):
            raise sheet.error(
                int(np.flatnonzero((places == index).any(axis=1))[0]),
                f"'{name}' is an unknown name: almost no other row asks about them."
                f"{did_you_mean(name, usual)} Correct it; or, if it is right, add a row with that "
                "name as perceiver, sender and receiver, and no value",
            )


def _is_slip_of(name: str, others: Sequence[str]) -> bool:
    """Whether a name looks like a typo of another. Ids that differ only in digits do not."""

    def letters(text: str) -> str:
        return re.sub(r"\d", "", text.casefold())

    unlike_ids = [other.casefold() for other in others if letters(other) != letters(name)]
    return bool(get_close_matches(name.casefold(), unlike_ids, n=1, cutoff=0.85))


def _check_ending(sheet: Sheet, roster: Sequence[str], places: Indices) -> None:
    """Raise if the table seems cut off: each person has equally many rows, but the last fewer."""
    rows = places[places[:, 1] != places[:, 2]]
    distinct = rows[np.sort(np.unique(rows @ len(roster) ** np.arange(3), return_index=True)[1])]
    for column, people in zip(NAME_COLUMNS, distinct.T, strict=True):
        sizes = np.diff([0, *np.flatnonzero(np.diff(people)) + 1, len(people)])
        # Pairs that are listed once make shrinking blocks of senders, so two blocks prove nothing.
        is_enough = len(sizes) > (1 if column == "perceiver" else 2)
        is_in_blocks = is_enough and len(sizes) == len(np.unique(people))
        if is_in_blocks and len(set(sizes[:-1])) == 1 and sizes[-1] < sizes[0]:
            raise sheet.error(
                -1,
                f"the table ends after {sizes[-1]} pairs for {column} '{roster[people[-1]]}', and "
                f"every other {column} has {sizes[0]}. It may be cut off. Restore it; or, if the "
                "rest was not answered, give --unlisted missing",
            )


def read_truth_list(source: Source, roster: Sequence[str]) -> Listing:
    """Read a truth table, which lists either the ties alone or every pair of its people."""
    sheet = open_sheet(source, NAME_COLUMNS[1:], "truth")
    others = [name for name in sheet.header if name not in {*NAME_COLUMNS[1:], *_ROW_NAME_COLUMNS}]
    if "perceiver" in others or (others and "value" not in others):
        raise sheet.error(
            0,
            "a truth has the columns sender, receiver and, unless every row is a tie, value. "
            f"Rename or delete the column {'perceiver' if 'perceiver' in others else others[0]}",
        )
    values = read_values(sheet) if others else np.ones(len(sheet.rows))
    names, places = read_names(sheet, NAME_COLUMNS[1:])
    known = {name.casefold(): index for index, name in enumerate(roster)}
    for index, name in enumerate(names):
        if name.casefold() not in known:
            raise sheet.error(
                int(np.flatnonzero((places == index).any(axis=1))[0]),
                f"'{name}' is an unknown name: the answers never mention them."
                f"{did_you_mean(name, roster)} Correct the name, or delete the row",
            )
    on_roster = np.array([known[name.casefold()] for name in names])
    matrix, row_of = fill(sheet, on_roster[places], values, (len(roster),) * 2)
    meaning = UNLISTED_MISSING if (matrix == 0).any() else UNLISTED_NO
    listing = Listing(sheet.path.name, matrix, row_of >= 0, meaning)
    if meaning == UNLISTED_MISSING:
        _check_every_pair(sheet, listing, roster, on_roster)
    return listing


def _check_every_pair(sheet: Sheet, truth: Listing, roster: Sequence[str], named: Indices) -> None:
    is_listed = truth.is_listed if truth.lists_both_orders else truth.is_listed | truth.is_listed.T
    absent = ~is_listed[np.ix_(named, named)] & ~np.eye(len(named), dtype=bool)
    if absent.any():
        sender, receiver = (roster[index] for index in named[np.argwhere(absent)[0]])
        raise sheet.error(
            -1,
            f"the table ends without a row for '{sender}' and '{receiver}', so it may be cut off. "
            "List every pair, with an empty value where the truth is unknown, or the ties alone",
        )
