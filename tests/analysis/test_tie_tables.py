"""The tie tables and graphs of a survey folder."""

import json
import re
from itertools import permutations

import networkx as nx
import pytest

from analysis.folders import ANN, BOB, CAT, DAN, PATH, ROSTER, failed
from netcog_analysis import NetcogError
from netcog_analysis.base import formats
from netcog_analysis.base.output import write_csv
from netcog_analysis.base.vocabulary import OBSERVED, WINDOWED
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.measures.truths import Scoring
from netcog_analysis.tables.ties.aggregations import aggregation_tables, write_graphs
from netcog_analysis.tables.ties.scores import tie_score_tables

SCORING = Scoring(permutations=19)
PLACES = [(ANN, "Flat", ""), (BOB, "flat", "Cafe"), (CAT, "Hut", "Cafe"), (DAN, "Barn", "")]


def tables_of(folder):
    opened = SurveyFolder(folder.path)
    tables = [*tie_score_tables(opened, SCORING), *aggregation_tables(opened, SCORING)]
    return {table.stem: table for table in tables}


def one(table, **cells):
    [row] = [row for row in table.rows if cells.items() <= row.items()]
    return row


def test_a_shock_shows_against_the_window_alone(shocked):
    tables = tables_of(shocked)
    post = {"wave_id": "post", "question_type": "micro_tie_interaction", "pair_scope": "all"}
    summary = tables["scores_ties_summary"]
    ever, lately = (one(summary, **post, truth_layer=layer) for layer in (OBSERVED, WINDOWED))
    assert (ever["is_matching_truth"], ever["hit_rate"], ever["qap_draws"]) == (1, 0.5, 19)
    assert (lately["window_steps"], lately["hit_rate"], lately["rewired_draws"]) == (60, 1, 19)
    assert one(summary, **post, truth_layer="las_intersection")["mcc"] == 1
    for table in tables.values():
        computed = {name for row in table.rows for name in row}
        # This folder has no affiliations or exposure files.
        empty = set(table.columns) - computed
        assert all(re.search("affiliation|exposed_|_excess", name) for name in empty)


def test_unsure_is_an_answer_and_each_missing_pair_has_one_reason(path_town):
    right = path_town.ties(PATH)
    unsure = [(*row[:3], None, 0) if {*row[1:3]} == {ANN, CAT} else row for row in right]
    unasked = [row for row in unsure if {*row[1:3]} != {ANN, DAN}]
    half_failed = [*failed(right[:1]), *right[1:]]
    path_town.wave("w", 100, {ANN: failed(right), BOB: unasked, CAT: half_failed})
    tables = tables_of(path_town)
    row = one(tables["scores_ties_summary"], truth_layer=OBSERVED, pair_scope="all")
    assert [row[f"n_{name}"] for name in ("pairs", "failed", "unsure", "unasked")] == [11, 6, 1, 1]
    assert (row["n_respondents"], row["mcc_n_undefined"], row["mcc"]) == (3, 1, 1)
    assert (row["coverage"], row["sure_coverage"]) == (11 / 18, 10 / 18)
    assert one(tables["scores_respondent_flags"], respondent=CAT)["n_rows_failed"] == 1


def test_a_wave_in_which_everything_failed(path_town):
    path_town.wave("w", 100, {ANN: failed(path_town.ties(PATH))})
    row = one(tables_of(path_town)["scores_ties_summary"], truth_layer=OBSERVED, pair_scope="all")
    assert (row["coverage"], row["mcc"], row["qap_p"], row["qap_null_95"]) == (0, None, None, None)


def test_flags(path_town):
    same = [("micro_tie", j, k, int(k == BOB), 0) for j, k in permutations(ROSTER, 2)]
    star = path_town.ties([(BOB, other) for other in (ANN, CAT, DAN)])
    everyone = path_town.ties(list(permutations(ROSTER, 2)))
    path_town.wave("w", 100, {ANN: everyone, BOB: path_town.ties([]), CAT: same, DAN: star})
    rows = tables_of(path_town)["scores_respondent_flags"].rows
    flags = [(row["is_all_yes"], row["is_all_no"], row["is_same_list"]) for row in rows]
    assert flags == [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, 0)]


def test_the_home_or_workplace_guess(path_town):
    path_town.wave("w", 100, {ANN: path_town.ties(PATH)})
    path = formats.affiliations_path(path_town.path, 100)
    write_csv(path, formats.AFFILIATION_COLUMNS, PLACES)
    row = one(tables_of(path_town)["scores_ties_summary"], truth_layer=OBSERVED, pair_scope="all")
    assert (row["affiliation_hit_rate"], row["affiliation_false_alarm_rate"]) == (2 / 3, 0)
    assert row["mcc_over_affiliation"] == pytest.approx(1 - 0.5**0.5)
    for rows, message in (
        (PLACES[:3], f"line 4 without a row for {DAN}"),
        ([*PLACES, ("Dan Dael", "Barn", "")], "line 6: 'Dan Dael'"),
        ([*PLACES, (DAN, "Hut", "")], "line 6: .* other places on line 5"),
    ):
        write_csv(path, formats.AFFILIATION_COLUMNS, rows)
        with pytest.raises(NetcogError, match=message):
            tables_of(path_town)


def test_graphs(path_town):
    path_town.wave("w", 100, {ANN: path_town.ties(PATH), BOB: path_town.ties(PATH[1:])})
    stale = path_town / "graphs" / "gone_truth.graphml"
    stale.parent.mkdir()
    stale.touch()
    truth, perceived = map(
        nx.read_graphml, write_graphs(SurveyFolder(path_town.path), SCORING).files
    )
    assert not stale.exists()
    assert list(truth.edges(data="truth_layer")) == [(*pair, OBSERVED) for pair in PATH]
    edge = perceived.edges[ANN, BOB]
    assert json.loads(edge["perceivers"]) == [ANN]
    assert (edge["las_intersection"], edge["las_union"], edge["consensus"]) == (False, True, True)
