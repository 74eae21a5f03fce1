"""The built-in instruments, in the order of their blocks in a wave's file."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from netcog.core import registry
from netcog.core.added_fields import Added
from netcog.survey.tie_forms import TieForm
from netcog_analysis.base import vocabulary

OVERVIEW_QUERY = "who is talking with whom, who are friends, and who lives or works together"
"""Retrieves the one set of memories that the built-in whole-town questions share."""

Form = Literal["tie", "rank", "scale", "group", "open"]


@dataclass(frozen=True)
class Instrument:
    name: str
    """The instrument's `question_type` in the files."""
    form: Form | Literal["heard", "known"]
    """Only built-in instruments may have the forms "heard" and "known"."""
    prompt_file: str
    query: str = OVERVIEW_QUERY
    """The retrieval query. A tie instrument retrieves once for each `{person}`."""
    pair_prompt_file: str = "custom_pair.txt"
    """The prompt file of a tie instrument that is asked pair by pair."""
    points: int = 5
    question: str = ""
    pair_question: str = ""
    """`question` and `pair_question` word a user's instrument. They fill slots in its prompt."""
    is_directed: Added[bool] = False
    truth: Added[str] = ""
    """What a user's tie instrument is scored against in an experiment."""

    @property
    def layer(self) -> str:
        """The layer that it asks about, if that is a system's."""
        return "" if self.truth in vocabulary.TRUTHS else self.truth

    def file_for(self, tie_form: TieForm, *, is_paraphrase: bool) -> str:
        name = self.prompt_file
        if tie_form == "pairwise" and self.form in ("tie", "heard", "known"):
            name = self.pair_prompt_file
        elif tie_form == "recall" and self.form == "tie":
            name = "custom_recall.txt" if self.question else name.replace("_batch_", "_recall_")
        return name.replace("_v1.", "_v2.") if is_paraphrase else name


def _tie(name: str, stem: str, query: str) -> Instrument:
    return Instrument(name, "tie", f"csn_{stem}_batch_v1.txt", query, f"csn_{stem}_pair_v1.txt")


INTERACTION = _tie("micro_tie_interaction", "interaction", "{person} talking with")
INSTRUMENTS = (
    _tie("micro_tie", "connection", "who {person} knows"),
    INTERACTION,
    _tie("micro_tie_social", "social_tie", "{person}'s friends"),
    _tie("micro_tie_group", "group", "{person}'s group"),
    Instrument("centrality_rank", "rank", "ncn_centrality_rank_v1.txt"),
    Instrument("bridge_rank", "rank", "ncn_bridge_rank_v1.txt"),
    Instrument("self_position", "scale", "ncn_self_position_v1.txt"),
    Instrument("community_group", "group", "ncn_community_group_v1.txt"),
)
RECENT_TALK = _tie("micro_tie_recent", "recent", "{person} talking with")
"""Asks about a recent window, so that a shock's effect can show. Asked only on request."""
NEWS = Instrument(vocabulary.NEWS, "heard", "news_v1.txt", "", "news_v1.txt")
"""Asks one question for each statement, and uses the statement as the retrieval query."""
ACQUAINTANCE = Instrument(
    vocabulary.ACQUAINTANCE,
    "known",
    "acquaintance_batch_v1.txt",
    "{person}",
    "acquaintance_pair_v1.txt",
)
"""Asked only when named, so that it adds nothing to the cost of "all"."""
TRAIT_STATEMENTS = dict(
    zip(
        vocabulary.TRAIT_ITEMS,
        (
            "I seek out company, and talk readily with anyone.",
            "I keep to myself, and say little.",
            "I am drawn to new ideas and unfamiliar things.",
            "I prefer what is familiar and practical.",
            "I am orderly, and do things on time.",
            "I act on impulse, and let things slide.",
            "I am warm toward people, and think the best of them.",
            "I am blunt, and often at odds with people.",
            "I worry a lot, and am easily unsettled.",
            "I stay calm, whatever happens.",
        ),
        strict=True,
    )
)
TRAIT_INVENTORY = tuple(
    Instrument(name, "scale", "traits_v1.txt", "what I have been doing, saying and thinking")
    for name in TRAIT_STATEMENTS
)
"""Asked only when named, as "traits". Its items share one retrieval."""
BUILT_IN = (*INSTRUMENTS, RECENT_TALK, NEWS, ACQUAINTANCE)


def layer_instruments(systems: Iterable[str] | None = None) -> list[Instrument]:
    """An instrument for each layer of these systems, or of all that are registered."""
    names = (
        (*registry.of_kind("system"), *registry.of_kind("model")) if systems is None else systems
    )
    asked = {
        f"{system.name}_{layer}": question
        for system in filter(None, map(registry.lookup_system, names))
        for layer, question in system.target.layers.items()
    }
    return [
        Instrument(name, "tie", "custom_tie.txt", text, question=text, is_directed=True, truth=name)
        for name, text in asked.items()
    ]
