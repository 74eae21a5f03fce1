"""`network_from_nodes.py` and `agent_betweenness`."""

import json
import runpy
import sys
import tarfile

import pytest

from netcog_analysis.base.errors import NetcogError
from netcog_analysis.measures.edge_lists import agent_betweenness
from support.runs import ROOT, SMALLVILLE, Outcome, needs_smallville

PATH = [("Ann", "Bo"), ("Cy", "Bo")]
MEMORIES = [
    ("09:00:00", "Ann Lee", "Bo Chen", "conversing about the party"),
    ("10:00:00", "Bo Chen", "lunch", "BO CHEN is telling Mary Ann Lee about Bo Chen's lunch"),
    ("11:00:00", "the Ville:Bo Chen's house:hall:bed", "idle", "bed is idle"),
    ("12:00:00", "Ann Lee", "plan", "Ann Lee will visit Bo Cheng and Mary Ann Lee"),
]


@pytest.mark.parametrize(
    "edges",
    [
        PATH,
        [("Ann", "Bo", 7), ("Bo", "Ann", 0), ("Bo", "Cy", 1), ("Ann", "Cy", 0)],
        {("Ann", "Bo"): 2, ("Bo", "Cy"): 1, ("Ann", "Cy"): 0},
        [{"node_a": a, "node_b": b, "n_turns": "4"} for a, b in PATH * 2],
        [
            {"node_a": a, "node_b": b, "tie_cumulative": str(int("Bo" in (a, b)))}
            for a, b in [*PATH, ("Ann", "Cy")]
        ],
    ],
)
def test_every_form_of_edges_gives_the_same_betweenness(edges):
    assert agent_betweenness(edges) == {"Ann": 0, "Bo": 1, "Cy": 0}
    assert agent_betweenness(edges, ["Di", "Cy", "Bo", "Ann"])["Bo"] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("edges", "roster", "words"),
    [
        (PATH, ["Anne", "Bo", "Cy"], "Did you mean 'Anne'"),
        ([("Ann", "Bo", "")], None, "must be a number"),
        (["node_a", "node_b"], None, "An edge must be"),
        ({"Ann": ["Bo"]}, None, "An edge must be"),
    ],
)
def test_bad_edges_are_refused(edges, roster, words):
    with pytest.raises(NetcogError, match=words):
        agent_betweenness(edges, roster)


@pytest.fixture
def nodes(tmp_path):
    fields = (
        {"created": f"2023-02-13 {time}", "subject": subject, "object": end, "description": text}
        for time, subject, end, text in MEMORIES
    )
    path = tmp_path / "nodes.json"
    path.write_text(json.dumps({f"node_{n}": node for n, node in enumerate(fields, start=1)}))
    return path


@pytest.fixture
def mentions(nodes, monkeypatch, capsys):
    def call(*flags):
        usual = ["--nodes", nodes, "--self", "Ann Lee", "--names", "Ann Lee,Bo Chen,Mary Ann Lee"]
        monkeypatch.setattr(sys, "argv", ["network_from_nodes.py", *map(str, [*usual, *flags])])
        with pytest.raises(SystemExit) as stop:
            runpy.run_path(str(ROOT / "analysis" / "network_from_nodes.py"), run_name="__main__")
        return Outcome(stop.value.code, *capsys.readouterr())

    return call


@pytest.mark.parametrize(
    ("flags", "counts"),
    [
        ((), ["Bo Chen: 2", "Mary Ann Lee: 2"]),
        (("--require-self-mention",), ["Bo Chen: 1", "Mary Ann Lee: 1"]),
        (("--until", "February 13, 2023, 10:00:00"), ["Bo Chen: 2", "Mary Ann Lee: 1"]),
        (("--names", "Cy Diaz", "bo  chen"), ["bo chen: 2", "Cy Diaz: 0"]),
    ],
)
def test_a_memory_counts_once_for_each_whole_name(mentions, flags, counts):
    assert mentions(*flags).out.splitlines()[1:] == counts


@pytest.mark.parametrize(
    "text", ['{"persona_names": ["Bo Chen"]}', "Cast\r\nAge;Name\r\n31;Bo Chen\r\n\r\n"]
)
def test_names_can_come_from_a_file(mentions, tmp_path, text):
    (tmp_path / "people").write_text(text)
    assert mentions("--names", tmp_path / "people").out.splitlines()[1:] == ["Bo Chen: 2"]


@pytest.mark.parametrize("until", ["18000", "01/02/2023 10:00", "noon"])
def test_an_unclear_time_is_refused(mentions, until):
    assert "not one clear date and time" in mentions("--until", until).err


@pytest.mark.parametrize("text", ['{"node_1": {"crea', "[]", '{"name": "Ann Lee"}'])
def test_another_file_than_nodes_is_refused(mentions, nodes, text):
    nodes.write_text(text)
    code, out, err = mentions()
    assert (code, out, str(nodes) in err) == (1, "", True)


@needs_smallville
def test_the_nodes_of_a_real_run(mentions, monkeypatch):
    with tarfile.open(next((SMALLVILLE / "storage").glob("*.tar.gz"))) as archive:
        own = (one for one in archive if "Klaus" in one.name and one.name.endswith("nodes.json"))
        text = archive.extractfile(next(own)).read().decode()
    monkeypatch.setattr("netcog_analysis.measures.mentions.read_text", lambda *_, **__: text)
    out = mentions("--self", "Klaus Mueller", "--names", "Maria Lopez", "Isabella Rodriguez").out
    assert out.endswith("139 of 139 nodes:\nMaria Lopez: 14\nIsabella Rodriguez: 1\n")
