import pytest

import netcog
from netcog.engine.journal import EventKind
from netcog.store import eventlog
from netcog.store.runfile import RunFile
from support.site import EVIL, text_of


@pytest.fixture(scope="module")
def logged(site_storage):
    town = {"crowd.size": 25, "feed.looks_per_day": 100, "forum": True}
    with netcog.start_run(
        "crowd1", "crowd", storage=site_storage.root, settings={"town": town}
    ) as run:
        with RunFile.open(site_storage.folder_of("crowd1")) as file:
            author = file.town.roster[0]
        run.act("post", name=author, text=EVIL, on="feed")
        run.step(720)
    with RunFile.open(site_storage.folder_of("crowd1")) as file:
        events = eventlog.events(file, EventKind.LOGGED, until=720)
    return lambda what: [e for e in events if (e.data["by"], e.data["what"]) == ("feed", what)]


def test_a_look_is_shown_with_the_posts_and_scores_of_its_moment(client, logged):
    look = max(logged("looks"), key=lambda one: len(one.data["details"]["posts"]))
    seen = client.get("/runs/crowd1/feeds/", {"name": look.agent, "step": look.step}).context[
        "shown"
    ]
    votes = (one.data["details"] for one in logged("votes") if one.id < look.id)
    then = {one["post"]: one["likes"] - one["dislikes"] for one in votes}
    assert len(seen) == len(look.data["details"]["posts"])
    assert [one["post"].score for one in seen] == [then.get(one["post"].id, 0) for one in seen]


def test_a_post_is_not_there_before_it_was_written(client, logged):
    last = logged("posts")[-1]
    asked = {"post": last.data["details"]["post"], "step": last.step}
    assert client.get("/runs/crowd1/feeds/", asked).status_code == 200
    for wrong in ({"step": last.step - 1}, {"post": "x"}, {"on": "radio"}, {"name": "Nobody"}):
        assert client.get("/runs/crowd1/feeds/", asked | wrong).status_code == 404
    assert "has no feed" in text_of(client.get("/runs/study/feeds/"))


def test_in_a_browser_posts_are_text_and_lead_to_their_cascade(page, logged):
    page.goto("/runs/crowd1/")
    page.get_by_label("Step").fill("6")
    page.get_by_role("button", name="Show").click()
    assert page.locator("#newest .said").last.inner_text() == EVIL
    largest = max((one.data["details"] for one in logged("cascades")), key=lambda one: one["scale"])
    page.goto(f"/runs/crowd1/feeds/?post={largest['post']}")
    assert page.locator("#cascade .branch").count() >= largest["scale"] > 2
