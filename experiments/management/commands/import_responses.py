from typing import Any

from django.core.management.base import CommandParser

from experiments.models import Study
from experiments.responses import import_responses
from whowrote import command


class Command(command.Command):
    help = "Add answers collected elsewhere. The file has the columns participant, article and answer."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study")
        parser.add_argument("file")

    def handle(self, *, study: str, file: str, **options: Any) -> str:
        return import_responses(Study.named(study), command.load_file(file))
