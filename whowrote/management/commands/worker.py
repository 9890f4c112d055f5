import socket
from typing import Any

from django.core.management.base import CommandParser

from whowrote import command
from whowrote.errors import Refusal
from whowrote.jobs.models import Job, Worker
from whowrote.jobs.worker import run_worker


class Command(command.Command):
    help = "Run one Celery worker. Start several for more work at once."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--only", choices=Job.Queue.values, help="Take one kind of job. Default: both.")
        parser.add_argument("--check", action="store_true", help="Only say whether this machine's worker is alive.")

    def handle(self, *, only: str | None, check: bool, **options: Any) -> None:
        if not check:
            run_worker([only] if only else Job.Queue.values)
        elif not Worker.objects.alive().filter(name__contains=f"@{socket.gethostname()} ").exists():
            raise Refusal("No worker is running on this machine.")
