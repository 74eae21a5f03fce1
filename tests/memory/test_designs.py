"""The retrievers that come with netcog, on memories whose right retrieval is known."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import netcog
from netcog import NetcogError
from netcog.core.chance import Key
from netcog.memory.embedding import Vectors, WordLlamaEmbedder
from netcog.memory.records import Memory
from netcog.memory.retrievers import checked_choice, retrieved_by
from netcog.memory.search import Search
from netcog.memory.stream import MemoryStream
from netcog.town.town import Faculties
from netcog_analysis.base import formats
from support.runs import N8, hash_of, read_lines

HOUR = 360
ME, ANN, BOB, CY, DI = ROSTER = ("Mo Vale", "Ann Ito", "Bob Ruiz", "Cy Novak", "Di Park")


def stream_of(*entries):
    """Each entry is a text, an hour, and perhaps an importance and an origin."""
    stream = MemoryStream(Vectors(WordLlamaEmbedder()))
    for text, hour, *more in entries:
        importance, origin = [*more, *(3, "saw")[len(more) :]]
        triple = (text.partition(" told ")[0], "told", ME) if origin == "told" else ("", "", "")
        stream.add(Memory(len(stream) + 1, round(hour * HOUR), origin, text, triple, 1), importance)
    return stream


def found(choice, stream, query="anything", *, hour=10, limit=10, **only):
    chance = Key(0, "", ME, "recall", round(hour * HOUR))
    search = Search(stream, query, limit, chance, Faculties(), ROSTER, **only)
    return [memory.id for memory in retrieved_by(checked_choice(choice), search)]


def test_each_weight_of_the_standard_retriever_picks_its_own_memory():
    stream = stream_of(("a storm at sea", 0, 1), ("a wedding", 1, 9), ("lunch", 9, 1))
    for weights, best in {
        "recency=0,importance=0": 1,
        "recency=0,relevance=0": 2,
        "relevance=0,importance=0": 3,
    }.items():
        assert found(f"standard:{weights}", stream, "storm")[0] == best
    # With no decay, recency is the same for all, and the least importance decides.
    assert found("standard:relevance=0,importance=0.01", stream)[0] == 3
    assert found("standard:relevance=0,importance=0.01,decay=1", stream)[0] == 2


def test_the_usual_weights_spelt_out_give_the_usual_run(storage):
    for name, choice in {"usual": "standard", "spelt": "standard:recency=.5,relevance=3"}.items():
        with netcog.start_run(name, N8, settings={"town": {"retriever": choice}}) as run:
            run.step(700)
    assert hash_of(storage, "usual") == hash_of(storage, "spelt")


@pytest.mark.parametrize("importance", [1, 2, 5])
def test_an_unused_memory_lasts_the_square_of_its_importance_in_hours(importance):
    stream = stream_of(("lunch", 0, importance))
    assert found("forgetting", stream, hour=importance**2) == [1]
    assert found("forgetting", stream, hour=importance**2 + 0.1) == []


def test_rehearsal_keeps_a_memory_and_more_of_it_keeps_it_longer():
    stream = stream_of(("never", 0, 1), ("once", 0, 1), ("thrice", 0, 1))
    stream.touch([3], HOUR // 3)
    stream.touch([3], 2 * HOUR // 3)
    stream.touch([2, 3], HOUR)
    assert sorted(found("forgetting", stream, hour=3)) == [2, 3]
    assert found("forgetting", stream, hour=10) == [3]


def test_capacity_is_of_the_whole_memory_and_spares_the_history():
    stream = stream_of(("a friend", 0, 1, "history"), ("a", 9, 4), ("b", 9, 9), ("c", 9, 6))
    assert sorted(found("forgetting:capacity=2", stream)) == [1, 3, 4]
    assert found("forgetting:capacity=2", stream, among=[2]) == []


def test_everything_has_no_limit():
    stream = stream_of(*((f"sight {n}", n / 10) for n in range(40)))
    assert sorted(found("everything", stream, limit=3)) == list(range(1, 41))


def talk(one, other, hour):
    return f"{one} is talking with {other} at the cafe", hour


def test_the_graph_gives_each_partner_before_any_repeat_or_filler():
    chatter = [(f"{ANN} is stirring soup number {n}", 2 + n / 10, 9) for n in range(20)]
    stream = stream_of(talk(ANN, BOB, 0), talk(ANN, CY, 1), talk(CY, ANN, 1.5), *chatter)
    assert found("graph", stream, ANN, limit=3) == [3, 1, 23]
    assert not {1, 2, 3} & set(found("standard", stream, ANN, limit=3))


def test_the_graph_follows_a_chain_of_two_links():
    stream = stream_of(talk(ANN, BOB, 0), talk(BOB, CY, 1), talk(ANN, ME, 2), talk(CY, DI, 3))
    assert found("graph", stream, f"{ANN} and {CY}", limit=2) == [1, 2]
    assert found("graph:links=1", stream, f"{ANN} and {CY}", limit=2) == [3, 4]
    assert found("graph", stream, ANN, among=[1, 3]) == [3, 1, 2]
    assert found("graph:links=1", stream, ANN, among=[1, 3]) == [3, 1]


def test_a_newer_fact_ends_an_older_one():
    def hearsay(words, hour):
        return f'{DI} told {ME}: "{ANN} and {BOB} {words}."', hour, 3, "told"

    entries = [hearsay("are friends", 0), hearsay("have fallen out", 1), hearsay("are close", 2)]
    for n in (1, 2, 3):
        assert found("graph", stream_of(*entries[:n]), ANN) == [n]


def test_the_graph_finds_by_words_and_by_meaning():
    filler = [(f"{ME} is sweeping room {n}", 1) for n in range(10)]
    stream = stream_of(
        (f"{ANN} is reading on shelf qx7", 0), (f"{BOB} is baking bread", 0), *filler
    )
    assert found("graph", stream, "sweeping qx7", limit=1) == [1]
    assert found("graph", stream, "oven, flour, dough", limit=1) == [2]


_TEXTS = st.sampled_from([talk(a, b, 0)[0] for a in ROSTER for b in ROSTER if a < b] + ["rain"])


@given(st.lists(_TEXTS, min_size=1, max_size=12), st.integers(0, 12), st.integers(0, 12))
def test_no_retriever_depends_on_earlier_searches_or_shows_what_is_barred(texts, cut, up_to):
    whole = stream_of(*((text, n, 3, ("saw", "talk")[n % 2]) for n, text in enumerate(texts)))
    only = {"hour": 12, "up_to": min(up_to, len(texts)), "include_chats": False}
    for choice in ("graph", "forgetting", "everything", "standard:decay=0.5"):
        grown = stream_of()
        for memory in whole.memories:
            if memory.id == cut:
                found(choice, grown, BOB)
            grown.add(memory, 3)
        ids = found(choice, grown, ANN, **only)
        assert ids == found(choice, whole, ANN, **only)
        assert all(id_ <= up_to and id_ % 2 for id_ in ids)


@pytest.mark.parametrize("choice", ["forgetting:capacity=20", "graph"])
def test_a_town_that_remembers_so_is_the_same_across_a_save_and_a_fork(storage, choice):
    settings = {"town": {"retriever": choice}}
    for name, steps in {"whole": 1200, "half": 700}.items():
        with netcog.start_run(name, N8, settings=settings) as run:
            run.step(steps)
    with netcog.start_run("fork", "half@650") as run:
        run.step(550)
    with netcog.start_run("usual", N8) as run:
        run.step(1200)
    assert hash_of(storage, "whole") == hash_of(storage, "fork") != hash_of(storage, "usual")


def test_a_wave_has_a_retriever_of_its_own(morning, cli):
    shown, folder = {}, morning.survey_dir("morning")
    for wave, choice in {"none": "Forgetting: capacity = 0", "all": "everything"}.items():
        asked = ("--instruments", "centrality_rank", "--retriever", choice)
        assert cli("survey", "morning", wave, *asked).code == 0
        lines = read_lines(formats.diagnostics_path(folder, wave))
        shown[wave] = np.mean([line["n_returned"] for line in lines])
    assert shown["none"] < 20
    assert shown["all"] > 50
    provenance = json.loads(formats.provenance_path(folder, "none").read_text())
    assert provenance["retriever"] == "forgetting:capacity=0"
    assert provenance["town_settings"]["retriever"] == "standard"


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ("grahp", "Did you mean 'graph'"),
        ("forgetting:capasity=3", "Did you mean 'capacity'"),
        ("forgetting:decay=1", "decay: Input should be less than 1"),
        ("forgetting:capacity", "Give each once"),
        ("standard:recency=nan", "recency: Input should be"),
        ("everything:limit=3", "It has no settings"),
    ],
)
def test_a_wrong_choice_says_what_would_do(typed, complaint):
    with pytest.raises(NetcogError, match=complaint):
        checked_choice(typed)
