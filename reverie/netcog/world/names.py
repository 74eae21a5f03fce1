"""From a name as it was typed to the name on the roster."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from netcog_analysis.errors import NetcogError, did_you_mean

_NAMES_LISTED = 30


def resolve_name(typed: str, roster: Sequence[str]) -> str:
    """Letter case, spacing, quotes and underscores do not matter. Part of a name is not enough."""
    if typed in roster:
        return typed
    for name in roster:
        if _folded(name) == _folded(typed):
            return name
    partial = [name for name in roster if _folded(typed) in _folded(name).split()]
    hint = (
        f" Did you mean {' or '.join(map(repr, partial))}?"
        if partial
        else did_you_mean(typed, roster)
    )
    listed = ", ".join(roster[:_NAMES_LISTED]) + (", ..." if len(roster) > _NAMES_LISTED else ".")
    raise NetcogError(f"Nobody in this town is named '{typed}'.{hint} The agents are {listed}")


@lru_cache(maxsize=8)
def unique_first_names(roster: tuple[str, ...]) -> dict[str, str]:
    """The full name for each first name that only one person has."""
    counts = Counter(name.split()[0] for name in roster)
    return {name.split()[0]: name for name in roster if counts[name.split()[0]] == 1}


def _folded(name: str) -> str:
    words = unicodedata.normalize("NFC", name).strip().strip("\"'").replace("_", " ").split()
    return " ".join(words).casefold()
