"""Control waves, repeats, and the windowed truth."""

import math

import pytest
from sklearn.metrics import cohen_kappa_score

from analysis.folders import (
    ANN,
    BOB,
    CAT,
    DAN,
    PATH,
    PATH_ORDER,
    ROSTER,
    cells_of,
    computed,
    failed,
    groups,
    ranking,
)
from netcog_analysis.base import formats
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.prose import minds_statement
from netcog_analysis.measures.alignment import align
from netcog_analysis.measures.controls import control_notes, retest_comparisons
from netcog_analysis.measures.retest import kappa
from netcog_analysis.present.figures import shock_changes
from netcog_analysis.present.figures.runs import open_runs, slots
from netcog_analysis.present.stages import audit_shock
from netcog_analysis.tables.control_scores import control_tables
from netcog_analysis.tables.window_scores import window_table

RECENT = "micro_tie_recent"
THIRD_PARTY = {"question_type": "micro_tie", "pair_scope": "third_party"}


def test_kappa_is_scikit_learns():
    first, second = [1, 2, 3, 4, 5, 2, 2], [1, 3, 3, 5, 4, 1, 2]
    expected = cohen_kappa_score(first, second, weights="quadratic")
    assert kappa(list(zip(first, second, strict=True))) == pytest.approx(expected)
    assert kappa([(0, 0), (0, 0)]) is kappa([]) is None


def test_two_waves_without_provenance_are_repeats(path_town):
    right = path_town.ties(PATH) + ranking("centrality_rank", PATH_ORDER)
    right += groups((ANN, BOB), (CAT, DAN))
    other = path_town.ties(PATH[:2]) + ranking("centrality_rank", (BOB, ANN, CAT, DAN))
    other += groups((ANN, BOB, CAT), (DAN,))
    path_town.wave("a", 100, {ANN: right, BOB: right, CAT: right})
    path_town.wave("b", 100, {ANN: other, BOB: right, CAT: failed(right)})
    tables = control_tables(path_town.scorer())
    ties = computed(tables, "scores_retest", **THIRD_PARTY, measure="mcc")
    # One of six pairs flips, and Ann's MCC falls from 1 to 0.5 while Bob's stays.
    names = "n_compared flipped_share agreement noise mean_difference n_unpaired same_state_hash"
    assert cells_of(ties, names) == pytest.approx([6, 1 / 6, 2 / 3, 0.25, -0.25, 1, None])
    ranks = computed(tables, "scores_retest", question_type="centrality_rank")
    assert cells_of(ranks, "flipped_share agreement") == pytest.approx([1 / 12, 5 / 6])
    grouped = computed(tables, "scores_retest", question_type="community_group")
    assert cells_of(grouped, "flipped_share agreement noise") == pytest.approx([3 / 12, 0.5, 0.5])


def test_which_waves_are_retests(path_town):
    records = {
        "a": {"mind": "rules", "state_hash": "x"},
        "b": {"mind": "rules", "state_hash": "y"},
        "c": {"mind": "rules", "options": {"times": False}},
        "d": {"mind": "openai:m"},
        "e": {"control": "paraphrase", "control_of": "c"},
        "f": {"control": "repeat", "state_hash": "x"},
        "g": {"control": "renamed", "control_of": "gone"},
    }
    for wave, record in records.items():
        path_town.wave(wave, 100, {ANN: [("self_position", "", "", 3, 0)]})
        path_town.provenance(wave, **record)
    scorer = path_town.scorer()
    assert [one.wave.id + one.other.id for one in retest_comparisons(scorer.folder)] == [
        *("ab", "ce", "af")
    ]
    assert [row["same_state_hash"] for row in control_tables(scorer)[0].rows] == [0, None, 1]
    [note] = control_notes(scorer.folder)
    assert "there is no wave gone at step 100" in note


