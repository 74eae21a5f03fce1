import re

import pytest
from django.test import Client

from netcog.believability.asking import Interviewer
from netcog.believability.sheets import new_sheets
from netcog.believability.study import Study
from netcog.minds.factory import MindFactory
from netcog.store.runfile import RunFile
from support.site import EVIL, post

CONDITIONS = re.compile("no_reflection|no_memories|condition")


@pytest.fixture(scope="module")
def study(site_storage):
    study = Study(site_storage, "evil", "first")
    with RunFile.open(site_storage.folder_of("evil")) as file:
        study.save(
            Interviewer(study, file, MindFactory(), None, [EVIL]).interviews(lambda *_: None)
        )
    return study


@pytest.fixture
def sheet(study):
    return new_sheets(study, 1)[0]


def test_a_rater_ranks_a_sheet_and_each_ranking_is_stored_at_once(page, study, sheet):
    page.goto(f"/rate/evil/first/{sheet.code}/")
    assert EVIL in page.locator("h1").inner_text()
    assert page.locator(".remembered li").first.is_visible()
    page.get_by_label("Your name").fill("Ann")
    for number, item in enumerate(sheet.items, start=1):
        assert page.locator("#task").inner_text() == item.question
        assert not CONDITIONS.search(page.content() + page.url)
        assert not page.locator("main img").count()
        for letter, rank in zip("ABCD", "2143", strict=True):
            page.locator(f"[name={letter}][value='{rank}']").check()
        page.get_by_role("button", name="Save").click()
        page.get_by_role("link", name=f"{number} · saved").wait_for()
        assert [one.ranks for one in study.rankings(sheet.code)] == [[2, 1, 4, 3]] * number
    assert "All your rankings are saved" in page.locator("#task").inner_text()

    page.get_by_role("link", name="2 · saved").click()
    page.locator("[name=A][value='1']").check()
    page.get_by_role("button", name="Save").click()
    page.get_by_text("All your rankings are saved").wait_for()
    assert study.rankings(sheet.code)[1].ranks == [1, 1, 4, 3]
    assert len([*study.folder.glob(f"rankings/{sheet.code}/*")]) == 6


def test_a_half_filled_form_comes_back_as_it_was_sent(client, study, sheet):
    refused = post(client, f"/rate/evil/first/{sheet.code}/", item=2, rater="Bo", A="3", B="9")
    assert (refused.status_code, study.rankings(sheet.code)) == (422, [])
    assert 'name="A" value="3" required checked' in refused.text
    assert refused.context["question"] == sheet.items[1].question


def test_a_rater_needs_no_token_and_reaches_nothing_else(client, sheet, monkeypatch):
    assert not any("believ" in path for path in client.get("/runs/evil/results/").text.split('"'))
    assert client.get("/files/evil/../believability/first/interviews.json").status_code == 404
    monkeypatch.setenv("NETCOG_TOKEN", "a-token-of-enough-length")
    remote = Client(headers={"host": "localhost"}, REMOTE_ADDR="192.0.2.7")
    assert remote.get(f"/rate/evil/first/{sheet.code}/").status_code == 200
    assert remote.get("/runs/evil/").status_code == 302
    for address in (f"/rate/evi/first/{sheet.code}/", "/rate/evil/first/*/", "/rate/evil/./x/"):
        missing = remote.get(address)
        assert (missing.status_code, "Did you mean" in missing.text) == (404, False)
