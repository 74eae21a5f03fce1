"""`netcog css` and `score_css`, on tables as people keep them."""

import json
import os
import subprocess
import sys
from functools import partial

import networkx as nx
import pandas as pd
import pytest

from analysis.css_cases import HEADER, NAMES, office_rows, saved
from analysis.folders import read_rows
from netcog_analysis import NetcogError, score_css
from netcog_analysis.data import css_sheets

ANN, BOB, CAT, DAN, EVE, FAY = NAMES
ROWS, MUTUAL = office_rows(), office_rows(is_directed=False)
TRUTH_HEADER = HEADER[1:]

score = partial(score_css, permutations=9)


@pytest.fixture
def table(tmp_path):
    return lambda rows, name="office.csv", header=HEADER: saved(tmp_path / name, rows, header)


def scores(source, **options):
    summary = score(source, **options).summary
    return {
        key: value for key, value in summary.items() if key not in ("data", "notes", "unlisted")
    }


def test_the_command(cli, table, tmp_path):
    path = table(ROWS)
    text = cli("css", path, "--permutations", 19).out
    assert "6 of 6 people answered. Ties are directed." in text
    assert "against 19 relabelled truths" in text
    printed = cli("css", path, "--json", "--seed", 4, "--output-dir", tmp_path / "out").out
    assert json.loads(printed, parse_constant=pytest.fail) == score_css(path, seed=4).summary
    assert "undirected" in cli("css", path, "--undirected", "--permutations", 0).out
    assert len(read_rows(tmp_path / "out" / "ties.csv")) == 3 * 6
    slices = nx.read_graphml(tmp_path / "out" / "slices.graphml")
    assert {(who, *tie, 1) for *tie, who in slices.edges(data="perceiver")} == {
        row for row in ROWS if row[3]
    }


def test_only_the_seed_changes_the_draws(table):
    path = table(ROWS)
    code = f"import netcog_analysis as n; print(n.score_css({str(path)!r}, permutations=9).summary)"
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed.strip() == str(score(path).summary)
    assert scores(path, seed=1)["scores"] != scores(path)["scores"]


def test_a_dataframe_in_and_dataframes_and_graphs_out(table):
    frame = pd.DataFrame(ROWS[::-1], columns=[name.title() for name in HEADER])
    assert scores(frame.astype({"Value": float})) == scores(table(ROWS))
    result = score(frame, truth="union")
    ties = result.tables["ties"].query("pair_scope == 'all'")
    assert ties.mcc.mean() == pytest.approx(result.summary["perceiver_means"]["correlation"])
    assert result.tables["biases"].transitivity.dtype == float
    assert len(result.graphs["truth"].edges) == result.summary["las_union"]["edges"]
    assert set(result.slices[BOB].edges) == {row[1:3] for row in ROWS if row[0] == BOB and row[3]}
    frame.loc[4, "Value"] = 3
    with pytest.raises(NetcogError, match="DataFrame, row 4: value is '3'"):
        score(frame)


@pytest.mark.parametrize(
    ("head", "line"),
    [
        ("\ufeffOffice;;;\n\nPerceiver;SENDER;Receiver;Value", "{1};{2};{3};{4},0\n;;;"),
        ('"","perceiver","sender","receiver","value"', '"{0}","{1}","{2}","{3}","{4}.0"'),
        ('"perceiver"\t"sender"\t"receiver"\t"value"', '"{0}"\t"{1}"\t"{2}"\t"{3}"\t{4}'),
        ("value,receiver,sender,perceiver", "{4}, {3} ,{2},{1}\n{4},{3},{2},{1}\nNA,{1},{1},{2}"),
    ],
)
def test_resaved_files_give_the_same_result(table, tmp_path, head, line):
    rows = [(ROWS[0][0].upper(), *ROWS[0][1:]), *ROWS[1:]]
    lines = [head, *(line.format(number, *row) for number, row in enumerate(rows, start=1))]
    (tmp_path / "resaved.csv").write_text("\n".join(lines), encoding="utf-8")
    assert scores(tmp_path / "resaved.csv") == scores(table(ROWS))


@pytest.mark.parametrize("separator", ["\t", " "])
@pytest.mark.parametrize("row_name", ['"{}"', '"row {}"', ""])
def test_what_write_table_saves_in_r(table, tmp_path, separator, row_name):
    rows = office_rows(names=('Ann "A" Ash', *NAMES[1:]))
    lines = [[f'"{name}"' for name in HEADER]]
    # A table without its self-pairs keeps the old row numbers, so they start at 2.
    for number, (*names, value) in enumerate(rows, start=2):
        quoted = ['"' + name.replace('"', '\\"') + '"' for name in names]
        lines.append([*filter(None, [row_name.format(number)]), *quoted, str(value)])
    path, text = tmp_path / "r.txt", "\n".join(map(separator.join, lines))
    path.write_text(text + "\n")
    assert scores(path, permutations=0) == scores(table(rows), permutations=0)
    for cut in (1, 2):
        path.write_text(text[:-cut])
        with pytest.raises(NetcogError, match=r"line 181: .* cut off"):
            score(path)


def test_an_empty_last_value_is_a_cut_unless_the_file_shows_otherwise(table):
    def without_final_newline(rows):
        path = table(rows)
        path.write_text(path.read_text().rstrip())
        return path

    blank = (*ROWS[-1][:3], "")
    with pytest.raises(NetcogError, match=r"line 181: .* cut off"):
        score(without_final_newline([*ROWS[:-1], blank]))
    assert score(table([*ROWS[:-1], blank]))
    assert score(without_final_newline([(*ROWS[0][:3], ""), *ROWS[1:-1], blank]))
    assert score(without_final_newline([*ROWS, (ANN, ANN, ANN, "")]))


