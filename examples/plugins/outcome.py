"""A measure of your own: do agents see the town as more cliquish than it is?"""

from statistics import mean

import networkx as nx

from netcog import ext


@ext.outcome(needs="micro_tie_interaction")
def excess_clustering(wave):
    """Perceived less true clustering"""
    perceived = mean(map(nx.transitivity, wave.perceived_networks().values()))
    return perceived - nx.transitivity(wave.true_network())
