"""Made-up files in the shapes that statistics offices and legislatures publish."""

import tomllib
from datetime import datetime

import pytest
from openpyxl import Workbook

from netcog.scenario.reading import read_material
from netcog.scenario.tables import read_tables
from netcog.scenario.trends import trends_in
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.data.folder import SurveyFolder
from support.pdfs import write_pdf


def trends(path):
    tables = read_tables(path)
    notes = " ".join(note for table in tables for note in table.notes)
    return [trend.text for table in tables for trend in trends_in(table)], notes


@pytest.mark.parametrize(
    ("text", "expected", "note"),
    [
        (
            "Title,Tram trips\nCDID,AB12\nUnit,millions\nRelease date,01-02-2025\nNext release,"
            "5 May 2025\nImportant notes,\n2023,9\n2024,8\n2023 Q1,4\n2023 Q2,5\n2023 JAN,1\n"
            "2023 FEB,2\n2023 MAR,3\n",
            ["Tram trips (millions) rose from 1 in 2023 JAN to 3 in 2023 MAR (+200.0%)."],
            "the monthly figures are used, and not the yearly or quarterly ones",
        ),
        (
            "unit,geo\\time\t2022 \t2021 \t2020 \nNR,XA\t: c\t6 ep\t4 b\nNR,XB\t3 p\t: \t6 \n",
            [
                "NR,XA rose from 4 in 2020 to 6 in 2021 (+50.0%).",
                "NR,XB fell from 6 in 2020 to 3 in 2022 (-50.0%).",
            ],
            "flags after numbers are dropped: b; ep; p",
        ),
        (
            "DATAFLOW,LAST UPDATE,freq,unit,geo,TIME_PERIOD,OBS_VALUE,OBS_FLAG\n"
            + "".join(
                f"ESTAT:TRAM(2.1),02/03/24 11:00:00,A,NR,XA,{y},{y - 2018},p\n"
                for y in (2020, 2021)
            ),
            ["TRAM, XA (NR) rose from 2 in 2020 to 3 in 2021 (+50.0%)."],
            "not read: LAST UPDATE; freq; OBS_FLAG",
        ),
        (
            "REF_DATE,GEO,DGUID,UOM,SCALAR_FACTOR,VECTOR,COORDINATE,VALUE,STATUS,DECIMALS\n"
            + "".join(
                f"2020-0{m},Northland,2016A1,Trips,thousands,v1,1.1,{m},E,0\n" for m in (2, 3)
            ),
            ["Northland (Trips) (thousands) rose from 2 in 2020-02 to 3 in 2020-03 (+50.0%)."],
            "DGUID",
        ),
        (
            "Trams\n\nYear,Trips,Quality\n2020,2,Rough\n2021 [note 1],3 [p],Rough\n\nKey:\n"
            'p,provisional\n1,"The line was closed for most of the spring, in 2021."\n',
            ["Trips rose from 2 in 2020 to 3 in 2021 [note 1] (+50.0%)."],
            "legends are not read (4 rows). t.csv: these columns are not read: Quality",
        ),
        (
            "Date,Trips\n43831,2\n44197,3\n",
            ["Trips rose from 2 in 2020-01-01 to 3 in 2021-01-01 (+50.0%)."],
            "",
        ),
        (
            "Year,Trips\n2010-11,2\n2011-12,2\n2012-13,3\n",
            ["Trips rose from 2 in 2010-11 to 3 in 2012-13 (+50.0%)."],
            "",
        ),
        (
            "2020,2\n2021,9\n2022,3\n",
            ["T rose from 2 in 2020 to 3 in 2022 (+50.0%), with a peak of 9 in 2021."],
            "",
        ),
    ],
)
def test_a_download_opens_as_it_comes_and_says_what_is_left_out(tmp_path, text, expected, note):
    (path := tmp_path / "t.csv").write_text(text)
    found, notes = trends(path)
    assert found == expected
    assert note in notes


