"""One agent's memories, with the columns that retrieval scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netcog.memory.embedding import Vectors, lengths_of, products
from netcog.memory.records import Memory

_COLUMNS = np.dtype(
    [("importance", "<i1"), ("last_access", "<i8"), ("text_row", "<i4"), ("is_chat", "?")]
)
# Kept apart from the columns, because the state hash covers those.
_EXTRAS = np.dtype([("step", "<i8"), ("uses", "<i4"), ("is_history", "?")], align=True)


class MemoryStream:
    def __init__(self, vectors: Vectors) -> None:
        self.memories: list[Memory] = []
        self.ratings: dict[str, int] = {}
        """The importance that the mind gave to each text, so that none is rated twice."""
        self.indexes: dict[type, tuple[Any, int]] = {}
        """Retrievers' indexes, each with the number of memories that it has seen."""
        self._vectors = vectors
        self._extras = np.zeros(0, dtype=_EXTRAS)
        self._columns = np.zeros(0, dtype=_COLUMNS)
        # Days repeat, so the matrix has a row for each distinct text rather than each memory.
        self._text_rows: dict[str, int] = {}
        self._unembedded: list[str] = []
        self._matrix: NDArray[np.int8] = np.zeros((0, 0), dtype=np.int8)
        self._lengths: NDArray[np.float64] = np.zeros(0)

    def __len__(self) -> int:
        return len(self.memories)

    def __getitem__(self, memory_id: int) -> Memory:
        return self.memories[memory_id - 1]

    @property
    def columns(self) -> NDArray[np.void]:
        """One record for each memory: importance, last_access, text_row and is_chat."""
        return self._columns[: len(self.memories)]

    @property
    def extras(self) -> NDArray[np.void]:
        """One record for each memory: step, uses and is_history."""
        return self._extras[: len(self.memories)]

    def add(self, memory: Memory, importance: int) -> None:
        if memory.text not in self._text_rows:
            self._text_rows[memory.text] = len(self._text_rows)
            self._unembedded.append(memory.text)
            self._vectors.expect([memory.text])
        self._columns = _with_room_for(self._columns, len(self.memories) + 1)
        self._columns[len(self.memories)] = (
            importance,
            memory.step,
            self._text_rows[memory.text],
            memory.kind == "chat",
        )
        self._extras = _with_room_for(self._extras, len(self.memories) + 1)
        self._extras[len(self.memories)] = (memory.step, 1, memory.origin == "history")
        self.memories.append(memory)

    def embedded_by(self, vectors: Vectors) -> "MemoryStream":
        """A copy that takes all its vectors from another embedder."""
        copy = MemoryStream(vectors)
        for memory in self.memories:
            copy.add(memory, 0)
        copy.ratings, copy._columns = dict(self.ratings), self.columns.copy()
        copy._extras = self.extras.copy()
        return copy

    def rate(self, ratings: Sequence[tuple[int, int]]) -> None:
        """Set the importance of each (memory id, importance)."""
        for memory_id, importance in ratings:
            self._columns["importance"][memory_id - 1] = importance
            self.ratings[self[memory_id].text] = importance

    def touch(self, memory_ids: Sequence[int], step: int) -> None:
        places = np.array(memory_ids, dtype=np.intp) - 1
        self._columns["last_access"][places] = step
        self._extras["uses"][places] += 1

    def similarities(
        self, queries: Sequence[str], rows: NDArray[np.int32] | None = None
    ) -> NDArray[np.float64]:
        """For each query, its cosine with each distinct text, or with those of some `text_row`s."""
        vectors = np.array(self._vectors.of([*self._unembedded, *queries]))
        lengths, n_fresh, count = lengths_of(vectors), len(self._unembedded), len(self._text_rows)
        if n_fresh:
            self._append_rows(vectors[:n_fresh], lengths[:n_fresh])
            self._unembedded.clear()
        # Copying rows out costs about as much as multiplying them.
        is_few = rows is not None and len(rows) < count // 2
        chosen = rows if is_few else slice(count)
        cosines = products(vectors[n_fresh:], self._matrix[chosen])
        cosines /= self._lengths[chosen] * lengths[n_fresh:, None]
        return cosines if rows is None or is_few else cosines.take(rows, axis=1)

    def _append_rows(self, rows: NDArray[np.int8], lengths: NDArray[np.float64]) -> None:
        count = len(self._text_rows)
        if not self._matrix.size:
            self._matrix = np.zeros((0, rows.shape[1]), dtype=np.int8)
        self._matrix = _with_room_for(self._matrix, count)
        self._lengths = _with_room_for(self._lengths, count)
        self._matrix[count - len(rows) : count] = rows
        self._lengths[count - len(rows) : count] = lengths


def _with_room_for(array: NDArray[Any], count: int) -> NDArray[Any]:
    if count <= len(array):
        return array
    grown = np.zeros((max(count + count // 2, 64), *array.shape[1:]), dtype=array.dtype)
    grown[: len(array)] = array
    return grown
