"""What users stored with any release opens whole, steps on and is analysed.

If one of these fails, mend the reader or add a migration. The archives stay as they are.
"""

import json
import tarfile
from copy import deepcopy
from functools import partial
from importlib.metadata import version

import pytest

import netcog
import netcog_analysis
from netcog.cli import experimenting
from support.runs import read_rows
from support.stored import (
    ARCHIVES,
    EXPECTED,
    contents_of_others,
    contents_of_run,
    contents_of_scenario,
    contents_of_town,
)

RELEASES = sorted(path.name for path in ARCHIVES.glob("*.tar.xz"))


@pytest.fixture(params=RELEASES)
def expected(request, tmp_path, storage, assets):
    """Unpacks a release's files to where `storage` and `assets` point."""
    with tarfile.open(ARCHIVES / request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    return json.loads((tmp_path / EXPECTED).read_text(encoding="utf-8"))


def as_far_as(expected, found):
    """`found`, without the keys that later releases have added."""
    if isinstance(expected, dict):
        return {key: as_far_as(expected[key], found[key]) for key in expected if key in found}
    if isinstance(expected, list) and len(expected) == len(found):
        return list(map(as_far_as, expected, found))
    return found


def test_each_release_has_an_archive():
    """A version in development has none yet, and its archive is made when it is released."""
    archived = {path.name.removesuffix(".tar.xz") for path in ARCHIVES.glob("*.tar.xz")}
    assert "0.1.0" in archived
    assert (version("netcog") in archived) != (".dev" in version("netcog"))


@pytest.mark.parametrize("expected", RELEASES[:1], indirect=True, ids=str)
def test_a_run_from_before_recall_keeps_the_checklist_and_says_why_it_does_not_replay(
    expected, storage, cli
):
    assert cli("survey", "study", "later", "--json").json["tie_form"] == "checklist"
    assert "made with engine 2" in cli("replay", "paid").err


def test_runs_towns_and_the_scenario_open_whole(expected, storage, assets, tmp_path):
    found = {
        "runs": {name: contents_of_run(storage, name) for name in storage.run_names()},
        "towns": {name: contents_of_town(name, assets) for name in expected["towns"]},
        "scenario": contents_of_scenario(tmp_path / "rents.scenario.toml"),
    }
    if "others" in expected:
        found["others"] = contents_of_others(storage, tmp_path)
    assert as_far_as(expected, found) == expected


@pytest.mark.parametrize("expected", RELEASES[1:], indirect=True, ids=str)
def test_each_system_goes_on_from_its_stored_state(expected, storage, cli, caplog):
    for name in ("systems", "team"):
        with netcog.open_run(name) as run:
            before = deepcopy(run._writer().world.state.measures)
            run.step(720)
            after = run._writer().world.state.measures
        assert after != before
    assert after["teams"]["solved"] > before["teams"]["solved"] > 0
    assert "no longer has the saved state" not in caplog.text


def test_a_run_steps_on_forks_and_is_analysed(expected, storage):
    before = expected["runs"]["study"]
    with netcog.open_run("study") as run:
        run.step(360)
        run.survey("earlier", at=500, instruments="self_position")
    after = contents_of_run(storage, "study")
    assert after["step"] == before["step"] + 360
    assert (after["isolated"], after["closed"]) == (before["isolated"], before["closed"])
    for name, memories in before["memories"].items():
        assert after["memories"][name][: len(memories)] == memories
    assert after["memories"] != before["memories"]

    with netcog.start_run("control", "study@900") as fork:
        assert fork.status()["removed"] == [] != before["removed"]
    written = {path.name for path in netcog_analysis.analyze(run.survey_dir, permutations=0).files}
    assert {"report.html", "scores_ties.csv"} <= written


def test_a_paid_run_goes_on_and_keeps_its_prices(expected, cli, endpoint):
    before = expected["runs"]["paid"]
    after = cli("run", "paid", "--steps", 60, "--json").json
    assert after["model_calls"] == before["model_calls"] + len(endpoint.calls)
    assert after["cost_usd"] > before["cost_usd"] > 0


def test_an_experiment_is_held_to_its_record_and_scored_again(expected, storage, cli, monkeypatch):
    quick = partial(experimenting.run_experiment, with_report=False)
    monkeypatch.setattr(experimenting, "run_experiment", quick)
    stored = read_rows(table := storage.root / "trial" / "replicates.csv")
    table.unlink()
    outcome = cli("experiment", storage.root.parent / "trial.toml")  # Its scenario has moved.
    assert (outcome.code, "1 of 1 were finished already" in outcome.err) == (0, True), outcome.err
    again = [as_far_as(stored[0], row) for row in read_rows(table)]
    assert [row for row in stored if row not in again] == []
