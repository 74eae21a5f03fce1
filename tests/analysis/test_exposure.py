"""The exposure ceiling, and the label of each miss and each yes."""

import math
import tempfile
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.folders import ANN, BOB, CAT, DAN, ROSTER, Folder, cells_of, computed, edit, failed
from netcog_analysis import NetcogError
from netcog_analysis.base import formats
from netcog_analysis.base.vocabulary import BACKGROUND, OBSERVED, ROUTES, UNION, WINDOWED
from netcog_analysis.data.evidence import Exposure, Fact, TieMemory
from netcog_analysis.measures.attribution import LABELS, Asked, label_answer
from netcog_analysis.measures.truths import Truth
from netcog_analysis.tables.error_sources import error_tables
from netcog_analysis.tables.exposure_scores import exposure_notes, exposure_tables

TALKED = "micro_tie_interaction"
PAIR = (BOB, CAT)
OLD, NEW, RUMOUR, BOND = Fact("talk", 60), Fact("talk", 61), Fact("talk"), Fact("bond")


@pytest.mark.parametrize(
    ("layer", "is_tied", "said_yes", "exposed", "stored", "retrieved", "label"),
    [
        (OBSERVED, True, False, [], [], [OLD], "never_exposed"),
        (OBSERVED, True, False, [RUMOUR, BOND], [], [], "never_exposed"),
        (WINDOWED, True, False, [OLD], [], [OLD], "never_exposed"),
        (BACKGROUND, True, False, [NEW], [], [], "never_exposed"),
        (UNION, True, False, [RUMOUR], [], [], "not_stored"),
        (WINDOWED, True, False, [NEW], [], [OLD], "not_stored"),
        (WINDOWED, True, False, [NEW], [NEW], [OLD], "not_retrieved"),
        (BACKGROUND, True, False, [BOND], [], [BOND], "answered_wrong"),
        (OBSERVED, True, True, [OLD], [OLD], [], "lucky_hit"),
        (OBSERVED, True, True, [], [], [BOND], "supported_hit"),
        (WINDOWED, False, True, [OLD], [OLD], [], "false_alarm_without_evidence"),
        (WINDOWED, False, True, [OLD], [], [BOND, OLD], "false_alarm_stale"),
        (WINDOWED, False, True, [OLD], [OLD], [RUMOUR], "false_alarm_misleading"),
        (BACKGROUND, False, True, [OLD], [], [OLD], "false_alarm_misleading"),
        (OBSERVED, False, False, [RUMOUR], [], [RUMOUR], None),
    ],
)
def test_each_answer_gets_the_first_label_that_fits(
    layer, is_tied, said_yes, exposed, stored, retrieved, label
):
    truth = Truth(layer, {PAIR: 1} if is_tied else {}, 40 if layer == WINDOWED else None)
    memories = [TieMemory(fact, "1", frozenset({"micro_tie"})) for fact in stored]
    memories += [TieMemory(fact, "2", frozenset({TALKED})) for fact in retrieved]
    exposures = [Exposure(fact, "told") for fact in exposed]
    assert label_answer(Asked(TALKED, 100, truth), PAIR, said_yes, exposures, memories) == label


@pytest.fixture
def witnessed(path_town):
    """Ann spoke to Bob and saw Bob with Cat, but names Cat and Dan instead. Bob's answer failed."""
    answers = {ANN: path_town.ties([(ANN, BOB), (CAT, DAN)], TALKED)}
    path_town.wave("w", 100, {**answers, BOB: failed(answers[ANN])})
    own, seen = (ANN, (ANN, BOB), "talk", 10), (ANN, PAIR, "talk", 10)
    exposures = [(*own, "took_part"), (*seen, "told"), (*seen, "saw")]
    exposures += [(ANN, (BOB, DAN), "talk", None, "told"), (BOB, PAIR, "talk", 10, "took_part")]
    path_town.evidence("w", 100, exposures, [(*own, f"micro_tie {TALKED}"), (*seen, "")])
    return path_town


def test_the_ceiling_and_the_labels_by_hand(witnessed):
    tables = exposure_tables(witnessed.scorer()) + error_tables(witnessed.scorer())
    ann = computed(tables, "scores_exposure", respondent=ANN, pair_scope="all")
    assert cells_of(ann, "n_ties n_exposed n_took_part n_saw n_told") == [3, 2, 1, 1, 1]
    assert cells_of(ann, "recall_exposed recall_unexposed ceiling_mcc gap_mcc") == pytest.approx(
        [0.5, 1, 6 / math.sqrt(72), 0]
    )
    summary = computed(tables, "scores_exposure_summary", pair_scope="third_party")
    names = "n_missing n_exposed ceiling_mcc ceiling_mcc_n_undefined ceiling_hit_rate"
    assert cells_of(summary, names) == [3, 1, 0.5, 1, 0.5]
    miss = computed(tables, "error_labels", outcome="miss")
    assert cells_of(miss, "node_a node_b is_own label routes") == [
        *PAIR,
        *(0, "not_retrieved", "saw told"),
    ]
    counts = computed(tables, "error_attribution", pair_scope="all")
    assert cells_of(counts, "misses hits lucky_hit supported_hit n_missing") == [1, 2, 1, 1, 6]


