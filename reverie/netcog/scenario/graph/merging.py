"""From what was found in each passage to one graph: merging aliases, and checking the evidence."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from more_itertools import constrained_batches, split_before

from netcog.scenario.graph.ontology import MUTUAL, Ontology
from netcog.scenario.passages import Document, Passage
from netcog.town.knowledge import (
    MOST_EDGES,
    MOST_NODES,
    Edge,
    Evidence,
    KnowledgeGraph,
    Node,
    fact_of,
)
from netcog.town.sources.toml_files import MAX_NAME_LENGTH
from netcog.town.text.relations import fold
from netcog_analysis.base.errors import NetcogError

TITLES = frozenset(
    "mr mrs ms miss mx dr doctor prof professor sir dame lord lady rev reverend councillor cllr "
    "mayor senator minister president judge inspector sergeant captain".split()
)
SUFFIXES = ("jr", "sr", "ii", "iii", "iv")
_LEGAL_FORMS = ("ltd", "limited", "inc", "plc", "llc", "co", "corp")
_LONGEST_PART = 700
_MOST_WORDS_IN_A_NAME = 8
_SENTENCES_BEFORE = 2
"""A quotation may reach this far back, for whom a "she" or an "it" stands for."""

NO_QUOTATION = "nodes that their passage does not name"
AMBIGUOUS = "short names that could mean more than one node"
ORDINARY = "nodes with no edge that are written as ordinary words"
UNSHOWN = "edges whose quotation does not name both ends"
MISTYPED = "edges between types that their relation does not join"


@dataclass(frozen=True, eq=False)
class Part:
    """A paragraph, or as much of one as is read at a time."""

    document: Document
    sentences: Sequence[Passage]

    @cached_property
    def phrases(self) -> set[tuple[str, ...]]:
        """Each run of words that could be a name."""
        each = (_words(one.text) for one in self.sentences)
        lengths = range(1, _MOST_WORDS_IN_A_NAME + 1)
        return {words[at : at + n] for words in each for at in range(len(words)) for n in lengths}

    def evidence(self, first: int, last: int) -> Evidence:
        quoted = self.sentences[first : last + 1]
        return Evidence(" ".join(one.text for one in quoted), self.document.source_of(quoted))


@dataclass
class Found:
    """What was found in one part. Nothing in it has been checked."""

    part: Part
    names: list[tuple[str, str]] = field(default_factory=list)
    """Each with its entity type."""
    relations: list[tuple[str, str, str, int]] = field(default_factory=list)
    """Source, relation, target, and the place of the sentence that states it."""


@dataclass(frozen=True)
class Extraction:
    graph: KnowledgeGraph
    ontology: Ontology
    dropped: Mapping[str, int] = field(default_factory=dict)


def parts_of(documents: Iterable[Document]) -> Iterator[Part]:
    for document in documents:
        body = (one for one in document.passages if one.role != "heading")
        for paragraph in split_before(body, lambda one: one.role != "sequel"):
            batches = constrained_batches(
                paragraph, _LONGEST_PART, get_len=lambda one: len(one.text), strict=False
            )
            yield from (Part(document, batch) for batch in batches)


def bare(name: str) -> str:
    """A name without "the", a title, a possessive or marks that a name may not have."""
    words = re.sub(r"['\u2019]s$", "", re.sub(r"[:;\"\u201c\u201d]", " ", name).strip()).split()
    while len(words) > 1 and words[0].casefold().rstrip(".") in ("the", *TITLES):
        del words[0]
    return " ".join(words).strip(" ,.")[:MAX_NAME_LENGTH].strip()


@lru_cache(maxsize=4096)
def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", fold(text)))


def _key(name: str) -> tuple[str, ...]:
    words = _words(name)
    return words[:-1] if words[1:] and words[-1] in _LEGAL_FORMS else words


def _has(text: str, key: tuple[str, ...]) -> bool:
    return bool(key) and f" {' '.join(key)} " in f" {' '.join(_words(text))} "


def _short_forms(name: str, is_person: bool) -> set[tuple[str, ...]]:
    """A person's first name or surname. For anything else its initials, start or end."""
    if len(key := _key(name)) < 2:
        return set()
    if is_person:
        surname = key[-2] if key[-1] in SUFFIXES else key[-1]
        return {key[:1], (surname,), (key[0], surname)} - {key}
    initials = "".join(word[0] for word in name.split() if word[0].isupper()).casefold()
    ends = {part for n in range(1, len(key)) for part in (key[:n], key[-n:])}
    return {(initials,), *(one for one in ends if len(one) > 1 or one == key[-1:])}


