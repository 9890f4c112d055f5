from typing import Any

from django.core.management.base import CommandParser

from experiments.answers.importing import import_responses
from experiments.models import Study
from whowrote import command
from whowrote.options import build
from whowrote.options.arguments import add_options
from whowrote.tables.reading import Reading


class Command(command.Command):
    help = "Add answers collected elsewhere. The file has the columns participant, article and answer."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study")
        parser.add_argument("file")
        add_options(parser, Reading)

    def handle(self, *, study: str, file: str, **options: Any) -> str:
        return import_responses(Study.named(study), command.load_file(file), build(Reading, options))
