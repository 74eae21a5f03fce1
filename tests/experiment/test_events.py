"""A protocol's events are laid out, and gone through, before anything runs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from netcog.experiment.execution.scripts import Survey, TimedAct
from netcog.experiment.preparing import prepare
from netcog.experiment.protocols.reading import Source, read_source
from netcog.experiment.protocols.schema import Replicated
from netcog.minds.settings import Choices
from netcog.store.storage import user_assets
from netcog.town.sources.bases import load_base
from netcog_analysis.base.errors import NetcogError
from support.runs import N8

MARIA, CAFE = "Maria Lopez", "Hobbs Cafe"
TELL = {"tell": "The mill has been sold", "to": MARIA}
PARTY = {"gather": "a party", "host": MARIA, "place": CAFE, "time": "17:00"}
PLAIN = {"town": N8, "replicates": 1, "burn_in": 360, "primary_outcome": "knows_news"}


@pytest.fixture
def lay_out(storage, tmp_path):
    def call(own=(), common=(TELL,), **changes):
        document = PLAIN | {"event": list(common), "arm": {"mine": {"event": list(own)}}} | changes
        return prepare(storage, "x", Source(tmp_path / "x.toml", document), Choices()).layout

    return call


@pytest.mark.parametrize(
    ("own", "complaint"),
    [
        ([{"at": 400}], "mine, event 1: an event has exactly one of"),
        ([{"close": CAFE, "remove": MARIA}], "exactly one of"),
        ([{"tell": "Hello there"}], "tell needs to"),
        ([{"close": CAFE, "label": "x"}], "label does not go with close"),
        ([{"close": CAFE, "at": True}], "give a step"),
        ([{"close": CAFE, "at": "teatime"}], "arm mine, event 1: Cannot read the time 'teatime'"),
        ([{"close": CAFE, "at": "08:30"}], r"step 180 \(day 1 08:30\) is before the arms part"),
        ([{"close": CAFE, "at": "day 3 09:00"}], "is not before the last wave, at step 720"),
        ([{"close": "Hobs Cafe"}], "Hobbs Cafe"),
        ([{"remove": "Maria Lopes"}], "Did you mean 'Maria Lopez'"),
        ([{"remove": "someone of group 1"}], "has no group 'group 1'"),
        ([{"reopen": CAFE}], "arm mine: at step 360, Hobbs Cafe is not closed"),
        ([{"close": CAFE}, {"close": CAFE, "at": 400}], "at step 400, Hobbs Cafe is closed alr"),
        ([{"release": True}], "nobody is isolated"),
        ([{"isolate": "hub"}, {"isolate": "Hub"}], "hub is isolated already"),
        ([PARTY | {"at": 400}, {"remove": MARIA}], "Maria Lopez has been removed"),
        ([PARTY | {"time": "day 1 08:30"}], "is not after the town's time"),
        ([PARTY, PARTY], "the label 'gathering' is another story's"),
        ([{"announce": "/nowhere/scenario.toml"}], "scenario.toml"),
    ],
)
def test_an_event_that_could_not_be_done_is_refused(lay_out, own, complaint):
    with pytest.raises(NetcogError, match=complaint):
        lay_out(own)


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"primary_outcome": "knows_new"}, "Did you mean 'knows_news'"),
        ({"primary_outcome": "present_news"}, "unknown primary_outcome"),
        ({"primary_outcome": "mean_stance"}, "unknown primary_outcome"),
        ({"primary_outcome": "claims_news", "instruments": "micro_tie"}, "the instrument news"),
        ({"common": [TELL | {"to": "hub", "at": 100}]}, "the hub is chosen from the burn-in"),
        ({"burn_in": 0, "own": [{"isolate": "broker"}]}, "the broker is chosen from the burn-in"),
        ({"burn_in": 0, "instruments": "all"}, "or leave out micro_tie_recent"),
        ({"post_waves": ["2 dys"]}, "cannot read '2 dys' as a length of time"),
        ({"scenario": "s.toml"}, "give town or scenario, not both"),
    ],
)
def test_a_design_that_could_not_be_measured_is_refused(lay_out, changes, complaint):
    with pytest.raises(NetcogError, match=complaint):
        lay_out(**changes)


def test_events_fall_into_the_burn_in_or_the_arms_after_the_wave_of_their_step(lay_out):
    common = [{"close": CAFE, "at": "day 1 09:30"}, TELL | {"at": 5}]
    own = [{"reopen": CAFE, "at": 540}, {"remove": "hub"}]
    [slot] = lay_out(own, common, post_waves=["30 min", "1 hour"]).slots
    done = {
        script.arm: [
            (one.step, one.wave if isinstance(one, Survey) else one.act.kind)
            for one in script.actions
        ]
        for script in slot.job.scripts
    }
    first, last = (540, "post180"), (720, "post360")
    assert done == {
        "": [(5, "tell"), (360, "pre")],
        "control": [first, (540, "close"), last],
        "mine": [(360, "remove"), first, (540, "close"), (540, "reopen"), last],
    }


def test_a_story_has_one_label_in_all_arms_and_every_wave_asks_of_it(lay_out):
    other = {"tell": "The ferry is late", "to": "all"}
    arms = {"one": {"event": [other]}, "two": {"event": [TELL, other]}}
    [slot] = lay_out(common=(), arm=arms).slots
    actions = [one for script in slot.job.scripts for one in script.actions]
    assert [one.act.label for one in actions if isinstance(one, TimedAct)] == [
        "news",
        "news2",
        "news",
    ]
    asked = [one.request.statements for one in actions if isinstance(one, Survey)]
    assert asked == [{"news": other["tell"], "news2": TELL["tell"]}] * 4


def test_someone_is_drawn_anew_for_each_replicate_and_is_the_same_throughout(lay_out):
    common = [TELL | {"to": "Someone", "at": 0}]
    slots = lay_out([{"remove": "someone"}], common, replicates=8).slots
    told = [slot.job.root.actions[0].act.to for slot in slots]
    assert told == [(slot.job.scripts[-1].actions[0].act.name,) for slot in slots]
    assert len(set(told)) > 2


@given(st.integers(0, 50), st.integers(0, 99), st.integers(1, 999))
def test_a_length_of_time_is_so_many_steps(days, hours, minutes):
    protocol = Replicated(burn_in=f"{days} Days {hours}h  {minutes} min")
    assert protocol.burn_in == ((days * 24 + hours) * 60 + minutes) * 6


def test_the_papers_stories_are_nowhere_in_the_town_but_with_their_sources(storage):
    slots = prepare(storage, "x", read_source("paper"), Choices()).layout.slots
    assert len({slot.origin.config.seed for slot in slots}) == 10
    town = slots[0].origin.town
    assert town == load_base("base_the_ville_n25", user_assets())
    known = [one.persona.biography for one in town.residents] + [one.text for one in town.history]
    assert not [text for text in known if "birthday" in text or "school board" in text]


def test_a_script_takes_the_prompts_commands(storage, tmp_path):
    (tmp_path / "rent cap.toml").write_text(
        'title = "Rent cap"\n[[group]]\nname = "Renters"\nshare = 1\nstake = 1\n'
    )
    lines = [
        f'tell "{MARIA}" "The mill has been sold" --label mill',
        "run 5",
        f'gather "{MARIA}" "a party" --place "{CAFE}" --time 17:00',
        f"Shock Close {CAFE}",
        f"shock remove {MARIA}",
    ]

    def script_of(lines):
        (path := tmp_path / "s.toml").write_text(f"[[run]]\nname='a'\nsource='{N8}'\ndo={lines!r}")
        return prepare(storage, "x", read_source(str(path)), Choices()).layout.slots[0].job.root

    done = [(one.step, one.act.kind) for one in script_of(lines).actions]
    assert done == [(0, "tell"), (5, "gather"), (5, "close"), (5, "remove")]
    with pytest.raises(NetcogError, match="run 'a': at step 5, Maria Lopez has been removed"):
        script_of([*lines, lines[0]])
    with pytest.raises(NetcogError, match="there is no news to ask about"):
        script_of(["survey early --instruments news", *lines])
    # The file is found beside the protocol, and is then held against this town.
    with pytest.raises(NetcogError, match=r"Nobody in this town is in the policy's groups \(Rent"):
        script_of(['announce "rent cap.toml"'])


def test_a_script_knows_what_its_source_was_given_and_can_be_run_again(storage, cli, tmp_path):
    cli("run", "old", "--from", N8, "--steps", 3)
    cli("shock", "old", "close", CAFE)
    lines = [f"shock reopen {CAFE}", f"shock remove {MARIA}", "run 2"]
    (path := tmp_path / "s.toml").write_text(f"[[run]]\nname='new'\nsource='old'\ndo={lines!r}")
    assert [cli("experiment", path, "--jobs", 1).code for _ in range(2)] == [0, 0]
    assert "has been removed" in cli("tell", "new", MARIA, "Come back").err
