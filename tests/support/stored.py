"""A small archive of everything that a release stores, which every later release must open whole.

To freeze this version's, in `tests/`: uv run python -m support.stored
Once a version is released, its archive is never made again.
"""

import json
import os
import shutil
import tarfile
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import netcog
import netcog_analysis
from netcog.analyst.transcript import read_exchanges
from netcog.believability.study import Study
from netcog.cli.main import app
from netcog.core.codec import codec_of
from netcog.experiment.coordinator import run_experiment
from netcog.experiment.preparing import prepare
from netcog.experiment.protocols.reading import read_source
from netcog.memory.embedding import WordLlamaEmbedder
from netcog.minds.settings import Choices
from netcog.scenario.schema import read_scenario
from netcog.store import eventlog, spread
from netcog.store.runfile import RunFile
from netcog.store.status import status_of
from netcog.store.storage import Storage
from netcog.town.map.tiles import building_of
from netcog.town.sources.bases import load_base
from netcog.town.sources.graph_file import read_graph
from support.mock_endpoint import KEY, MIND, MockEndpoint
from support.runs import ROOT

ARCHIVES = ROOT / "tests" / "release" / "stored"
EXPECTED = "expected.json"

_SCENARIO = """
title = "Fair Rents Act"
summary = "Rents may rise by 2% a year at most."
slant = -0.5

[[group]]
name = "Tenants"
share = 70
description = "They rent their homes."
leaning = -0.3
stake = 0.8
reason = "Their rents rise less."

[[group]]
name = "Landlords"
share = 30
stake = -0.9

[[provision]]
text = "Landlords shall not raise rents by more than 2% a year."
passage = "1.1 Landlords shall not raise rents by more than 2% a year."
source = "rent-act.pdf, page 2"

[[trend]]
text = "Median rent rose from 800 in 2020 to 1,000 in 2022 (+25.0%)."
source = "rents.csv, lines 2-4"
"""
_LEVER = """
[[lever]]
kind = "charge"
amount = 2000
on = "businesses"
"""
_PROTOCOL = """
town = "valley"
replicates = 1
burn_in = 0
post_waves = [60]
primary_outcome = "mean_mood"

[town_settings]
opinions = "mind"

[[arm.announced.event]]
at = 10
announce = "rents.scenario.toml"
"""


def contents_of_run(storage, name):
    """What a user would miss, as today's readers give it."""
    status = status_of(storage, name)
    step, folder = status["step"], status.pop("survey_dir")
    with RunFile.open(storage.folder_of(name)) as file:
        streams = file.load_world(file.checkpoint(), WordLlamaEmbedder()).streams
        return status | {
            "memories": {
                agent: [stream[number + 1].text for number in range(len(stream))]
                for agent, stream in streams.items()
            },
            "talks": [[*talk.pairs[0], talk.step] for talk in eventlog.conversations(file, step)],
            "stories": {
                label: {who: heard.source for who, heard in story.hearings.items()}
                for label, story in spread.stories(file, step).items()
            },
            "opinions": {
                who: [one.leaning, one.mood, one.stance]
                for who, one in spread.opinions_at(file, step).items()
            },
            "answers": {
                wave: netcog_analysis.load_wave(folder, wave).value.dropna().tolist()
                for wave in status["waves"]
            },
        }


def contents_of_town(name, assets):
    town = load_base(name, [assets])
    return {
        "places": sorted(town.map.places),
        "groups": {one.persona.name: one.persona.group for one in town.residents},
        "history": [statement.text for statement in town.history],
    }


def contents_of_scenario(path):
    return read_scenario(path).model_dump(mode="json")


def _netcog(*arguments):
    assert not app([str(argument) for argument in arguments], standalone_mode=False)


