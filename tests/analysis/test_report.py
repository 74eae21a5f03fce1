import re
import shutil
from itertools import combinations, pairwise

import pytest

import netcog
from analysis.folders import ANN, BOB, CAT, DAN, PATH, ROSTER, Folder, ranking, report_of, text_of
from netcog_analysis import analyze, load_table
from netcog_analysis.base import formats
from netcog_analysis.base.output import write_csv
from netcog_analysis.present.report import findings


def test_the_report_opens_with_findings_that_are_the_tables_figures(morning_storage, tmp_path):
    shutil.copytree(morning_storage.folder_of("morning"), tmp_path / "run")
    run = netcog.open_run("run", storage=tmp_path)
    analyze(run.survey_dir, permutations=99)
    text = text_of(run.survey_dir)
    opening = text[text.index("Wave pre, step 1800") : text.index("Intervals are 95%")]

    def headline(stem):
        wanted = "question_type == 'micro_tie_interaction' and pair_scope == 'third_party'"
        frame = load_table(run.survey_dir, stem).query(wanted)
        return frame.query("truth_layer == 'observed_interaction'").iloc[0]

    ties, errors = headline("scores_ties_summary"), headline("error_attribution")
    assert f"is {ties.mcc:.2f} ({ties.mcc_ci_low:.2f} to {ties.mcc_ci_high:.2f})" in opening
    assert ties.qap_p <= 0.05
    assert "Other people's ties: above chance" in opening
    assert f"scores {headline('scores_exposure_summary').paired_ceiling_mcc:.2f}" in opening
    assert f"{errors.never_exposed} of {errors.misses + errors.false_alarms} errors" in opening
    assert "come from the town" in opening
    assert "21 managers: friendship 0.36 0.32 0.30 0.044 1.29" in text
    assert "shows nothing about language models" in text
    for recorded in (
        "Seed 1",
        run.status()["state_hash"],
        "csn_interaction_recall_v1.txt",
        "numpy",
    ):
        assert recorded in text


@pytest.mark.parametrize(
    ("n_agents", "permutations", "verdict"),
    [(6, 99, "not above"), (6, 9, "cannot be tested against"), (4, 99, "cannot be tested against")],
)
def test_not_above_chance_needs_a_test_that_could_reject(tmp_path, n_agents, permutations, verdict):
    roster = (*ROSTER, "Eve Elm", "Fay Fir")[:n_agents]
    folder, path = Folder(tmp_path / "run", roster), list(pairwise(roster))
    folder.truth(100, [(10, pair) for pair in path])
    untied = [pair for pair in combinations(roster, 2) if pair not in path]
    answers = folder.ties(untied) + ranking("bridge_rank", roster)
    folder.wave("pre", 100, dict.fromkeys(roster, answers))
    text = report_of(folder, permutations)
    assert f"Other people's ties: {verdict} chance" in text
    assert f"Who links groups: {verdict} chance" in text
    assert "need an event log" in text


def test_the_ceiling_is_compared_over_the_respondents_who_have_one(path_town):
    # Ann is right, and saw one of two ties. Dan is wrong, and saw nothing.
    path_town.wave("w", 100, {ANN: path_town.ties(PATH), DAN: path_town.ties([(ANN, CAT)])})
    path_town.evidence("w", 100, [(ANN, (BOB, CAT), "talk", 10, "saw")], [])
    path_town.provenance("w", town_mind="openai:m")
    text = report_of(path_town)
    assert "0.50 above the ceiling in MCC, for 1 of 2 respondents. Their mean MCC is 1.00" in text
    assert "exposed to scores 0.50; the gap is -0.50" in text
    assert "w: any connection 0.00 \u2026 the 1 of 2 with a ceiling 1.00" in text
    assert "precision was 0.94 and its recall 0.72" in text
    path_town.evidence("w", 100, [], [])
    assert "At the ceiling in balanced accuracy." in report_of(path_town)


def test_each_count_of_respondents_stands_by_its_score(path_town):
    path_town.wave("w", 100, {ANN: path_town.ties(PATH), DAN: path_town.ties([(CAT, DAN)])})
    text = report_of(path_town)
    assert "is 1.00 over the 1 of 2 respondents for whom it is defined, where guessing" in text
    assert "On their own ties MCC is 1.00." in text


def test_no_verdict_on_the_home_or_work_guess_without_an_interval():
    row = {"qap_p": 0.01, "qap_smallest_p": 0.01, "mcc_over_affiliation": 0.5}
    assert "too few respondents" in findings.tests_against_chance(row)[1][-1]


def test_pairwise_waves_show_their_auc(path_town):
    path_town.wave("w", 100, {ANN: path_town.ties([])})
    p_yes = {(BOB, CAT): 0.4, (BOB, DAN): 0.2, (CAT, DAN): 0.1}
    rows = [
        (ANN, asked, *pair, p) for asked in ("micro_tie", "advice") for pair, p in p_yes.items()
    ]
    header = ("respondent", "question_type", "node_a", "node_b", "p_yes")
    write_csv(formats.probabilities_path(path_town.path, "w"), header, rows)
    text = report_of(path_town)
    assert "the AUC is 0.50" in text
    assert "w: advice Conversations 0.50" in text


def test_respondents_who_always_say_no_cannot_be_scored(path_town):
    path_town.wave("pre", 100, dict.fromkeys(ROSTER, path_town.ties([])))
    analyze(path_town.path, permutations=9)
    assert "Other people's ties: cannot be scored" in text_of(path_town.path)


def test_the_page_loads_nothing_and_names_stay_text(tmp_path):
    evil = "<img src=x onerror=alert(1)>"
    folder = Folder(tmp_path / "<b>run", roster=[evil, *ROSTER])
    for step in (100, 200):
        folder.truth(step, [(10, pair) for pair in [*PATH, (evil, ROSTER[0])]])
        folder.wave(f"<i>{step}", step, dict.fromkeys(ROSTER, folder.ties(PATH)))
    folder.shock(100, evil)
    analyze(folder.path, permutations=9)
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert evil in text_of(folder.path)
    assert not re.search(r"<(img|script|link|b|i>\d)|url\(|href=\"[^#]", page.replace("<body", ""))
