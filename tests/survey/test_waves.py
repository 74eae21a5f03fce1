import json
from collections import Counter
from itertools import combinations, groupby

import pytest

import netcog
from netcog import NetcogError
from netcog.core.errors import MindStoppedError, NoAnswerError
from netcog.minds.settings import Choices
from netcog.minds.survey_questions import TieQuestion
from netcog.minds.templates import Templates
from netcog.store.creation import start_run
from netcog.store.live import LiveRun
from netcog.survey.request import WaveRequest
from netcog.survey.runner import survey_run
from netcog_analysis import analyze, score_wave
from support.minds import SpyMind, StandIn
from support.runs import N3, contents_of, hash_of, read_lines, read_rows, talks_of

FEW = ["Ayesha Khan", "Klaus Mueller", "Mei Lin", "Ryan Park"]
TIES = ["micro_tie", "micro_tie_interaction", "micro_tie_social", "micro_tie_group"]
BLOCKS = [(name, 210) for name in TIES] + [
    ("centrality_rank", 15),
    ("bridge_rank", 15),
    ("self_position", 1),
    ("community_group", 15),
    ("community_group_n_groups", 1),
]


@pytest.fixture
def folder(morning_storage):
    return morning_storage.survey_dir("morning")


def wave_with(storage, mind, wave="wave", run="morning", respondents=(), form=None, **options):
    request = WaveRequest(respondents=respondents, tie_form=form, switches=options)
    return survey_run(storage, run, wave, request, StandIn(mind, Choices(max_fallback_share=1)))


def test_a_wave_has_13305_rows_in_the_reference_layout(folder, morning_file):
    path, roster = folder / "perception_survey_pre.csv", morning_file.town.roster
    assert path.read_bytes().startswith(
        b"wave_id,step,sim_time,respondent,question_type,target_j,target,value,is_fail_safe\r\n"
        b"pre,1800,2023-02-13 13:00:00,Abigail Chen,micro_tie,Abigail Chen,Arthur Burton,"
    )
    rows = read_rows(path)
    assert len(rows) == 13_305
    blocks = [
        (*key, list(block))
        for key, block in groupby(rows, lambda row: (row["respondent"], row["question_type"]))
    ]
    assert [(who, kind, len(block)) for who, kind, block in blocks] == [
        (who, *block) for who in roster for block in BLOCKS
    ]
    for _, kind, block in blocks:
        if kind in TIES:
            pairs = [(row["target_j"], row["target"]) for row in block]
            assert pairs == [(j, k) for j in roster for k in roster if j != k]
        elif kind.endswith("rank"):
            assert [int(row["value"]) for row in block] == list(range(1, 16))
            assert sorted(row["target"] for row in block) == list(roster)


def test_the_meta_file_and_the_diagnostics(folder, morning_file):
    meta = json.loads((folder / "perception_survey_pre_meta.json").read_text())
    assert list(meta.items()) == [
        ("wave_id", "pre"),
        ("step", 1800),
        ("sim_time", "2023-02-13 13:00:00"),
        ("sim_code", "morning"),
        ("n_personas", 15),
        ("persona_names", list(morning_file.town.roster)),
        ("n_rows", 13_305),
        *((f"n_{kind}", 15 * count) for kind, count in BLOCKS),
        ("n_fail_safe", 0),
        ("n_retrieval_calls", 915),
        ("retrieval_diagnostics_path", "retrieval_diagnostics_pre.jsonl"),
    ]
    lines = read_lines(folder / "retrieval_diagnostics_pre.jsonl")
    asked_about = [line["query_target_person"] for line in lines]
    assert asked_about == [*morning_file.town.roster * 4, None] * 15
    for line in lines:
        assert len(line["nodes"]) == line["n_returned"] <= 50
    for line in (line for line in lines if line["nodes"]):
        finals = [node["final_score"] for node in line["nodes"]]
        assert line["query_target_person"] or finals == sorted(finals, reverse=True)
        best = line["nodes"][0]
        parts = (
            best["recency_score"] / 2 + 3 * best["relevance_score"] + 2 * best["importance_score"]
        )
        assert best["final_score"] == pytest.approx(parts, abs=1e-5)
    provenance = json.loads((folder / "wave_provenance_pre.json").read_text())
    assert (provenance["mind"], provenance["seed"], len(provenance["prompts"])) == ("rules", 1, 10)


