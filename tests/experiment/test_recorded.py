"""The study of a real language model that ships with netcog."""

import html
import shutil
import tarfile

import pytest

from netcog.experiment.execution import messages
from netcog.experiment.recorded import ARCHIVE, unpack_recorded
from support.runs import N3, read_rows

RUNS = [f"recorded-r01-{part}" for part in ("burn-in", "control", "hub")]


def test_the_archive_is_small_and_names_no_server():
    assert ARCHIVE.stat().st_size < 3_000_000
    with tarfile.open(ARCHIVE) as archive:
        assert {name.partition("/")[0] for name in archive.getnames()} == {"recorded", *RUNS}
        assert not any(b"127.0.0.1" in archive.extractfile(one).read() for one in archive)


def test_the_demo_reports_it_as_one_town_of_a_small_model_with_no_server(storage, cli):
    outcome = cli("demo", "--recorded")
    assert outcome.code == 0, outcome.err
    report = storage.root / "recorded" / "report.html"
    assert str(report) in outcome.out
    page = html.unescape(report.read_text())
    assert "One town of a small model" in page
    assert "too few replicates" in page
    rows = read_rows(report.with_name("replicates.csv"))
    assert {(row["mind"], row["contrast"]) for row in rows} == {
        ("openai:SmolLM3-3B", "hub-control")
    }


def test_unpacking_again_keeps_the_users_work_even_under_a_later_engine(storage, monkeypatch):
    unpack_recorded(storage)
    (notes := storage.root / RUNS[0] / "notes.txt").write_text("mine")
    shutil.rmtree(storage.root / RUNS[2])
    later = {**messages.versions(), "engine": "99", "prompts": "other"}
    monkeypatch.setattr(messages, "versions", lambda: later)
    assert unpack_recorded(storage).pending() == []
    assert notes.read_text() == "mine"
    assert storage.has_run(RUNS[2])


@pytest.mark.parametrize("name", ["recorded", RUNS[1]])
def test_a_users_run_of_the_same_name_is_left_alone(storage, cli, name):
    assert cli("run", name, "--from", N3, "--steps", 0).code == 0
    outcome = cli("demo", "--recorded")
    assert outcome.code == 1
    assert f"'{name}' already exists" in outcome.err
    assert [one for one in {"recorded", *RUNS} if (storage.root / one).exists()] == [name]


def test_a_missing_wave_is_not_asked_of_a_model(storage, cli):
    unpack_recorded(storage)
    shutil.rmtree(storage.survey_dir(RUNS[2]))
    outcome = cli("demo", "--recorded")
    assert outcome.code == 1
    assert "netcog delete recorded" in outcome.err


def test_it_takes_no_option_that_would_change_the_study(storage, cli):
    outcome = cli("demo", "--recorded", "--seed", 3)
    assert outcome.code == 2
    assert not (storage.root / "recorded").exists()
