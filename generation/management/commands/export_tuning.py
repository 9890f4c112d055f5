from typing import Any

from django.core.management.base import CommandParser

from generation.tuning import training_lines
from whowrote import command
from whowrote.articles.models import Pool


class Command(command.ExportCommand):
    help = "Write a pool's fine-tune split as JSON Lines, for tuning at another provider. Its stories then stay there."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("pool")

    def handle(self, *, pool: str, **options: Any) -> None:
        self.write(training_lines(Pool.named(pool)))
