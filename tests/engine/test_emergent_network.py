import networkx as nx

import netcog
from netcog_analysis.base import network
from support.runs import N15, talks_of


def test_over_ten_seeds_the_network_is_sparse_modular_and_different(storage):
    def unweighted_modularity(graph):
        return network.modularity(network.tie_graph(sorted(graph), dict.fromkeys(graph.edges, 1)))

    edge_sets, gains = set(), []
    for seed in range(10):
        with netcog.start_run(f"seed{seed}", N15, seed=seed) as run:
            run.step(1800)
        pairs = sorted({talk.pairs[0] for talk in talks_of(storage, f"seed{seed}")})
        assert 0.15 <= len(pairs) / 105 <= 0.45
        edge_sets.add(tuple(pairs))
        rewired = [nx.double_edge_swap(nx.Graph(pairs), 200, 20_000, seed=i) for i in range(10)]
        chance = sum(map(unweighted_modularity, rewired)) / len(rewired)
        gains.append(unweighted_modularity(nx.Graph(pairs)) - chance)
    assert len(edge_sets) == 10
    assert sum(gains) > 0
