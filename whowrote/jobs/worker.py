"""The Celery worker, and the sweep that makes up for messages that the broker lost."""

import logging
import os
import socket
import sys
import threading
import time
from collections.abc import Sequence

import psutil
from django.db import DatabaseError, connection
from django.utils import timezone

from whowrote.celery import RUN_JOB, app
from whowrote.jobs.models import SILENCE, Job, Worker
from whowrote.jobs.queue import notify_workers
from whowrote.jobs.running import claim, run
from whowrote.server.database import drop_if_lost

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 3
busy = threading.Lock()


@app.task(name=RUN_JOB)
def run_job(job_id: int) -> None:
    with busy:
        drop_if_lost()
        if progress := claim(job_id):
            run(progress)


def sweep(name: str, queues: Sequence[str]) -> None:
    now = timezone.now()
    for queue in queues:
        Worker.objects.update_or_create(name=f"{name} {queue}", defaults={"queue": queue, "seen_at": now})
    Worker.objects.filter(seen_at__lt=now - 10 * SILENCE).delete()
    # Only an idle worker sends a job again, so waiting jobs do not flood the broker.
    if not busy.locked() and (job := Job.objects.claimable().filter(queue__in=queues).order_by("id").first()):
        notify_workers(job)


def run_worker(queues: Sequence[str]) -> None:
    name = f"{os.getpid()}@{socket.gethostname()}"
    # Participants come first when a model takes every core.
    psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS if sys.platform == "win32" else 19)
    # A busy wait between a model's steps would hold a core that the web server needs.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

    def keep_sweeping() -> None:
        while True:
            try:
                sweep(name, queues)
            except DatabaseError as error:
                logger.warning("The database does not answer: %s", error)
                connection.close()
            time.sleep(SWEEP_SECONDS)

    threading.Thread(target=keep_sweeping, daemon=True).start()
    # The solo pool, because CUDA does not survive a fork.
    app.Worker(
        hostname=name,
        queues=list(queues),
        pool="solo",
        quiet=True,
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    ).start()
