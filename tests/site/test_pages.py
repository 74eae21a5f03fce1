"""Every page but the town's and the perception's, and what guards them all."""

import html
import io
import json
import re
import shutil
import sys
import time
import zipfile
from urllib.parse import quote

import pytest
from django.test import Client

import netcog
from netcog.store.activity import activity_in
from netcog_analysis import load_table
from support.experiments import write_protocol
from support.mock_endpoint import KEY, MIND
from support.runs import N3, N8, NETCOG, ROOT, hash_of, in_subprocess, talks_of
from support.site import EVIL, post, text_of

TOKEN = "a-token-of-enough-length"
MARIA = "/runs/study/agent/?name=Maria+Lopez"


def test_empty_storage_says_what_to_run_and_is_not_created(client, storage):
    assert "netcog demo" in text_of(client.get("/"))
    assert client.get("/simulator_home").url == "/"
    assert not storage.root.exists()


def test_a_damaged_run_does_not_hide_the_others(client, morning):
    (morning.root / "broken").mkdir()
    (morning.root / "broken" / "run.sqlite").write_bytes(b"not a database" * 20)
    listing = text_of(client.get("/"))
    assert "morning base_the_ville_n15 rules stopped 15 1800" in listing
    assert "Restore it from a copy" in listing
    assert client.get("/runs/broken/").status_code == 422


@pytest.mark.parametrize(
    ("address", "help_"),
    [
        ("/runs/stud/", "Did you mean 'study'?"),
        ("/runs/study/?step=9999", "Choose one from 0 to 2400"),
        ("/runs/study/?step=-1", "Choose one from 0 to 2400"),
        ("/runs/study/?step=" + "9" * 5000, "Choose one from 0 to 2400"),
        ("/runs/study/agent/?name=Maria", "Did you mean 'Maria Lopez'?"),
        (f"{MARIA}&memory=99999", "There is no memory 99999"),
        ("/api/runs/study/span/?step=x", "has no step x"),
        ("/experiments/study/", "There is no experiment named 'study'"),
        ("/files/study/nothing.csv", "has no file 'nothing.csv'"),
        ("/demo/study/5/9/", "from 1 to 6"),
        ("/admin/", "There is no page at this address"),
    ],
    ids=lambda value: value[:40],
)
def test_what_is_unknown_is_a_helpful_404(client, address, help_):
    response = client.get(address)
    assert response.status_code == 404
    assert help_ in text_of(response)


def test_no_route_reads_outside_storage(client, morning, tmp_path):
    outside = tmp_path / "outside"
    shutil.copytree(morning.root / "morning", outside)
    (outside / "secret.csv").write_text("secret")
    (morning.root / "linked").symlink_to(outside)
    (morning.survey_dir("morning") / "link.csv").symlink_to(outside / "secret.csv")
    for address in (
        "/runs/linked/",
        "/runs/../",
        "/runs/%2e%2e/results/",
        "/runs/a%00b/",
        "/files/morning/link.csv",
        "/files/morning/../run.sqlite",
        "/files/morning/../../../outside/secret.csv",
        f"/files/morning/{outside}/secret.csv",
        "/static/../settings.py",
    ):
        assert client.get(address).status_code in (400, 404), address
    packed = zipfile.ZipFile(io.BytesIO(b"".join(client.get("/archives/morning.zip"))))
    assert "morning/perception_survey_pre.csv" in packed.namelist()
    assert "morning/link.csv" not in packed.namelist()


@pytest.mark.parametrize(
    ("address", "leads_to"),
    [
        ("/replay/study/120/", "/runs/study/?step=120&play=1"),
        ("/demo/study/1/3/", "/runs/study/?step=1&play=1&speed=8"),
        ("/replay_persona_state/study/9/Mei_Lin/", "/runs/study/agent/?name=Mei_Lin&step=9"),
    ],
)
def test_smallvilles_routes_lead_to_the_matching_views(client, address, leads_to):
    response = client.get(address, follow=True)
    assert (response.redirect_chain, response.status_code) == ([(leads_to, 302)], 200)


