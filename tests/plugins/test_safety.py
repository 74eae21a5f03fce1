"""A plug-in that is missing, broken or not repeatable."""

import sys

import pytest

import netcog
from netcog.core import loading, registry
from support.mock_endpoint import MIND
from support.plugins import example, write_plugin
from support.runs import N3, N8, contents_of, hash_of

COUNTER = """
@ext.system
class Counter(ext.System):
    turns: int = 0
    def step(self, town):
        self.turns += 1
        {}
    def measure(self):
        return {{"turns": self.turns}}
"""
STICKY = """
FIRST = {}
@ext.mind
def sticky(question, usual):
    if question.kind == "rate":
        rating = FIRST.setdefault(question.persona.name, question.key.between(1, 10, "x"))
        return [rating] * len(question.memories)
"""


def unload():
    """As in a new command."""
    for path in list(loading._files):
        registry.forget(loading._module_for(path))
    loading._files.clear()


def test_a_run_opens_without_its_plugins_and_never_runs_their_code(storage, cli, tmp_path):
    mark = tmp_path / "ran"
    own = write_plugin(tmp_path, COUNTER.format("") + f"open({str(mark)!r}, 'w').close()")
    flags = ("--plugin", own, *example("mind"), "--mind", "boastful", "--set", "counter=true")
    assert cli("run", "a", "--from", N8, "--steps", 400, *flags).code == 0
    cli("act", "a", "quarrel", "Maria Lopez", "Klaus Mueller", *example("act"))
    cli("survey", "a", "w", "--instruments", "self_position")
    before = hash_of(storage, "a")
    unload()
    mark.unlink()

    assert cli("status", "a", "--json").json["mind"] == "boastful"
    for command in (("runs",), ("news", "a"), ("analyze", "a", "--permutations", 0)):
        assert cli(*command).code == 0
    report = (storage.survey_dir("a") / "report.html").read_text("utf-8")
    assert "Maria Lopez and Klaus Mueller fall out" in report
    assert cli("run", "b", "--from", "a", "--steps", 0).code == 0
    refusal = cli("run", "a", "--steps", 1)
    assert refusal.code == 1
    assert "the mind 'boastful' from mind.py and the system 'counter' from own.py" in refusal.err
    assert (mark.exists(), hash_of(storage, "a")) == (False, before)


def test_a_plugin_that_raises_stops_the_run_saved_and_it_goes_on_once_mended(
    storage, cli, tmp_path
):
    own = write_plugin(tmp_path, COUNTER.format("1 / (town.step - 50)"))
    flags = ("--from", N3, "--set", "counter=true", "--plugin", own)
    stopped = cli("run", "a", "--steps", 100, *flags)
    assert stopped.code == 1
    assert "The system 'counter' from own.py failed" in stopped.err
    assert f'File "{own}", line 8, in step\n    1 / (town.step - 50)' in stopped.err
    assert "netcog/engine" not in stopped.err
    assert cli("status", "a", "--json").json["step"] == 49
    write_plugin(tmp_path, COUNTER.format(""))
    assert "has other code than before" in cli("run", "a", "--steps", 51, "--plugin", own).err
    cli("run", "whole", "--steps", 100, *flags)
    assert hash_of(storage, "a") == hash_of(storage, "whole")


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        (
            "import random\n" + COUNTER.format("self.turns += random.randint(0, 9)"),
            "Line 9 calls random.randint(). Draw from",
        ),
        (
            "from time import time as t\n" + COUNTER.format("t()"),
            "calls t(). Use the simulated time",
        ),
        (
            "seen = []\n" + COUNTER.format("seen.append(1); self.turns = len(seen)"),
            "global variable",
        ),
        (COUNTER.format("self.turns = hash('a') % 9973"), "The order of a set"),
        (STICKY, "FAILED  mind sticky gives the same result across a save, a restart"),
        (COUNTER.format("self.other = 1"), "has no attribute 'other'"),
        (COUNTER.format("town.deliver('Nobody', [], 'Hello')"), "Nobody in this town is named"),
        ("@ext.retriever\ndef wrong(search):\n    return ['a memory']", "not in search.memories"),
        (
            "@ext.mind\ndef wrong(question, usual):\n    return 7",
            "The mind 'wrong' from own.py failed",
        ),
        (
            "@ext.outcome\ndef wrong(wave):\n    return 'high'",
            "The outcome 'wrong' from own.py failed",
        ),
    ],
)
def test_the_check_explains_a_failure(cli, tmp_path, monkeypatch, code, complaint):
    monkeypatch.setenv("PYTHONHASHSEED", "random")
    checked = cli("plugins", "check", write_plugin(tmp_path, code))
    assert (checked.code, complaint in checked.out) == (1, True), checked.out


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ("x = 1", "adds nothing"),
        ("def f(:", "SyntaxError"),
        ("import sys; sys.exit(0)", "Loading own.py failed"),
        ("@ext.mind\ndef f(question): ...", "a function of (question, usual)"),
        ("@ext.mind\ndef rules(question, usual): ...", "a mind named 'rules' already"),
        ("@ext.mind\ndef oracle(question, usual): ...", "a mind named 'oracle' already"),
        ("@ext.act\nclass Tell(ext.Act): ...", "named 'tell' already, built in"),
        ("@ext.system\nclass S(ext.System):\n    n: int", "missing 1 required"),
        ("@ext.system\nclass S(ext.System):\n    seen: set[str] = set()", "Use a sorted list"),
        ("@ext.model\nclass M(ext.System): ...", "needs a method cast"),
    ],
)
def test_a_faulty_file_is_refused_before_anything_is_made(storage, cli, tmp_path, code, complaint):
    refusal = cli("run", "a", "--from", N3, "--steps", 1, "--plugin", write_plugin(tmp_path, code))
    assert (refusal.code, complaint in refusal.err) == (1, True), refusal.err
    assert storage.run_names() == []


