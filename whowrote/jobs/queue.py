"""Creating, cancelling and resuming jobs."""

import logging
from typing import Any

from django.db import transaction
from django.utils import timezone

from whowrote.articles.models import Pool
from whowrote.jobs.models import Job

logger = logging.getLogger(__name__)


def create_job(kind: str, title: str, pool: Pool, **arguments: Any) -> Job:
    return Job.objects.create(kind=kind, title=title, pool=pool, arguments=arguments)


def enqueue(job: Job) -> None:
    transaction.on_commit(lambda: notify_workers(job.pk))


def notify_workers(job_id: int) -> None:
    # Celery and its broker drivers are slow to import, and most commands never queue anything.
    from whowrote.celery import RUN_JOB, app

    try:
        app.send_task(RUN_JOB, [job_id])
    except Exception as error:
        logger.warning("The queue is unreachable (%s). Job %s starts when it is back.", error, job_id)


def cancel_job(job: Job) -> None:
    """Taking the lease away stops the worker at its next step and bars it from saving more."""
    Job.objects.filter(pk=job.pk).unfinished().update(
        state=Job.State.CANCELLED,
        lease=None,
        ended_at=timezone.now(),
        message="Cancelled. What was finished is kept.",
    )


def resume_job(job: Job) -> None:
    stopped = Job.objects.filter(pk=job.pk, state__in=[Job.State.FAILED, Job.State.CANCELLED])
    if stopped.update(state=Job.State.QUEUED, attempts=0, ended_at=None, message=""):
        enqueue(job)


ACTIONS = {"cancel": cancel_job, "resume": resume_job}
