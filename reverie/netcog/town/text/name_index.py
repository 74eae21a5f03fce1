"""Finding people's names in text, at a cost that does not grow with the roster."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from netcog_analysis.base.spelling import LETTER, tidy

# Combining accents and Indic vowel signs, which `\w` leaves out.
_MARK = "[\u0300-\u036f\u0900-\u0963\u0966-\u0dff]"
# A word with its hyphens, so that "Jo-Ann" holds no "Ann"; or any other single character.
_TOKEN = re.compile(rf"{LETTER}++(?:-{LETTER}++|{_MARK}{LETTER}*+)*+|\S")
_ROSTERS_KEPT = 32


@dataclass(slots=True)
class _Node:
    """A step in a trie of tokens."""

    following: dict[str, "_Node"] = field(default_factory=dict)
    person: str = ""
    is_first_name: bool = False


class NameIndex:
    def __init__(self, roster: tuple[str, ...]) -> None:
        self._roster = tuple(name for name in roster if name.strip())
        self._root = _Node()
        first_names = Counter(tidy(name).split()[0].casefold() for name in self._roster)
        for name in self._roster:
            if first_names[(first := tidy(name).split()[0]).casefold()] == 1:
                self._add(first, name, is_first_name=True)
        for name in self._roster:
            self._add(tidy(name), name, is_first_name=False)

    def _add(self, spelling: str, person: str, *, is_first_name: bool) -> None:
        node = self._root
        for token in _TOKEN.findall(spelling):
            node = node.following.setdefault(token.casefold(), _Node())
        node.person, node.is_first_name = person, is_first_name

    def people_in(self, text: str, *, first_names: bool = False) -> list[str]:
        """List the people whom a text names, once each, in order of appearance."""
        found = self._find(_TOKEN.findall(tidy(text)), first_names)
        return list(dict.fromkeys([person for _, _, person in found]))

    def replace(self, text: str, mark: Callable[[str], str], *, first_names: bool = False) -> str:
        """The tidied text, with `mark(person)` in place of each name."""
        text = tidy(text)
        tokens = list(_TOKEN.finditer(text))
        pieces, end = [], 0
        for first, last, person in self._find([token[0] for token in tokens], first_names):
            pieces += [text[end : tokens[first].start()], mark(person)]
            end = tokens[last].end()
        return "".join(pieces) + text[end:]

    def spelt(self, typed: str) -> str | None:
        """The person with just this name, whatever its case, spacing and style of apostrophe."""
        return self._by_spelling.get(tidy(typed).casefold())

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        return {tidy(name).casefold(): name for name in self._roster}

    def _find(self, tokens: list[str], first_names: bool) -> Iterator[tuple[int, int, str]]:
        """Yield each name's first token, last token and person. The longest match wins."""
        folded = list(map(str.casefold, tokens))
        openings, used = self._root.following, -1
        for first in [at for at, token in enumerate(folded) if token in openings]:
            if first <= used:
                continue
            node, person = self._root, ""
            for last in range(first, len(tokens)):
                if (onward := node.following.get(folded[last])) is None:
                    break
                node = onward
                is_wanted = node.person and (first_names or not node.is_first_name)
                if is_wanted and _stands_as_name(node, tokens, first, last):
                    used, person = last, node.person
            if person:
                yield first, used, person


def _stands_as_name(node: _Node, tokens: list[str], first: int, last: int) -> bool:
    # A single word must have its capital, or "will" and "may" would be people.
    if first == last and tokens[first].islower() and not node.person[0].islower():
        return False
    # With another surname, as in "Ann Leeson", a first name is someone else's.
    following = tokens[last + 1] if last + 1 < len(tokens) else ""
    return not (node.is_first_name and len(following) > 1 and following.istitle())


_by_identity: dict[int, tuple[Sequence[str], NameIndex]] = {}
_by_value = lru_cache(maxsize=_ROSTERS_KEPT)(NameIndex)


def name_index(roster: Sequence[str]) -> NameIndex:
    """Return a roster's cached index. Passing the same tuple again avoids even hashing it."""
    if known := _by_identity.get(id(roster)):
        return known[1]
    index = _by_value(tuple(roster))
    if isinstance(roster, tuple):
        if len(_by_identity) >= _ROSTERS_KEPT:
            _by_identity.clear()
        # Holding the tuple keeps its id from being given to another.
        _by_identity[id(roster)] = roster, index
    return index
