"""The two rules when well mixed, and opinions in the town."""

import json
import random
from functools import partial
from statistics import mean

import numpy as np
import pytest

from netcog.checks.replay import replay_run
from netcog.engine.opinion_models import baumann, deffuant
from netcog.store.live import LiveRun
from netcog.town.policy import Policy
from support import spreading
from support.mock_endpoint import MIND, chat
from support.runs import talks_of
from support.spreading import (
    COMMUNITY,
    HERE,
    SOURCE,
    THERE,
    opinions_of,
    start_pair,
    stories_of,
)


def well_mixed(rule, values, meetings_each, seed):
    dice, values = random.Random(seed), list(values)
    for _ in range(meetings_each * len(values) // 2):
        one, other = int(dice.random() * len(values)), int(dice.random() * len(values))
        if one != other:
            values[one], values[other] = rule(values[one], values[other])
    return values


def uniform(seed, low, high, count=200):
    return np.random.default_rng(seed).uniform(low, high, count).tolist()


def large_clusters(values, epsilon):
    """Those that hold 5% or more. Opinions closer than half of epsilon would still merge."""
    ordered = np.sort(values)
    clusters = np.split(ordered, np.flatnonzero(np.diff(ordered) > epsilon / 2) + 1)
    return sum(len(cluster) >= 0.05 * len(values) for cluster in clusters)


def settled(epsilon, seed):
    start = uniform(seed, 0, 1)
    end = well_mixed(partial(deffuant, mu=0.5, epsilon=epsilon), start, 200, seed)
    assert mean(end) == pytest.approx(mean(start), abs=1e-12)
    return end


def test_deffuant_by_hand():
    assert deffuant(0.25, 0.5, mu=0.25, epsilon=0.5) == (0.3125, 0.4375)
    assert deffuant(0.0, 0.5, mu=0.25, epsilon=0.5) == (0.0, 0.5)


def test_deffuant_keeps_the_mean_and_reaches_consensus_at_a_half():
    for seed in range(20):
        assert large_clusters(settled(0.5, seed), 0.01) == 1


@pytest.mark.parametrize("epsilon", [0.1, 0.15, 0.2, 0.25])
def test_deffuant_leaves_about_one_cluster_for_each_two_epsilon(epsilon):
    counts = [large_clusters(settled(epsilon, seed), epsilon) for seed in range(20)]
    assert abs(mean(counts) - 1 / (2 * epsilon)) <= 1


def test_baumann_decays_at_small_k_alpha_and_radicalises_at_large():
    start = uniform(0, -1, 1)
    calm = well_mixed(partial(baumann, k=1, alpha=0.5, dt=0.1), start, 300, 0)
    assert max(map(abs, calm)) < 0.001
    heated = well_mixed(partial(baumann, k=3, alpha=3, dt=0.1), start, 300, 0)
    assert min(map(abs, heated)) > 2.9


def announce(storage, name, stakes, steps, to=None, **options):
    start_pair(storage, name, **options)
    policy = Policy("the Water Levy", "Water will be metered.", ("Meters by June.",), stakes)
    with LiveRun(storage, name) as run:
        spreading.announce(run, policy, to)
        run.advance(steps)
        assert run.world.state.n_fallbacks == 0


def stances_by_group(opinions):
    return [
        mean(one.stance for name, one in opinions.items() if COMMUNITY[name] == group)
        for group in (HERE, THERE)
    ]


@pytest.mark.parametrize("model", ["deffuant", "baumann"])
def test_reversing_who_gains_reverses_the_stances(storage, model):
    for name, sign in (("as-is", 1), ("reversed", -1)):
        announce(storage, name, {HERE: 0.6 * sign, THERE: -0.6 * sign}, 700, opinions=model)
        here, there = stances_by_group(opinions_of(storage, name))
        assert sign * here > 0.2 and sign * there < -0.2  # noqa: PT018
    first, last = opinions_of(storage, "as-is", 7), opinions_of(storage, "as-is")
    talkers = {name for talk in talks_of(storage, "as-is") for name in talk.speakers}
    assert set() < {name for name in last if last[name] != first[name]} <= talkers
    if model == "deffuant":
        for part in ("leaning", "stance", "mood"):
            before, after = (mean(getattr(o, part) for o in at.values()) for at in (first, last))
            assert after == pytest.approx(before, abs=1e-5)


def test_only_those_who_have_heard_have_a_stance_and_the_angry_protest(storage):
    announce(storage, "a", {HERE: -1, THERE: 1}, 3700, to=[HERE])
    policy, protest, *others = stories_of(storage, "a").values()
    early, late = opinions_of(storage, "a", 7), opinions_of(storage, "a")
    assert {name for name, one in early.items() if one.stance is not None} == set(policy.sources)
    assert {name for name, one in late.items() if one.stance is not None} <= policy.hearings.keys()
    assert set(protest.sources) == {name for name, one in early.items() if one.mood <= -0.6}
    assert (protest.kind, protest.venue.start, others) == ("protest", 9.5 * 360, [])
    assert set(protest.sources) <= protest.present.keys()
    assert protest.accepted
    assert all(late[name].stance < 0 for name in protest.accepted)


def test_a_model_states_its_opinions_from_its_own_stake_alone(storage, endpoint):
    def respond(call):
        if call.kind == "Decision":  # Whether anyone talks is not left to the mock's luck.
            return chat(json.dumps({"talk_to": call.listed("Free to talk")[0]}))
        if call.kind.startswith("Turn"):
            return chat(json.dumps({"say": "What about this levy?", "move": "say goodbye"}))
        if call.kind != "Position":
            return call.answer()
        loses, has_talked = "stands to lose" in call.prompt, "conversation:" in call.prompt
        assert loses == (f"group: {HERE}" in call.prompt) != ("stands to gain" in call.prompt)
        stance = (-1 if loses else 1) * (9 if has_talked else 5)
        return chat(json.dumps({"leaning": 2, "stance": stance, "mood": stance}))

    endpoint.respond = respond
    announce(storage, "paid", {HERE: -1, THERE: 1}, 60, mind=MIND, reflection=False)
    assert stances_by_group(opinions_of(storage, "paid", 7)) == [-0.5, 0.5]
    assert opinions_of(storage, "paid", 7)[SOURCE].leaning == 0.2
    moved = {name for name, one in opinions_of(storage, "paid").items() if abs(one.stance) == 0.9}
    assert set() < moved <= {name for talk in talks_of(storage, "paid") for name in talk.speakers}
    endpoint.shut_down()
    assert replay_run(storage, "paid").step == 60