class _Names:
    """Which node each name stands for."""

    def __init__(self, found: Sequence[Found], ontology: Ontology, dropped: Counter[str]) -> None:
        types: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        self._spelt: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._evidence: dict[tuple[str, ...], Evidence] = {}
        for one in found:
            for typed, type_ in one.names:
                key = _key(name := bare(typed))
                places = (at for at, it in enumerate(one.part.sentences) if _has(it.text, key))
                if (at := next(places, None)) is None:
                    dropped[NO_QUOTATION] += 1
                    continue
                types[key][type_] += 1
                self._spelt[key].append(name)
                self._evidence.setdefault(key, one.part.evidence(at, at))
        self.types = {key: counts.most_common(1)[0][0] for key, counts in types.items()}
        self._kinds = {key: ontology.kind_of(type_) for key, type_ in self.types.items()}
        self._longer: dict[tuple[str, ...], list[tuple[str, ...]]] = defaultdict(list)
        for key, (name, *_) in self._spelt.items():
            for short in _short_forms(name, self._kinds[key] == "person"):
                self._longer[short].append(key)
        # The plain reader cannot tell what a single word is, so that may stand for any kind.
        for short in self._longer.keys() & self.types.keys():
            alike = (one for one in self._longer[short] if self._are_alike(short, one))
            self._longer[short] = list(alike)
        self.keys = [key for key in self.types if not self._longer.get(key)]
        self._keys = set(self.keys)
        self._fuller = {
            short: self._keys.intersection(keys) for short, keys in self._longer.items()
        }
        dropped[AMBIGUOUS] += sum(len(self._full(key)) > 1 for key in self.types)

    def _are_alike(self, short: tuple[str, ...], longer: tuple[str, ...]) -> bool:
        kinds = {self._kinds[short], self._kinds[longer]}
        is_a_word = len(short) == 1 and self._kinds[short] == "other"
        return is_a_word or len(kinds) == 1 or kinds == {"organisation", "group"}

    def _full(self, key: tuple[str, ...]) -> set[tuple[str, ...]]:
        return {key} if key in self._keys else self._fuller.get(key, set())

    def find(self, typed: str, part: Part) -> tuple[str, ...] | None:
        """A short name that fits several nodes means the one that its part names in full."""
        full = self._full(_key(bare(typed)))
        full = full & part.phrases if len(full) > 1 else full
        return min(full) if len(full) == 1 else None

    def is_named(self, key: tuple[str, ...], text: str, part: Part) -> bool:
        forms = _short_forms(self.name(key), self._kinds[key] == "person")
        own = (one for one in forms if self.find(" ".join(one), part) == key)
        return any(_has(text, one) for one in (key, *own))

    def name(self, key: tuple[str, ...]) -> str:
        return Counter(self._spelt[key]).most_common(1)[0][0]

    def nodes(self) -> Iterator[Node]:
        aliases = defaultdict(set)
        for key, spellings in self._spelt.items():
            if len(full := self._full(key)) == 1:
                aliases[min(full)].update(spellings)
        for key in self.keys:
            name = self.name(key)
            others = tuple(sorted(aliases[key] - {name}))
            yield Node(name, self.types[key], self._kinds[key], self._evidence[key], others)


def merged(found: Sequence[Found], ontology: Ontology, method: str) -> Extraction:
    dropped = Counter[str]()
    names, edges = _Names(found, ontology, dropped), dict[object, Edge]()
    for one in found:
        for typed_source, relation, typed_target, last in one.relations:
            source, target = (names.find(end, one.part) for end in (typed_source, typed_target))
            if source and source == target:
                continue
            evidence = source and target and _showing(names, one.part, last, source, target)
            if not (source and target and evidence):
                dropped[UNSHOWN] += 1
                continue
            # A model often gives the ends the wrong way round, which their types show.
            ways = (
                (start, end)
                for start, end in ((source, target), (target, source))
                if ontology.allows(names.types[start], relation, names.types[end])
            )
            if (way := next(ways, None)) is None:
                dropped[MISTYPED] += 1
                continue
            first, second = map(names.name, way)
            edge = Edge(first, relation, second, fact_of(first, relation, second), evidence)
            edges.setdefault((relation, frozenset(way) if relation in MUTUAL else way), edge)
    joined, listed = (
        {end for one in edges.values() for end in (one.source, one.target)},
        [*names.nodes()],
    )
    nodes = tuple(one for one in listed if one.name in joined or _is_written_as_a_name(one))
    dropped[ORDINARY] = len(listed) - len(nodes)
    graph = KnowledgeGraph(nodes, tuple(edges.values()), method)
    if len(graph.nodes) > MOST_NODES or len(graph.edges) > MOST_EDGES:
        raise NetcogError(
            f"The documents give {len(graph.nodes):,} nodes and {len(graph.edges):,} edges. A "
            f"graph has up to {MOST_NODES:,} and {MOST_EDGES:,}. Give fewer documents."
        )
    return Extraction(graph, ontology, +dropped)


def _is_written_as_a_name(node: Node) -> bool:
    """Whether it has a capital that does not just open its sentence, or its script has none."""
    name, sentence = node.name, node.evidence.quotation
    is_capitalised = name[1:] != name[1:].lower() or (name[0].isupper() and name in sentence[1:])
    return is_capitalised or name == name.upper()


def _showing(names: _Names, part: Part, last: int, *ends: tuple[str, ...]) -> Evidence | None:
    """The shortest run of sentences that ends with the cited one, and names both ends."""
    if not 0 <= last < len(part.sentences):
        return None
    if not any(names.is_named(end, part.sentences[last].text, part) for end in ends):
        return None
    for first in range(last, max(last - _SENTENCES_BEFORE, 0) - 1, -1):
        evidence = part.evidence(first, last)
        if all(names.is_named(end, evidence.quotation, part) for end in ends):
            return evidence
    return None
