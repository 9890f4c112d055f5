import csv
import re

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import DESKTOP, PHONE, look, take_survey
from tests.conftest import SMALL_MODEL
from tests.making import article_rows, as_csv

pytestmark = [pytest.mark.browser, pytest.mark.model]


def log_in(page, site):
    page.goto(site.url)
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(site.password)
    page.get_by_role("button", name="Log in").click()


def tab(page, name):
    page.locator(".tabs, .subtabs").get_by_role("link", name=name, exact=True).click()


def press(page, name):
    page.locator(".button, [type=submit]").filter(has_text=re.compile(f"^{re.escape(name)}$")).first.click()


def see(page, name):
    for width in (360, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        look(page, f"admin-{name}")


def job_ends(page, text, seconds=240):
    expect(page.locator("#job")).to_contain_text(text, timeout=1000 * seconds)
    expect(page.locator("[data-live]")).to_have_count(0, timeout=1000 * seconds)


def test_from_a_file_to_the_download_in_the_admin_alone(site, new_page):
    site.serve()
    page = new_page(**DESKTOP)
    log_in(page, site)
    see(page, "home-empty")
    press(page, "New pool")
    page.get_by_label("Name").fill("Town news")
    press(page, "Save")
    rows = [{"Title": row["headline"], "Text": row["body"]} for row in article_rows(10, (), words=60)]
    page.get_by_label("File", exact=True).set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": as_csv(rows)}
    )
    press(page, "Upload")
    page.get_by_label("All of it was written by").fill("human")
    press(page, "Check again")
    see(page, "preview")
    press(page, "Import")
    expect(page.locator(".messagelist")).to_contain_text("Added 10 human articles")

    tab(page, "Articles")
    tab(page, "Prepare")
    page.get_by_label("Fewest words").fill("8")
    page.get_by_label("Most words").fill("30")
    see(page, "prepare")
    press(page, "Prepare")
    job_ends(page, "10 human")

    tab(page, "Generate")
    expect(page.get_by_label("Model", exact=True)).to_have_value(SMALL_MODEL)
    page.get_by_label("Write from").select_option("opening")
    page.get_by_label("Temperature").fill("0.7")
    see(page, "generate")
    press(page, "Generate all")
    expect(page.locator(".badge.running")).to_be_visible(timeout=30_000)
    see(page, "job")
    press(page, "Cancel")
    job_ends(page, "Cancelled")
    press(page, "Resume")
    job_ends(page, "SmolLM2-135M wrote")
    press(page, "Audit the pool")
    see(page, "audit")
    tab(page, "Articles")
    see(page, "articles")

    tab(page, "Detect")
    for box in page.get_by_role("checkbox").all():
        box.set_checked(box.get_attribute("value") in ("bow", "tfidf", "fast-detectgpt"))
    see(page, "detect")
    press(page, "Run detectors")
    job_ends(page, "bow scored")
    press(page, "New study")
    page.get_by_label("Name").fill("town")
    press(page, "Save")
    expect(page.locator(".notice.bad")).to_contain_text("Each participant needs 16 different stories")
    press(page, "Change the design")
    page.get_by_label("Trials per person").fill("4")
    page.locator("summary", has_text="Conditions").click()
    page.get_by_text("Add a condition").click()
    page.locator("#id_conditions-1-name").fill("no headline")
    page.locator("#id_conditions-1-show_headline").uncheck()
    see(page, "design")
    press(page, "Save")
    see(page, "draft")
    with page.context.expect_page() as preview:
        press(page, "Preview no headline")
    expect(preview.value.locator("header")).to_contain_text("This is a preview")
    press(page, "Open the study")

    phone = new_page(**PHONE)
    phone.goto(page.locator("code.link").first.inner_text())
    take_survey(phone)
    page.bring_to_front()
    expect(page.locator(".counts")).to_contain_text("1 finished", timeout=15_000)
    see(page, "live")
    for name in ("Texts", "Recruiting", "Participants", "Design", "Results"):
        tab(page, name)
        see(page, f"study-{name.lower()}")
    table = page.locator("#side-by-side tbody")
    judges = table.locator("th").all_inner_texts()
    # Detectors stand in the order in which they finished, and each queue keeps only its own order.
    assert [name for name in judges if name != "fast-detectgpt"] == ["humans", "majority", "bow", "tfidf"]
    assert judges[2:].count("fast-detectgpt") == 1
    assert table.locator("tr td:nth-child(2)").all_inner_texts() == ["4"] * 5
    assert page.locator("#side-by-side img").evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
    with page.expect_download() as download:
        press(page, "Download answers (CSV)")
    answers = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert sorted(row["source"] for row in answers) == ["SmolLM2-135M"] * 2 + ["human"] * 2

    page.goto(f"{site.url}/api/docs/")
    expect(page.get_by_text("/api/pools/{id}/generate/")).to_be_visible()
