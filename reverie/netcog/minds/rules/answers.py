"""Survey answers, inferred from the claims in the retrieved memories and from nothing else."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING, Any

from netcog.memory.records import Memory, tie_in, ties_holding
from netcog.minds.survey_questions import (
    AcquaintanceQuestion,
    GroupQuestion,
    NewsQuestion,
    OpenQuestion,
    PairQuestion,
    RankQuestion,
    ScaleQuestion,
    SurveyQuestion,
    TieQuestion,
)
from netcog.town.text.traits import written_traits
from netcog_analysis.base.spelling import name_pattern
from netcog_analysis.base.vocabulary import (
    BRIDGE,
    CENTRALITY,
    COMMUNITY,
    TALKS_IN_A_CIRCLE,
    TRAIT_ITEMS,
)

if TYPE_CHECKING:
    import networkx as nx

_SHARED_CIRCLE = {"housemate", "dormmate", "classmate", "colleague", "family"}
_MEMORIES_QUOTED = 3

Pair = frozenset[str]


class _Evidence:
    """What a handful of memories says about each pair."""

    def __init__(self, memories: Sequence[Memory]) -> None:
        self.talks: dict[Pair, set[str]] = defaultdict(set)
        self.bonds: set[Pair] = set()
        circles: dict[tuple[str, str], set[str]] = defaultdict(set)
        for claim in (claim for memory in memories for claim in memory.claims):
            if claim.kind == "talked":
                self.talks[Pair(claim.people)].add(claim.id)
            elif claim.kind == "bond":
                self.bonds.add(Pair(claim.people))
                if claim.detail in _SHARED_CIRCLE:
                    for name in claim.people:
                        circles[name, claim.detail].update(claim.people)
        # Two of someone's housemates are each other's housemates, and so on.
        self.same_circle = {Pair(p) for circle in circles.values() for p in combinations(circle, 2)}

    def interacted(self, pair: Pair) -> bool:
        return pair in self.talks

    def have_a_bond(self, pair: Pair) -> bool:
        return pair in self.bonds or pair in self.same_circle

    def share_a_circle(self, pair: Pair) -> bool:
        return self.have_a_bond(pair) or len(self.talks.get(pair, ())) >= TALKS_IN_A_CIRCLE

    def are_connected(self, pair: Pair) -> bool:
        return self.have_a_bond(pair) or self.interacted(pair)


_TIE_TESTS: dict[str, Callable[[_Evidence, Pair], bool]] = {
    "micro_tie": _Evidence.are_connected,
    "micro_tie_interaction": _Evidence.interacted,
    "micro_tie_social": _Evidence.have_a_bond,
    "micro_tie_group": _Evidence.share_a_circle,
}


def ties(question: TieQuestion) -> dict[str, bool | None]:
    if question.layer:
        claims = (one for memory in question.memories for one in memory.claims if one.kind == "tie")
        in_order = sorted(claims, key=lambda claim: claim.step)
        known = ties_holding(map(tie_in, in_order), question.layer)
        return {name: (question.person, name) in known for name in question.names}
    is_tied = _tie_test(question)
    return {name: is_tied(Pair((question.person, name))) for name in question.names}


def pair(question: PairQuestion) -> float:
    from netcog_analysis.base import network

    one, other = question.names
    if question.instrument == COMMUNITY:
        found = network.communities(_pictured_network(question))
        return float(any(one in group and other in group for group in found))
    if question.instrument in (CENTRALITY, BRIDGE):
        scores = _standings(question)
        return float(scores[one] > scores[other])
    return float(_tie_test(question)(Pair(question.names)))


def _tie_test(question: SurveyQuestion[Any]) -> Callable[[Pair], bool]:
    """Return a question's test for a tie. A user's own instrument means any connection."""
    if question.since is not None:
        return _talked_since(question.memories, question.since).__contains__
    test = _TIE_TESTS.get(question.instrument, _Evidence.are_connected)
    return partial(test, _Evidence(question.memories))


def _talked_since(memories: Sequence[Memory], since: int) -> set[Pair]:
    """Return the pairs who talked after a step. Gossip is dated by when it was heard."""
    return {
        Pair(claim.people)
        for memory in memories
        for claim in memory.claims
        if claim.kind == "talked"
        and memory.origin != "reflection"
        and (memory.step if memory.origin == "told" else claim.step) > since
    }


def ranking(question: RankQuestion) -> tuple[str, ...]:
    """Rank people by the remembered network. Equals keep the shuffled order shown."""
    scores = _standings(question)
    return tuple(sorted(question.names, key=lambda name: -scores[name]))


def _standings(question: SurveyQuestion[Any]) -> dict[str, float]:
    from netcog_analysis.base import network

    measure = network.betweenness if question.instrument == BRIDGE else network.degrees
    return {name: round(score, 9) for name, score in measure(_pictured_network(question)).items()}


def groups(question: GroupQuestion) -> tuple[tuple[str, ...], ...]:
    """Communities of the pictured network. People with no known tie are lumped together."""
    from netcog_analysis.base import network

    found = network.communities(_pictured_network(question))
    circles = [group for group in found if len(group) > 1]
    rest = [group[0] for group in found if len(group) == 1]
    return tuple(question.among_names([*circles, rest]))


def rating(question: ScaleQuestion) -> int:
    return as_written(question) if question.instrument in TRAIT_ITEMS else _own_position(question)


def as_written(question: SurveyQuestion[Any]) -> int:
    """Answer an item of the trait inventory from the persona's own words."""
    trait, sign = TRAIT_ITEMS[question.instrument]
    return 3 + 2 * sign * written_traits(question.persona)[trait]


def _own_position(question: ScaleQuestion) -> int:
    """Rate one's own position by the share of the town that one recalls being tied to.

    Comparing with others would put everyone on top, since agents mostly see their own ties.
    """
    contacts = _pictured_network(question)[question.persona.name]
    share = len(contacts) / (question.town_size or len(question.names))
    return 1 + int(question.points * share)


def _pictured_network(question: SurveyQuestion[Any]) -> "nx.Graph[str]":
    from netcog_analysis.base import network

    evidence, people = _Evidence(question.memories), set(question.names)
    if question.town_size:  # Ties to those who are not on the list count too.
        people.update(*evidence.talks, *evidence.bonds)
    roster = sorted(people)
    pairs = (pair for pair in combinations(roster, 2) if evidence.are_connected(Pair(pair)))
    return network.tie_graph(roster, dict.fromkeys(pairs, 1))


def has_heard(question: NewsQuestion) -> bool:
    claims = (claim for memory in question.memories for claim in memory.claims)
    return any(claim.kind == "news" and claim.detail == question.statement for claim in claims)


def knows_of(question: AcquaintanceQuestion) -> dict[str, bool]:
    recalled = "\n".join(memory.text for memory in question.memories)
    named = set(name_pattern(question.names).findall(recalled))
    return {name: name in named for name in question.names}


def interview(question: OpenQuestion) -> str:
    """Quote the memories that a question retrieved, since the rules cannot read it."""
    recalled = list(dict.fromkeys(memory.text for memory in question.memories))
    if not recalled:
        return "Nothing comes to mind."
    return "This comes to mind: " + " / ".join(recalled[:_MEMORIES_QUOTED])
