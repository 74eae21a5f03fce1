"""Files as spreadsheets save them, the old format, and files that are wrong."""

import csv
import io
import re
from datetime import datetime

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from analysis.folders import ANN, BOB, CAT, DAN, PATH, ROSTER, contents, edit, read_rows
from netcog_analysis import NetcogError, analyze, load_wave, score_wave
from netcog_analysis.base import cells, formats, sheet
from netcog_analysis.base.output import write_csv
from netcog_analysis.data.folder import SurveyFolder

WAVE = "perception_survey_pre.csv"
EDGES = "ground_truth/ground_truth_edges_100.csv"
CHATS = "ground_truth/ground_truth_chats_160.csv"
BACKGROUND = "ground_truth/background_social_edges.csv"
LOG = "shock_log.jsonl"
DIAGNOSTICS = "retrieval_diagnostics_pre.jsonl"
FIRST_ANSWER = f"{ANN},micro_tie,{ANN},{BOB},1,0"

reusing_the_folder = settings(
    max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


def loaded(survey):
    folder = SurveyFolder(survey)
    waves = [(wave.step, wave.sim_time, wave.answers, wave.notes) for wave in folder.waves]
    return (
        waves,
        folder.all_edges,
        [folder.background(wave) for wave in folder.waves],
        folder.chats_through(160),
    )


@reusing_the_folder
@given(
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    title=st.sampled_from(["", "My survey\n\n", "sep=;\n"]),
    heading=st.sampled_from([str, str.upper, lambda name: f" {name.replace('_', ' ').title()}"]),
    number=st.sampled_from(["{}", "{}.0", "{},00", " {} "]),
    date=st.sampled_from(["%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %I:%M:%S %p", "%d.%m.%y %H:%M:%S"]),
    missing=st.sampled_from(["", "NA"]),
    reverse_columns=st.booleans(),
)
def test_a_resaved_folder_reads_the_same(
    shocked, delimiter, quoting, encoding, title, heading, number, date, missing, reverse_columns
):
    def respell(cell):
        if cell.startswith("2026-"):
            return datetime.fromisoformat(cell).strftime(date)
        return number.format(cell) if cell.isdigit() else cell or missing

    expected = loaded(shocked.path)
    originals = {path: path.read_bytes() for path in shocked.path.rglob("*.csv")}
    try:
        for path, original in originals.items():
            header, *rows = csv.reader(io.StringIO(original.decode()))
            rows = [
                list(map(heading, header)),
                [""] * 3,
                *(list(map(respell, row)) for row in rows),
            ]
            text = io.StringIO()
            writer = csv.writer(text, delimiter=delimiter, quoting=quoting)
            writer.writerows(row[::-1] if reverse_columns else row for row in rows)
            path.write_bytes((title + text.getvalue()).encode(encoding))
        assert loaded(shocked.path) == expected
    finally:
        for path, original in originals.items():
            path.write_bytes(original)


@reusing_the_folder
@given(
    name=st.sampled_from([WAVE, EDGES, CHATS, BACKGROUND, LOG, DIAGNOSTICS]),
    at=st.floats(0, 1),
    length=st.sampled_from([0, 1, 7, 10**6]),
    junk=st.sampled_from([b"", b'"', b",", b"\n", b"\xff", b"-1", b"9" * 400, b"null"]),
)
def test_damage_is_survived_or_named(shocked, name, at, length, junk):
    path = shocked / name
    original = path.read_bytes()
    start = int(at * len(original))
    path.write_bytes(original[:start] + junk + original[start + length :])
    try:
        analyze(shocked.path, permutations=0)
        message = path.name
    except NetcogError as error:
        message = str(error)
    finally:
        path.write_bytes(original)
    assert path.name in message


@pytest.mark.parametrize(
    ("name", "old", "new", "complaint"),
    [
        (WAVE, "respondent", "who", "line 1: the header lacks respondent"),
        (WAVE, "wave_id", "value", "line 1: two columns are called value"),
        (
            WAVE,
            f"{BOB},1,0",
            "Bob Brich,1,0",
            f"line 2: 'Bob Brich' is not .* Did you mean '{BOB}'",
        ),
        (
            WAVE,
            f"{BOB},1,0",
            f"{BOB},1,perhaps",
            "line 2: is_fail_safe is 'perhaps', but it must be 0",
        ),
        (WAVE, f"{BOB},1,0", f"{BOB},1", "line 2: the row has 8 cells and the header has 9"),
        (WAVE, f"{BOB},1,0", f'"{BOB},1,0', "line 2: a cell that starts here has no end"),
        (WAVE, f"{ANN},{CAT},0", f"{ANN},{BOB},0", "line 3: .* differently on line 2"),
        (WAVE, f"{ANN},{BOB},1", f",{BOB},1", "line 2: a micro_tie row needs target_j"),
        (WAVE, f"rank,,{BOB},1", f"rank,,{BOB},5", "line 50: value is '5', .* from 1 to 4"),
        (WAVE, "self_position,,,2", "self_position,,,2.5", "line 58: value is '2.5'"),
        (WAVE, "pre,100", "pre,1.000", "line 2: step is '1.000', but it could mean 1 or 1000"),
        (EDGES, "1,1,1,1", "0,1,1,1", "line 2: tie_cumulative is 0 but count_cumulative is 1"),
        (EDGES, f"{ANN},{CAT}", f"{BOB},{ANN}", "line 3: .* other values on line 2"),
        (EDGES, f"{ANN},{CAT}", f"{ANN},Cat Ceder", f"line 3: .* Did you mean '{CAT}'"),
        (EDGES, f"{ANN},{CAT}", f"{ANN},{ANN}", "line 3: node_a and node_b are both"),
        (
            BACKGROUND,
            f"{CAT},{DAN},0,,,,,,,\n",
            "",
            f"ends at line 6 without a row for {CAT} and {DAN}",
        ),
        (
            CHATS,
            "2026-02-13 08:01:40",
            "02/03/2026 08:01",
            "line 2: .* day or the month comes first",
        ),
        (CHATS, "2026-02-13 08:01:40", "2026-02-13", "line 2: created .* a date and a time"),
        (CHATS, ANN, "Eve", "line 2: 'Eve' is not on the town's roster"),
        (LOG, "}", "", "line 1: this is not a whole JSON object"),
        (LOG, "100", "null", "line 1: step must be a whole number"),
        (LOG, "target_agent", "agent", "line 1: an entry needs"),
        (DIAGNOSTICS, '"final_score": 1', '"final_score": NaN', "line 1: a retrieval needs"),
        (DIAGNOSTICS, '"n_candidates": 20', '"n": 20', "line 2: a retrieval needs"),
    ],
)
def test_bad_input_names_the_file_and_line_and_changes_nothing(shocked, name, old, new, complaint):
    edit(shocked / name, old, new)
    before = contents(shocked.path)
    with pytest.raises(NetcogError, match=f"{re.escape(str(shocked / name))},? {complaint}"):
        analyze(shocked.path)
    assert contents(shocked.path) == before


def test_a_wave_shorter_than_its_meta_file_says_is_refused(shocked):
    formats.wave_meta_path(shocked.path, "pre").write_text('{"n_rows": 249}')
    with pytest.raises(NetcogError, match=r"after 248 rows, but .* counts 249"):
        load_wave(shocked.path, "pre")


def test_the_size_limit(shocked, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_MEGABYTES", 0)
    with pytest.raises(NetcogError, match="larger than 0 MB"):
        load_wave(shocked.path, "pre")


def test_harmless_oddities_are_read_and_noted(shocked):
    edit(shocked / WAVE, FIRST_ANSWER, f"{ANN.upper()},Micro_Tie,{ANN},{BOB},maybe,FALSE")
    edit(shocked / WAVE, "community_group_n_groups", "favourite_colour")
    lines = (shocked / WAVE).read_text().splitlines()
    (shocked / WAVE).write_text("\n".join([*lines, lines[0], lines[2]]))
    formats.wave_path(shocked.path, "blank").touch()
    notes = " ".join(analyze(shocked.path).notes)
    for words in ("'maybe', on line 2", "favourite_colour", "Wave blank is empty"):
        assert words in notes
    frame = load_wave(shocked.path, "pre")
    assert (len(frame), set(frame.respondent)) == (248, set(ROSTER))


def test_times_cut_to_the_minute_are_read_with_a_warning(shocked):
    edit(shocked / CHATS, "2026-02-13 08:01:40", "2/13/2026 8:01")
    assert any("lost their seconds" in note for note in analyze(shocked.path).notes)


@pytest.mark.parametrize("text", ["46066.5", "February 13, 2026, 12:00:00", "13-Feb-26 12:00"])
def test_other_spellings_of_a_time(text):
    assert cells.time_readings(text) == (datetime(2026, 2, 13, 12),) * 2


def write_old_wave(folder, answers):
    folder.wave("old", 100, answers)
    path = formats.wave_path(folder.path, "old")
    columns = [name for name in formats.WAVE_COLUMNS if name != "target_j"]
    write_csv(path, columns, [[row[name] for name in columns] for row in read_rows(path)])


def test_old_waves_are_matched_by_position_or_not_at_all(path_town):
    right = path_town.ties(PATH)
    resorted = sorted(right, key=lambda row: row[2])
    write_old_wave(path_town, {ANN: right, BOB: right[:-1], CAT: resorted})
    scores = score_wave(path_town.path, "old")
    assert scores[["tp", "fp", "fn", "tn"]].values.tolist() == [[3, 0, 0, 3], [0] * 4, [0] * 4]
    notes = " ".join(analyze(path_town.path).notes)
    assert f"{BOB} has 11 micro_tie rows, not 12" in notes
    assert f"rows of {CAT} are out of order" in notes


def test_an_old_wave_without_edges_takes_its_respondents_for_the_roster(path_town):
    write_old_wave(path_town, dict.fromkeys(ROSTER, path_town.ties(PATH, "micro_tie_social")))
    formats.edges_path(path_town.path, 100).unlink()
    assert list(load_wave(path_town.path, "old").target_j[:12:3]) == list(ROSTER)


def test_a_wave_loads_as_a_typed_frame(shocked):
    frame = load_wave(str(shocked.path.parent), "pre")
    assert tuple(frame.columns) == formats.WAVE_COLUMNS
    assert (frame.value.dtype, frame.is_fail_safe.dtype) == (pd.Int64Dtype(), bool)
    assert frame.sim_time[0] == pd.Timestamp("2026-02-13 08:16:40")
    assert frame[frame.question_type == "self_position"].target.isna().all()
    with pytest.raises(NetcogError, match=r"no wave 'psot'\. Did you mean 'post'"):
        load_wave(shocked.path, "psot")