def test_simulator_home_leads_to_the_run_that_is_being_stepped(client, storage):
    for name in ("live", "newer"):
        netcog.start_run(name, N3)
    beat = {"state": "running", "why": "", "at": time.time()}
    (storage.root / "live" / ".activity.json").write_text(json.dumps(beat))
    netcog.open_run("newer").survey("later", instruments="self_position")
    assert client.get("/simulator_home").url == "/runs/live/"

    (storage.root / "live" / ".activity.json").write_text(json.dumps(beat | {"at": 1}))
    with netcog.open_run("newer") as run:
        run.step(1)
    client.get("/runs/live/results/")
    assert client.get("/simulator_home").url == "/runs/newer/"
    assert "killed" in activity_in(storage.root / "live").why


def test_an_agent_is_shown_as_they_were_at_that_step(client, site_storage):
    talk = next(one for one in talks_of(site_storage, "study") if "Maria Lopez" in one.speakers)
    first, last = talk.utterances[0], talk.utterances[-1]
    before, during = (text_of(client.get(f"{MARIA}&step={s}")) for s in (talk.step - 1, first.step))
    assert "Conversations 0" in before
    assert f"{first.agent}: {first.data['text']}" in during
    assert last.data["text"] not in during
    assert "There is none yet" in text_of(client.get(f"{MARIA}&step=0"))


def test_memories_can_be_searched_and_a_reflection_links_to_its_evidence(client, site_storage):
    found = client.get(f"{MARIA}&q=KLAUS+theories").context["memories"]
    assert found
    assert all("Klaus" in row["memory"].text and "theories" in row["memory"].text for row in found)

    for name in client.get(MARIA).context["roster"]:
        page = client.get(f"/runs/study/agent/?name={quote(name)}&origin=reflection")
        if page.context["memories"]:
            break
    cited = page.context["memories"][0]["memory"].evidence[0]
    [link, *_] = re.findall(rf'href="(\?[^"]*memory={cited})#memory-{cited}"', page.text)
    assert f'id="memory-{cited}"' in client.get(f"/runs/study/agent/{html.unescape(link)}").text


def test_control_characters_are_spelt_out_in_pages_and_data(client, storage, cli):
    cli("run", "a", "--from", N8, "--steps", 0)
    cli("tell", "a", "Klaus Mueller", "Shut \x1b[31m, not \\u001b.", "--label", "bridge")
    cli("run", "a", "--steps", 3)
    shown = r"Shut \x1b[31m, not \u001b."
    page = client.get("/runs/a/agent/", {"name": "Klaus Mueller"}).text
    assert shown in page
    assert "\x1b" not in page
    assert json.dumps(shown)[1:-1] in client.get("/api/runs/a/status/").text


def test_an_interview_needs_the_csrf_token_and_a_key_and_spends_within_the_budget(
    client, storage, endpoint, monkeypatch, tmp_path
):
    with netcog.start_run("paid", N3, mind=MIND) as run:
        run.step(10)
    (settings := tmp_path / "settings.toml").write_text("max_calls = 1")
    monkeypatch.setenv("NETCOG_SETTINGS", str(settings))
    monkeypatch.setattr("netcog.viewing.interviews._factory", [])
    address, state, calls = "/runs/paid/agent/", hash_of(storage, "paid"), len(endpoint.calls)
    assert client.post(address, {"question": "Who?"}).status_code == 403
    answered = post(client, address, question="Who?")
    assert "I was thinking about" in text_of(answered)
    assert "The budget is used up" in text_of(post(client, address, question="Why?"))
    assert (len(endpoint.calls), hash_of(storage, "paid")) == (calls + 1, state)
    assert KEY not in answered.text
    assert "interview 1 0" in text_of(client.get("/runs/paid/results/"))


