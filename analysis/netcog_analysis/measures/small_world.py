"""How much of a small world a network is: more clustered than chance, and yet as quick to cross."""

from functools import cache

import numpy as np
from scipy.sparse.csgraph import shortest_path

from netcog_analysis.data.css import Css, Floats, pair_indices
from netcog_analysis.measures.biases import transitivity

_RANDOM_GRAPHS = 50


def small_world_quotient(ties: Floats) -> float:
    """(C / C_random) / (L / L_random), against random graphs with as many people and ties.

    L is the harmonic mean of the distances, so that a network in pieces has one. The result is
    NaN if no two ties meet. Direction is ignored, and a missing pair counts as untied.
    """
    linked = ((ties == 1) | (ties.T == 1)).astype(float)
    size, n_ties = len(linked), int(linked.sum()) // 2
    if n_ties < 2:
        return np.nan
    np.fill_diagonal(linked, np.nan)
    density = n_ties / (size * (size - 1) / 2)
    closeness = _efficiency(linked) / _random_efficiency(size, n_ties)
    return float(transitivity(linked) / density * closeness)


def small_world_bias(css: Css, truth: Floats) -> Floats:
    """Each perceiver's quotient, less that of the truth in the pairs that they answered."""
    truths = np.broadcast_to(truth, css.answers.shape)  # A consensus is one for each perceiver.
    return np.array(
        [
            small_world_quotient(np.where(np.isnan(true), 0, seen))
            - small_world_quotient(np.where(np.isnan(seen), 0, true))
            for seen, true in zip(css.answers, truths, strict=True)
        ]
    )


def _efficiency(linked: Floats) -> float:
    """The mean of one over the distance, which is 0 for a pair with no path."""
    steps = shortest_path(np.nan_to_num(linked), unweighted=True, directed=False)
    return float((1 / steps[pair_indices(len(linked), is_directed=False)]).mean())


@cache
def _random_efficiency(size: int, n_ties: int) -> float:
    draws, (ones, others) = np.random.default_rng(0), pair_indices(size, is_directed=False)
    graphs = np.zeros((_RANDOM_GRAPHS, size, size))
    for graph in graphs:
        chosen = draws.choice(len(ones), n_ties, replace=False)
        graph[ones[chosen], others[chosen]] = 1
    return float(np.mean([_efficiency(graph) for graph in graphs]))
