"""From the dossier to characters, their ties, a collective memory and a verdict."""

import json
from math import comb

import pytest

import netcog
from netcog.scenario.reading import DOSSIER_FILES
from netcog.scenario.renaming import Renaming
from netcog.scenario.schema import read_scenario
from netcog.store.runfile import RunFile
from netcog.survey.logged_facts import Past
from netcog.town.sources.generated.characters import mbti_of
from netcog.town.text.traits import written_traits
from netcog_analysis.present.experiment.verdict import confidence_of
from support.mock_endpoint import MIND, chat
from support.runs import query, read_rows


@pytest.fixture
def dossier(cli, tmp_path):
    def draft(*flags):
        outcome = cli("scenario", "--dossier", "--out", tmp_path, "--agents", 20, *flags)
        assert outcome.code == 0, outcome.err
        return tmp_path / "dossier.scenario.toml"

    return draft


def test_the_label_follows_from_four_traits():
    assert (mbti_of(["anxious"]), mbti_of(["extraverted", "open", "agreeable"])) == ("ISTP", "ENFP")


def test_characters_keep_their_traits_ties_follows_and_stance(dossier, cli, storage, assets):
    path = dossier("--stake", "rafi denholm=0.9")
    assert cli("town", "new", "vale", "--scenario", path, "--agents", 20).code == 0
    (path.with_name("dossier.graph") / "graph.json").rename(path.with_name("moved.json"))
    with netcog.start_run(
        "a", "vale", settings={"town": {"feed": True, "opinions": "mind"}}
    ) as run:
        run.announce(path, ["Rafi Denholm", "Harrow Dairy"])
        run.step(12)
        run.survey("w", instruments=["micro_tie_social"], respondents=["Maud Ferreira"])
    with RunFile.open(storage.folder_of("a")) as file:
        town, past = file.town, Past(file, 12, 10**9)
        bonds = {(one.node_a, one.node_b) for one in past.background if one.tie_background}
        follows = past.layer("feed_follows")
    personas = {one.persona.name: one.persona for one in town.residents}
    characters = read_scenario(path).character
    assert (len(personas), len(characters), len(town.graph.nodes)) == (20, 17, 19)
    for one in characters:
        traits = [trait for trait, sign in written_traits(personas[one.name]).items() if sign > 0]
        assert (traits, personas[one.name].age) == (one.traits, one.age)
        assert f"MBTI: {mbti_of(traits)}." in personas[one.name].biography
    related = {tuple(sorted((one.source, one.target))) for one in town.graph.edges}
    related = {pair for pair in related if set(pair) <= personas.keys()}
    assert {pair for pair in bonds if {one.name for one in characters} & {*pair}} == related
    assert related <= follows
    stances = dict(
        query(
            storage,
            "a",
            "SELECT agent, json_extract(data, '$.stance') FROM events "
            "WHERE kind = 'opinion' ORDER BY id",
        )
    )
    assert stances["Harrow Dairy"] < 0 < stances["Rafi Denholm"]

    exposure = read_rows(storage.survey_dir("a") / "ground_truth" / "exposure_w.csv")
    assert {(x["node_a"], x["node_b"]) for x in exposure if x["route"] == "public"} == related
    assert "public knowledge" in cli("ask", "a", "Maud Ferreira", "Who is Priya Lindqvist?").out
    assert cli("analyze", "a").code == cli("replay", "a").code == 0
    assert "no real person" in (storage.survey_dir("a") / "report.html").read_text("utf-8")


def test_on_the_feeds_alone_and_under_invented_names_it_ends_in_a_verdict(
    dossier, storage, unpainted
):
    path = dossier("--live", "feeds", "--invented-names", "--replicates", 1, "--run", "--jobs", 1)
    real = [
        row["name"] for row in read_rows(path.with_name("dossier.graph") / "invented_names.csv")
    ]
    with RunFile.open(storage.folder_of("dossier-r01-apologise")) as file:
        everything = repr(
            (file.town, file.query("SELECT * FROM events"), file.query("SELECT * FROM memories"))
        )
        assert (file.town.model, file.query("SELECT 1 FROM events WHERE kind = 'utterance'")) == (
            "crowd",
            [],
        )
    assert (len(real), "We are sorry" in everything) == (19, True)
    assert not [
        word for name in real for word in name.split() if word in everything + path.read_text()
    ]
    summary = json.loads((storage.root / "dossier" / "summary.json").read_text())
    assert summary["verdict"] == json.loads((storage.root / "dossier" / "verdict.json").read_text())
    assert (summary["node_count"], summary["rounds"], summary["verdict"]["confidence"]) == (
        19,
        3600,
        None,
    )
    assert (
        summary["total_actions"] >= sum(one["total_actions"] for one in summary["top_agents"]) > 0
    )
    assert "no real person's words" in (storage.root / "dossier" / "report.md").read_text("utf-8")


