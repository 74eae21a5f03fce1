"""The site shows what plug-ins did. Its server has loaded none of them."""

import netcog
from support.plugins import EXAMPLES
from support.runs import N3, N8, N15, talks_of


def test_an_act_is_on_the_timeline_and_a_system_has_panels(page, site_storage):
    own = {"storage": site_storage.root, "plugins": [EXAMPLES / "act.py", EXAMPLES / "system.py"]}
    with netcog.start_run("plugged", N8, settings={"town": {"newsletter": True}}, **own) as run:
        run.step(400)
        says = run.act("quarrel", one="Maria Lopez", other="Klaus Mueller")
        run.step(200)
    page.goto("/runs/plugged/")
    page.get_by_text(says).first.wait_for()
    mark = page.locator("#marks li", has_text="quarrel")
    assert mark.evaluate("mark => getComputedStyle(mark).backgroundColor") != "rgba(0, 0, 0, 0)"
    page.goto("/runs/plugged/dashboard/?step=200")
    page.wait_for_selector('#dashboard[data-step="200"]')
    assert page.locator("#systems h2").all_inner_texts() == [
        "Newsletter issues",
        "Newsletter readers",
    ]
    assert page.locator("#systems b").first.inner_text() == "1"


def test_groups_overhearing_and_a_newcomer_show(page, site_storage):
    town = {"earshot": 6, "group_size": 4, "dormant": "Klaus Mueller"}
    with netcog.start_run("lively", N15, storage=site_storage.root, settings={"town": town}) as run:
        run.step(900)
        run.act("newcomer", name="Klaus Mueller")
        run.step(900)
    talks = talks_of(site_storage, "lively")
    group = next(talk for talk in talks if len(talk.speakers) > 2 and talk.overhearers)
    (name, line), *_ = group.overhearers.items()
    page.goto(f"/runs/lively/?step={line.step}&follow={name}")
    page.get_by_role("link", name=", ".join(group.speakers[:2])).first.wait_for()
    page.get_by_text("Overheard by").first.wait_for()
    page.get_by_text(f"and overhearing {line.agent}").first.wait_for()
    for step, is_absent in ((899, True), (910, False)):
        page.goto(f"/runs/lively/?step={step}")
        page.get_by_text("Klaus Mueller").last.wait_for(state="attached")
        page.get_by_text(f"step {step} of").wait_for()
        page.get_by_text("Not in the town").wait_for(state="visible" if is_absent else "hidden")


def test_a_model_opens_on_its_dashboard(client, site_storage):
    netcog.start_run("vote", "voters", plugins=[EXAMPLES / "model.py"]).close()
    assert client.get("/runs/vote/").url == "/runs/vote/dashboard/"


def test_the_space_of_a_team_is_replayed(page, site_storage):
    with netcog.start_run("team", "teams", storage=site_storage.root) as run:
        run.step(6)
        run.act("dismiss", role="diffusers")
        run.step(4)
    page.goto("/runs/team/dashboard/?step=5")
    page.wait_for_selector('#dashboard[data-step="5"]')
    key = page.locator("#spaces .key li")
    assert [one.split() for one in key.all_inner_texts()] == [
        ["problems", "30"],
        *([role, "5"] for role in ("crystallizers", "propagators", "diffusers")),
    ]
    page.get_by_role("button", name="Play").click()
    page.wait_for_selector('#dashboard[data-step="10"]')
    assert (key.count(), page.locator(".space > g").count()) == (3, 40)


def test_the_map_marks_a_bankrupt_business(page, site_storage):
    settings = {"town": {"economy": True}}
    with netcog.start_run("ruin", N3, storage=site_storage.root, settings=settings) as run:
        run.act("lever", which="charge", amount=10**5, on="Hobbs Cafe")
        run.step(5050)
    for step, state in ((5045, "visible"), (5030, "hidden")):
        page.goto(f"/runs/ruin/?step={step}")
        page.get_by_text(f"step {step} of").wait_for()
        page.locator("#notices").get_by_text("Bankrupt: Hobbs Cafe").first.wait_for(state=state)