def test_the_truth_counts_each_conversation_once(folder, morning_storage, morning_file):
    talked = Counter(talk.pairs[0] for talk in talks_of(morning_storage, "morning"))
    chats = read_rows(folder / "ground_truth/ground_truth_chats_1800.csv")
    edges = read_rows(folder / "ground_truth/ground_truth_edges_1800.csv")
    background = read_rows(folder / "ground_truth/background_social_edges.csv")
    pairs = list(combinations(morning_file.town.roster, 2))
    assert len(chats) == morning_file.checkpoint().summary.conversations
    assert Counter((row["node_a"], row["node_b"]) for row in chats) == talked
    assert [(r["node_a"], r["node_b"], int(r["count_cumulative"])) for r in edges] == [
        (*pair, talked[pair]) for pair in pairs
    ]
    assert [(row["node_a"], row["node_b"]) for row in background] == pairs
    assert sum(int(row["tie_background"]) for row in background) == 31


def test_recent_ties_are_those_of_the_last_eight_hours(morning):
    with netcog.open_run("morning") as run:
        run.step(2700)
        run.survey("late", instruments="self_position")
    edges = read_rows(run.survey_dir / "ground_truth/ground_truth_edges_4500.csv")
    lately = [talk for talk in talks_of(morning, "morning") if talk.step >= 4500 - 2880]
    assert sum(int(row["count_recent"]) for row in edges) == len(lately)
    assert any(row["tie_cumulative"] > row["tie_recent"] for row in edges)


def test_a_wave_of_an_earlier_step_equals_one_taken_then(morning):
    start_run(morning, "then", "morning@1000")
    with netcog.open_run("then") as then, netcog.open_run("morning") as now:
        taken = then.survey("w", respondents=FEW), now.survey("w", at=1000, respondents=FEW)
        assert taken[0].read_bytes() == taken[1].read_bytes()
        for name in ("retrieval_diagnostics_w.jsonl", "ground_truth/ground_truth_edges_1000.csv"):
            assert (then.survey_dir / name).read_bytes() == (now.survey_dir / name).read_bytes()


def test_a_fork_carries_the_waves_up_to_its_step(morning):
    netcog.open_run("morning").survey("early", at=600, respondents=FEW[:2])
    assert netcog.start_run("whole", "morning").status()["waves"] == {"early": 600, "pre": 1800}
    part = netcog.start_run("part", "morning@1799")
    assert part.status()["waves"] == {"early": 600}
    assert not list(part.survey_dir.rglob("*1800*"))
    assert not score_wave(part.survey_dir, "early").empty


def test_rosters_are_shuffled_for_each_question_and_each_wave(morning):
    first, second = SpyMind(), SpyMind()
    wave_with(morning, first, "first", respondents=FEW, form="checklist")
    wave_with(morning, second, "second", respondents=FEW, form="checklist")
    orders = [question.names for question in first.questions + second.questions]
    assert len(set(orders)) == len(orders) == 2 * len(FEW) * 64
    question = first.questions[0]
    assert "\n".join(f"- {name}" for name in question.names) in question.prompt