@pytest.mark.parametrize(
    ("rows", "starts"),
    [
        ("Year,Rent,Wage/Unit,EUR,EUR/2020,8,1/2021,9,2", ["Rent (EUR) rose", "Wage (EUR) rose"]),
        (";A;B/;2020=100;%/2021;103,1;3/2022;110,2;7", ["A (2020=100) rose", "B (%) rose"]),
        ("Year,Country,Offence,Value/2020,Ruria,Theft,5/2021,Ruria,Theft,6", ["Ruria, Theft rose"]),
        (
            "Year,Rent/2019,7/2020,8/2021 Q1,9/2021 Q2,10",
            ["Rent rose from 7 in 2019 to 10 in 2021"],
        ),
        ("Year,X/2010-11,1/2011-12,2/2012-13 [p],3", ["X rose from 1 in 2010-11 to 3"]),
        (
            "Area,Year,X/North,2018,1/,2019,2/South,2020,9/,2021,8",
            ["X, North rose", "X, South fell"],
        ),
        (",Men,Women/Year,N,N/2020,1,4/2021,2,3", ["Men, N rose", "Women, N fell"]),
        ("Energy source,2020,2021/Coal,5,4/Wind,1,2", ["Coal fell", "Wind rose"]),
        ("Year,Units,Price/2020,120,5/2021,150,4", ["Units rose", "Price fell"]),
        ("TIME,Time,BASE_PER,X/2020,2020,2015,1/2021,2021,2015,2", ["X rose"]),
        ("Month,X/Jan-65,1/Jan-70,2/Jan-99,3", ["X rose from 1 in Jan-65 to 3"]),
        (
            "Perioden,X/2020KW01,1/2020KW02,2/2020KW03,3/2020JJ00,9",
            ["X rose from 1 in 2020KW01 to 3"],
        ),
    ],
)
def test_each_series_keeps_its_name_its_rows_and_its_order(tmp_path, rows, starts):
    (path := tmp_path / "t.csv").write_text(rows.replace("/", "\n"))
    found = trends(path)[0]
    assert [text[: len(start)] for text, start in zip(found, starts, strict=True)] == starts


@pytest.mark.parametrize("rows", ["Year,X/Baseline,7/2020,8/2021,9", "Quarter,X/20201,1/20202,2"])
def test_what_is_no_period_is_refused(tmp_path, rows):
    (path := tmp_path / "t.csv").write_text(rows.replace("/", "\n"))
    with pytest.raises(NetcogError, match="is not a period"):
        read_tables(path)


@pytest.mark.parametrize("figure", ["3 bn", "3 m", "3k", "3B", "3 kg", "90p", "$3 b", "3 eur"])
def test_a_magnitude_is_never_dropped_as_a_flag(tmp_path, figure):
    (path := tmp_path / "t.csv").write_text(f"Year,Cost\n2019,1\n2020,2\n2021,{figure}\n")
    with pytest.raises(NetcogError, match=r"line 4: .* is not a number"):
        read_tables(path)


def test_a_workbook_with_sheets_of_notes_flags_in_columns_and_per_cents(tmp_path):
    book = Workbook()
    book.active.title = "Summary"
    sheets = {
        "Summary": [["Source", "An office"], ["Extracted", "today"]],
        "Sheet 1": [
            *(["Dataset:", "Tram trips"], [], ["TIME", "2020", None, "2021", None, "2022"]),
            *(["GEO (Labels)"], ["Northland", 2, "b", 2.5, "e", 3, "p"], [], ["Special value"]),
            *([":", "not available"], ["p", "provisional"]),
        ],
        "Rates": [["Month", "Late"], [datetime(2020, 1, 1), 0.07], [datetime(2020, 2, 1), 0.052]],
    }
    for title, rows in sheets.items():
        sheet = book[title] if title in book else book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    for cell in book["Rates"]["B"]:
        cell.number_format = "0.0%"
    book.save(path := tmp_path / "t.xlsx")
    found, notes = trends(path)
    assert found == [
        "Tram trips, Northland rose from 2 in 2020 to 3 in 2022 (+50.0%).",
        "Late fell from 7% in 2020-01-01 to 5.2% in 2020-02-01.",
    ]
    assert "no trend is in the sheets Summary" in notes