def test_a_systems_settings_are_checked(cli):
    start = ("run", "a", "--from", N3, "--steps", 1, *example("system"), "--set")
    assert "Did you mean 'reach'" in cli(*start, "newsletter.raech=1").err
    assert "is not a setting of newsletter" in cli(*start, "newsletter.issues=1").err
    assert (
        "newsletter.reach: Input should be a valid number"
        in cli(*start, "newsletter.reach=far").err
    )


def test_an_installed_plugin_needs_no_flag(cli, tmp_path, monkeypatch):
    write_plugin(tmp_path, COUNTER.format(""), "installed_counter.py")
    (info := tmp_path / "counter-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: counter\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[netcog.plugins]\ncounter = installed_counter\n")
    monkeypatch.syspath_prepend(tmp_path)
    registry._import_installed.cache_clear()
    listed = cli("plugins", "--json").json["plugins"]
    del sys.modules["installed_counter"]
    assert [
        (one["kind"], one["name"], one["source"]) for one in listed if one["source"] != "built in"
    ] == [("system", "counter", "installed_counter")]
    assert cli("run", "a", "--from", N3, "--steps", 1, "--set", "counter=true").code == 0


def test_plugins_that_do_as_usual_change_nothing(storage):
    def as_usual(question, usual):
        return usual(question)

    def by_the_book(search):
        return search.best(search.memories)

    for name, mind, retriever in (("plain", "rules", "standard"), ("own", as_usual, by_the_book)):
        with netcog.start_run(
            name, N8, mind=mind, settings={"town": {"retriever": retriever}}
        ) as run:
            run.step(1000)
            run.survey("w", instruments=["micro_tie_interaction", "bridge_rank"])
    assert run.status()["mind"] == "as_usual"
    assert hash_of(storage, "own") == hash_of(storage, "plain")
    plain, own = (storage.survey_dir(name) / "perception_survey_w.csv" for name in ("plain", "own"))
    assert own.read_bytes() == plain.read_bytes()


@pytest.mark.parametrize(
    ("field", "change", "complaint"),
    [
        ("x: int = 0", "self.x += 0.5", "x = 0.5 would not read back"),
        ("x: float = 0", "self.x = float('inf')", "x = inf would not read back"),
        ("x: dict = {}", "self.x[1] = 2", "x = {1: 2} would not read back"),
        ("x: ext.Setting[int] = 0", "self.x = 1", "'x' is a setting"),
    ],
)
def test_state_that_cannot_be_saved_stops_the_run_just_before_it(
    cli, tmp_path, field, change, complaint
):
    code = (
        f"@ext.system\nclass S(ext.System):\n    {field}\n"
        f"    def step(self, town):\n        if town.step == 40: {change}"
    )
    stopped = cli(
        "run",
        "a",
        "--from",
        N3,
        "--steps",
        90,
        "--set",
        "s=true",
        "--plugin",
        write_plugin(tmp_path, code),
    )
    assert (stopped.code, complaint in stopped.err) == (1, True), stopped.err
    assert cli("status", "a", "--json").json["step"] == 39


def test_a_mind_cannot_answer_in_place_of_a_spent_budget(morning, cli, endpoint, tmp_path):
    own = write_plugin(
        tmp_path,
        """
        @ext.mind
        def careful(question, usual):
            try:
                return usual(question)
            except Exception:
                return 3
        """,
    )
    wave = ("survey", "morning", "w", "--instruments", "self_position", "--max-calls", 5)
    assert "budget is used up" in cli(*wave, "--mind", f"careful+{MIND}", "--plugin", own).err
    assert cli("status", "morning", "--json").json["waves"] == {"pre": 1800}


def test_edited_code_rewrites_no_wave_and_no_past(storage, cli, tmp_path):
    code = (
        COUNTER.format("")
        + "@ext.mind\ndef sure(question, usual):\n"
        + "    return 5 if question.kind == 'scale' else None"
    )
    own = write_plugin(tmp_path, code)
    cli("run", "a", "--from", N3, "--steps", 100, "--set", "counter=true", "--plugin", own)
    cli("survey", "a", "w", "--mind", "sure", "--instruments", "self_position")
    before = contents_of(storage.survey_dir("a"))
    write_plugin(tmp_path, code.replace("return 5", "return 1"))
    for command, complaint in (
        (("survey", "a", "w", "--retry-failed"), "other code for the mind 'sure'"),
        (("controls", "a", "w", "repeat"), "other code for the mind 'sure'"),
        (("run", "b", "--from", "a@50", "--steps", 0), "the edited code of the system 'counter'"),
        (("replay", "a"), "It was made with other code"),
    ):
        assert complaint in cli(*command, "--plugin", own).err
    assert contents_of(storage.survey_dir("a")) == before
