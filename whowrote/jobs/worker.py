"""The Celery worker, and the sweep that makes up for messages that the broker lost."""

import logging
import os
import socket
import threading
import time

from django.db import DatabaseError, close_old_connections, connection
from django.utils import timezone

from whowrote.celery import RUN_JOB, app
from whowrote.jobs.models import LEASE, Job, Worker
from whowrote.jobs.queue import notify_workers
from whowrote.jobs.running import claim, run

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 5
busy = threading.Lock()


@app.task(name=RUN_JOB)
def run_job(job_id: int) -> None:
    with busy:
        close_old_connections()
        if progress := claim(job_id):
            run(progress)


def sweep(name: str) -> None:
    now = timezone.now()
    Worker.objects.update_or_create(name=name, defaults={"seen_at": now})
    Worker.objects.filter(seen_at__lt=now - 10 * LEASE).delete()
    # Only an idle worker sends a job again, so waiting jobs do not flood the broker.
    if not busy.locked() and (job := Job.objects.claimable().order_by("id").first()):
        notify_workers(job.pk)


def run_worker() -> None:
    name = f"{os.getpid()}@{socket.gethostname()}"

    def keep_sweeping() -> None:
        while True:
            try:
                sweep(name)
            except DatabaseError as error:
                logger.warning("The database does not answer: %s", error)
                connection.close()
            time.sleep(SWEEP_SECONDS)

    threading.Thread(target=keep_sweeping, daemon=True).start()
    # The solo pool, because CUDA does not survive a fork.
    app.Worker(
        hostname=name,
        pool="solo",
        quiet=True,
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    ).start()
