"""The same town, seed and acts give the same run, for as long as the engine's version stays."""

import netcog
from netcog.engine.config import ENGINE_VERSION
from support.spreading import SOURCE, start_pair

POLICY = """
title = "a parking charge"
summary = "Parking in town will cost two pounds an hour."

[[group]]
name = "Hazelend"
share = 50
stake = -0.8
"""
# By engine version: the hash after a plain morning, and after every kind of act.
PINNED = {
    3: (
        "d3fa589e68571fd4f0253748637b1f2f29eec9423c0e83963665df58554e7b68",
        "369df3640114abda94bd2e3fbf1af8e1b6cfa90b979abb9fecb01011354c87ec",
    )
}


def test_state_hashes_are_those_pinned_for_this_engine(storage, tmp_path):
    """If this fails, raise `ENGINE_VERSION`. A new field of the state only needs to be `Added`."""
    (scenario := tmp_path / "charge.toml").write_text(POLICY)
    start_pair(storage, "pinned", seed=5)
    with netcog.open_run("pinned") as run:
        run.step(900)
        plain = run.status()["state_hash"]
        run.shock("isolate-hub")
        run.tell("The library is closing for a month.", [SOURCE])
        run.gather("Priya Endo", "a poetry evening", place="Hazelend Cafe", time="13:00")
        run.announce(scenario, ["Ivan Vogel"])
        run.shock("close", "Hazelend Market")
        run.step(450)
        run.shock("release")
        run.shock("reopen", "Hazelend Market")
        run.shock("remove", "Amir Jansen")
        run.step(900)
        assert (plain, run.status()["state_hash"]) == PINNED[ENGINE_VERSION]
