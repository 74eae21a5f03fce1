"""The data behind "perceived against true", held to the analysis's own tables."""

import csv
import shutil
from collections import Counter

import pytest

import netcog
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.measures.scorer import Scorer
from netcog_analysis.measures.truths import Scoring
from netcog_analysis.tables.error_sources import error_tables
from netcog_analysis.tables.exposure_scores import exposure_tables
from netcog_analysis.tables.rank_scores import rank_tables
from support.runs import N3

TALK = "micro_tie_interaction"


def view(client, run="study", part="", **address):
    response = client.get(f"/api/runs/{run}/perception/{part}", address)
    assert response.status_code == 200, response.content
    return response.json()


def side(client, run="study", **address):
    return view(client, run, **address)["sides"][0]


def address_of(row):
    window = row["window_steps"]
    return {
        "wave": row["wave_id"],
        "question": row["question_type"],
        "respondent": row["respondent"],
        "truth": f"window-{window}" if window else row["truth_layer"],
    }


@pytest.fixture(scope="module")
def scorer(site_storage):
    return Scorer(SurveyFolder(site_storage.root / "study"), Scoring())


@pytest.fixture
def bare(site_storage, request):
    """The files of `evil` that the reference study would have, in a folder with no run file."""
    folder = site_storage.root / request.node.name
    ours = shutil.ignore_patterns("exposure_*", "tie_*", "retrieval_*", "wave_prov*")
    shutil.copytree(site_storage.root / "evil" / "survey", folder, ignore=ours)
    yield folder
    shutil.rmtree(folder)


def test_labels_counts_and_scores_are_those_of_the_tables(client, scorer):
    labels, exposure = error_tables(scorer)[0].rows, exposure_tables(scorer)[0].rows
    for row in [one for one in exposure if one["pair_scope"] != "all"][::19]:
        address = address_of(row)
        shown = side(client, **address)
        theirs = [one for one in labels if address_of(one) == address]
        assert {tuple(p["names"]): p["label"] for p in shown["pairs"] if p["label"]} == {
            (one["node_a"], one["node_b"]): one["label"] for one in theirs
        }
        outcomes = Counter(p["outcome"] for p in shown["pairs"] if p["said"] or p["label"])
        assert outcomes == Counter(one["outcome"] for one in theirs)
        scores = shown["scores"][row["pair_scope"]]
        assert scores["actual"]["mcc"] == row["mcc"]
        assert scores["ceiling"]["mcc"] == row["ceiling_mcc"]


def test_a_ranking_is_scored_as_in_its_table(client, scorer):
    for row in rank_tables(scorer)[0].rows[::17]:
        scores = [one["actual"] for one in side(client, **address_of(row))["measures"]]
        assert scores[:1] + scores[2:] == pytest.approx([*map(row.get, ("tau_b", "top1", "top3"))])
    for row in rank_tables(scorer)[1].rows[::3]:
        everyone = side(client, **address_of(row | {"respondent": "everyone"}))
        assert everyone["measures"][1]["actual"] == pytest.approx(row["ego_tau_b"])


def test_every_question_shows_for_everyone_in_one_layout(client):
    first = view(client)
    for question in first["waves"][0]["questions"]:
        shown = view(client, question=question, respondent="everyone")
        assert shown["people"] == first["people"]
    assert view(client, wave="post")["people"] == first["people"]
    assert view(client, question="micro_tie_recent")["address"]["wave"] == "post"


def test_a_tie_that_was_told_comes_with_its_line_and_links(client, scorer):
    rows = error_tables(scorer)[0].rows
    row = next(one for one in rows if (one["routes"], one["label"]) == ("told", "supported_hit"))
    why = side(client, part="pair/", pair=[row["node_b"], row["node_a"]], **address_of(row))
    assert why["label"] == "supported_hit"
    assert all(one["line"]["text"] for one in why["occasions"] if one["route"] == "told")
    memory = why["memories"][0]
    assert memory["in_prompt"]
    assert memory["id"] in {one["id"] for call in why["retrievals"] for one in call["memories"]}
    assert f'id="memory-{memory["id"]}"' in client.get(memory["url"]).text


def test_different_windows_and_someone_who_was_not_asked_are_noted(client):
    with netcog.start_run("windows", N3) as run:
        for wave, window in (("short", 30), ("long", 60)):
            run.step(60)
            run.survey(
                wave, instruments="micro_tie_recent", window=window, respondents="Maria Lopez"
            )
    shown = view(client, "windows", wave="short", compare="long", respondent="Klaus Mueller")
    assert "The windows differ" in shown["comparison"]["caveats"][0]
    assert "was not asked" in shown["notes"][0]
    pair = ["Klaus Mueller", "Maria Lopez"]
    why = side(client, "windows", part="pair/", respondent="Klaus Mueller", pair=pair)
    assert (why["outcome"], why["occasions"]) == ("missing", None)


@pytest.mark.parametrize(
    ("query", "help_"),
    [
        ("wave=pree", "Choose from: pre, post"),
        ("compare=../x", "There is no wave"),
        ("respondent=Klaus", "Klaus Mueller"),
        ("question=nonsense", TALK),
        ("wave=post&question=bridge_rank", "did not ask"),
        ("truth=window-0", "window-600"),
        ("question=centrality_rank&truth=background_social_tie", "observed_interaction"),
        ("pair=Klaus Mueller", "two different people"),
    ],
)
def test_unknown_values_are_helpful_404s(client, query, help_):
    for address in ("/runs/study/perception/", "/api/runs/study/perception/pair/"):
        response = client.get(f"{address}?{query}")
        assert (response.status_code, help_ in response.text) == (404, True)


def test_a_run_with_no_wave_says_what_to_run(client):
    netcog.start_run("unasked", N3).close()
    assert "netcog survey unasked" in client.get("/runs/unasked/perception/").text


def test_survey_files_alone_say_what_is_unknown_and_are_left_alone(client, bare):
    files = sorted(bare.rglob("*"))
    shown = view(client, bare.name, respondent="everyone")
    assert "no event log" in shown["notes"][0]
    tie = next(pair for pair in shown["sides"][0]["pairs"] if pair["is_tied"])
    why = side(client, bare.name, part="pair/", pair=tie["names"])
    assert why["conversations"][0]["summary"]
    assert (why["label"], why["chain"], why["occasions"]) == (None, None, None)
    assert sorted(bare.rglob("*")) == files


def test_failed_answers_are_missing_once_the_file_changes(client, bare):
    name = view(client, bare.name)["respondent"]
    path = bare / "perception_survey_pre.csv"
    header, *rows = csv.reader(path.read_text().splitlines())
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *([*row[:-2], "0", "1"] for row in rows)])
    shown = side(client, bare.name, respondent=name)
    assert {pair["outcome"] for pair in shown["pairs"]} == {"missing"}
    assert shown["scores"]["own"]["actual"]["hit_rate"] is None


def test_a_link_out_of_storage_is_not_followed(client, bare, tmp_path):
    path = bare / "perception_survey_pre.csv"
    path.symlink_to(shutil.move(path, tmp_path))
    response = client.get(f"/runs/{bare.name}/perception/")
    assert (response.status_code, "out of storage" in response.text) == (422, True)