def _store_everything(folder):
    """Returns what was stored. The run `paid` is lived by a mock, which is no language model."""
    Path("rents.scenario.toml").write_text(_SCENARIO, encoding="utf-8")
    Path("trial.toml").write_text(_PROTOCOL, encoding="utf-8")
    shutil.copytree(ROOT / "docs" / "examples" / "brook", folder / "assets" / "brook")
    _netcog("town", "new", "valley", "--scenario", "rents.scenario.toml", "--agents", 6)
    town = load_base("valley", [folder / "assets"])
    host, isolated, *_, removed = town.roster
    public = [room for room, place in town.map.places.items() if not place.residential]

    with netcog.start_run("study", "valley", seed=1) as run:
        run.tell("The old bridge will be closed all summer.", host, label="bridge")
        run.gather(host, "a picnic", place=building_of(public[0]), time="10:00")
        run.announce("rents.scenario.toml")
        run.step(900)
        run.survey("pre", instruments=["all", "news", "acquaintance"], retrieval_log=False)
        run.shock("isolate", isolated, force=True)
        run.shock("remove", removed)
        run.shock("close", building_of(public[-1]))
        run.step(30)

    model = ("--mind", MIND, "--price-in", 1, "--price-out", 2)
    _netcog("run", "paid", "--from", "brook", "--steps", 20, *model)
    _netcog("survey", "paid", "pre", "--instruments", "self_position")
    others = _store_what_came_after_the_first_release(host)
    storage = Storage.at()
    source = read_source("trial.toml")
    run_experiment(prepare(storage, "trial", source, Choices()), with_report=False)
    return others | {
        "runs": {name: contents_of_run(storage, name) for name in storage.run_names()},
        "towns": {name: contents_of_town(name, folder / "assets") for name in ("brook", "valley")},
        "scenario": contents_of_scenario(folder / "rents.scenario.toml"),
    }


def _store_what_came_after_the_first_release(host):
    """A run of each system, and each other kind of file that has a format version."""
    systems = {"economy": True, "feed": True, "forum": True, "break_down": False}
    Path("levy.scenario.toml").write_text(_SCENARIO + _LEVER, encoding="utf-8")
    with netcog.start_run("systems", "valley", seed=2, settings={"town": systems}) as run:
        run.announce("levy.scenario.toml")
        run.step(5043)  # The owners' answers are yet to come.
    _netcog("run", "team", "--from", "teams", "--steps", 47)
    _netcog("graph", "--dossier", "--out", "graph")
    _netcog("inquire", "paid", "Who lives here?", "--mind", MIND)
    _netcog("believability", "ask", "study", "first", "--agents", host)
    return {"others": contents_of_others(Storage.at(), Path())}


def contents_of_others(storage, folder):
    exchanges = read_exchanges(storage.root / ".inquiries" / "paid")
    interviews = Study(storage, "study", "first").interviews()
    return {
        "graph": [one.fact for one in read_graph(folder / "graph" / "graph.json").edges],
        "questions": [[one.question, len(one.results)] for one in exchanges],
        "interviews": codec_of(type(interviews)).dump_python(interviews, mode="json"),
    }


def _anonymous(member):
    name = Path(member.name).name  # Other hidden files are locks, and what the engine was doing.
    is_ours = name == ".inquiries" or not name.startswith(".")
    return (
        member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False) if is_ours else None
    )


def freeze():
    with TemporaryDirectory() as scratch, chdir(scratch), MockEndpoint() as server:
        folder = Path(scratch)
        os.environ.pop("NETCOG_SETTINGS", None)
        os.environ |= {
            "NETCOG_STORAGE": str(folder / "storage"),
            "NETCOG_ASSETS": str(folder / "assets"),
            "NETCOG_SMALLVILLE_UTILS": os.devnull,
            "OPENAI_BASE_URL": server.url,
            "OPENAI_API_KEY": KEY,
        }
        (folder / EXPECTED).write_text(json.dumps(_store_everything(folder)), encoding="utf-8")
        ARCHIVES.mkdir(exist_ok=True)
        with tarfile.open(ARCHIVES / f"{version('netcog')}.tar.xz", "w:xz") as archive:
            for path in sorted(folder.iterdir()):
                archive.add(path, path.name, filter=_anonymous)


if __name__ == "__main__":
    freeze()
