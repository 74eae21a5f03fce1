"""What two days in the town must and must not contain, checked against the event log."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import datetime
from itertools import pairwise

import pytest

from netcog.engine.config import Config
from netcog.engine.journal import EventKind
from netcog.minds.factory import MindFactory
from netcog.store import eventlog
from netcog.store.creation import start_run
from netcog.store.live import LiveRun
from netcog.store.new_runs import found_run
from netcog.store.runfile import Lineage
from netcog.town.agenda import clip
from netcog.town.map.tiles import room_of
from netcog.town.sources.bases import load_base
from support.runs import N3, N15

END = 2 * 8640


def logged(run, *kinds):
    return eventlog.events(run.file, *kinds, until=END)


def test_speakers_walked_to_the_same_place(two_days):
    run, _ = two_days
    town_map = run.world.town.map
    talks = eventlog.conversations(run.file, END)
    assert len(talks) > 100
    for talk in talks:
        for line in talk.utterances:
            a, b = (eventlog.tile_at(run.file, name, line.step) for name in talk.speakers)
            assert abs(a[0] - b[0]) + abs(a[1] - b[1]) <= 1
            assert town_map.room_at(a) == town_map.room_at(b) == talk.address


def test_the_log_gives_everyones_position_and_plan_and_nobody_jumps_or_enters_a_wall(storage):
    start_run(storage, "run", N15)
    with LiveRun(storage, "run") as run:
        agents, seen = run.world.state.agents, []
        run.advance(700, lambda: seen.append({name: a.tile for name, a in agents.items()}))
        for name, agent in agents.items():
            tiles = [positions[name] for positions in seen]
            assert tiles == [eventlog.tile_at(run.file, name, step) for step in range(1, 701)]
            assert all(abs(a[0] - b[0]) + abs(a[1] - b[1]) <= 1 for a, b in pairwise(tiles))
            assert all(map(run.world.town.map.is_walkable, tiles))
            ahead = run.world.now, agent.agenda[-1].end
            assert clip(eventlog.plan_at(run.file, name, 700), *ahead) == clip(agent.agenda, *ahead)
        assert len({positions["Klaus Mueller"] for positions in seen}) > 10


def test_conversations_alternate_and_never_overlap(two_days):
    run, _ = two_days
    busy_until = defaultdict(int)
    for talk in eventlog.conversations(run.file, END):
        turns = [line.agent for line in talk.utterances]
        assert turns == [talk.speakers[i % 2] for i in range(len(turns))]
        assert len(turns) <= run.world.config.settings.max_turns
        for name in talk.speakers:
            assert talk.step > busy_until[name]
            busy_until[name] = talk.utterances[-1].step


def test_witnesses_were_in_sight_and_only_they_remember_seeing_it(two_days):
    run, _ = two_days
    talks = {talk.id: talk for talk in eventlog.conversations(run.file, END)}
    witnessings = logged(run, EventKind.WITNESS)
    assert len(witnessings) > 100
    for event in witnessings:
        talk = talks[event.data["conversation"]]
        x, y = eventlog.tile_at(run.file, event.agent, event.step)
        places = [eventlog.tile_at(run.file, name, event.step) for name in talk.speakers]
        assert event.agent not in talk.speakers
        assert run.world.town.map.room_at((x, y)) == talk.address
        assert min(max(abs(x - a), abs(y - b)) for a, b in places) <= 8
    by_event = {talk.event: talk for talk in talks.values()}
    for name, stream in run.world.streams.items():
        sightings = [m.event for m in stream.memories if m.origin == "saw" and m.event in by_event]
        assert sightings
        assert all(name in by_event[event].witnesses for event in sightings)


def test_every_memory_points_to_an_event_that_had_happened(two_days):
    run, _ = two_days
    step_of = dict(run.file.query("SELECT id, step FROM events"))
    for stream in run.world.streams.values():
        assert {memory.kind for memory in stream.memories} == {"event", "chat", "thought"}
        assert all(step_of[memory.event] <= memory.step for memory in stream.memories)


def test_reflections_cite_real_memories(two_days):
    run, _ = two_days
    n_reflections = 0
    for stream in run.world.streams.values():
        for thought in (memory for memory in stream.memories if memory.origin == "reflection"):
            n_reflections += 1
            assert thought.evidence
            assert all(0 < cited < thought.id for cited in thought.evidence)
            subject = thought.text.split(" is often ")[0].split(" and ")[0]
            for cited in (stream[memory_id] for memory_id in thought.evidence):
                assert subject in cited.text
    assert n_reflections > 30


def test_each_claim_that_is_passed_on_was_in_the_speakers_memory(two_days):
    run, _ = two_days
    second_hand = Counter()
    for line in logged(run, EventKind.UTTERANCE):
        for passed in line.data["claims"]:
            memory = run.world.streams[line.agent][passed["memory"]]
            assert memory.step <= line.step
            assert memory.event == passed["source_event"]
            assert passed["claim"]["id"] in [claim.id for claim in memory.claims]
            if line.agent not in passed["claim"]["people"]:
                second_hand[passed["claim"]["kind"]] += 1
    assert second_hand.keys() == {"talked", "bond", "news"}


def test_people_plan_each_day_anew_sleep_at_home_and_change_their_plans(two_days):
    run, _ = two_days
    world = run.world
    for name, resident in world.residents.items():
        plans = eventlog.events(run.file, EventKind.PLAN, until=END, agent=name)
        assert len(plans) == 3
        timings = [[block["start"][11:] for block in plan.data["blocks"]] for plan in plans]
        assert timings[1] != timings[2]
        half_past_three = world.clock.step_at(world.town.start.replace(day=15, hour=3, minute=30))
        asleep_on = eventlog.tile_at(run.file, name, half_past_three)
        assert world.town.map.room_at(asleep_on) == resident.persona.home
    assert logged(run, EventKind.REPLAN)
    assert all(room_of(a.data["address"]) in world.town.map.places for a in logged(run, "action"))
    assert world.state.n_fallbacks == 0


def test_people_learn_of_places_that_they_pass(two_days):
    world = two_days[0].world
    for name, resident in world.residents.items():
        assert set(world.state.agents[name].known_rooms) > set(resident.known_rooms)


def test_no_text_is_rated_twice(two_days):
    _, questions = two_days
    rated = [(q.key.agent, m.text) for q in questions if q.kind == "rate" for m in q.memories]
    assert len(rated) == len(set(rated)) > 1000


@pytest.mark.parametrize("start", [(3, 0), (3, 59), (4, 0), (23, 59)])
def test_a_town_can_start_at_any_minute(storage, start):
    town = replace(load_base(N3), start=datetime(2023, 2, 13, *start))
    found_run(storage, "run", town, Config(), Lineage(N3), MindFactory())
    with LiveRun(storage, "run") as run:
        run.advance(400)
        assert all(
            agent.agenda[-1].end > run.world.now for agent in run.world.state.agents.values()
        )
        assert "thinking about" not in run.world.state.agents["Maria Lopez"].action.text
