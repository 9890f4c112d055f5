from typing import Any

from django.core.management.base import CommandParser

from generation.options import TuningOptions
from generation.tuning import start_tuning
from whowrote.articles.models import Pool
from whowrote.jobs.terminal import JobCommand
from whowrote.options import build
from whowrote.options.arguments import add_options


class Command(JobCommand):
    help = "Tune a local generator on a pool's fine-tune split."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("pool")
        add_options(parser, TuningOptions)

    def handle(self, *, pool: str, queue: bool, **options: Any) -> None:
        self.carry_out(lambda: start_tuning(Pool.named(pool), build(TuningOptions, options)), queue=queue)
