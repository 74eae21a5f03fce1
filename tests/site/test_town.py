"""The town in a real browser."""

import shutil
import struct
import subprocess
import threading
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest

import netcog
from netcog.engine.journal import EventKind
from netcog.store import eventlog
from netcog.store.runfile import RunFile
from support.mock_endpoint import MIND
from support.runs import N3, NETCOG, talks_of
from support.site import EVIL

# How many pixels of the map have the colour of the mark on an isolated agent.
MARKED_PIXELS = """() => {
  const map = document.getElementById("map");
  const { data } = map.getContext("2d").getImageData(0, 0, map.width, map.height);
  return new Uint32Array(data.buffer).filter((pixel) => pixel === 0xff2828c6).length;
}"""


@pytest.fixture
def study(site_storage):
    with RunFile.open(site_storage.folder_of("study")) as file:
        yield file


def drawn(page, step):
    page.wait_for_selector(f'#map[data-step="{step}"]')


def visit(page, run, **query):
    page.goto(f"/runs/{run}/?{urlencode(query)}")
    page.wait_for_selector("#map[data-step]")


def jump(page, step):
    page.fill("#jump-step", str(step))
    page.press("#jump-step", "Enter")
    drawn(page, step)


def query_of(url):
    return {key: value for key, (value,) in parse_qs(urlsplit(url).query).items()}


def address_has(page, **wanted):
    page.wait_for_url(lambda url: all(query_of(url).get(key) == wanted[key] for key in wanted))


def tiles_shown(page):
    rows = page.eval_on_selector_all("#people li", "all => all.map((one) => ({ ...one.dataset }))")
    return {row["name"]: tuple(map(int, row["tile"].split(","))) for row in rows}


