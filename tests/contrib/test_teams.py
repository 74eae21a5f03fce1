"""The team model: its rules by hand, its published figures, and its experiments."""

import json
from math import sqrt
from statistics import fmean

import pytest

import netcog
from netcog.contrib.teams.credit import credit_of
from netcog.contrib.teams.model import Teams
from netcog.contrib.teams.work import Member, Problem
from netcog.engine.config import Config, Settings
from netcog.engine.founding import found_world
from netcog.engine.loop import Loop
from netcog.memory.embedding import Vectors, WordLlamaEmbedder
from netcog.minds.rules.mind import RulesMind
from netcog.store.config_changes import settings_over
from netcog.store.creation import base_of
from support.mock_endpoint import MIND, chat
from support.runs import read_rows


def lived(steps, seed=0, **settings):
    config = Config(seed=seed, settings=settings_over(Settings(), {"teams": settings}))
    loop = Loop(found_world(*base_of("teams", config), Vectors(WordLlamaEmbedder())), RulesMind())
    for _ in range(steps):
        loop.advance()
    return loop.world.systems.running["teams"]


def test_a_crystallizer_walks_past_a_defined_problem_to_a_vague_one():
    me, vague, defined = (
        Member("a", "crystallizers", (0, 0)),
        Problem((3, 4), 0.39, 9),
        Problem((0, 1), 0.4),
    )
    teams = Teams(tasks=[vague, defined])
    deeds = [teams.take_turn(me, [me]) for _ in range(3)]
    assert (deeds, me.at, me.stuck) == ([None] * 3, (1.8, 2.4), 3)
    assert teams.take_turn(me, [me]) == "sharpened a problem"
    assert (vague.definition, vague.untouched, me.stuck, me.score) == (0.64, 0, 0, 1)


@pytest.mark.parametrize(("stuck", "left", "definition"), [(6, 0, 0.8), (5, 5, 0.95)])
def test_a_propagator_frees_whoever_is_stuck_before_it_works(stuck, left, definition):
    me, other, problem = (
        Member("a", "propagators", (0, 0)),
        Member("b", "diffusers", (0, 2), stuck),
        Problem((1, 0), 0.8),
    )
    Teams(tasks=[problem]).take_turn(me, [me, other])
    assert (other.stuck, problem.definition) == (left, pytest.approx(definition))
    assert (problem.is_solved, me.score) == (definition == 0.95, 1)


def test_a_diffuser_eases_four_within_three_or_else_waits():
    me = Member("a", "diffusers", (0, 0), stuck=2)
    others = [
        Member(str(n), "propagators", (0, far), 4) for n, far in enumerate((3.1, 1, 2, 3, 3, 3))
    ]
    Teams().take_turn(me, [me, *others])
    assert ([one.stuck for one in others], me.score, me.stuck) == ([4, 1, 1, 1, 1, 4], 1, 0)
    assert Teams().take_turn(me, [me, *others[1:5]]) is None
    assert (me.at, me.score) == ((0, 0), 1.3)


@pytest.mark.parametrize(("pace", "moved"), [(1, 1), (0.25, 0.25)])
def test_being_stuck_slows_only_under_its_setting(pace, moved):
    me = Member("a", "crystallizers", (0, 0), stuck=6)
    Teams(tasks=[Problem((9, 0), 0.1)], stuck_pace=pace).take_turn(me, [me])
    assert me.at == (moved, 0)


def test_in_the_original_diffusers_change_no_problem():
    """Where no propagator is drawn off to help, only the order of turns could differ."""
    one, other = (lived(60, crystallizers=9, propagators=0, strained_after=n) for n in (0, 99))
    assert one.tasks == other.tasks
    slowed = (lived(60, propagators=0, stuck_pace=0, strained_after=n).solved for n in (0, 99))
    assert next(slowed) > next(slowed)


@pytest.mark.parametrize(
    ("mix", "solved", "sd", "definition"),
    [((8, 4, 3), 31.7, 9.3, 0.72), ((5, 5, 5), 26.4, 6.9, 0.76), ((3, 8, 4), 22.1, 7.1, 0.77)],
)
def test_each_mix_is_near_an_independent_implementation(mix, solved, sd, definition):
    counts = dict(zip(("crystallizers", "propagators", "diffusers"), mix, strict=True))
    runs = [lived(100, seed, **counts).measure() for seed in range(12)]
    assert fmean(one["solved"] for one in runs) == pytest.approx(solved, abs=3 * sd / sqrt(12))
    assert fmean(one["definition"] for one in runs) == pytest.approx(definition, abs=0.025)


def test_credit_is_the_mean_place_and_those_left_out_share_the_rest():
    found = credit_of("abcd", {"a": ["b", "c", "d"], "b": ["d"]})
    assert found == {"a": 0.25, "b": 1, "c": (0.5 + 0.25) / 2, "d": (0 + 1) / 2}


def test_members_know_only_what_they_saw():
    blind = lived(50, sight=0)
    assert (blind.credit, [one for one in blind.members if one.seen]) == ({}, [])
    everything = lived(43, sight=99)
    for one in everything.members[1:10]:
        assert sum(everything.members[0].seen.get(one.name, {}).values()) == one.score


