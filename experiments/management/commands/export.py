from typing import Any

from django.core.management.base import CommandParser

from experiments.answers.export import full_rows, response_rows
from experiments.design.value import Population
from experiments.models import Study
from whowrote import command
from whowrote.errors import Refusal
from whowrote.options import build
from whowrote.options.arguments import add_options


class Command(command.ExportCommand):
    help = "Write a study's anonymised answers as CSV, a row per trial."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study")
        add_options(parser, Population)
        parser.add_argument(
            "--all", dest="include", action="store_const", const="everybody", help="Short for --include everybody."
        )
        parser.add_argument("--full", action="store_true", help="All runs, not anonymised. This is logged.")

    def handle(self, *, study: str, full: bool, **options: Any) -> None:
        found = Study.named(study)
        if full and options["include"] not in (None, "everybody"):
            raise Refusal("--full always has everybody. Its status column tells who finished and who is excluded.")
        if full:
            self.write_csv(full_rows(found, "the command line"))
        else:
            self.write_csv(response_rows(found, build(Population, options).include))
