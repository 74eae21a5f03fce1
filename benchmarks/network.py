"""How much the `rules` mind talks, and whether its network has structure.

See docs/reference/minds.md.
"""

import tempfile
from statistics import mean

import networkx as nx

from netcog.api import start_run
from netcog.store.eventlog import conversations, count_by_pair
from netcog.store.runfile import RunFile
from netcog_analysis.base import network

SEEDS = range(10)
REWIRINGS = 100
STEPS = 1800


def modularity_of(graph: nx.Graph) -> float:
    """Unweighted, because a rewired tie has no count."""
    unweighted = network.tie_graph(sorted(graph), dict.fromkeys(graph.edges, 1))
    return network.modularity(unweighted) or 0


def measure(storage: str, seed: int) -> dict[str, float]:
    with start_run(f"seed{seed}", "base_the_ville_n15", seed=seed, storage=storage) as run:
        run.step(STEPS)
    with RunFile.open(run.survey_dir.parent) as file:
        talks = conversations(file, STEPS)
        graph = network.tie_graph(file.town.roster, count_by_pair(talks))
    rewired = (nx.double_edge_swap(graph.copy(), 300, 30_000, seed=i) for i in range(REWIRINGS))
    observed, chance = modularity_of(graph), mean(map(modularity_of, rewired))
    return {
        "Conversations": len(talks),
        "Density": nx.density(graph),
        "Modularity": observed,
        "Modularity of degree-preserving rewirings": chance,
        "Difference": observed - chance,
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        runs = [measure(folder, seed) for seed in SEEDS]
    print("| Measure | Mean | Range |\n|---|---|---|")
    for name in runs[0]:
        values = [run[name] for run in runs]
        print(f"| {name} | {mean(values):.2f} | {min(values):.2f} to {max(values):.2f} |")
