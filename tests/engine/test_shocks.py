import pytest

import netcog
from netcog import NetcogError
from netcog.store import eventlog
from netcog.store.live import LiveRun
from support.runs import N3, hash_of, read_lines, read_rows, talks_of

DAY = 8640


def later_talks(storage, run, name, after=1800):
    return [t for t in talks_of(storage, run) if t.step > after and name in t.speakers]


def test_an_isolated_agent_starts_and_joins_nothing_after_a_resume_or_a_fork_too(morning):
    with netcog.start_run("control", "morning") as run:
        run.step(DAY)
    with netcog.open_run("morning") as run:
        hub = run.shock("isolate-hub")["target_agent"]
        run.step(600)
    with netcog.open_run("morning") as run:
        run.step(1200)
    with netcog.start_run("fork", "morning@3000") as run:
        run.step(DAY - 1200)
        assert run.status()["isolated"] == [hub]
        rows = read_rows(run.survey("post", diagnostics=False))

    assert {t.speakers.index(hub) for t in later_talks(morning, "control", hub)} == {0, 1}
    assert later_talks(morning, "morning", hub) == later_talks(morning, "fork", hub) == []
    # The shock is soft: they are still asked, asked about and seen.
    assert len(rows) == 13_305
    with LiveRun(morning, "fork") as run:
        seen = [m for stream in run.world.streams.values() for m in stream.memories]
    assert any(m.origin == "saw" and m.step > 1800 and m.triple[0] == hub for m in seen)

    with netcog.open_run("fork") as run:
        assert run.shock("release")["agents_unshocked"] == [hub]
        run.step(DAY // 2)
    assert later_talks(morning, "fork", hub)


def test_initiate_only_lets_others_approach(morning):
    with netcog.open_run("morning") as run:
        record = run.shock("isolate-hub", initiate_only=True)
        run.step(DAY)
    hub = record["target_agent"]
    assert record["mode"] == "initiate_only"
    assert {talk.speakers[1] for talk in later_talks(morning, "morning", hub)} == {hub}


@pytest.mark.parametrize("steps_before", [1, 5, 7, 12])
@pytest.mark.parametrize("role", [0, 1])
def test_a_conversation_about_to_start_is_called_off(morning, steps_before, role):
    talk = talks_of(morning, "morning")[5]
    name, at = talk.speakers[role], talk.step - steps_before
    with netcog.start_run("fork", f"morning@{at}") as run:
        run.shock("isolate", name)
    with LiveRun(morning, "fork") as run:
        run.advance(200)
        assert run.world.state.agents[name].talk is None
    assert later_talks(morning, "fork", name, after=at) == []


def test_a_conversation_under_way_goes_on(morning):
    talk = talks_of(morning, "morning")[5]
    with netcog.start_run("fork", f"morning@{talk.step}") as run:
        run.shock("isolate", talk.speakers[0])
        run.step(100)
    lines = [[u.data["text"] for u in t.utterances] for t in (talk, talks_of(morning, "fork")[5])]
    assert lines[0] == lines[1]


def with_ties(monkeypatch, *pairs):
    talks = [eventlog.Talk(1, 1, 1, pair, "") for pair in pairs]
    monkeypatch.setattr(eventlog, "conversations", lambda *_, **__: talks)


def test_the_log_records_the_scores_and_every_tied_candidate(morning, monkeypatch):
    a, b, c, d = "Abigail Chen", "Ryan Park", "Mei Lin", "Wolfgang Schulz"
    with_ties(monkeypatch, (a, b), (b, c), (c, d), (c, d))
    with netcog.open_run("morning") as run:
        run.shock("isolate-hub")
        run.shock("isolate-broker")
        run.shock("isolate", "wolfgang  schulz")
        run.shock("release")
        hub, broker, named, release = read_lines(run.survey_dir / "shock_log.jsonl")

    # On a path of four, the middle two each lie between 2 of the 91 pairs of other people.
    assert hub == {
        "command": "shock_isolate_hub",
        "step": 1800,
        "sim_time": "February 13, 2023, 13:00:00",
        "target_agent": b,
        "target_degree": 2,
        "auto_selected": True,
        "highest_degree_agent": b,
        "highest_degree": 2,
        "treatment_type": "hub_removal",
        "selection_criterion": "degree",
        "target_betweenness": pytest.approx(2 / 91),
        "highest_betweenness_agent": c,
        "highest_betweenness": pytest.approx(2 / 91),
        "all_degrees": {a: 1, b: 2, c: 2, d: 1},
        "all_betweenness": hub["all_betweenness"],
        "mode": "both",
        "tied_candidates": [c, b],
        "agents_unshocked": [],
    }
    assert len(hub["all_betweenness"]) == 15
    assert (broker["target_agent"], broker["treatment_type"]) == (c, "broker_removal")
    assert (broker["tied_candidates"], broker["agents_unshocked"]) == ([c, b], [b])
    assert (named["target_agent"], named["selection_criterion"]) == (d, "manual")
    assert (release["command"], release["agents_unshocked"]) == ("unshock", [d])


def test_the_hub_is_the_one_in_the_conversations_so_far(morning):
    ties = {talk.pairs[0] for talk in talks_of(morning, "morning")}
    with netcog.open_run("morning") as run:
        record = run.shock("isolate-hub")
    degree = {name: sum(name in pair for pair in ties) for name in record["all_betweenness"]}
    assert record["target_degree"] == degree[record["target_agent"]] == max(degree.values())


def test_a_broker_shock_needs_a_broker(morning, monkeypatch):
    with_ties(monkeypatch, ("Mei Lin", "Ryan Park"))
    before = hash_of(morning, "morning")
    with netcog.open_run("morning") as run, pytest.raises(NetcogError, match="has no broker"):
        run.shock("isolate-broker")
    assert hash_of(morning, "morning") == before


def test_someone_can_be_isolated_from_the_start_by_force(storage):
    with netcog.start_run("run", N3) as run:
        with pytest.raises(NetcogError, match=r"has talked yet.*--force"):
            run.shock("isolate", "Maria Lopez")
        run.shock("isolate", "Maria Lopez", force=True)
        run.step(DAY)
    assert {talk.pairs[0] for talk in talks_of(storage, "run")} == {
        ("Isabella Rodriguez", "Klaus Mueller")
    }
