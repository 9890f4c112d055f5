import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.conftest import DESKTOP
from tests.browser.test_admin_walk import log_in, press, see, tab
from tests.making import article_rows

pytestmark = pytest.mark.browser

PROGRAM = "def f(x):\n    return " + " + ".join(["x"] * 80)


def inspect(page, name):
    see(page, f"pool-{name}")
    # To preload the admin's imported style sheets, axe would add an inline style, which the page's policy forbids.
    assert Axe().run(page, options={"preload": False}).response["violations"] == []


def test_a_pools_pages_fit_a_phone_and_follow_what_is_typed(site, new_page):
    rows = article_rows(4)
    rows[0]["body"] = PROGRAM
    site.load(rows)
    site.serve("--no-worker")
    page = new_page(**DESKTOP)
    log_in(page, site)
    page.goto(f"{site.url}/admin/pools/1/prepare/")
    page.get_by_label("Fewest words").fill("900")
    page.get_by_label("Most words").fill("0")
    page.keyboard.press("Tab")
    expect(page.locator("#effect .notice")).to_contain_text("8, outside the word range")
    inspect(page, "prepare")

    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Kind of text").select_option("code")
    inspect(page, "settings")
    press(page, "Save")
    tab(page, "Articles")
    inspect(page, "list")
    page.get_by_role("link", name="test0-0-human").click()
    page.get_by_placeholder("Name").last.fill("genre")
    page.get_by_placeholder("Value").last.fill("sum")
    press(page, "Add another")
    page.keyboard.type("writer")
    page.keyboard.press("Tab")
    page.keyboard.type("Ada")
    inspect(page, "article")
    assert page.locator(".judged pre").evaluate("code => code.getBoundingClientRect().right") <= 1280
    press(page, "Save")

    tab(page, "Stories")
    inspect(page, "stories")
    human, machine = page.locator(".story article").all()[:2]
    assert human.bounding_box()["y"] == machine.bounding_box()["y"]
    page.set_viewport_size({"width": 360, "height": 800})
    assert human.bounding_box()["x"] == machine.bounding_box()["x"]
    machine.get_by_role("link", name="Ada").click()
    expect(page.locator("#result_list tbody tr")).to_have_count(2)
