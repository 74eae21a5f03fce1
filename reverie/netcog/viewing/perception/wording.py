"""The page's plain words for questions, truths, labels and times."""

from datetime import timedelta

from netcog_analysis.base import vocabulary as terms
from netcog_analysis.base.formats import SECONDS_PER_STEP
from netcog_analysis.data.prose import duration
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures import attribution
from netcog_analysis.measures.truths import Truth

QUESTIONS = {
    terms.ANY_TIE: "Who is connected with whom",
    terms.INTERACTION_TIE: "Who has talked with whom",
    terms.SOCIAL_TIE: "Who knew whom already",
    terms.GROUP_TIE: "Who is in the same circle",
    terms.RECENT_TIE: "Who has talked lately",
    terms.CENTRALITY: "Who is best connected",
    terms.BRIDGE: "Who links separate groups",
    terms.SELF_POSITION: "How well connected each feels",
    terms.COMMUNITY: "Which groups there are",
}
_LABEL_TITLES = {
    attribution.NEVER_EXPOSED: "Never exposed",
    attribution.NOT_STORED: "Exposed, but not stored",
    attribution.NOT_RETRIEVED: "Stored, but not retrieved",
    attribution.ANSWERED_WRONG: "Retrieved, but answered wrong",
    attribution.EXPOSURE_UNKNOWN: "Exposure unknown",
    attribution.WITHOUT_EVIDENCE: "Asserted without evidence",
    attribution.STALE: "Stale evidence",
    attribution.MISLEADING: "Misleading evidence",
    attribution.LUCKY_HIT: "Lucky hit",
    attribution.SUPPORTED_HIT: "Supported hit",
}
# In the tables these lean on the meaning before them. Here each stands alone.
_MEANINGS = {
    attribution.NOT_STORED: "they had occasion to learn of the tie, but held no memory of it",
    attribution.NOT_RETRIEVED: "they held a memory of the tie, but none reached the prompt",
    attribution.ANSWERED_WRONG: "a memory of the tie reached the prompt, and they still said no",
}
LABELS = {
    label: {
        "title": _LABEL_TITLES[label],
        "meaning": f"{_MEANINGS.get(label, meaning).capitalize()}.",
        "outcome": outcome,
    }
    for outcome, labels in attribution.LABELS.items()
    for label, meaning in labels.items()
}


def truth_label(truth: Truth) -> str:
    if truth.window:
        return f"Conversations, last {duration(truth.window)}"
    return terms.ALL_LAYER_LABELS[truth.layer]


def time_at(wave: Wave, step: float) -> str:
    """From the wave's own time, so that it needs no run file."""
    time = wave.sim_time + timedelta(seconds=(step - wave.step) * SECONDS_PER_STEP)
    return f"{time:%a %H:%M}"
