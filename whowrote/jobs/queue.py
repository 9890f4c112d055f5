"""Creating, cancelling and resuming jobs."""

import logging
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


def enqueue(job: Job) -> None:
    transaction.on_commit(lambda: notify_workers(job))


def notify_workers(job: Job) -> None:
    # Celery and its broker drivers are slow to import, and most commands never queue anything.
    from whowrote.celery import RUN_JOB, app

    try:
        app.send_task(RUN_JOB, [job.pk], queue=job.queue)
    except Exception as error:
        logger.warning("The queue is unreachable (%s). Job %s starts when it is back.", error, job.pk)


def cancel_job(job: Job) -> None:
    """Taking the lease away stops the worker at its next step and bars it from saving more."""
    Job.objects.filter(Q(pk=job.pk) | Q(whole=job)).unfinished().update(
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
