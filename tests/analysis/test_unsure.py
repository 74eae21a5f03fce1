"""An answer of "unsure" counts as no. A failed answer is missing."""

from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from analysis.folders import ANN, BOB, CAT, DAN, PATH, ROSTER, Folder, computed, failed, report_of
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.experiment.design import Arm, Contrast, Design, Panel, Replicate
from netcog_analysis.experiment.outcome_names import DEFAULT_PRIMARY
from netcog_analysis.experiment.outcomes import measure
from netcog_analysis.measures.truths import Scoring
from netcog_analysis.present.stages import audit_shock, score_against_chance, score_survey

TALK, RECENT = "micro_tie_interaction", "micro_tie_recent"
FIVE = (*ROSTER, "Eve Elm")
PAIRS = list(combinations(FIVE, 2))
pair_sets = st.sets(st.sampled_from(PAIRS))
# These count the unsure answers, or leave them out on purpose.
ABOUT_UNSURE = ("sure_", "n_unsure", "n_rows_")


def unsure(rows, is_unsure=lambda row: True):
    return [(*row[:3], None, 0) if row[3] == 0 and is_unsure(row) else row for row in rows]


def scores(folder):
    survey = SurveyFolder(folder.path)
    return [
        *score_against_chance(survey, Scoring(permutations=19)).tables,
        *(table for table in audit_shock(survey).tables if "change" in table.stem),
    ]


def shocked_town(run_dir, true, said, seen, is_unsure):
    folder = Folder(run_dir, FIVE)
    chats = [(50, pair) for pair in PAIRS[::2]] + [(130, pair) for pair in true]
    for wave, step in (("pre", 100), ("post", 160)):
        folder.truth(step, chats)
        answers = {
            who: unsure(folder.ties(tied, TALK) + folder.ties(tied, RECENT), is_unsure)
            for who, tied in zip(FIVE, said, strict=True)
        }
        folder.wave(wave, step, answers)
        folder.provenance(wave, window_steps=60)
        exposures = [(who, pair, "talk", 50, "saw") for who in FIVE for pair in seen]
        folder.evidence(wave, step, exposures, [])
    folder.shock(100, BOB)
    return folder


def headline_scores(folder, control):
    tables = {
        table.stem: [
            {name: cell for name, cell in row.items() if not name.startswith(ABOUT_UNSURE)}
            for row in table.rows
        ]
        for table in scores(folder)
    }
    arms = {"hub": Arm("h", folder.path, BOB, True), "control": Arm("c", control.path, None, False)}
    design = Design(
        "t", DEFAULT_PRIMARY, [Contrast("hub", "control")], [Panel("pre", {60: "post"})], {}
    )
    [comparison] = measure(design, Replicate(1, "", 7, 60, "done", arms=arms)).effects
    return tables, comparison.levels


# Each example scores three folders, so shrinking a failure would take minutes.
@settings(max_examples=15, phases=[Phase.generate])
@given(
    true=pair_sets,
    said=st.lists(pair_sets, min_size=5, max_size=5),
    seen=pair_sets,
    doubted=st.sets(st.tuples(st.sampled_from(FIVE), st.sampled_from(FIVE)), min_size=4),
)
def test_turning_any_noes_into_unsure_changes_no_headline_score(true, said, seen, doubted):
    with TemporaryDirectory() as name:
        root = Path(name)
        control = shocked_town(root / "control", PAIRS, said[::-1], seen, lambda row: False)
        sure = shocked_town(root / "sure" / "run", true, said, seen, lambda row: False)
        hedging = shocked_town(
            root / "hedging" / "run", true, said, seen, lambda row: row[1:3] in doubted
        )
        expected = headline_scores(sure, control)
        assert expected[0]["scores_exposure"]
        assert headline_scores(hedging, control) == expected


def anns(folder):
    where = {"respondent": ANN, "pair_scope": "third_party", "is_matching_truth": 1}
    return computed(scores(folder), "scores_ties", **where)


def test_scores_on_sure_answers_stand_beside_them_with_their_coverage(path_town):
    """Of the three pairs without Ann, she names one tie, misses one and denies the non-tie."""
    rows = unsure(path_town.ties([(BOB, CAT)], TALK), lambda row: {*row[1:3]} == {CAT, DAN})
    path_town.wave("pre", 100, {ANN: rows})
    row = anns(path_town)
    assert (row["mcc"], row["coverage"], row["n_unsure"]) == (pytest.approx(0.5), 1, 1)
    assert (row["sure_mcc"], row["sure_coverage"]) == (1, pytest.approx(2 / 3))
    assert 'answers were "unsure", which counts as no' in report_of(path_town)

    reference = score_survey(SurveyFolder(path_town.path)).tables
    where = {"respondent": ANN, "truth_layer": "observed_interaction"}
    assert computed(reference, "analysis_micro_tie_by_construct", **where)["n_pairs"] == 5


@pytest.mark.parametrize("cells", [(None, 1), (7, 0), ("maybe", 0)])
def test_a_failed_or_unreadable_answer_stays_missing(path_town, cells):
    rows = path_town.ties([(BOB, CAT)], TALK)
    rows = [(*row[:3], *cells) if {*row[1:3]} == {CAT, DAN} else row for row in rows]
    path_town.wave("pre", 100, {ANN: rows})
    row = anns(path_town)
    assert (row["mcc"], row["n_pairs"], row["n_failed"], row["n_unsure"]) == (1, 2, 1, 0)


@pytest.mark.parametrize(("n_failed", "is_warned"), [(4, False), (5, True)])
def test_many_failed_answers_are_said_before_the_finding(path_town, n_failed, is_warned):
    rows = path_town.ties(PATH, TALK)
    answers = dict.fromkeys(ROSTER, rows) | {ANN: failed(rows[:n_failed]) + rows[n_failed:]}
    path_town.wave("pre", 100, answers)
    before, _, _ = report_of(path_town).partition("What they were asked")
    assert ("Many answers failed" in before) == is_warned


@pytest.mark.parametrize("said", [[], list(combinations(ROSTER, 2))])
def test_one_answer_throughout_has_no_d_prime_anywhere(path_town, said):
    path_town.wave("pre", 100, dict.fromkeys(ROSTER, path_town.ties(said, TALK)))
    cells = [
        cell
        for table in scores(path_town)
        for row in table.rows
        for name, cell in row.items()
        if name.endswith("d_prime")
    ]
    assert set(cells) == {None}
