from typing import Any

from whowrote import command
from whowrote.jobs.worker import run_worker


class Command(command.Command):
    help = "Run one Celery worker. Start several for more work at once."

    def handle(self, **options: Any) -> None:
        run_worker()
