"""Jobs as the command line shows them."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

from django.core.management.base import CommandParser
from django.db import transaction
from tqdm import tqdm

from whowrote import command
from whowrote.errors import Refusal
from whowrote.jobs.models import Job
from whowrote.jobs.queue import cancel_job, enqueue
from whowrote.jobs.running import claim, run


class JobCommand(command.Command):
    """A command that does its job in the foreground, or hands it to the workers."""

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--queue", action="store_true", help="Hand the job to the workers and return.")
        return parser

    def carry_out(self, start: Callable[[], Job], *, queue: bool) -> Job:
        # Claimed in the transaction that creates it, so that no worker's sweep takes it first.
        with transaction.atomic():
            job = start()
            progress = None if queue else claim(job.pk)
        if progress is None:
            enqueue(job)
            self.stdout.write(f"Queued as job {job.pk}: {job.title}")
            return job
        try:
            with progress_bar() as progress.watcher:
                run(progress)
        except KeyboardInterrupt:
            cancel_job(job)
        self.stdout.write(_outcome(job))
        return job


def watch(job: Job, check: Callable[[], None]) -> str:
    """Follow a job that a worker is doing, until it ends or `check` raises."""
    with progress_bar() as show:
        while job.is_unfinished:
            check()
            time.sleep(0.5)
            job.refresh_from_db()
            show(job.fraction, job.message if job.state == Job.State.RUNNING else job.title)
    return _outcome(job)


def _outcome(job: Job) -> str:
    job.refresh_from_db()
    if job.state != Job.State.DONE:
        raise Refusal(job.message)
    return job.message


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[[float, str], None]]:
    shape = "{percentage:3.0f}% |{bar:24}| {elapsed} {desc}"
    interval = 0.2 if sys.stderr.isatty() else 5
    with tqdm(total=1, bar_format=shape, leave=False, mininterval=interval, miniters=0) as bar:

        def show(fraction: float, message: str) -> None:
            bar.set_description_str(message, refresh=False)
            bar.n = fraction
            bar.update(0)

        yield show
