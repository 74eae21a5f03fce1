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

TIE_QUESTIONS = {degree.removesuffix("_degree"): question for degree, question in DEGREES.items()}
"""By the word that begins the names of their whole-town outcomes, as in `talk_mcc`."""
TIE_SCORES = {
    "pooled_mcc": "MCC, pooled over respondents",
    "mcc": "MCC",
    "d_prime": "Sensitivity d'",
    "criterion": "Criterion c",
    "hit_rate": "Hit rate",
    "false_alarm_rate": "False-alarm rate",
}
BIASES = {
    "ego_bias": "Ego bias",
    "density_bias": "Density bias",
    "transitivity_bias": "Transitivity bias",
    "closure_bias": "Closure bias",
    "small_world_bias": "Small-world bias",
}
OWN_ENDINGS = ("mean", "yes_rate", *TIE_SCORES, *BIASES)


def endings_of_own(form: str, truth: str) -> list[str]:
    """A user's own instrument NAME gives the outcomes NAME_ENDING."""
    if form == "tie":
        return ["yes_rate", *((*TIE_SCORES, *BIASES) if truth else ())]
    return ["mean"] if form == "scale" else []