def test_a_folder_of_survey_files_is_scored_and_its_report_is_written_on_request(client, storage):
    with netcog.start_run("source", "base_the_ville_n8") as run:
        run.step(900)
        run.survey("pre", instruments="micro_tie_interaction", diagnostics=False)
    shutil.move(run.survey_dir, storage.root / "files")
    assert client.get("/runs/files/").url == "/runs/files/results/"
    [shown] = client.get("/runs/files/results/").context["scores"]
    assert not (storage.root / "files" / "report.html").exists()

    assert post(client, "/runs/files/results/").status_code == 302
    table = load_table(storage.root / "files", "scores_ties_summary")
    [mcc] = table.query("is_matching_truth == 1 and pair_scope == 'third_party'").mcc
    assert shown["mcc"] == pytest.approx(mcc, abs=1e-6)
    assert "fig2_micro_tie_accuracy.png" in client.get("/runs/files/results/").text
    assert "sandbox" in client.get("/files/files/report.html")["Content-Security-Policy"]


def test_an_experiment_shows_its_report_and_holds_its_runs(client, storage, cli, tmp_path):
    path = write_protocol(tmp_path, {"burn_in": 5, "post_waves": [5], "targets.no_target": "fail"})
    cli("experiment", path, "--jobs", 1)
    home = text_of(client.get("/"))
    assert "2 replicates of control, hub" in home
    assert "small-r01" not in home
    assert "2 failed" in home
    assert "/experiments/small/" in text_of(client.get("/runs/small/"))
    page = client.get("/experiments/small/").text
    assert 'src="/files/small/report.html"' in page
    assert 'href="/runs/small-r01-control/"' in page


def test_other_hosts_and_other_machines_are_refused(client):
    assert client.get("/", headers={"host": "elsewhere.example"}).status_code == 400
    refused = client.get("/", REMOTE_ADDR="192.0.2.7")
    assert (refused.status_code, "NETCOG_TOKEN" in refused.text) == (403, True)
    assert "default-src 'self'" in client.get("/")["Content-Security-Policy"]


def test_with_a_token_nothing_shows_until_it_is_given(client, monkeypatch):
    monkeypatch.setenv("NETCOG_TOKEN", TOKEN)
    remote = Client(True, headers={"host": "localhost"}, REMOTE_ADDR="192.0.2.7")
    assert remote.get("/api/runs/study/status/").status_code == 403
    assert client.get("/archives/study.zip").status_code == 302
    sign_in = remote.get("/runs/study/").url
    assert post(remote, sign_in, token=TOKEN[:-1]).status_code == 403
    assert post(remote, sign_in, token=TOKEN).url == "/runs/study/"
    assert remote.get("/api/runs/study/status/").status_code == 200
    assert TOKEN not in str(remote.cookies)
    assert post(remote, "/sign-in/?next=//elsewhere.example/", token=TOKEN).url == "/"


@pytest.mark.parametrize(
    "command",
    [
        [*NETCOG, "serve", "--host", "0.0.0.0", "--port", "0"],
        [sys.executable, ROOT / "environment/frontend_server/manage.py", "runserver", "0.0.0.0:0"],
    ],
    ids=["serve", "runserver"],
)
def test_serving_beyond_loopback_needs_a_token(command):
    outcome = in_subprocess(command, NETCOG_TOKEN="short")
    assert outcome.code == 1
    assert "needs a token of 16 characters" in outcome.err


def test_in_a_browser_an_agent_with_markup_for_a_name_is_opened_and_interviewed(page, site_storage):
    state = hash_of(site_storage, "evil")
    page.goto("/")
    page.get_by_role("link", name="evil", exact=True).click()
    page.get_by_role("link", name="Agents").click()
    assert page.locator("h1").inner_text() == EVIL
    assert EVIL in page.locator("#biography").inner_text()

    page.get_by_label("Question").fill(f"What is {EVIL} doing?")
    page.keyboard.press("Enter")
    assert EVIL in page.locator("#answer").inner_text()
    page.locator("#drawn-on > summary").click()
    assert page.locator("#drawn-on li").first.is_visible()
    assert not page.locator("main img").count()
    assert hash_of(site_storage, "evil") == state
