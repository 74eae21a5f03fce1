"""Tables of trends read the same in any shape, or say what is ambiguous."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from netcog.scenario.table_cells import amount
from netcog.scenario.tables import read_tables
from netcog.scenario.trends import trends_in
from netcog_analysis.base.errors import NetcogError

RENT = "Rent rose from 800 in 2020 to 1,200 in 2022 (+50.0%), with a peak of 1,300.5 in 2021."
WAGE = "Wage fell from 20 in 2020 to 15 in 2022 (-25.0%)."


@pytest.fixture
def table(tmp_path):
    def read(text):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8")
        return read_tables(tmp_path / "t.csv")[0]

    return read


@pytest.mark.parametrize(
    "text",
    [
        "year,rent,wage\n2020,800,20\n2021,1300.5,\n2022,1200,15\n",
        'measure,2020,2021,2022\nrent,800,"1,300.5","1,200"\nwage,20,..,15',
        "\ufeffHousing, 2020 to 2022;;\n\nYear;Rent;Wage\n2022;1.200;15\n2021;1.300,5;NA\n"
        "2020;800;20\n;;\nSource: a survey, 2023;;",
        "id,Year,Indicator,Value,Remark\n1,2020,rent,800,a\n2,2021,rent,1300.5,b\n"
        "3,2022,rent,1200,c\n4,2020,wage,20,\n5,2022,wage,15,\n",
        '"year"\t"rent"\t"wage"\n"1"\t2020\t800\t20\n"2"\t2021\t1300.5\tNA\n"3"\t2022\t1200\t15\n',
        "year,what,value\n2020,rent,800\n2021,Rent.,1300.5\n2022,rent,1200\n2020,wage,20\n"
        "2022,wage,15\nTotal,,3335.5",
    ],
    ids=["columns", "wide", "european", "long", "r", "untidy"],
)
def test_every_shape_gives_the_same_trends(table, text):
    assert [trend.text for trend in trends_in(table(text))] == [RENT, WAGE]


@pytest.mark.parametrize(
    "periods",
    [
        ("Dec 2020", "Feb 2021", "Apr 2021"),
        ("Q4 2020", "2021Q1", "2021 Q2"),
        ("20/01/2021", "03/02/2021", "01/03/2021"),
        ("01/20/2021", "02/03/2021", "03/01/2021"),
        ("2009/10", "2012/13", "2013/14"),
        ("week 2", "week 9", "week 10"),
    ],
)
def test_periods_are_put_in_order_of_time(table, periods):
    rows = "".join(f"{periods[at]},{at}\n" for at in (1, 2, 0))
    assert [point.value for point in table(f"period,x\n{rows}").series["x"]] == [0, 1, 2]


def test_series_with_no_period_in_common_stay_apart(table):
    read = table("year,what,value\n2020,a,1\n2021,b,5\n2022,a,2\n2023,b,6\n2024,c,9")
    assert list(read.series) == ["a", "b"]
    assert read.notes == ["t.csv: left out, with one value only: c."]


def test_groups_and_units_name_a_series(table):
    read = table("year,group,unit,value\n2020,Tenants,%,40\n2021,Tenants,%,44\n")
    assert read.groups == ["Tenants"]
    assert [(one.text, one.source) for one in trends_in(read)] == [
        ("Tenants (%) rose from 40 in 2020 to 44 in 2021.", "t.csv, lines 2-3")
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("year;rent\n2020;950\n2021;1.234", "line 3: '1.234' could be 1.234 or 1234"),
        ("year,rent\n2020,1\n2021,2\n2022,lots", "line 4: 'lots' is not a number"),
        ("year,rent\n2020,1\n2021,2\nLater,3", "line 4: 'Later' is not a period"),
        ("year,rent\n2020,1\n2020,2", "lines 2 and 3: 'rent' has two values for 2020"),
        ("date,rent\n01/02/2020,1\n02/01/2020,2", "the day or the month first"),
        ("year,rent\n2020,1,200\n2021,900\n2022,950", "line 2: the row has more cells"),
        ('year,rent\n2020,1\n2021,"2\n2022,3\n', "line 3: a cell that starts here has no end"),
        ("town,rent\nHere,1\nThere,2", "no years or dates"),
        ("year,rent\n2020,1", "no numbers for two periods"),
        ("", "is not a table"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_place(table, text, message):
    with pytest.raises(NetcogError, match=message):
        table(text)


@given(st.integers(-(10**10), 10**10), st.sampled_from([",.", ".,", " ,", "'."]))
def test_an_amount_is_read_in_any_locale(cents, marks):
    written = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert amount(f"\u20ac{written}").readings == {marks[1]: cents / 100}
