"""Experiments whose arms differ by events, from the protocol to the report."""

import html
import re
import shutil
from collections import defaultdict

import pytest

from netcog.core import registry
from netcog.engine.journal import ACTS, EventKind
from netcog.experiment.coordinator import run_experiment
from netcog.experiment.preparing import prepare
from netcog.experiment.protocols.reading import read_source
from netcog.minds.settings import Choices
from netcog.store import eventlog
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.output import write_text
from netcog_analysis.base.results import Outputs
from netcog_analysis.present.experiment import report
from support.experiments import tables_of
from support.runs import read_rows
from support.spreading import opinions_of, stories_of

SCENARIO = """
title = "A cap on rents"
group = [{name = "Renters", share = 1, stake = 1}, {name = "Landlords", share = 1, stake = -1}]
"""
PROTOCOL = """
scenario = "rents.toml"
generate = {agents = 8, extraverted = 1}
replicates = 2
burn_in = "1 hour"
post_waves = ["90 minutes"]
primary_outcome = "knows_mill"
instruments = ["news", "acquaintance", "micro_tie_interaction"]
wave.diagnostics = false
town_settings.opinions = "mind"

[[arm.told.event]]
tell = "The <b>mill</b> has been sold to strangers"
to = ["someone of group 1", "Renters"]
label = "mill"

[[arm.told.event]]
at = "day 1 09:30"
remove = "hub"

[[arm.told.event]]
at = 600
announce = "rents.toml"
to = "Renters"
"""


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("what_if")
    (folder / "rents.toml").write_text(SCENARIO)
    (folder / "w.toml").write_text(PROTOCOL)
    storage = Storage.at(folder / "storage")
    with pytest.MonkeyPatch.context() as patch:
        # Laying the figures out and rendering them would take longer than all the rest.
        patch.setattr(report, "save", lambda _, images: write_text(images[-1], "") or Outputs())
        source = read_source(str(folder / "w.toml"))
        summary = run_experiment(prepare(storage, "w", source, Choices()))
    assert not summary.failed
    return storage


@pytest.fixture
def copy(made, storage, tmp_path, tables_only):
    """The protocol and its scenario have moved, too."""
    shutil.copytree(made.root.parent, tmp_path, dirs_exist_ok=True)
    return tmp_path / "w.toml"


def events_of(storage, run, *kinds):
    with RunFile.open(storage.folder_of(run)) as file:
        return eventlog.events(file, *kinds, until=10**6)


def test_each_event_is_done_once_at_its_step_to_whom_it_means(made):
    assert not events_of(made, "w-r01-control", *ACTS)
    told, removal, policy = events_of(made, "w-r01-told", *ACTS)
    assert [(one.step, one.kind) for one in (told, removal, policy)] == [
        (360, "tell"),
        (540, "remove"),
        (600, "announce"),
    ]
    with RunFile.open(made.folder_of("w-r01-burn-in")) as file:
        groups = {one.persona.name: one.persona.group for one in file.town.residents}
        pairs = eventlog.count_by_pair(eventlog.conversations(file, until=360))
    degrees = {name: sum(name in pair for pair in pairs) for name in groups}
    assert degrees[removal.agent] == max(degrees.values())
    [landlord] = (name for name in told.data["to"] if groups[name] == "Landlords")
    assert landlord != removal.agent
    notes = read_rows(made.root / "w" / "replicate_status.csv")[0]["notes"]
    assert f"'someone of Landlords' was {landlord}." in notes


def test_the_tables_agree_with_the_log(made):
    levels = defaultdict(list)
    for row in read_rows(made.root / "w" / "arms_by_replicate.csv"):
        levels[row["arm"], row["wave"], row["outcome"]].append(row["value"] and float(row["value"]))
    known, moods = [], []
    for run in ("w-r01-told", "w-r02-told"):
        opinions = opinions_of(made, run)
        known.append(len(stories_of(made, run)["mill"].hearings.keys() & opinions.keys()) / 7)
        moods.append(sum(one.mood for one in opinions.values()) / 7)
    assert levels["told", "post", "knows_mill"] == pytest.approx(known)
    assert levels["told", "post", "mean_mood"] == pytest.approx(moods, abs=1e-5)
    assert levels["told", "pre", "knows_mill"] == levels["control", "post", "knows_mill"] == [0, 0]
    assert levels["control", "post", "claims_mill"] == [0, 0]  # It was asked.
    assert levels["control", "post", "mean_stance"] == ["", ""]

    tests = {row["outcome"]: row for row in read_rows(made.root / "w" / "contrasts.csv")}
    assert float(tests["knows_mill"]["estimate"]) == pytest.approx(sum(known) / 2)
    assert [name for name, row in tests.items() if row["is_primary"] == "1"] == ["knows_mill"]
    assert {"talk_d_prime", "talk_mcc", "mutual_acquaintance"} < tests.keys()

    drawn = read_rows(made.root / "w" / "figures" / "experiment_arms.csv")
    curve = [row for row in drawn if (row["arm"], row["outcome"]) == ("told", "knows_mill")]
    assert (curve[0]["steps_after"], curve[-1]["steps_after"]) == ("0", "540")
    assert float(curve[-1]["mean"]) == pytest.approx(sum(known) / 2, abs=1e-5)


