"""Respondents who can read the prompt pass the check, and those who cannot are named first."""

import json
import math
import re

import pytest

from netcog_analysis import analyze, load_table
from netcog_analysis.base import formats
from support.experiments import write_protocol
from support.mock_endpoint import MIND, chat
from support.runs import N3, query

NAME = r"[A-Z]\w+ [A-Z]\w+"
TALKS = (
    rf"({NAME}) (?:is talking with|talked with|told) ({NAME})",
    rf'({NAME}) told {NAME}: "I had a long chat with ({NAME})',
)
TIES = ("--instruments", "micro_tie_interaction", "--mind", MIND)


def answering(is_tied):
    """From `is_tied(prompt, person, other)` to a server that answers so in any form."""

    def respond(call):
        prompt, schema = call.prompt, call.schema
        if call.body.get("logprobs"):
            pair = re.search(
                rf"(?:Has|Did) ({NAME}) (?:talked with|and) ({NAME})", prompt.splitlines()[-1]
            )
            p_yes = 0.9 if is_tied(prompt, *pair.groups()) else 0.1
            shares = (("yes", p_yes), ("no", 1 - p_yes))
            top = [{"token": token, "logprob": math.log(p)} for token, p in shares]
            response = chat("yes")
            response.body["choices"][0]["logprobs"] = {"content": [top[0] | {"top_logprobs": top}]}
            return response
        if call.kind not in ("Names", "Ties"):
            return call.answer()
        person = re.search(rf"(?:Memories of|Think about) ({NAME})", prompt)[1]
        if call.kind == "Names":
            names = schema["properties"]["names"]["items"]["enum"]
            return chat(json.dumps({"names": [n for n in names if is_tied(prompt, person, n)]}))
        names = schema["properties"]["answers"]["properties"]
        said = {name: "yes" if is_tied(prompt, person, name) else "no" for name in names}
        return chat(json.dumps({"answers": said}))

    return respond


def reads(prompt, person, other):
    memories = "\n".join(line for line in prompt.splitlines() if line.startswith("- "))
    return any({person, other} == {*pair} for talk in TALKS for pair in re.findall(talk, memories))


def names_the_same_few(prompt, person, other):
    return other < "K"


def report_of(storage, run="morning"):
    analyze(storage.survey_dir(run), permutations=0)
    return (storage.survey_dir(run) / "report.html").read_text()


@pytest.mark.parametrize("form", ["recall", "checklist", "pairwise"])
@pytest.mark.parametrize(
    ("is_tied", "passes"),
    [
        (reads, True),
        (names_the_same_few, False),
        (lambda *_: True, False),
        (lambda *_: False, False),
    ],
    ids=["reads", "same few", "all yes", "all no"],
)
def test_only_a_reader_passes(storage, endpoint, cli, form, is_tied, passes):
    cli("run", "run", "--from", N3, "--steps", 0)
    endpoint.respond = answering(is_tied)
    outcome = cli("survey", "run", "w", *TIES, "--tie-form", form)
    record = json.loads(formats.provenance_path(storage.survey_dir("run"), "w").read_text())
    check = record["reading_check"]
    assert (check["tie_form"], check["n_items"], check["n_right"] == 20) == (form, 20, passes)
    assert ("failed the reading check" in outcome.err) != passes
    assert (": passed (20 of 20 wholly right, MCC 1.00" in outcome.out) == passes


def test_a_report_says_first_that_the_model_could_not_do_the_task(morning, endpoint, cli):
    formats.wave_path(morning.survey_dir("morning"), "pre").unlink()
    endpoint.respond = answering(names_the_same_few)
    cli("survey", "morning", "w", *TIES)
    leads = re.findall("<strong>(.*?)</strong>", report_of(morning).partition('findings">')[2])
    assert leads[:2] == [
        f"{MIND} could not do the task in the recall form.",
        "Respondents gave much the same list for everyone.",
    ]
    assert list(load_table(morning.survey_dir("morning"), "scores_reading_check").passed) == [0]


def test_no_warning_is_earned_by_a_reader_the_rules_the_truth_or_a_coin(morning, endpoint, cli):
    endpoint.respond = answering(reads)
    cli("survey", "morning", "w", *TIES)
    report = report_of(morning)
    assert "Read this first" not in report
    assert "Ties were asked by recall" in report
    assert "The reading check was passed (20 of 20 wholly right" in report
    for wave in ("pre", "w"):
        formats.wave_path(morning.survey_dir("morning"), wave).unlink()
    for mind in ("oracle", "random", "ego", "echo"):
        cli("survey", "morning", mind, "--mind", mind, *TIES[:2])
    report_of(morning)
    overlaps = load_table(morning.survey_dir("morning"), "scores_list_overlap")
    assert set(overlaps.query("is_same_list == 1").wave_id) == {"echo"}
    oracle = overlaps.query("wave_id == 'oracle'")
    assert list(oracle.overlap) == list(oracle.true_overlap) != []


def test_a_run_pays_for_the_check_once_and_can_do_without(storage, endpoint, cli):
    cli("run", "run", "--from", N3, "--steps", 0)
    assert (
        cli("survey", "run", "off", *TIES, "--no-reading-check", "--json").json["reading_check"]
        is None
    )
    assert (
        cli("survey", "run", "one", *TIES, "--estimate", "--json").json["total"]["calls"] == 9 + 20
    )
    first = cli("survey", "run", "one", *TIES, "--json").json["reading_check"]
    cli("run", "run", "--steps", 10)
    assert cli("survey", "run", "two", *TIES, "--json").json["reading_check"] == first
    by_purpose = "SELECT purpose, count(*) FROM ledger GROUP BY 1"
    assert dict(query(storage, "run", by_purpose)) == {"reading_check": 20, TIES[1]: 27}


def test_a_wave_that_stops_leaves_an_earlier_waves_check_to_replay(storage, endpoint, cli):
    cli("run", "run", "--from", N3, "--steps", 0)
    endpoint.respond = lambda c: chat("No.") if "stacking crates" in c.prompt else c.answer()
    assert cli("survey", "run", "one", *TIES, "--json").json["reading_check"]["n_failed"] == 2
    endpoint.respond = lambda call: chat("No.")
    assert "nothing filled in" in cli("survey", "run", "two", *TIES).err
    assert cli("replay", "run", "--json").json["waves"] == {"one": "verified"}


@pytest.mark.usefixtures("tables_only")
def test_an_experiment_says_it_before_its_answer(storage, endpoint, cli, tmp_path):
    endpoint.respond = answering(names_the_same_few)
    protocol = write_protocol(tmp_path, {"survey_minds": [MIND], "replicates": 1})
    outcome = cli("experiment", protocol, "--jobs", 1)
    assert outcome.out.strip().splitlines()[0].startswith(f"{MIND} could not do the task"), outcome


@pytest.mark.parametrize(
    ("reads_in", "advice"),
    [
        (("Names", "Ties", ""), "use --tie-form recall"),
        (("Ties", ""), "use --tie-form checklist"),
        (("",), "use --tie-form pairwise"),
        ((), "none passed"),
    ],
)
def test_doctor_recommends_the_cheapest_form_that_works(storage, endpoint, cli, reads_in, advice):
    endpoint.respond = lambda c: answering(reads if c.kind in reads_in else names_the_same_few)(c)
    findings = cli("doctor", "--mind", MIND, "--json").json["findings"]
    assert advice in next(one["detail"] for one in findings if one["check"] == "tie form")
