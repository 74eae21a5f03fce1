"""Importing Smallville's saved runs."""

import gzip
import io
import json
import shutil
import tarfile
import zipfile
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netcog.minds.factory import MindFactory
from netcog.minds.llm.mind import NotRecordedError
from netcog.store import eventlog
from netcog.store.runfile import RunFile
from netcog.store.smallville import archive
from netcog.store.smallville.frames import Frames
from support.runs import contents_of, hash_of, read_rows, talks_of
from support.saved_run import (
    ADA,
    ANN,
    BO,
    CY,
    DI,
    STEP,
    change,
    kept_by,
    memory_file,
    world_of,
    write,
)


def test_memories_conversations_plans_and_positions_come_over(cli, storage, saved):
    assert cli("import", saved, "run").code == 0
    (talk,) = talks_of(storage, "run")
    assert (talk.step, talk.speakers, talk.witnesses) == (3000, (ANN, BO), [CY])
    assert [line.agent for line in talk.utterances] == [ANN, BO]
    world = world_of(storage, "run")
    assert (world.state.step, world.now) == (STEP, datetime(2024, 3, 1, 10))
    ann = world.streams[ANN]
    assert ann.columns["importance"].tolist() == [7, 3, 3, 3, 3]
    assert [(m.step, m.origin, m.evidence, [c.kind for c in m.claims]) for m in ann.memories] == [
        (0, "history", (), ["bond"]),
        (3000, "talk", (), ["talked"]),
        (3004, "talk", (), ["talked"]),
        (3100, "reflection", (2,), ["talked"]),
        (3100, "reflection", (), []),
    ]
    assert world.streams[CY][1].claims == ann[2].claims
    assert [(b.description, b.place, f"{b.end:%H:%M}") for b in world.state.agents[ANN].agenda] == [
        ("knitting (purling)", "Dell:hut:bedroom", "10:30"),
        ("visiting the mill", "Dell:Mill:loft", "00:00"),
        ("sleeping", "Dell:hut:bedroom:bed", "04:00"),
    ]
    assert world.state.agents[ANN].until_reflection == 53
    with RunFile.open(storage.folder_of("run")) as file:
        xs = [eventlog.tile_at(file, ANN, step)[0] for step in range(STEP - 4, STEP + 2)]
    assert xs == [0, 0, 1, 2, 3, 3]


def test_earlier_steps_are_surveyed_but_not_forked(cli, storage, saved):
    cli("import", saved, "run")
    assert cli("survey", "run", "early", "--at", 2999).code == 0
    assert read_rows(storage.survey_dir("run") / "ground_truth/ground_truth_chats_2999.csv") == []
    for source in ("run@0", "run@3599", "dell-1@5"):
        refused = cli("run", "fork", "--from", source, "--steps", 1)
        assert refused.code == 1
        assert "step 3600" in refused.err
    cli("run", "run", "--steps", 40)
    assert cli("shock", "run", "isolate", ANN).code == 0
    cli("run", "run", "--steps", 20)
    cli("run", "fork", "--from", "run@3620", "--steps", 20)
    cli("shock", "fork", "isolate", ANN)
    cli("run", "fork", "--steps", 20)
    assert hash_of(storage, "fork") == hash_of(storage, "run")
    assert "Verified fork" in cli("replay", "fork").out


def test_reports_say_what_exposure_is_unknown(cli, storage, saved):
    cli("import", saved, "run")
    cli("survey", "run", "pre")
    folder = storage.survey_dir("run")
    exposures = read_rows(folder / "ground_truth/exposure_pre.csv")
    assert {(row["respondent"], row["node_a"], row["route"]) for row in exposures} >= {
        (CY, ANN, "saw"),
        (BO, CY, "told"),
        (ANN, ANN, "biography"),
    }
    assert cli("analyze", folder, "--permutations", 20).code == 0
    (labels,) = folder.rglob("*error_labels.csv")
    of_di = {row["label"] for row in read_rows(labels) if row["respondent"] == DI}
    assert of_di == {"exposure_unknown"}
    for report in ("report.html", "shock_aligned_evidence_note.md"):
        assert "imported from Smallville at step 3600" in (folder / report).read_text()


def test_a_conversation_under_way_is_logged_once_and_remembered(cli, storage, saved):
    said = [[CY, "Good morning."], [DI, "And to you."]]
    for name, other in ((CY, DI), (DI, CY)):
        change(memory_file(saved, name, "scratch.json"), chatting_with=other, chat=said)
    cli("run", "run", "--from", "dell-1", "--steps", 12)
    assert [len(t.utterances) for t in talks_of(storage, "run") if t.pairs[0] == (CY, DI)] == [2]
    chats = [m for m in world_of(storage, "run").streams[DI].memories if m.kind == "chat"]
    assert [m.triple[2] for m in chats] == [CY]


