"""The site shows what plug-ins did. Its server has loaded none of them."""

import netcog
from support.plugins import EXAMPLES
from support.runs import N8


def test_an_act_is_on_the_timeline_and_a_system_has_panels(page, site_storage):
    own = {"storage": site_storage.root, "plugins": [EXAMPLES / "act.py", EXAMPLES / "system.py"]}
    with netcog.start_run("plugged", N8, settings={"town": {"newsletter": True}}, **own) as run:
        run.step(400)
        says = run.act("quarrel", one="Maria Lopez", other="Klaus Mueller")
        run.step(200)
    page.goto("/runs/plugged/")
    page.get_by_text(says).first.wait_for()
    assert page.get_by_text("quarrel", exact=True).is_visible()
    page.goto("/runs/plugged/dashboard/?step=200")
    page.wait_for_selector('#dashboard[data-step="200"]')
    assert page.locator("#systems h2").all_inner_texts() == [
        "Newsletter issues",
        "Newsletter readers",
    ]
    assert page.locator("#systems b").first.inner_text() == "1"


def test_a_model_opens_on_its_dashboard(client, site_storage):
    netcog.start_run("vote", "voters", plugins=[EXAMPLES / "model.py"]).close()
    assert client.get("/runs/vote/").url == "/runs/vote/dashboard/"
