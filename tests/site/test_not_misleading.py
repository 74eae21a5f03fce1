"""What a page shows across a shock, at a moment, and on the way to another page."""

import re
import shutil

import pytest
from PIL import Image

import netcog
from support.runs import N8, query, talks_of
from support.site import text_of

ISABELLA, KLAUS, MARIA = "Isabella Rodriguez", "Klaus Mueller", "Maria Lopez"


@pytest.fixture(scope="module")
def eventful(site_storage, morning_storage):
    """Klaus is removed between two waves, and the cafe closes before a party there."""
    shutil.copytree(morning_storage.folder_of("morning"), site_storage.root / "eventful")
    with netcog.open_run("eventful", storage=site_storage.root) as run:
        run.shock("remove", KLAUS)
        run.gather(ISABELLA, "a tea party", place="Hobbs Cafe", time="14:00", label="tea")
        run.shock("close", "Hobbs Cafe")
        run.step(400)
        run.survey("post", instruments=["centrality_rank", "community_group"])
        run.shock("isolate", ISABELLA)
        run.step(10)
        run.shock("isolate", MARIA, force=True)
        run.step(10)
    return "/runs/eventful/"


def test_a_ranking_states_and_marks_a_removed_target(page, client, eventful):
    asked = "?wave=pre&compare=post&question=centrality_rank&respondent=Maria+Lopez"
    sides = client.get(f"/api{eventful}perception/{asked}").json()["sides"]
    own = [next(row for row in side["rows"] if row["name"] == KLAUS) for side in sides]
    page.goto(f"{eventful}perception/{asked}")
    cells = [text.rstrip("=") for text in page.locator("#standing tbody td").all_inner_texts()]
    assert [*map(float, cells)] == [row[key] for key in ("true_rank", "said") for row in own]
    assert page.locator(".rank.target", has_text=KLAUS).count() == 2
    keys = [f"▣ {KLAUS} is to be removed", f"▣ {KLAUS} is removed"]
    assert page.locator(".legend").all_inner_texts() == keys
    assert "not all that was done between the waves" in page.locator("#notes").inner_text()


def test_groups_keep_their_letters_when_only_the_truth_changes(page, eventful):
    def change_the_truth(route):
        view = route.fetch().json()
        first, second = view["sides"]
        names = sorted(first["true"])
        second["said"] = first["said"] = {
            name: 1 + (at > 4) + (at > 9) for at, name in enumerate(names)
        }
        first["true"], second["true"] = (
            first["said"],
            {name: 1 + (at > 1) for at, name in enumerate(names)},
        )
        route.fulfill(json=view)

    page.goto(f"{eventful}perception/?wave=pre&compare=post&question=community_group")
    page.route("**/api/**/perception/?*", change_the_truth)
    page.get_by_label("Respondent").select_option(MARIA)
    page.locator("h1", has_text=MARIA).wait_for()
    said_before, _, said_after, _ = page.locator(".group-list").all_inner_texts()
    assert said_before == said_after
    assert (
        page.locator("#standing tbody tr").last.locator("td").all_inner_texts() == ["B, of 5"] * 2
    )


def test_a_lost_connection_leaves_no_picture_of_someone_else(browser, site):
    with browser.new_page(base_url=site) as page:
        page.goto("/runs/study/perception/?respondent=Klaus+Mueller")
        page.context.set_offline(True)
        page.get_by_label("Respondent").select_option(MARIA)
        assert "cannot be reached" in page.get_by_role("alert").inner_text()
        assert not page.locator("#stage *, #scores *").count()
        page.context.set_offline(False)
        page.get_by_label("Respondent").select_option(KLAUS)
        assert KLAUS in page.locator("h1").inner_text()


def test_the_town_tells_of_a_release_and_a_closed_venue_and_back_returns(page, eventful, tmp_path):
    page.goto(f"{eventful}?step=2220")
    page.get_by_text(f"{MARIA} is isolated, and {ISABELLA} is released").wait_for()
    assert "‘tea’ is due at Hobbs Cafe, which is closed" in page.locator("#feed").inner_text()  # noqa: RUF001
    assert page.locator("#feed time").first.inner_text().startswith("Mon 14:")
    assert "Now:" not in page.locator("#notices").inner_text()
    with page.expect_download() as saved:
        page.get_by_role("button", name="Save PNG").click()
    with Image.open(saved.value.path()) as picture:
        box = page.locator("#map").bounding_box()
        scale = picture.height / (box["height"] + 44)
        assert picture.width > scale * (box["width"] + 100)
    page.locator("#marks").get_by_text("tea due").click()
    page.wait_for_url(re.compile(r"step=2160&view=[\d.]+,[\d.]+,2$"))
    page.go_back()
    page.get_by_text("step 2220 of").wait_for()


