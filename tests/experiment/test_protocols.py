"""A protocol is checked before anything runs."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from netcog.core.chance import Key
from netcog.experiment.preparing import prepare
from netcog.experiment.protocols.reading import Source, read_source
from netcog.experiment.protocols.record import spelt_out
from netcog.experiment.protocols.schema import TargetRule
from netcog.experiment.targets import choose_targets
from netcog.minds.settings import Choices
from support.mock_endpoint import MIND


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"replicats": 3}, "unknown key 'replicats'. Did you mean 'replicates'?"),
        ({"budget.max_cots": 3}, "budget: unknown key 'max_cots'. Did you mean 'max_cost'?"),
        ({"budget.concurrency": 0}, "budget: concurrency: Input should be greater"),
        ({"model.api_key": "sk-1"}, "unknown key 'api_key'"),
        ({"wave.renaimed": True}, "Did you mean 'renamed'?"),
        ({"town_settings.gosip": False}, "Did you mean 'gossip'?"),
        ({"targets.ties": "first"}, "targets, ties: this should be 'random' or 'name'"),
        ({"replicates": True}, "replicates: give a number"),
        ({"replicates": 1001}, "less than or equal to 1000"),
        ({"town": "base_the_vile_n8"}, "Did you mean 'base_the_ville_n8'?"),
        ({"mind": "oracle"}, "cannot live in the town"),
        ({"survey_minds": ["orakle"]}, "Did you mean 'oracle'?"),
        ({"arms": ["control", "hbu"]}, "unknown arm 'hbu'. Did you mean 'hub'?"),
        ({"arms": ["hub"]}, "there is nothing to compare"),
        ({"arms": ["control", "hub", "Hub"]}, "the arm 'hub' is there twice"),
        ({"arm.mine.target": "Maria Lopes"}, "Did you mean 'Maria Lopez'?"),
        ({"arm.quiet.town_settings.gossip": False}, "the arm 'quiet' is in no contrast"),
        ({"contrasts": ["control-hub"]}, "unknown contrast 'control-hub'"),
        ({"instruments": ["micro_tie"]}, "needs the instrument micro_tie_recent"),
        ({"instruments": ["micro_tie_recnt"]}, "Did you mean 'micro_tie_recent'?"),
        ({"primary_outcome": "perceived_degree"}, "unknown primary_outcome"),
        ({"arms": ["control"], "contrasts": ["hub-control"]}, "needs two arms"),
        ({"post_waves": [200, 100]}, "post_waves must rise"),
        ({"window": 300}, "would reach back before the shock"),
        ({"burn_in": 100}, "longer than the 100 before the shock"),
        ({"from_runs": ["nowhere"]}, "town or from_runs, not both"),
        ({"sweep.replicates": [1, 2]}, "'replicates' cannot be swept"),
        ({"sweep.window": 100}, "give a list of values"),
        ({"sweep.window": [100, 100]}, "window=100 is there twice"),
        ({"sweep.model.temprature": [0, 1]}, "Did you mean 'temperature'?"),
        ({"sweep.window": list(range(1, 40))}, "39 combinations are more than the 32"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_nothing_is_made(
    storage, cli, protocol, changes, complaint
):
    path = protocol(changes)
    outcome = cli("experiment", path)
    assert outcome.code == 1
    assert complaint in outcome.err
    assert str(path) in outcome.err
    assert not storage.root.exists()


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (("--mind", MIND), "needs OPENAI_API_KEY"),
        (("--mind", MIND, "--max-cost", 1), f"The price of {MIND} is not known"),
        (("--name", "../up"), "cannot be an experiment name"),
        (("--name", "base_the_ville_n8"), "is the name of a base town"),
    ],
)
def test_what_would_stop_it_later_stops_it_at_once(storage, cli, protocol, flags, complaint):
    outcome = cli("experiment", protocol(), *flags)
    assert outcome.code == 1
    assert complaint in outcome.err
    assert not storage.root.exists()


def test_the_bundled_default_says_just_what_an_empty_protocol_means(storage):
    bundled = read_source("default")
    plain, written = (
        prepare(storage, "x", source, Choices()) for source in (Source(bundled.path, {}), bundled)
    )
    assert spelt_out(written.protocol) == spelt_out(plain.protocol) | {"town": "base_the_ville_n15"}
    assert written.layout.slots[0].job == plain.layout.slots[0].job
    assert len({slot.origin.config.seed for slot in written.layout.slots}) == 10


def test_a_sweep_crosses_its_settings_on_the_same_seeds(storage, protocol):
    path = protocol({"sweep.town_settings.gossip": [True, False], "sweep.window": [100, 200]})
    slots = prepare(storage, "x", read_source(str(path)), Choices()).layout.slots
    assert [one.condition.label for slot in slots[::2] for one in slot.surveyed] == [
        f"gossip={gossip}, window={window}" for gossip in ("true", "false") for window in (100, 200)
    ]
    assert [slot.origin.config.settings.gossip for slot in slots] == [True] * 2 + [False] * 2
    assert len({(slot.number, slot.origin.config.seed) for slot in slots}) == 2


def test_a_flag_cannot_quietly_lose_to_a_sweep(storage, cli, protocol):
    path = protocol({"sweep.town_settings.gossip": [True, False]})
    assert "town_settings.gossip is swept" in cli("experiment", path, "--set", "gossip=false").err


def test_a_no_break_space_is_named(cli, tmp_path):
    (path := tmp_path / "p.toml").write_text("replicates\xa0= 2\n", encoding="utf-8")
    assert "That is a no-break space (U+00A0)" in cli("experiment", path).err


def test_an_estimate_gives_the_smallest_p_and_makes_nothing(storage, cli):
    ahead = cli("experiment", "--name", "x", "--replicates", 6, "--estimate", "--json").json
    assert (ahead["calls"], ahead["smallest_p"], ahead["smallest_p_holm"]) == (0, 1 / 32, 4 / 32)
    assert (
        "that takes 8 replicates"
        in cli("experiment", "--name", "x", "--replicates", 6, "--estimate").out
    )
    assert not storage.root.exists()


def test_a_record_of_a_newer_format_is_refused_unchanged(storage, cli):
    (path := storage.root / "x" / "experiment.json").parent.mkdir(parents=True)
    path.write_text(json.dumps({"format_version": 99}))
    assert "Upgrade netcog" in cli("experiment", "--name", "x").err
    assert json.loads(path.read_text()) == {"format_version": 99}


def targets_of(degrees, betweenness, seed=0, **rule):
    scores = (dict(zip("ABCDE", values, strict=True)) for values in (degrees, betweenness))
    return choose_targets(*scores, TargetRule(**rule), Key(seed, "", "", "", 0))


def test_equals_are_settled_by_lot_or_by_name():
    scores = ([3, 3, 2, 1, 0], [0, 0, 0.5, 0, 0])
    assert {targets_of(*scores, seed).by_role["hub"] for seed in range(20)} == {"A", "B"}
    by_name = targets_of(*scores, ties="name")
    assert by_name.by_role == {"hub": "A", "broker": "C", "placebo": "D"}
    assert by_name.notes == {"hub": "A, B tied for hub; A won by name."}


@pytest.mark.parametrize(("rule", "broker"), [("next", "B"), ("same", "A"), ("skip", None)])
def test_a_hub_who_is_the_broker_too(rule, broker):
    targets = targets_of([4, 2, 2, 1, 1], [0.6, 0.1, 0, 0, 0], hub_is_broker=rule)
    assert targets.by_role["broker"] == broker
    assert "A was both hub and broker" in targets.notes["broker"]


@given(*[st.lists(st.integers(0, 3), min_size=5, max_size=5)] * 2, st.integers(0, 99))
def test_the_roles_never_overlap_and_an_empty_one_is_explained(degrees, betweenness, seed):
    targets = targets_of(degrees, betweenness, seed)
    filled = [name for name in targets.by_role.values() if name]
    assert len(set(filled)) == len(filled)
    assert all(name or role in targets.notes for role, name in targets.by_role.items())
    hub = targets.by_role["hub"]
    assert degrees["ABCDE".index(hub)] == max(degrees) if any(degrees) else hub is None
