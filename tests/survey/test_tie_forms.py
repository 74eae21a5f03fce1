"""Recall, the checklist and pairs: what each shows and takes back, and which one a wave gets."""

import json
import re
from dataclasses import replace
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

import netcog
from netcog.minds.llm.calls import Completion
from netcog.minds.llm.parsing import BadReplyError
from netcog.minds.llm.prompting import survey_task
from netcog.minds.survey_questions import TieQuestion
from netcog.store.runfile import RunFile
from netcog.store.storage import Storage
from netcog.survey.request import WaveRequest
from netcog.survey.runner import survey_run
from netcog.survey.sizing import SampleRequest
from netcog.town.text.names import identified_in
from netcog_analysis import analyze, load_table
from netcog_analysis.base import formats
from support.minds import SpyMind, StandIn, shared_start
from support.mock_endpoint import MIND, chat
from support.runs import N3, N8, read_rows, talks_of

ONE = ("--respondents", "Maria Lopez", "--instruments", "micro_tie")


def form_of(storage, wave, run="run"):
    record = json.loads(formats.provenance_path(storage.survey_dir(run), wave).read_text())
    return record["options"]["tie_form"]


def questions_of(storage, wave="w", run="morning", **request):
    spy = SpyMind()
    survey_run(storage, run, wave, WaveRequest(**request), factory=StandIn(spy))
    return [question for question in spy.questions if isinstance(question, TieQuestion)]


def test_recall_shows_just_the_memories_that_name_the_person(morning, morning_file):
    roster = morning_file.town.roster
    questions = questions_of(morning, instruments=["micro_tie_interaction"])
    assert len(questions) == 15 * 15
    for question in questions:
        me = question.persona.name
        for memory in question.memories:
            is_own_history = memory.origin == "history" and question.person == me
            assert is_own_history or question.person in identified_in(memory.text, roster)
    for talk in talks_of(morning, "morning"):
        me, other = talk.speakers
        (asked,) = (q for q in questions if (q.persona.name, q.person) == (me, other))
        assert f"{me} is talking with {other}" in asked.prompt


def test_recall_chooses_by_words_and_not_by_claims(morning):
    before = [question.prompt for question in questions_of(morning, "w")]
    with RunFile.open(morning.folder_of("morning")) as file:
        file.query("UPDATE memories SET data = json_set(data, '$.claims', json('[]'))")
        file.query("DELETE FROM events WHERE kind IN ('witness', 'utterance')")
    assert [
        q.prompt for q in questions_of(morning, "again", switches={"diagnostics": False})
    ] == before


def test_a_short_list_of_memories_still_covers_each_other_person_first(morning, morning_file):
    def others(question):
        texts = (memory.text for memory in question.memories if memory.origin != "history")
        return {name for text in texts for name in identified_in(text, morning_file.town.roster)}

    request = {"instruments": ["micro_tie_interaction"], "respondents": ["Isabella Rodriguez"]}
    few = questions_of(morning, "few", max_memories=6, **request)
    (own,) = (question for question in few if question.person == "Isabella Rodriguez")
    assert len(own.memories) == 6
    assert len(others(own) | {name for m in own.memories for name in [m.triple[2]]}) >= 6


def test_one_persons_questions_differ_only_in_their_last_line(morning):
    questions = questions_of(morning, respondents=["Mei Lin"])
    by_person = [list(run) for _, run in groupby(questions, lambda question: question.person)]
    assert [len(run) for run in by_person] == [4] * 15
    for run in by_person:
        if len(run[0].memories) < 30:
            assert len({question.prompt.rpartition("\n")[0] for question in run[:3]}) == 1
    assert "Mei Lin" in shared_start([question.prompt for question in questions])


def test_a_respondent_with_no_memory_of_someone_is_asked_and_may_name_anyone(
    morning, endpoint, cli
):
    endpoint.respond = lambda call: chat('{"names": ["carlos", "Ryan Park", "Ryan Park"]}')
    assert cli("survey", "morning", "w", "--mind", MIND, "--no-reading-check", *ONE).code == 0
    assert len(endpoint.calls) == 15
    assert any("- Nothing." in call.prompt for call in endpoint.calls)
    rows = read_rows(formats.wave_path(morning.survey_dir("morning"), "w"))
    assert len(rows) == 15 * 14
    for row in rows:
        assert row["value"] == str(int(row["target"] in ("Carlos Gomez", "Ryan Park")))


