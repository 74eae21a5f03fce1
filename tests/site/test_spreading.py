"""News, gatherings and opinions on the log page, the agent's page, the map and the dashboard."""

import shutil
from collections import Counter

import pytest

import netcog
from netcog.store import spread
from netcog.store.live import LiveRun
from netcog.store.runfile import RunFile
from netcog.town.map.tiles import building_of
from netcog.town.policy import Policy, mood_in_words, stance_in_words
from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.measures.spread.named import courses, measures_at
from support.site import EVIL, post, text_of
from support.spreading import (
    BROKER,
    COMMUNITY,
    HERE,
    NEWS,
    SOURCE,
    THERE,
    announce,
    do,
    opinions_of,
    start_pair,
    stories_of,
    two_communities,
)

SHOCKED, LAST = 700, 1100
API = "/api/runs/levy/dashboard"
GONE = next(name for name, group in COMMUNITY.items() if group == THERE and name != BROKER)
*_, CLOSED = (room for room, one in two_communities().map.places.items() if not one.residential)
# How many pixels of the map have a colour, which is given as 0xAABBGGRR.
PIXELS = """(colour) => {
  const map = document.getElementById("map");
  const { data } = map.getContext("2d").getImageData(0, 0, map.width, map.height);
  return new Uint32Array(data.buffer).filter((pixel) => pixel === colour).length;
}"""
HELD, FIRMLY_AGAINST = 0xFF9E2F8A, 0xFF003CB8


@pytest.fixture(scope="module")
def levy(site_storage):
    """News, a party from 900 to 1080 and a policy; a removal and a closure at 700; one wave."""
    start_pair(site_storage, "levy", protest_anger=2)
    town = two_communities()
    policy = Policy("the Water Levy", "Water will be metered.", (), {HERE: -1, THERE: 0.6})
    place = next(building_of(room) for room, one in town.map.places.items() if not one.residential)
    with LiveRun(site_storage, "levy") as run:
        do(run, "tell", text=f"{NEWS} {EVIL}", to=[SOURCE], label="bridge")
        do(run, "gather", host=SOURCE, what="a party", place=place, time="10:30", minutes=30)
        announce(run, policy)
        run.advance(SHOCKED)
        do(run, "remove", name=GONE)
        do(run, "close", place=CLOSED)
        run.advance(LAST - SHOCKED)
    with netcog.open_run("levy", storage=site_storage.root) as run:
        run.survey("late", instruments="micro_tie_interaction")
    return site_storage


@pytest.fixture
def told(levy):
    """The first to hear the news in a conversation."""
    return next(one for one in stories_of(levy, "levy")["bridge"].hearings.values() if one.source)


def test_the_log_marks_a_line_in_its_conversation(client, told):
    for event in (told.utterance, told.event):
        shown = client.get(f"/runs/levy/log/?event={event}")
        lines = shown.context["lines"]
        assert [row["line"].id for row in lines if row["is_marked"]] == [told.utterance]
        assert {row["line"].data["conversation"] for row in lines} == {told.conversation}
    assert f"{told.name} first hears of bridge here. {SOURCE} is a source." in text_of(shown)
    assert "rules, not a language model" in text_of(shown)
    assert f"/runs/levy/?step={told.step}&" in shown.text
    assert EVIL not in shown.text


def test_the_log_shows_any_other_event_and_helps_with_a_wrong_one(client, levy):
    story = stories_of(levy, "levy")["bridge"]
    assert f"Text {story.text}" in text_of(client.get(f"/runs/levy/log/?event={story.event}"))
    for typed in ("", "0", "x", "-1", "9" * 30, "9999999"):
        refused = client.get(f"/runs/levy/log/?event={typed}")
        assert refused.status_code == 404
        assert "Choose one from 1 to" in text_of(refused)


def test_an_agents_page_has_what_they_had_heard_by_then(client, levy, told):
    def page_at(step):
        return client.get("/runs/levy/agent/", {"name": told.name, "step": step})

    link = f'/runs/levy/log/?event={told.utterance}">from {told.source}'
    assert link in page_at(told.step).text
    assert link not in page_at(told.step - 1).text
    shown, opinion = page_at(LAST), opinions_of(levy, "levy")[told.name]
    assert shown.context["outlook"]["course"][-1]["stance"] == opinion.stance
    assert f"{stance_in_words(opinion.stance)} the policy" in text_of(shown)
    assert f"Group: {COMMUNITY[told.name]}" in text_of(shown)


def test_someone_removed_is_marked_and_answers_as_they_left(client, levy):
    address = f"/runs/levy/agent/?name={GONE}"
    assert "Removed" not in text_of(client.get(f"{address}&step={SHOCKED - 1}"))
    answered = post(client, address, question="Who have you talked with?")
    assert f"Removed from the town at step {SHOCKED}" in text_of(answered)
    assert f"{GONE} (removed)" in text_of(answered)
    assert answered.context["answer"]


def test_a_control_is_not_drawn_as_the_towns_perception(client, levy, cli, storage):
    shutil.copytree(levy.folder_of("levy"), storage.root / "levy")
    assert cli("controls", "levy", "late", "oracle").code == 0
    assert [wave["name"] for wave in client.get(f"{API}/course/").json()["waves"]] == ["late"]


