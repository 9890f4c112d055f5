import os
import shutil
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from tests.conftest import missing

PHONE = {
    "viewport": {"width": 320, "height": 640},
    "user_agent": "Mozilla/5.0 (iPhone) Mobile",
    "has_touch": True,
}
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = os.environ.get("WHOWROTE_TEST_BROWSER") or next(filter(None, map(shutil.which, names)), None)
    if not path:
        missing("Chromium is not on the PATH. Install it, or set WHOWROTE_TEST_BROWSER.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def new_page(browser):
    """Pages that fail their test on a script error or a breach of the content security policy."""
    complaints = []

    def open_page(**options):
        page = browser.new_context(**options).new_page()
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on(
            "console",
            lambda message: "Content Security Policy" in message.text and complaints.append(message.text),
        )
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert complaints == []


def look(page, name):
    """The page must fit its window. With WHOWROTE_SCREENSHOTS, a picture of it goes into that folder."""
    if folder := os.environ.get("WHOWROTE_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}-{page.viewport_size['width']}.png", full_page=True)
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"], name


def violations(page):
    found = Axe().run(page).response["violations"]
    return [(each["id"], [node["html"] for node in each["nodes"]]) for each in found]


def fill_in(page):
    for box in page.locator("input[type=checkbox]").all():
        box.check()
    for number in page.locator("input[inputmode]").all():
        number.fill("34")
    for question in page.locator("fieldset:has([type=radio])").all():
        question.locator("label").nth(1).click()


def go_on(page):
    with page.expect_navigation():
        page.locator("main button").click()


def take_survey(page, on_each=lambda page: None):
    while page.locator("main form").count():
        fill_in(page)
        on_each(page)
        go_on(page)
    on_each(page)
    assert page.locator(".score").is_visible()
