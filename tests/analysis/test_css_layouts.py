"""The same answers score the same in every layout that researchers keep them in."""

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from analysis.css_cases import HEADER, NAMES, office_rows, saved
from netcog_analysis import NetcogError, load_table, score_css

IDS = tuple("123456")


def grids(names):
    said = {row[:3]: row[3] for row in office_rows(names=names)}
    return {me: [[said.get((me, a, b), 0) for b in names] for a in names] for me in names}


def labelled(grid, names):
    return [["", *names], *([name, *row] for name, row in zip(names, grid, strict=True))]


def text(rows, mark=","):
    return "".join(mark.join(map(str, row)) + "\n" for row in rows)


def file(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_text(content)
    return path


def folder(path, contents):
    for name, content in contents.items():
        file(path / "slices" / name, content)
    return path / "slices"


def workbook(path, sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
    book.save(path / "css.xlsx")
    return path / "css.xlsx"


def scores(source, **options):
    summary = score_css(source, permutations=9, **options).summary
    return {key: value for key, value in summary.items() if key not in ("data", "notes")}


def shuffled(grid, seed):
    frame = pd.DataFrame(grid, index=NAMES, columns=NAMES)
    return frame.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=9).to_csv()


BY_ID, BY_NAME = grids(IDS), grids(NAMES)
STACK = [row for grid in BY_ID.values() for row in grid]
DL = "DL\nN=6 NM=6\nFORMAT = FULLMATRIX DIAGONAL PRESENT\n"
NUMBERED = {
    "files": lambda p: folder(p, {f"w2_p{k:0>2}.csv": text(v) for k, v in BY_ID.items()}),
    "files from 0": lambda p: folder(
        p, {f"{int(k) - 1}.txt": text(v, " ") for k, v in BY_ID.items()}
    ),
    "files with ids": lambda p: folder(
        p,
        {f"s{k}.csv": text(labelled(v, IDS), ";") for k, v in BY_ID.items()} | {"README.txt": "Hi"},
    ),
    "a stack": lambda p: file(p / "a.dat", text(STACK, " ")),
    "a stack with gaps": lambda p: file(p / "a.csv", " \n".join(map(text, BY_ID.values()))),
    "sheets": lambda p: workbook(
        p, {f"Sheet{k}": v for k, v in BY_ID.items()} | {"About": [["x"]]}
    ),
    "DL": lambda p: file(p / "a.dat", f"{DL}DATA:\n {text(STACK, ' ')}"),
    "DL with no diagonal": lambda p: file(
        p / "a.dl",
        "dl n = 6, nm = 6, diagonal = absent\ndata:\n"
        + text((row[: i % 6] + row[i % 6 + 1 :] for i, row in enumerate(STACK)), " "),
    ),
}
NAMED = {
    "files in any order": lambda p: folder(
        p, {f"css_{k.replace(' ', '_')}.csv": shuffled(v, len(k)) for k, v in BY_NAME.items()}
    ),
    "titled blocks": lambda p: file(
        p / "a.csv",
        "".join(f"Perceiver: {k}\n{text(labelled(BY_NAME[k], NAMES))}\n" for k in NAMES[::-1]),
    ),
    "a column of perceivers": lambda p: file(
        p / "a.csv",
        text([["who", "from", *NAMES]])
        + "".join(text([k, *row] for row in labelled(BY_NAME[k], NAMES)[1:]) for k in NAMES[::-1]),
    ),
    "sheets": lambda p: workbook(p, {k: labelled(BY_NAME[k], NAMES) for k in NAMES[::-1]}),
    "titles inside numbered sheets": lambda p: workbook(
        p,
        {
            f"Sheet{n}": [["Perceiver", k], ["Who asks whom?"], *labelled(BY_NAME[k], NAMES)]
            for n, k in enumerate(NAMES[::-1], 1)
        },
    ),
    "names in the corners": lambda p: file(
        p / "a.csv", "".join(k + text(labelled(BY_NAME[k], NAMES)) for k in NAMES[::-1])
    ),
    "the sender first": lambda p: file(
        p / "a.csv",
        text([["sender", "perceiver", *NAMES]])
        + text([a, k, *BY_NAME[k][at]] for at, a in enumerate(NAMES) for k in NAMES),
    ),
    "a long sheet": lambda p: workbook(p, {"About": [["x"]], "Data": [HEADER, *office_rows()]}),
    "DL": lambda p: file(
        p / "a.dat",
        DL
        + "ROW LABELS:\n"
        + "".join(f'"{name}"\n' for name in NAMES)
        + f"DATA:\n{text(STACK, ' ')}",
    ),
}


@pytest.mark.parametrize(
    ("names", "layout"),
    [
        pytest.param(names, make, id=f"{kind}, {names[0]}")
        for names, layouts in ((IDS, NUMBERED), (NAMES, NAMED))
        for kind, make in layouts.items()
    ],
)
def test_every_layout_scores_as_the_long_table(tmp_path, names, layout):
    assert scores(layout(tmp_path)) == scores(saved(tmp_path / "x.csv", office_rows(names=names)))


def test_columns_are_named_on_the_command_line(tmp_path, cli):
    rows = [(value, "x", *people) for *people, value in office_rows()]
    path = saved(tmp_path / "long.csv", rows, ("Choice", "value", "sub id", "from", "to"))
    assert "--columns" in cli("css", path).err
    found = cli(
        "css", path, "--columns", "Sub ID,from,to,choice", "--permutations", 9, "--json"
    ).json
    assert found["perceivers"] == scores(saved(tmp_path / "x.csv", office_rows()))["perceivers"]


def test_someone_with_no_matrix_and_a_row_with_no_answers_are_missing(tmp_path):
    files = {f"p{k}.csv": [*v] for k, v in BY_ID.items() if k != "2"}
    files["p5.csv"][2] = [""] * 6
    rows = [row for row in office_rows(names=IDS) if row[0] != "2"]
    rows = [(*row[:3], "NA") if row[:2] == ("5", "3") else row for row in rows]
    found = scores(folder(tmp_path, {name: text(grid) for name, grid in files.items()}))
    assert found == scores(saved(tmp_path / "x.csv", rows))


def test_a_truth_may_be_a_matrix(tmp_path):
    answers, grid = saved(tmp_path / "x.csv", office_rows()), BY_NAME[NAMES[0]]
    pairs = [row[1:] for row in office_rows() if row[0] == NAMES[0]]
    as_list = scores(answers, truth=saved(tmp_path / "t.csv", pairs, HEADER[1:]))
    assert scores(answers, truth=file(tmp_path / "t.csv", shuffled(grid, 1))) == as_list


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        (lambda p: file(p / "a.csv", text(STACK[:-2])), "line 34: .* 4 rows and 6 columns"),
        (lambda p: file(p / "a.csv", text(STACK[:-6])), "whose each matrix is"),
        (lambda p: file(p / "a.csv", text([*STACK[:-1], [0, 1, 0, 4, 0, 0]])), "line 36: '4'"),
        (lambda p: folder(p, {f"{k}.csv": text(v) for k, v in BY_NAME.items()}), "whose each"),
        (lambda p: file(p / "a.dat", f"{DL}DATA:\n{text(STACK[:-1], ' ')}"), "210 values"),
        (
            lambda p: workbook(p, BY_ID | {"2": [[*row, "seen"] for row in BY_ID["2"]]}),
            "sheet '2', row",
        ),
        (lambda p: file(p / "a.dat", "dl n=6 format=edgelist1\ndata:\n1 2"), "FULLMATRIX"),
        (
            lambda p: workbook(
                p,
                {k[:-1]: labelled(BY_NAME[k], NAMES) for k in NAMES[:1]}
                | {k: labelled(BY_NAME[k], NAMES) for k in NAMES[1:]},
            ),
            "Did you mean 'Ann Ash'",
        ),
    ],
)
def test_what_is_ambiguous_or_cut_off_is_refused(tmp_path, layout, message):
    with pytest.raises(NetcogError, match=message):
        scores(layout(tmp_path))


def test_a_waves_own_file_scores_as_its_report_does(morning, cli):
    survey_dir = morning.survey_dir("morning")
    edges = pd.read_csv(survey_dir / "ground_truth/ground_truth_edges_1800.csv")
    truth = edges[["node_a", "node_b", "tie_cumulative"]].set_axis(HEADER[1:], axis=1)
    result = score_css(survey_dir / "perception_survey_pre.csv", truth=truth, permutations=0)
    assert "answers to micro_tie_interaction" in str(result)
    cli("analyze", "morning", "--permutations", 0)
    ours = result.tables["ties"].query("pair_scope == 'third_party'")
    theirs = load_table(survey_dir, "scores_ties").query(
        "pair_scope == 'third_party' and question_type == 'micro_tie_interaction'"
    )
    assert len(ours) == 15
    assert np.allclose(ours["mcc"], theirs["mcc"][:15], atol=1e-6, equal_nan=True)
