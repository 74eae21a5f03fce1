import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import PosixPath

import pytest

import netcog
from netcog import NetcogError
from netcog.store.storage import Storage
from netcog.survey.request import WaveRequest
from netcog.survey.runner import survey_run
from netcog_analysis.base import scratch
from support.experiments import write_protocol
from support.mock_endpoint import MIND
from support.runs import N3, NETCOG, contents_of, in_subprocess, query

SMALL = ("--instruments", "self_position")


def execute(storage, sql):
    with closing(sqlite3.connect(storage.root / "morning/run.sqlite")) as connection, connection:
        return connection.execute(sql).fetchall()


def test_any_command_finishes_a_wave_that_lacks_only_its_digest(morning, cli):
    whole = query(morning, "morning", "SELECT * FROM waves")
    execute(morning, "UPDATE waves SET digest = NULL")
    assert cli("status", "morning", "--json").json["waves"] == {"pre": 1800}
    assert execute(morning, "SELECT * FROM waves") == whole


def test_the_same_command_finishes_it_and_another_does_not_replace_it(morning, cli):
    cli("survey", "morning", "w", *SMALL)
    files = contents_of(morning.survey_dir("morning"))
    execute(morning, "UPDATE waves SET digest = NULL WHERE name = 'w'")
    assert "already has a wave" in cli("survey", "morning", "w", "--mind", "random").err
    assert cli("survey", "morning", "w", *SMALL).code == 0
    assert contents_of(morning.survey_dir("morning")) == files


def test_a_free_wave_that_an_earlier_release_stranded_is_taken_again(morning, cli):
    cli("survey", "morning", "w", *SMALL)
    execute(morning, "DELETE FROM waves WHERE name = 'w'")
    assert cli("survey", "morning", "w", *SMALL).code == 0
    assert "w" in cli("status", "morning", "--json").json["waves"]


def test_paid_answers_that_the_run_file_lacks_are_never_overwritten(morning, cli, endpoint):
    cli("survey", "morning", "w", *SMALL, "--mind", MIND)
    execute(morning, "DELETE FROM waves WHERE name = 'w'")
    assert "already has a wave" in cli("survey", "morning", "w", *SMALL).err


def test_a_run_is_not_deleted_while_it_is_surveyed(morning, cli):
    refusals = set()

    def try_to_delete(done, total):
        if done in (1, total):
            refusals.add(cli("delete", "morning", "--yes").err)

    request = WaveRequest(instruments=["self_position"])
    survey_run(morning, "morning", "w", request, on_progress=try_to_delete)
    (refusal,) = refusals
    assert "is being surveyed" in refusal
    assert cli("delete", "morning", "--yes").code == 0
    assert not any(morning.root.iterdir())


def test_the_remnant_of_a_deleted_run_can_be_deleted_and_no_other_folder(storage, cli):
    (storage.root / "gone/survey").mkdir(parents=True)
    (storage.root / "mine/notes").mkdir(parents=True)
    (storage.root / "repo/.git").mkdir(parents=True)
    (storage.root / "theirs/survey").mkdir(parents=True)
    (storage.root / "theirs/survey/perception_survey_a.csv").touch()
    kept = ["mine", "repo", "theirs"]
    assert [cli("delete", name, "--yes").code for name in ("gone", *kept)] == [0, 1, 1, 1]
    assert sorted(path.name for path in storage.root.iterdir()) == kept


def test_only_abandoned_scratch_is_swept(tmp_path):
    leave = "import os, sys; from netcog_analysis.base.scratch import Path, new_folder\n"
    leave += "with new_folder(Path(sys.argv[1])): os._exit(0)"
    subprocess.run([sys.executable, "-c", leave, tmp_path / "never"], check=True)
    assert len([*tmp_path.iterdir()]) == 1
    ownerless, fresh, stale = (
        tmp_path / f".{owner}{32 * 'a'}.part" for owner in ("", "00000000-1-", "00000000-2-")
    )
    for folder in (ownerless, fresh, stale, users := tmp_path / ".notes.part"):
        folder.mkdir()
    os.utime(stale, (0, 0))
    with scratch.scratch_path(tmp_path) as live:
        live.touch()
        Storage.at(tmp_path)
        assert {*tmp_path.iterdir()} == {live, fresh, users}


