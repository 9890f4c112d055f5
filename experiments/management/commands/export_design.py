from typing import Any

from django.core.management.base import CommandParser

from experiments.design.files import design_yaml
from experiments.design.versions import whole_design
from experiments.models import Study
from whowrote import command


class Command(command.ExportCommand):
    help = "Write a study's whole design as YAML, with its texts and its seed."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study")

    def handle(self, *, study: str, **options: Any) -> None:
        self.write([design_yaml(whole_design(Study.named(study)))])
