"""Several waves at one step, and several shocks in one run."""

from analysis.folders import ANN, BOB, CAT, DAN, PATH, ROSTER, cells_of, computed, report_of
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.measures.controls import control_comparisons, control_notes
from netcog_analysis.measures.truths import Scoring, windows_of
from netcog_analysis.present.stages import audit_shock
from netcog_analysis.tables.window_scores import window_table

RECENT = "micro_tie_recent"


def ask_recent(folder, wave, step, window, respondents=ROSTER):
    tied = PATH[1:] if step == 100 else [(ANN, DAN)]
    folder.wave(wave, step, dict.fromkeys(respondents, folder.ties(tied, RECENT)))
    folder.provenance(wave, mind="rules", town_mind="rules", window_steps=window)


def test_each_question_is_compared_in_like_waves_that_asked_it(shocked):
    ask_recent(shocked, "pre-recent", 100, 60)
    ask_recent(shocked, "pre-short", 100, 30)
    ask_recent(shocked, "post-recent", 160, 60)
    for wave, step in (("pre-openai_x", 100), ("post-openai_x", 160), ("post-a", 160)):
        shocked.wave(wave, step, dict.fromkeys(ROSTER, shocked.everything(PATH, ROSTER, 3)))
        shocked.provenance(wave, mind=wave.split("-")[1], town_mind="rules")
    tables = audit_shock(SurveyFolder(shocked.path)).tables
    waves = "pre_wave post_wave"
    assert cells_of(computed(tables, "shock_aligned_prepost_summary"), waves) == ["pre", "post"]
    for source, suffix in (("micro_tie_interaction", ""), (RECENT, "-recent")):
        row = computed(tables, "shock_change_of_target", source=source)
        assert cells_of(row, waves) == [f"pre{suffix}", f"post{suffix}"]
        assert row["delta"] < 0
    text = report_of(shocked)
    for words in ("Wave pre, step 100", "Wave post, step 160", "went from 0.67 to 0.00"):
        assert words in text
    assert text.count("did not ask") == 1


def test_unequal_windows_take_the_place_of_the_headline(shocked):
    ask_recent(shocked, "pre", 100, 100)
    ask_recent(shocked, "post", 160, 60)
    text = report_of(shocked)
    assert f"cannot be compared. {RECENT} named a window of 100 steps" in text
    assert text.count("named a window of") == 1
    assert "perceived fell" not in text


def test_one_respondent_gives_no_verdict_on_what_was_noticed(shocked):
    ask_recent(shocked, "pre", 100, 60, [CAT])
    ask_recent(shocked, "post", 160, 60, [CAT])
    assert "Too few respondents answered to say" in report_of(shocked)


def test_later_shocks_are_listed_and_set_the_windows(shocked):
    shocked.shock(160, CAT, "shock_isolate_broker")
    shocked.shock(190, None, "unshock")
    shocked.truth(200, [(150, (BOB, DAN)), (195, (ANN, CAT)), (196, (CAT, DAN))])
    shocked.wave("last", 200, {ANN: shocked.ties(PATH)})
    folder = SurveyFolder(shocked.path)
    windows = [windows_of(folder, wave, Scoring()) for wave in folder.waves]
    assert windows == [[60], [60, 40], [40]]
    rows = [row for row in window_table(shocked.scorer()).rows if row["wave_id"] == "last"]
    names = "window_steps target_agent target_degree spans_shock spans_release"
    assert [cells_of(row, names) for row in rows[1:]] == [[40, CAT, 2, 0, 1], [80, CAT, 2, 1, 1]]
    assert (
        f"Only the first isolation, of {BOB}, is compared. At step 100, {BOB} was isolated. At "
        f"step 160, {CAT} was isolated in place of {BOB}. At step 190, {CAT} was released."
    ) in report_of(shocked)


def test_a_control_taken_by_hand_is_compared_with_the_wave_most_like_it(path_town):
    usual = {"biography": True, "times": True, "memories": True}
    blind = {**usual, "memories": False}
    for wave, mind, options, control in (
        ("a", "openai:m", usual, None),
        ("b", "rules", {**usual, "biography": False}, None),
        ("plain", "rules", usual, None),
        ("x", "rules", blind, "no-memories"),
        ("y", "rules", {**blind, "biography": False}, "names-only"),
        ("z", "openai:m", {**blind, "times": False}, "no-memories"),
    ):
        path_town.wave(wave, 100, {ANN: path_town.ties(PATH)})
        path_town.provenance(wave, mind=mind, options=options, control=control)
    folder = SurveyFolder(path_town.path)
    assert [one.wave.id for one in control_comparisons(folder)] == ["plain", "plain", "a"]
    [note] = control_notes(folder)
    assert "z is compared with wave a, but they also differ in times" in note
