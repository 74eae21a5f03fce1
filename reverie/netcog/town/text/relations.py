"""Who a sentence names, and the background ties that follow from a town's statements.

A declaration settles a pair. Otherwise the cues do, and a doubtful pair is marked for review.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from itertools import combinations

from netcog.town.text.name_index import name_index
from netcog.town.text.tie_cues import NO_CUE, STRONG_LABELS, cues, is_slight
from netcog.town.town import Statement
from netcog_analysis.base.spelling import tidy

EXTRACTION_METHOD = "conservative_relation_cue_rules_v1"
DECLARED = "declared"

# If a statement has several cues, its bond gets the first label in this order.
_MOST_TELLING_FIRST = ("family", "crush", "close", "friend", "housemate", "dormmate", "colleague")


@dataclass(frozen=True)
class BackgroundTie:
    """One row of background_social_edges.csv."""

    node_a: str
    node_b: str
    tie_background: int
    needs_review: int
    relation_types: str
    evidence_a: str
    evidence_b: str
    review_notes: str
    source_file: str
    extraction_method: str


def fold(text: str) -> str:
    """The form in which typed names are compared: blind to case, spacing and apostrophe style."""
    return tidy(text).casefold()


def named_in(text: str, roster: Sequence[str]) -> list[str]:
    """The people whose whole full name is in the text, once each, in order of appearance."""
    return name_index(roster).people_in(text)


def relation_label(relation: str) -> str | None:
    """The strong label that a declared relation such as "sisters" comes under, if any."""
    if (spelling := fold(relation).replace(" ", "_")) in STRONG_LABELS:
        return spelling
    return _most_telling(cues(f"they are {relation}, your {relation}".casefold()))


def _most_telling(labels: Set[str]) -> str | None:
    strong = sorted(labels & STRONG_LABELS)
    return next((label for label in (*_MOST_TELLING_FIRST, *strong) if label in strong), None)


def denied_pairs(statements: Iterable[Statement]) -> set[tuple[str, str]]:
    """The pairs that are declared not to be tied, in both orders."""
    return {
        pair
        for one in statements
        if one.declared and not one.declared.is_tied
        for pair in ((one.owner, one.declared.other), (one.declared.other, one.owner))
    }


def others_in(statement: Statement, roster: Sequence[str]) -> list[str]:
    """List the people whose tie to the statement's owner it gives evidence about."""
    if statement.declared:
        return [statement.declared.other]
    return [name for name in named_in(statement.text, roster) if name != statement.owner]


def bonds_in(
    statement: Statement, roster: Sequence[str], denied: Set[tuple[str, str]]
) -> dict[str, str]:
    """Whom a statement ties its owner to, each with a strong label."""
    owner = statement.owner
    others = [other for other in others_in(statement, roster) if (owner, other) not in denied]
    if not others:
        return {}
    if declared := statement.declared:
        label = (relation_label(declared.relation) or "known") if declared.is_tied else None
    else:
        label = _most_telling(cues(statement.text, roster))
    return dict.fromkeys(others, label) if label else {}


def background_ties(roster: Sequence[str], statements: Sequence[Statement]) -> list[BackgroundTie]:
    """A row for every unordered pair, sorted."""
    stated = {(tie.node_a, tie.node_b): tie for tie in stated_ties(roster, statements)}
    source_file = _source_files(statements)
    return [
        stated.get(pair)
        or BackgroundTie(*pair, 0, 0, "", "", "", "", source_file, EXTRACTION_METHOD)
        for pair in combinations(sorted(roster), 2)
    ]


def stated_ties(roster: Sequence[str], statements: Sequence[Statement]) -> list[BackgroundTie]:
    """Return sorted rows for only the pairs that some statement mentions."""
    roster, people = tuple(roster), set(roster)
    evidence: dict[tuple[str, str], list[Statement]] = defaultdict(list)
    for statement in dict.fromkeys(statements):
        for other in others_in(statement, roster):
            if {statement.owner, other} <= people:
                evidence[min(statement.owner, other), max(statement.owner, other)].append(statement)
    source_file = _source_files(statements)
    return [_tie(pair, evidence[pair], source_file, roster) for pair in sorted(evidence)]


def _source_files(statements: Iterable[Statement]) -> str:
    return ";".join(sorted({statement.source for statement in statements}))


def _tie(
    pair: tuple[str, str], evidence: list[Statement], source_file: str, roster: Sequence[str]
) -> BackgroundTie:
    sides = [list(dict.fromkeys(s.text for s in evidence if s.owner == name)) for name in pair]
    declared = [statement.declared for statement in evidence if statement.declared]
    notes: list[str] = []
    if declared:
        is_tied = all(one.is_tied for one in declared)
        labels = {relation_label(one.relation) or one.relation for one in declared} - {""}
    else:
        is_tied, labels, notes = _by_cues(sides, roster)
    return BackgroundTie(
        *pair,
        tie_background=int(is_tied),
        needs_review=int(bool(notes)),
        relation_types=";".join(sorted(labels)),
        evidence_a=" || ".join(sides[0]),
        evidence_b=" || ".join(sides[1]),
        review_notes="; ".join(notes),
        source_file=source_file,
        extraction_method=DECLARED if declared else EXTRACTION_METHOD,
    )


def _by_cues(sides: list[list[str]], roster: Sequence[str]) -> tuple[bool, set[str], list[str]]:
    """Whether a pair is tied, its labels, and any doubts. One strong cue makes a tie."""
    labels: set[str] = set()
    for side in filter(None, sides):
        labels |= {label for text in side for label in cues(text, roster)} or {NO_CUE}
    is_tied = bool(labels & STRONG_LABELS)
    notes = []
    if not is_tied and labels - {NO_CUE}:
        notes.append("only weak or ambiguous contact cues found")
    if NO_CUE in labels:
        notes.append("one side names the other without a relation cue")
    if is_tied and any(is_slight(text, roster) for side in sides for text in side):
        notes.append("strong evidence is qualified by limited contact")
    return is_tied, labels, notes
