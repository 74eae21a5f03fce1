import html
import re
import shutil

import netcog
from analysis.folders import PATH, ROSTER, Folder
from netcog_analysis import analyze, load_table


def text_of(survey):
    page = (survey / "report.html").read_text(encoding="utf-8")
    return " ".join(
        html.unescape(re.sub(r"<style>.*</style>|<[^>]+>", " ", page, flags=re.S)).split()
    )


def test_the_report_opens_with_findings_that_are_the_tables_figures(morning_storage, tmp_path):
    shutil.copytree(morning_storage.folder_of("morning"), tmp_path / "run")
    run = netcog.open_run("run", storage=tmp_path)
    analyze(run.survey_dir, permutations=99)
    text = text_of(run.survey_dir)
    findings = text[text.index("Wave pre, step 1800") : text.index("Intervals are 95%")]

    def headline(stem):
        wanted = "question_type == 'micro_tie_interaction' and pair_scope == 'third_party'"
        frame = load_table(run.survey_dir, stem).query(wanted)
        return frame.query("truth_layer == 'observed_interaction'").iloc[0]

    ties, errors = headline("scores_ties_summary"), headline("error_attribution")
    assert f"is {ties.mcc:.2f} ({ties.mcc_ci_low:.2f} to {ties.mcc_ci_high:.2f})" in findings
    assert ties.qap_p <= 0.05
    assert "Other people's ties: above chance" in findings
    assert f"scores {headline('scores_exposure_summary').ceiling_mcc:.2f}" in findings
    assert f"{errors.never_exposed} of {errors.misses + errors.false_alarms} errors" in findings
    assert "come from the town" in findings
    assert "21 managers: friendship 0.36 0.32 0.30 0.044 1.29" in text
    assert "shows nothing about language models" in text
    for recorded in ("Seed 1", run.status()["state_hash"], "csn_interaction_batch_v1.txt", "numpy"):
        assert recorded in text


def test_answers_that_run_against_the_truth_are_not_above_chance(path_town):
    untied = [(a, b) for a in ROSTER for b in ROSTER if a < b and (a, b) not in PATH]
    path_town.wave("pre", 100, dict.fromkeys(ROSTER, path_town.ties(untied)))
    analyze(path_town.path, permutations=99)
    text = text_of(path_town.path)
    assert "Other people's ties: not above chance" in text
    assert "need an event log" in text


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
