"""Scores as table rows, the same for a wave of a survey folder and for a table from elsewhere."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from netcog_analysis.base.numbers import SIGNIFICANT
from netcog_analysis.base.table import Cell, Row, renamed
from netcog_analysis.data.css import Css, Floats
from netcog_analysis.measures import biases
from netcog_analysis.measures.aggregations import density
from netcog_analysis.stats.confusion import (
    PAIR_SCOPES,
    Confusion,
    count,
    defined,
    divide,
    mean_defined,
    scope_mask,
)
from netcog_analysis.stats.nulls import NULL_MODELS, NullTest, NullTests, smallest_p
from netcog_analysis.tables.ties.columns import (
    CHANCE_SCORES,
    EXCESS_BIASES,
    GUESS_SCORES,
    GUESSES,
    SCORE_RANGES,
)
from netcog_analysis.tables.ties.respondents import Responses, respondent_rows


def tie_rows(
    responses: Responses,
    truth: Floats,
    tests: NullTests,
    guesses: Mapping[str, Floats] | None = None,
) -> tuple[list[Row], list[Row]]:
    """A row for each pair scope and respondent, and one for each scope that sums them up.

    `guesses` are networks to score beside the answers, by their names in `GUESSES`.
    """
    css, gaps = responses.css, responses.gaps()
    said, true = css.pair_answers, css.by_pair(truth)
    gaps["n_without_truth"] = ~np.isnan(said) & np.isnan(true)
    rows: list[Row] = []
    summaries: list[Row] = []
    for scope in PAIR_SCOPES:
        among = scope_mask(css, scope)
        counts = count(said, true, among)
        scores, chance = counts.scores(), counts.by_chance()
        tallies = {
            "n_pairs": counts.n_pairs.astype(int),
            **{name: (gap & among).sum(axis=1) for name, gap in gaps.items()},
            **{name: values.astype(int) for name, values in counts.counts().items()},
        }
        beside = {f"chance_{name}": getattr(chance, name) for name in CHANCE_SCORES}
        for kind, network in (guesses or {}).items():
            guess = count(css.by_pair(network), true, among & ~np.isnan(said))
            beside |= {f"{kind}_{name}": getattr(guess, name) for name in GUESS_SCORES}
        sure = count((responses.sure or css).pair_answers, true, among)
        sure_scores = renamed(sure.scores(), "sure_{}")
        tested = {model: tests[model, scope] for model in NULL_MODELS if (model, scope) in tests}
        columns: dict[str, NDArray[Any]] = {
            **tallies,
            "coverage": divide(counts.n_pairs, among.sum(axis=1)),
            **scores,
            **beside,
            "sure_coverage": divide(sure.n_pairs, among.sum(axis=1)),
            **sure_scores,
            **{f"{model}_p": test.p_each for model, test in tested.items()},
        }
        rows += [{"pair_scope": scope, **row} for row in respondent_rows(css, columns)]
        summary: dict[str, Cell] = {
            "pair_scope": scope,
            "n_respondents": len(css.perceivers),
            "n_respondents_scored": int((counts.n_pairs > 0).sum()),
            **{name: int(values.sum()) for name, values in tallies.items()},
            "coverage": defined(divide(counts.n_pairs.sum(), among.sum())),
            "sure_coverage": defined(divide(sure.n_pairs.sum(), among.sum())),
            **_score_summary(counts, scores | sure_scores, beside),
        }
        for model, test in tested.items():
            summary |= renamed(_null_summary(test), model + "_{}")
        summaries.append(summary)
    return rows, summaries


def _score_summary(
    counts: Confusion, scores: Mapping[str, Floats], beside: Mapping[str, Floats]
) -> dict[str, Cell]:
    cells: dict[str, Cell] = {**renamed(counts.pooled().cells(), "pooled_{}")}
    for name, values in scores.items():
        cells |= mean_cells(name, values, *SCORE_RANGES.get(name.removeprefix("sure_"), ()))
    cells |= {name: defined(mean_defined(values)) for name, values in beside.items()}
    for kind in GUESSES:
        if f"{kind}_mcc" in beside:
            cells |= mean_cells(f"mcc_over_{kind}", scores["mcc"] - beside[f"{kind}_mcc"])
    return cells


def _null_summary(test: NullTest) -> dict[str, Cell]:
    means = test.means[~np.isnan(test.means)]
    return {
        "draws": len(means),
        "null_mean": defined(mean_defined(means)),
        "null_95": defined(np.percentile(means, 95)) if len(means) else None,
        "p": defined(test.p_mean),
        "smallest_p": smallest_p(float(mean_defined(test.observed)), means),
        "n_significant": int((test.p_each <= SIGNIFICANT).sum()),
    }


def mean_cells(
    name: str, values: Floats, low: float = -np.inf, high: float = np.inf
) -> dict[str, Cell]:
    """The mean of the defined values, with its 95% t interval cut to the possible range.

    It equals `uncertainty.mean_of(...).estimate()`, whose jackknife is too slow for so many means.
    """
    kept = values[~np.isnan(values)]
    mean, margin = kept.mean() if len(kept) else np.nan, np.nan
    if len(kept) > 1:
        margin = stdtrit(len(kept) - 1, 0.975) * np.sqrt(((kept - mean) ** 2).sum())
        margin /= np.sqrt(len(kept) * (len(kept) - 1))
    return {
        name: defined(mean),
        f"{name}_ci_low": defined(np.maximum(mean - margin, low)),
        f"{name}_ci_high": defined(np.minimum(mean + margin, high)),
        f"{name}_n_undefined": len(values) - len(kept),
    }


def bias_rows(css: Css, truth: Floats, exposed: Css | None = None) -> tuple[list[Row], Row]:
    """Return a row of biases for each respondent, and a summary row.

    A partial view makes anyone look central, and their neighbourhood closed. The `exposed`
    respondents have that view and no other bias, so the mind's bias is the excess over theirs.
    """
    columns = biases.biases(css, truth)
    if exposed:
        unbiased = biases.biases(exposed, truth)
        for name in EXCESS_BIASES:
            columns[f"exposed_{name}"] = unbiased[name]
            columns[f"{name}_excess"] = columns[name] - unbiased[name]
    summary: dict[str, Cell] = {
        "n_respondents": len(css.perceivers),
        "n_self_inflating": int((columns["ego_bias"] > 1e-9).sum()),
    }
    for name, values in columns.items():
        summary |= mean_cells(name, values)
    return respondent_rows(css, columns), summary


def distance_rows(css: Css, truth: Floats, exposed: Css | None = None) -> list[Row]:
    pooled = {name: counts.pooled() for name, counts in biases.by_distance(css, truth).items()}
    unbiased = biases.by_distance(exposed, truth) if exposed else {}
    return [
        {
            "distance": name,
            "n_pairs": int(counts.n_pairs),
            **counts.cells(),
            "exposed_hit_rate": defined(unbiased[name].pooled().hit_rate) if exposed else None,
        }
        for name, counts in pooled.items()
    ]


def shape(css: Css, network: Floats) -> dict[str, Cell]:
    return {
        "edges": int(np.nansum(css.by_pair(network))),
        "density": defined(density(network)),
        "reciprocity": defined(biases.reciprocity(network)) if css.is_directed else None,
        "transitivity": defined(biases.transitivity(network)),
    }


def aggregation_rows(css: Css, networks: Mapping[str, Floats], truth: Floats) -> list[Row]:
    """The shape of each aggregation, and its scores as if it were one respondent."""
    rows: list[Row] = []
    for name, network in networks.items():
        counts = count(css.by_pair(network), css.by_pair(truth))
        rows.append(
            {
                "aggregation": name,
                **shape(css, network),
                "n_undecided": int(np.isnan(css.by_pair(network)).sum()),
                "n_pairs": int(counts.n_pairs),
                **counts.cells(),
            }
        )
    return rows
