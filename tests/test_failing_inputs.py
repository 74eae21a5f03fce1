"""Inputs that version 0.1.0 refused or misread. They are kept beside the repository."""

import pytest

from netcog.scenario.reading import read_material
from netcog_analysis.base.vocabulary import BACKGROUND
from support.runs import ROOT, read_rows

DATA = ROOT.parent / "shared" / "data" / "failing"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason=f"the failing inputs are not in {DATA}")


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("bill-line-numbers/bill.pdf", "a fee of no more than 40 dollars a week for a stall"),
        ("bill-line-numbers/bill.pdf", "at least 30 days before"),
        ("markdown-text-fence/bill.md", "The clerk must post the fees at the gate."),
        ("eurostat-flags/flags.tsv", "PC,AA rose from 5 in 2020 to 6.1 in 2023"),
        ("eurostat-flags/flags.tsv", "PC,BB fell from 8 in 2020 to 7 in 2022"),
        ("eurostat-linear-names/linear.csv", "|BUS01, AA (PC) rose from 5 in 2020 to 7 in 2022"),
        ("ons-series/series.csv", "% fell from 5.2 in 2023 JAN to 2.1 in 2024 DEC"),
        ("ons-series/series-without-notes.csv", "|Bus fares: annual change, % fell from 5.2"),
    ],
)
def test_documents_and_tables(file, expected):
    material = read_material([DATA / file])
    found = material.trends or material.read_plainly().scenario.provision
    assert expected in "".join(f"|{one.text}" for one in found)


def test_peoples_answers(cli):
    def scores(name, *flags):
        return cli("css", DATA / "css-layouts" / name, "--json", *flags).json["perceivers"]

    long = scores("long.csv", "--columns", "sub_id,from,to,choice")
    assert scores("slices") == long == scores("reference.csv")


def test_a_home_that_is_a_building(cli):
    outcome = cli("import", DATA / "home-is-a-building/base", "a")
    assert outcome.code == 0
    assert outcome.err.count(":Lodge:bedroom'") == 3


@pytest.mark.parametrize(
    ("folder", "ties", "note"),
    [
        ("history-header", None, "is skipped as a header"),
        ("non-english-history", None, "No tie was recognised in the history, and 2 pairs need"),
        ("non-english-history", "Name,Other\nAda Reed,Ben Cole\n", ""),
    ],
)
def test_histories(cli, storage, tmp_path, folder, ties, note):
    (table := tmp_path / "ties.csv").write_text(ties or "")
    flags = ["--history", DATA / folder / "past.csv", *["--ties", table] * bool(ties)]
    assert note in cli("import", DATA / folder / "base", "a", *flags).err
    cli("survey", "a", "pre")
    assert note in cli("analyze", "a", "--permutations", 0).out
    survey_dir = storage.survey_dir("a")
    assert note in (survey_dir / "report.html").read_text()
    pairs = read_rows(survey_dir / "ground_truth/background_social_edges.csv")
    tied = [(row["node_a"], row["node_b"]) for row in pairs if row["tie_background"] == "1"]
    assert tied == [("Ada Reed", "Ben Cole")] * ("No tie" not in note)
    layers = {row["truth_layer"] for row in read_rows(survey_dir / "scores_ties.csv")}
    assert (BACKGROUND in layers) == bool(tied)
