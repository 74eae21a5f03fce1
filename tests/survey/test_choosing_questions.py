"""Some instruments, some respondents, pair by pair, and instruments of one's own."""

import math

import pytest

import netcog
from netcog.store.live import LiveRun
from netcog.town.town import Statement
from netcog_analysis import analyze, load_wave, score_wave
from netcog_analysis.tables.ties.auc import auc
from support.mock_endpoint import MIND, chat
from support.runs import N3, read_rows, talks_of

OWN = """
[[instrument]]
name = "advice"
form = "tie"
question = "Would {person} go to each of these for advice?"
pair_question = "Would {{ person }} ask {other} for advice?"

[[instrument]]
name = "Trust"
form = "Rank"
question = "Whom do you trust most?"

[[instrument]]
name = "camps"
form = "group"
question = "Who sides with whom?"

[[instrument]]
name = "lonely"
form = "scale"
question = "How lonely are you?"
points = 7

[[instrument]]
name = "worry"
form = "open"
question = "What worries you?"
"""


def test_a_wave_can_be_limited_and_is_still_analysed(morning, endpoint, cli):
    flags = ("--instruments", "bridge_rank, Micro_Tie", "--respondents", "ryan park,Mei Lin")
    assert cli("survey", "morning", "few", "--mind", MIND, *flags).code == 0
    folder = morning.survey_dir("morning")
    counts = load_wave(folder, "few").groupby(["respondent", "question_type"], sort=False).size()
    assert list(counts.items()) == [
        ((name, kind), n)
        for name in ("Mei Lin", "Ryan Park")
        for kind, n in (("micro_tie", 210), ("bridge_rank", 15))
    ]
    assert len(endpoint.calls) == 2 * 16 + 20
    assert any("did not ask" in note for note in analyze(folder).notes)
    assert (
        "Did you mean 'bridge_rank'" in cli("survey", "morning", "x", "--instruments", "bridge").err
    )


def test_pair_by_pair_keeps_probabilities_and_the_analysis_gives_auc(morning, endpoint, cli):
    ties = {frozenset(talk.pairs[0]) for talk in talks_of(morning, "morning")}

    def knows_own_ties_but_says_no(call):
        asked = call.prompt.rpartition("Has ")[2].partition(" since")[0]
        pair = frozenset(asked.split(" talked with "))
        p_yes = 0.4 if pair in ties and any(f"You are {n}" in call.prompt for n in pair) else 0.1
        top = [{"token": t, "logprob": math.log(p)} for t, p in (("yes", p_yes), ("no", 1 - p_yes))]
        response = chat("no")
        response.body["choices"][0]["logprobs"] = {"content": [top[1] | {"top_logprobs": top}]}
        return response

    endpoint.respond = knows_own_ties_but_says_no
    flags = ("--instruments", "micro_tie_interaction", "--respondents", "Hailey Johnson,Mei Lin")
    assert cli("survey", "morning", "w", "--mind", MIND, "--pairwise", *flags).code == 0
    folder = morning.survey_dir("morning")
    assert len(read_rows(folder / "tie_probabilities_w.csv")) == len(endpoint.calls) - 20 == 2 * 105
    rows = read_rows(folder / "perception_survey_w.csv")
    assert [(r["target_j"], r["target"]) for r in rows[:210]] == sorted(
        (r["target_j"], r["target"]) for r in rows[210:]
    )
    assert {row["value"] for row in rows} == {"0"}

    analyze(folder)
    overall = {
        row["pairs"]: float(row["auc"])
        for row in read_rows(folder / "tie_auc.csv")
        if (row["respondent"], row["truth_layer"]) == ("__overall__", "observed_interaction")
    }
    assert (overall["own"], overall["third_party"]) == (1, 0.5)


def test_auc_by_hand():
    # Of the four comparisons, two are won, one is drawn and one is lost.
    assert auc([(True, 0.9), (True, 0.2), (False, 0.2), (False, 0.5), (True, None)]) == 0.625
    assert auc([(True, 0.9), (False, None)]) is None


def test_pair_by_pair_stops_at_once_without_log_probabilities(morning, endpoint, cli):
    endpoint.respond = lambda call: chat("yes")
    outcome = cli("survey", "morning", "w", "--mind", MIND, "--pairwise")
    assert "gives no log-probabilities" in outcome.err
    assert len(endpoint.calls) == 1


def test_a_wave_without_memories_shows_none(morning, endpoint, cli):
    cli("survey", "morning", "w", "--mind", MIND, "--no-memories", "--instruments", "bridge_rank")
    assert [call.prompt.count("- Nothing in particular.") for call in endpoint.calls] == [1] * 15


@pytest.mark.parametrize("flags", [("--mind", MIND), ("--mind", MIND, "--pairwise"), ()])
def test_instruments_of_ones_own(storage, endpoint, cli, tmp_path, flags):
    (file := tmp_path / "own.toml").write_text(OWN)
    cli("run", "run", "--from", N3, "--steps", 100)
    outcome = cli("survey", "run", "w", "--instrument-file", file, *flags)
    assert outcome.code == 0
    assert ("cannot read your questions" in outcome.err) == (not flags)
    folder = storage.survey_dir("run")
    counts = load_wave(folder, "w").groupby("question_type").size().to_dict()
    assert counts == {"advice": 18, "trust": 9, "camps": 9, "camps_n_groups": 3, "lonely": 3}
    assert [bool(row["answer"]) for row in read_rows(folder / "open_answers_w.csv")] == [True] * 3
    if flags:
        prompts = "".join(call.prompt for call in endpoint.calls)
        assert "Would Maria Lopez " in prompts
        assert "from 1 to 7" in prompts
        assert "{person" not in prompts
    file.unlink()
    assert cli("replay", "run").code == cli("analyze", "run").code == 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"Rank"', '"ranking"', "form"),
        ("points", "pionts", "Did you mean 'points'"),
        ("Would {person} go", "Would they go", "slots {person}"),
        ('"camps"', '"advice"', "advice"),
        ('"camps"', '"micro_tie"', "built-in"),
        ('"camps"', '"../x"', "a to z, 0 to 9"),
        ("pair_question =", "query =", "query must have"),
    ],
)
def test_a_mistake_in_an_instrument_file_is_named(morning, cli, tmp_path, old, new, message):
    (file := tmp_path / "own.toml").write_text(OWN.replace(old, new))
    outcome = cli("survey", "morning", "w", "--instrument-file", file)
    assert outcome.code == 1
    assert "own.toml" in outcome.err
    assert message in outcome.err


def test_history_loaded_later_changes_neither_an_earlier_wave_nor_a_fork_before_it(morning):
    folder = morning.survey_dir("morning")

    def n_background_ties(folder, wave):
        scores = score_wave(folder, wave)
        row = scores[scores.truth_layer == "background_social_tie"].iloc[0]
        return row.tp + row.fn

    with netcog.open_run("morning") as run:
        run.shock("isolate-hub")
    with LiveRun(morning, "morning") as live:
        live.plant_history([Statement("Mei Lin", "Carlos Gomez is your friend", "more.csv")])
    run.survey("after", instruments=["micro_tie"])
    assert [n_background_ties(folder, wave) for wave in ("pre", "after")] == [31, 32]
    control = netcog.start_run("control", "morning@1800")
    assert list(control.status()["waves"]) == ["pre"]
    assert n_background_ties(control.survey_dir, "pre") == 31