def test_a_bond_from_the_biography_is_counted_apart(path_town):
    path_town.background([(ANN, BOB), PAIR])
    path_town.wave("w", 100, {ANN: path_town.ties([], "micro_tie_social")})
    known = [((ANN, BOB), "biography"), (PAIR, "biography"), (PAIR, "told")]
    path_town.evidence("w", 100, [(ANN, pair, "bond", None, how) for pair, how in known], [])
    row = computed(exposure_tables(path_town.scorer()), "scores_exposure", pair_scope="all")
    assert cells_of(row, "n_biography n_biography_only mcc ceiling_mcc") == [2, 1, None, 1]


pairs = st.sampled_from(list(combinations(ROSTER, 2)))
facts = (
    st.sampled_from(ROSTER),
    pairs,
    st.sampled_from(["talk", "bond"]),
    st.sampled_from([None, 10, 90]),
)


@settings(derandomize=True, deadline=None, max_examples=15, database=None)
@given(
    st.lists(st.tuples(st.sampled_from([10, 90]), pairs), max_size=6),
    st.lists(st.sets(pairs), min_size=4, max_size=4),
    st.lists(st.tuples(*facts, st.sampled_from(ROUTES)), max_size=20),
    st.lists(st.tuples(*facts, st.sampled_from(["", TALKED])), max_size=20),
)
def test_labels_sum_to_the_totals(chats, believed, exposures, memories):
    with tempfile.TemporaryDirectory() as run:
        folder = Folder(Path(run))
        folder.truth(100, chats)
        answers = [folder.ties(tied, TALKED)[3:] for tied in believed]
        folder.wave("w", 100, dict(zip(ROSTER, answers, strict=True)))
        folder.evidence("w", 100, exposures, memories)
        labels, counts = error_tables(folder.scorer(windows=[50]))
    assert len(counts.rows) == 6
    totals = dict(zip(("misses", "false_alarms", "hits"), LABELS.values(), strict=True))
    for row in counts.rows:
        assert all(row[total] == sum(row[one] for one in each) for total, each in totals.items())
    assert 2 * len(labels.rows) == sum(row[total] for row in counts.rows for total in totals)


def test_no_file_is_not_the_same_as_no_exposure(witnessed):
    witnessed.evidence("w", 100, [], [])
    assert exposure_notes(witnessed.scorer()) == []
    row = computed(error_tables(witnessed.scorer()), "error_attribution", pair_scope="all")
    assert row["never_exposed"] == row["misses"] == 1
    formats.tie_memories_path(witnessed.path, "w").unlink()
    assert "errors are not labelled" in exposure_notes(witnessed.scorer())[0]
    assert not error_tables(witnessed.scorer())[1].rows
    formats.exposure_path(witnessed.path, "w").write_text("")
    with pytest.raises(NetcogError, match="the file is empty"):
        exposure_notes(witnessed.scorer())
    formats.exposure_path(witnessed.path, "w").unlink()
    assert "cannot be computed without an event log" in exposure_notes(witnessed.scorer())[0]


def test_files_that_a_spreadsheet_saved_give_the_same_labels(witnessed):
    before = error_tables(witnessed.scorer())
    for path in (formats.exposure_path, formats.tie_memories_path):
        file = path(witnessed.path, "w")
        text = file.read_text().replace(",", ";").replace(";10;", ";10,0;").replace(";;", ";NA;")
        file.write_text(f"A title\n\n{text.upper()}", encoding="utf-8-sig")
    assert error_tables(witnessed.scorer()) == before


@pytest.mark.parametrize(
    ("path", "old", "new", "complaint"),
    [
        (formats.exposure_path, ",saw,", ",sow,", "line 4: route .* Did you mean 'saw'"),
        (formats.exposure_path, DAN, "Dan Dael", "line 5: node_b .* Did you mean 'Dan Dale'"),
        (formats.exposure_path, DAN, BOB, "line 5: node_a and node_b are both"),
        (formats.exposure_path, "talk,10", "talk,101", "line 2: talk_step .* after the wave"),
        (formats.exposure_path, "w,100", "w,90", "line 2: step .* must be 100"),
        (formats.tie_memories_path, TALKED, "micro_tie_int", "line 2: retrieved_for"),
        (formats.tie_memories_path, ",10,1,", "", "line 3: the row has 6 cells"),
    ],
)
def test_bad_rows_are_named(witnessed, path, old, new, complaint):
    edit(path(witnessed.path, "w"), old, new)
    with pytest.raises(NetcogError, match=rf"_w\.csv, {complaint}"):
        error_tables(witnessed.scorer())
