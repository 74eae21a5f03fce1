"""Betweenness from edge lists, in the forms that users' scripts commonly have."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from netcog_analysis.base.errors import NetcogError, did_you_mean

Pair = tuple[str, str]
Edge = Mapping[str, Any] | Sequence[Any]

_TIE_COLUMNS = ("tie_cumulative", "count_cumulative", "tie_background", "count", "weight")


def agent_betweenness(
    edges: Iterable[Edge] | Mapping[Pair, int], roster: Iterable[str] | None = None
) -> dict[str, float]:
    """Each agent's unweighted betweenness times 2/((n-1)(n-2)), by which the broker is chosen.

    `edges` holds the rows of an edge, chat or background file as dicts, or `(a, b)` or
    `(a, b, count)` tuples, or maps pairs to counts. A count of 0 is no tie, and all others weigh
    the same. n is everyone named, so give `roster` if the edges leave out the isolates.

    >>> agent_betweenness([("Ann", "Bo"), ("Bo", "Cy")])
    {'Ann': 0.0, 'Bo': 1.0, 'Cy': 0.0}
    """
    # Imported here so that the launcher's --help does not wait for NetworkX.
    from netcog_analysis.base import network

    if isinstance(edges, Mapping):
        edges = [(*pair, n) if isinstance(pair, tuple) else pair for pair, n in edges.items()]
    ties: Counter[Pair] = Counter()
    for edge in edges:
        pair, is_tied = _read(edge)
        ties[pair] |= is_tied
    named = {name for pair in ties for name in pair}
    everyone = named if roster is None else set(roster)
    if stranger := min(named - everyone, default=None):
        raise NetcogError(
            f"'{stranger}' is in the edges but not in the roster."
            f"{did_you_mean(stranger, everyone)} Correct the name, or leave out the roster."
        )
    return network.betweenness(network.tie_graph(sorted(everyone), ties))


def _read(edge: Edge) -> tuple[Pair, bool]:
    match edge:
        case {"node_a": str(a), "node_b": str(b), **cells}:
            count: Any = next((cells[column] for column in _TIE_COLUMNS if column in cells), 1)
        case (str(a), str(b)):
            count = 1
        case (str(a), str(b), count):
            pass
        case _:
            raise NetcogError(
                "An edge must be a dict with node_a and node_b, two names, or two names and a "
                f"count, but one is {edge!r:.80}. For a DataFrame, pass .to_dict('records')."
            )
    try:
        if float(count) >= 0:
            return (min(a, b), max(a, b)), float(count) > 0
    except (TypeError, ValueError):
        pass
    raise NetcogError(f"The count of {a} and {b} is {count!r}. It must be a number, 0 or more.")
