"""Invented names in place of those of a graph's people, wherever a text has a word of one."""

import re
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any, Self, TypeVar

from netcog.core.codec import codec_of
from netcog.scenario.graph.merging import SUFFIXES, TITLES
from netcog.town.knowledge import KnowledgeGraph
from netcog.town.text.invented_names import invented_names
from netcog_analysis.base.output import write_csv
from netcog_analysis.base.rows import read_rows

T = TypeVar("T")

NAMES_FILE = "invented_names.csv"
REMARK = "People's names are invented, in the quotations too."
_COLUMNS = ("name", "invented_name")
_WORD = re.compile(r"[^\W\d_]+(?:['\u2019][^\W\d_]{2,})?")
_CAMEL_JOINT = re.compile(r"(?<=[a-z]{3})(?=[A-Z])")
_ALSO_WORDS = frozenset(
    "april may june august will mark bill rose grant hope long young white black brown green king "
    "price best day new park wood hill field bank church law more page rich power small low good "
    "strong read case do an so he".split()
)
"""Such a word is replaced only beside a title or another name, or "1 May" would be lost."""


def _fold(word: str) -> str:
    return re.sub("['\u2019]", "", word.casefold())


def _own_words(name: str) -> list[str]:
    """Without initials, particles such as "van", and Jr."""
    words = _WORD.findall(name)
    own = [x for x in words if len(x) > 1 and not x.islower() and _fold(x) not in SUFFIXES]
    return own or words


class Renaming:
    def __init__(self, words: Mapping[str, str]) -> None:
        """`words` gives the invented word for each word of a real name."""
        self.words = words
        self._by_folded = {_fold(old): new for old, new in words.items()}
        self.left: set[str] = set()
        """The words that were kept somewhere, since they may not be names there."""

    @classmethod
    def of_graph(cls, graph: KnowledgeGraph) -> Self:
        """Word by word, so that relatives keep a surname in common."""
        taken = {word for node in graph.nodes for word in node.name.split()}
        fresh, words = invented_names(0, taken), dict[str, tuple[str, str]]()
        for node in (one for one in graph.nodes if one.kind == "person"):
            own = _own_words(node.name)
            for word in chain(own, *map(_own_words, node.aliases)):
                if _fold(word) not in words:
                    words[_fold(word)] = word, next(fresh)[word != own[0] or len(own) == 1]
        return cls(dict(words.values()))

    @classmethod
    def read(cls, folder: Path) -> Self:
        rows = read_rows(folder / NAMES_FILE, *_COLUMNS)
        return cls({row["name"]: row["invented_name"] for row in rows})

    def write(self, folder: Path) -> None:
        write_csv(folder / NAMES_FILE, _COLUMNS, self.words.items())

    def text(self, text: str) -> str:
        found = list(_WORD.finditer(text))

        def is_beside_a_name(place: int) -> bool:
            pairs = (found[max(place - 1, 0) : place + 1], found[place : place + 2])
            return any(
                len(pair) == 2
                and text[pair[0].end() : pair[1].start()] in (" ", "-")
                and (_fold(pair[0][0]) in TITLES or _fold(pair[0][0]) in self._by_folded)
                and _fold(pair[1][0]) in self._by_folded
                for pair in pairs
            )

        parts, done = [], 0
        for place, match in enumerate(found):
            word = match[0]
            if _fold(word) in _ALSO_WORDS and not is_beside_a_name(place):
                self.left |= (
                    {word} if word[0].isupper() and _fold(word) in self._by_folded else set()
                )
                continue
            # A handle such as @AnnLee joins two names.
            new = self._word(word) or "".join(self._word(x) or x for x in _CAMEL_JOINT.split(word))
            parts += [text[done : match.start()], new]
            done = match.end()
        return "".join([*parts, text[done:]])

    def _word(self, word: str) -> str | None:
        is_plural = _fold(word) not in self._by_folded and word[0].isupper() and word[-1] in "sS"
        new = self._by_folded.get(_fold(word[:-1] if is_plural else word))
        if new is None or (is_plural and _fold(word[:-1]) in _ALSO_WORDS):
            return None
        new += "s" * is_plural
        return new.upper() if word.isupper() else new.lower() if word.islower() else new

    def of(self, value: T) -> T:
        codec = codec_of(type(value))
        renamed: T = codec.validate_python(self._within(codec.dump_python(value)))
        return renamed

    def _within(self, value: Any) -> Any:
        if isinstance(value, dict):
            kept = ("kind", "type", "relation", "traits", "graph")
            return {key: one if key in kept else self._within(one) for key, one in value.items()}
        if isinstance(value, list | tuple):
            return [self._within(one) for one in value]
        return self.text(value) if isinstance(value, str) else value
