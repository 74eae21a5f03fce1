"""From the tables that a user gives to the answers and the truth that are scored."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from netcog_analysis.base.errors import NetcogError
from netcog_analysis.data.css import Css, Floats, either_direction
from netcog_analysis.data.css_layouts import Reading, read_answers, read_truth
from netcog_analysis.data.css_table import UNLISTED_MISSING, UNLISTED_NO, CssTable, Listing
from netcog_analysis.measures import aggregations
from netcog_analysis.measures.aggregations import CONSENSUS, LAS_INTERSECTION, LAS_UNION
from netcog_analysis.tables.ties.respondents import Responses

if TYPE_CHECKING:
    from netcog_analysis.data.css_sheets import Source

GIVEN = "given"
OWN_TRUTHS = {
    "intersection": LAS_INTERSECTION,
    "union": LAS_UNION,
    **{name: name for name in (LAS_INTERSECTION, LAS_UNION, CONSENSUS)},
}


@dataclass(frozen=True, eq=False)
class CssInputs:
    table: CssTable
    responses: Responses
    truth_kind: str
    truth_label: str | None
    truth: Floats
    notes: list[str]

    @property
    def scored_against(self) -> Floats:
        """The truth to score against. A consensus leaves out each perceiver's own vote."""
        if self.truth_kind == CONSENSUS:
            return aggregations.consensus_of_others(self.responses.css)
        return self.truth


def read_study(source: Source, truth: Source, directed: bool | None, reading: Reading) -> CssInputs:
    kind, unlisted, notes = _truth_kind(truth), reading.unlisted, list[str]()
    if unlisted not in (None, UNLISTED_NO, UNLISTED_MISSING):
        raise NetcogError(f"unlisted is {unlisted!r}. Give 'no' or 'missing'.")
    table = read_answers(source, reading, notes)
    answers = table.answers
    given = read_truth(truth, table.roster, notes) if kind == GIVEN else None
    if answers.unlisted == UNLISTED_NO and unlisted is None:
        notes.append(
            "The table has no 0, so a pair without a row is read as no. Such a table cannot show "
            "that it is cut off, and someone who named no tie counts as not answering."
        )
    if directed is None:
        has_true_direction = given is not None and given.has_direction
        directed = answers.has_direction or (answers.lists_both_orders and has_true_direction)
    elif not directed and answers.has_direction:
        notes.append("The two orders of a pair are merged: it is tied if either is 1.")
    responses = _responses(table, directed)
    if unlisted is None and (unasked := int(responses.gaps()["n_unasked"].sum())):
        notes.append(
            f"Pairs without a row ({unasked:,}) are read as missing. If they mean no, give "
            "--unlisted no."
        )
    if given:
        return CssInputs(
            table, responses, kind, given.label, _matrix(given, directed, notes), notes
        )
    if kind != CONSENSUS:
        responses = responses.among_perceivers()
    css = responses.css
    matrix = getattr(aggregations, kind)(css)
    if len(css.perceivers) < 2 or np.isnan(matrix).all():
        raise NetcogError(
            f"{answers.label} has too few answers to make a truth of: the LAS needs both people "
            "of a pair to answer about it, and the consensus needs two perceivers. Give --truth "
            "FILE, or check that the table is whole."
        )
    return CssInputs(table, responses, kind, None, matrix, notes)


def _truth_kind(truth: Source) -> str:
    if not isinstance(truth, str):
        return GIVEN
    kind = OWN_TRUTHS.get(truth.casefold().replace("-", "_"), GIVEN)
    if kind == GIVEN and not Path(truth).expanduser().exists():
        raise NetcogError(
            f"There is no file {truth}. As the truth, give intersection, union, consensus, or the "
            "path of a sender,receiver,value table."
        )
    return kind


def _responses(table: CssTable, is_directed: bool) -> Responses:
    listing = table.answers
    rows = listing.filled(is_directed)
    merged = rows if is_directed else either_direction(rows)
    css = Css(table.roster, table.perceivers, merged, is_directed)
    # A list of undirected ties gives each in one order, which says nothing of the other.
    unmerged = listing.filled() if listing.lists_both_orders else rows
    if listing.unlisted == UNLISTED_NO and not listing.lists_both_orders:
        unmerged = merged
    unsure = listing.is_listed & np.isnan(listing.values)
    return Responses(css, unmerged, np.zeros_like(unsure), unsure)


def _matrix(truth: Listing, is_directed: bool, notes: list[str]) -> Floats:
    is_once = not truth.lists_both_orders
    if is_directed and not (is_once and truth.unlisted == UNLISTED_MISSING):
        if is_once:
            notes.append(
                "No tie in the truth is listed in both orders, and each is read as one-way. If "
                "they are mutual, list both orders or give --undirected."
            )
        return truth.filled()
    if is_directed:
        notes.append("The truth lists each pair once, so its ties are read as mutual.")
    elif truth.has_direction:
        notes.append("The truth's two orders of a pair are merged: it is tied if either is 1.")
    return either_direction(truth.filled(is_directed=False))
