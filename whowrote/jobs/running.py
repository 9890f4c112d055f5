"""Running a job under a lease, in a worker or in the foreground."""

import contextlib
import errno
import logging
import threading
import uuid
from collections.abc import Callable, Iterator
from typing import Any

from django.db import DatabaseError, InterfaceError, OperationalError, connection, transaction
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import import_string

from whowrote.errors import Refusal
from whowrote.jobs.kinds import KINDS
from whowrote.jobs.models import LEASE, Job, JobQuerySet

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
ML_PACKAGES = {"torch", "transformers", "peft", "huggingface_hub"}


class LeaseLost(BaseException):
    """The job was cancelled or taken over. Not an Exception, so that no library swallows it."""


class Progress:
    """A running job's hold on its row."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.fraction, self.message = 0.0, "Starting"
        self.lost = False
        self.watcher: Callable[[float, str], None] = lambda fraction, message: None

    def report(self, fraction: float, message: str = "") -> None:
        """Cheap enough for an inner loop, and the place where a cancelled job stops. It never goes back."""
        if self.lost:
            raise LeaseLost
        self.fraction, self.message = min(1.0, max(self.fraction, fraction)), message or self.message
        self.watcher(self.fraction, self.message)

    @contextlib.contextmanager
    def saving(self, *, advances: bool = True) -> Iterator[None]:
        """A transaction that commits only while the lease is ours."""
        with transaction.atomic():
            # A job that gets further each time is not one that keeps crashing.
            if not self.renew(attempts=1 if advances else F("attempts")):
                raise LeaseLost
            yield

    def show(self, **details: Any) -> None:
        self.job.details |= details
        self.row().update(details=self.job.details)

    def renew(self, **fields: Any) -> bool:
        until = timezone.now() + LEASE
        self.lost = not self.row().update(lease_until=until, fraction=self.fraction, message=self.message, **fields)
        return not self.lost

    def row(self) -> JobQuerySet:
        return Job.objects.filter(pk=self.job.pk, lease=self.job.lease)

    def end(self, state: Job.State, message: str, **fields: Any) -> None:
        self.row().update(state=state, message=message, lease=None, ended_at=timezone.now(), **fields)


def claim(job_id: int) -> Progress | None:
    """One conditional UPDATE, so that of two workers given the same job only one gets it."""
    lease = uuid.uuid4()
    Job.objects.filter(pk=job_id).claimable().update(
        state=Job.State.RUNNING, lease=lease, lease_until=timezone.now() + LEASE, attempts=F("attempts") + 1
    )
    job = Job.objects.filter(pk=job_id, lease=lease).first()
    return Progress(job) if job else None


def run(progress: Progress) -> None:
    job = progress.job
    try:
        if job.attempts > MAX_ATTEMPTS:
            raise Refusal(
                f"The worker died or lost the database {MAX_ATTEMPTS} times on this job. The usual causes are too "
                f"little memory for the model, or a full disk. Its last words: {job.message or 'none'}"
            )
        with _renewing(progress):
            summary = import_string(KINDS[job.kind].runner)(progress, **job.arguments)
    except LeaseLost:
        return
    except (OperationalError, InterfaceError) as error:
        # The database is away or its disk is full. If this write fails too, the lease runs out to the same effect.
        connection.close()
        progress.row().update(state=Job.State.QUEUED, lease=None, message=f"The database failed: {error}")
    except Exception as error:
        progress.end(Job.State.FAILED, _explain(error))
    else:
        progress.end(Job.State.DONE, summary, fraction=1)


def _explain(error: Exception) -> str:
    if isinstance(error, Refusal):
        return str(error)
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return "The disk is full. Free some space, then resume."
    if isinstance(error, ModuleNotFoundError) and error.name in ML_PACKAGES:
        return (
            f'Local models need {error.name}, which is not installed. In whowrote\'s folder, run: pip install ".[ml]"'
        )
    logger.error("A job failed", exc_info=error)
    return f"Unexpected {type(error).__name__}: {error}"


@contextlib.contextmanager
def _renewing(progress: Progress) -> Iterator[None]:
    """A thread renews the lease, because one step, such as a model download, can outlast it."""
    finished = threading.Event()

    def keep_renewing() -> None:
        while not finished.wait(1):
            try:
                progress.renew()
            except DatabaseError:
                connection.close()
        connection.close()

    threading.Thread(target=keep_renewing, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
