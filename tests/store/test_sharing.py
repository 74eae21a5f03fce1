"""Forks keep one copy of their parent's large files, and are still whole by themselves."""

import stat
from pathlib import Path

import pytest

from netcog.store.storage import Storage
from netcog.store.transfer import pack, unpack
from netcog_analysis import load_wave

WAVE = "perception_survey_pre.csv"


@pytest.fixture
def forked(morning, cli):
    assert cli("run", "fork", "--from", "morning", "--steps", 0).code == 0
    return [morning.survey_dir(name) for name in ("morning", "fork")]


def test_a_large_file_is_shared_and_read_only_and_a_small_one_is_copied(forked):
    parent, fork = forked
    assert (fork / WAVE).samefile(parent / WAVE)
    assert not (fork / WAVE).stat().st_mode & stat.S_IWUSR
    edges = "ground_truth/background_social_edges.csv"
    assert not (fork / edges).samefile(parent / edges)


@pytest.mark.parametrize(("deleted", "kept"), [("morning", "fork"), ("fork", "morning")])
def test_deleting_one_harms_no_other(forked, morning, cli, deleted, kept):
    whole = (forked[0] / WAVE).read_bytes()
    assert cli("delete", deleted, "--yes").code == 0
    assert (morning.survey_dir(kept) / WAVE).read_bytes() == whole


def test_a_wave_that_is_taken_anew_leaves_the_others_as_they_were(forked, cli):
    parent, fork = forked
    (fork / WAVE).unlink()
    assert cli("survey", "fork", "pre", "--instruments", "self_position").code == 0
    assert (len(load_wave(fork, "pre")), len(load_wave(parent, "pre"))) == (15, 13_305)


def test_runs_that_travel_together_still_share(forked, morning, tmp_path):
    elsewhere, runs = Storage(tmp_path / "elsewhere"), ["morning", "fork"]
    unpack(elsewhere, pack(morning, runs), runs)
    parent, fork = (elsewhere.survey_dir(name) / WAVE for name in runs)
    assert fork.samefile(parent)
    assert fork.read_bytes() == (forked[0] / WAVE).read_bytes()


def test_a_disk_without_hard_links_gets_copies(morning, cli, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    assert cli("run", "fork", "--from", "morning", "--steps", 0).code == 0
    assert len(load_wave(morning.survey_dir("fork"), "pre")) == 13_305
