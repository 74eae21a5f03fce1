"""Random networks in which everyone keeps their degree.

NetworkX's edge swaps make one network at a time, and a test needs a thousand. Here they all take
each step together.
"""

import numpy as np

from netcog_analysis.data.css import Floats, Indices, Mask

SWAPS_PER_TIE = 5  # attempts; each picks two ties, so a tie is picked about ten times


def rewirings(truth: Floats, draws: int, rng: np.random.Generator) -> Mask:
    """[draw, sender, receiver]. Unknown pairs stay where they are, and never get a tie.

    Two ties a-b and c-d become a-d and c-b. Mutual ties swap only with mutual ones, so a
    directed network keeps its in-degrees, out-degrees and reciprocity.

    The draws do not start from the truth, but from one rewiring of it. A swap is as likely as
    its reverse, so the truth is then one more such draw, and p values hold however little the
    swaps have mixed (Besag and Clifford's parallel method).
    """
    known = ~np.isnan(truth)
    # Swaps need empty pairs to move to, so in a dense network it is the gaps that are moved.
    is_dense = 2 * np.nansum(truth) > known.sum()
    ties = truth == (0 if is_dense else 1)
    fixed = ~(known & known.T)
    [start] = _shuffled(ties & ~fixed, fixed, 1, rng)
    drawn = _shuffled(start, fixed, draws, rng) | (ties & fixed)
    return np.asarray(~drawn & known if is_dense else drawn)


def _shuffled(ties: Mask, fixed: Mask, draws: int, rng: np.random.Generator) -> Mask:
    size = len(ties)
    mutual, one_way = np.argwhere(np.triu(ties & ties.T)), np.argwhere(ties & ~ties.T)
    ends = np.concatenate([mutual, one_way])
    senders, receivers = np.tile(ends[:, 0], draws), np.tile(ends[:, 1], draws)
    is_taken = np.tile((ties | ties.T | fixed).ravel(), draws)
    first_tie, first_cell = np.arange(draws) * len(ends), np.arange(draws) * size * size

    def mark(cells: Indices, ones: Indices, others: Indices, taken: bool) -> None:
        is_taken[cells + ones * size + others] = is_taken[cells + others * size + ones] = taken

    for _ in range(SWAPS_PER_TIE * len(ends)):
        pick, partner, coin = rng.random((3, draws))
        one = (pick * len(ends)).astype(np.intp)
        is_mutual = one < len(mutual)
        other = np.where(is_mutual, partner * len(mutual), len(mutual) + partner * len(one_way))
        one, other = first_tie + one, first_tie + other.astype(np.intp)
        a, b, c, d = senders[one], receivers[one], senders[other], receivers[other]
        c, d = _exchanged(c, d, is_mutual & (coin < 0.5))
        # The diagonal is taken, so this also refuses a tie from someone to themselves.
        is_blocked = is_taken[first_cell + a * size + d] | is_taken[first_cell + c * size + b]
        free = np.flatnonzero(~is_blocked)
        a, b, c, d, one, other, cells = (x[free] for x in (a, b, c, d, one, other, first_cell))
        mark(cells, a, b, False)
        mark(cells, c, d, False)
        mark(cells, a, d, True)
        mark(cells, c, b, True)
        receivers[one], senders[other], receivers[other] = d, c, b

    senders, receivers = senders.reshape(draws, len(ends)), receivers.reshape(draws, len(ends))
    drawn = np.zeros((draws, size, size), dtype=bool)
    draw = np.arange(draws)[:, None]
    drawn[draw, senders, receivers] = True
    drawn[draw, receivers[:, : len(mutual)], senders[:, : len(mutual)]] = True
    return drawn


def _exchanged(ones: Indices, others: Indices, where: Mask) -> tuple[Indices, Indices]:
    return np.where(where, others, ones), np.where(where, ones, others)
