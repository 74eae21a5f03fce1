"""Survey answers, inferred from the claims in the retrieved memories and from nothing else."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import TYPE_CHECKING, Any

from netcog.memory.records import Memory
from netcog.minds.survey_questions import (
    SCALE_POINTS,
    GroupQuestion,
    Interview,
    RankQuestion,
    ScaleQuestion,
    SurveyQuestion,
    TieQuestion,
)

if TYPE_CHECKING:
    import networkx as nx

_PERSONAL = {"friend", "close", "family", "crush"}
_SHARED_CIRCLE = {"housemate", "dormmate", "classmate", "colleague", "family"}
_MEMORIES_QUOTED = 3

Pair = frozenset[str]


class _Evidence:
    """What a handful of memories says about each pair."""

    def __init__(self, memories: Sequence[Memory]) -> None:
        self.talks: dict[Pair, set[str]] = defaultdict(set)
        self.bonds: dict[Pair, set[str]] = defaultdict(set)
        circles: dict[tuple[str, str], set[str]] = defaultdict(set)
        for claim in (claim for memory in memories for claim in memory.claims):
            if claim.kind == "talked":
                self.talks[Pair(claim.people)].add(claim.id)
            elif claim.kind == "bond":
                self.bonds[Pair(claim.people)].add(claim.detail)
                if claim.detail in _SHARED_CIRCLE:
                    for name in claim.people:
                        circles[name, claim.detail].update(claim.people)
        # Two of someone's housemates are each other's housemates, and so on.
        self.same_circle = {Pair(p) for circle in circles.values() for p in combinations(circle, 2)}

    def interacted(self, pair: Pair) -> bool:
        return pair in self.talks or "talks_often" in self.bonds.get(pair, ())

    def have_a_bond(self, pair: Pair) -> bool:
        return len(self.talks.get(pair, ())) > 1 or bool(self.bonds.get(pair, set()) & _PERSONAL)

    def share_a_circle(self, pair: Pair) -> bool:
        return pair in self.same_circle or self.have_a_bond(pair)

    def are_connected(self, pair: Pair) -> bool:
        return pair in self.talks or pair in self.bonds or pair in self.same_circle


_TIE_TESTS: dict[str, Callable[[_Evidence, Pair], bool]] = {
    "micro_tie": _Evidence.are_connected,
    "micro_tie_interaction": _Evidence.interacted,
    "micro_tie_social": _Evidence.have_a_bond,
    "micro_tie_group": _Evidence.share_a_circle,
}


def ties(question: TieQuestion) -> dict[str, bool | None]:
    evidence, test = _Evidence(question.memories), _TIE_TESTS[question.instrument]
    return {name: test(evidence, Pair((question.person, name))) for name in question.names}


def ranking(question: RankQuestion) -> tuple[str, ...]:
    """People whom the memories cannot tell apart stay in the shuffled order shown."""
    from netcog_analysis import network

    measure = network.betweenness if question.instrument == "bridge_rank" else network.degrees
    scores = measure(_pictured_network(question))
    return tuple(sorted(question.names, key=lambda name: -round(scores[name], 9)))


def groups(question: GroupQuestion) -> tuple[tuple[str, ...], ...]:
    """Communities of the pictured network. People with no known tie are lumped together."""
    from netcog_analysis import network

    found = network.communities(_pictured_network(question))
    circles = [tuple(group) for group in found if len(group) > 1]
    rest = tuple(group[0] for group in found if len(group) == 1)
    return (*circles, rest) if rest else tuple(circles)


def own_position(question: ScaleQuestion) -> int:
    graph = _pictured_network(question)
    own = len(graph[question.persona.name])
    others = [len(graph[name]) for name in question.names if name != question.persona.name]
    outdone = sum((own > degree) + (own == degree) / 2 for degree in others)
    return 1 + round((SCALE_POINTS - 1) * outdone / max(len(others), 1))


def _pictured_network(question: SurveyQuestion[Any]) -> "nx.Graph[str]":
    from netcog_analysis import network

    evidence, roster = _Evidence(question.memories), sorted(question.names)
    pairs = (pair for pair in combinations(roster, 2) if evidence.are_connected(Pair(pair)))
    return network.tie_graph(roster, dict.fromkeys(pairs, 1))


def interview(question: Interview) -> str:
    """The rules cannot read a question, so they quote what it brought to mind."""
    recalled = list(dict.fromkeys(memory.text for memory in question.memories))
    if not recalled:
        return "Nothing comes to mind."
    return "This comes to mind: " + " / ".join(recalled[:_MEMORIES_QUOTED])
