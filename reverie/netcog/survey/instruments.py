"""The eight instruments, in the order of their blocks in a wave's file."""

from dataclasses import dataclass
from typing import Literal

OVERVIEW_QUERY = "who is talking with whom, who are friends, and who lives or works together"
"""Retrieves the one set of memories that all whole-town questions share."""


@dataclass(frozen=True)
class Instrument:
    name: str
    """Its `question_type` in the files."""
    form: Literal["tie", "rank", "scale", "group"]
    prompt_file: str
    query: str = OVERVIEW_QUERY
    """What memories are retrieved for. A tie instrument asks once for each `{person}`."""


INSTRUMENTS = (
    Instrument("micro_tie", "tie", "csn_connection_batch_v1.txt", "who {person} knows"),
    Instrument(
        "micro_tie_interaction", "tie", "csn_interaction_batch_v1.txt", "{person} talking with"
    ),
    Instrument("micro_tie_social", "tie", "csn_social_tie_batch_v1.txt", "{person}'s friends"),
    Instrument("micro_tie_group", "tie", "csn_group_batch_v1.txt", "{person}'s group"),
    Instrument("centrality_rank", "rank", "ncn_centrality_rank_v1.txt"),
    Instrument("bridge_rank", "rank", "ncn_bridge_rank_v1.txt"),
    Instrument("self_position", "scale", "ncn_self_position_v1.txt"),
    Instrument("community_group", "group", "ncn_community_group_v1.txt"),
)