def test_all_no_answers_have_a_balanced_accuracy_but_no_mcc(path_town):
    path_town.wave("w", 100, dict.fromkeys(ROSTER, path_town.ties(PATH)))
    path_town.wave("blind", 100, dict.fromkeys(ROSTER, path_town.ties([])))
    path_town.provenance("blind", control="no-memories")
    tables = control_tables(path_town.scorer())
    names = "in_wave in_control difference difference_ci_high n_paired n_unpaired"
    row = computed(tables, "scores_controls", **THIRD_PARTY, measure="balanced_accuracy")
    assert cells_of(row, names) == [1, 0.5, -0.5, -0.5, 4, 0]
    row = computed(tables, "scores_controls", **THIRD_PARTY, measure="mcc")
    assert cells_of(row, names) == [1, None, None, None, 0, 4]


def test_what_becomes_of_unretrieved_misses_when_every_memory_is_supplied(path_town):
    path_town.wave("w", 100, {ANN: path_town.ties([])})
    known = [(ANN, pair, "talk", 10) for pair in PATH]
    path_town.evidence("w", 100, [(*one, "saw") for one in known], [(*one, "") for one in known])
    path_town.wave("x", 100, {ANN: path_town.ties(PATH[:2])})
    path_town.provenance("x", control="all-relevant", control_of="w")
    tables = control_tables(path_town.scorer())
    row = computed(tables, "scores_controls", **THIRD_PARTY, measure="mcc")
    assert cells_of(row, "n_not_retrieved n_now_hit n_still_missed n_now_unanswered") == [
        2,
        1,
        1,
        0,
    ]


def test_controls_are_neither_before_nor_after_nor_drawn(shocked):
    for wave, step in (("z", 100), ("early", 130)):
        shocked.wave(wave, step, {ANN: shocked.ties(PATH)})
        shocked.provenance(wave, control="oracle", mind="oracle")
        formats.diagnostics_path(shocked.path, wave).write_text("never parsed")
    folder = SurveyFolder(shocked.path)
    assert (align(folder).pre.id, align(folder).post.id) == ("pre", "post")
    assert [slot.label for slot in slots(open_runs([shocked.path]))] == ["pre", "post"]
    assert "(oracle) are stand-ins" in minds_statement([folder])
    assert "oracle" not in audit_shock(folder).evidence_note
    formats.shock_log_path(shocked.path).unlink()
    assert "Wave z (" not in audit_shock(SurveyFolder(shocked.path)).evidence_note


def test_scores_at_half_once_and_twice_the_window(shocked):
    rows = window_table(shocked.scorer()).rows
    names = "wave_id window_steps n_ties target_degree spans_shock"
    assert [cells_of(row, names) for row in rows] == [
        ["pre", 30, 1, 1, 0],
        ["pre", 60, 2, 1, 0],
        ["pre", 120, 3, 2, 0],
        ["post", 30, 0, 0, 0],
        ["post", 60, 1, 0, 0],
        ["post", 120, 3, 1, 1],
    ]
    assert [rows[2]["third_party_mcc"], rows[3]["third_party_mcc"]] == [1, None]
    assert rows[3]["third_party_mcc_n_undefined"] == 4
    assert math.isclose(rows[4]["third_party_mcc"], 0.75)


@pytest.mark.parametrize("later_window", [60, 30])
def test_recent_talk_is_compared_across_the_shock_in_its_named_window(shocked, later_window):
    for wave, step, tied, window in (
        ("pre", 100, PATH[1:], 60),
        ("post", 160, [(ANN, DAN)], later_window),
    ):
        shocked.wave(wave, step, dict.fromkeys(ROSTER, shocked.ties(tied, RECENT)))
        shocked.provenance(wave, window_steps=window)
    draft = audit_shock(SurveyFolder(shocked.path))
    accuracy = computed(draft.tables, "shock_change_by_instrument", source=RECENT)
    assert cells_of(accuracy, "pre post") == [1, 1 if later_window == 60 else None]
    for source in ("truth", RECENT):
        degree = {"measure": "named_window_degree", "source": source}
        assert computed(draft.tables, "shock_change_of_target", **degree)["delta"] == -1
    assert "| Recent talk, third-party pairs |" in draft.evidence_note
    assert any("named a window of 60" in note for note in draft.notes) == (later_window != 60)
    plate = shock_changes.draw(open_runs([shocked.path]), 7)
    assert plate.data.rows[-1]["source"] == RECENT