@pytest.mark.parametrize("rows", [ROWS, MUTUAL])
def test_a_list_of_the_ones_alone(table, rows):
    ones = table([row for row in rows if row[3]], "ones.csv")
    assert scores(ones) == scores(table(rows))
    assert "read as no" in str(score(ones))


def test_undirected_pairs_count_once_however_they_are_listed(table):
    both = scores(table(MUTUAL))
    assert (both["directed"], both["pairs_scored"], both["sender_report_edges"]) == (
        False,
        15,
        None,
    )
    once = [row for row in MUTUAL if row[1] < row[2]]
    assert scores(table(once)) == scores(table([row for row in once if row[3]])) == both
    assert scores(table(MUTUAL), directed=True)["truth"]["edges"] == 2 * both["truth"]["edges"]


def test_missing_is_not_no(table):
    rows = [(*row[:3], "NA") if row[:2] == (BOB, CAT) else row for row in ROWS[1:] if row[0] != FAY]
    summary = scores(table(rows))
    assert (summary["non_respondents"], summary["actors_scored"]) == ([FAY], 5)
    overall = summary["scores"]["all"]
    assert (overall["n_unsure"], overall["n_unasked"], overall["n_without_truth"]) == (4, 1, 8)
    assert overall["coverage"] == 87 / 100
    assert scores(table(rows), truth="consensus")["actors_scored"] == 6


def test_a_given_truth(table):
    true = [row[1:] for row in ROWS if row[0] == ANN]
    whole = table(true, "truth.csv", TRUTH_HEADER)
    summary = scores(table(ROWS), truth=whole)
    assert summary["perceivers"][0]["correlation"] == 1
    ties = pd.DataFrame([row[:2] for row in true if row[2]], columns=["sender", "receiver"])
    assert scores(table(ROWS), truth=ties)["scores"] == summary["scores"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([*ROWS, (*ROWS[1][:3], 1 - ROWS[1][3])], "line 182: .* another value on line 3"),
        ([(ANN, ANN, "Bob Brich", 1), *ROWS[1:]], f"line 2: 'Bob Brich' .* mean '{BOB}'"),
        ([*ROWS[:5], ("Zed", ANN, BOB, 1), *ROWS[5:]], "line 7: 'Zed' is an unknown name"),
        ([(ANN, ANN, "Bob Brich", 1), *(row for row in ROWS if row[3])], "line 2: 'Bob Brich'"),
        (ROWS[:-7], "line 174: .* cut off"),
        (sorted(ROWS, key=lambda row: row[2::-1])[:-7], "line 174: .* receiver .* cut off"),
        ([*ROWS[:-1], ROWS[-1][:2]], "line 181: .* cut off"),
        ([(*ROWS[0][:3], 0.5), *ROWS[1:]], "line 2: value is '0.5'"),
        (ROWS[:30], "too few answers"),
        ([(*row[:3], "") for row in ROWS], "no row holds an answer"),
        ([], "has no rows"),
        ([(1, number, number + 1, 1) for number in range(200)], "the limit is 150"),
    ],
)
def test_bad_tables(table, rows, message):
    with pytest.raises(NetcogError, match=f"office.csv.*{message}"):
        score(table(rows))


def test_the_ways_past_those_errors(table):
    assert scores(table(ROWS[:-7]), unlisted="missing")["scores"]["all"]["n_unasked"] == 7
    rare = [(ANN, ANN, "Bob Brich", 1), ("Bob Brich",) * 3 + ("",), *ROWS]
    assert scores(table(rare))["non_respondents"] == ["Bob Brich"]
    names_nobody = [(FAY, FAY, FAY, 0), *(row for row in ROWS if row[3] and row[0] != FAY)]
    assert scores(table(names_nobody))["flags"]["all_no"] == [FAY]


@pytest.mark.parametrize(
    ("rows", "header", "message"),
    [
        ([(ANN, BOB, 1), (ANN, "Cat Ceder", 1)], TRUTH_HEADER, f"line 3: .* mean '{CAT}'"),
        ([row[1:] for row in ROWS[:27]], TRUTH_HEADER, "line 28: .* cut off"),
        ([(ANN, BOB, 0)], ("sender", "receiver", "tie"), "line 2: .* column tie"),
    ],
)
def test_bad_truths(table, rows, header, message):
    with pytest.raises(NetcogError, match=f"truth.csv, {message}"):
        score(table(ROWS), truth=table(rows, "truth.csv", header))


def test_bad_options_and_sizes(table, monkeypatch):
    path = table(ROWS)
    for options in ({"permutations": 10**9}, {"seed": -1}, {"truth": "onion"}, {"unlisted": "0"}):
        with pytest.raises(NetcogError, match=str(*options.values())):
            score(path, **options)
    monkeypatch.setattr(css_sheets, "MAX_ROWS", 100)
    with pytest.raises(NetcogError, match="limit of 100 rows"):
        score(path)


def test_names_stay_text(cli, table, tmp_path):
    names = ("=1+1", "<b>&amp;", "\x1b[31mred", "[bold]Zoë", "007", "-x")
    path = table([row for row in office_rows(names=names) if row[0] != names[2]])
    arguments = ("--truth", "consensus", "--permutations", 0, "--output-dir", tmp_path / "out")
    assert "Did not answer: \\x1b[31mred." in cli("css", path, *arguments).out
    assert "'=1+1" in {row["respondent"] for row in read_rows(tmp_path / "out" / "ties.csv")}
    nodes = set(nx.read_graphml(tmp_path / "out" / "truth.graphml"))
    assert nodes == {*names[:2], "\\x1b[31mred", *names[3:]}
