"""The summary that `netcog css --json` prints, in the terms of the literature on these structures.

There a false-alarm rate is a type 1 error, a miss rate a type 2 error, and MCC a correlation.
"""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

import numpy as np

from netcog_analysis.base.table import Table, renamed
from netcog_analysis.data.css import Css, Floats
from netcog_analysis.measures.aggregations import (
    CONSENSUS,
    LAS_INTERSECTION,
    LAS_UNION,
    RECEIVER_REPORT,
    ROMNEY_BATCHELDER,
    SENDER_REPORT,
    density,
    votes,
)
from netcog_analysis.stats.confusion import ALL, COUNT_NAMES, THIRD_PARTY, count, defined
from netcog_analysis.stats.nulls import Nulls, n_at_least, p_value
from netcog_analysis.stats.uncertainty import mean
from netcog_analysis.tables.ties.css_inputs import CssInputs
from netcog_analysis.tables.ties.respondents import FLAGS
from netcog_analysis.tables.ties.rows import shape

Record = dict[str, Any]

_SHAPE = ("density", "reciprocity", "transitivity", "own_degree_rank", "degree_rank_by_others")


def summarize(
    study: CssInputs,
    networks: Mapping[str, Floats],
    tables: Mapping[str, Table],
    permutations: int,
    seed: int,
) -> Record:
    css, table = study.responses.css, study.table
    rows: dict[str, list[Record]] = {name: [*map(dict, one.rows)] for name, one in tables.items()}
    overall, third_party = (
        [row for row in rows["ties"] if row["pair_scope"] == scope] for scope in (ALL, THIRD_PARTY)
    )
    perceivers = list(map(_perceiver, overall, third_party, rows["biases"]))
    edges = {name: shape(css, network)["edges"] for name, network in networks.items()}
    return {
        "data": table.answers.label,
        "computed_with": f"netcog {version('netcog')}",
        "directed": bool(css.is_directed),
        "unlisted": table.answers.unlisted,
        "permutations": permutations,
        "seed": seed,
        "roster_size": len(table.roster),
        "actors_scored": len(css.roster),
        "ordered_pairs": len(css.roster) * (len(css.roster) - 1),
        "pairs_scored": len(css.pairs[0]),
        "non_respondents": [name for name in table.roster if name not in table.perceivers],
        "truth": {"kind": study.truth_kind, "data": study.truth_label, **shape(css, study.truth)},
        LAS_INTERSECTION: shape(css, networks[LAS_INTERSECTION]),
        LAS_UNION: shape(css, networks[LAS_UNION]),
        CONSENSUS: {**shape(css, networks[CONSENSUS]), **_threshold(css)},
        **{
            f"{name}_edges": edges.get(name)
            for name in (SENDER_REPORT, RECEIVER_REPORT, ROMNEY_BATCHELDER)
        },
        "qap_consensus_vs_las_intersection": _qap(
            css, networks[CONSENSUS], networks[LAS_INTERSECTION], permutations, seed
        ),
        "correlation_las_union_vs_intersection": defined(
            _correlation(css, networks[LAS_UNION], networks[LAS_INTERSECTION])
        ),
        "all_no_accuracy": defined(1 - density(study.truth)),
        "perceiver_means": {
            name: mean(one[name] for one in perceivers)
            for name in perceivers[0]
            if name not in ("perceiver", *COUNT_NAMES)
        },
        "perceivers_ranking_self_higher_than_others_do": rows["biases_summary"][0][
            "n_self_inflating"
        ],
        "perceivers_beating_all_no_accuracy": sum(row["tp"] > row["fp"] for row in overall),
        "by_distance": [
            {"distance": row["distance"], **_counts(row), **_errors(row), "d_prime": row["d_prime"]}
            for row in rows["by_distance"]
        ],
        "scores": _by_scope(rows["ties_summary"]),
        "biases": rows["biases_summary"][0],
        "agreement": _by_scope(rows["agreement"]),
        "flags": {
            flag.removeprefix("is_"): [
                row["respondent"] for row in rows["respondent_flags"] if row[flag]
            ]
            for flag in FLAGS
        },
        "notes": study.notes,
        "perceivers": perceivers,
    }


def _perceiver(overall: Record, third_party: Record, biases: Record) -> Record:
    beyond = {
        **_errors(third_party),
        "d_prime": third_party["d_prime"],
        "correlation": third_party["mcc"],
    }
    return {
        "perceiver": overall["respondent"],
        "ties": overall["tp"] + overall["fp"],
        **_counts(overall),
        **_errors(overall),
        **{key: overall[key] for key in ("accuracy", "balanced_accuracy", "d_prime", "criterion")},
        "correlation": overall["mcc"],
        **renamed(beyond, "third_party_{}"),
        **{key: biases[key] for key in _SHAPE},
    }


def _counts(row: Record) -> Record:
    return {name: row[name] for name in COUNT_NAMES}


def _errors(row: Record) -> Record:
    hits = row["hit_rate"]
    return {"type1": row["false_alarm_rate"], "type2": None if hits is None else 1 - hits}


def _by_scope(rows: Sequence[Record]) -> Record:
    return {
        row["pair_scope"]: {key: cell for key, cell in row.items() if key != "pair_scope"}
        for row in rows
    }


def _threshold(css: Css) -> Record:
    """Describe the consensus threshold. `votes_needed` assumes that every perceiver answered."""
    yeses, answers = map(css.by_pair, votes(css))
    return {
        "votes_needed": (len(css.perceivers) + 1) // 2,
        "cells_exactly_at_threshold": int(((2 * yeses == answers) & (answers > 0)).sum()),
    }


def _correlation(css: Css, one: Floats, other: Floats) -> Floats:
    return count(css.by_pair(one), css.by_pair(other)).mcc


def _qap(css: Css, network: Floats, truth: Floats, permutations: int, seed: int) -> Record:
    observed = _correlation(css, network, truth)
    draws = np.empty(0)
    if permutations and not np.isnan(observed):
        draws = Nulls(truth, permutations, seed).relabelled_correlations(css, network)
        draws = draws[~np.isnan(draws)]
    return {
        "correlation": defined(observed),
        "permutations": len(draws),
        "permutations_at_least_as_large": int(n_at_least(observed, draws)) if len(draws) else None,
        "null_mean": defined(draws.mean()) if len(draws) else None,
        "null_sd": defined(draws.std(ddof=1)) if len(draws) > 1 else None,
        "p": defined(p_value(observed, draws)) if len(draws) else None,
    }
