import csv
import io

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import DESKTOP, PHONE, fill_in, go_on, look, take_survey, violations
from tests.making import article_rows
from tests.sites.running import Site

pytestmark = pytest.mark.browser

STUDIES = {
    "plain": {},
    "taught": {
        "conditions": [{"name": "taught", "practice_trials": 1, "feedback": True}],
        "attention_checks": 1,
    },
    "pairs": {"trial_type": "pair", "language": "da"},
    "russian": {"language": "ru", "panel": "prolific"},
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as running:
        running.load(article_rows(8))
        running.serve("--no-worker")
        for slug, design in STUDIES.items():
            study = running.api("POST", "studies", json={"slug": slug, "pool": 1, "trials": 2} | design)
            running.api("POST", f"studies/{study['id']}/open", json={})
        yield running


def stored(site, panel_id):
    rows = csv.DictReader(io.StringIO(site.api("GET", "studies/1/export_full").lstrip("\ufeff")))
    return [row for row in rows if row["panel_id"] == panel_id]


def first_trial(site, page, panel_id):
    page.goto(f"{site.url}/s/plain/?PROLIFIC_PID={panel_id}")
    for _ in range(3):
        fill_in(page)
        go_on(page)
    return page


@pytest.mark.parametrize(
    ("study", "device"),
    [*((name, PHONE) for name in STUDIES), ("taught", DESKTOP), ("plain", PHONE | {"color_scheme": "dark"})],
    ids=[*STUDIES, "desktop", "dark"],
)
def test_every_page_fits_and_is_accessible(site, new_page, study, device, request):
    page, seen = new_page(**device), []

    def check(page):
        seen.append(page.url)
        look(page, f"survey-{request.node.callspec.id}-{len(seen)}")
        assert violations(page) == []
        for option in page.locator(".options label").all():
            assert min(option.bounding_box()["width"], option.bounding_box()["height"]) >= 44
            assert option.evaluate("label => label.scrollWidth <= label.clientWidth")

    page.goto(f"{site.url}/s/{study}/")
    take_survey(page, check)
    page.locator("footer a").click()
    check(page)
    go_on(page)
    check(page)


def test_a_study_can_be_finished_without_javascript(site, new_page):
    page = new_page(**PHONE, java_script_enabled=False)
    page.goto(f"{site.url}/s/plain/?PROLIFIC_PID=plain")
    take_survey(page)
    assert [(row["device"], row["page_ms"], bool(row["server_ms"])) for row in stored(site, "plain")] == [
        ("phone", "", True)
    ] * 2


def test_a_study_can_be_finished_without_cookies_or_storage(site, new_page):
    page = new_page(**DESKTOP)
    page.add_init_script("Object.defineProperty(window, 'sessionStorage', {get() { throw new Error('denied') }})")
    page.goto(f"{site.url}/s/plain/?PROLIFIC_PID=bare")
    take_survey(page, lambda page: page.context.clear_cookies())
    rows = stored(site, "bare")
    assert [(row["device"], row["left_tab"], row["copied"], row["translated"]) for row in rows] == [
        ("desktop", "0", "0", "0")
    ] * 2
    assert all(int(row["page_ms"]) > 0 for row in rows)


def test_a_study_can_be_finished_by_keyboard(site, new_page):
    page = new_page(**DESKTOP)
    page.goto(f"{site.url}/s/plain/?PROLIFIC_PID=keys")
    while page.locator("main form").count():
        page.keyboard.press("Tab")
        kind = page.evaluate("document.activeElement.type")
        if kind == "submit":
            with page.expect_navigation():
                page.keyboard.press("Enter")
        else:
            page.keyboard.type("52" if kind == "text" else " ")
    assert [row["age"] for row in stored(site, "keys")] == ["52", "52"]


def test_a_dropped_connection_keeps_the_answers_and_can_be_retried(site, new_page):
    page = first_trial(site, new_page(**PHONE), "tunnel")
    fill_in(page)
    page.context.set_offline(True)
    page.locator("main button").click()
    expect(page.get_by_role("alert")).to_contain_text("Your answers are still here")
    page.context.set_offline(False)
    page.reload()
    assert page.locator("input:checked").count() == 4
    go_on(page)
    assert (page.locator("input:checked").count(), page.evaluate("scrollY")) == (0, 0)
    assert [(row["answer"], row["left_tab"]) for row in stored(site, "tunnel")] == [("machine", "0")]


def test_copying_leaving_and_translating_are_recorded(site, new_page):
    page = first_trial(site, new_page(**DESKTOP), "cheat")
    page.locator(".body p").select_text()
    page.keyboard.press("Control+C")
    page.evaluate("dispatchEvent(new Event('blur')); dispatchEvent(new Event('focus'))")
    page.evaluate("document.querySelector('h1').textContent = 'Seite 1 von 2'")
    take_survey(page)
    assert [row["copied"] + row["left_tab"] + row["translated"] for row in stored(site, "cheat")] == [
        "111",
        "000",
    ]


def test_a_page_in_use_gives_signs_of_life_and_an_abandoned_one_stops(site, new_page):
    page, signs = new_page(**DESKTOP), []
    page.clock.install()
    first_trial(site, page, "idle")
    page.on("request", lambda request: signs.append(request.url))
    page.clock.run_for("10:00")
    page.wait_for_timeout(200)
    assert signs == [page.url + "alive"] * 2
    page.mouse.move(5, 5)
    page.clock.run_for("00:45")
    page.wait_for_timeout(200)
    assert len(signs) == 3


def test_a_cold_trial_page_is_three_small_requests_to_this_site(site, new_page):
    address, page, responses = first_trial(site, new_page(), "cold").url, new_page(), []
    page.on("response", lambda response: responses.append(response))
    page.goto(address, wait_until="networkidle")
    assert [response.url.startswith(site.url) for response in responses] == [True] * 3
    assert sum(len(response.body()) for response in responses) <= 30_000
    assert responses[0].headers["referrer-policy"] == "no-referrer"


@pytest.mark.parametrize("javascript", [True, False])
def test_the_browser_leaves_a_typed_number_to_the_server(site, new_page, javascript):
    page = new_page(**PHONE, java_script_enabled=javascript)
    page.goto(f"{site.url}/s/plain/?PROLIFIC_PID=number-{javascript}")
    fill_in(page)
    go_on(page)
    fill_in(page)
    for typed in ("25.000", "25,5"):
        page.get_by_label("How old are you?").clear()
        page.get_by_label("How old are you?").press_sequentially(typed)
        go_on(page)
        if typed == "25.000":
            expect(page.get_by_text("Do you mean 25000 or 25?")).to_be_visible()
            look(page, "survey-number")
    take_survey(page)
    assert {row["age"] for row in stored(site, f"number-{javascript}")} == {"25.5"}