def test_it_follows_a_run_that_another_process_steps(page, site_storage, endpoint, monkeypatch):
    monkeypatch.setenv("NETCOG_STORAGE", str(site_storage.root))
    netcog.start_run("watched", N3, mind=MIND).close()
    may_answer = threading.Event()
    endpoint.delay = lambda call: 0 * may_answer.wait(60)
    command = [*NETCOG, "run", "watched", "--steps", "100000", "--max-calls", "12"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as engine:
        try:
            visit(page, "watched")
            page.wait_for_selector("#engine:has-text('Waiting for the model'):has-text('answer')")
            assert MIND in page.inner_text("#mind")
            page.reload()
            page.wait_for_selector("#live[aria-pressed=true]")
            may_answer.set()
            page.wait_for_selector("#engine:has-text('Stopped'):has-text('--max-calls')")
        finally:
            may_answer.set()
            engine.kill()
    with RunFile.open(site_storage.folder_of("watched")) as file:
        last = file.checkpoint().step
        assert last > 0
        drawn(page, last)
        assert tiles_shown(page) == {n: eventlog.tile_at(file, n, last) for n in file.town.roster}
    assert "step" not in query_of(page.url)


def test_a_shock_at_the_last_step_is_marked_without_a_refresh(page, site_storage):
    shutil.copytree(site_storage.folder_of("evil"), site_storage.root / "shocked")
    visit(page, "shocked", follow=EVIL)
    assert page.evaluate(MARKED_PIXELS) < 100
    with netcog.open_run("shocked", storage=site_storage.root) as run:
        run.shock("isolate", EVIL)
    page.wait_for_selector("#card-isolated")
    assert page.evaluate(MARKED_PIXELS) > 500

    # This name is on the card, in both lists and in a mark, and is text in all of them.
    assert page.inner_text("#card-name") == page.inner_text("#people .isolated button") == EVIL
    assert f"{EVIL} is isolated" in page.inner_text("#feed")
    assert EVIL in page.get_attribute("#marks .isolate a", "title")
    assert page.locator("#town img").count() == 0


def test_every_moment_is_as_the_log_has_it_and_has_an_address(page, study):
    visit(page, "study", step=0)
    assert "not a language model" in page.inner_text("#mind")
    walk = max(
        eventlog.events(study, EventKind.WALK, until=2000), key=lambda e: len(e.data["moves"])
    )
    for step in (0, 2400, 359, 360, walk.step, walk.step + 1, walk.step + 9, 1234):
        page.fill("#scrub", str(step))
        drawn(page, step)
        assert tiles_shown(page) == {n: eventlog.tile_at(study, n, step) for n in study.town.roster}
    page.click("#zoom-in")
    page.wait_for_url(lambda url: query_of(url).keys() == {"step", "view"})
    address = page.url
    page.reload()
    drawn(page, 1234)
    assert (page.url, page.inner_text("#clock")) == (address, "Mon 13 Feb, 11:25")

    page.press("#marks .wave a", "Enter")
    drawn(page, 1800)
    assert page.get_attribute("#marks .wave .onward", "href") == "/runs/study/perception/?wave=pre"
    assert page.locator("#people .isolated").count() == 1
    jump(page, 1799)
    assert page.locator("#people .isolated").count() == 0
    page.click("#live")
    drawn(page, 2400)
    address_has(page, step=None)


def talk_across_an_hour(storage, name):
    """Steps a copy of `study` until it has one."""
    shutil.copytree(storage.folder_of("study"), storage.root / name)
    with netcog.open_run(name, storage=storage.root) as run:
        for _ in range(48):
            for talk in talks_of(storage, name):
                if talk.step // 360 < talk.utterances[-1].step // 360:
                    return talk
            run.step(360)
    pytest.fail("Nobody talked across an hour in two days.")


def test_a_conversation_is_played_across_the_hour(page, site_storage):
    talk = talk_across_an_hour(site_storage, "later")
    hour = talk.utterances[-1].step // 360 * 360
    lines = f'#feed li:has(a[href^="/runs/later/?step={talk.step}&"]) .lines p'
    said = [f"{line.agent}: {line.data['text']}" for line in talk.utterances]
    visit(page, "later", step=hour, follow=talk.speakers[0])
    assert page.text_content("#card-doing") == f"talking with {talk.speakers[1]}"
    so_far = sum(line.step <= hour for line in talk.utterances)
    assert page.locator(lines).all_text_contents() == said[:so_far]

    visit(page, "later", step=talk.step, play=1, speed=60)
    page.locator(lines).nth(len(said) - 1).wait_for()
    page.click("#play")
    jump(page, talk.utterances[-1].step)
    assert page.locator(lines).all_text_contents() == said
    page.click(f'#feed a[href^="/runs/later/?step={talk.step}&"]')
    address_has(page, step=str(talk.step), follow=talk.speakers[0], play=None)


def test_the_keyboard_alone_follows_an_agent_to_their_page(page, study):
    page.set_viewport_size({"width": 768, "height": 1024})
    visit(page, "study", step=900)
    assert page.evaluate("document.documentElement.scrollWidth") == 768
    for _ in range(20):
        if page.evaluate("document.activeElement.id") != "map":
            page.keyboard.press("Tab")
    for key in "nn.":
        page.keyboard.press(key)
    name = sorted(study.town.roster)[1]
    address_has(page, step="901", follow=name)
    assert query_of(page.get_attribute("#agents-tab", "href")) == {"name": name, "step": "901"}
    page.keyboard.press("Enter")
    page.wait_for_url("**/agent/?*")
    assert (page.inner_text("h1"), query_of(page.url)["step"]) == (name, "901")


def test_the_mouse_picks_an_agent_and_saves_the_picture(page, study):
    visit(page, "study", step=0, follow=study.town.roster[0])
    page.click("#unfollow")
    page.wait_for_selector("#card", state="hidden")
    page.click("#map")  # They are still in the middle.
    address_has(page, follow=study.town.roster[0])
    with page.expect_download() as saved:
        page.click("#save")
    assert saved.value.suggested_filename == "study-step-0.png"
    assert struct.unpack(">I", saved.value.path().read_bytes()[16:20])[0] >= 3600


def test_it_says_when_the_run_is_gone_or_the_site_is_out_of_reach(browser, site, site_storage):
    """Failed requests are console errors, so this page is not the watched one."""
    folder = shutil.copytree(site_storage.folder_of("evil"), site_storage.root / "doomed")
    with browser.new_context(base_url=site) as context:
        page = context.new_page()
        page.clock.install()
        visit(page, "doomed")
        shutil.rmtree(folder)
        page.clock.fast_forward(3000)
        page.wait_for_selector("#trouble:has-text('no run named')")
        context.set_offline(True)
        page.clock.fast_forward(3000)
        page.wait_for_selector("#trouble:has-text('cannot be reached')")
