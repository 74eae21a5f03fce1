"""Writing runs in Smallville's formats, and reading them back."""

import json

import pytest

from netcog.cli.scripts.compress import compress_sim_storage
from netcog.store import eventlog, spread
from netcog.store.creation import start_run
from netcog.store.live import LiveRun
from netcog.store.runfile import RunFile
from support.runs import N3
from support.saved_run import (
    ANN,
    BO,
    CY,
    DI,
    ROSTER,
    STEP,
    change,
    kept_by,
    memory_file,
    world_of,
)


@pytest.mark.parametrize("steps_since", [0, 6])
def test_someone_removed_stays_so_after_an_export(cli, storage, saved, tmp_path, steps_since):
    change(memory_file(saved, ANN, "scratch.json"), leaning=-0.5)
    cli("import", saved, "run")
    cli("shock", "run", "remove", DI)
    cli("shock", "run", "isolate", CY)
    cli("run", "run", "--steps", steps_since)
    assert "cannot hold the isolation." in cli("export", "run", tmp_path / "out").err
    cli("import", tmp_path / "out", "back")
    cli("run", "back", "--steps", 6)
    assert world_of(storage, "back").residents[ANN].persona.leaning == -0.5
    assert [agent.name for agent in world_of(storage, "back").present] == [ANN, BO, CY]
    with RunFile.open(storage.folder_of("back")) as file:
        assert spread.removed(file, STEP + 6) == {DI: STEP}
    assert cli("replay", "back").code == 0


def test_a_native_run_goes_out_and_comes_back(cli, storage, tmp_path):
    start_run(storage, "native", N3)
    with LiveRun(storage, "native") as run:
        while not any(m.kind == "chat" for s in run.world.streams.values() for m in s.memories):
            run.advance(60)
        step = run.world.state.step
    assert cli("export", "native", tmp_path / "out").code == 0
    assert cli("import", tmp_path / "out", "back").code == 0
    assert kept_by(storage, "back") == kept_by(storage, "native")
    native, back = (world_of(storage, name) for name in ("native", "back"))
    assert back.town.map.tiles_of == native.town.map.tiles_of
    assert (back.now, back.town.map.ground) == (native.now, native.town.map.ground)
    tracks = []
    for name in ("native", "back"):
        with RunFile.open(storage.folder_of(name)) as file:
            tracks.append(
                [eventlog.tile_at(file, one, at) for one in back.roster for at in range(step)]
            )
    assert tracks[0] == tracks[1]


def test_the_compressed_replay_lists_only_changes(cli, storage, saved):
    cli("import", saved, "run")
    for name, last in (("dell-1", STEP + 1), ("run", STEP - 1)):
        compress_sim_storage(name)
        folder = storage.root.parent / "compressed_storage" / name
        master = json.loads((folder / "master_movement.json").read_text())
        assert list(master) == [str(step) for step in range(STEP - 3, last + 1)]
        assert list(master["3597"]) == ROSTER
        assert {name: move["movement"] for name, move in master["3598"].items()} == {ANN: [2, 0]}
        assert json.loads((folder / "meta.json").read_text())["step"] == STEP
        assert memory_file(folder, BO, "associative_memory/nodes.json").exists()


def test_an_export_has_no_event_that_smallville_would_cut_at_a_bracket(cli, morning, tmp_path):
    cli("run", "early", "--from", "morning@360", "--steps", 0)
    cli("export", "early", tmp_path / "out")
    files = (tmp_path / "out").glob("personas/*/bootstrap_memory/associative_memory/nodes.json")
    nodes = [node for path in files for node in json.loads(path.read_text()).values()]
    events = [node for node in nodes if node["type"] == "event"]
    assert any("(" in node["embedding_key"] for node in events)
    assert not any("(" in node["description"] for node in events)
