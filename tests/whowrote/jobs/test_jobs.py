import sys
from datetime import timedelta

import pytest
from django.utils import timezone

from tests.making import finish, make_pool
from whowrote.errors import Refusal
from whowrote.jobs import running
from whowrote.jobs.kinds import KINDS, JobKind
from whowrote.jobs.models import Job
from whowrote.jobs.queue import cancel_job, create_job, resume_job
from whowrote.jobs.running import LeaseLost, claim

pytestmark = pytest.mark.django_db


def work(progress, outcome):
    if outcome == "refuse":
        raise Refusal("The pool is empty. Upload a file.")
    if outcome == "import":
        import torch  # noqa: F401
    return str(1 / outcome)


@pytest.fixture
def new_job(monkeypatch):
    monkeypatch.setitem(KINDS, "test", JobKind(f"{__name__}.work"))
    return lambda outcome=1: create_job("test", "A test", make_pool(), outcome=outcome)


def expire(job):
    Job.objects.filter(pk=job.pk).update(lease_until=timezone.now() - timedelta(seconds=1))


def test_a_job_that_is_delivered_twice_is_claimed_once(new_job):
    job = new_job()
    progress = claim(job.pk)
    assert claim(job.pk) is None
    running.run(progress)
    assert claim(job.pk) is None
    assert Job.objects.values_list("state", "attempts", "message").get() == ("done", 1, "1.0")


def test_a_worker_that_lost_its_lease_can_save_nothing(new_job):
    job = new_job()
    slow = claim(job.pk)
    expire(job)
    assert claim(job.pk)
    with pytest.raises(LeaseLost), slow.saving():
        pass
    slow.end(Job.State.FAILED, "Too late")
    assert Job.objects.get().state == "running"


def test_a_cancelled_job_stops_at_its_next_step_and_can_be_resumed(new_job):
    job = new_job()
    progress = claim(job.pk)
    cancel_job(job)
    progress.renew()
    with pytest.raises(LeaseLost):
        progress.report(0.5)
    resume_job(job)
    assert finish(job).state == "done"


def test_a_job_that_keeps_killing_its_worker_fails_with_a_reason(new_job):
    job = new_job()
    for _ in range(running.MAX_ATTEMPTS):
        assert claim(job.pk)
        expire(job)
    assert "3 times on this job" in finish(job).message


@pytest.mark.parametrize(
    ("outcome", "message"),
    [
        ("refuse", "The pool is empty. Upload a file."),
        (0, "Unexpected ZeroDivisionError"),
        ("import", '".[ml]"'),
    ],
)
def test_a_failure_is_readable_on_the_jobs_page(new_job, researcher, monkeypatch, outcome, message):
    job = new_job(outcome)
    with monkeypatch.context() as without_ml:
        without_ml.setitem(sys.modules, "torch", None)
        finish(job)
    assert job.state == "failed"
    assert message in job.message
    assert message.replace('"', "&quot;") in researcher.get(job.get_absolute_url()).text


def test_the_admin_says_when_no_worker_is_running(new_job, researcher):
    assert "No worker is running" in researcher.get(new_job().get_absolute_url()).text
