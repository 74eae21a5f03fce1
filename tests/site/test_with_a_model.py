"""In a browser, with a mock server behind the site: money, refusals, silence and failed answers."""

import subprocess
import threading

import pytest

import netcog
from support.mock_endpoint import KEY, MIND, MockEndpoint, chat, error
from support.runs import N3, NETCOG
from support.site import serving, watched_page


@pytest.fixture(scope="module")
def paid(tmp_path_factory):
    """The mock, the site's address and the storage. In `paid`, Maria's answers all failed."""
    root = tmp_path_factory.mktemp("paid")
    with MockEndpoint() as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_BASE_URL", server.url)
        patch.setenv("OPENAI_API_KEY", KEY)
        patch.setenv("NETCOG_STORAGE", str(root))
        settings = {"mind": MIND, "price_in": 10, "price_out": 100, "max_fallback_share": 1}
        with netcog.start_run("paid", N3, settings=settings) as run:
            run.step(30)
            server.respond = lambda call: (
                chat("No.") if 'Maria Lopez ("you")' in call.prompt else call.answer()
            )
            run.survey("pre", instruments="micro_tie_interaction", reading_check=False)
        with serving(root) as site:
            yield server, site, root


@pytest.fixture
def server(paid):
    paid[0].respond = lambda call: call.answer()
    return paid[0]


@pytest.fixture
def page(browser, paid):
    with watched_page(browser, paid[1], 1280, 800) as opened:
        yield opened


def ask(page, question, **options):
    page.goto("/runs/paid/agent/")
    page.get_by_label("Question").fill(question)
    page.get_by_role("button", name="Ask").click(**options)


def test_an_interview_costs_money_and_the_table_shows_it(page, server):
    ask(page, "Who is about?")
    assert "may cost money" in page.locator("#interview").inner_text()
    assert f"({MIND}, at step 30)" in page.locator("#answer").inner_text()
    page.get_by_role("link", name="Results").click()
    cells = page.locator("tr", has_text="interview").locator("td").all_inner_texts()
    assert cells == [MIND, "interview", "1", "0", "500", "50", "$0.0100"]


def test_a_refused_interview_gives_the_servers_words_and_keeps_the_question(page, server):
    server.respond = lambda call: error(403, "This model is not open to your <b>team</b>.")
    ask(page, "Why not?")
    assert "not open to your <b>team</b>" in page.get_by_role("alert").inner_text()
    assert page.get_by_label("Question").input_value() == "Why not?"
    assert KEY not in page.content()


def test_an_interview_that_hangs_says_so_and_holds_up_no_other_page(page, server):
    is_asked, may_answer = threading.Event(), threading.Event()
    server.respond = lambda call: (is_asked.set(), may_answer.wait(20), call.answer())[-1]
    page.goto("/runs/paid/agent/")
    page.get_by_label("Question").fill("Are you there?")
    # In one call, since a page that is waiting for the next cannot be asked anything.
    shown = page.evaluate(
        """() => { const button = document.querySelector("#interview button"); button.click();
                   return [button.textContent, button.disabled]; }"""
    )
    assert shown == ["Asking…", True]
    assert is_asked.wait(20)
    assert "Cost" in page.context.request.get("/runs/paid/results/").text()
    may_answer.set()
    assert page.locator("#answer").inner_text()


def test_failed_answers_are_counted_and_never_drawn_as_noes(page):
    page.goto("/runs/paid/perception/?respondent=Maria+Lopez")
    assert "6 of 6 answers failed" in page.locator("#notes").inner_text()
    assert page.locator("[data-count=missing]").inner_text().strip() == "3 unanswered"


def test_the_town_says_when_it_waits_for_the_model(page, server, paid):
    may_answer = threading.Event()
    server.respond = lambda call: (may_answer.wait(30), call.answer())[-1]
    command = [*NETCOG, "run", "slow", "--from", N3, "--steps", "30", "--mind", MIND]
    n_calls = len(server.calls)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            while len(server.calls) == n_calls and process.poll() is None:
                page.wait_for_timeout(100)
            page.goto("/runs/slow/")
            page.get_by_text("Waiting for the model").wait_for()
            assert f"{MIND} has yet to answer" in page.locator("#engine-why").inner_text()
        finally:
            may_answer.set()
    page.get_by_text("Stopped").wait_for()
