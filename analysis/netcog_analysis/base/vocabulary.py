"""The question types, truth layers and graph scopes, as files spell them and as prose does."""

from dataclasses import dataclass

OVERALL = "__overall__"

OBSERVED = "observed_interaction"
BACKGROUND = "background_social_tie"
UNION = "background_or_interaction"
OBSERVED_RECENT = "observed_interaction_recent"
# These two are not among the reference study's layers.
WINDOWED = "observed_interaction_window"
CIRCLE = "background_or_repeated_interaction"
OWN_REPORTS = "own_reports"
TRUTHS = (OBSERVED, BACKGROUND, UNION, OWN_REPORTS)
"""What a user's own tie instrument can be scored against, beside the layers of systems."""
LAYER_LABELS = {
    OBSERVED: "Conversations",
    BACKGROUND: "Background ties",
    UNION: "Background or talk",
    OBSERVED_RECENT: "Conversations, last 8 h",
}
ALL_LAYER_LABELS = {
    **LAYER_LABELS,
    CIRCLE: "Background or repeated talk",
    WINDOWED: "Conversations in the named window",
}

ANY_TIE = "micro_tie"
INTERACTION_TIE = "micro_tie_interaction"
SOCIAL_TIE = "micro_tie_social"
GROUP_TIE = "micro_tie_group"
RECENT_TIE = "micro_tie_recent"  # the optional ninth instrument
CENTRALITY = "centrality_rank"
BRIDGE = "bridge_rank"
SELF_POSITION = "self_position"
COMMUNITY = "community_group"
COMMUNITY_COUNT = "community_group_n_groups"  # derived from COMMUNITY, so not an instrument
NEWS = "news"
NEWS_PREFIX = f"{NEWS}:"  # with a statement's label, the question type of its rows
ACQUAINTANCE = "acquaintance"
TRAITS = ("extraverted", "open", "conscientious", "agreeable", "anxious")
TRAIT_INVENTORY = "traits"
TRAIT_ITEMS = {
    f"{TRAIT_INVENTORY}:{trait}{ending}": (trait, sign)
    for trait in TRAITS
    for ending, sign in (("", 1), ("_reversed", -1))
}
"""The inventory's question types, each with its trait and whether agreeing shows it."""

CONSTRUCTS = (INTERACTION_TIE, SOCIAL_TIE, GROUP_TIE)
TIE_QUESTIONS = (ANY_TIE, *CONSTRUCTS)
ALL_TIE_QUESTIONS = (*TIE_QUESTIONS, RECENT_TIE)
REFERENCE_LAYER = {
    ANY_TIE: UNION,
    INTERACTION_TIE: OBSERVED,
    SOCIAL_TIE: BACKGROUND,
    GROUP_TIE: UNION,
    RECENT_TIE: WINDOWED,
}
"""The truth layer that the reference study scores each question against."""
NATURAL_LAYER = REFERENCE_LAYER | {GROUP_TIE: CIRCLE}
"""The truth layer that matches each question's wording."""
TALKS_IN_A_CIRCLE = 2
INSTRUMENT_LABELS = {
    ANY_TIE: "Any connection",
    INTERACTION_TIE: "Interaction",
    SOCIAL_TIE: "Standing relationship",
    GROUP_TIE: "Same circle",
    CENTRALITY: "Centrality rank",
    BRIDGE: "Bridge rank",
    SELF_POSITION: "Own position",
    COMMUNITY: "Groups",
}
ALL_INSTRUMENT_LABELS = {**INSTRUMENT_LABELS, RECENT_TIE: "Recent talk"}


def instrument_label(instrument: str, scope: str) -> str:
    """Return an instrument's label, naming the pair scope unless that is all pairs."""
    pairs = {"third_party": ", third-party pairs", "own": ", own pairs"}.get(scope, "")
    return ALL_INSTRUMENT_LABELS[instrument] + pairs


# What can be known of a pair, and the ways of coming to know it.
TALK, BOND = "talk", "bond"
TOOK_PART, SAW, TOLD, BIOGRAPHY = "took_part", "saw", "told", "biography"
OVERHEARD, IN_GROUP = "overheard", "in_group"
READ = "read"  # In files its channel follows, as in "read:forum".
PUBLIC = "public"
ROUTES = (TOOK_PART, SAW, TOLD, BIOGRAPHY, OVERHEARD, IN_GROUP, READ, PUBLIC)

RULES = "rules"
KNOWN_ANSWER_MINDS = {
    "oracle": "answers with the truth",
    "exposed": "says yes to exactly the true ties that it was exposed to",
    "ego": "says yes to its own true ties alone",
    "random": "answers by chance",
    "echo": "follows the order in which the names were shown",
}
CONTROLS = {
    "repeat": "the same questions, with fresh sampling and the names in another order",
    "paraphrase": "the same questions in other words",
    "no-memories": "the persona and the questions, with nothing retrieved",
    "names-only": "the names and the questions, with no biography and nothing retrieved",
    "all-relevant": "every memory that bears on the ties asked about is supplied",
    "renamed": "everyone has an unrelated name, in biographies, memories and places",
    **{name: f"a stand-in that {what}" for name, what in KNOWN_ANSWER_MINDS.items()},
}


def parts_of_mind(name: str) -> tuple[list[str], str]:
    """Split a mind's name into plug-ins and base: "shy+openai:M" gives ["shy"], "openai:M"."""
    head, colon, model = name.partition(":")
    *plugins, last = head.split("+")
    if colon or last == RULES or last in KNOWN_ANSWER_MINDS:
        return plugins, f"{last}{colon}{model}"
    return [*plugins, last], RULES


def has_language_model(minds: str | None) -> bool:
    """Whether any of the minds, which are separated by ", then ", uses a language model."""
    bases = (parts_of_mind(name)[1] for name in (minds or RULES).split(", then "))
    return any(base != RULES and base not in KNOWN_ANSWER_MINDS for base in bases)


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
