"""Retrieval by recency, relevance and importance (Park et al. 2023)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from netcog.memory.records import Memory
from netcog.memory.stream import MemoryStream
from netcog.world.clock import STEPS_PER_HOUR
from netcog.world.town import Faculties

# Smallville's weights, kept so that retrieval diagnostics stay comparable.
RECENCY_WEIGHT, RELEVANCE_WEIGHT, IMPORTANCE_WEIGHT = 0.5, 3.0, 2.0


@dataclass(frozen=True)
class Recall:
    """The memories found, best first, with the scaled parts of each score."""

    query: str
    n_candidates: int
    memories: tuple[Memory, ...] = ()
    scores: tuple[tuple[float, float, float, float], ...] = ()
    """Recency, relevance, importance and the final score."""

    def only(self, places: Sequence[int]) -> "Recall":
        """The memories at these places, in this order."""
        memories = tuple(self.memories[place] for place in places)
        return replace(self, memories=memories, scores=tuple(self.scores[p] for p in places))


def retrieve(
    stream: MemoryStream,
    query: str,
    *,
    step: int,
    faculties: Faculties,
    limit: int,
    include_chats: bool = True,
) -> Recall:
    """Score every memory and return the best `limit`. Writes nothing, access times included.

    Each part is min-max scaled over the candidates (0.5 if constant). Recency decays with the
    simulated hours since last access. Equal scores go to the higher memory id.
    """
    columns = stream.columns
    candidates = np.arange(len(stream)) if include_chats else np.flatnonzero(~columns["is_chat"])
    if not len(candidates):
        return Recall(query, 0)
    hours = (step - columns["last_access"][candidates]) / STEPS_PER_HOUR
    recency = _scaled(faculties.recency_decay**hours)
    relevance = _scaled(stream.similarity(query)[candidates])
    importance = _scaled(columns["importance"][candidates].astype(np.float64))
    # Rounded because the last bit of a power differs between processors.
    final = (
        RECENCY_WEIGHT * faculties.recency_weight * recency
        + RELEVANCE_WEIGHT * faculties.relevance_weight * relevance
        + IMPORTANCE_WEIGHT * faculties.importance_weight * importance
    ).round(9)
    best = _best_first(final, limit)
    parts = (part[best].tolist() for part in (recency, relevance, importance, final))
    return Recall(
        query,
        len(candidates),
        tuple(stream.memories[index] for index in candidates[best].tolist()),
        tuple(zip(*parts, strict=True)),
    )


def _scaled(values: NDArray[np.float64]) -> NDArray[np.float64]:
    low, high = float(values.min()), float(values.max())
    return (values - low) / (high - low) if high > low else np.full(len(values), 0.5)


def _best_first(scores: NDArray[np.float64], limit: int) -> NDArray[np.intp]:
    cutoff = np.partition(scores, -limit)[-limit] if len(scores) > limit else -np.inf
    contenders = np.flatnonzero(scores >= cutoff)
    return contenders[np.argsort(scores[contenders], kind="stable")][::-1][:limit]
