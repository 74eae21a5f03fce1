"""How respondents answered, whatever the truth: gaps, empty patterns, and likeness."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netcog_analysis.base.table import Cell, Row
from netcog_analysis.data.css import Css, Floats, Mask, css_of_wave
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.aggregations import consensus_of_others
from netcog_analysis.stats.confusion import (
    Confusion,
    confusion,
    defined,
    divide,
    mean_defined,
    scope_mask,
)

FLAGS = ("is_all_yes", "is_all_no", "is_same_list")


@dataclass(frozen=True, eq=False)
class Responses:
    """A structure, with the rows that it was made of. Arrays are [perceiver, sender, receiver]."""

    css: Css
    unmerged: Floats
    """The answers before the two orders of a pair were merged."""
    failed: Mask
    unsure: Mask
    """The pairs that were asked but answered with neither 0 nor 1."""
    sure: Css | None = None
    """For a wave: the structure with "unsure" answers missing, where `css` counts them as no."""

    def gaps(self) -> dict[str, Mask]:
        """[perceiver, pair]: each pair that has no sure answer, under one reason."""
        css = self.sure or self.css
        missing = np.isnan(css.pair_answers)
        failed, unsure = (
            missing & (rows if css.is_directed else rows | rows.mT)[:, *css.pairs]
            for rows in (self.failed, self.unsure)
        )
        unasked = missing & ~failed & ~unsure
        return {"n_failed": failed & ~unsure, "n_unsure": unsure, "n_unasked": unasked}

    def among_perceivers(self) -> "Responses":
        kept = np.ix_(np.arange(len(self.unmerged)), self.css.positions, self.css.positions)
        return Responses(
            self.css.among_perceivers(), self.unmerged[kept], self.failed[kept], self.unsure[kept]
        )


def responses_of_wave(wave: Wave, question: str) -> Responses:
    css = css_of_wave(wave, question)
    place = {name: index for index, name in enumerate(css.roster)}
    unsure, failed, unasked = 2, 3, 4
    states = np.full(css.answers.shape, unasked)
    for slice_, rows in zip(states, wave.answers_to(question).values(), strict=True):
        placed = [row for row in rows if row.target_j in place and row.target in place]
        cells = [place[row.target_j] for row in placed], [place[row.target] for row in placed]
        slice_[cells] = [
            failed if row.is_missing else unsure if row.is_unsure else row.value for row in placed
        ]
        np.fill_diagonal(slice_, unasked)
    unmerged = np.where(states <= unsure, states == 1, np.nan)
    sure = css_of_wave(wave, question, sure_only=True)
    return Responses(css, unmerged, states == failed, states == unsure, sure)


def flag_rows(responses: Responses) -> list[Row]:
    css, rows = responses.css, responses.unmerged
    yeses, noes = (rows == 1).sum(axis=1), (rows == 0).sum(axis=1)  # [perceiver, receiver]
    says_yes, says_no = (css.pair_answers == 1).any(axis=1), (css.pair_answers == 0).any(axis=1)
    # The same list for everyone: nobody is named for one person and left out for another.
    never_varies = ~((yeses > 0) & (noes > 0)).any(axis=1)
    repeats = (yeses > 1).any(axis=1) & (noes > 1).any(axis=1)
    both_orders = ~np.isnan(rows + rows.mT)
    columns = {
        "n_rows_answered": (~np.isnan(rows) & ~responses.unsure).sum(axis=(1, 2)),
        "n_rows_failed": responses.failed.sum(axis=(1, 2)),
        "n_rows_unsure": responses.unsure.sum(axis=(1, 2)),
        "yes_share": mean_defined(css.pair_answers),
        "asymmetric_share": divide(
            (both_orders & (rows != rows.mT)).sum(axis=(1, 2)), both_orders.sum(axis=(1, 2))
        ),
        "is_all_yes": says_yes & ~says_no,
        "is_all_no": says_no & ~says_yes,
        "is_same_list": never_varies & repeats,
        "mcc_with_consensus": confusion(css, consensus_of_others(css)).mcc,
    }
    return respondent_rows(css, columns)


def agreement(css: Css, scope: str) -> dict[str, Cell]:
    """Measure agreement between every two respondents, on in-scope pairs that both answered."""
    among = scope_mask(css, scope)
    yes, no = (((css.pair_answers == said) & among).astype(float) for said in (1, 0))
    each = Confusion(yes @ yes.T, yes @ no.T, no @ yes.T, no @ no.T)
    has_twin = (each.accuracy == 1) & ~np.eye(len(yes), dtype=bool)
    couples = each[np.triu_indices(len(yes), 1)]
    with_others = confusion(css, consensus_of_others(css), scope).mcc
    return {
        "n_respondents": len(css.perceivers),
        "n_couples": int((couples.n_pairs > 0).sum()),
        "mean_agreement": defined(mean_defined(couples.accuracy)),
        "chance_agreement": defined(mean_defined(couples.by_chance().accuracy)),
        "mean_pairwise_mcc": defined(mean_defined(couples.mcc)),
        "pairwise_mcc_n_undefined": int(((couples.n_pairs > 0) & np.isnan(couples.mcc)).sum()),
        "n_identical_respondents": int(has_twin.any(axis=1).sum()),
        "mean_mcc_with_consensus": defined(mean_defined(with_others)),
    }


def respondent_rows(css: Css, columns: Mapping[str, NDArray[Any]]) -> list[Row]:
    """Arrays by perceiver as rows of plain numbers: None for NaN, and 0 or 1 for a flag."""
    lists = [
        np.where(np.isnan(values), np.array(None), values + 0.0).tolist()
        if values.dtype.kind == "f"
        else values.astype(int).tolist()
        for values in columns.values()
    ]
    names = ("respondent", *columns)
    return [dict(zip(names, row, strict=True)) for row in zip(css.perceivers, *lists, strict=True)]
