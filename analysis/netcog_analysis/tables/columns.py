"""Groups of columns that several tables share, with their meanings."""

WAVE = {"wave_id": "The wave's name", "step": "The step at which the wave was taken"}
RESPONDENT = {"respondent": "Who answered; __overall__ sums up the block above it"}
TRUTH_LAYER = {
    "truth_layer": "What counts as a true tie: a conversation so far (observed_interaction), a tie "
    "in the agents' history (background_social_tie), either (background_or_interaction), or a "
    "conversation in the last 8 hours (observed_interaction_recent)"
}
CONSTRUCT = {"construct": "The tie question: interaction, personal bond or same circle"}
FAIL_SAFE = {"n_fail_safe": "Rows flagged as failed answers"}

COUNTS = {
    "tp": "True ties that were perceived",
    "fp": "Perceived ties that are not true",
    "fn": "True ties that were denied",
    "tn": "Untied pairs that were called untied",
}
RATES = {
    "precision": "tp / (tp + fp)",
    "recall": "tp / (tp + fn)",
    "fpr": "False-positive rate, fp / (fp + tn)",
    "fnr": "False-negative rate, fn / (fn + tp)",
    "pair_accuracy": "(tp + tn) / pairs answered",
}
_PAIRS = "Unordered pairs with at least one usable answer"
TIE_SCORE = {**COUNTS, **RATES, **FAIL_SAFE, "n_pairs_evaluated": _PAIRS}
CONSTRUCT_SCORE = {**RATES, "n_pairs": _PAIRS, **FAIL_SAFE}

SIZE = {
    "n_nodes": "Agents, isolates included",
    "n_edges": "Pairs that have talked",
    "density": "Ties over possible pairs",
    "mean_degree": "Mean ties per agent",
}
LEADERS = {
    "max_degree": "Most ties of any agent",
    "top3_degree": "The three highest degrees above 0",
    "max_betweenness": "Highest unweighted, normalised betweenness",
    "top3_betweenness": "The three highest betweenness scores above 0",
    "hub": "Agent with the most ties; among equals, the first in the edge rows for the cumulative "
    "graph and the first by name for the recent one",
    "broker": "Agent with the highest betweenness, if above 0; among equals, the first by name",
    "hub_eq_broker": "1 if one agent is both hub and broker",
}
STRUCTURE = {
    "betweenness_top_share": "The highest betweenness over the sum of all",
    "betweenness_hhi": "Sum of the squared shares of betweenness",
    "component_count": "Connected components; an isolate is one",
    "largest_component_size": "Agents in the largest component",
    "reachable_pair_fraction": "Share of pairs joined by some path",
    "mean_reachable_shortest_path_length": "Mean shortest path over those pairs",
    "diameter_reachable": "Longest shortest path over those pairs",
    "bridge_edge_count": "Ties whose loss would split a component",
}
