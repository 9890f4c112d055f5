from typing import Any

from django.core.management.base import CommandParser

from experiments.export import full_rows, response_rows
from experiments.models import Study
from whowrote import command


class Command(command.ExportCommand):
    help = "Write a study's anonymised answers as CSV, a row per trial."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study")
        parser.add_argument("--all", action="store_true", help="Unfinished and excluded runs too.")
        parser.add_argument("--full", action="store_true", help="All runs, not anonymised. This is logged.")

    def handle(self, *, study: str, **options: Any) -> None:
        found = Study.named(study)
        self.write_csv(
            full_rows(found, "the command line") if options["full"] else response_rows(found, everybody=options["all"])
        )