def test_whatever_is_measured_can_be_primary(made, copy, storage):
    measured = {row["outcome"] for row in read_rows(made.root / "w" / "contrasts.csv")}
    copy.write_text(PROTOCOL.replace('"knows_mill"', '"?"'))
    with pytest.raises(NetcogError, match="choose from") as refusal:
        prepare(storage, "other", read_source(str(copy)), Choices())
    listed = re.findall(r"\w+", str(refusal.value).partition("choose from")[2])
    assert measured < {*listed, *registry.of_kind("outcome")}


@pytest.mark.parametrize(
    ("outcome", "opinions", "fix"),
    [("stance_renters", "mind", "two arms that announce"), ("mean_mood", "auto", "Put opinions")],
)
def test_an_outcome_that_the_control_cannot_have_is_refused(copy, cli, outcome, opinions, fix):
    copy.write_text(PROTOCOL.replace("knows_mill", outcome).replace('"mind"', f'"{opinions}"'))
    assert fix in cli("experiment", copy, "--name", "other").err


def test_the_report_compares_scenarios_and_its_quotes_lead_to_the_log(made):
    page = (made.root / "w" / "report.html").read_text()
    for words in ("how do the scenarios compare?", "It does not forecast", "Mind: rules."):
        assert words in page
    assert "perceptions" not in page
    assert "<b>mill" not in page
    spoken = {one.id: one for one in events_of(made, "w-r01-told", EventKind.UTTERANCE)}
    quotes = re.findall(r'<blockquote><p>“(.*)”</p>\n.*href="#(\S+)".*href="(\S+)"', page)
    assert quotes
    for text, anchor, address in quotes:
        line = spoken[int(address.partition("/runs/w-r01-told/log/?event=")[2])]
        assert html.unescape(text) == line.data["text"]
        assert f'id="{anchor}"><small>Event {line.id}, step {line.step}, {line.agent}:' in page


def test_it_goes_on_to_the_same_tables_unless_the_scenario_has_changed(made, copy, storage, cli):
    (copy.parent / "rents.toml").write_text(SCENARIO.replace("stake = -1", "stake = -0.5"))
    finished = cli("experiment", copy)
    assert (finished.code, "a change in the scenario's policy" in finished.err) == (1, True)
    storage.delete("w-r02-told")
    assert "a change in the scenario's policy" in cli("experiment", copy).err
    (copy.parent / "rents.toml").write_text(SCENARIO)

    # As after a crash between two events.
    assert cli("run", "w-r02-told", "--from", "w-r02-burn-in", "--steps", 0).code == 0
    [told] = events_of(made, "w-r02-told", EventKind.TELL)
    assert (
        cli("tell", "w-r02-told", *told.data["to"], told.data["text"], "--label", "mill").code == 0
    )
    assert cli("experiment", copy, "--jobs", 1).code == 0
    assert tables_of(storage, "w") == tables_of(made, "w")


def test_an_act_that_the_protocol_does_not_have_is_noticed(copy, storage, cli):
    storage.delete("w-r02-control")
    cli("run", "w-r02-control", "--from", "w-r02-burn-in", "--steps", 0)
    cli("tell", "w-r02-control", "--all", "Something else entirely")
    assert "'w-r02-control' was stepped or shocked by hand" in cli("experiment", copy).err


def test_an_ablation_needs_no_burn_in_and_works_on_sampled_waves(
    storage, cli, protocol, tables_only
):
    changes = {"burn_in": 0, "post_waves": [500], "replicates": 1, "primary_outcome": "talk_mcc"}
    changes |= {"arms": None, "instruments": None, "wave.sample_respondents": 6}
    path = protocol(changes | {"arm.blind.town_settings.observation": False})
    outcome = cli("experiment", path, "--jobs", 1)
    assert "The waves were sampled" in outcome.out
    assert events_of(storage, "small-r01-control", EventKind.WITNESS)
    [test] = (
        r for r in read_rows(storage.root / "small" / "contrasts.csv") if r["is_primary"] == "1"
    )
    assert test["contrast"] == "blind-control"
    assert float(test["estimate"]) < 0
