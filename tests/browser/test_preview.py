import pytest
from playwright.sync_api import expect

from tests.browser.conftest import DESKTOP, violations
from tests.browser.test_admin_walk import log_in, press, see
from tests.saving import LONG, saved, workbook

pytestmark = pytest.mark.browser


def test_the_preview_asks_until_a_file_is_read_right(site, new_page):
    site.load([{"text": "First.", "source": "human"}])
    site.serve()
    page = new_page(**DESKTOP)
    log_in(page, site)

    def upload(content):
        page.goto(f"{site.url}/admin/pools/1/upload/")
        page.locator("[name=file]").set_input_files({"name": "a", "mimeType": "text/plain", "buffer": content})
        press(page, "Upload")

    def change(act):
        with page.expect_navigation():
            act()

    upload(
        workbook(
            news=[["Collected in May"], ["source", "text", "page"], ["BBC", LONG, 1]],
            pairs=[["id", "human", "gpt4", "ours"], [1, "By me.", "By it.", "By us."]],
        )
    )
    expect(page.get_by_role("alert")).to_contain_text("could each be the table")
    see(page, "preview-sheets")
    change(page.get_by_label("pairs").click)
    expect(page.locator("#account")).to_contain_text("Kept as attributes: “ours”")
    change(page.get_by_label("ours", exact=True).click)
    expect(page.locator(".notice.good")).to_contain_text("gpt4 (1), ours (1)")
    see(page, "preview-generators")
    assert violations(page) == []

    change(page.get_by_label("pairs").click)
    change(page.get_by_label("news").click)
    expect(page.get_by_role("alert")).to_contain_text("holds “BBC”")
    see(page, "preview-outlet")
    change(lambda: page.get_by_label("“BBC” (1 rows) means").select_option("human"))
    press(page, "Import")
    expect(page.locator(".messagelist")).to_contain_text("Added 1 human articles. Read the sheet “news”")

    text = "It’s good. " + "The block is heavier than I expected, but it holds all of my knives. " * 40
    upload(saved([["text", "source"], [text, "human"]], encoding="cp1252"))
    expect(page.get_by_role("alert")).to_contain_text("encoding is unclear")
    see(page, "preview-encoding")
    change(lambda: page.get_by_label("Encoding").select_option("Windows-1252"))
    expect(page.locator(".panel")).to_contain_text("It’s good.")
    press(page, "Import")
    expect(page.locator(".messagelist")).to_contain_text("Read the file as Windows-1252")
