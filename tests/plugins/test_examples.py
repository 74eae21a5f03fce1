"""Each example does what it says, and is as short as the docs promise."""

import ast
import io
import json
import re
import shlex
import shutil
from itertools import pairwise

import networkx as nx
import pytest

import netcog
from netcog.engine.journal import EventKind
from netcog.store import eventlog
from netcog.store.runfile import RunFile
from netcog_analysis import load_table, load_wave
from support.mock_endpoint import MIND
from support.plugins import EXAMPLES, example
from support.runs import N8, ROOT, hash_of, read_lines, read_rows, talks_of

MOST_LINES = {"mind": 15, "retriever": 15, "outcome": 15, "act": 20, "system": 50, "model": 20}


def events_of(storage, name, kind):
    with RunFile.open(storage.folder_of(name)) as file:
        return eventlog.events(file, kind, until=file.checkpoint().step)


@pytest.mark.parametrize("kind", MOST_LINES)
def test_an_example_is_short_and_is_in_the_docs(kind):
    text = (EXAMPLES / f"{kind}.py").read_text(encoding="utf-8")
    assert len([line for line in text.splitlines() if line.strip()]) <= MOST_LINES[kind]
    imports = [n for n in ast.walk(ast.parse(text)) if isinstance(n, ast.Import | ast.ImportFrom)]
    assert [one for one in map(ast.unparse, imports) if "netcog" in one] == [
        "from netcog import ext"
    ]
    assert text in (ROOT / "docs" / "extending.md").read_text(encoding="utf-8")


def test_a_sound_plugin_passes_the_check(cli):
    """.ci/check_wheel.py checks all five examples."""
    found = cli("plugins", "check", EXAMPLES / "system.py", "--json").json
    assert [(one["passed"], one["advice"]) for one in found["checks"]] == [(True, "")] * 7


def test_the_mind_adds_only_ties_of_its_own(morning, cli):
    with netcog.open_run("morning", plugins=[EXAMPLES / "mind.py"]) as run:
        for mind in ("rules", "boastful"):
            run.survey(mind, mind=mind, instruments="micro_tie_interaction")
        honest, boastful = map(run.perceived_networks, ("rules", "boastful"))
    added = [
        (who, tie) for who in honest for tie in nx.difference(boastful[who], honest[who]).edges
    ]
    assert len(added) > 10
    assert all(who in tie for who, tie in added)
    provenance = json.loads((run.survey_dir / "wave_provenance_boastful.json").read_text())
    assert (provenance["mind"], provenance["town_mind"]) == ("boastful", "rules")
    assert "the mind 'boastful' from mind.py" in provenance["plugins"]


def test_the_mind_wraps_a_language_model_whose_replies_replay(morning, cli, endpoint):
    asked = ("--instruments", "micro_tie_interaction", "--respondents", "Maria Lopez")
    wave = ("survey", "morning", "w", "--mind", f"boastful+{MIND}", "--no-reading-check", *asked)
    assert cli(*wave, *example("mind")).code == 0
    assert len(endpoint.calls) == 15
    assert "w      verified" in cli("replay", "morning", *example("mind")).out
    assert len(endpoint.calls) == 15


def test_the_retriever_forgets_in_the_town_and_in_a_wave(storage, cli):
    ties = {}
    for name in ("standard", "forgetful"):
        chosen = ("--set", f"retriever={name}", *example("retriever"))
        assert cli("run", name, "--from", N8, "--steps", 1800, *chosen).code == 0
        cli("survey", name, "w", "--instruments", "micro_tie_interaction")
        ties[name] = load_wave(storage.survey_dir(name), "w").value.sum()
        assert read_lines(storage.survey_dir(name) / "retrieval_diagnostics_w.jsonl")
    assert 0 < ties["forgetful"] < 0.9 * ties["standard"]


