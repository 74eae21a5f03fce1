"""Embedding text as vectors of small integers.

A float32 dot product changes with batching and with the BLAS kernel. An integer one is exact in any
order, so relevance scores, and therefore runs, are reproducible.
"""

import logging
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import simsimd
from numpy.typing import NDArray

Vector = NDArray[np.int8]

# A partial sum is at most the product of two vector lengths, so below 4,096 even float32 is exact.
# The margin allows for rounding, which adds up to half the square root of the width.
_LONGEST_VECTOR = 4000


class Embedder(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def only_replays(self) -> bool:
        """Whether it has only recorded vectors, so that texts must not be embedded early."""

    def embed(self, texts: Sequence[str]) -> NDArray[np.floating[Any]]:
        """One row for each text."""


class WordLlamaEmbedder:
    """Static word vectors that ship inside the `wordllama` wheel: no download and no key."""

    name = "wordllama"
    only_replays = False

    def embed(self, texts: Sequence[str]) -> NDArray[np.floating[Any]]:
        # WordLlama's own `embed` gives the same directions, but is slowed by tokenising.
        table = _load_wordllama().embedding
        tokens = ([*chain.from_iterable(map(_tokens_of, text.split()))] for text in texts)
        return np.array(
            [table.take(ids, axis=0).sum(axis=0) if ids else 0 * table[0] for ids in tokens]
        )


@lru_cache(maxsize=2**16)
def _tokens_of(word: str) -> list[int]:
    """Tokenise a word. Caching by word works because no Llama token spans two words."""
    return list(_load_wordllama().tokenizer.encode(word, add_special_tokens=False).ids)


@cache
def _load_wordllama() -> Any:
    root = logging.getLogger()
    # The import turns on INFO logging for the whole process, unless the root has a handler.
    root.addHandler(guard := logging.NullHandler())
    import wordllama

    root.removeHandler(guard)
    folder = Path(wordllama.__file__).parent
    return wordllama.WordLlama.load("l2_supercat", dim=256, cache_dir=folder, disable_download=True)


def quantize(rows: NDArray[np.floating[Any]]) -> NDArray[np.int8]:
    """Scale each row to fill int8, keeping its direction. A row of NaN or zeros becomes zeros."""
    values = rows.astype(np.float64)
    values[~np.isfinite(values)] = 0
    unit = np.maximum(
        np.abs(values).max(axis=1) / 127, np.linalg.norm(values, axis=1) / _LONGEST_VECTOR
    )
    unit[unit == 0] = 1
    whole: NDArray[np.int8] = np.rint(values / unit[:, None]).astype(np.int8)
    return whole


def products(vectors: NDArray[np.int8], rows: NDArray[np.int8]) -> NDArray[np.float64]:
    """For each vector, its dot product with each row.

    NumPy has no fast int8 product, and float32 copies would take four times the memory and time.
    """
    return np.asarray(simsimd.cdist(vectors, rows, metric="dot"), dtype=np.float64)


def lengths_of(vectors: NDArray[np.int8]) -> NDArray[np.float64]:
    """Euclidean lengths, with 1 for a zero vector so that its cosines are 0."""
    squares = np.square(vectors, dtype=np.int32).sum(axis=-1)
    lengths: NDArray[np.float64] = np.sqrt(np.maximum(squares, 1))
    return lengths


def cosines(vectors: Sequence[Vector]) -> list[float]:
    """The cosine of the first vector with each of the others."""
    rows = np.array(vectors)
    lengths = lengths_of(rows)
    found: list[float] = (products(rows[:1], rows)[0] / (lengths * lengths[0]))[1:].tolist()
    return found


class Vectors:
    """Embeds each distinct text once, for all agents."""

    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder
        self._by_text: dict[str, Vector] = {}
        self._expected: list[str] = []

    def expect(self, texts: Iterable[str]) -> None:
        """Queue texts to be embedded with the next batch, to save round trips."""
        if not self.embedder.only_replays:
            self._expected.extend(text for text in texts if text not in self._by_text)

    def of(self, texts: Sequence[str]) -> list[Vector]:
        if not all(map(self._by_text.__contains__, texts)):
            wanted = dict.fromkeys([*texts, *self._expected])
            missing = [text for text in wanted if text not in self._by_text]
            self._by_text |= zip(missing, quantize(self.embedder.embed(missing)), strict=True)
            self._expected.clear()
        return [*map(self._by_text.__getitem__, texts)]
