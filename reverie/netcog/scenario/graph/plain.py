"""A graph with no model: capitalised names, and which of them share a sentence."""

import re
from collections.abc import Iterator, Sequence, Set
from itertools import combinations

from netcog.scenario.graph.merging import (
    SUFFIXES,
    TITLES,
    Extraction,
    Found,
    bare,
    merged,
    parts_of,
)
from netcog.scenario.graph.ontology import MENTIONED_WITH, PLAIN
from netcog.scenario.passages import Document

METHOD = (
    "No model read the documents. The plain reader finds capitalised names, and which are "
    "mentioned in one sentence. That is all it does: it knows no relations, and it guesses a "
    "name's type from words such as Council."
)
_MOST_IN_A_SENTENCE = 8
_WORD = re.compile(r"[^\W\d_]+(?:[-'\u2019][^\W\d_]+)*|\S")
_POSSESSIVE = re.compile(r"['\u2019]s$")
_PARTICLES = tuple("of van von der den de del della di da la le al bin &".split())
_NO_NAMES = frozenset(
    "i i'm i'll i've a an the this that these those he she it we they you his her its our their "
    "in on at by for from of to and but or if when after before as with last next both neither "
    "yes no monday tuesday wednesday thursday friday saturday sunday january february march "
    "april may june july august september october november december".split()
)
_CUES = {
    "Event": "meeting hearing march rally festival fair conference summit election inquiry spill "
    "strike protest vigil",
    "Group": "union association society club campaign alliance coalition league committee friends "
    "party collective cooperative co-operative anglers residents",
    "Organisation": "ltd limited inc plc llc corp company council agency authority ministry "
    "department office bank university college school hospital institute trust foundation gazette "
    "times post news herald courier dairy works industries holdings group board police court",
    "Name": "river lake street road lane avenue square bridge hall park county valley island act "
    "bay hill farm",
}


def extract_plainly(documents: Sequence[Document]) -> Extraction:
    parts = list(parts_of(documents))
    sentences = [_WORD.findall(one.text) for part in parts for one in part.sentences]
    # A capital at a sentence's start says nothing, unless the word has one elsewhere too.
    inside = {_POSSESSIVE.sub("", word) for words in sentences for word in words[1:]}
    found = [Found(part) for part in parts]
    for one in found:
        for place, sentence in enumerate(one.part.sentences):
            names = [*dict.fromkeys(_names_in(_WORD.findall(sentence.text), inside))]
            one.names += ((name, _type_of(name)) for name in names)
            pairs = combinations(names[:_MOST_IN_A_SENTENCE], 2)
            one.relations += ((first, MENTIONED_WITH, second, place) for first, second in pairs)
    return merged(found, PLAIN, METHOD)


def _names_in(words: Sequence[str], inside: Set[str]) -> Iterator[str]:
    run: list[str] = []
    for place, word in enumerate([*words, "."]):
        stem = _POSSESSIVE.sub("", word)
        is_capital = word[0].isupper() and word.casefold() not in _NO_NAMES
        is_capital = is_capital or (bool(run) and _goes_on(word, words[place + 1 : place + 2]))
        is_joined = bool(run) and word in _PARTICLES and (word != "of" or _cue_in(run[-1:]))
        is_initial = word == "." and bool(run) and (len(run[-1]) == 1 or _is_title(run[-1]))
        if is_capital or is_joined:
            run.append(stem)
        if (is_capital and stem == word) or is_joined or (is_initial and place < len(words) - 1):
            continue
        while run and run[-1] in _PARTICLES:
            run.pop()
        is_opening = run[:1] == [_POSSESSIVE.sub("", words[0])] if words else False
        if is_opening and run[0] not in inside and not _is_title(run[0]) and not _is_personal(run):
            del run[: 0 if run[1:] and _cue_in(run) else 1]
        if len(name := " ".join(run)) > 1 and not _is_title(name):
            yield name
        run = []


def _goes_on(word: str, following: Sequence[str]) -> bool:
    """Within a name, these count too: the "March" of "River March", "al-Rashid" and "A."."""
    is_initial = len(word) == 1 and word.isupper() and "." in following
    return is_initial or bool(
        re.match(r"[a-z]{2}-[A-Z]", word) or (word[0].isupper() and _cue_in([word]))
    )


def _is_personal(run: Sequence[str]) -> bool:
    """Whether it is two names, apart from initials, particles and a Jr."""
    return (
        sum(len(x) > 1 and x not in _PARTICLES and x.casefold() not in SUFFIXES for x in run) == 2
    )


def _is_title(word: str) -> bool:
    return word.casefold() in TITLES


def _cue_in(words: Sequence[str]) -> str:
    """The type that the last telling word gives."""
    folded = (word.casefold() for word in reversed(words))
    return next(
        (kind for word in folded for kind, cues in _CUES.items() if word in cues.split()), ""
    )


def _type_of(name: str) -> str:
    words = name.split()
    if _is_title(words[0]):
        return "Person"
    head = words[: words.index("of")] if "of" in words else words
    return _cue_in(head) or ("Person" if len(bare(name).split()) in range(2, 6) else "Name")
