from functools import partial
from typing import Any

from django.core.management.base import CommandParser

from detectors.choosing import values_by_method
from detectors.methods import METHODS, method_class
from detectors.runs import start_detection
from whowrote.articles.models import Pool
from whowrote.endpoints.addresses import trust_if_local
from whowrote.jobs.terminal import JobCommand
from whowrote.options.arguments import add_options


class Command(JobCommand):
    help = "Run detectors on a pool's test split."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("pool")
        parser.add_argument("detectors", nargs="*", metavar="DETECTOR", help=f"Of: {', '.join(METHODS)}.")
        add_options(parser, *(method_class(name).options_class for name in METHODS))

    def handle(self, *, pool: str, detectors: list[str], queue: bool, **options: Any) -> None:
        found = Pool.named(pool)
        if options.get("base_url"):
            trust_if_local(options["base_url"])
        for name, values in values_by_method(detectors, options).items():
            self.carry_out(partial(start_detection, found, name, values), queue=queue)