@pytest.fixture(scope="module")
def question(tmp_path_factory):
    root = tmp_path_factory.mktemp("recall")
    netcog.start_run("run", N3, storage=root).close()
    asked = questions_of(Storage.at(root), run="run")
    return next(q for q in asked if (q.persona.name, q.person) == ("Maria Lopez", "Klaus Mueller"))


def listed(question, *names):
    reply = survey_task(question).read(Completion(json.dumps({"names": names})))
    return {name for name, is_tied in reply.items() if is_tied}


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ((), set()),
        (("Nobody",), set()),
        (("Klaus Mueller",), set()),
        (("you", "ISABELLA"), {"Maria Lopez", "Isabella Rodriguez"}),
    ],
)
def test_a_list_is_read_as_it_was_meant(question, said, meant):
    assert listed(question, *said) == meant


@given(said=st.text("abcdfgz ", max_size=12))
def test_an_invented_name_is_a_fault_and_never_a_no(question, said):
    with pytest.raises(BadReplyError, match="not one of the people"):
        listed(question, said)


def test_someone_remembered_but_not_sampled_is_left_out(question):
    sampled = replace(question, town_size=40, menu=(), unsampled=("Ann Lee", "Maria Gomez"))
    assert listed(sampled, "Ann", "Maria Gomez", "Maria Lopez") == {"Maria Lopez"}
    for unclear in ("Bo Lee", "Lee", "Maria"):
        with pytest.raises(BadReplyError):
            listed(sampled, unclear)


def test_a_sampled_question_knows_whom_its_memories_name(storage):
    with netcog.start_run("run", "base_the_ville_n25") as run:
        run.step(720)
    questions = questions_of(storage, run="run", sample=SampleRequest(True, 6, 16))
    assert any(question.unsampled for question in questions)
    for question in questions:
        assert all(name in question.prompt for name in question.unsampled)
        assert set(question.unsampled).isdisjoint((*question.names, question.person))


def test_the_circle_question_shows_each_time_that_two_were_seen_together(storage):
    with netcog.start_run("run", N8, seed=7) as run:
        run.step(1800)

    def n_repeats(instrument):
        asked = questions_of(storage, instrument, "run", instruments=[instrument])
        return sum(len(q.memories) - len({one.text for one in q.memories}) for q in asked)

    assert n_repeats("micro_tie_group") > n_repeats("micro_tie_interaction") == 0


@pytest.mark.parametrize(
    ("wording", "has_list"),
    [("Would {person} go to each of these people?", True), ("To whom would {person} go?", False)],
)
def test_an_own_question_that_points_to_a_list_gets_one(morning, tmp_path, wording, has_list):
    file = tmp_path / "own.toml"
    file.write_text(f'[[instrument]]\nname = "advice"\nform = "tie"\nquestion = "{wording}"')
    for asked in questions_of(morning, instrument_file=file, respondents=["Mei Lin"]):
        assert ("\n".join(f"- {name}" for name in asked.names) in asked.prompt) == has_list


def test_waves_either_side_of_a_shock_that_were_worded_differently_bring_a_warning(
    morning, cli, tmp_path
):
    (folder := tmp_path / "prompts").mkdir()
    (folder / "ncn_bridge_rank_v1.txt").write_text("Who joins groups, {{ name }}?")
    cli("shock", "morning", "isolate-hub")
    cli("run", "morning", "--steps", 100)
    cli("survey", "morning", "post", "--prompts", folder)
    notes = analyze(morning.survey_dir("morning"), permutations=0).notes
    assert any("different options (wording)" in note for note in notes)


def test_every_form_writes_the_same_rows(storage, endpoint, cli):
    cli("run", "run", "--from", N3, "--steps", 100)
    keys = []
    for form in ("recall", "checklist", "pairwise"):
        flags = ("--mind", MIND, "--tie-form", form.upper(), "--instruments", "all")
        assert cli("survey", "run", form, *flags, "--json").json["tie_form"] == form
        rows = read_rows(formats.wave_path(storage.survey_dir("run"), form))
        keys.append([list(row.values())[3:7] for row in rows if row["target_j"]])
    assert keys[0] == keys[1] == keys[2] != []
    assert cli("replay", "run").code == 0

    analyze(storage.survey_dir("run"), permutations=0)
    report = (storage.survey_dir("run") / "report.html").read_text()
    assert "The waves differ in the form of their tie questions." in report


