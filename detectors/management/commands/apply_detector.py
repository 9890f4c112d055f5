from typing import Any

from django.core.management.base import CommandParser

from detectors.models import Run
from detectors.saved import start_application, start_judging
from whowrote.articles.models import Pool
from whowrote.jobs.terminal import JobCommand


class Command(JobCommand):
    help = "Score another pool, or one text, with a detector that was run on POOL."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("pool")
        parser.add_argument("detector")
        subject = parser.add_mutually_exclusive_group(required=True)
        subject.add_argument("--to", metavar="OTHER_POOL")
        subject.add_argument("--text")

    def handle(self, *, pool: str, detector: str, to: str | None, text: str, queue: bool, **options: Any) -> None:
        run = Run.named(Pool.named(pool), detector)
        self.carry_out(lambda: start_application(run, Pool.named(to)) if to else start_judging(run, text), queue=queue)