def test_a_dismissed_role_stops_and_the_most_credited_is_found(storage):
    with netcog.start_run("team", "teams") as run:
        with pytest.raises(netcog.NetcogError, match="has not begun"):
            run.act("dismiss", role="diffusers")
        run.step(49)
        with pytest.raises(netcog.NetcogError, match="before step 50"):
            run.act("dismiss", role="most_credited")
        run.step(1)
        before = dict(run._writer().world.state.measures["teams"])
        run.act("dismiss", role="most_credited")
        run.step(20)
        after = run._writer().world.state.measures["teams"]
        roles = ("crystallizers", "propagators", "diffusers")
        top = max(roles, key=lambda role: before[f"credit_{role}"])
        idle = [
            one for one in roles if before[f"contribution_{one}"] == after[f"contribution_{one}"]
        ]
        assert idle == [top]
        with pytest.raises(netcog.NetcogError, match="Nobody in that role"):
            run.act("dismiss", role=top)


def test_a_model_ranks_only_those_whom_it_has_seen(cli, endpoint, storage):
    def respond(call):
        seen = call.schema["properties"]["answer"]["items"]["enum"]
        is_honest = "You are Member 01" not in call.prompt
        return chat(json.dumps({"answer": [min(seen).lower()] * 2 if is_honest else ["Nobody"]}))

    endpoint.respond = respond
    flags = ("--set", "teams.sight=99", "--mind", MIND, "--json")
    assert cli("run", "team", "--from", "teams", "--steps", 50, *flags).json["fallbacks"] == 1
    assert "sharpened a problem (" in endpoint.calls[0].prompt
    with netcog.open_run("team") as run:
        saved = json.loads(run._writer().world.state.systems["teams"])
    assert saved["rankings"] == {f"Member {n:02}": ["Member 01"] for n in range(2, 16)}
    assert saved["credit"]["Member 01"] == 1


@pytest.mark.parametrize("name", ["teams", "credit"])
def test_the_bundled_experiments_take_no_wave_and_go_on(cli, storage, name, unpainted):
    assert (outcome := cli("experiment", name, "--replicates", 2, "--jobs", 1)).code == 0, outcome
    assert not [*storage.root.rglob("perception_survey_*")]
    tests = read_rows(storage.root / name / "contrasts.csv")
    wanted = {"solved", "backlog", "mean_backlog", "definition", "contribution_diffusers"}
    assert wanted <= {row["outcome"] for row in tests if row["n_replicates"] == "2"}
    report = (storage.root / name / "report.md").read_text()
    assert "System: teams" in report
    assert "ties" not in {row["outcome"].rpartition("_")[2] for row in tests}
    assert (
        cli("replay", f"{name}-r01-{'balanced' if name == 'teams' else 'no_diffusers'}").code == 0
    )
    # A kill between a run's last save and the writing of its measures.
    arm = "balanced" if name == "teams" else "control"
    next(storage.survey_dir(f"{name}-r02-{arm}").glob("spread/*.json")).unlink()
    assert "1 of 2 were finished already" in cli("experiment", name, "--replicates", 2).err
    assert read_rows(storage.root / name / "contrasts.csv") == tests


def test_an_outcome_that_needs_a_wave_is_refused_without_one():
    protocol = {
        "instruments": "none",
        "primary_outcome": "talk_d_prime",
        "arms": ["control", "hub"],
    }
    with pytest.raises(netcog.NetcogError, match="talk_d_prime needs a wave"):
        netcog.run_experiment(protocol, name="bare")


def test_a_mix_cannot_change_midway_and_the_run_is_kept(cli, storage):
    cli("run", "team", "--from", "teams", "--steps", 5)
    mix = ("--set", "teams.diffusers={}", "--set", "teams.propagators={}")
    changed, as_it_was = (" ".join(mix).format(*counts).split() for counts in ((4, 6), (5, 5)))
    assert "cannot change once it has begun" in cli("run", "team", "--steps", 1, *changed).err
    assert cli("run", "team", "--steps", 1, *as_it_was, "--json").json["step"] == 6


def test_a_published_mean_holds_only_within_the_error_of_its_runs(storage, unpainted):
    figures = [{"outcome": "solved", "value": 40, "runs": n, "source": f"of {n}"} for n in (1, 999)]
    protocol = {"town": "teams", "replicates": 6, "burn_in": 0, "post_waves": [100]}
    protocol |= {"primary_outcome": "solved", "arm": {"same": {}}, "published": figures}
    levels = netcog.run_experiment(protocol, name="beside", jobs=1)["arms_by_replicate"]
    ours = levels.query("arm == 'control' and outcome == 'solved' and wave == 'post'").value
    assert 2 * ours.std() * sqrt(1 / 6 + 1 / 999) < abs(ours.mean() - 40) < 2 * ours.std()
    lines = (storage.root / "beside" / "report.md").read_text().splitlines()
    assert [line.split("|")[-2].strip() for line in lines if "| of " in line] == ["yes", "no"]
