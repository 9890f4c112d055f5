"""Results follow the plan in the study's design, unless the user says otherwise."""

import csv
import io
import json
import random
import re
import zipfile
from dataclasses import replace

import pytest
from selectolax.lexbor import LexborHTMLParser

from experiments.answers.importing import import_responses
from experiments.design.value import AnalysisPlan
from experiments.studies import change_design
from tests.making import article_rows, as_file, command, make_pool, make_study
from tests.results.test_studies import results
from whowrote.jobs.models import Job

pytestmark = pytest.mark.django_db(transaction=True)

PLANNED = "correct ~ source + (1 | article)"


@pytest.fixture
def planned():
    """Six people finished and two did not."""
    study = make_study(make_pool(article_rows(4, paired=False)), draft=True)
    change_design(study, replace(study.design, analysis=AnalysisPlan("everybody", ("source",), "article")))
    chance = random.Random(0)
    rows = [
        {"participant": person, "article": article.key, "answer": chance.choice(["human", "machine"])}
        | {"status": "finished" if person < 6 else "unfinished"}
        for person in range(8)
        for article in study.pool.articles.order_by("key")
    ]
    import_responses(study, as_file(rows))
    return study


def followed(found):
    return found["participants"], found["mixed_model"]["formula"]


def in_package(content):
    return json.loads(zipfile.ZipFile(io.BytesIO(content)).read("results.json"))


def form_values(html):
    page = LexborHTMLParser(html)
    chosen = [page.css_first(f"[name={name}] [selected]").attributes["value"] for name in ("include", "random")]
    return (*chosen, page.css_first("[name=term]").attributes.get("value") or "")


def test_every_door_follows_the_plan(planned, researcher, tmp_path):
    admin, api = f"/admin/studies/{planned.pk}", f"/api/studies/{planned.pk}"
    command("report", "study", tmp_path / "package.zip")
    command("report", "study", tmp_path / "report.html")

    packages = [researcher.get(address).getvalue() for address in (f"{admin}/package.zip", f"{api}/package/")]
    packages.append((tmp_path / "package.zip").read_bytes())
    for found in (results(), researcher.get(f"{api}/results/").json(), *map(in_package, packages)):
        assert followed(found) == (8, PLANNED)

    pages = [
        researcher.get(each).getvalue() for each in (f"{admin}/results/", f"{admin}/report.html", f"{api}/report/")
    ]
    for page in (*pages, (tmp_path / "report.html").read_bytes()):
        assert "8 participants told" in page.decode()
        assert PLANNED in page.decode()
    assert "8 participants told" in command("results", "study")


def test_the_pages_form_tables_and_answers_follow_the_plan(planned, researcher):
    address = f"/admin/studies/{planned.pk}/results/"
    page = researcher.get(address).text
    assert form_values(page) == ("everybody", "article", "source")

    answers = researcher.get(re.search(r'href="([^"]*answers\.csv\?[^"]*)"', page)[1]).getvalue()
    assert len(list(csv.DictReader(io.StringIO(answers.decode())))) == 64
    assert b"humans,64," in researcher.get(f"{address}side-by-side.csv").getvalue()
    assert b"source=bot" in researcher.get(f"{address}mixed-model.csv").getvalue()


def test_a_given_value_wins_even_if_it_is_the_usual_one_and_the_rest_of_the_plan_stays(planned, researcher):
    assert followed(results("study", "--include", "counted")) == (6, PLANNED)
    assert followed(researcher.get(f"/api/studies/{planned.pk}/results/?include=counted").json()) == (6, PLANNED)
    assert followed(results("study", "--random", "crossed")) == (8, f"{PLANNED} + (1 | participant)")

    page = researcher.get(f"/admin/studies/{planned.pk}/results/?include=counted").text
    assert "6 participants told" in page
    assert form_values(page) == ("counted", "article", "source")


def test_emptying_the_box_of_terms_gives_the_usual_ones(planned, researcher):
    page = researcher.get(f"/admin/studies/{planned.pk}/results/?include=everybody&term=&random=article").text
    assert "correct ~ 1 + (1 | article)" in page
    assert form_values(page) == ("everybody", "article", "")


@pytest.mark.parametrize("address", ["/admin/studies/{}/fit/", "/api/studies/{}/fit/"])
def test_a_worker_fits_the_planned_model(planned, researcher, address):
    researcher.post(address.format(planned.pk), {}, content_type="application/json")
    assert Job.objects.get().arguments["view"] == {"include": "everybody", "term": ["source"], "random": "article"}