def test_later_waves_and_forks_keep_the_form_of_the_first(storage, cli):
    cli("run", "run", "--from", N3, "--steps", 10)
    cli("survey", "run", "ranks", "--instruments", "bridge_rank")
    cli("survey", "run", "first", "--tie-form", "checklist")
    cli("survey", "run", "aside", "--pairwise")
    cli("run", "fork", "--from", "run", "--steps", 10)
    with netcog.open_run("fork") as fork:
        fork.survey("later")
        fork.survey("other", tie_form="recall")
    cli("controls", "fork", "other", "repeat")
    waves = ("ranks", "first", "aside", "later", "other", "other-repeat")
    assert [form_of(storage, wave, "fork") for wave in waves] == [
        *("recall", "checklist", "pairwise", "checklist", "recall", "recall")
    ]


@pytest.mark.parametrize(
    ("files", "form"),
    [
        (["csn_connection_batch_v1.txt"], "checklist"),
        (["respondent.txt"], "checklist"),
        (["ncn_bridge_rank_v1.txt"], "recall"),
        (["csn_connection_batch_v1.txt", "csn_connection_recall_v1.txt"], "recall"),
    ],
)
def test_whoever_has_reworded_the_checklist_keeps_it(storage, endpoint, cli, tmp_path, files, form):
    (folder := tmp_path / "prompts").mkdir()
    for name in files:
        (folder / name).write_text("In my own words, {{ name }}.")
    cli("run", "run", "--from", N3, "--steps", 0)
    cli("survey", "run", "before", *ONE)
    cli("survey", "run", "w", "--mind", MIND, "--prompts", folder, "--no-reading-check", *ONE)
    assert form_of(storage, "w") == form
    assert ("In my own words" in endpoint.calls[0].prompt) == ("bridge" not in files[0])


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (("--tie-form", "recal"), "Did you mean 'recall'?"),
        (("--tie-form", "recall", "--pairwise"), "contradicts"),
    ],
)
def test_a_bad_form_is_refused(morning, cli, flags, complaint):
    outcome = cli("survey", "morning", "w", *flags)
    assert (outcome.code, complaint in outcome.err) == (1, True)


def test_a_protocol_names_its_form(storage, cli, tmp_path):
    runs = f'[[run]]\nname = "run"\nsource = "{N3}"\ndo = ["survey w"]\n'
    (protocol := tmp_path / "own.toml").write_text(f'wave.tie_form = "Checklist"\n{runs}')
    assert cli("experiment", protocol, "--jobs", 1).code == 0
    assert form_of(storage, "w") == "checklist"
    protocol.write_text(f'wave.tie_form = "list"\n{runs}')
    assert "There is no tie form 'list'" in cli("experiment", protocol, "--name", "other").err


@pytest.mark.parametrize("form", ["recall", "checklist"])
def test_the_roster_gives_each_job_and_home_and_is_off_unless_asked_for(morning, form):
    request = {"respondents": ["Mei Lin"], "tie_form": form}
    line = "- Isabella Rodriguez: the owner of Hobbs Cafe, lives at "
    with_roster = questions_of(morning, "with", switches={"roster": True}, **request)
    start = shared_start([question.prompt for question in with_roster])
    assert (line in start, len(re.findall("lives at", start))) == (True, 15)
    assert all("lives at" not in q.prompt for q in questions_of(morning, "without", **request))


@pytest.mark.parametrize("form", ["recall", "checklist", "pairwise"])
def test_each_question_names_the_period_that_it_is_scored_on(morning, form):
    spy = SpyMind()
    for wave, paraphrase in (("plain", False), ("other", True)):
        request = WaveRequest(
            respondents=["Mei Lin"], tie_form=form, switches={"paraphrase": paraphrase}
        )
        survey_run(morning, "morning", wave, request, factory=StandIn(spy))
    assert len({question.instrument for question in spy.questions}) == 8
    assert all(re.search("(?i)(since|before) Monday 08:00", q.prompt) for q in spy.questions)


def test_a_circle_is_a_standing_relationship_or_repeated_talk(morning):
    folder = morning.survey_dir("morning")
    edges = read_rows(formats.edges_path(folder, 1800))
    background = read_rows(formats.background_path(folder))
    counts = [
        (int(edge["count_cumulative"]), bond["tie_background"] == "1")
        for edge, bond in zip(edges, background, strict=True)
    ]
    assert (1, False) in counts
    analyze(folder, permutations=0)
    rows = load_table(folder, "scores_ties").query(
        "question_type == 'micro_tie_group' and is_matching_truth == 1 and pair_scope == 'all'"
    )
    assert set(rows.tp + rows.fn) == {sum(talks > 1 or is_bond for talks, is_bond in counts)}