def test_the_step_the_agent_and_the_symbols_survive_every_tab(page, eventful):
    page.goto(f"{eventful}?step=1900&follow=Maria+Lopez&show=knows-tea")
    page.get_by_text("step 1900 of").wait_for()
    for tab in ("Results", "Dashboard", "Agents", "Perceived against true", "Town"):
        page.get_by_role("link", name=tab, exact=True).click()
        page.wait_for_load_state()
        if tab == "Dashboard":
            drawn = page.locator("#network svg").bounding_box()
            assert drawn == pytest.approx(page.locator("#network").bounding_box(), abs=1)
    assert "step=1900&follow=Maria+Lopez&show=knows-tea" in page.url


def test_an_interview_is_at_the_step_that_is_typed(page):
    page.goto("/runs/study/agent/")
    page.get_by_label("Step").fill("100")
    page.get_by_label("Question").fill("Who is about?")
    page.keyboard.press("Enter")
    assert "at step 100)" in page.locator("#answer").inner_text()


def test_an_agents_page_agrees_with_the_map(client, site_storage, eventful):
    talk = talks_of(site_storage, "study")[0]
    name, partner = talk.speakers

    def page(run="study", **asked):
        return client.get(f"/runs/{run}/agent/", {"name": name, **asked})

    assert page(step=talk.step).context["doing"] == f"talking with {partner}"
    assert page(origin="talk").context["memories"][-1]["moment"] == talk.step
    assert any(
        page(step=step).context["doing"].startswith("walking to ") for step in range(5, 400, 9)
    )
    counts = [
        page(q=q).context["memories_page"].paginator.count
        for q in ("talked", "talked?", '"talked with"', '"with talked"')
    ]
    assert counts[0] == counts[1] >= counts[2] > counts[3] == 0
    gone = page("eventful", name=KLAUS)
    assert "Removed from the town" in gone.text
    assert 'aria-current="time"' not in gone.text


def test_whoever_is_shown_in_place_of_the_one_asked_for_is_named(client, morning):
    with netcog.open_run("morning") as run:
        run.survey("some", instruments="micro_tie", sample=True, respondents=[KLAUS, ISABELLA])
    view = client.get("/api/runs/morning/perception/", {"wave": "some", "respondent": MARIA}).json()
    note = f"{MARIA} is not among the sample's respondents, so {view['respondent']} is shown."
    assert note in view["notes"]


def test_figures_are_listed_by_their_numbers(client, morning):
    (folder := morning.survey_dir("morning") / "figures").mkdir()
    for name in ("fig10_a", "fig1_b", "fig2_c"):
        (folder / f"{name}.png").touch()
    titles = [one["title"] for one in client.get("/runs/morning/results/").context["figures"]]
    assert titles == ["Figure 1 b", "Figure 2 c", "Figure 10 a"]


def test_the_log_is_in_words(client, site_storage, eventful):
    def shown(kind):
        ((event,),) = query(
            site_storage, "eventful", f"SELECT max(id) FROM events WHERE kind = '{kind}'"
        )
        return text_of(client.get(f"{eventful}log/?event={event}"))

    assert f"Also releases {ISABELLA}" in shown("isolate")
    assert "Plan in detail" in shown("break_down")
    assert "{" not in shown("plan")


def test_a_what_if_experiment_is_described_in_words(client, storage, cli, tmp_path):
    (tmp_path / "w.toml").write_text(
        f'town = "{N8}"\nreplicates = 1\nburn_in = 2\npost_waves = [2]\ninstruments = ["news"]\n'
        'primary_outcome = "knows_fair"\n[[arm.told.event]]\ntell = "A fair is coming."\n'
        'to = ["Klaus Mueller"]\nlabel = "fair"\n'
    )
    assert (outcome := cli("experiment", tmp_path / "w.toml", "--jobs", 1)).code == 0, outcome.err
    assert "1 replicate of control, told" in text_of(client.get("/"))
    shown = text_of(client.get("/experiments/w/"))
    assert 'Arm told As the arms part, tell Klaus Mueller: "A fair is coming."' in shown
    assert not re.search(r"isolate|True|\{'", shown)
    assert 'href="/experiments/w/"' in client.get("/runs/w-r01-told/agent/").text