@pytest.mark.parametrize("keeps_header", [False, True])
@pytest.mark.parametrize(
    "file",
    [
        "perception_survey_pre.csv",
        "ground_truth/ground_truth_edges_1800.csv",
        "ground_truth/background_social_edges.csv",
    ],
)
def test_an_emptied_input_is_refused_and_changes_nothing(morning, cli, file, keeps_header):
    path = morning.survey_dir("morning") / file
    path.write_text(path.read_text().splitlines(keepends=True)[0] if keeps_header else "")
    before = contents_of(morning.survey_dir("morning"))
    outcome = cli("analyze", "morning", "--permutations", 0)
    assert outcome.code == 1
    assert path.name in outcome.err
    assert "Restore the file" in outcome.err
    assert contents_of(morning.survey_dir("morning")) == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda data, at: data[: at - at % 4096] + bytes(4096) + data[at - at % 4096 + 4096 :],
        lambda data, at: data[:at] + b"\xff" * 12 + data[at + 12 :],
    ],
)
@pytest.mark.parametrize("command", ["run morning --steps 50", "survey morning w"])
def test_a_damaged_log_is_found_before_anything_is_paid(morning, cli, endpoint, damage, command):
    ((text,),) = execute(morning, "SELECT data FROM events WHERE kind = 'walk' LIMIT 1 OFFSET 40")
    path = morning.root / "morning/run.sqlite"
    data = path.read_bytes()
    path.write_bytes(damage(data, data.index(text.encode())))
    outcome = cli(*command.split(), "--mind", MIND)
    assert "run.sqlite is damaged" in outcome.err
    assert (outcome.code, endpoint.calls) == (1, [])


def test_whole_survey_files_are_analysed_beside_a_damaged_run_file(storage, cli):
    cli("run", "a", "--from", N3, "--steps", 30)
    cli("survey", "a", "w", *SMALL)
    os.truncate(storage.root / "a/run.sqlite", 20_000)
    outcome = cli("analyze", "a", "--permutations", 0)
    assert outcome.code == 0
    assert "is damaged" in outcome.err


def test_a_network_share_is_named_as_the_cause(storage, monkeypatch):
    monkeypatch.setattr(PosixPath, "as_uri", lambda path: f"file://server{path}")
    with pytest.raises(NetcogError, match="on a network share"):
        netcog.start_run("a", N3)


def test_many_jobs_fit_under_a_low_limit_of_open_files(storage, endpoint, tmp_path):
    changes = {"town": N3, "burn_in": 5, "post_waves": [5], "arms": ["control", "sham"]}
    changes |= {"primary_outcome": "true_recent_ties", "survey_minds": [MIND]}
    command = [*NETCOG, "experiment", write_protocol(tmp_path, changes)]
    endpoint.delay = lambda call: 0.02
    limited = ["sh", "-c", 'ulimit -n 56 && exec "$@"', "sh"]
    outcome = in_subprocess([*limited, *command, "--jobs", 2, "--concurrency", 32])
    assert outcome.code == 0, outcome.err


def test_control_characters_are_spelt_out_in_every_result(storage, cli):
    cli("run", "a", "--from", N3, "--steps", 0)
    cli("tell", "a", "Klaus Mueller", "The bridge \x1b[31mis \x9b shut.", "--label", "bridge")
    cli("run", "a", "--steps", 30)
    cli("survey", "a", "w", "--instruments", "news")
    assert cli("analyze", "a", "--permutations", 0).code == 0
    files = contents_of(storage.survey_dir("a"))
    texts = {path.name: data.decode() for path, data in files.items() if ".json" not in path.name}
    assert [name for name, text in texts.items() if {"\x1b", "\x9b"} & set(text)] == []
    for name in ("stories.csv", "report.html"):
        assert r"bridge \x1b[31mis \x9b shut" in texts[name]
