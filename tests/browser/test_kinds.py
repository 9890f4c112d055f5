import pytest

from tests import kinds
from tests.browser.conftest import PHONE, fill_in, go_on, look, take_survey, violations
from tests.making import as_csv

pytestmark = pytest.mark.browser


def test_each_kind_fits_a_phone_with_its_lines_and_indentation(site, new_page):
    site.serve("--no-worker")
    written = {}
    for kind in kinds.WRITERS:
        rows = kinds.rows_of(kind, 6)
        for row in rows[3:]:
            row["source"] = "bot"
        written[kind] = [[line for line in row["body"].splitlines() if line] for row in rows]
        pool = site.api("POST", "pools", json={"name": kind, "kind": kind})["id"]
        site.api("POST", f"pools/{pool}/import_articles", files={"file": ("texts.csv", as_csv(rows))})
        study = site.api("POST", "studies", json={"slug": kind, "pool": pool, "trials": 2})["id"]
        site.api("POST", f"studies/{study}/open", json={})

    for kind in kinds.WRITERS:
        page = new_page(**PHONE)
        page.goto(f"{site.url}/s/{kind}/")
        for _ in range(3):
            fill_in(page)
            go_on(page)
        shown = page.locator("article").inner_text()
        assert [line for line in shown.splitlines() if line] in written[kind]
        assert violations(page) == []
        take_survey(page, lambda each, kind=kind: look(each, f"kind-{kind}"))
