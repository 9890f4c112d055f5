import json

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import DESKTOP
from tests.browser.test_admin_walk import log_in, press, see
from tests.saving import zipped

pytestmark = pytest.mark.browser

PROGRAM = (
    "    def double(self, number):\n        return 2 * number  # A comment that is wider than the screen of a phone."
)


def upload(page, address, files):
    page.goto(address)
    chosen = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    page.get_by_label("File", exact=True).set_input_files(chosen)
    press(page, "Upload")


def test_folders_lists_and_machine_texts_are_previewed_and_imported(site, new_page):
    site.serve()
    page = new_page(**DESKTOP)
    log_in(page, site)
    press(page, "New pool")
    page.get_by_label("Name").fill("Programs")
    page.get_by_label("Kind of text").select_option("code")
    press(page, "Save")
    address = page.url
    see(page, "upload")

    upload(
        page, address, {"human.zip": zipped({"a/1.py": PROGRAM}), "ours.zip": zipped({"b/1.py": "def f():\n    pass"})}
    )
    assert page.locator(".as-written").first.inner_text() == PROGRAM
    page.get_by_text("More settings").click()
    see(page, "preview-folders")
    press(page, "Import")
    expect(page.locator(".messagelist")).to_contain_text("Added 1 human articles and 1 machine articles")

    rows = [{"text": ["x = 1", "y = 2"], "source": "gpt-4", "boundary": 5, "task": "Set two names"}]
    upload(page, address, {"a.json": json.dumps(rows).encode()})
    expect(page.get_by_role("alert")).to_contain_text("holds a list")
    page.get_by_label("A list holds").select_option("lines")
    expect(page.locator(".panel")).to_contain_text("The first 5 of 11 characters are human")
    see(page, "preview-lists")
    press(page, "Import")
    expect(page.locator(".messagelist")).to_contain_text("Kept as attributes: “task”")

    upload(page, address, {"a.json": json.dumps([{"tests": "assert f(1) " * 30, "claude": "z = 3"}]).encode()})
    press(page, "Import")
    expect(page.get_by_role("alert")).to_contain_text("If the column “tests” holds the human texts")
    page.get_by_label("Human text, if a row holds both").select_option("(machine texts only)")
    expect(page.locator(".notice.good")).to_contain_text("claude (1)")
    press(page, "Import")
    expect(page.locator(".messagelist")).to_contain_text("Added 1 machine articles")
