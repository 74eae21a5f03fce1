"""Interviews with memories withheld, blind sheets, and ratings from simulated raters."""

import csv
import json
import random
import re

import pytest
from scipy.stats import rankdata

from analysis.folders import text_of_page
from netcog.believability.questions import QUESTIONS, WITHHELD
from netcog.believability.study import Study
from netcog.store.runfile import RunFile
from netcog_analysis.present.believability import Jury
from netcog_analysis.stats import ratings
from netcog_analysis.stats.ratings import Ranked
from support.mock_endpoint import MIND, chat
from support.runs import contents_of, hash_of

AGENT = "Klaus Mueller"
STUDY = ("morning", "first")
ORDER = list(WITHHELD)


@pytest.fixture
def study(morning, cli):
    assert cli("believability", "ask", *STUDY, "--agents", AGENT).code == 0
    return Study(morning, *STUDY)


def read_rows(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows, **dialect):
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def filled(study, path, rater, merit):
    """The rows of a sheet, ranked by each condition's merit."""
    rows = read_rows(path)
    for row in rows:
        conditions = study.sheet(row["sheet"]).items[int(row["item"]) - 1].conditions
        ranks = rankdata([-merit(one) for one in conditions], "min")
        row["rank"] = ranks["ABCDE".index(row["letter"])]
    rows[0]["rater"] = rater
    return rows


def simulated(dice, gap, n_raters, taste=0):
    """Each rater has a taste of their own, which all their five rankings share."""
    rankings = []
    for rater in range(n_raters):
        merit = [dice.gauss(-gap * place, taste) for place in range(len(ORDER))]
        for _ in range(5):
            ranks = rankdata([-dice.gauss(one, 1) for one in merit]).astype(int).tolist()
            rankings.append(Ranked(str(rater), dict(zip(ORDER, ranks, strict=True))))
    return rankings


def test_there_are_five_different_questions_of_each_of_five_kinds():
    assert [len(set(texts)) for texts in QUESTIONS.values()] == [5] * 5


def test_a_withheld_kind_never_reaches_the_prompt(morning, cli, endpoint):
    with RunFile.open(morning.folder_of("morning")) as file:
        agent, memories = next(
            (name, stream.memories)
            for name in file.town.roster
            for stream in [file.stream_of(name, 1800)]
            if any(one.origin == "reflection" for one in stream.memories)
        )
    before, flags = hash_of(morning, "morning"), ("--agents", agent, "--mind", MIND)
    endpoint.respond = lambda call: chat(json.dumps({"answer": kinds_in(call.prompt)}))

    def kinds_in(prompt):
        shown = {one.origin for one in memories if one.text[:300] in prompt}
        return f"I recall: {' '.join(sorted(shown))}."

    estimate = cli("believability", "ask", *STUDY, *flags, "--estimate").out
    assert cli("believability", "ask", *STUDY, *flags).code == 0
    assert re.search(rf"total +{len(endpoint.calls)} ", estimate)
    interviews = Study(morning, *STUDY).interviews().interviews
    for condition, withheld in WITHHELD.items():
        shown = {word for one in interviews for word in re.findall(r"\w+", one.answers[condition])}
        assert shown & {"reflection", "plan", "saw"} == {"reflection", "plan", "saw"} - withheld
    assert hash_of(morning, "morning") == before


def test_sheets_are_blind_and_shuffled(study, cli, tmp_path):
    made = cli("believability", "sheets", *STUDY, "--count", 8, "--out", tmp_path / "out")
    files = contents_of(tmp_path / "out")
    everything = made.out + " ".join(f"{path.name} {text.decode()}" for path, text in files.items())
    assert len(files) == 16
    assert not re.search("no_reflection|no_memories|condition", everything)
    items = [item for sheet in study.sheets() for item in sheet.items]
    assert len({item.question for item in items}) == 25
    assert len({item.conditions.index("full") for item in items}) > 2
    assert "remember" in text_of_page(tmp_path / "out/sheet-001.html")


def test_more_sheets_leave_filled_ones_alone_and_agents_take_turns(morning, cli, tmp_path):
    for name in ("first", "second"):
        cli("believability", "ask", "morning", name, "--agents", f"{AGENT},Mei Lin")
    study = Study(morning, *STUDY)
    one = [read_rows(study.folder / "blank.csv")[0] | {"answer": "I write."}]
    cli("believability", "add", *STUDY, write_rows(tmp_path / "one.csv", one))
    more = ("--count", 2, "--out", tmp_path)
    cli("believability", "sheets", *STUDY, *more)
    path = tmp_path / "sheet-001.csv"
    before = write_rows(path, filled(study, path, "Ann", len)).read_bytes()
    assert cli("believability", "sheets", *STUDY, *more).code == 0
    assert "another study's sheet" in cli("believability", "sheets", "morning", "second", *more).err
    assert path.read_bytes() == before
    assert [sheet.agent for sheet in study.sheets()] == [AGENT, "Mei Lin"] * 2