BILL = [
    "Sec. 1. This Act may be cited as the Quiet Ferries Act of 2031.",
    "Sec. 2. A ferry that sounds its horn at night shall pay a fine of",
    "25 dollars, and its master shall answer for all of the conse-",
    "quences that follow from it within a period of not more than",
    "30 days after the day on which the horn was sounded there.",
]
PROVISION = (
    "A ferry that sounds its horn at night shall pay a fine of 25 dollars, and its master shall "
    "answer for all of the consequences that follow from it within a period of not more than 30 "
    "days after the day on which the horn was sounded there."
)
NUMBERINGS = {
    "before": lambda lines: [f"{n} {line}" for n, line in enumerate(lines, 1)],
    "after": lambda lines: [
        f"{line}{' ' * (line[-1] != '-')}{n}" for n, line in enumerate(lines, 1)
    ],
    "dotted": lambda lines: [f"{n}. {line}" for n, line in enumerate(lines, 1)],
    "by page": lambda lines: [f"2.{n} {line}" for n, line in enumerate(lines, 1)],
    "in words": lambda lines: [f"line {n} {line}" for n, line in enumerate(lines, 1)],
    "apart": lambda lines: [*map(str, range(1, len(lines) + 1)), *lines],
    "fifths": lambda lines: [x + f" {n}" * (n % 5 == 0) for n, x in enumerate(lines * 3, 1)],
}


@pytest.mark.parametrize("numbered", NUMBERINGS.values(), ids=NUMBERINGS)
@pytest.mark.parametrize("suffix", [".pdf", ".txt", ".md"])
def test_a_bill_loses_its_line_numbers_and_its_letterhead(tmp_path, numbered, suffix):
    lines, path = ["STATE OF NOWHERE", "", *numbered(BILL)], tmp_path / f"bill{suffix}"
    if suffix == ".pdf":
        write_pdf(path, [lines])
    else:
        text = "\n".join(lines)
        path.write_text(f"```text\n{text}\n```\n" if suffix == ".md" else text)
    reading = read_material([path]).read_plainly()
    assert reading.scenario.title == "Quiet Ferries Act of 2031"
    assert PROVISION in [one.text for one in reading.scenario.provision]
    assert reading.notes == [f"bill{suffix}: the line numbers in the margin are dropped."]


def test_clauses_and_tables_that_count_up_keep_their_numbers(tmp_path):
    clauses = [f"{n} Ferries shall pay this on route number {n}" for n in range(1, 7)]
    fees = [f"the fee shall then be {5 * n}" for n in range(1, 7)]
    (path := tmp_path / "bill.txt").write_text("\n\n".join([*clauses, *fees]))
    assert read_material([path]).read_plainly().notes == []


@pytest.mark.parametrize(
    "row",
    [
        "{n} children: $1{n}0",
        "a) $1{n} an hour in 202{n}",
        "{n} years of service must earn more paid leave",
    ],
)
def test_a_scale_keeps_its_numbers(tmp_path, row):
    (path := tmp_path / "scale.txt").write_text("\n".join(row.format(n=n) for n in range(1, 6)))
    assert read_material([path]).read_plainly().notes == []


def test_a_list_that_goes_on_with_one_sentence_keeps_its_numbers(tmp_path):
    duties = (
        "keep a log of every crossing that it makes,",
        "show its fares where people wait for it,",
        "carry a boat for all who are on board, and",
        "name the harbour that it belongs to",
        "be silent from dusk until dawn.",
    )
    items = "\n".join(f"{n}. {duty}" for n, duty in enumerate(duties, 1))
    (path := tmp_path / "bill.txt").write_text(f"A ferry shall\n{items}")
    assert read_material([path]).read_plainly().notes == []


