import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netcog.town.sources.history import read_history
from netcog.town.town import Statement
from netcog_analysis.base.errors import NetcogError

ROSTER = ("Ann Lee", "Zoë O'Neil")
EXPECTED = [
    Statement("Ann Lee", "You row, and swim", "past.csv"),
    Statement("Ann Lee", "You sing", "past.csv"),
    Statement("Zoë O'Neil", "You bake", "past.csv"),
]
PLAIN = 'Name,Whisper\nAnn Lee,"You row, and swim; You sing"\nZoë O\'Neil,You bake\n'


def read(folder, content):
    path = folder / "past.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_history(path, ROSTER)


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace('"', ""),
        PLAIN.replace(',"', ', "').replace('"\n', '" \n'),
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.encode("cp1252"),
        PLAIN.replace("\n", ",,\n") + ",,,\n\n",
        PLAIN.replace("; ", ";;\n").replace("bake", "bake;"),
        PLAIN.replace("Ann Lee", " ann  LEE").replace("'", "\u2019").replace("Name", "NAME "),
        PLAIN + PLAIN,
        "Our town\n\n" + PLAIN,
        PLAIN.replace("Name,Whisper", "agents,whispers"),
        PLAIN.partition("\n")[2],
        "Our town\n" + PLAIN.replace("Name,Whisper", "who,what"),
        "sep=;\nName;Whisper\nAnn Lee;You row, and swim; You sing\nZoë O'Neil;You bake",
        "Name\tWhisper\nAnn Lee\tYou row, and swim; You sing\t\nZoë O'Neil\tYou bake",
        'Whisper,Name,Note\n"You row, and swim",Ann Lee,x\nYou sing,Ann Lee\nYou bake,Zoë O\'Neil,',
    ],
)
def test_the_ways_in_which_people_save_one_table(tmp_path, content):
    assert read(tmp_path, content) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN.replace("; ", ";\n") + "Anne Lee,x", r"past.csv, line 5: .*Did you mean 'Ann Lee'"),
        (PLAIN + ",You dance", "line 4: no name"),
        (PLAIN.replace('sing"', "sing"), "line 2: .*quotes"),
        ("Name,Whisper,Note\nAnn Lee,You row, and swim,x", "line 2: .*more cells"),
        (PLAIN + "Ann Lee," + "la" * 1001, "line 4: .*longer than 2000"),
        ("agent,age,memories\nAnn Lee,34,You sing", "line 1: .*more than two columns"),
        ("Anne Lee,You sing\nAnn Lee,You row", "line 1: .*Did you mean"),
        ("Who,What\nSomeone,You sing", "no header"),
        ("agents,whispers\nAnne Lee,You sing\nAnn Lee,You row", "line 2: .*Did you mean"),
        ("", "no header"),
        (b"PK\x03\x04\x00\x00", "not a text file"),
        pytest.param(PLAIN * 100_000, "larger than 5 MB", id="huge"),
    ],
)
def test_mistakes_are_named(tmp_path, content, message):
    with pytest.raises(NetcogError, match=message):
        read(tmp_path, content)


@settings(derandomize=True, deadline=None, max_examples=80, database=None)
@given(
    st.lists(st.from_regex(r'[a"é][a,"é|]{0,8}[a"]', fullmatch=True), min_size=1, unique=True),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_csv_writer_saves_is_read_back(tmp_path_factory, texts, delimiter, quoting):
    saved = io.StringIO()
    writer = csv.writer(saved, delimiter=delimiter, quoting=quoting)
    writer.writerows([["Name", "Whisper"], ["Ann Lee", "; ".join(texts)]])
    statements = read(tmp_path_factory.getbasetemp(), saved.getvalue())
    assert [statement.text for statement in statements] == texts


def test_stanfords_unquoted_comma_loses_nothing(outside_data):
    path = outside_data("smallville/assets/the_ville/agent_history_init_n3.csv")
    statements = read_history(path, ["Isabella Rodriguez", "Klaus Mueller", "Maria Lopez"])
    assert len(statements) == 15
    assert statements[4].owner == "Maria Lopez"
    assert statements[4].text.startswith("For planning, you")
    assert statements[4].text.endswith("studying")
