"""What a speaker has in mind."""

from collections import defaultdict

import netcog
from netcog.engine.journal import EventKind
from netcog.store import eventlog
from netcog.store.creation import start_run
from netcog.store.live import LiveRun
from netcog.town.text.names import identified_in
from support.minds import SpyMind, StandIn
from support.runs import N3, N8, query


def turns(two_days):
    return [question for question in two_days[1] if question.kind == "speak"]


def test_a_conversations_own_lines_take_no_memory_slots(two_days):
    run, _ = two_days
    talks = defaultdict(list)
    for talk in eventlog.conversations(run.file, run.world.state.step):
        talks[talk.pairs[0]].append(talk)
    later_turns = [question for question in turns(two_days) if question.lines]
    assert len(later_turns) > 500
    for question in later_turns:
        pair = tuple(sorted((question.persona.name, question.partner)))
        talk = [one for one in talks[pair] if one.step <= question.key.step][-1]
        assert all(memory.event < talk.event for memory in question.memories)


def test_speakers_have_absent_people_in_mind(two_days):
    roster = two_days[0].world.roster
    second_day = [question for question in turns(two_days) if question.key.step > 8640]
    for question in second_day:
        named = {name for one in question.memories for name in identified_in(one.text, roster)}
        assert named - {question.persona.name, question.partner}
    assert len(second_day) > 100


def test_a_line_about_someone_absent_is_remembered_and_small_talk_is_not(storage):
    def chatter(question, reply):
        if question.kind != "speak":
            return reply
        (absent,) = set(roster) - {question.persona.name, question.partner}
        text = f"How is {absent.split()[0]}?" if len(question.lines) == 1 else "Lovely day."
        return type(reply)(text, ends=len(question.lines) == 3)

    start_run(storage, "run", N3)
    with LiveRun(storage, "run", StandIn(SpyMind(chatter))) as run:
        roster = run.world.roster
        run.advance(1800)
        memories = [one for stream in run.world.streams.values() for one in stream.memories]
        told = [memory.text for memory in memories if memory.origin == "told"]
        assert len(told) == run.world.state.n_conversations > 0
        assert all("How is" in text for text in told)


def test_breaking_down_can_be_switched_off(storage):
    counts = []
    for name, is_on in (("on", True), ("off", False)):
        with netcog.start_run(name, N8, settings={"town": {"break_down": is_on}}) as run:
            run.step(360)
        sql = f"SELECT count(*) FROM events WHERE kind = '{EventKind.BREAK_DOWN.value}'"
        counts += query(storage, name, sql)[0]
    assert counts[0] > counts[1] == 0