@pytest.mark.parametrize(
    ("text", "names", "unread"),
    [
        ("No.,Year,Rent\n1,2020,70\n2,2021,80\n3,2022,90", {"Rent"}, "No."),
        (
            "Year,Area,Ward,Rent\n2020,East,17,70\n2021,East,17,80\n2020,West,4,60\n2021,West,4,65",
            {"Rent, East", "Rent, West"},
            "Ward",
        ),
        ("Year,Strikes,Rent\n2020,1,70\n2021,2,80\n2022,3,90", {"Strikes", "Rent"}, ""),
    ],
)
def test_numbers_that_only_label_rows_make_no_series(tmp_path, text, names, unread):
    (path := tmp_path / "rents.csv").write_text(text)
    (table,) = read_tables(path)
    assert set(table.series) == names
    assert table.notes == [f"rents.csv: these columns are not read: {unread}."] * bool(unread)


def test_a_double_spaced_bill_keeps_its_sentences(tmp_path):
    (path := tmp_path / "bill.txt").write_text("\n\n".join(NUMBERINGS["before"](BILL)))
    assert read_material([path]).read_plainly().scenario.provision[-1].text == PROVISION


@pytest.mark.parametrize(
    "title", ["Freedom of Assembly Policy", "Tax", "City of Ash Clean Air Plan"]
)
def test_an_ordinary_heading_is_the_title(tmp_path, title):
    (path := tmp_path / "a.md").write_text(f"# {title}\n\nIt amends what is known as the Old Act.")
    assert read_material([path]).read_plainly().scenario.title == title


def test_what_markdown_drops_is_said_in_the_terminal_and_kept_for_the_report(
    tmp_path, cli, storage, assets
):
    (path := tmp_path / "bill.md").write_text(
        "# Act\n\nFerries shall pay.\n\n```python\nx = 1\n```\n"
    )
    note = "bill.md: the code or HTML in lines 5-7 is not read."
    stake = ("--stake", "drivers=-0.5")
    assert note in cli("scenario", path, "--out", tmp_path, "--name", "act", *stake).err
    scenario = next(one for one in tmp_path.rglob("*.toml") if "[[provision]]" in one.read_text())
    assert tomllib.loads(scenario.read_text())["notes"] == [note]
    (protocol := tmp_path / "p.toml").write_text(
        f'scenario = "{scenario}"\nreplicates = 1\nburn_in = 5\npost_waves = [5]\n'
        'arm.quiet.town_settings.gossip = false\nprimary_outcome = "true_recent_ties"\n'
        'instruments = ["micro_tie_recent"]\ngenerate.agents = 6\n'
    )
    assert note in cli("experiment", protocol, "--jobs", 1).out
    report = storage.root / "p/report.html"
    report.unlink()
    assert cli("analyze", "p").code == 0
    assert note in report.read_text()


def test_a_report_repeats_the_notes_of_a_scenario_announced_by_hand(tmp_path, cli, storage, assets):
    note = "act.pdf, page 3: scanned, and not read."
    (path := tmp_path / "act.toml").write_text(
        f'title = "Act"\nnotes = ["{note}"]\n[[group]]\nname = "drivers"\nshare = 1\nstake = -0.5\n'
    )
    cli("town", "new", "ferry", "--scenario", path, "--agents", 4)
    cli("run", "town", "--from", "ferry", "--steps", 5)
    cli("survey", "town", "before")
    assert cli("announce", "town", path).code == 0
    cli("survey", "town", "after")
    folder = SurveyFolder(storage.survey_dir("town"))
    assert folder.provenance["before"].input_notes == ()
    assert folder.provenance["after"].input_notes == (note,)
    assert note in cli("analyze", "town").out
    assert cli("replay", "town").code == 0