def test_the_act_is_a_command_a_prompt_line_and_a_method(morning, cli, monkeypatch):
    first = next(talk for talk in talks_of(morning, "morning") if talk.step > 400)
    for name in ("command", "python"):
        cli("run", name, "--from", "morning@360", "--steps", 0)
    done = cli(
        "act", "command", "quarrel", *map(str.lower, first.pairs[0]), "--hours", 2, *example("act")
    )
    says = "{} and {} fall out for 2 hours".format(*first.pairs[0])
    assert done.out == f"At step 360: {says}.\n"
    cli("run", "command", "--steps", 700)
    assert first.pairs[0] not in {
        talk.pairs[0] for talk in talks_of(morning, "command") if talk.step > 360
    }

    lines = [
        "morning@360",
        "prompt",
        'act quarrel "{}" "{}" --hours=2'.format(*first.pairs[0]),
        "run 700",
    ]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines)))
    assert cli("reverie").code == 0
    with netcog.open_run("python") as run:
        assert run.act("quarrel", one=first.pairs[0][0], other=first.pairs[0][1], hours=2) == says
        run.step(700)
        assert [(one["step"], one["kind"]) for one in run.acts()] == [(360, "quarrel")]
        with pytest.raises(netcog.NetcogError, match="takes two"):
            run.act("quarrel", one=first.pairs[0][0], other=first.pairs[0][0])
    assert len({hash_of(morning, name) for name in ("command", "prompt", "python")}) == 1
    assert cli("replay", "command").code == 0


def test_the_system_delivers_ties_and_its_measures_reach_the_tables(storage, cli):
    with_system = ("--set", "newsletter.reach=1", *example("system"))
    assert cli("run", "a", "--from", N8, "--steps", 1500, *with_system).code == 0
    issues = events_of(storage, "a", EventKind.DELIVERY)
    assert len(issues) > 3
    assert all(one.data["claims"] for one in issues)
    assert len(events_of(storage, "a", EventKind.READ)) == 7 * len(issues)
    cli("survey", "a", "w", "--instruments", "micro_tie_interaction")
    exposures = read_rows(storage.survey_dir("a") / "ground_truth" / "exposure_w.csv")
    told_by = {int(row["event"]) for row in exposures if row["route"] == "read:newsletter"}
    assert {one.id for one in issues} <= told_by
    cli("analyze", "a", "--permutations", 0)
    measures = load_table(storage.survey_dir("a"), "spread_measures").query("wave_id == 'w'")
    assert dict(zip(measures.measure, measures.value, strict=True)) == {
        "newsletter_issues": len(issues),
        "newsletter_readers": 8,
    }
    assert "Newsletter readers" in (storage.survey_dir("a") / "report.html").read_text("utf-8")


def test_a_language_model_answers_the_systems_question(storage, cli, endpoint):
    cli("run", "a", "--from", N8, "--steps", 890)
    cli("run", "a", "--steps", 30, "--set", "newsletter=true", "--mind", MIND, *example("system"))
    [call] = [call for call in endpoint.calls if "town's newsletter" in call.prompt]
    assert "talked with" in call.prompt
    assert len(events_of(storage, "a", EventKind.DELIVERY)) == 1
    assert cli("replay", "a").code == 0


def test_the_model_needs_no_town_and_ends_in_consensus(storage):
    with netcog.start_run("v", "voters", plugins=[EXAMPLES / "model.py"]) as run:
        run.step(6000)
        assert (run.status()["agents"], run.status()["conversations"]) == (30, 0)
    shares = [one.data["values"]["share"] for one in events_of(storage, "v", EventKind.MEASURE)][1:]
    assert shares[-1] in (0, 1)
    assert {round(30 * abs(b - a)) for a, b in pairwise(shares)} == {1}


def test_the_commands_of_the_docs_work(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(EXAMPLES, tmp_path / "mine"))
    page = (ROOT / "docs" / "extending.md").read_text(encoding="utf-8")
    assert (EXAMPLES / "all.toml").read_text(encoding="utf-8") in page
    commands = re.findall(r"^netcog (?!plugins check)(.*)", page, re.MULTILINE)
    assert len(commands) > 8
    for command in commands:
        done = cli(*shlex.split(command))
        assert done.code == 0, f"{command}\n{done.err}"
