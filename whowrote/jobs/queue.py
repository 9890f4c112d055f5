"""Creating, cancelling and resuming jobs."""

import logging
import uuid
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from whowrote.articles.models import Pool
from whowrote.jobs.models import Job

logger = logging.getLogger(__name__)


def create_job(kind: str, title: str, pool: Pool, *, needs_model: bool = False, **arguments: Any) -> Job:
    """Jobs that load a model have a queue of their own, so that they never hold up light work."""
    queue = Job.Queue.MODELS if needs_model else Job.Queue.LIGHT
    return Job.objects.create(kind=kind, title=title, pool=pool, queue=queue, arguments=arguments)


def group_jobs(jobs: Sequence[Job]) -> None:
    """Jobs that were started together share a page, on which they are cancelled and resumed together."""
    if len(jobs) > 1:
        Job.objects.filter(pk__in=[job.pk for job in jobs]).update(group=uuid.uuid4())


def enqueue(job: Job) -> None:
    transaction.on_commit(lambda: notify_workers(job))


def notify_workers(job: Job) -> None:
    # Celery and its broker drivers are slow to import, and most commands never queue anything.
    from whowrote.celery import RUN_JOB, app

    try:
        app.send_task(RUN_JOB, [job.pk], queue=job.queue)
    except Exception as error:
        logger.warning("The queue is unreachable (%s). Job %s starts when it is back.", error, job.pk)


def cancel_job(*jobs: Job) -> None:
    """Taking the lease away stops the worker at its next step and bars it from saving more.

    Several go in one statement, so that no worker turns from one of them to the next.
    """
    Job.objects.filter(Q(pk__in=[job.pk for job in jobs]) | Q(whole__in=jobs)).unfinished().update(
        state=Job.State.CANCELLED,
        lease=None,
        ended_at=timezone.now(),
        message="Cancelled. What was finished is kept.",
    )


def resume_job(job: Job) -> None:
    stopped = Job.objects.filter(pk=job.pk, state__in=[Job.State.FAILED, Job.State.CANCELLED])
    if stopped.update(state=Job.State.QUEUED, attempts=0, ended_at=None, message=""):
        enqueue(job)


def cancel_group(job: Job) -> None:
    cancel_job(*job.with_its_group())


def resume_group(job: Job) -> None:
    for each in job.with_its_group():
        resume_job(each)


ACTIONS = {"cancel": cancel_group, "resume": resume_group}
