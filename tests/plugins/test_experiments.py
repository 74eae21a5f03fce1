"""Plug-ins in protocols, in other processes and in Python."""

import json
import shutil
import sys

import networkx as nx
import pytest

import netcog
from support.experiments import tables_of
from support.plugins import EXAMPLES, write_plugin
from support.runs import in_subprocess, read_rows

NOTEBOOK = """
import sys, netcog
from netcog import ext

FACTOR = 10

@ext.act
class Mute(ext.Act):
    name: ext.Person
    def apply(self, town):
        for other in town.people:
            if other != self.name:
                town.keep_apart(self.name, other, minutes=600)

def new_partners(wave, target):
    return FACTOR * wave.true_network(since=400).degree[target]

def modest(question, usual):
    return 1 if question.kind == "scale" else None

protocol = {
    "town": "base_the_ville_n8", "replicates": 2, "burn_in": 400, "post_waves": [2400],
    "mind": modest, "primary_outcome": new_partners, "arms": ["control"],
    "arm": {"muted": {"target": "hub", "isolate": False, "event": [{"mute": "hub"}]}},
}
tables = netcog.run_experiment(protocol, jobs=2)
print(tables["replicates"].query("outcome == 'new_partners'").d.tolist())
print(tables["replicates"].query("outcome == 'true_recent_degree'").d.tolist())
"""


def test_all_five_kinds_give_the_same_tables_in_one_process_in_two_and_on_a_cluster(
    storage, cli, tmp_path, scheduler, workers, tables_only
):
    folder = shutil.copytree(EXAMPLES, tmp_path / "mine")
    ways = {
        "one": ("--jobs", 1),
        "two": ("--jobs", 2),
        "cluster": ("--scheduler", scheduler.scheduler_address),
    }
    for name, flags in ways.items():
        done = cli("experiment", folder / "all.toml", "--name", name, "--replicates", 2, *flags)
        assert done.code == 0, done.err
        assert tables_of(storage, name) == tables_of(storage, "one")
    contrasts = read_rows(storage.root / "one" / "contrasts.csv")
    primary = {row["outcome"] for row in contrasts if row["is_primary"] == "1"}
    assert primary == {"excess_clustering"}
    issues = [row for row in contrasts if row["outcome"] == "newsletter_issues"]
    assert "newsletter-control" in {row["contrast"] for row in issues}


def test_what_a_notebook_defines_reaches_the_workers(storage):
    done = in_subprocess([sys.executable, "-c", NOTEBOOK])
    assert done.code == 0, done.err
    own, built_in = map(json.loads, done.out.splitlines())
    assert own == [10 * d for d in built_in]
    assert min(own) < 0
    report = (storage.root / "experiment" / "report.html").read_text("utf-8")
    assert all(f"{name}&#39; from Python" in report for name in ("mute", "new_partners", "modest"))


def test_a_run_gives_its_networks_news_and_acts(morning):
    with netcog.open_run("morning") as run:
        true = run.true_network()
        assert true.size(weight="weight") == run.status()["conversations"]
        assert run.true_network(at=900).size("weight") + run.true_network(since=900).size(
            "weight"
        ) == true.size("weight")
        run.survey("all_knowing", mind="oracle", instruments="micro_tie_interaction")
        perceived = run.perceived_networks("all_knowing")
        assert perceived.keys() == set(true)
        assert all(nx.utils.edges_equal(one.edges, true.edges) for one in perceived.values())
        label = run.tell("The mill has been sold", ["Maria Lopez"])
        run.act("isolate", name="maria lopez")
        assert [(one["label"], len(one["knowers"])) for one in run.news()] == [(label, 1)]
        assert [one["kind"] for one in run.acts()] == ["tell", "isolate"]
        with pytest.raises(netcog.NetcogError, match=r"no wave 'pro'\. Did you mean 'pre'"):
            run.perceived_networks("pro")


MODEL = """
RATE = {rate}
@ext.model
class Sum(ext.System):
    each: ext.Setting[int] = 1
    total: float = 0
    def cast(self):
        return ["Ann Lee", "Bo Chen"]
    def step(self, town):
        self.total += self.each * RATE {fault}
    def measure(self):
        return {{"total": self.total}}
"""
OF_THE_MODEL = {
    "town": "sum",
    "replicates": 1,
    "burn_in": 10,
    "post_waves": [10],
    "primary_outcome": "total",
    "arm": {"double": {"town_settings": {"sum.each": 2}}},
}


def test_an_experiment_takes_an_edit_only_if_its_runs_stay_the_same(storage, tmp_path):
    def estimate(replicates, rate, fault=""):
        own = write_plugin(tmp_path, MODEL.format(rate=rate, fault=fault))
        tables = netcog.run_experiment(
            OF_THE_MODEL | {"replicates": replicates}, plugins=[own], jobs=1
        )
        return tables["contrasts"].query("is_primary == 1").estimate.item()

    with pytest.raises(netcog.NetcogError, match="ZeroDivisionError"):
        estimate(1, 3, "+ 0 / (town.step * self.each - 30)")
    assert estimate(1, 3) == 30
    record = json.loads((storage.root / "experiment" / "experiment.json").read_text("utf-8"))
    assert [one["key"] for one in record["amendments"]] == [
        "the code of the model 'sum' from own.py"
    ]
    with pytest.raises(
        netcog.NetcogError, match=r"own\.py has been edited, and that changes its runs"
    ):
        estimate(2, 4)


def test_an_edit_to_a_value_in_a_script_is_noticed(storage):
    def run(rate, replicates):
        protocol = OF_THE_MODEL | {"replicates": replicates}
        model = MODEL.format(rate=rate, fault="")
        script = f"import netcog\nfrom netcog import ext\n{model}"
        script += f"netcog.run_experiment({protocol}, jobs=1)"
        return in_subprocess([sys.executable, "-c", script])

    assert run(3, 1).code == 0
    assert "from Python has been edited" in run(4, 1).err
    assert run(3, 2).code == 0
    assert "the code of" not in (storage.root / "experiment" / "experiment.json").read_text("utf-8")
