"""Small pieces of the methods section's prose."""

from collections.abc import Iterable, Iterator

from netcog.minds.settings import SAVED_CHOICES, MindSettings
from netcog_analysis.data.prose import spoken_duration


def listed(values: Iterable[object], last_word: str = "and") -> str:
    """As in "a, b and c", with each once."""
    *firsts, last = [*dict.fromkeys(map(str, values))] or [""]
    return f" {last_word} ".join(filter(None, [", ".join(firsts), last]))


def counted(n: int, thing: str) -> str:
    return f"{n:,} {thing}{'s' * (n != 1)}"


def length(steps: int) -> str:
    return counted(steps, "step") + f" ({spoken_duration(steps)})" * bool(steps)


def sampling(where: str, minds: Iterable[MindSettings]) -> Iterator[str]:
    """A sentence for each language model and its settings."""
    described = []
    for mind in (one for one in minds if one.model):
        given = [f"{k} {v}" for k in SAVED_CHOICES if (v := getattr(mind, k)) not in (None, {})]
        given += ["the server's own temperature"] * (mind.temperature is None)
        described.append(f"{where}, {mind.name} was used with {listed(given)}.")
    yield from dict.fromkeys(described)