def test_other_step_lengths_keep_the_clock(cli, storage, saved):
    change(saved / "reverie/meta.json", sec_per_step=20, curr_time="March 1, 2024, 20:00:00")
    cli("import", saved, "run")
    status = cli("status", "run", "--json").json
    assert (status["step"], status["sim_time"]) == (7200, "2024-03-01 20:00:00")
    assert [talk.step for talk in talks_of(storage, "run")] == [3000]


def test_a_folder_in_storage_is_forked_and_never_changed(cli, storage, saved, monkeypatch):
    before = contents_of(saved)
    monkeypatch.setattr("sys.stdin", io.StringIO("dell-1\nrun\nrun 5\nfin\n"))
    assert "run is at step 3605" in cli("reverie").out
    assert cli("run", "new", "--from", "dell-1", "--steps", 5, "--estimate").code == 0
    assert cli("runs", "--json").json["smallville"] == ["dell-1"]
    for command in (
        ("delete", "dell-1", "--yes"),
        ("run", "dell-1", "--steps", 1),
        ("run", "dell-1", "--from", "run", "--steps", 1),
        ("survey", "dell-1", "pre"),
    ):
        assert "is a Smallville folder" in cli(*command).err
    assert "already exists" in cli("export", "run", saved).err
    assert contents_of(saved) == before


def test_vectors_are_bought_only_if_they_were_not_saved(cli, storage, saved):
    path = memory_file(saved, ANN, "associative_memory/embeddings.json")
    vector = [0.0] * 1535 + [0.5]
    write(path, {'a "key": [1]': [1.0], "key of this is blank": vector})
    assert "none kept" in cli("import", saved, "local").out
    assert "1 kept" in cli("import", saved, "ada", "--embedder", ADA).out
    with RunFile.open(storage.folder_of("ada")) as file:
        embedder = MindFactory(is_offline=True).embedder(ADA, file.book)
        assert np.array_equal(embedder.embed(["this is blank"])[0], np.array(vector) * 254)
        with pytest.raises(NotRecordedError, match="No embedding is recorded"):
            embedder.embed(["Di Eng is sleeping"])
    write(path, path.read_text()[:-20])
    assert str(path) in cli("import", saved, "cut", "--embedder", ADA).err


@pytest.mark.parametrize(
    "file",
    [
        "environment/3598.json",
        "movement/3599.json",
        "personas/Di Eng/bootstrap_memory/associative_memory/nodes.json",
    ],
)
def test_a_damaged_file_in_an_archive_is_named_and_leaves_no_run(cli, storage, saved, file):
    write(saved / file, (saved / file).read_text()[:-9])
    packed = shutil.make_archive(storage.root / "packed", "gztar", storage.root, "dell-1")
    error = cli("import", packed, "run").err
    assert f"{packed}/dell-1/{file}" in error
    assert "is not valid JSON" in error
    assert sorted(path.name for path in storage.root.iterdir()) == ["dell-1", "packed.tar.gz"]


@pytest.mark.parametrize("form", ["zip", "tar", "xztar"])
def test_an_archive_gives_the_same_run(cli, storage, saved, tmp_path, form):
    shutil.copytree(saved, tmp_path / "top/deep/dell-1")
    write(tmp_path / "top/__MACOSX/dell-1/reverie/meta.json", "junk")
    write(tmp_path / "top/deep/dell-1/movement/._3599.json", "junk")
    packed = shutil.make_archive(storage.root / "packed", form, tmp_path / "top")
    cli("import", saved, "plain")
    cli("import", packed, "unpacked")
    assert hash_of(storage, "unpacked") == hash_of(storage, "plain")


