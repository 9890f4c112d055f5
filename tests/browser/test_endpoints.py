import pytest
from playwright.sync_api import expect

from tests import providers
from tests.browser.conftest import DESKTOP, violations
from tests.browser.test_admin_walk import log_in, press, see
from tests.endpoints import MockEndpoint, article
from tests.making import article_rows

pytestmark = pytest.mark.browser


def test_two_models_are_chosen_from_a_list_cancelled_together_and_resumed(site, new_page, endpoint):
    endpoint.listing = lambda: (200, {"data": [{"id": "small"}, {"id": "large"}]})
    endpoint.answer = lambda request: providers.gemini_quota("Minute", 50)
    with MockEndpoint() as gone:
        site.environment["WHOWROTE_ENDPOINTS"] = (
            f"{endpoint.url} {gone.url} {gone.url}/an/address/as/long/as/that/of/gemini/openai"
        )
    site.load(article_rows(4, ()))
    site.serve()
    page = new_page(**DESKTOP)
    log_in(page, site)
    page.goto(f"{site.url}/admin/pools/1/generate/")

    choice, model = page.get_by_label("Endpoint", exact=True), page.get_by_label("Model", exact=True)
    choice.select_option(gone.url)
    expect(page.get_by_text("Type the model's name below")).to_be_visible(timeout=20_000)
    expect(page.get_by_label("Its models")).to_be_hidden()
    choice.select_option("")
    expect(model).to_have_value("HuggingFaceTB/SmolLM2-135M")
    choice.select_option(endpoint.url)
    for name in ("small", "large", "small"):
        page.get_by_label("Its models").select_option(name)
    expect(model).to_have_value("small; large")
    see(page, "endpoint-choice")
    assert violations(page) == []

    press(page, "Generate all")
    expect(page.locator("#job")).to_contain_text("for the endpoint's quota", timeout=60_000)
    see(page, "endpoint-waiting")
    press(page, "Cancel all")
    expect(page.locator(".badge.cancelled")).to_have_count(2)

    flagged = providers.FLAGS["violence"]
    endpoint.answer = providers.gemini(lambda request: flagged if "number 2" in str(request) else article(request))
    press(page, "Resume what stopped")
    expect(page.locator(".badge.done")).to_have_count(2, timeout=60_000)
    page.get_by_text("Articles without a machine version").first.click()
    see(page, "endpoint-done")

    page.goto(f"{site.url}/admin/pools/1/generate/")
    expect(choice).to_have_value(endpoint.url)
    expect(page.get_by_text("large. The endpoint did not take a seed.")).to_be_visible()
