"""Jobs that were started together."""

import pytest

from tests.making import article_rows, make_pool
from whowrote.jobs.models import Job

pytestmark = pytest.mark.django_db


@pytest.fixture
def start(researcher):
    pool = make_pool(article_rows(4, ()))

    def started(models):
        form = {"model": models, "prompt": "auto", "preset": "none"}
        return researcher.post(f"/admin/pools/{pool.pk}/generate/", form).url

    return started


def states():
    return list(Job.objects.order_by("id").values_list("state", flat=True))


def test_one_cancel_stops_every_model_of_a_run_and_no_other_job(start, researcher):
    page = start("first; second")
    start("third")
    assert researcher.get(page).text.count("/cancel/") == 1

    after = researcher.post(f"{page}cancel/", follow=True).text
    assert states() == ["cancelled", "cancelled", "queued"]
    assert "Generate first on" in after
    assert "Generate second on" in after


def test_resume_goes_on_with_those_that_stopped(start, researcher):
    page = start("first; second; third")
    Job.objects.filter(title__contains="first").update(state=Job.State.DONE)
    researcher.post(f"{page}cancel/")
    researcher.post(f"{page}resume/")
    assert states() == ["done", "queued", "queued"]


def test_each_job_of_a_run_leads_to_the_page_of_all(start, researcher):
    start("first; second")
    second = Job.objects.get(title__contains="second")
    assert "Generate first on" in researcher.get(second.get_absolute_url()).text
