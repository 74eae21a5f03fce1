"""A run is a function of its town, settings, seed and replies, and of nothing else."""

import pytest

import netcog
from netcog.core.codec import decode, encode
from netcog.engine.state import State
from netcog.memory.embedding import WordLlamaEmbedder
from netcog.store.creation import start_run
from netcog.store.live import LiveRun
from support.minds import LateMind, SpyMind, StandIn
from support.runs import N15, NETCOG, hash_of, in_subprocess, talks_of


def test_surveying_saving_resuming_and_forking_change_nothing(morning):
    with netcog.start_run("first", N15, seed=1) as run:
        run.step(3)  # The day's plans are still being thought about.
    with netcog.open_run("first") as run:
        run.step(500)
        run.survey("early")
        run.ask("Mei Lin", "Who have you seen today?")
        run.step(411)
    with netcog.start_run("second", "first") as run:
        run.step(600)
        run.survey("earlier", at=700)
    with netcog.start_run("third", "second@1234") as run:
        run.step(1800 - 1234)

    assert len(talks_of(morning, "morning")) > 10
    assert talks_of(morning, "third") == talks_of(morning, "morning")
    assert hash_of(morning, "third") == hash_of(morning, "morning")


def test_resuming_at_every_step_of_a_conversation_changes_nothing(morning):
    start = talks_of(morning, "morning")[3].step - 15
    start_run(morning, "straight", f"morning@{start + 60}")
    start_run(morning, "halting", f"morning@{start}")
    for _ in range(60):
        with LiveRun(morning, "halting") as run:
            run.advance(1)
    assert hash_of(morning, "halting") == hash_of(morning, "straight")


def test_replies_that_come_late_and_out_of_order_change_nothing(morning):
    start_run(morning, "late", N15, seed=1)
    mind = LateMind()
    with LiveRun(morning, "late", StandIn(mind)) as run:
        run.advance(1800)
    assert mind.answered != mind.asked[: len(mind.answered)]
    assert hash_of(morning, "late") == hash_of(morning, "morning")


@pytest.mark.parametrize("hash_seed", ["1", "4242"])
def test_pythons_hash_seed_changes_nothing(morning, hash_seed):
    command = [*NETCOG, "run", "other", "--from", N15, "--seed", 1, "--steps", 1800, "--json"]
    status = in_subprocess(command, PYTHONHASHSEED=hash_seed).json
    assert status["state_hash"] == hash_of(morning, "morning")


def test_a_fork_with_another_seed_shares_the_past_and_not_the_future(morning):
    with netcog.start_run("reseeded", "morning@900", seed=9) as run:
        run.step(900)
    mine, parents = talks_of(morning, "reseeded"), talks_of(morning, "morning")
    assert [t.pairs[0] for t in mine if t.step <= 900] == [
        t.pairs[0] for t in parents if t.step <= 900
    ]
    assert mine != parents

    # Steps from before the change of seed are replayed with the seed that they were lived with.
    for name, source in (("a", "reseeded@500"), ("b", "morning@500"), ("c", "reseeded@1700")):
        start_run(morning, name, source)
    assert hash_of(morning, "a") == hash_of(morning, "b")
    with netcog.open_run("c") as run:
        run.step(100)
    assert hash_of(morning, "c") == hash_of(morning, "reseeded")


def test_a_reply_takes_effect_after_its_delay_and_the_world_moves_meanwhile(storage):
    start_run(storage, "run", N15)
    spy = SpyMind()
    with LiveRun(storage, "run", StandIn(spy)) as run:
        run.advance(6)
        assert {q.key.step for q in spy.questions if q.kind == "plan"} == {1}
        assert run.file.query("SELECT count(*) FROM events WHERE kind = 'plan'") == [(0,)]
        run.advance(1)
        assert run.file.query("SELECT DISTINCT step FROM events WHERE kind = 'plan'") == [(7,)]


def test_no_two_questions_share_a_key(two_days):
    _, questions = two_days
    assert len({question.key for question in questions}) == len(questions)


def test_the_state_survives_encoding(two_days):
    state = two_days[0].world.state
    assert decode(State, encode(state)) == state


def test_the_state_hash_covers_access_times_and_ratings(morning_file):
    world = morning_file.load_world(morning_file.checkpoint(), WordLlamaEmbedder())
    hashes = [world.state_hash()]
    world.streams["Mei Lin"].touch([1], 99_999)
    hashes.append(world.state_hash())
    world.streams["Mei Lin"].rate([(1, 10)])
    assert hashes[0] == morning_file.checkpoint().summary.state_hash
    assert len({*hashes, world.state_hash()}) == 3
