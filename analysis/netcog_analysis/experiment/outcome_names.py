"""The outcomes that a protocol can name. They live here so that checks need not load SciPy."""

from netcog_analysis.base import vocabulary as words

DEGREES = {
    "recent_degree": words.RECENT_TIE,
    "talk_degree": words.INTERACTION_TIE,
    "connection_degree": words.ANY_TIE,
    "bond_degree": words.SOCIAL_TIE,
    "circle_degree": words.GROUP_TIE,
}
DEFAULT_PRIMARY = "perceived_recent_degree_third_party"
PERCEIVED_OUTCOMES = {
    **{f"perceived_{degree}_third_party": question for degree, question in DEGREES.items()},
    **{f"perceived_{degree}": question for degree, question in DEGREES.items()},
    "perceived_centrality_rank": words.CENTRALITY,
    "perceived_bridge_rank": words.BRIDGE,
}
"""The outcomes about a target that can be primary, each with the instrument that it needs."""
ACCURACY_OUTCOMES = {
    f"{about}_{score}": question
    for about, question in (("recent", words.RECENT_TIE), ("talk", words.INTERACTION_TIE))
    for score in ("d_prime", "criterion", "mcc")
}
TOWN_TIES = "true_recent_ties"