@pytest.mark.parametrize(
    ("name", "kind", "message"),
    [
        ("../out.json", tarfile.REGTYPE, "leads outside"),
        ("a\\..\\..\\out.json", tarfile.REGTYPE, "leads outside"),
        ("{tmp}/out.json", tarfile.REGTYPE, "leads outside"),
        ("out.json", tarfile.SYMTYPE, "is a link"),
        ("out.json", tarfile.LNKTYPE, "is a link"),
    ],
)
def test_an_archive_cannot_write_outside_its_target(cli, tmp_path, name, kind, message):
    member = tarfile.TarInfo(name.format(tmp=tmp_path))
    member.type, member.linkname = kind, str(tmp_path / "elsewhere")
    with tarfile.open(tmp_path / "bad.tar", "w") as tar:
        tar.addfile(member)
    assert message in cli("import", tmp_path / "bad.tar", "run").err
    assert [path.name for path in tmp_path.iterdir()] == ["bad.tar"]


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("MAX_ARCHIVE_MEGABYTES", "is larger than 0 MB"),
        ("MAX_UNPACKED_MEGABYTES", "unpacks to more than 0 MB"),
        ("MAX_FILE_MEGABYTES", "'a.json', of over 0 MB"),
        ("MAX_FILES", "more than 0 files"),
    ],
)
def test_an_archive_past_a_limit_is_refused(cli, tmp_path, monkeypatch, limit, message):
    with zipfile.ZipFile(tmp_path / "big.zip", "w") as zipped:
        zipped.writestr("a.json", "{}")
    monkeypatch.setattr(archive, limit, 0)
    assert message in cli("import", tmp_path / "big.zip", "run").err


@pytest.mark.parametrize("damage", ["cut", "garbled", "checksum"])
def test_a_tar_that_seems_to_end_well_is_refused(cli, storage, saved, damage):
    packed = Path(shutil.make_archive(storage.root / "packed", "tar", storage.root, "dell-1"))
    with tarfile.open(packed) as tar:
        last = tar.getmembers()[-1].offset
    whole = packed.read_bytes()
    damaged = {
        "cut": whole[: last + 100],
        "garbled": whole[:last] + b"?" * 200 + whole[last + 200 :],
        "checksum": gzip.compress(whole, compresslevel=0).replace(b"busy", b"bust", 1),
    }
    packed.write_bytes(damaged[damage])
    assert f"Cannot unpack {packed}" in cli("import", packed, "run").err


def test_a_damaged_step_can_be_done_without(cli, saved):
    write(path := saved / "movement/3599.json", "")
    assert "Or delete it" in cli("import", saved, "run").err
    path.unlink()
    write(saved / "environment/3600.json", "")
    assert "delete" not in cli("import", saved, "run").err


def test_signs_of_loss_are_noted(cli, saved):
    assert not cli("import", saved, "whole").err
    change(saved / "reverie/meta.json", persona_names=[ANN, BO, CY])
    change(memory_file(saved, BO, "scratch.json"), curr_time="March 1, 2024, 09:00:00")
    write(memory_file(saved, CY, "associative_memory/nodes.json"), {})
    nodes = memory_file(saved, ANN, "associative_memory/nodes.json")
    write(nodes, {"node_5": json.loads(nodes.read_text())["node_5"]})
    notes = cli("run", "fork", "--from", "dell-1", "--steps", 0).err
    assert f"personas/{DI} is left out" in notes
    assert "lacks 4 of its 5" in notes
    assert f"{CY} remembers nothing" in notes
    assert f"{BO} was saved at March 01, 2024, 09:00:00" in notes


@given(st.lists(st.tuples(st.integers(1, 3), st.integers(0, 2), st.integers(0, 2)), min_size=1))
def test_walks_give_back_every_position(sightings):
    frames, step, tiles = Frames(), 0, {}
    for gap, *tile in sightings:
        step += gap
        frames.place(ANN, step, tiles.setdefault(step, tuple(tile)))
    assert {step: frames.tile_at(ANN, step) for step in tiles} == tiles


def test_stanfords_saved_run(cli, storage, tmp_path, outside_data):
    packed = outside_data("smallville/storage/*.tar.gz")
    cli("import", packed, "july")
    memories, talks = kept_by(storage, "july")
    assert [len(one) for one in memories.values()] == [278, 139, 120]
    assert [(step, pair, len(lines)) for step, pair, lines in talks] == [
        (3575, ("Klaus Mueller", "Maria Lopez"), 2)
    ]
    cli("import", packed, "ada", "--embedder", ADA)
    with RunFile.open(storage.folder_of("ada")) as file:
        texts = [memory[2] for stream in memories.values() for memory in stream]
        assert MindFactory(is_offline=True).embedder(ADA, file.book).embed(texts).shape == (
            537,
            1536,
        )
    cli("export", "july", tmp_path / "out")
    cli("import", tmp_path / "out", "back")
    assert kept_by(storage, "back") == (memories, talks)
    assert "105 rows, 0 of them failed" in cli("survey", "july", "pre").out
    assert cli("run", "july", "--steps", 30, "--json").json["step"] == 4119
