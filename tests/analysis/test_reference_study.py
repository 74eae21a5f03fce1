"""The reference study's published values, reproduced from its own inputs."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

from analysis.folders import read_rows, row_where
from netcog_analysis import analyze
from netcog_analysis.base import formats, network
from netcog_analysis.base.output import write_csv
from netcog_analysis.data.folder import SurveyFolder

DATA = Path(__file__).resolve().parents[3] / "shared" / "data" / "reference-study"
PILOT = "July1_the_ville_isabella_maria_klaus-pilot-ncn-1"
CALIBRATION = "prepost_n15_calibration-1"
BROKER = "prepost_n15_calibration-1_post_broker_t2400"
TIMES = {600: "2026-02-13 09:40:00", 1200: "2026-02-13 11:20:00", 1800: "2026-02-13 13:00:00"}

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason=f"the reference data is not in {DATA}")


def rebuild_early_truth(survey):
    """The chat files up to step 1800 and the edges at 600 follow from the broker run's chats."""
    all_chats = read_rows(formats.chats_path(DATA / BROKER / "survey", 2400))
    for step, now in TIMES.items():
        chats = [
            {**row, "step": step, "sim_time": now} for row in all_chats if row["created"] <= now
        ]
        rows = [list(chat.values()) for chat in chats]
        write_csv(formats.chats_path(survey, step), formats.CHAT_COLUMNS, rows)
        if not formats.edges_path(survey, step).exists():
            counts = Counter((chat["node_a"], chat["node_b"]) for chat in chats)
            pairs = [
                (row["node_a"], row["node_b"])
                for row in read_rows(formats.edges_path(survey, 1200))
            ]
            rows = [
                ("", step, now, *pair, *[int(pair in counts)] * 2, *[counts[pair]] * 2)
                for pair in pairs
            ]
            write_csv(formats.edges_path(survey, step), formats.EDGE_COLUMNS, rows)


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    surveys = {}
    for run in (PILOT, CALIBRATION, BROKER):
        survey = surveys[run] = tmp_path_factory.mktemp("reference") / run / "survey"
        for source in (DATA / run / "survey").rglob("*.*"):
            copy = survey / source.relative_to(DATA / run / "survey")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
        if run != PILOT:
            rebuild_early_truth(survey)
        analyze(survey)
    return surveys


@pytest.mark.parametrize(
    "published",
    sorted(DATA.glob("*/expected/*.csv")),
    ids=lambda path: f"{path.parents[1].name}/{path.name}",
)
def test_every_published_cell_is_reproduced_to_the_letter(analysed, published):
    [ours] = analysed[published.parents[1].name].rglob(published.name)
    expected, found = read_rows(published), read_rows(ours)
    columns = list(expected[0])
    # One summary is from before its last 31 columns were added.
    assert list(found[0])[: len(columns)] == columns
    assert len(found[0]) == (49 if "summary" in published.name else len(columns))
    # The 15-agent waves keep two respondents, so their published __overall__ rows are left out.
    if not any(row.get("respondent") == "__overall__" for row in expected):
        found = [row for row in found if row.get("respondent") != "__overall__"]
    assert [{name: row[name] for name in columns} for row in found] == expected


def test_the_true_network_matches_the_published_shock_log(analysed):
    entry = json.loads(formats.shock_log_path(analysed[BROKER]).read_text())
    graph = SurveyFolder(analysed[BROKER]).edges_at(1800).graph()
    assert network.hub(graph) == entry["highest_degree_agent"] == "Hailey Johnson"
    assert network.broker(graph) == entry["target_agent"]
    assert network.betweenness(graph) == pytest.approx(entry["all_betweenness"], abs=1e-12)
    assert network.ranking(network.betweenness(graph)) == network.ranking(entry["all_betweenness"])


def test_the_window_shows_the_shock_that_the_cumulative_graph_hides(analysed):
    table = analysed[BROKER] / "shock_change_of_target.csv"
    cumulative = row_where(table, measure="degree", source="truth")
    window = row_where(table, measure="window_degree")
    assert (cumulative["pre"], cumulative["post"]) == ("6", "6")
    assert (window["pre"], window["post"]) == ("3", "0")


@pytest.mark.parametrize("run", [PILOT, CALIBRATION, BROKER])
def test_each_folder_gets_a_report_that_says_what_needs_an_event_log(analysed, run):
    page = (analysed[run] / "report.html").read_text(encoding="utf-8")
    assert "What they could have known cannot be computed" in page
    assert "need an event log" in page
    assert "do not record their mind" in page
