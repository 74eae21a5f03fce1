import logging
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netcog.memory.embedding import Vectors, WordLlamaEmbedder, _load_wordllama, products, quantize
from netcog.memory.records import Memory
from netcog.memory.retrieval import retrieve, retrieve_each
from netcog.memory.stream import MemoryStream
from netcog.town.town import Faculties
from support.runs import in_subprocess

HOUR = 360


class Compass:
    name, only_replays = "compass", False

    def embed(self, texts):
        directions = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "nowhere": (0, 0)}
        return np.array([directions[text] for text in texts], dtype=float)


def stream_of(*entries, embedder=None):
    stream = MemoryStream(Vectors(embedder or Compass()))
    for text, step, importance, *origin in entries:
        memory = Memory(len(stream) + 1, step, (origin or ["saw"])[0], text, ("", "", ""), 1)
        stream.add(memory, importance)
    return stream


def ask(stream, query="north", limit=10, **options):
    faculties = Faculties(recency_decay=0.5)
    return retrieve(stream, query, step=2 * HOUR, faculties=faculties, limit=limit, **options)


def ids(recall):
    return [memory.id for memory in recall.memories]


def test_scores_worked_by_hand():
    # Recency 1/4, 1/2, 1 scales to 0, 1/3, 1; cosines 1, 0, -1 to 1, 1/2, 0.
    recall = ask(stream_of(("north", 0, 1), ("east", HOUR, 9), ("south", 2 * HOUR, 3)))
    assert ids(recall) == [2, 1, 3]
    assert np.allclose(recall.scores, [(1 / 3, 0.5, 1, 11 / 3), (0, 1, 0, 3), (1, 0, 0.25, 1)])


def test_recency_runs_from_the_last_access_which_retrieval_itself_leaves_alone():
    stream = stream_of(("north", 0, 5), ("north", HOUR, 5))
    before = stream.columns.copy()
    assert ids(ask(stream)) == [2, 1]
    assert (stream.columns == before).all()
    stream.touch([1], 2 * HOUR)
    assert ids(ask(stream)) == [1, 2]


def test_equal_scores_go_by_id_and_constant_parts_are_a_half():
    recall = ask(stream_of(*[("east", 0, 5)] * 100), limit=3)
    assert ids(recall) == [100, 99, 98]
    assert recall.scores[0] == (0.5, 0.5, 0.5, 2.75)


def test_no_candidates_is_an_empty_result_and_chats_can_be_left_out():
    assert ids(ask(stream_of())) == []
    stream = stream_of(("north", 0, 5, "talk"), ("nowhere", 0, 5))
    assert ids(ask(stream)) == [1, 2]
    assert ids(ask(stream, include_chats=False)) == [2]


DIRECTIONS = st.sampled_from(["north", "east", "south", "nowhere"])


@given(
    st.lists(st.tuples(DIRECTIONS, st.integers(0, 2 * HOUR), st.integers(1, 10)), min_size=1),
    st.lists(DIRECTIONS, min_size=1, max_size=4),
    st.integers(1, 6),
)
def test_several_queries_at_once_find_what_each_finds_alone(entries, queries, limit):
    stream, faculties = stream_of(*entries), Faculties(recency_decay=0.5)
    together = retrieve_each(stream, queries, step=2 * HOUR, faculties=faculties, limit=limit)
    assert together == [list(ask(stream, query, limit).memories) for query in queries]


def test_our_pooling_points_where_wordllamas_own_does():
    texts = ["Ann Lee is baking bread", "", "\u738b\u82b3 talked with Bo"]
    ours, theirs = WordLlamaEmbedder().embed(texts), _load_wordllama().embed(texts)
    assert np.abs(quantize(ours).astype(int) - quantize(theirs)).max() <= 1


@given(st.integers(0, 10**6), st.sampled_from([2, 77, 256, 1536, 8191]), st.booleans())
def test_products_of_quantized_vectors_are_exact(seed, width, is_flat):
    rows = np.random.default_rng(seed).normal(size=(4, width))
    whole = quantize(np.sign(rows) if is_flat else rows)
    as_int = whole.astype(np.int64)
    assert (np.abs(as_int) @ np.abs(as_int).T).max() < 2**24
    assert (products(whole[:2], whole) == as_int[:2] @ as_int.T).all()


def test_quantizing_keeps_direction_and_tames_nan():
    rows = np.random.default_rng(0).normal(size=(2, 256))
    whole = quantize(np.vstack([rows, np.full(256, np.nan)]))
    assert np.corrcoef(rows[0], whole[0])[0, 1] == pytest.approx(1, abs=1e-3)
    assert not whole[2].any()


def test_the_default_embedder_finds_by_meaning_whatever_the_batch():
    texts = ["Mei is baking bread", "Ryan is playing the guitar", "", "Ann is mending a roof " * 9]
    stream = stream_of(*[(text, 0, 5) for text in texts], embedder=WordLlamaEmbedder())
    assert ids(ask(stream, "music"))[0] == 2
    together = Vectors(WordLlamaEmbedder()).of(texts)
    for text, vector in zip(texts, together, strict=True):
        assert (Vectors(WordLlamaEmbedder()).of([text])[0] == vector).all()


def test_loading_the_embedder_leaves_logging_as_it_was():
    script = (
        "import logging; from netcog.memory.embedding import WordLlamaEmbedder as W; "
        "W().embed(['a']); print(logging.root.level, logging.root.handlers)"
    )
    assert in_subprocess([sys.executable, "-c", script]).out == f"{logging.WARNING} []\n"