def test_a_model_writes_the_characters_of_a_given_graph(cli, endpoint, tmp_path):
    nodes = [{"name": "Odile Varga", "labels": ["Entity", "Person"], "attributes": None}]
    nodes += [
        {"name": "Harrow Dairy", "labels": ["Organization"]},
        {"name": "May Fair", "labels": ["Fete"]},
    ]
    (graph := tmp_path / "own.json").write_text(json.dumps({"nodes": nodes, "edges": []}))
    traits = dict.fromkeys(("extraverted", "conscientious", "agreeable", "anxious"), False)
    party = {
        "description": "Here.",
        "share": 50,
        "leaning": 0,
        "reason": "So.",
        "quote": "",
        "stake": -5,
    }
    replies = {
        "Portrait": {
            "job": "Engineer",
            "age": 44,
            "interests": ["sailing"],
            "open": True,
            "effect": "Very bad",
        }
        | traits,
        "Provisions": {
            "provisions": [{"text": "It may close.", "quote": "may have to close for a month"}]
        },
        "Parties": {
            "title": "Spill",
            "summary": "Milk.",
            "slant": 0,
            "groups": [party | {"name": x} for x in "AB"],
        },
    }
    endpoint.respond = lambda call: chat(json.dumps(replies[call.kind]))
    assert cli("scenario", DOSSIER_FILES[0], graph, "--out", tmp_path, "--mind", MIND).code == 0
    scenario = read_scenario(tmp_path / "report.scenario.toml")
    person, firm = scenario.character
    assert (person.job, person.age, person.traits, person.stance) == (
        "an engineer",
        44,
        ["open"],
        -0.8,
    )
    assert (firm.kind, firm.age, scenario.graph) == ("organisation", None, "own.json")


def test_confidence_is_the_exact_lower_bound_and_chance_rarely_earns_a_half():
    assert confidence_of(10, 10, 1) == round(0.025**0.1, 3)
    assert confidence_of(8, 10, 1) == 0.444  # From the published table of Clopper and Pearson.
    assert (confidence_of(5, 5, 1), confidence_of(6, 6, 2), confidence_of(0, 9, 1)) == (
        None,
        None,
        0,
    )
    for n in range(6, 40):
        earning = sum(comb(n, k) for k in range(n + 1) if confidence_of(max(k, n - k), n, 1) > 0.5)
        assert earning / 2**n <= 0.05


def test_each_form_of_a_name_is_replaced_and_ordinary_words_are_not():
    renaming = Renaming({"Chidi": "Ann", "Okafor": "Lee", "O'Brien": "Ray", "May": "Fox"})
    text = "OKAFOR, the Okafors, O\u2019Brien's, c.obrien@x.org, @ChidiOkafor, Mrs May, 1 May"
    assert renaming.text(text) == "LEE, the Lees, Ray's, c.ray@x.org, @AnnLee, Mrs Fox, 1 May"
    assert renaming.left == {"May"}


def test_a_graph_with_invented_names_keeps_the_real_ones_out_of_later_scenarios(
    dossier, cli, tmp_path
):
    dossier("--invented-names")
    graph = tmp_path / "dossier.graph" / "graph.json"
    for flags in (("--name", "dossier", "--invented-names"), ("--name", "other")):
        assert cli("scenario", *DOSSIER_FILES, graph, "--out", tmp_path, *flags).code == 0
        assert (
            "Varga" not in (tmp_path / f"{flags[1]}.scenario.toml").read_text() + graph.read_text()
        )
    assert "Varga" in graph.with_name("invented_names.csv").read_text()
