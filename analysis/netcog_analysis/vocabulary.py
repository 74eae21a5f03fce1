"""The question types, truth layers and graph scopes, as files spell them and as prose does."""

from dataclasses import dataclass

OVERALL = "__overall__"

OBSERVED = "observed_interaction"
BACKGROUND = "background_social_tie"
UNION = "background_or_interaction"
OBSERVED_RECENT = "observed_interaction_recent"
LAYER_LABELS = {
    OBSERVED: "Conversations",
    BACKGROUND: "Background ties",
    UNION: "Background or talk",
    OBSERVED_RECENT: "Conversations, last 8 h",
}

ANY_TIE = "micro_tie"
INTERACTION_TIE = "micro_tie_interaction"
SOCIAL_TIE = "micro_tie_social"
GROUP_TIE = "micro_tie_group"
CENTRALITY = "centrality_rank"
BRIDGE = "bridge_rank"
SELF_POSITION = "self_position"
COMMUNITY = "community_group"
COMMUNITY_COUNT = "community_group_n_groups"  # derived from COMMUNITY, so not an instrument

CONSTRUCTS = (INTERACTION_TIE, SOCIAL_TIE, GROUP_TIE)
TIE_QUESTIONS = (ANY_TIE, *CONSTRUCTS)
NATURAL_LAYER = {
    ANY_TIE: UNION,
    INTERACTION_TIE: OBSERVED,
    SOCIAL_TIE: BACKGROUND,
    GROUP_TIE: UNION,
}
INSTRUMENT_LABELS = {
    ANY_TIE: "Any connection",
    INTERACTION_TIE: "Interaction",
    SOCIAL_TIE: "Personal bond",
    GROUP_TIE: "Same circle",
    CENTRALITY: "Centrality rank",
    BRIDGE: "Bridge rank",
    SELF_POSITION: "Own position",
    COMMUNITY: "Groups",
}


@dataclass(frozen=True)
class Scope:
    """One of the two graphs that an edge file holds."""

    name: str
    tie_column: str
    count_column: str
    bridge_definition: str
    community_definition: str


CUMULATIVE = Scope(
    "cumulative",
    "tie_cumulative",
    "count_cumulative",
    "observed_interaction_cumulative_betweenness_rank",
    "observed_interaction_louvain_communities",
)
RECENT = Scope(
    "recent_8h",
    "tie_recent",
    "count_recent",
    "observed_interaction_recent_betweenness_rank",
    "observed_interaction_recent_louvain_communities",
)
SCOPES = (CUMULATIVE, RECENT)