def test_filled_sheets_come_back_as_the_planted_order(study, cli, tmp_path):
    blank = read_rows(study.folder / "blank.csv")
    written = write_rows(tmp_path / "people.csv", [row | {"answer": "=1+1"} for row in blank])
    assert cli("believability", "add", *STUDY, written).code == 0
    cli("believability", "sheets", *STUDY, "--count", 10, "--out", tmp_path / "out")
    order = [*ORDER[:3], "people", ORDER[3]]
    sheets = sorted(tmp_path.glob("out/*.csv"))
    assert "'=1+1" in sheets[0].read_text()
    for path in sheets:
        rows = filled(study, path, f"Rater {path.stem}", lambda one: -order.index(one))
        write_rows(path, rows[::-1], delimiter=";")
    assert "5 rankings, 5 new" in cli("believability", "read", *STUDY, *sheets).out
    assert "5 rankings, 0 new" in cli("believability", "read", *STUDY, sheets[0]).out

    (people,) = cli("believability", "report", *STUDY, "--json").json["juries"]
    assert [row["label"] for row in people["ratings"]] == order
    assert (people["n_units"], people["is_model"]) == (10, False)
    assert {row["p_holm"] for row in people["tests"]} == {10 * 2 / 2**10}
    report = text_of_page(study.folder / "report/report.html")
    assert "People wrote the answers of: people" in report
    assert "shows nothing about language models" in report


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rank": ""}, "line 2: the rank must be from 1 to 4"),
        ({"rank": "5"}, "line 2: the rank must be from 1 to 4"),
        ({"rank": "best"}, "line 2: rank is 'best'"),
        ({"letter": "b"}, "line 2: item 1 needs one row for each of A, B, C, D"),
        ({"sheet": "../../x"}, "line 2: the study 'first' has no such sheet"),
        ({"rater": ""}, "line 2: the sheet must name one rater"),
    ],
)
def test_a_faulty_sheet_is_explained_and_nothing_is_stored(study, cli, tmp_path, change, message):
    cli("believability", "sheets", *STUDY, "--count", 1, "--out", tmp_path)
    rows = filled(study, tmp_path / "sheet-001.csv", "Ann", len)
    good = write_rows(tmp_path / "good.csv", rows)
    bad = write_rows(tmp_path / "bad.csv", [rows[0] | change, *rows[1:]])
    refused = cli("believability", "read", *STUDY, good, bad)
    assert (refused.code, message in refused.err, study.rankings()) == (1, True, [])


@pytest.mark.usefixtures("unpainted")
def test_a_model_as_judge_is_labelled_and_kept_apart(study, cli, endpoint, tmp_path):
    cli("believability", "sheets", *STUDY, "--count", 1, "--out", tmp_path)
    rows = filled(study, tmp_path / "sheet-001.csv", MIND, len)
    cli("believability", "read", *STUDY, write_rows(tmp_path / "a.csv", rows))
    assert "A judge is a language model" in cli("believability", "judge", *STUDY).err
    assert cli("believability", "judge", *STUDY, "--mind", MIND).code == 0
    assert not any(re.search("no_reflection|no_memories", call.prompt) for call in endpoint.calls)
    juries = cli("believability", "report", *STUDY, "--json").json["juries"]
    found = [(one["raters"], one["n_rankings"]) for one in juries]
    assert found == [("People", 5), (f"Model as judge: {MIND}", 5)]


def test_noisy_raters_recover_a_planted_order():
    jury = Jury(None, simulated(random.Random(0), gap=0.7, n_raters=16))
    assert [row["label"] for row in jury.ratings] == ORDER
    assert all(row["p_holm"] <= 0.05 and row["dunn_p_holm"] <= 0.05 for row in jury.tests)


def test_random_raters_find_nothing_even_with_tastes_that_fool_kruskal_wallis():
    dice = random.Random(0)
    n_by_rater = n_pooled = 0
    for _ in range(100):
        rankings = simulated(dice, gap=0, n_raters=10, taste=2)
        n_by_rater += ratings.by_unit(rankings, *ORDER[:2])[0].p <= 0.05
        n_pooled += ratings.kruskal_wallis(ratings.places_by_condition(rankings))[1] <= 0.05
    assert n_by_rater <= 8 < 30 < n_pooled
    lead = next(Jury(None, simulated(dice, gap=0, n_raters=16)).findings()).lead
    assert lead == "No condition is shown to be more believable than another."


def test_dunns_test_gives_the_p_of_scikit_posthocs():
    groups = {"a": [1, 2, 3, 5, 1], "b": [12, 31, 54, 62, 12], "c": [10, 12, 6, 74, 11]}
    found = [ratings.dunn(groups, *pair) for pair in ("ab", "ac", "bc")]
    assert found == pytest.approx([0.001777, 0.027674, 0.355814], abs=1e-6)
