"""Retrieval by recency, relevance and importance (Park et al. 2023)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import log

import numpy as np
from numpy.typing import NDArray

from netcog.core.clock import STEPS_PER_HOUR
from netcog.memory.records import Memory
from netcog.memory.stream import MemoryStream
from netcog.town.town import Faculties

# Smallville's weights, kept so that retrieval diagnostics stay comparable.
RECENCY_WEIGHT, RELEVANCE_WEIGHT, IMPORTANCE_WEIGHT = 0.5, 3.0, 2.0

_Scores = NDArray[np.float64]
_Chosen = NDArray[np.intp] | slice
_ALL = slice(None)


@dataclass(frozen=True)
class Recall:
    """The memories found, best first, with the scaled parts of each score."""

    query: str
    n_candidates: int
    memories: tuple[Memory, ...] = ()
    scores: tuple[tuple[float, float, float, float], ...] = ()
    """Recency, relevance, importance and the final score."""

    def only(self, places: Sequence[int]) -> "Recall":
        """Return a recall of only the memories at these indices, in this order."""
        memories = tuple(self.memories[place] for place in places)
        return replace(self, memories=memories, scores=tuple(self.scores[p] for p in places))


def retrieve(
    stream: MemoryStream,
    query: str,
    limit: int,
    *,
    step: int,
    faculties: Faculties,
    include_chats: bool = True,
    among: Sequence[int] | None = None,
) -> Recall:
    """Score every memory, or those whose ids are `among`, and return the best `limit`.

    It writes nothing, not even access times.

    Each part is min-max scaled over the candidates (0.5 if constant). Recency decays with the
    simulated hours since last access. Equal scores go to the higher memory id.
    """
    candidates = np.arange(len(stream)) if among is None else np.array(among, np.intp) - 1
    if not include_chats:
        candidates = candidates[~stream.columns["is_chat"][candidates]]
    if not len(candidates):
        return Recall(query, 0)
    recency, relevance, importance, final = _scores(stream, [query], step, faculties, candidates)
    (best,) = _best_first(final, limit)
    parts = (part[best].tolist() for part in (recency, relevance[0], importance, final[0]))
    return Recall(
        query,
        len(candidates),
        tuple(stream.memories[index] for index in candidates[best].tolist()),
        tuple(zip(*parts, strict=True)),
    )


def best_among(
    stream: MemoryStream,
    query: str,
    limit: int,
    step: int,
    faculties: Faculties,
    places: NDArray[np.intp],
    n_wanted: int,
) -> list[Memory]:
    """Score the memories at these places, and return the best of the first `n_wanted`."""
    if not (n_wanted and limit):
        return []
    *_, final = _scores(stream, [query], step, faculties, places)
    (best,) = _best_first(final[:, :n_wanted], limit)
    return [stream.memories[place] for place in places[best].tolist()]


def retrieve_each(
    stream: MemoryStream,
    queries: Sequence[str],
    *,
    step: int,
    faculties: Faculties,
    limit: int,
    up_to: int | None = None,
) -> list[list[Memory]]:
    """The memories that `retrieve` gives for each query, with the shared work done once.

    With `up_to`, only that many of the oldest memories can be returned.
    """
    if not (len(stream) and queries) or up_to == 0:
        return []
    *_, final = _scores(stream, queries, step, faculties, _ALL)
    best_places = _best_first(final[:, :up_to], limit)
    return [[stream.memories[index] for index in best] for best in best_places]


def _scores(
    stream: MemoryStream,
    queries: Sequence[str],
    step: int,
    faculties: Faculties,
    candidates: _Chosen,
) -> tuple[_Scores, _Scores, _Scores, _Scores]:
    """Return recency, relevance, importance and their weighted sum.

    Relevance and the sum have a row for each query. Over a whole stream, relevance is computed for
    each distinct text, since an old agent has far fewer of those than memories.
    """
    whole = stream.columns
    columns = {key: whole[key][candidates] for key in ("last_access", "importance", "text_row")}
    decay_per_step = log(faculties.recency_decay) / STEPS_PER_HOUR
    recency = _scaled(np.exp(decay_per_step * (step - columns["last_access"])))
    importance = _scaled(columns["importance"].astype(np.float64))
    is_whole, texts = isinstance(candidates, slice), columns["text_row"]
    relevance = _scaled(stream.similarities(queries, None if is_whole else texts))
    weighted = RELEVANCE_WEIGHT * faculties.relevance_weight * relevance
    final = weighted.take(texts, axis=1) if is_whole else weighted
    final += (
        RECENCY_WEIGHT * faculties.recency_weight * recency
        + IMPORTANCE_WEIGHT * faculties.importance_weight * importance
    )
    # Rounded because the last bit of a power differs between processors.
    return recency, relevance, importance, final.round(9, out=final)


def _scaled(values: _Scores) -> _Scores:
    """Min-max scale each row in place."""
    values -= values.min(axis=-1, keepdims=True)
    spread = values.max(axis=-1, keepdims=True)
    if not spread.all():
        is_constant = spread == 0
        values += 0.5 * is_constant
        spread += is_constant
    values /= spread
    return values


def _best_first(scores: _Scores, limit: int) -> list[list[int]]:
    """For each row, return the indices of its `limit` highest scores, best first."""
    place = max(scores.shape[1] - limit, 0)
    best = []
    for row in scores:
        (contenders,) = (row >= np.partition(row, place)[place]).nonzero()
        best.append(contenders[row[contenders].argsort(kind="stable")][::-1][:limit].tolist())
    return best
