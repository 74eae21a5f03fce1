"""Windows, and waves with one thing changed."""

import json

import pytest

import netcog
from netcog_analysis.base import formats
from netcog_analysis.base.vocabulary import CONTROLS
from support.mock_endpoint import MIND
from support.runs import N3, contents_of, hash_of, read_rows

ONE = ("--respondents", "Maria Lopez")


def provenance(storage, wave, run="morning"):
    return json.loads(formats.provenance_path(storage.survey_dir(run), wave).read_text())


def ties_in(storage, wave, run="morning"):
    rows = read_rows(formats.wave_path(storage.survey_dir(run), wave))
    return [list(row.values())[3:] for row in rows if row["target_j"]]


def test_the_window_is_the_time_since_the_shock_and_the_question_names_it(morning, cli, endpoint):
    recent = ("--instruments", "micro_tie_recent", *ONE)
    cli("survey", "morning", "before", *recent)
    cli("run", "morning", "--steps", 100)
    cli("survey", "morning", "between", *recent)
    cli("shock", "morning", "isolate-hub")
    cli("run", "morning", "--steps", 366)
    cli("survey", "morning", "chosen", *recent, "--window", 50)
    assert (
        cli("survey", "morning", "after", *recent, "--mind", MIND, "--no-reading-check").code == 0
    )
    waves = ("before", "between", "chosen", "after", "pre")
    assert [provenance(morning, w)["window_steps"] for w in waves] == [1800, 100, 50, 366, None]
    assert len(endpoint.calls) == 15
    for call in endpoint.calls:
        assert "in the last 1 hour and 1 minute (since Monday 13:16)?" in call.prompt
        assert "isolat" not in call.prompt


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("survey", "morning", "w", "--window", 10), "belongs to the instrument micro_tie_recent"),
        (("survey", "morning", "w", "--instruments", "all", "--window", 1801), "from 1 to 1,800"),
        (("survey", "morning", "w", "--max-memories", 0), "use --no-memories"),
        (("survey", "morning", "w", "--all-relevant", "--no-memories"), "leave out"),
        (("survey", "morning", "w", "--mind", "orakle"), "Did you mean 'oracle'?"),
        (("run", "morning", "--steps", 1, "--mind", "oracle"), "cannot live in the town"),
        (("ask", "morning", "Mei Lin", "Who?", "--mind", "ego"), "only answers waves"),
        (("controls", "morning", "pree"), "Did you mean 'pre'?"),
        (("controls", "morning", "pre", "renaimed"), "Did you mean 'renamed'?"),
        (("controls", "morning", "pre", "--mind", "echo"), "answered as its wave was"),
    ],
)
def test_a_bad_request_changes_nothing(morning, cli, arguments, complaint):
    before = contents_of(morning.survey_dir("morning"))
    outcome = cli(*arguments)
    assert outcome.code == 1
    assert complaint in outcome.err
    assert contents_of(morning.survey_dir("morning")) == before


def test_every_control_of_a_models_wave_is_taken_once_priced_and_replayed(storage, cli, endpoint):
    with netcog.start_run("small", N3) as run:
        run.step(900)
        run.survey("pre", mind=MIND, instruments="all", reading_check=False)
    one_wave, state = len(endpoint.calls), hash_of(storage, "small")
    assert f"{6 * one_wave}" in cli("controls", "small", "pre", "--estimate").out
    assert len(endpoint.calls) == one_wave

    assert cli("controls", "small", "pre", "--max-calls", 80).code == 1
    assert netcog.open_run("small").controls("pre") == [f"pre-{name}" for name in CONTROLS]
    assert len(endpoint.calls) == 7 * one_wave
    for name in CONTROLS:
        record = provenance(storage, f"pre-{name}", "small")
        assert (record["control"], record["control_of"]) == (name, "pre")
        assert record["state_hash"] == state
    assert ties_in(storage, "pre-repeat", "small") != ties_in(storage, "pre", "small")
    paraphrased = provenance(storage, "pre-paraphrase", "small")["prompts"]
    assert sum("_v2" in name for name in paraphrased) == 9
    assert set(cli("replay", "small", "--json").json["waves"].values()) == {"verified"}


@pytest.mark.parametrize("flags", [(), ("--pairwise", "--instruments", "micro_tie")])
def test_a_renamed_wave_shows_the_model_no_real_name(morning, morning_file, cli, endpoint, flags):
    assert cli("survey", "morning", "w", "--renamed", "--mind", MIND, *ONE, *flags).code == 0
    sent = "\n".join(json.dumps(call.body) for call in endpoint.calls)
    roster, aliases = morning_file.town.roster, provenance(morning, "w")["aliases"]
    parts = {part for name in roster for part in name.split()}
    assert {part for part in parts if f"{part} " in sent or f" {part}\\" in sent} <= {"Park"}
    assert all(alias in sent for alias in aliases.values())
    assert provenance(morning, "w")["control"] == "renamed"
    assert {row[2] for row in ties_in(morning, "w")} == set(roster)


def test_renaming_is_consistent_so_a_mind_without_priors_answers_the_same(morning, cli):
    assert cli("controls", "morning", "pre", "renamed").code == 0
    assert ties_in(morning, "pre-renamed") == ties_in(morning, "pre")


def test_a_paraphrase_keeps_the_order_of_names_and_a_repeat_does_not(morning, cli):
    """The rules mind cannot read, so only the order of names can change its answers."""
    cli("controls", "morning", "pre", "paraphrase", "repeat")
    cli("survey", "morning", "by-hand", "--paraphrase")

    def answers(wave):
        rows = read_rows(formats.wave_path(morning.survey_dir("morning"), wave))
        return [list(row.values())[3:] for row in rows]

    assert answers("pre") == answers("pre-paraphrase") == answers("by-hand")
    assert answers("pre") != answers("pre-repeat")


def test_all_relevant_supplies_what_a_short_retrieval_leaves_out(morning, cli):
    short = ("--instruments", "micro_tie", "--max-memories", 1)
    cli("survey", "morning", "short", *short)
    cli("survey", "morning", "given", *short, "--all-relevant")
    folder = morning.survey_dir("morning")
    shown = {
        wave: {row["retrieved_for"] for row in read_rows(formats.tie_memories_path(folder, wave))}
        for wave in ("short", "given")
    }
    assert shown == {"short": {"", "micro_tie"}, "given": {"micro_tie"}}


def test_random_answers_differ_between_forks_that_share_their_draws(morning, cli):
    cli("run", "twin", "--from", "morning", "--steps", 0)
    for run in ("morning", "twin"):
        cli("survey", run, "w", "--mind", "random", "--instruments", "micro_tie", *ONE)
    assert ties_in(morning, "w") != ties_in(morning, "w", "twin")