def test_the_dashboard_agrees_with_the_tables(client, levy):
    course = client.get(f"{API}/course/").json()
    folder = SurveyFolder(levy.folder_of("levy") / "survey")
    tabled = {name: dict(points) for name, points in courses(folder).items()}
    for point in course["points"][1:]:
        ours = {key: point[key] for key in ("mean_stance", "mean_mood", "polarisation")}
        ours["assortativity_true"] = point["assortativity"]
        ours["knows_bridge"] = point["knows"]["bridge"]
        assert ours == pytest.approx({key: tabled[key].get(point["step"]) for key in ours})
    measures = measures_at(folder, "late")
    perceived = measures["assortativity_perceived_third_party"].value
    assert course["waves"] == [{"name": "late", "step": LAST, "value": perceived}]
    _, party, _ = client.get(f"{API}/moment/").json()["stories"]
    assert party["turnout"] == {key: measures[f"{key}_gathering"].value for key in party["turnout"]}


def test_following_a_run_gives_what_reading_it_afresh_does(client, levy):
    def points_of(name):
        return client.get(f"/api/runs/{name}/dashboard/course/").json()["points"]

    for steps in (180, 200):  # The second is another run, which takes the name of the first.
        shutil.rmtree(levy.root / "growing", ignore_errors=True)
        start_pair(levy, "growing", seed=steps)
        with LiveRun(levy, "growing") as run:
            run.advance(steps)
        assert points_of("growing")[-1]["mean_stance"] is None
        with LiveRun(levy, "growing") as run:
            announce(run, Policy("a Levy", ""))
            run.advance(100)
        shutil.copytree(levy.root / "growing", levy.root / f"grown{steps}")
        assert points_of("growing") == points_of(f"grown{steps}")
        assert points_of("growing")[-1]["mean_stance"] is not None


def test_results_tabulate_news_and_lead_a_reports_quotes_here(client, levy):
    start_pair(levy, "unsurveyed")
    with netcog.open_run("unsurveyed", storage=levy.root) as run:
        run.tell(NEWS, [HERE], label="bridge")
    assert post(client, "/runs/unsurveyed/results/").status_code == 302
    shown = client.get("/runs/unsurveyed/results/")
    assert "Know of 'bridge' 50%" in text_of(shown)
    assert shown.context["figures"]

    link = '<a href="{}/runs/levy/log/?event=1">'
    (levy.survey_dir("unsurveyed") / "report.html").write_text(link.format("http://127.0.0.1:8000"))
    assert client.get("/files/unsurveyed/report.html").getvalue().decode() == link.format("")


def key_of(page):
    rows = (text.rsplit("\n", 1) for text in page.locator("#lens-key li").all_inner_texts())
    return {word: int(count) for word, count in rows if count != "0"}


def test_the_map_shows_each_step_as_the_log_has_it(page, levy, told):
    def go(step):
        page.fill("#scrub", str(step))
        page.wait_for_selector(f'#map[data-step="{step}"]')

    page.goto(f"/runs/levy/?step={SHOCKED - 1}")
    page.wait_for_selector("#map[data-step]")
    before = opinions_of(levy, "levy", SHOCKED - 1).values()
    assert key_of(page) == Counter(mood_in_words(one.mood) for one in before)
    assert page.locator("#notices li, #people .removed").count() == page.evaluate(PIXELS, HELD) == 0

    page.select_option("#lens", "stance")
    go(1000)
    after = opinions_of(levy, "levy", 1000).values()
    assert key_of(page) == Counter(
        stance_in_words(one.stance).removesuffix(" about") for one in after
    )
    assert page.inner_text("#people .removed button") == GONE
    held, closed = page.locator("#notices li").all_inner_texts()
    assert held.endswith("until 11:00")
    assert closed.startswith(f"Closed: {building_of(CLOSED)}")
    assert min(page.evaluate(PIXELS, colour) for colour in (HELD, FIRMLY_AGAINST)) > 50
    page.check("#only-news")
    page.wait_for_selector("#feed .talk_start", state="detached")
    page.wait_for_selector(f"#feed .remove:has-text('{GONE} is removed')")

    page.select_option("#lens", "knows-bridge")
    go(told.step - 1)
    assert key_of(page)["knows"] == 1
    go(told.step)
    assert key_of(page)["knows"] == 2
    assert f"{told.name} hears of" in page.inner_text("#feed .heard")
    page.wait_for_url("**show=knows-bridge*")
    assert page.locator("#town img").count() == 0


def test_the_dashboard_leads_from_a_cascade_to_the_line(page, levy, told):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto("/runs/levy/dashboard/")
    page.wait_for_selector(f'#dashboard[data-step="{LAST}"]')
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert "not a language model" in page.inner_text("#mind")
    assert "Perceived by third parties, wave late" in page.inner_text("#assortativity")
    assert EVIL in page.inner_text("#story-text")
    assert page.locator("#network a").count() == len(COMMUNITY) - 1

    page.fill("#scrub", str(told.step))
    page.wait_for_selector(f'#dashboard[data-step="{told.step}"]')
    with RunFile.open(levy.folder_of("levy")) as file:
        knowers = spread.stories(file, told.step)["bridge"].hearings
    assert page.inner_text("#curves li b") == f"{len(knowers) / len(COMMUNITY):.0%}"
    page.click("#cascade a .mark")
    page.wait_for_url(f"**/log/?event={told.utterance}")
    assert NEWS.split(" ", 1)[1] in page.inner_text(".transcript [aria-current]")


def test_an_empty_dashboard_says_what_to_do_and_fills_in_live(page, levy):
    start_pair(levy, "quiet")
    page.clock.install()
    page.goto("/runs/quiet/dashboard/")
    page.wait_for_selector("#nothing:has-text('netcog tell quiet')")
    with netcog.open_run("quiet", storage=levy.root) as run:
        run.tell(NEWS, [SOURCE])
        run.step(10)
    page.clock.fast_forward(3000)
    page.wait_for_selector('#dashboard[data-step="10"]')
    assert page.is_hidden("#nothing")
    assert page.inner_text("#story-text") == NEWS
