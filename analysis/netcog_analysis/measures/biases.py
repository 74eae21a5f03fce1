"""The ways in which perceivers' networks differ in shape from the truth."""

import numpy as np
from scipy.sparse.csgraph import shortest_path

from netcog_analysis.data.css import Css, Floats, Mask
from netcog_analysis.measures.aggregations import density
from netcog_analysis.stats.confusion import Confusion, count, divide, mean_defined

DISTANCES = ("0", "1", "2", "3+", "unreachable")


def reciprocity(matrices: Floats) -> Floats:
    """The share of ties that are returned, among those whose return is known."""
    tied = matrices == 1
    returned, known = tied & tied.mT, tied & ~np.isnan(matrices.mT)
    return divide(returned.sum(axis=(-2, -1)), known.sum(axis=(-2, -1)))


def transitivity(matrices: Floats) -> Floats:
    """The share of paths i-j-l that i-l closes, among those where i-l is known.

    Cells may be chances of a tie, which gives the ratio of the expected counts.
    """
    ties = np.nan_to_num(matrices)
    paths = ties @ ties
    closed, known = paths * ties, paths * ~np.isnan(matrices)
    return divide(closed.sum(axis=(-2, -1)), known.sum(axis=(-2, -1)))


def at_density(matrices: Floats, wanted: Floats) -> Floats:
    """Each pair's chance of a tie once ties are dropped or added at random to reach `wanted`."""
    now = density(matrices)
    kept = np.where(wanted < now, divide(wanted, now), 1)[..., None, None]
    added = np.where(wanted > now, divide(wanted - now, 1 - now), 0)[..., None, None]
    return np.asarray(matrices * kept + (1 - matrices) * added)


def degree_ranks(matrices: Floats) -> Floats:
    """[..., person]: 1 for the most ties in and out, with equals sharing their mean rank.

    Degree is taken as a share of the person's known pairs, so a missing answer is not a no.
    """
    share = mean_defined(np.concatenate([matrices, matrices.mT], axis=-1))
    mine, theirs = share[..., :, None], share[..., None, :]
    rank = (theirs > mine).sum(axis=-1) + ((theirs == mine).sum(axis=-1) + 1) / 2
    return np.where(np.isnan(share), np.nan, rank)


def biases(css: Css, truth: Floats) -> dict[str, Floats]:
    """Return each bias by perceiver, over the pairs that have both an answer and a truth."""
    unscored = np.isnan(css.answers) | np.isnan(truth)
    seen, true = np.where(unscored, np.nan, css.answers), np.where(unscored, np.nan, truth)
    seen_density, true_density = density(seen), density(true)
    seen_closure, matched = transitivity(seen), transitivity(at_density(true, seen_density))
    undefined = np.full(len(css.perceivers), np.nan)
    seen_returns, true_returns = (
        (reciprocity(seen), reciprocity(true)) if css.is_directed else (undefined, undefined)
    )
    linked = _linked(truth).astype(float)
    has_common = css.by_pair(linked @ linked) > 0
    with_common, without_common = (
        count(css.pair_answers, css.by_pair(truth), among).false_alarm_rate
        for among in (has_common, ~has_common)
    )
    return {
        **_ego_bias(css, truth),
        "density": seen_density,
        "true_density": true_density,
        "density_bias": seen_density - true_density,
        "reciprocity": seen_returns,
        "true_reciprocity": true_returns,
        "reciprocity_bias": seen_returns - true_returns,
        "transitivity": seen_closure,
        "true_transitivity": transitivity(true),
        "matched_transitivity": matched,
        "transitivity_bias": seen_closure - matched,
        "false_alarms_common_neighbour": with_common,
        "false_alarms_no_common_neighbour": without_common,
        "closure_bias": with_common - without_common,
    }


def _ego_bias(css: Css, truth: Floats) -> dict[str, Floats]:
    ranks = degree_ranks(css.answers)[:, css.positions]  # [by whom, of whom]
    own = np.diagonal(ranks)
    by_others = mean_defined(np.where(np.eye(len(ranks), dtype=bool), np.nan, ranks), axis=0)
    true = np.diagonal(np.broadcast_to(degree_ranks(truth)[..., css.positions], ranks.shape))
    return {
        "own_degree_rank": own,
        "degree_rank_by_others": by_others,
        "true_degree_rank": true,
        "ego_bias": by_others - own,
        "ego_bias_vs_truth": true - own,
    }


def by_distance(css: Css, truth: Floats) -> dict[str, Confusion]:
    """Count answers by the perceiver's true, undirected distance to the pair's nearer member."""
    linked = _linked(truth)
    if truth.ndim == 2:
        steps = shortest_path(linked, unweighted=True)[css.positions]
    else:
        views = zip(linked, css.positions, strict=True)
        steps = np.array([shortest_path(one, unweighted=True)[me] for one, me in views])
    senders, receivers = css.pairs
    nearer = np.minimum(steps[:, senders], steps[:, receivers])
    band = np.where(np.isinf(nearer), 4, np.minimum(nearer, 3))
    true = css.by_pair(truth)
    return {name: count(css.pair_answers, true, band == i) for i, name in enumerate(DISTANCES)}


def _linked(truth: Floats) -> Mask:
    return np.ascontiguousarray((truth == 1) | (truth.mT == 1))
