import pytest
from django.template.loader import get_template
from django.utils.module_loading import import_string
from selectolax.lexbor import LexborHTMLParser

from tests.making import make_pool
from whowrote.jobs import kinds
from whowrote.jobs.models import Job

RELEASED = """prepare audit forecast fix undo tune generate generate-part detect detect-part apply judge colour
rehearse plan model"""
CURVE = [{"epoch": 0, "training": None, "held_out": 3.0}, {"epoch": 1, "training": 2.5, "held_out": 2.8}]
SAMPLE = {"prompt": "Go on", "human": "By hand", "machine": "By <b>machine</b>", "fault": ""}
SIZE = {"articles": 40, "judgments": 5, "participants": 25, "power": 0.83, "enough": True}


def test_every_kind_that_a_stored_job_may_have_can_be_run_and_shown():
    assert set(RELEASED.split()) <= kinds.KINDS.keys() >= kinds.NEXT_STEPS.keys()
    for kind in kinds.KINDS.values():
        assert callable(import_string(kind.runner))
        if kind.details_template:
            get_template(kind.details_template)


def test_a_name_serves_one_kind():
    with pytest.raises(ValueError, match="already a kind of job named audit"):
        kinds.register("audit", "somewhere.else")


def page_of(researcher, kind, state="done", **fields):
    job = Job.objects.create(kind=kind, title="A job", pool=make_pool(), state=state, **fields)
    return job, LexborHTMLParser(researcher.get(job.get_absolute_url()).text).css_first("#job")


@pytest.mark.parametrize(
    ("kind", "fields", "addresses"),
    [
        ("prepare", {}, ["pools/{}/audit/"]),
        ("undo", {}, ["pools/{}/audit/"]),
        ("forecast", {"arguments": {"names": ["a", "b"]}}, ["pools/{}/audit/try/?fix=a&fix=b"]),
        ("tune", {"arguments": {"options": {"name": "mine"}}}, ["pools/{}/generate/?model=mine"]),
        ("generate", {}, ["pools/{}/audit/"]),
        ("generate", {"details": {"samples": [SAMPLE]}}, ["pools/{}/generate/"]),
        ("detect", {}, ["pools/{}/leaderboard/", "experiments/study/add/?pool={}"]),
        ("detect", {"state": "failed"}, []),
        ("rehearse", {"details": {"study": 7}}, ["studies/7/results/"]),
        ("plan", {"arguments": {"study_id": 7}}, ["studies/7/"]),
        ("judge", {}, []),
    ],
)
def test_a_job_that_is_done_leads_on(researcher, kind, fields, addresses):
    job, page = page_of(researcher, kind, **fields)
    expected = [f"/admin/{address.format(job.pool_id)}" for address in addresses]
    assert [link.attributes["href"] for link in page.css("a.button")] == expected


@pytest.mark.parametrize(
    ("kind", "details", "shown"),
    [
        ("tune", {"curve": CURVE}, '<img src="data:image/svg+xml;base64,'),
        ("generate", {"estimate": 12345}, "It will take about 12,345 tokens."),
        ("generate", {"samples": [SAMPLE]}, "By &lt;b&gt;machine"),
        ("colour", {"tokens": [["Wo", 3, 0], ["rd", 300, 2]]}, 'Wo</span><span class="rank-2" title="300">rd'),
        ("plan", {"sizes": [SIZE], "wanted": 80}, "83%"),
    ],
)
def test_a_jobs_page_shows_the_details_of_its_kind(researcher, kind, details, shown):
    _, page = page_of(researcher, kind, state="running", details=details)
    assert shown in page.html
