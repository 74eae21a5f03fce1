"""A mind knows only its own memory."""

from dataclasses import replace

import pytest

from netcog.minds.town_questions import Speak
from netcog.store import eventlog
from netcog.store.creation import start_run
from netcog.store.live import LiveRun
from netcog.survey.request import WaveRequest
from netcog.survey.runner import survey_run
from netcog.town.town import Statement
from support.minds import SpyMind, StandIn
from support.runs import N15

KEEPER, WORD = "Hailey Johnson", "zanzibar"
SECRET = f"Your news is that you and Francisco Lopez are friends who found gold in {WORD}, a secret"


def live_with_secret(storage, tamper):
    """Returns the questions of a day and a wave that held the secret, and the lines that did."""
    start_run(storage, "run", N15, seed=1)
    spy = SpyMind(tamper)
    with LiveRun(storage, "run", StandIn(spy)) as run:
        run.plant_history([Statement(KEEPER, SECRET, "test")])
        run.advance(3600)
        survey_run(
            storage,
            "run",
            "wave",
            WaveRequest(switches={"diagnostics": False}),
            factory=StandIn(spy),
        )
        spoken = [
            (line.step, line.agent, set(talk.speakers))
            for talk in eventlog.conversations(run.file, 3600)
            for line in talk.utterances
            if WORD in line.data["text"]
        ]
    return [question for question in spy.questions if WORD in repr(question)], spoken


def honestly(question, reply):
    return reply


def citing_everything(question, reply):
    if isinstance(question, Speak):
        return replace(reply, cites=tuple(memory.id for memory in question.memories))
    return reply


def blurting(question, reply):
    if isinstance(question, Speak):
        for memory in question.memories:
            if WORD in memory.text:
                return replace(reply, text=f"News: gold in {WORD}!", cites=(memory.id,))
    return reply


@pytest.mark.parametrize("tamper", [honestly, citing_everything])
def test_an_unspoken_secret_reaches_no_other_mind(storage, tamper):
    knowing, spoken = live_with_secret(storage, tamper)
    assert not spoken
    assert any(isinstance(question, Speak) for question in knowing)
    assert {question.persona.name for question in knowing} == {KEEPER}


def test_a_spoken_secret_reaches_exactly_those_who_heard_it(storage):
    knowing, spoken = live_with_secret(storage, blurting)
    heard_at = {KEEPER: 0}
    for step, speaker, present in spoken:
        assert speaker in heard_at
        heard_at = dict.fromkeys(present, step) | heard_at
    assert 1 < len(heard_at) < 15
    assert {question.persona.name for question in knowing} == heard_at.keys()
    assert all(question.key.step >= heard_at[question.persona.name] for question in knowing)


def test_every_memory_in_a_question_is_the_askers_own(two_days):
    run, questions = two_days
    for question in questions:
        stream = run.world.streams[question.persona.name]
        assert all(memory is stream[memory.id] for memory in question.memories)
