import json

import pytest

import netcog
from netcog.store.storage import Storage
from netcog.town.sources.generated.folder import new_town
from netcog.town.sources.generated.recipe import Recipe
from support.analyst import answer, call, script
from support.mock_endpoint import KEY, MIND, MockEndpoint
from support.site import EVIL, serving, watched_page


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    root, assets = (tmp_path_factory.mktemp(name) for name in ("graphs", "assets"))
    new_town(assets, "vale", Recipe(agents=4))
    quoted = {"quotation": f"Ann met Bo. {EVIL}", "source": "a.txt, line 3"}
    graph = {
        "nodes": [{"name": "Ann"}, {"name": "<b>Bo</b>", "labels": ["Person"]}, {"name": "Alone"}],
        "edges": [
            {
                "name": "KNOWS",
                "source_node_name": "Ann",
                "target_node_name": "<b>Bo</b>",
                "attributes": quoted,
            }
        ],
    }
    (assets / "vale" / "graph.json").write_text(json.dumps(graph))
    (assets / "site.toml").write_text(f'mind = "{MIND}"\nmax_calls = 3\n')
    with MockEndpoint() as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("NETCOG_ASSETS", str(assets))
        patch.setenv("NETCOG_SETTINGS", str(assets / "site.toml"))
        patch.setenv("OPENAI_BASE_URL", server.url)
        patch.setenv("OPENAI_API_KEY", KEY)
        netcog.start_run(
            "a", "vale", storage=Storage.at(root).root, settings={"mind": "rules"}
        ).close()
        with serving(root) as site:
            yield server, site


@pytest.fixture
def page(browser, served):
    with watched_page(browser, served[1]) as opened:
        yield opened


def test_an_edge_is_one_click_from_its_passage(page):
    page.goto("/runs/a/agent/")
    page.get_by_role("link", name="Graph").click()
    assert page.locator(".node").count() == 3
    page.locator(".edge").click(force=True)
    assert page.locator("#passage h2").inner_text() == "Ann knows <b>Bo</b>."
    assert page.locator("#passage blockquote").inner_text() == f"Ann met Bo. {EVIL} (a.txt, line 3)"


def test_the_chat_links_each_claim_to_its_result_and_keeps_to_the_budget(page, served):
    served[0].respond = script(call("walk_graph", name="Ann"), answer((1, "Ann knows <b>Bo</b>.")))
    page.goto("/analyst/a/")
    page.get_by_label("Question").fill("Whom does Ann know?")
    page.get_by_role("button", name="Ask").click()
    assert page.locator("blockquote").inner_text().startswith("Ann knows <b>Bo</b>. [1]")
    page.get_by_role("link", name="[1]").click()
    assert "Relations in the documents: 1." in page.locator(":target").inner_text()
    page.get_by_label("Question").fill("And who else?")
    page.get_by_role("button", name="Ask").click()
    assert "budget" in page.get_by_role("alert").inner_text()
    assert "Whom does Ann know?" in served[0].calls[-1].prompt
