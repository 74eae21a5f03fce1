import io
import sys

import pytest

import netcog
from netcog.store.status import status_of
from netcog.town.sources.smallville_utils import read_utils
from support.mock_endpoint import MIND, Response, error
from support.runs import LAUNCHERS, N3, contents_of, in_subprocess


def test_flags_win_over_the_file_and_a_run_keeps_its_sampling(storage, endpoint, cli, tmp_path):
    file = tmp_path / "model.toml"
    text = (
        f'mind = "{MIND}"\r\nTemperature = 0.2\r\ntop-p = 0.9\r\nprice_in = 1\r\nprice_out = 2\r\n'
    )
    file.write_text(text, encoding="utf-8-sig")
    cli("run", "run", "--from", N3, "--steps", 7, "--settings", file, "--temperature", 0.7)
    with netcog.open_run("run") as run:
        run.step(100)
    sent = {(c.body["model"], c.body["temperature"], c.body["top_p"]) for c in endpoint.calls}
    assert sent == {("mock", 0.7, 0.9)}

    # The file's prices are those of the file's model.
    cli("run", "other", "--from", N3, "--steps", 7, "--settings", file, "--mind", "openai:dear")
    assert status_of(storage, "run")["cost_usd"] > 0
    assert status_of(storage, "other")["cost_usd"] is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("temprature = 1", "Did you mean 'temperature'"),
        ("temperature = 7", "'temperature': Input should be less than or equal to 2"),
        ("concurrency = true", "not true or false"),
        ("max_cost = nan", "'max_cost'"),
        ("mind = gpt", "line 1"),
        ('api_key = "sk-secret-secret"', "Set OPENAI_API_KEY"),
    ],
)
def test_a_mistake_in_the_settings_file_is_named(storage, cli, tmp_path, text, message):
    (file := tmp_path / "model.toml").write_text(text)
    outcome = cli("run", "run", "--from", N3, "--steps", 1, "--settings", file)
    assert (outcome.code, storage.run_names()) == (1, [])
    assert "model.toml" in outcome.err
    assert message in outcome.err
    assert "secret" not in outcome.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--mind", "gpt-4o"], "Did you mean 'openai:gpt-4o'"),
        (["--mind", "hf:gpt2"], "cannot live in the town"),
        (["--mind", MIND, "--base-url", "127.0.0.1:8080"], "must look like"),
        (["--price-in", 1], "both --price-in and --price-out"),
        (["--concurrency", 0], "--concurrency: Input should be greater"),
        (["--embedder", "word2vec"], "no embedder"),
    ],
)
def test_a_bad_choice_leaves_no_run(storage, endpoint, cli, flags, message):
    outcome = cli("run", "run", "--from", N3, "--steps", 1, *flags)
    assert message in outcome.err
    assert (outcome.code, storage.run_names(), endpoint.calls) == (1, [], [])


def test_smallvilles_utils_is_read_and_never_run(endpoint, tmp_path, monkeypatch):
    for name in ("OPENAI_API_KEY", "NETCOG_STORAGE", "NETCOG_SMALLVILLE_UTILS"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "reverie.py").write_bytes((LAUNCHERS / "reverie.py").read_bytes())
    (tmp_path / "utils.py").write_text(
        'openai_api_key = "sk-from-utils-123"\nroot = "front"\nfs_storage = f"{root}/storage"\n'
        'maze_assets_loc = root + "/assets"\nopen("ran", "w")\nraise SystemExit\n'
    )
    command = [sys.executable, tmp_path / "reverie.py", "--mind", MIND]
    outcome = in_subprocess(command, stdin=f"{N3}\nrun1\nrun 7\n", cwd=tmp_path)
    assert outcome.code == 0
    assert endpoint.calls[0].headers["authorization"] == "Bearer sk-from-utils-123"
    assert not (tmp_path / "ran").exists()
    saved = contents_of(tmp_path / "front/storage/run1").values()
    assert saved
    assert not any(b"from-utils" in content for content in saved)

    monkeypatch.setenv("NETCOG_SMALLVILLE_UTILS", str(tmp_path / "utils.py"))
    assert read_utils().assets == tmp_path / "front/assets"
    (tmp_path / "utils.py").write_text('openai_api_key = "<Your OpenAI API>"')
    assert read_utils().key is None


def test_the_prompt_shows_and_changes_the_mind_estimates_and_budgets(
    storage, endpoint, cli, monkeypatch
):
    lines = [
        *(N3, "run", "run 10", f"mind {MIND}", "budget price 1 10", "estimate run 100"),
        *("budget calls 2", "run 300", "budget none", "run 300", "estimate survey"),
        'survey w --instruments self_position --respondents "Maria Lopez"',
        *("survey free --mind rules", "survey x --nonsense", "mind", "budget", "fin"),
    ]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines)))
    outcome = cli("reverie")
    assert outcome.out.index("Mind: rules (an") < outcome.out.index("Enter option")
    assert outcome.out.count(f"Estimate for {MIND}") == 2
    assert outcome.out.count("$1 in and $10 out") == 2
    assert "2 calls of --max-calls 2" in outcome.err
    assert "No such option: --nonsense" in outcome.err
    assert "2 of the commands failed" in outcome.err
    status = status_of(storage, "run")
    assert (status["mind"], list(status["waves"])) == (MIND, ["w", "free"])
    assert status["cost_usd"] == pytest.approx(len(endpoint.calls) / 1000)
    provenance = (storage.survey_dir("run") / "wave_provenance_free.json").read_text()
    assert f'"town_mind": "rules, then {MIND}"' in provenance


def test_doctor_says_what_works(storage, endpoint, cli):
    def checks(*flags):
        outcome = cli("doctor", "--mind", MIND, *flags)
        return outcome.code, {
            line[8:28].strip(): line[:8].strip() for line in outcome.out.splitlines()
        }

    code, found = checks("--embedder", "openai:vectors")
    not_ok = {check.partition(":")[0] for check, verdict in found.items() if verdict != "ok"}
    assert (code, not_ok, len(endpoint.calls)) == (0, {"reading", "tie form"}, 5 + 3 * 20)
    assert {"day plan", "log-probabilities", "embeddings"} <= found.keys()

    plain = Response({"choices": [{"message": {"content": "Yes"}}]})
    endpoint.respond = lambda call: plain if call.body.get("logprobs") else call.answer()
    code, found = checks()
    assert (code, found["log-probabilities"], found["day plan"]) == (0, "no", "ok")

    endpoint.respond = lambda call: error(401, "Bad key")
    code, found = checks()
    assert (code, found["tie question"], "day plan" in found) == (1, "FAILED", False)
    assert not storage.root.exists()
