"""Perceived against true, in a real browser."""

from urllib.parse import urlencode

from playwright.sync_api import expect

from support.site import EVIL


def test_a_missed_tie_explains_itself_by_mouse_and_keyboard_and_after_a_refresh(page):
    page.goto("/runs/study/perception/")
    cell = page.locator(".matrix .cell.miss").first
    cell.click()
    why = page.locator("#why")
    expect(why.locator(".verdict")).to_contain_text("miss: ")
    expect(why.locator(".chain .broke")).to_have_count(1)
    expect(why.locator(".talk .line").first).to_be_visible()
    assert "follow=" in why.locator(".talk a").first.get_attribute("href")
    expect(page.locator(".edge.lit")).to_have_count(2)
    expect(page.locator(".cell.chosen")).to_have_count(4)

    clicked = why.locator("h2").inner_text()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(why.locator("h2")).not_to_have_text(clicked)
    chosen = why.locator("h2").inner_text()
    page.reload()
    expect(why.locator("h2")).to_have_text(chosen)
    page.keyboard.press("Escape")
    expect(why.locator("h2")).to_have_text("Why?")


def test_comparing_across_the_shock_and_the_other_instruments(page):
    page.goto("/runs/study/perception/?respondent=everyone")
    page.get_by_role("button", name="Across the shock").click()
    expect(page.locator("#notes")).to_contain_text("never loses a tie")
    page.select_option("#truth", "window-600")
    expect(page.locator("#changes .edge.lost").first).to_be_attached()
    expect(page.locator("#degrees tbody tr").first.locator("td").last).to_have_text("0")
    expect(page.locator("#changes .person.target")).to_have_count(2)
    for question, picture in (
        ("centrality_rank", ".slopes"),
        ("community_group", ".grouped"),
        ("self_position", ".positions"),
    ):
        page.select_option("#question", question)
        expect(page.locator(picture).first).to_be_visible()
    page.go_back()
    expect(page.locator("#question")).to_have_value("community_group")


def test_a_hostile_name_is_only_text(page):
    address = urlencode({"respondent": EVIL})
    page.goto(f"/runs/evil/perception/?{address}")
    expect(page.locator("h1")).to_contain_text(EVIL)
    page.get_by_role("gridcell", name=EVIL).first.click()
    expect(page.locator("#why h2")).to_contain_text(EVIL)
    expect(page.locator("main img")).to_have_count(0)