def test_biography_times_and_conversations_can_each_be_switched_off(morning):
    talk = next(one for one in talks_of(morning, "morning") if "Mei Lin" in one.speakers)

    def shown(**options):
        spy = SpyMind()
        wave_with(morning, spy, f"w{''.join(options)}", respondents=talk.speakers, **options)
        text = "".join(question.prompt for question in spy.questions)
        return [mark in text for mark in ("About you:", "Monday 13:00", "talked with Mei Lin at")]

    assert shown() == [True, True, True]
    assert shown(biography=False) == [False, True, True]
    assert shown(times=False) == [True, False, True]
    assert shown(conversations=False) == [True, True, False]


def test_failed_answers_are_empty_and_flagged_and_are_never_scored(morning):
    def failing(question, reply):
        if question.persona.name == "Mei Lin":
            raise NoAnswerError("refused")
        if question.persona.name == "Ryan Park" and question.instrument == "bridge_rank":
            return (reply[1], *reply[1:])
        if isinstance(question, TieQuestion) and question.persona.name == "Ayesha Khan":
            return dict.fromkeys(reply)
        return reply

    result = wave_with(morning, SpyMind(failing), respondents=FEW)
    rows = read_rows(result.path)
    flagged = [row for row in rows if row["is_fail_safe"] == "1"]
    assert len(rows) == len(FEW) * 887
    assert Counter(row["respondent"] for row in flagged) == {"Mei Lin": 887, "Ryan Park": 15}
    assert {row["value"] for row in flagged} == {""}
    assert sum(row["value"] == "" for row in rows) == result.n_fail_safe + 840

    analyze(result.path.parent, permutations=0)
    groups = read_rows(result.path.parent / "analysis_community_group_metrics.csv")
    (mei,) = (row for row in groups if (row["wave_id"], row["respondent"]) == ("wave", "Mei Lin"))
    assert mei["nmi"] == mei["ari"] == ""


def test_measuring_changes_nothing_even_when_it_fails(morning):
    def stopping(question, reply):
        if question.persona.name == "Ryan Park":
            raise MindStoppedError("no credit")
        return reply

    before = contents_of(morning.root)
    with pytest.raises(MindStoppedError):
        wave_with(morning, SpyMind(stopping), respondents=FEW)
    assert contents_of(morning.root) == before
    with LiveRun(morning, "morning") as run:
        wave_with(morning, SpyMind(), respondents=FEW)
        assert run.world.state_hash() == hash_of(morning, "morning")


@pytest.fixture
def override(storage, tmp_path, monkeypatch):
    """Write a prompt of the user's own, and take a wave of three agents with it."""
    folder = tmp_path / "reverie/backend_server/persona/prompt_template/v3_ChatGPT"
    folder.mkdir(parents=True)
    monkeypatch.setattr("netcog.minds.templates.checkout_root", lambda: tmp_path)
    start_run(storage, "run", N3)

    def prompts_with(text, encoding="utf-8"):
        (folder / "ncn_bridge_rank_v1.txt").write_text(text, encoding=encoding)
        spy = SpyMind()
        wave_with(storage, spy, run="run")
        return [q.prompt for q in spy.questions if q.instrument == "bridge_rank"]

    return prompts_with


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_users_prompt_overrides_the_bundled_one(override, encoding):
    assert override("Olá {{ name }}\r\n", encoding)[0] == "Olá Isabella Rodriguez"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Hello\n{{ name", r"ncn_bridge_rank_v1.txt, line 2"),
        ("{{ nmae }}", r"'nmae' is undefined. Its slots are name, "),
        ("Rank !<INPUT 0>!", "numbered slot"),
        ("{{ names.index('x') }}", "cannot be filled in"),
        ("", "is empty"),
    ],
)
def test_a_faulty_prompt_is_named_and_no_wave_is_written(override, storage, text, message):
    with pytest.raises(NetcogError, match=message):
        override(text)
    assert not storage.survey_dir("run").exists()


def test_slot_values_are_never_read_as_templates():
    templates = Templates({"p.txt": "{{ text }}"})
    assert templates.render("p.txt", text="{{ 1 + 1 }} <b>") == "{{ 1 + 1 }} <b>"
