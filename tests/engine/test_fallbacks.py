"""An error is never an answer."""

from dataclasses import replace

import pytest

from netcog.core.errors import MindStoppedError, NoAnswerError
from netcog.engine.journal import EventKind
from netcog.minds.town_questions import Insight, Reaction
from netcog.store import eventlog
from netcog.store.creation import start_run
from netcog.store.live import LiveRun
from netcog.store.status import status_of
from support.minds import SpyMind, StandIn
from support.runs import N15, hash_of


def test_failed_replies_become_counted_fallbacks_and_never_memories(storage):
    def flaky(question, reply):
        if question.key.happens(0.05, "fail"):
            raise NoAnswerError("HTTP 500 gibberish")
        return reply

    start_run(storage, "run", N15)
    with LiveRun(storage, "run", StandIn(SpyMind(flaky))) as run:
        run.advance(3600)
        fallbacks = eventlog.events(run.file, EventKind.FALLBACK, until=3600)
        assert status_of(storage, "run")["fallbacks"] == len(fallbacks) > 20
        assert run.file.query("SELECT * FROM memories WHERE data LIKE '%gibberish%'") == []


def test_every_fallback_is_a_valid_reply_except_leaving_without_a_word(two_days):
    _, questions = two_days
    faults = {q.kind for q in questions if q.fault_in(q.fallback())}
    assert len({q.kind for q in questions}) == 8
    assert faults == {"speak"}


@pytest.mark.parametrize(
    ("kind", "spoil", "fault"),
    [
        ("plan", lambda r: r[1:], "must run from"),
        ("plan", lambda r: (r[0], *r[2:]), "gap or an overlap"),
        ("plan", lambda r: (replace(r[0], place="the Ville:Moon:base"), *r[1:]), "not one of"),
        ("break_down", lambda r: (replace(r[0], place=f"{r[0].place} x"), *r[1:]), "not one of"),
        ("react", lambda r: Reaction(talk_to="Zed"), "'Zed' is not one of the people"),
        ("speak", lambda r: replace(r, text=" "), "empty"),
        ("speak", lambda r: replace(r, cites=(99_999,)), "not among those given"),
        ("rate", lambda r: r[1:], "ratings for"),
        ("rate", lambda r: (11, *r[1:]), "from 1 to 10"),
        ("reflect", lambda r: (Insight("So it is", (99_999,)),), "not among those given"),
        ("reflect", lambda r: (Insight("So it is", ()),), "evidence"),
    ],
)
def test_replies_that_do_not_fit_the_world_are_named(two_days, kind, spoil, fault):
    question = next(q for q in two_days[1] if q.kind == kind)
    reply = SpyMind().ask(question).result()
    assert question.fault_in(reply) is None
    assert fault in question.fault_in(spoil(reply))


def test_a_run_stops_saved_when_fallbacks_become_common(storage):
    start_run(storage, "run", N15)
    with LiveRun(
        storage, "run", StandIn(SpyMind(lambda q, reply: () if q.kind == "plan" else reply))
    ) as run:
        with pytest.raises(MindStoppedError, match=r"Too many fallbacks.*must run from"):
            run.advance(100)
        status = status_of(storage, "run")
    assert (status["step"], status["fallbacks"]) == (6, 0)


@pytest.mark.parametrize("error", [MindStoppedError("no credit"), ZeroDivisionError()])
def test_a_mind_that_stops_loses_nothing(morning, error):
    def failing(question, reply):
        if question.key.step > 1000:
            raise error
        return reply

    start_run(morning, "run", N15, seed=1)
    with LiveRun(morning, "run", StandIn(SpyMind(failing))) as run, pytest.raises(type(error)):
        run.advance(1800)
    step = status_of(morning, "run")["step"]
    assert 1000 < step < 1100
    with LiveRun(morning, "run") as run:
        run.advance(1800 - step)
    assert hash_of(morning, "run") == hash_of(morning, "morning")


def test_a_step_that_breaks_off_is_never_saved(morning, monkeypatch):
    start_run(morning, "run", "morning@400")
    with LiveRun(morning, "run") as run:
        with monkeypatch.context() as patch:
            patch.setattr("netcog.engine.conversation._begin", lambda *_: 1 / 0)
            with pytest.raises(ZeroDivisionError):
                run.advance(1400)
        run.advance(1800 - run.world.state.step)
    assert hash_of(morning, "run") == hash_of(morning, "morning")
