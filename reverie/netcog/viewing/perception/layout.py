"""Where each person is drawn, and under what name. It is the same wherever they are all shown."""

from collections import Counter
from collections.abc import Sequence

from netcog.viewing.perception.scored_folder import ScoredFolder
from netcog.viewing.query import Json
from netcog_analysis.base.network import communities, tie_graph
from netcog_analysis.present.figures.layout import fixed_layout, node_labels

_LONGEST_LABEL = 10


def people_of(study: ScoredFolder, shown: tuple[str, ...]) -> list[Json]:
    """By community, so that the groups show as blocks in a matrix."""
    known = set(shown)
    ties = {pair for edges in study.folder.all_edges for pair in edges.ties()}
    graph = tie_graph(shown, {pair: 1 for pair in ties if known.issuperset(pair)})
    places, labels = fixed_layout(graph), _short_names(shown)
    groups = sorted(communities(graph), key=len, reverse=True)
    return [
        {"name": name, "label": labels[name], "x": places[name][0], "y": places[name][1]}
        for group in groups
        for name in group
    ]


def _short_names(roster: Sequence[str]) -> dict[str, str]:
    """First names, with an initial where two share one. Failing that, the figures' labels."""
    holders = Counter(name.split()[0] for name in roster)

    def short(name: str) -> str:
        first, *others = name.split()
        clipped = first if len(first) <= _LONGEST_LABEL else f"{first[: _LONGEST_LABEL - 1]}…"
        return f"{clipped} {others[-1][0]}" if others and holders[first] > 1 else clipped

    labels = {name: short(name) for name in roster}
    return labels if len(set(labels.values())) == len(roster) else node_labels(roster)
