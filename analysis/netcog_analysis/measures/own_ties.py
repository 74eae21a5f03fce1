"""What a respondent could say of the town from their own ties alone.

Well-connected people are more often one's contacts, and one's contacts are often in one's group.
So own ties alone give rankings and groups that beat chance, and these cannot be split by pair.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping

import networkx as nx

from netcog_analysis.base.network import tie_graph
from netcog_analysis.base.pairs import Pair, pair_of
from netcog_analysis.base.vocabulary import BRIDGE
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.waves import Wave


def ego_graph(wave: Wave, talks: Mapping[Pair, int], respondent: str) -> nx.Graph[str]:
    """The town as the `ego` mind pictures it."""
    return tie_graph(wave.roster, {pair: n for pair, n in talks.items() if respondent in pair})


def ego_rank(
    wave: Wave, talks: Mapping[Pair, int], respondent: str, question: str, target: str
) -> float:
    """Return the target's rank in `ego_graph`, with equals sharing their mean rank.

    That graph is a star, so the rank is computed directly. Building it is slow in a large town.
    """
    n, n_contacts = len(wave.roster), sum(respondent in pair for pair in talks)
    if question == BRIDGE:
        # Only the respondent can lie between others, and only with two contacts or more.
        first, last = 1 + (n_contacts > 1), n
    elif pair_of(respondent, target) in talks:
        first, last = 1 + (n_contacts > 1), 1 + n_contacts
    else:
        first, last = (2 + n_contacts if n_contacts else 1), n
    return (first + last) / 2


def ties_to(
    folder: SurveyFolder, wave: Wave, talks: Mapping[Pair, int], respondent: str
) -> dict[str, Hashable]:
    """How each other person is tied to the respondent: their conversations, and any history.

    Own ties cannot tell apart two people who have the same value here.
    """
    background = folder.background(wave)
    pairs = {name: pair_of(respondent, name) for name in wave.roster if name != respondent}
    return {
        name: (talks.get(pair, 0), bool(background and pair in background.ties))
        for name, pair in pairs.items()
    }
